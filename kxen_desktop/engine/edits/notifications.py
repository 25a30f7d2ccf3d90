"""These edits change the list of notifications."""

from kxen_desktop.store.root import DataRoot


class NotificationEdits:
    def __init__(self, root: DataRoot) -> None:
        self._root = root

    def post(self, text: str, session_id: str | None) -> None:
        self._root.notifications.add(text, session_id)

    def mark_seen(self, up_to: int) -> None:
        self._root.preferences.set(notifications_seen_at=up_to)

    def clear(self) -> None:
        self._root.notifications.clear()
