"""This module keeps row heights for the scroll bar.

They are measured where the user has been, and guessed elsewhere.
"""

_GUESS = 120
_MEASURED_KEPT = 600


class RowHeights:
    def __init__(self) -> None:
        self._measured: dict[int, int] = {}

    def __getitem__(self, row: int) -> int:
        return self._measured.get(row, _GUESS)

    def __setitem__(self, row: int, height: int) -> None:
        self._measured.pop(row, None)
        self._measured[row] = height
        if len(self._measured) > _MEASURED_KEPT:
            del self._measured[next(iter(self._measured))]

    def top_of(self, row: int) -> int:
        corrections = (height - _GUESS for at, height in self._measured.items() if at < row)
        return row * _GUESS + sum(corrections)

    def row_at(self, position: int) -> tuple[int, int]:
        """Return the row at `position`, and how far into it that is."""
        row = top = 0
        for at, height in sorted(self._measured.items()):
            its_top = top + (at - row) * _GUESS
            if position < its_top:
                break
            if position < its_top + height:
                return at, position - its_top
            row, top = at + 1, its_top + height
        further, offset = divmod(max(position - top, 0), _GUESS)
        return row + further, offset
