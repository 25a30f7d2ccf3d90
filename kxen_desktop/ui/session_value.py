"""This module reads something about the open session on a worker."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QObject

from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import CoalescedRead

T = TypeVar("T")


class SessionValue(Generic[T]):
    """A SessionValue's `value` is None until it has been read.

    What comes for a session that was left is dropped.
    """

    def __init__(
        self,
        context: AppContext,
        owner: QObject,
        read: Callable[[str], T | None],
        show: Callable[[], object],
    ) -> None:
        self.session_id = ""
        self.value: T | None = None
        self._context, self._read, self._show = context, read, show
        self._latest = CoalescedRead(context.tasks, owner, self._prepare, self._take)

    def show_session(self, session_id: str) -> None:
        if session_id != self.session_id:
            self.session_id, self.value = session_id, None
            self._show()
            self.refresh()

    def refresh(self) -> None:
        if self.session_id and self._context.is_open:
            self._latest.request()

    def _prepare(self) -> Callable[[], tuple[str, T | None]]:
        session_id = self.session_id
        return lambda: (session_id, self._read(session_id) if session_id else None)

    def _take(self, result: tuple[str, T | None]) -> None:
        if result[0] == self.session_id:
            self.value = result[1]
            self._show()
