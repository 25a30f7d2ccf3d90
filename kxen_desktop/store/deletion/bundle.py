"""This module handles a `<id>.kxen-session` folder.

It holds one whole session, outside the stores.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from kxen_desktop.disk.durable import before_commit, make_folders, replace_file, sweep_temp_files
from kxen_desktop.disk.errors import KxenError, describe
from kxen_desktop.disk.filesystem import FileSystem, Stamp
from kxen_desktop.disk.trees import pieces_of, private_mode, same_file, walk
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.deletion.share import BundleManifest, Contents, SessionShare
from kxen_desktop.store.sessions.paths import SessionPaths
from kxen_desktop.store.sessions.records import SessionMeta

SUFFIX = ".kxen-session"
MANIFEST = "manifest.json"
META = "session/meta.json"
LOG = "session/messages.jsonl"


class Conflict(KxenError):
    def __init__(self, bundle: Path, path: Path) -> None:
        super().__init__(
            tr(
                "A deleted session was not restored, because {name} is already there and differs "
                "from its copy. Nothing was changed, and the copy is kept in {bundle}.",
                name=path.name,
                bundle=bundle,
            )
        )


class Incomplete(KxenError):
    def __init__(self, bundle: Path) -> None:
        super().__init__(
            tr("{name} is incomplete. It may still be being copied.", name=bundle.name)
        )


def contents_of(fs: FileSystem, entries: dict[str, Path]) -> Contents:
    return Contents(
        sizes={
            (name / relative).as_posix(): stamp.size
            for name, live in entries.items()
            for relative, stamp in walk(fs, live).items()
            if not stamp.is_folder
        }
    )


def bundled_paths(
    paths: SessionPaths, shares: Sequence[SessionShare], session_id: str
) -> dict[str, Path]:
    """Return where each entry of a bundle lives.

    The meta is last, since it makes the session exist.
    """
    entries = {
        LOG: paths.log,
        "session/compact.json": paths.compaction,
        "session/artifacts": paths.artifacts,
    }
    for share in shares:
        entries |= share.bundled_paths(session_id)
    return entries | {META: paths.meta}


class SessionBundle:
    def __init__(self, storage: Storage, path: Path) -> None:
        self.path = path
        self._storage = storage
        self._fs = storage.fs
        manifest = storage.record(path / MANIFEST, BundleManifest)
        if manifest is None:
            raise Damaged(
                path, tr("it has no {manifest}, so it is not a deleted session", manifest=MANIFEST)
            )
        self.manifest = manifest
        self.session_id = manifest.session_id

    def meta(self) -> SessionMeta | None:
        """Return the meta, or None if it cannot be read.

        A damaged session goes to the trash and back as it is.
        """
        try:
            return self._storage.record(self.path / META, SessionMeta)
        except Damaged:
            return None

    def check(self, entries: dict[str, Path], shares: Sequence[SessionShare]) -> dict[Path, Stamp]:
        """Raise unless restoring would replace and drop nothing. Returns the bundle's stamps."""
        try:
            content = walk(self._fs, self.path)
            self._check_content(content, entries)
            self._check_conflicts(entries)
            for share in shares:
                share.check_restore(self.manifest)
        except OSError as error:
            raise Damaged(self.path, describe(error)) from error
        except Invalid as error:
            raise Damaged(self.path, str(error)) from None
        return content

    def check_whole(self) -> None:
        """Check that the bundle is whole.

        A copy that has stalled must not be imported, since importing erases it.
        """
        with before_commit(self.path):
            content = walk(self._fs, self.path)
            if contents := self.manifest.desktop:
                present = {path.as_posix(): stamp.size for path, stamp in content.items()}
                whole = all(present.get(name, -1) >= size for name, size in contents.sizes.items())
            elif (meta := self.meta()) is None or (log := content.get(Path(LOG))) is None:
                whole = meta is not None and not meta.message_revision
            else:
                with self._fs.open(self.path / LOG) as file:
                    file.seek(max(log.size - 1, 0))
                    whole = file.read(1) == b"\n" or not (log.size or meta.message_revision)
        if not whole:
            raise Incomplete(self.path)

    def install(self, entries: dict[str, Path], shares: Sequence[SessionShare]) -> None:
        """Commit point: the meta. Until then, and after a crash, it can simply be done again."""
        before = self.check(entries, shares)
        with before_commit(self.path):
            self._copy_out({name: path for name, path in entries.items() if name != META})
            if walk(self._fs, self.path) != before:
                raise Invalid(tr("{path} is still being copied.", path=self.path))
            for share in shares:
                share.restore(self.manifest)
            self._copy_out({META: entries[META]})

    def _check_content(self, content: dict[Path, Stamp], entries: dict[str, Path]) -> None:
        if Path(META) not in content:
            raise Invalid(tr("it has no {meta}", meta=META))
        if (meta := self.meta()) and meta.id != self.session_id:
            raise Invalid(
                tr(
                    "its manifest is of {session_id}, but its meta of {id}",
                    session_id=self.session_id,
                    id=meta.id,
                )
            )
        for relative, stamp in content.items():
            known = any(relative.is_relative_to(name) for name in (MANIFEST, *entries))
            if not (known or stamp.is_folder or _is_litter(relative.name)):
                raise Invalid(
                    tr(
                        "this version does not know where {relative} belongs",
                        relative=relative.as_posix(),
                    )
                )

    def _check_conflicts(self, entries: dict[str, Path]) -> None:
        exists = self._fs.stamp(entries[META]) is not None
        for name, live in entries.items():
            copies = walk(self._fs, self.path / name)
            for relative, stamp in walk(self._fs, live).items():
                copy = copies.get(relative)
                if copy is None:
                    clash = not (exists or stamp.is_folder or _is_litter(relative.name))
                elif copy.is_folder or stamp.is_folder:
                    clash = copy.is_folder != stamp.is_folder
                else:
                    clash = not same_file(self._fs, self.path / name / relative, live / relative)
                if clash:
                    raise Conflict(self.path, live / relative)

    def _copy_out(self, entries: dict[str, Path]) -> None:
        for source, target, stamp in self._copies(entries):
            if stamp.is_folder:
                make_folders(self._fs, target)
                sweep_temp_files(self._fs, target)
            else:
                # Also where it is there already: it may be a copy that was never synced.
                make_folders(self._fs, target.parent)
                replace_file(self._fs, target, pieces_of(self._fs, source), private_mode(stamp))

    def _copies(self, entries: dict[str, Path]) -> Iterator[tuple[Path, Path, Stamp]]:
        for name, live in entries.items():
            for relative, stamp in walk(self._fs, self.path / name).items():
                yield self.path / name / relative, live / relative, stamp


def _is_litter(name: str) -> bool:
    """Say whether `name` is something that file managers leave in a folder that was looked at."""
    return name in (".DS_Store", "Thumbs.db", "desktop.ini", ".directory") or name.startswith("._")
