"""This module keeps a small file that is read whole and replaced whole."""

import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from pydantic import TypeAdapter

from kxen_desktop.disk.durable import after_commit, remove_file, sweep_temp_files
from kxen_desktop.disk.errors import SaveUnconfirmed, describe
from kxen_desktop.disk.filesystem import PRIVATE_FILE, Stamp
from kxen_desktop.frozen import frozen
from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.errors import Blocked, Damaged, Invalid
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.findings import (
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.base.json_read import parse_as, validate_record
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.records import Record
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import decode_text, encoding_of
from kxen_desktop.store.recovery.kept_copies import keep_aside, set_aside

T = TypeVar("T")
R = TypeVar("R", bound=Record)

_EXCERPT_CHARACTERS = 240


@frozen
class DocumentChanged(Change):
    path: Path


class Document(Store, Generic[T]):
    """A Document's values are shared between threads.

    A change therefore makes a new value and alters none.

    A missing file reads as `empty`. One that cannot be read raises Damaged and is never replaced.
    A value that encodes as None is stored by removing the file.
    """

    cost_of_setting_aside = marked("What it held is no longer used.")
    rebuild: Callable[[], Resolved] | None = None  # For a file that must not simply start afresh.
    may_hold_secrets = False

    def __init__(
        self,
        storage: Storage,
        path: Path,
        empty: T,
        decode: Callable[[bytes], T],
        encode: Callable[[T], bytes | None],
    ) -> None:
        self.path = path
        self._storage = storage
        self._empty = empty
        self._decode = decode
        self._encode = encode
        self._guard = threading.RLock()
        self._known: tuple[Stamp | None, T] = (None, empty)
        self.block: SaveUnconfirmed | None = None
        self._expected: bytes | None = None  # What the blocked write meant to leave.

    def read(self) -> T:
        with self._guard:
            stamp = self._stamp()
            if stamp != self._known[0]:
                value = self._storage.load(self.path, self._decode)
                self._known = (stamp, self._empty if value is None else value)
            return self._known[1]

    def read_or_empty(self) -> T:
        """Return the value or an empty one, for display only.

        Damage is reported through `findings`.
        """
        try:
            return self.read()
        except Damaged:
            return self._empty

    def update(self, change: Callable[[T], T], *, even_if_unchanged: bool = False) -> T:
        """Apply `change` to what is on disk now. The result is durable on return."""
        with self._guard:
            if self.block:
                raise Blocked(str(self.block))
            if self.path in self._storage.layout.only_read:
                raise Invalid(tr("{name} is only read here.", name=self.path.name))
            before = self.read()
            after = change(before)
            if even_if_unchanged or after != before:
                self._write(after)
            return after

    def recover(self) -> None:
        layout, target = self._storage.layout, self._target()
        if self.path in layout.only_read | layout.shared:
            return  # A temp file beside it may be the write that its owner is making.
        sweep_temp_files(self._storage.fs, target.parent, of=target.name)
        with suppress(OSError):  # Some disks keep no permissions.
            stamp = self._storage.fs.stamp(target) if self.may_hold_secrets else None
            if stamp and not stamp.is_folder and self._storage.fs.others_can_read(target):
                self._storage.fs.chmod(target, PRIVATE_FILE)

    def findings(self) -> list[Finding]:
        if block := self.block:
            remedy = Remedy("repair", tr("Repair"), self.repair)
            if not self.is_as_expected():
                effect = tr("The file stays as it is now. Your last change to it is kept apart.")
                remedy = Remedy("give-up", tr("Use It as It Is"), self.give_up_change, effect)
            return [self._storage.finding(FindingKind.BLOCKED, self.path, block, remedy)]
        try:
            self.read()
        except Damaged as damage:
            found = self._storage.finding(FindingKind.DAMAGED, self.path, damage, self.way_out())
            return [
                replace(found, evidence=replace(found.evidence, excerpt=self._excerpt(damage.line)))
            ]
        return []

    def way_out(self) -> Remedy:
        """Return what is offered when the file cannot be read."""
        cost = tr(self.cost_of_setting_aside)
        effect = tr("The file is kept under another name. {cost}", cost=cost)
        if self.rebuild:
            return Remedy("rebuild", tr("Rebuild"), self.rebuild, effect)
        return Remedy("set-aside", tr("Set Aside"), self._set_aside, effect)

    def replace_damaged(self, make: Callable[[str], T]) -> Resolved:
        """Put what `make` gets out of the damaged text in its place, once a copy is kept."""
        with self._guard:
            self._check_damaged()
            try:
                data = self._storage.fs.read(self.path)
            except OSError:
                value, kept = make(""), set_aside(self._storage, self.path)
            else:
                value = make(data.decode(encoding_of(data), "replace"))
                kept = keep_aside(self._storage, self.path, data)
            self._write(value)
        self._announce()
        return Resolved(tr("{name} is rebuilt.", name=self.path.name), kept)

    def give_up_change(self) -> Resolved:
        """Lift the block of a file that does not hold its last change."""
        with self._guard:
            kept = keep_aside(self._storage, self.path, self._expected) if self._expected else None
            with suppress(Damaged):  # That is a finding of its own.
                if (present := self._storage.load(self.path, bytes)) is not None:
                    self._storage.save(self._target(), present)
            self.block, self._expected = None, None
        self._announce()
        return Resolved(tr("{name} is saved, and takes changes again.", name=self.path.name), kept)

    def is_as_expected(self) -> bool:
        """Say whether a blocked file holds exactly what its last write meant it to."""
        with suppress(Damaged):
            return self.block is None or self._storage.load(self.path, bytes) == self._expected
        return False

    def repair(self) -> Resolved:
        """Write the unconfirmed change afresh, and lift the block once that is confirmed."""
        with self._guard:
            if not self.is_as_expected():
                raise Invalid(
                    tr(
                        "{name} differs from what was written, so it is left alone.",
                        name=self.path.name,
                    )
                )
            if self.block and self._expected is None:
                with after_commit(self.path):
                    self._storage.fs.sync_folder(self.path.parent)
            elif self.block and self._expected is not None:
                self._storage.save(self._target(), self._expected)
            self.block = None
        self._announce()
        return Resolved(tr("{name} is saved, and takes changes again.", name=self.path.name))

    def _set_aside(self) -> Resolved:
        with self._guard:
            self._check_damaged()
            kept = set_aside(self._storage, self.path)
        self._announce()
        return Resolved(tr("{name} is set aside.", name=self.path.name), kept)

    def _check_damaged(self) -> None:
        with suppress(Damaged):
            self.read()
            raise Invalid(tr("{name} can be read now, so it stays.", name=self.path.name))

    def _announce(self) -> None:
        self._storage.feed.publish(DocumentChanged(self.path))
        self._storage.feed.publish(TroubleChanged())

    def _excerpt(self, line: int | None) -> str:
        if line and not self.may_hold_secrets:
            with suppress(OSError, IndexError):
                data = self._storage.fs.read(self.path)
                text = data.decode(encoding_of(data), "replace")
                return text.split("\n")[line - 1].strip()[:_EXCERPT_CHARACTERS]
        return ""

    def _write(self, value: T) -> None:
        data = self._encode(value)
        try:
            if data is None:
                remove_file(self._storage.fs, self.path)
            else:
                self._storage.save(self._target(), data)
        except SaveUnconfirmed as failure:
            self.block, self._expected = failure, data
            self._storage.feed.publish(TroubleChanged())
            raise
        self._known = (None, self._empty)  # The next read takes the file's word for it.
        self._storage.feed.publish(DocumentChanged(self.path))

    def _target(self) -> Path:
        # People link settings into a dotfiles repository; the link must stay a link.
        return self._storage.fs.resolve(self.path)

    def _stamp(self) -> Stamp | None:
        try:
            return self._storage.fs.stamp(self.path)
        except OSError as error:
            raise Damaged(self.path, describe(error)) from error


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


class JsonDocument(Document[T]):
    def __init__(self, storage: Storage, path: Path, shape: type[T], empty: T) -> None:
        def decode(data: bytes) -> T:
            value: T = parse_as(_adapter(cast(Hashable, shape)), decode_text(data).encode())
            return value

        super().__init__(storage, path, empty, decode, pretty)


class RecordFile(JsonDocument[R]):
    def set(self, **values: object) -> None:
        """Change some fields. The result is validated."""
        self.update(lambda before: validate_record(type(before), {**dict(before), **values}))
