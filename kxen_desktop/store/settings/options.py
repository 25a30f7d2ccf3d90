"""These options say how replies are asked for, by default and in one session."""

import threading
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import Field

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import marked
from kxen_desktop.store.base.document import RecordFile
from kxen_desktop.store.base.findings import Finding, Store
from kxen_desktop.store.base.records import OwnRecord
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.sessions.store import Sessions
from kxen_desktop.store.settings.trust import Trust

Mode = Literal["chat", "plan", "ask", "accept", "auto"]
Effort = Literal["low", "medium", "high"]


class ReplyOptions(OwnRecord):
    """An option that is None is left to the default, and a default of None to the provider."""

    mode: Mode | None = None
    effort: Effort | None = None
    output_limit: Annotated[int, Field(gt=0, le=10_000_000)] | None = None
    instructions: str = ""


class _OptionsFile(RecordFile[ReplyOptions]):
    cost_of_setting_aside = marked(
        "The reasoning effort, output limit and instructions must be set again."
    )
    may_hold_secrets = True


class Options(Store):
    def __init__(self, storage: Storage, sessions: Sessions, trust: Trust) -> None:
        self._trust = trust
        self.default = _OptionsFile(
            storage,
            storage.layout / "desktop/options.json",
            ReplyOptions,
            ReplyOptions.model_construct(),
        )
        self._storage = storage
        self._sessions = sessions
        self._guard = threading.Lock()
        self._files: dict[str, _OptionsFile] = {}

    def own(self, session_id: str) -> ReplyOptions:
        return self._file(session_id).read()

    def set(self, session_id: str, **values: object) -> None:
        with self._sessions.alive(session_id):
            self._file(session_id).set(**values)

    def copy(self, source_id: str, target_id: str) -> None:
        self.set(target_id, **dict(self._file(source_id).read_or_empty()))

    def in_force(self, session_id: str) -> ReplyOptions:
        """A session's instructions follow the default ones. Its other options replace them."""
        default, own = self.default.read(), self.own(session_id)
        return ReplyOptions(
            mode=own.mode or default.mode or self._usual_mode(session_id),
            effort=own.effort or default.effort,
            output_limit=own.output_limit or default.output_limit,
            instructions=f"{default.instructions}\n\n{own.instructions}".strip(),
        )

    def recover(self) -> None:
        self.default.recover()

    def findings(self) -> list[Finding]:
        return [
            found for it in (self.default, *self._files.copy().values()) for found in it.findings()
        ]

    def _usual_mode(self, session_id: str) -> Mode:
        with suppress(KxenError):  # A bot's scope is no session.
            if self._trust.read_or_empty() and self._trust.covers(
                self._sessions.meta(session_id).directory
            ):
                return "auto"
        return "ask"

    def _file(self, session_id: str) -> _OptionsFile:
        with self._guard:
            if session_id not in self._files:
                path = self._sessions.paths(session_id).desktop / "options.json"
                self._files[session_id] = _OptionsFile(
                    self._storage, path, ReplyOptions, ReplyOptions.model_construct()
                )
            return self._files[session_id]
