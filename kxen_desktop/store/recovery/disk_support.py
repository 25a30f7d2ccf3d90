"""This module warns when the data lies on a disk that cannot keep the whole promise."""

from contextlib import suppress

from kxen_desktop.disk.errors import LockBusy
from kxen_desktop.disk.filesystem import Lack
from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.findings import Finding, FindingKind, Store
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.ways_out import Acknowledgement

_WARNINGS = {
    Lack.LOCKS: (
        marked("This disk does not support locking"),
        marked(
            "Two programs that use the data folder at once are not kept apart, and could damage it."
        ),
    ),
    Lack.FOLDER_SYNC: (
        marked("This disk does not support syncing folders"),
        marked(
            "A power cut may undo the latest changes to files other than messages, "
            "and new sessions."
        ),
    ),
}
_ADVICE = marked(
    "Everything else works. To be safe, set KXEN_DATA_DIR to a folder on a local disk."
)


class DiskSupport(Store):
    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def recover(self) -> None:
        self.check()

    def check(self) -> None:
        fs, cache = self._storage.fs, self._storage.layout / "cache"
        with suppress(OSError, LockBusy):  # A disk that fails outright is met by the next write.
            if fs.stamp(cache):
                fs.lock(cache / "probe.lock").release()
                fs.sync_folder(cache)

    def findings(self) -> list[Finding]:
        storage, root = self._storage, self._storage.layout.root
        lacks = storage.fs.lacks(root) | storage.fs.lacks(storage.layout / "sessions")
        noted = {it: Acknowledgement(storage, str(root), it.name) for it in lacks}
        effect = tr("The risk stays, and you are not warned of it again.")
        return [
            storage.finding(
                FindingKind.UNSUPPORTED,
                root,
                tr(reason),
                noted[lack].remedy(effect),
                headline=tr(headline),
                safe=tr(_ADVICE),
            )
            for lack, (headline, reason) in _WARNINGS.items()
            if lack in lacks and not noted[lack].is_given
        ]
