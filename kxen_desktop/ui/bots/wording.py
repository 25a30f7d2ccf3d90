"""This module describes bots, runs and permissions in the user's words."""

from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.bots.grants import check_paths
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.bots.conversation import Conversation
from kxen_desktop.store.bots.definition import FILE_TOOLS, Bot, BotDefinition
from kxen_desktop.store.bots.run import BotRun
from kxen_desktop.store.bots.store import Bots
from kxen_desktop.ui import display
from kxen_desktop.ui.widgets.cards import Line

translate = display.translate
DOT = "  ·  "


def bot_state(bot: Bot) -> str:
    return {
        "draft": translate("Bots", "Draft"),
        "active": translate("Bots", "Active"),
        "paused": translate("Bots", "Paused"),
        "archived": translate("Bots", "Archived"),
        "trashed": translate("Bots", "In the trash"),
    }.get(bot.status, translate("Bots", "Blocked"))


def talk_state(talk: Conversation) -> str:
    return {
        "active": translate("Bots", "Group")
        if talk.kind == "bot_group"
        else translate("Bots", "Direct"),
        "paused": translate("Bots", "Paused"),
        "archived": translate("Bots", "Archived"),
    }.get(talk.status, translate("Bots", "Blocked"))


def run_look(run: BotRun, *, is_stopped: bool) -> tuple[str, str]:
    """Return an icon and a word for the run."""
    if is_stopped:
        return "circle-pause", translate("Bots", "Waits for Resume")
    return {
        "queued": ("loader", translate("Bots", "Starting")),
        "running": ("loader", translate("Bots", "Running")),
        "approval_required": ("circle-alert", translate("Bots", "Needs approval")),
        "input_required": ("circle-alert", translate("Bots", "Has a question")),
        "completed": ("circle-check", translate("Bots", "Done")),
        "failed": ("circle-x", translate("Bots", "Failed")),
        "canceled": ("circle-slash", translate("Bots", "Cancelled")),
        "rejected": ("circle-slash", translate("Bots", "Denied")),
    }.get(run.status, ("circle-alert", translate("Bots", "Blocked")))


def run_cause(run: BotRun) -> str:
    return {
        "manual": translate("Bots", "By hand"),
        "routine": translate("Bots", "Routine"),
        "builder_test": translate("Bots", "Test"),
    }.get(run.spec.trigger.kind, translate("Bots", "Conversation"))


def tool_names() -> dict[str, str]:
    return {
        "read": translate("Bots", "Read files and git history"),
        "glob": translate("Bots", "List files"),
        "grep": translate("Bots", "Search files"),
        "edit": translate("Bots", "Edit files"),
        "write": translate("Bots", "Write files"),
        "delete": translate("Bots", "Delete files"),
        "webfetch": translate("Bots", "Fetch any web page"),
        "websearch": translate("Bots", "Search the web"),
        "todo": translate("Bots", "Keep a checklist"),
        "bot_artifact": translate("Bots", "Leave files for you"),
        "bot_memory": translate("Bots", "Keep its own memories"),
        "bot_message": translate("Bots", "Ask other bots"),
        "bot_task": translate("Bots", "Hand tasks to bots"),
    }


def approval_names() -> dict[str, str]:
    return {
        "manual_when_required": translate("Bots", "Before changes and MCP tools"),
        "always_manual": translate("Bots", "Before every tool"),
        "deny_controlled_effects": translate("Bots", "Never: those are refused"),
    }


def limit_names() -> dict[str, str]:
    return {
        "max_tokens": translate("Bots", "Tokens"),
        "max_turns": translate("Bots", "Turns"),
        "max_tool_calls": translate("Bots", "Tool calls"),
        "max_wall_clock_ms": translate("Bots", "Minutes"),
    }


def permissions(store: Bots, definition: BotDefinition) -> list[Line]:
    """Return all that publishing the definition grants. Call this on a worker."""
    names, nothing = tool_names(), translate("Bots", "None")
    tools = [it for key, it in names.items() if key in definition.capabilities]
    tools += [f"MCP: {it}" for it in definition.resources.connectors]
    limits = [
        f"{name} {display.count(-(-most // 60_000) if key == 'max_wall_clock_ms' else most)}"
        for key, name in limit_names().items()
        if (most := getattr(definition.run_budget, key))
    ]
    inert = definition.without_effect()
    remembers = translate("Bots", "Is given its memory in each run")
    talk = definition.communication
    peers = [translate("Bots", "In groups")] * talk.allow_groups
    peers += [store.name_of(it) for it in talk.allowed_peers * talk.allow_direct]
    return [
        Line(translate("Bots", "Tools"), DOT.join(tools) or nothing),
        Line(translate("Bots", "Folder"), _folder(store, definition)),
        *_mistakes(definition),
        Line(translate("Bots", "Asks you"), approval_names()[definition.approval]),
        Line(translate("Bots", "Memory"), remembers if definition.memory.enabled else nothing),
        Line(translate("Bots", "Talks to other bots"), DOT.join(peers) or translate("Bots", "No")),
        Line(translate("Bots", "Limits for each run"), DOT.join(limits)),
        *[Line(translate("Bots", "Has no effect here"), DOT.join(inert))] * bool(inert),
    ]


def _mistakes(definition: BotDefinition) -> list[Line]:
    try:
        check_paths(definition)
    except Invalid as error:
        return [Line(translate("Bots", "Cannot work"), str(error))]
    return []


def _folder(store: Bots, definition: BotDefinition) -> str:
    if not definition.resources.workspaces:
        has_file_tools = set(FILE_TOOLS) & set(definition.capabilities)
        useless = translate("Bots", "None, so its file tools are off")
        return useless if has_file_tools else translate("Bots", "None")
    grant = definition.resources.workspaces[0]
    if (folder := store.folder_of(grant.workspace_id)) is None:
        return translate("Bots", "One that is not known here")
    lines = [display_path(folder)]
    for access, text in (
        ("read", translate("Bots", "May read: {paths}")),
        ("write", translate("Bots", "May read and change: {paths}")),
    ):
        paths = [it.relative_path for it in grant.paths if it.access == access]
        shown = translate("Bots", "everything") if "." in paths else ", ".join(paths)
        lines += [text.format(paths=shown)] * bool(paths)
    return "\n".join(lines)
