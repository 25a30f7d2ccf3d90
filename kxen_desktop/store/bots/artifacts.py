"""This module keeps the files that bots leave, in `artifacts/<id>/`.

An artifact exists once its manifest does.
"""

from pathlib import Path

from pydantic import Field

from kxen_desktop.disk.durable import make_folders, move, sweep_temp_files
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.findings import Finding, FindingKind, TroubleChanged
from kxen_desktop.store.base.ids import is_id
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.records import Id, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.ways_out import aside_remedy
from kxen_desktop.store.bots import BotsChanged
from kxen_desktop.store.bots.values import ArtifactRef, Hash, IdSet, Plain, Ref, hash_of_bytes, now

MOST_BYTES = 25 << 20


class ArtifactManifest(Plain):
    artifact_id: Id
    owner: Ref
    display_name: str
    media_type: str
    content_hash: Hash
    size_bytes: UInt
    shared_with_conversations: IdSet = Field(default_factory=list)
    created_at_ms: UInt = now()

    @property
    def ref(self) -> ArtifactRef:
        return ArtifactRef(**{it: getattr(self, it) for it in ArtifactRef.model_fields})


class Artifacts:
    def __init__(self, storage: Storage) -> None:
        self._storage, self._fs = storage, storage.fs
        self._kept = storage.layout / "bots" / "artifacts"
        self._trash = storage.layout / "bots" / "trash" / "artifacts"
        self._failed: set[str] = set()  # Contents are checked only when they are read.

    def add(
        self, its_id: str, bot: Ref, name: str, media_type: str, data: bytes, shared: list[str]
    ) -> ArtifactManifest:
        if not name.strip() or len(name) > 200 or "/" in name or "\\" in name:
            raise Invalid(tr("A file needs a short name with no slash in it."))
        if len(data) > MOST_BYTES:
            raise Invalid(tr("A bot's file may have up to 25 MB."))
        manifest = ArtifactManifest(
            artifact_id=its_id,
            owner=bot,
            display_name=name.strip(),
            media_type=media_type,
            content_hash=hash_of_bytes(data),
            size_bytes=len(data),
            shared_with_conversations=shared,
        )
        self._storage.save(self._kept / its_id / "content", data)
        self._storage.save(self._kept / its_id / "manifest.json", pretty(manifest))
        return manifest

    def all(self, *, trashed: bool = False) -> list[ArtifactManifest]:
        """Newest first. One that cannot be read is a finding."""
        found = [self._try(it) for it in self._folders(self._trash if trashed else self._kept)]
        manifests = [it for it in found if isinstance(it, ArtifactManifest)]
        return sorted(manifests, key=lambda it: -it.created_at_ms)

    def read(self, its_id: str) -> bytes:
        """Return an artifact's bytes, but only if they are those that the bot wrote."""
        path = self._kept / its_id / "content"
        if (manifest := self._manifest(path.parent)) is None:
            raise Invalid(tr("That file is gone, or in the trash."))
        stamp = self._fs.stamp(path)
        data = (
            self._storage.load(path, bytes) if stamp and stamp.size == manifest.size_bytes else None
        )
        if data is None or hash_of_bytes(data) != manifest.content_hash:
            if its_id not in self._failed:
                self._failed.add(its_id)
                self._storage.feed.publish(TroubleChanged())
            raise Damaged(path, tr("it is not what the bot wrote"))
        self._failed.discard(its_id)
        return data

    def set_trashed(self, its_id: str, trashed: bool) -> None:
        source, target = (self._kept, self._trash) if trashed else (self._trash, self._kept)
        make_folders(self._fs, target)
        move(self._fs, source / its_id, target / its_id)
        for change in (BotsChanged(), TroubleChanged()):
            self._storage.feed.publish(change)

    def recover(self) -> None:
        for folder in self._folders(self._kept):
            sweep_temp_files(self._fs, folder)

    def findings(self) -> list[Finding]:
        damage = [it for it in map(self._try, self._folders(self._kept)) if isinstance(it, Damaged)]
        for its_id in self._failed.copy():
            try:
                self.read(its_id)
            except Damaged as error:
                damage.append(error)
            except Invalid:
                self._failed.discard(its_id)
        headline = tr("A file that a bot made is damaged")
        safe = tr("It is not shown or saved.")
        cost = tr("It is no longer listed among the bot's files.")
        return [
            self._storage.finding(
                FindingKind.DAMAGED,
                it.path,
                it,
                aside_remedy(self._storage, it.path.parent, cost),
                headline=headline,
                safe=safe,
            )
            for it in damage
        ]

    def _folders(self, parent: Path) -> list[Path]:
        folders = (parent / it for it in self._fs.names(parent) if is_id(it))
        return [it for it in folders if (stamp := self._fs.stamp(it)) and stamp.is_folder]

    def _try(self, folder: Path) -> ArtifactManifest | Damaged | None:
        try:
            return self._manifest(folder)
        except Damaged as damage:
            return damage

    def _manifest(self, folder: Path) -> ArtifactManifest | None:
        manifest = self._storage.record(folder / "manifest.json", ArtifactManifest)
        if manifest and manifest.artifact_id != folder.name:
            raise Damaged(folder / "manifest.json", tr("it is not what the bot wrote"))
        return manifest
