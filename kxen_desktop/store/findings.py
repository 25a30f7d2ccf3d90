"""The one way for a store to say that it is in trouble."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from kxen_desktop.store.feed import Change


class FindingKind(StrEnum):
    DAMAGED = "damaged"  # Cannot be read; kept, and closed to writes.
    BLOCKED = "blocked"  # A write was not confirmed.
    UNFINISHED = "unfinished"  # A protocol that could not be completed safely.
    CONFLICT = "conflict"  # Two versions, of which neither may be chosen unasked.
    NOT_IGNORED = "not_ignored"  # Private data that git could pick up.


@dataclass(frozen=True, slots=True)
class Finding:
    kind: FindingKind
    subject: str  # A session id, or a path relative to the root.
    reason: str


@dataclass(frozen=True, slots=True)
class TroubleChanged(Change):
    """A store's findings may differ from what it last reported."""


class Store(Protocol):
    def recover(self) -> None:
        """Finish what a crash cut off, under the instance lock. What cannot be is a finding."""

    def findings(self) -> list[Finding]:
        """Reads only, and reads no message log."""
