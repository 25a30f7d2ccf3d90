"""This module holds what every store is given: a disk, the layout and the feed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import field
from functools import partial
from pathlib import Path
from typing import TypeVar

from kxen_desktop.bulk_work import BulkGate
from kxen_desktop.disk.durable import make_folders, replace_file
from kxen_desktop.disk.errors import NotSaved, SaveUnconfirmed, describe
from kxen_desktop.disk.filesystem import PRIVATE_FILE, FileSystem
from kxen_desktop.frozen import frozen
from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.feed import Feed
from kxen_desktop.store.base.file_words import headline_about
from kxen_desktop.store.base.findings import Evidence, Finding, FindingKind, Remedy
from kxen_desktop.store.base.json_read import parse_record
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.base.records import Record

T = TypeVar("T")
R = TypeVar("R", bound=Record)

_USUAL_WORDS = {
    FindingKind.DAMAGED: (
        marked("{name} cannot be read"),
        marked(
            "The file is untouched, and nothing is written to it. You can mend it in an editor."
        ),
    ),
    FindingKind.BLOCKED: (
        marked("The disk did not confirm a change to {name}"),
        marked("What was saved before that change is safe."),
    ),
    FindingKind.CONFLICT: (
        marked("Two copies of a session differ"),
        marked("Both are kept as they are."),
    ),
    FindingKind.UNFINISHED: (
        marked("Work on {name} is unfinished"),
        marked("Nothing was removed."),
    ),
}


@frozen
class Storage:
    fs: FileSystem
    layout: Layout
    feed: Feed
    bulk_gate: BulkGate = field(default_factory=BulkGate)

    def load(self, path: Path, decode: Callable[[bytes], T]) -> T | None:
        """Return a small file's content, or None if it is missing.

        A damaged file raises Damaged with the cause.
        """
        try:
            return decode(self.fs.read(path))
        except FileNotFoundError:
            return None
        except OSError as error:
            raise Damaged(path, describe(error)) from error
        except Invalid as error:
            raise Damaged(path, str(error)) from None

    def record(self, path: Path, shape: type[R]) -> R | None:
        return self.load(path, partial(parse_record, shape))

    def hint(self, path: Path, shape: type[R]) -> R | None:
        """Load a record that can be done without.

        A damaged one counts as missing, and is replaced.
        """
        with suppress(Damaged):
            return self.record(path, shape)
        return None

    def save(self, path: Path, data: bytes, mode: int = PRIVATE_FILE) -> None:
        """Replace a small file. One that is not confirmed is written afresh, once.

        Syncing again would prove nothing: a failed sync can leave its pages marked clean.
        """
        make_folders(self.fs, path.parent)
        try:
            replace_file(self.fs, path, data, mode)
        except SaveUnconfirmed as unconfirmed:
            try:
                replace_file(self.fs, path, data, mode)
            except NotSaved:
                raise unconfirmed from None

    def finding(
        self,
        kind: FindingKind,
        path: Path,
        reason: object,
        remedy: Remedy,
        *others: Remedy,
        headline: str = "",
        safe: str = "",
    ) -> Finding:
        """Return a finding about one file.

        It has the usual words for its kind unless others are given.
        """
        usual_headline, usual_safe = _USUAL_WORDS.get(kind, ("{name}", ""))
        evidence, remedies = Evidence(path), [remedy, *others]
        if isinstance(damage := reason, Damaged):
            evidence = Evidence(path, damage.line, cause=damage.reason)
            reason = damage.in_words
            if damage.path != path:
                reason = f"{tr('{name} cannot be read', name=damage.path.name)}. {reason}"
            elif kind is FindingKind.UNFINISHED:
                reason = tr("Its record cannot be read. {reason}", reason=reason)
                if not isinstance(damage.__cause__, OSError):  # Trying again reads the same bytes.
                    remedies.sort(key=lambda it: it.name == "retry")
        return Finding(
            kind,
            self.layout.subject(path),
            headline or headline_about(self.layout, path, usual_headline),
            str(reason),
            safe or tr(usual_safe),
            evidence,
            tuple(remedies),
        )
