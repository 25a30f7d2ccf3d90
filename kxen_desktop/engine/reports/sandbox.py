"""This report says in words what a workspace's commands may do."""

from pathlib import Path

from kxen_desktop.disk.errors import KxenError, describe
from kxen_desktop.language import tr
from kxen_desktop.store.root import DataRoot
from kxen_desktop.tools.sandbox.launcher import SandboxLauncher, Unconfined, Widening
from kxen_desktop.tools.sandbox.wording import writes_only_in_words
from kxen_desktop.tools.workspace import Workspace

_MOST_NAMED = 8


def sandbox_report(
    root: DataRoot, launcher: SandboxLauncher, directory: str
) -> list[tuple[str, str]]:
    """Return headings, each with its text."""
    try:
        workspace = Workspace(root, directory)
        plan = launcher.plan(workspace, Widening())
    except (KxenError, OSError) as error:
        return [
            (
                tr("No command can run"),
                describe(error) if isinstance(error, OSError) else str(error),
            )
        ]
    if isinstance(plan, Unconfined):
        return [(tr("There is no sandbox, so every command asks"), plan.why)]

    def named(paths: list[Path]) -> str:
        names = sorted(
            {_short(it, workspace.folder) for it in paths if not {*it.parents} & {*paths}}
        )
        return ", ".join(names[:_MOST_NAMED]) + ", …" * (len(names) > _MOST_NAMED) or tr("Nothing")

    policy = plan.policy
    more = [it for it in policy.writable if it != plan.cache]
    own = tr("The workspace, and a temporary folder and build caches of its own")
    heading = tr("Confined by {mechanism}", mechanism=plan.mechanism.name)
    writes = [
        (tr("Can write to"), f"{own}, {named(more)}" if more else own),
        (tr("Cannot change"), named(policy.read_only)),
    ]
    if plan.is_writes_only:
        return [(heading, f"{tr('Every command asks.')} {writes_only_in_words()}"), *writes]
    return [
        (heading, launcher.status().trouble),
        *writes,
        (tr("Cannot read"), named([it for it in policy.hidden if it not in plan.cache.parents])),
        (
            tr("Network"),
            tr("Allowed") if policy.network else tr("Only when you allow it for a command"),
        ),
    ]


def _short(path: Path, workspace: Path) -> str:
    if path.is_relative_to(workspace):
        return path.relative_to(workspace).as_posix()
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)
