"""These plugins give a turn its workspace's checkpoints, its MCP servers and web search."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.events import TurnNote
from kxen_desktop.engine.scope import Scope
from kxen_desktop.engine.turn.approvals import Approvals
from kxen_desktop.engine.turn.parts import Plugin, Tools, TurnProgress
from kxen_desktop.engine.turn.prompt import Guidance
from kxen_desktop.engine.workspace.mcp_servers import McpServers
from kxen_desktop.frozen import frozen
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.detail import Passage
from kxen_desktop.store.sessions.prompt import is_steering
from kxen_desktop.store.sessions.records import calls_in
from kxen_desktop.store.settings.options import Mode
from kxen_desktop.tools.websearch import search_tools


@frozen
class WorkspaceInUse(Plugin):
    """This plugin keeps a rewind from changing the files while the turn works on them."""

    root: DataRoot
    scope: Scope

    @contextmanager
    def during_turn(self) -> Iterator[None]:
        root, scope = self.root, self.scope
        with (
            root.authors.turn_of(scope.id, scope.directory),
            root.checkpoints.turn_in(scope.directory),
        ):
            yield


@frozen
class CheckpointFirst(Plugin):
    """This plugin takes a checkpoint. Without one the turn still runs, and the user is told."""

    root: DataRoot
    approvals: Approvals
    session: Scope
    cancel: CancelToken
    in_any_mode: bool = False

    @contextmanager
    def during_turn(self) -> Iterator[None]:
        with WorkspaceInUse(self.root, self.session).during_turn():
            self._take_and_tell()
            yield

    def before_request(self, progress: TurnProgress) -> None:
        """Take a checkpoint for a message that steers the turn, so that it can be rewound to."""
        last = self.root.sessions.last_message(self.session.id)
        if last and is_steering(last):
            self._take_and_tell()

    def _take_and_tell(self) -> None:
        if note := self._take():
            self.root.feed.publish(TurnNote(self.session.id, note))

    def _take(self) -> str:
        root, session = self.root, self.session
        prompt, has_used_tools = None, False
        for message in root.sessions.backwards(session.id):
            if message.role == "user":
                prompt = message
                break
            has_used_tools |= bool(calls_in(message))
        is_chat = not self.in_any_mode and root.options.in_force(session.id).mode == "chat"
        if prompt is None or is_chat:
            return ""
        keep = root.settings.config().checkpoint_keep
        # Before a retry, the user may have changed the files by hand.
        take = partial(root.checkpoints.of(session.directory).checkpoint, afresh=not has_used_tools)
        try:
            watch = root.checkpoints.watch(session.directory)
            snapshot = watch.checkpoint(partial(take, prompt.id, keep, self.cancel))
        except KxenError as error:
            self.approvals.without_checkpoint.add(session.id)
            return str(error)
        self.approvals.without_checkpoint.discard(session.id)
        return snapshot.note if snapshot else ""


@frozen
class CheckpointForTeammate(Plugin):
    """A teammate may start before any message has a checkpoint. It then takes the session's own."""

    root: DataRoot
    session: Scope
    cancel: CancelToken

    @contextmanager
    def during_turn(self) -> Iterator[None]:
        root, session = self.root, self.session
        with suppress(KxenError):  # The lead's next turn says why there are no checkpoints.
            has_one = root.authors.note_teammate(session.id)
            if not has_one and root.options.in_force(session.id).mode != "chat":
                take, config = (
                    root.checkpoints.of(session.directory).checkpoint,
                    root.settings.config(),
                )
                watch = root.checkpoints.watch(session.directory)
                watch.checkpoint(partial(take, session.id, config.checkpoint_keep, self.cancel))
        yield


@frozen
class WebSearchIfSetUp(Plugin):
    root: DataRoot

    def tools(self, mode: Mode | None) -> Tools:
        return search_tools(self.root)


@frozen
class McpTools(Plugin):
    servers: McpServers
    scope: Scope
    cancel: CancelToken
    only: Collection[str] | None = None  # The servers' names, if not all are wanted.

    def tools(self, mode: Mode | None) -> Tools:
        if mode != "plan":
            self.servers.prepare(self.scope, self.cancel, self.only)
        return self.servers.tools(self.scope.directory, self.only)

    def guidance(self, tools: Tools) -> Guidance:
        heading = "The MCP server {} says this of its tools:\n"  # English
        return Guidance(
            [
                Passage(key=f"mcp {name}", text=heading.format(name) + text)
                for name, text in self.servers.instructions(self.scope.directory, self.only).items()
                if any(it.name.startswith(f"mcp__{name}__") for it in tools)
            ]
        )
