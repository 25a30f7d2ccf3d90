"""These errors say why a store refuses. Failures of the disk itself are in `disk.errors`."""

import re
from pathlib import Path

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.language import tr


class Invalid(KxenError):
    """This error means that the formats do not allow a value.

    Its text never quotes the value, which may be a key.
    """

    place: tuple[str | int, ...] = ()  # The keys that lead to the value, where they are known.


class Damaged(KxenError):
    """This error means that a file cannot be read as what it should be.

    The file is kept, and closed to writes.
    """

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(
            tr(
                "{name} cannot be read: {reason}. It is left as it is, at {path}.",
                name=path.name,
                reason=reason,
                path=path,
            )
        )
        self.path = path
        self.reason = reason
        self.line = _line_named_in(reason)

    @property
    def in_words(self) -> str:
        """Say what is wrong without the parser's terms."""
        if isinstance(self.__cause__, OSError):
            return tr("Cause: {reason}.", reason=self.reason)
        why = tr("An edit, a crash or a sync program may have changed it.")
        if self.line:
            return f"{tr('Line {line} is not as it should be.', line=self.line)} {why}"
        return f"{tr('It is not as it should be.')} {why}"


class Blocked(KxenError):
    """This error means that an earlier write was not confirmed, so the store takes no more."""


class RootInUse(KxenError):
    def __init__(self, root: Path) -> None:
        super().__init__(
            tr(
                "The data folder {root} is in use by kxen, Kxen Desktop or a kxenctl command. "
                "Close that program, then try again.",
                root=root,
            )
        )


class RootReadOnly(KxenError):
    def __init__(self, root: Path) -> None:
        super().__init__(
            tr(
                "The data folder {root} is read-only, so nothing in it can be changed. "
                "To work with it, copy it to a place where you can write.",
                root=root,
            )
        )


def _line_named_in(reason: str) -> int | None:
    """Return the line that `reason` names, in our own words or in a parser's English."""
    ways = (tr("line {line}", line=r"(\d+)"), r"\bline (\d+)")
    return next((int(named[1]) for way in ways if (named := re.search(way, reason))), None)
