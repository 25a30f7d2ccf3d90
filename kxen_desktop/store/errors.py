"""Why a store refuses. Failures of the disk itself are in `disk.errors`."""

import re
from pathlib import Path

from kxen_desktop.disk.errors import KxenError

_LINE = re.compile(r"\bline (\d+)")


class Invalid(KxenError):
    """A value that the formats do not allow. The text never quotes the value: it may be a key."""

    place: tuple[str | int, ...] = ()  # The keys that lead to the value, where they are known.


class Damaged(KxenError):
    """A file cannot be read as what it should be. It is kept, and closed to writes."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path.name} cannot be read: {reason}. It is left as it is, at {path}.")
        self.path = path
        self.reason = reason
        self.line = int(named[1]) if (named := _LINE.search(reason)) else None


class Blocked(KxenError):
    """An earlier write was not confirmed, so the store takes no more."""


class RootInUse(KxenError):
    def __init__(self, root: Path) -> None:
        super().__init__(
            f"The data folder {root} is in use by kxen, Kxen Desktop or a kxenctl command. "
            "Close that program, then try again."
        )
