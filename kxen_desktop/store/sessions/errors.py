"""These errors say why a session refuses."""

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import tr


class NoSuchSession(KxenError):
    def __init__(self, session_id: str) -> None:
        super().__init__(tr("There is no session {session_id}.", session_id=session_id))


class NoSuchMessage(KxenError):
    def __init__(self, message_id: str) -> None:
        super().__init__(tr("The session has no message {message_id}.", message_id=message_id))


class SessionBusy(KxenError):
    """This error means that another writer or run has the session. Nothing was changed."""


class IdCollision(KxenError):
    def __init__(self, message_id: str) -> None:
        super().__init__(
            tr(
                "The session already holds a different message with the id {message_id}. "
                "Nothing was changed.",
                message_id=message_id,
            )
        )
