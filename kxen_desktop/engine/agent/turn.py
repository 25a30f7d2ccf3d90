"""These parts make a turn of `kxen-agent`, in which nobody can be asked."""

import json
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.agent.journal import OperationJournal
from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.events import TurnNote
from kxen_desktop.engine.knowledge.plugin import KnowledgePlugin
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.sessions.side_turn import SideWorker
from kxen_desktop.engine.sessions.sub_agents import Delegating
from kxen_desktop.engine.turn.approvals import Approvals, Decision
from kxen_desktop.engine.turn.equipment import OwnPart, WorkspaceToolbox, workspace_guidance
from kxen_desktop.engine.turn.journal import TurnJournal, hand_over
from kxen_desktop.engine.turn.limits import RoundLimit
from kxen_desktop.engine.turn.parts import Plugin, ToolAccess, Tools, TurnConversation, TurnParts
from kxen_desktop.engine.turn.prompt import Guidance, passages
from kxen_desktop.engine.turn.repeats import RepeatWatch
from kxen_desktop.engine.workspace.mcp_servers import McpServers
from kxen_desktop.engine.workspace.plugins import McpTools, WebSearchIfSetUp
from kxen_desktop.frozen import frozen
from kxen_desktop.store.agent.definition import AgentSpec
from kxen_desktop.store.agent.records import RunState
from kxen_desktop.store.agent.root import AgentRoot
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.base.layout import project_root
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.mcp.servers import Server
from kxen_desktop.store.sessions.endings import Ending
from kxen_desktop.store.sessions.reader import History, KnownMessages
from kxen_desktop.store.sessions.records import Message
from kxen_desktop.store.sessions.seen import FilesReadInSession
from kxen_desktop.store.settings.options import ReplyOptions
from kxen_desktop.tools.interface import Denied, Effect, Question
from kxen_desktop.tools.sandbox.wording import writes_only_in_words


def _audit(root: AgentRoot, run: RunState, directory: str, question: Question) -> None:
    """Allow the call, as the lock does for each tool that it offers, and leave a trace."""
    if question.caution:
        raise Denied(f"{question.caution} Nobody is there to approve it.")
    if (sandbox := question.sandbox) and sandbox.asks_for_more:
        raise Denied("Nobody is there to approve more than the sandbox allows.")
    advice = "To run commands without one, set sandbox = false under [commands] in config.toml."
    if sandbox and sandbox.is_writes_only:
        root.feed.publish(TurnNote(run.sessionId, f"{writes_only_in_words()} {advice}"))
        raise Denied("The sandbox here confines only writes, and nobody can approve a command.")
    if sandbox and sandbox.missing and not sandbox.is_off:
        root.feed.publish(TurnNote(run.sessionId, f"{sandbox.missing} {advice}"))
        raise Denied("There is no sandbox here, and nobody to approve a command without one.")
    if question.effect is Effect.COMMAND:
        log = root.agent.run_folder(run.sessionId, run.runId) / "shell-audit.jsonl"
        root.agent.audit(log, "shell_command", question.subject)
    elif question.effect is Effect.EDIT:  # Its backup must not end up in a commit.
        ignore = project_root(Path(display_path(directory))) / ".gitignore"
        if not (root.fs.stamp(ignore) or root.fs.resolve(ignore) != ignore):
            root.storage.save(ignore, b"*\n")


class AuditedServers(McpServers):
    """Only servers whose tools the lock names are started."""

    def __init__(self, root: AgentRoot, capabilities: list[str]) -> None:
        approvals = Approvals(root)
        approvals.approver = lambda pending, cancel: Decision("allow")
        super().__init__(root, approvals)
        self._store, self._capabilities = root.agent, capabilities

    def may_start(self, server: Server) -> bool:
        is_named = any(it.startswith(f"mcp__{server.name}__") for it in self._capabilities)
        return is_named and super().may_start(server)

    def start(self, server: Server) -> None:
        if spec := server.spec.command and server.spec:
            launch = {"args": spec.args, "command": spec.command, "cwd": server.directory}
            text = json.dumps(launch | {"env": spec.env}, indent=2, ensure_ascii=False)
            log = self._root.layout / "mcp-launch-audit.jsonl"
            self._store.audit(log, "mcp_stdio_launch", self._root.mcp.redact(server, text))
        super().start(server)


class AgentLog:
    """This conversation is an agent's session. The runner saves its closing reply, last."""

    def __init__(
        self,
        services: Services,
        root: AgentRoot,
        run: RunState,
        most_turns: int,
        journal: OperationJournal,
        cancel: CancelToken,
    ) -> None:
        self.run, self.turns = run, run.turns
        self._root, self._compactor = root, services.compactor
        self._journal, self._cancel = journal, cancel
        self._turns_over, self._known = run.turns, KnownMessages()
        ids = (f"{run.runId}_turn_{it + 1}" for it in range(run.turns, most_turns))
        self.free_ids = deque(it for it in ids if not root.sessions.find(run.sessionId, it))

    def begin_reply(self, model: ModelRef) -> TurnJournal:
        """Begin a reply.

        A turn is saved as used only once it is over, so that a crash uses up none.
        """
        self.run = self._root.agent.save_run(
            self.run, status="running", model=model, error=None, turns=self._turns_over
        )
        self.turns = self._turns_over + 1
        return self._journal

    def history(self, model: ModelRef) -> History:
        self._compactor.compact_if_needed(self.run.sessionId, self._cancel)
        return self._root.sessions.history(self.run.sessionId, self._known)

    def make_room(self, model: ModelRef) -> bool:
        return self._compactor.make_room(self.run.sessionId, self._cancel)

    def keep_partial(self, reply: Message) -> None:
        self._root.sessions.append(reply.model_copy(update={"id": new_id("msg")}))
        self._journal.tell_of_retry()

    def plan(self, round_: Message) -> Message:
        return self._journal.planned(round_.model_copy(update={"id": self.free_ids.popleft()}))

    def add_round(self, round_: Message) -> None:
        if self._journal.failure:  # The run stays open, and resuming goes by the journal.
            raise self._journal.failure
        hand_over(self._journal, round_, self._root.sessions.append)
        self._turns_over += 1

    def close(self, closing: Message, ending: Ending) -> Message:
        return closing


@frozen
class _AgentPart(Plugin):
    spec: AgentSpec
    servers: McpServers

    @contextmanager
    def during_turn(self) -> Iterator[None]:
        try:
            yield
        finally:
            self.servers.stop_all()

    def guidance(self, tools: Tools) -> Guidance:
        for name in self.spec.capabilities.required:
            if name.startswith("mcp__") and all(it.name != name for it in tools):
                raise Invalid(f"The required capability {name} is not offered.")
        return Guidance(passages(brief=_brief(self.spec)))


def agent_turn(
    engine: Engine,
    root: AgentRoot,
    log: AgentLog,
    journal: OperationJournal,
    spec: AgentSpec,
    capabilities: list[str],
    cancel: CancelToken,
) -> TurnParts:
    session, servers = root.sessions.meta(log.run.sessionId), AuditedServers(root, capabilities)
    decide = partial(_audit, root, log.run, session.directory)
    too_many = f"It reached its limit of {spec.execution.maxTurns} turns."

    def locked_plugins(*, is_beside: bool) -> list[Plugin]:
        plugins: list[Plugin] = [WebSearchIfSetUp(root)]
        if "knowledge" in capabilities:
            plugins.append(KnowledgePlugin(root, engine.briefer, session, is_beside=is_beside))
        if any(it.startswith("mcp__") for it in capabilities):
            plugins.append(McpTools(servers, session, cancel))
        return plugins

    def sub_agent_turn(
        worker: SideWorker, job: OwnPart, models: list[ModelRef], history: TurnConversation
    ) -> TurnParts:
        plugins = [*locked_plugins(is_beside=True), job]
        toolbox = WorkspaceToolbox(
            engine.models,
            ReplyOptions,
            plugins,
            lambda name: name in capabilities and worker.permits(name),
        )
        return TurnParts(
            scope=session,
            models=lambda: models,
            conversation=history,
            guidance=partial(workspace_guidance, session.directory, ReplyOptions, plugins),
            options=ReplyOptions,
            access=ToolAccess(toolbox, decide),
            limits=[RoundLimit(spec.execution.maxTurns, too_many), RepeatWatch()],
            plugins=plugins,
        )

    plugins = [
        *locked_plugins(is_beside=False),
        Delegating(engine.services, session, sub_agent_turn, spec.execution.modelRole),
        _AgentPart(spec, servers),
    ]
    return TurnParts(
        scope=session,
        models=partial(engine.models.with_fallbacks, spec.execution.modelRole, session),
        conversation=log,
        guidance=partial(workspace_guidance, session.directory, ReplyOptions, plugins),
        options=ReplyOptions,
        access=ToolAccess(
            WorkspaceToolbox(engine.models, ReplyOptions, plugins, capabilities.__contains__),
            decide,
            files_read=FilesReadInSession(root.storage, root.sessions, session.id),
            recall=journal.recall,
        ),
        limits=[RoundLimit(len(log.free_ids), too_many), RepeatWatch()],
        plugins=plugins,
        feed=root.feed,
        keep_partial=log.keep_partial,
    )


def _brief(spec: AgentSpec) -> str:
    fields = ", ".join(spec.output.requiredFields)
    lines = [
        "You run unattended, so nobody can answer a question. The user has allowed what follows.",
        f"Objective: {spec.objective}",
        *(f"- {it}" for it in spec.instructions),
        *(f"- You have succeeded when: {it}" for it in spec.successCriteria),
        f"Your last reply must be one bare JSON object, with no Markdown, and the keys: {fields}"
        * (spec.output.format == "json"),
    ]
    return "\n".join(filter(None, lines))
