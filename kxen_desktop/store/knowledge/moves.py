"""This module moves an entry between the project and the user, also across disks.

A claim in `knowledge-moves/` is durable first, so the next start can finish the move. Claims are
read from the data root alone, and their paths are worked out again before any is acted on.
"""

import errno
import hashlib
import threading
from pathlib import Path, PurePath
from typing import Literal

from kxen_desktop.disk.durable import after_commit, before_commit, remove_file, sweep_temp_files
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.paths import display_path
from kxen_desktop.disk.trees import copy_tree, is_part_of, make_ordinary_folders, remove_tree, walk
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.findings import (
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.records import Id, Record
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.knowledge.concepts import Concept, Scope
from kxen_desktop.store.knowledge.editing import KnowledgeChanged
from kxen_desktop.store.knowledge.library import STAGING, Library
from kxen_desktop.store.recovery.kept_copies import set_aside


class Claim(Record):
    version: Literal[2] = 2
    transaction_id: Id
    workspace: str
    scope: Scope
    to: Scope
    requested_slug: str
    entry_slug: str
    source_root: str
    destination_root: str
    relative: str
    source: str
    destination: str
    staging: str

    @property
    def file_name(self) -> str:
        identity = "\0".join((self.workspace, self.scope, self.to, self.entry_slug))
        return f"{hashlib.sha256(identity.encode()).hexdigest()}.json"

    @property
    def paths(self) -> list[Path]:
        return [Path(display_path(it)) for it in (self.source, self.destination, self.staging)]


class Moves(Store):
    def __init__(self, storage: Storage, library: Library) -> None:
        self._storage = storage
        self._fs = storage.fs
        self._library = library
        self._folder = storage.layout / "knowledge-moves"
        self._guard = threading.RLock()
        self._causes: dict[Path, KxenError] = {}
        self._under_way: Path | None = None

    def move(self, directory: str, concept: Concept, requested: str = "") -> None:
        """Move an entry to the other scope. The commit point is the claim."""
        if concept.is_root_rule:
            raise Invalid(
                tr("{name} belongs to its project, and cannot be moved.", name=concept.id)
            )
        relative = concept.whole.relative_to(self._library.root_of(concept.scope, directory))
        claim = self._derived(directory, concept.scope, concept.id, relative, new_id("move"))
        claim = claim.model_copy(update={"requested_slug": requested or concept.id})
        path, (source, destination, _) = self._folder / claim.file_name, claim.paths
        with self._guard:
            self._under_way = path
            try:
                with before_commit(source):
                    if self._fs.stamp(path) is None:
                        walk(self._fs, source)  # It refuses a link inside.
                        if self._fs.stamp(destination):
                            raise Invalid(tr("{path} is there already.", path=destination))
                        make_ordinary_folders(self._fs, destination.parent)
                        self._storage.save(path, pretty(claim))
                self._finish(path)
            finally:
                self._under_way = None
                self._storage.feed.publish(TroubleChanged())

    def recover(self) -> None:
        sweep_temp_files(self._fs, self._folder)
        for path in self._claims():
            try:
                self._finish(path)
            except KxenError:
                continue  # It is a finding.

    def findings(self) -> list[Finding]:
        return [self._finding(it) for it in self._claims() if it != self._under_way]

    def _claims(self) -> list[Path]:
        names = self._fs.names(self._folder)
        return [self._folder / it for it in names if it.endswith(".json") and len(it) == 69]

    def _derived(
        self, directory: str, scope: Scope, concept_id: str, relative: PurePath, transaction: str
    ) -> Claim:
        to: Scope = "personal" if scope == "project" else "project"
        roots = [self._library.root_of(it, directory) for it in (scope, to)]
        source, destination = (it / relative for it in roots)
        staging = destination.with_name(f".{destination.name}.{transaction}{STAGING}")
        for root, path in zip((*roots, roots[1]), (source, destination, staging), strict=True):
            self._library.check_plain(root, path)
        return Claim(
            transaction_id=transaction,
            workspace=directory,
            scope=scope,
            to=to,
            requested_slug=concept_id,
            entry_slug=concept_id,
            source_root=str(roots[0]),
            destination_root=str(roots[1]),
            relative=str(relative),
            source=str(source),
            destination=str(destination),
            staging=str(staging),
        )

    def _verified(self, path: Path) -> Claim | None:
        if (claim := self._storage.record(path, Claim)) is None:
            return None
        relative = PurePath(claim.relative)
        names_it = relative.as_posix() in (claim.entry_slug, f"{claim.entry_slug}.md")
        if names_it and relative.name and "\0" not in claim.relative + claim.workspace:
            derived = self._derived(
                claim.workspace, claim.scope, claim.entry_slug, relative, claim.transaction_id
            )
            if (derived.paths, derived.file_name) == (claim.paths, path.name):
                return claim
        raise Invalid(tr("Its record names other paths than those of this entry."))

    def _finish(self, path: Path) -> None:
        try:
            with self._guard, after_commit(path):
                if claim := self._verified(path):
                    self._fs.sync_folder(self._folder)  # Its writer may not have got that far.
                    self._carry(*claim.paths)
                    remove_file(self._fs, path)
        except KxenError as error:
            self._causes[path] = error
            raise
        finally:
            self._storage.feed.publish(KnowledgeChanged())

    def _carry(self, source: Path, destination: Path, staging: Path) -> None:
        fs = self._fs
        if not fs.stamp(destination):
            if not fs.stamp(source):
                raise Invalid(
                    tr("Neither {one} nor {other} is there.", one=source, other=destination)
                )
            remove_tree(fs, staging)  # Only ever a copy of the source, perhaps not a whole one.
            try:
                fs.rename(source, destination)
            except OSError as error:
                if error.errno != errno.EXDEV:
                    raise
                copy_tree(fs, source, staging)
                fs.rename(staging, destination)
        fs.sync_folder(destination.parent)
        if fs.stamp(source):
            if not (is_part_of(fs, source, destination) and is_part_of(fs, destination, source)):
                raise Invalid(tr("{one} and {other} differ.", one=source, other=destination))
            fs.trash(source)
        trashes = {it.path.parent for it in fs.trashed_from(source.parent) or ()}
        for folder in (source.parent, *trashes):
            if fs.stamp(folder):
                fs.sync_folder(folder)

    def _finding(self, path: Path) -> Finding:
        def retry() -> Resolved:
            self._finish(path)
            self._storage.feed.publish(TroubleChanged())
            return Resolved(tr("The entry is moved."))

        def give_up() -> Resolved:
            kept = set_aside(self._storage, path)
            return Resolved(tr("The files stay where they are."), kept)

        return self._storage.finding(
            FindingKind.UNFINISHED,
            path,
            self._causes.get(path, tr("It was cut off, and is finished at the next start.")),
            Remedy("retry", tr("Try Again"), retry),
            Remedy("set-aside", tr("Give Up"), give_up, tr("The files stay where they are.")),
            headline=tr("Moving a piece of knowledge is unfinished"),
        )
