"""This module decides when a backup is taken unasked. Only the window calls it."""

import logging
import threading
from contextlib import suppress
from datetime import date
from pathlib import Path

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.backups.listing import DAY_MS, Backup
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.root import DataRoot

_LOOK_AGAIN_MS = 3_600_000
_VERIFY_EVERY_MS = 30 * DAY_MS
_PARTING_SECONDS = 10

_log = logging.getLogger(__name__)


def back_up_if_due(root: DataRoot, cancel: CancelToken) -> None:
    """Take today's backup, if something has changed. A failure is noted, and shown by its age."""
    state, now = root.backups.plan.state(), now_ms()
    is_done = _day(state.taken_at) == _day(now) or 0 <= now - state.current_at < _LOOK_AGAIN_MS
    if (is_done and state.taken_at and not state.failure) or not _is_wanted(root):
        return
    try:
        root.backups.create(cancel=cancel, only_if_changed=True)
        if not state.verified_at:
            root.backups.plan.note(verified_at=now)
        elif abs(now - state.verified_at) > _VERIFY_EVERY_MS:
            _verify_and_heal(root, cancel)
    except KxenError as error:
        _log.warning("The daily backup failed", exc_info=error)


def back_up_on_leaving(root: DataRoot) -> None:
    """Add the day's work, since the next start may be weeks away. It gives up if that is slow."""
    cancel = CancelToken()
    (timer := threading.Timer(_PARTING_SECONDS, cancel.cancel)).start()
    try:
        if _is_wanted(root):
            with suppress(KxenError, Cancelled):
                root.backups.create(cancel=cancel, only_if_changed=True)
    finally:
        timer.cancel()


def backup_of_lost_root(root: DataRoot) -> Backup | None:
    """Return the latest backup of an earlier root at this path, until the user has seen it."""
    if root.backups.plan.state().knows_of_earlier:
        return None
    own = root.backups.plan.series()
    earlier = (it for it in root.backups.all() if it.path.parent.name != own)
    return next((it for it in earlier if it.summary and it.summary.sessions), None)


def _is_wanted(root: DataRoot) -> bool:
    """A root that is new or was emptied must not top the list with a backup of nothing."""
    if root.is_read_only or not root.backups.plan.choice().is_automatic:
        return False
    layout = root.layout

    def has_data(folder: Path) -> bool:
        return any(it[0] != "." and it != "kxen" for it in root.fs.names(folder))

    with suppress(OSError):
        if any(has_data(layout / it) for it in ("sessions", "bots", "agent", "editors")):
            return True
        return has_data(layout.personal) and not backup_of_lost_root(root)
    return True


def _verify_and_heal(root: DataRoot, cancel: CancelToken) -> None:
    own = [it for it in root.backups.all() if it.path.parent.name == root.backups.plan.series()]
    if root.backups.verify(own, cancel):
        root.backups.create(cancel=cancel, only_if_changed=True)
    root.backups.plan.note(verified_at=now_ms())


def _day(milliseconds: int) -> date:
    return date.fromtimestamp(milliseconds / 1000)
