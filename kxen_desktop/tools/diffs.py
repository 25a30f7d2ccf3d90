"""This module shows how a file's text would change."""

import difflib
import re
from functools import partial

from kxen_desktop.tools.file_text import lines_of

_MOST_LINES_COMPARED = 4_000  # difflib takes quadratic time.


def diff_of(before: str, after: str, lines_above: int = 0) -> str:
    old, new = ([line.rstrip("\r\n") for line in lines_of(text)] for text in (before, after))
    same = 0
    if len(old) + len(new) > _MOST_LINES_COMPARED:  # Compare only where they differ.
        same = max(
            next(
                (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b),
                min(len(old), len(new)),
            )
            - 3,
            0,
        )
        while min(len(old), len(new)) > same + 6 and old[-4:] == new[-4:]:
            del old[-1], new[-1]
    if len(old) + len(new) - 2 * same > _MOST_LINES_COMPARED:
        return "\n".join(
            [
                f"@@ from line {lines_above + same + 1} @@",
                *(f"-{it}" for it in old[same:]),
                *(f"+{it}" for it in new[same:]),
            ]
        )
    lines = list(difflib.unified_diff(old[same:], new[same:], lineterm=""))[2:]
    above = lines_above + same
    moved_down = partial(re.sub, r"(?<=[-+])\d+", lambda number: str(int(number[0]) + above))
    return "\n".join(moved_down(line) if line.startswith("@@") else line for line in lines)
