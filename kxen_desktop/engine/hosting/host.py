"""The host sends each session to its responder. The protocol is loaded only once it is needed."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from kxen_desktop.bulk_work import long_lived
from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.background import BackgroundWork
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.sessions.responder import Responder
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.lazy import Once
from kxen_desktop.store.hosting.agents import agent_in
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.events import SessionRemoved
from kxen_desktop.store.sessions.records import Message
from kxen_desktop.web import IMPORTING

if TYPE_CHECKING:
    from kxen_desktop.engine.hosting.responder import HostedResponder


def load_protocol(root: DataRoot) -> None:
    with IMPORTING, long_lived(), root.storage.bulk_gate.between_modules():
        import kxen_desktop.engine.hosting.responder
        import kxen_desktop.engine.hosting.signing_in  # noqa: F401


class Host:
    def __init__(
        self,
        services: Services,
        built_in: Responder,
        background: BackgroundWork,
        pass_on: Callable[[str, str], None],
    ) -> None:
        self._services, self._root, self._built_in = services, services.root, built_in
        self._background, self._pass_on = background, pass_on
        self._hosted = Once(self._make_hosted)

    def answer(self, session_id: str, cancel: CancelToken) -> Message:
        return self._responder_of(session_id).answer(session_id, cancel)

    def compact(self, session_id: str, cancel: CancelToken, message_id: str) -> Message:
        return self._responder_of(session_id).compact(session_id, cancel, message_id)

    def prepare(self, session_id: str, cancel: CancelToken) -> None:
        """Start the session's agent ahead of its first message. This blocks, and pays nothing."""
        self._hosted().prepare(session_id, cancel)

    def end_all(self) -> None:
        if hosted := self._hosted.made:
            hosted.guests.end()

    def _responder_of(self, session_id: str) -> Responder:
        if agent_in(self._root.sessions.meta(session_id).model):
            return self._hosted()
        if hosted := self._hosted.made:
            hosted.guests.end_if_idle(session_id)
        return self._built_in

    def _make_hosted(self) -> "HostedResponder":
        load_protocol(self._root)
        from kxen_desktop.engine.hosting.responder import HostedResponder

        self._root.feed.subscribe(self._notice)
        return HostedResponder(self._services, self._pass_on)

    def _notice(self, change: Change) -> None:
        if (hosted := self._hosted.made) is None:
            return
        if isinstance(change, SessionRemoved):
            self._background.start(lambda _: hosted.guests.end(change.session_id))
        elif change == DocumentChanged(self._root.settings.trust.path):
            self._background.start(lambda _: hosted.guests.end_untrusted())
