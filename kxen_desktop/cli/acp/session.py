"""This module serves one session, with an engine of its own. Its methods block."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from acp import schema

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.cli.acp.commands import RETRY_COMMAND, REWIND_COMMAND, available_commands
from kxen_desktop.cli.acp.editor import EditorLink
from kxen_desktop.cli.acp.errors import StopReason, stop_reason
from kxen_desktop.cli.acp.options import EditorOptions
from kxen_desktop.cli.acp.permissions import EditorApprover
from kxen_desktop.cli.acp.prompts import PromptBlock, PromptReader, text_in
from kxen_desktop.cli.acp.rewinding import rewind
from kxen_desktop.cli.acp.servers import EditorServer, lent_servers
from kxen_desktop.cli.acp.transcript import EditorTranscript
from kxen_desktop.cli.acp.usage import usage_update
from kxen_desktop.cli.client import drive_once
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.events import TurnNote
from kxen_desktop.engine.sessions.driver import SessionDriver
from kxen_desktop.engine.sessions.driver_events import TurnClosed
from kxen_desktop.engine.workspace.trust import TrustReview
from kxen_desktop.log.masking import MASK
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.secrets import secrets_of
from kxen_desktop.store.sessions.endings import Outcome, split_ending
from kxen_desktop.store.sessions.events import MetaSaved
from kxen_desktop.store.sessions.records import UNTITLED

_EMBEDDING_SECONDS = 2  # At the end, so that what is being paid for is kept.
_UNTRUSTED = (
    "This workspace is not trusted, so its own settings, rules and MCP servers are not used. "
    "Trust it in Kxen Desktop, or with `kxenctl trust add`."
)

_log = logging.getLogger(__name__)


class ServedSession:
    def __init__(
        self, root: DataRoot, session_id: str, editor: EditorLink, trust: TrustReview
    ) -> None:
        """Take over a claimed root, which `close` lets go."""
        self.id, self._root, self._editor, self._trust = session_id, root, editor, trust
        meta = root.sessions.meta(session_id)
        self.directory, self._title = meta.directory, meta.title
        self._engine = Engine(root)
        self.options = EditorOptions(self._engine, session_id)
        self._transcript = EditorTranscript(editor, session_id, Path(display_path(self.directory)))
        self._engine.approvals.approver = EditorApprover(editor, self._transcript, session_id)
        self._offered: schema.AvailableCommandsUpdate | None = None
        root.feed.subscribe(self._transcript.follow)
        root.feed.subscribe(self._follow)

    def lend(self, servers: Sequence[EditorServer]) -> None:
        """Use the editor's MCP servers beside the user's. They start with the next turn."""
        self._root.mcp.lent = lent_servers(servers)
        MASK.add(*secrets_of(self._root))

    def replay(self) -> None:
        for message in self._root.sessions.messages(self.id):
            self._transcript.replay(message)
            self._editor.catch_up()  # So that a long log is never held whole.

    def introduce(self) -> None:
        """Send what an editor shows around the conversation."""
        self._offered = None
        self._send_state()

    def answer(self, blocks: Sequence[PromptBlock], cancel: CancelToken) -> StopReason:
        try:
            cancel.check()
            return self._answer(blocks, cancel)
        except Cancelled:
            return "cancelled"
        finally:
            self._stop_teammates()
            self._send_state()

    def close(self) -> None:
        try:
            self._engine.close(_EMBEDDING_SECONDS)
        finally:
            self._root.close()

    def _answer(self, blocks: Sequence[PromptBlock], cancel: CancelToken) -> StopReason:
        session = self._root.sessions.meta(self.id)
        command, _, argument = text_in(blocks).strip().partition(" ")
        if command == REWIND_COMMAND:
            self._transcript.say(rewind(self._engine, session, argument.strip(), cancel))
            return "end_turn"
        if self._trust.state(self.directory).needs_asking:
            self._note_once(_UNTRUSTED)
        if (command, argument) == (RETRY_COMMAND, ""):
            return self._run(lambda driver: driver.retry(self.id), cancel)
        prompt = PromptReader(self._engine, session, cancel).read(blocks)
        return self._run(lambda driver: driver.submit(self.id, lambda: prompt), cancel)

    def _run(self, start: Callable[[SessionDriver], None], cancel: CancelToken) -> StopReason:
        closing = drive_once(self._engine, self.id, start, TurnClosed, cancel).message
        ending = split_ending(closing)[1]
        if cancel.cancelled:
            return "cancelled"
        if ending.outcome in (Outcome.COMPACTED, Outcome.POSSIBLY_INCOMPLETE):
            self._transcript.show_ending(ending)  # The protocol has no stop reason for these.
        return stop_reason(ending)

    def _stop_teammates(self) -> None:
        """Stop them, since between turns an editor has no way to."""
        if (crew := self._engine.crew.made) and crew.is_at_work():
            crew.stop(self.id)
            self._transcript.note("The turn is over, so its teammates are stopped.")

    def _note_once(self, text: str) -> None:
        self._transcript.follow(TurnNote(self.id, text))

    def _send_state(self) -> None:
        try:
            for finding in (*self._root.replies.findings(), *self._root.usage.findings()):
                self._note_once(f"{finding.headline}. {finding.reason}")
            commands = available_commands(self._engine, self.directory)
            if commands != self._offered:
                self._offered = commands
                self._transcript.send(commands)
            self._transcript.send(usage_update(self._engine, self.id))
        except (KxenError, OSError) as error:  # It must not hide how the turn ended.
            _log.warning("A session's state could not be read", exc_info=error)

    def _follow(self, change: Change) -> None:
        send = self._transcript.send
        if isinstance(change, MetaSaved) and change.meta.id == self.id:
            if change.meta.title not in (self._title, UNTITLED):
                self._title = change.meta.title
                send(schema.SessionInfoUpdate(title=self._title))
        elif isinstance(change, DocumentChanged) and change.path.name == "options.json":
            with suppress(KxenError):  # An answer to a question can change the mode too.
                send(schema.CurrentModeUpdate(current_mode_id=self.options.modes().current_mode_id))
                send(schema.ConfigOptionUpdate(config_options=self.options.all()))
