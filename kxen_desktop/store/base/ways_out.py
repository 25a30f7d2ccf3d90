"""These remedies end a finding that nothing can mend. Each keeps the evidence."""

import hashlib
from pathlib import Path

from kxen_desktop.language import tr
from kxen_desktop.store.base.findings import Remedy, Resolved, TroubleChanged
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.recovery.kept_copies import set_aside


def aside_remedy(storage: Storage, path: Path, cost: str) -> Remedy:
    """Offer to rename a file or folder out of the way."""

    def run() -> Resolved:
        kept = set_aside(storage, path)
        return Resolved(tr("{name} is set aside.", name=path.name), kept)

    effect = tr("The file is kept under another name. {cost}", cost=cost)
    return Remedy("set-aside", tr("Set Aside"), run, effect)


class Acknowledgement:
    """An Acknowledgement is an empty file which says that the user knows of a lasting trouble."""

    def __init__(self, storage: Storage, *about: object) -> None:
        name = hashlib.sha256(ascii(about).encode()).hexdigest()[:32]
        self._storage, self._path = storage, storage.layout.desktop / "acknowledged" / name

    @property
    def is_given(self) -> bool:
        return self._storage.fs.stamp(self._path) is not None

    def remedy(self, effect: str = "") -> Remedy:
        return Remedy("acknowledge", tr("Acknowledge"), self._give, effect)

    def _give(self) -> Resolved:
        self._storage.save(self._path, b"")
        self._storage.feed.publish(TroubleChanged())
        return Resolved(tr("Noted."))
