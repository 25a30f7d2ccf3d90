"""This module is the one way for a store to say that it is in trouble."""

import hashlib
from collections.abc import Callable
from dataclasses import field
from enum import StrEnum
from pathlib import Path

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.feed import Change


class FindingKind(StrEnum):
    """The kinds of finding are listed with the most pressing first."""

    BLOCKED = "blocked"  # A write was not confirmed.
    DAMAGED = "damaged"  # Cannot be read; kept, and closed to writes.
    UNKNOWN = "unknown"  # Something paid or irreversible may have happened.
    CONFLICT = "conflict"  # Two versions, of which neither may be chosen unasked.
    UNFINISHED = "unfinished"  # A protocol that could not be completed safely.
    EXPOSED = "exposed"  # Private data that git or other users could get at.
    UNSUPPORTED = "unsupported"  # The disk lacks something that the promise rests on.
    KEPT = "backup"  # Nothing is wrong. A copy is kept until the user lets it go.


@frozen
class Evidence:
    path: Path
    line: int | None = None
    excerpt: str = ""  # It may hold message text, so it is for the screen only.
    verdict: str = ""  # The format's own word for it.
    cause: str = ""  # The parser's words, which are shown only when asked for.


@frozen
class Resolved:
    text: str
    path: Path | None = None  # A copy that was kept.
    session_id: str | None = None  # A session that was made.


@frozen
class Remedy:
    """A Remedy is provably safe. `run` blocks, and checks again whatever made it so."""

    name: str  # For `kxenctl recovery resolve`.
    label: str
    run: Callable[[], Resolved] = field(compare=False)
    effect: str = ""  # If given, the user confirms it first.


@frozen
class Finding:
    """A Finding may hold message text only in its excerpt, and a secret nowhere.

    One of its remedies must end it, whatever has become of the file.
    """

    kind: FindingKind
    subject: str  # A session id, or a path relative to the root.
    headline: str
    reason: str
    safe: str
    evidence: Evidence
    remedies: tuple[Remedy, ...]
    session_id: str | None = None

    @property
    def id(self) -> str:
        """Return an id that is the same in every process for as long as the trouble lasts."""
        identity = f"{self.kind} {self.subject} {self.headline}"
        return hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:10]

    @property
    def needs_attention(self) -> bool:
        return self.kind is not FindingKind.KEPT


@frozen
class TroubleChanged(Change):
    """This event says that a store's findings may differ from what it last reported."""


class Store:
    """Store is the base of the stores.

    Override what applies, and register the store in `DataRoot`.
    """

    def recover(self) -> None:
        """Finish what a crash cut off, under the instance lock. What cannot be is a finding."""

    def check(self) -> None:
        """Look for trouble that `findings` would not meet by itself. Reads only."""

    def findings(self) -> list[Finding]:
        """Return the store's findings. This only reads, and is quick."""
        return []
