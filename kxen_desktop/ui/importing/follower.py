"""The follower runs the mirror while the window is open, soon after a followed file changes."""

import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.lazy import Once
from kxen_desktop.ui.context import AppContext

if TYPE_CHECKING:
    from kxen_desktop.engine.importing.following import Following

_SOONEST_MS, _LATEST_MS = 700, 10_000
_WHOLE_LOOK_MS = 60_000  # A watch can miss a change, or fail to start.
_REST_PER_WORK = 5  # So a long session that keeps growing takes a sixth of a core at most.


class Follower(QObject):
    def __init__(self, context: AppContext, parent: QObject) -> None:
        super().__init__(parent)
        self._context, self._cancel = context, CancelToken()
        self._following = Once(self._make_following)
        self._changed: set[Path] | None = None  # None asks for a look at everything.
        self._is_busy = False
        self._soon = QTimer(self, singleShot=True, interval=_SOONEST_MS)
        self._whole = QTimer(self, interval=_WHOLE_LOOK_MS)
        self._soon.timeout.connect(self._sync)
        self._whole.timeout.connect(self._look_at_everything)
        self._touch = context.tasks.caller(self, self._note)
        context.changed.connect(self._follow)
        context.closing.connect(lambda: self._cancel.cancel())
        context.on_window_gone(lambda: it.close() if (it := self._following.made) else None)

    def start(self) -> None:
        self._changed = None
        self._sync()

    def _follow(self, change: Change) -> None:
        if change == DocumentChanged(self._context.root.mirrors.path):
            self._cancel.cancel()  # What the user has just withdrawn is not read to its end.
            self._look_at_everything()

    def _look_at_everything(self) -> None:
        self._changed = None
        self._plan()

    def _note(self, path: Path | None) -> None:
        self._changed = None if path is None or self._changed is None else self._changed | {path}
        self._plan()

    def _plan(self) -> None:
        if not (self._is_busy or self._soon.isActive() or self._changed == set()):
            self._soon.start()

    def _sync(self) -> None:
        if self._context.is_open and not (self._is_busy or self._context.root.is_read_only):
            self._is_busy, self._cancel = True, CancelToken()
            work, self._changed = partial(self._work, self._changed, self._cancel), set()
            end = partial(self._end, time.monotonic())
            self._context.tasks.after_saves(work, owner=self, done=end, failed=end)

    def _work(self, changed: set[Path] | None, cancel: CancelToken) -> bool:
        is_wanted = bool(self._context.root.mirrors.read_or_empty().sources)
        if is_wanted or self._following.made:
            self._following().catch_up(cancel, changed)
        return is_wanted

    def _end(self, began: float, result: object) -> None:
        self._is_busy = False
        rest = (time.monotonic() - began) * 1000 * _REST_PER_WORK
        self._soon.setInterval(round(min(max(rest, _SOONEST_MS), _LATEST_MS)))
        if isinstance(result, Exception) and not isinstance(result, Cancelled | KxenError):
            self._context.tasks.report(result)
        if result is False:
            self._whole.stop()
        elif not self._whole.isActive():
            self._whole.start()
        self._plan()

    def _make_following(self) -> "Following":
        from kxen_desktop.engine.importing.following import Following  # Late, for a quick start.

        return Following(self._context.root, self._touch)
