"""The built-in responder answers a session with the app's own turn loop."""

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.turn.loop import CompactionRun, TurnRun
from kxen_desktop.store.sessions.records import Message


class BuiltInResponder:
    def __init__(self, services: Services) -> None:
        self._services = services

    def answer(self, session_id: str, cancel: CancelToken) -> Message:
        return TurnRun(self._services, session_id, cancel, None).execute()

    def compact(self, session_id: str, cancel: CancelToken, message_id: str) -> Message:
        return (
            CompactionRun(self._services, session_id, cancel, None).store_as(message_id).execute()
        )
