"""A sheet is a patch arranged in rows. It is made on a worker and never changed."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kxen_desktop.engine.workspace.patches import DiffLine, Hunk, Pair, Patch
from kxen_desktop.store.checkpoints.reviews import LineComment
from kxen_desktop.ui.transcript.highlight import classes_by_line, language_of

Classes = list[tuple[int, int, str]]


class LineRow(NamedTuple):
    hunk: Hunk
    pair: Pair
    line: DiffLine  # In one column this is all that shows. In two, a comment goes to it.


DiffRow = LineRow | Hunk | LineComment | str


@dataclass(frozen=True, eq=False)
class Sheet:
    path: str = ""
    patch: Patch = field(default_factory=Patch)
    unified: dict[Hunk, list[LineRow]] = field(default_factory=dict)
    split: dict[Hunk, list[LineRow]] = field(default_factory=dict)
    is_file: bool = False  # It shows a whole file, and no change.

    @property
    def highest_number(self) -> int:
        return max((max(it.old.stop, it.new.stop) for it in self.patch.hunks[-1:]), default=0)


def sheet_of(
    path: str, patch: Patch, step: Callable[[], object], *, is_file: bool = False
) -> Sheet:
    sheet = Sheet(path, patch, is_file=is_file)
    for hunk in patch.hunks:
        step()
        pair_of = {line: pair for pair in hunk.pairs for line in pair}
        step()
        sheet.unified[hunk] = [LineRow(hunk, pair_of[it], it) for it in hunk.lines]
        step()
        sheet.split[hunk] = [
            LineRow(hunk, it, line) for it in hunk.pairs if (line := it[1] or it[0])
        ]
        hunk.key  # noqa: B018 (it is worked out here, off the GUI thread)
    return sheet


def arranged(
    sheet: Sheet, *, is_split: bool, kept: Collection[str], comments: Sequence[LineComment]
) -> list[DiffRow]:
    """Return the rows to show. A comment whose line is no longer among them comes first."""
    rows: list[DiffRow] = [sheet.patch.note] if sheet.patch.note else []
    waiting = list(comments)
    for hunk, lines in (sheet.split if is_split else sheet.unified).items():
        rows += [hunk] * (not sheet.is_file)
        if hunk.key in kept:
            continue
        shown: list[DiffRow] = [*lines]
        near = [it for it in waiting if it.line - 1 in (hunk.old if it.is_removed else hunk.new)]
        places = [(at, it) for it in near if (at := _place_of(it, lines, is_split)) is not None]
        for at, comment in sorted(places, key=lambda it: it[0])[::-1]:
            shown.insert(at + 1, comment)
            waiting.remove(comment)
        rows += shown
    return [*waiting, *rows]


def comment_on(path: str, line: DiffLine, text: str) -> LineComment:
    return LineComment(
        path=path,
        line=line.new or line.old,
        is_removed=not line.new,
        quote=line.text[:400],
        text=text,
    )


def colouring(
    sheet: Sheet, texts: Sequence[str], step: Callable[[], object]
) -> list[list[Classes]]:
    """Colour the earlier and the present text whole, since a hunk may begin inside a string."""
    language = language_of(sheet.path.rpartition("/")[2])
    return [classes_by_line(it, language, step) for it in texts or _as_far_as_shown(sheet)]


def _as_far_as_shown(sheet: Sheet) -> list[str]:
    lines = [it for hunk in sheet.patch.hunks for it in hunk.lines]
    sides = {it.old: it.text for it in lines}, {it.new: it.text for it in lines}
    return ["\n".join(it.get(at, "") for at in range(1, max(it, default=0) + 1)) for it in sides]


def _place_of(comment: LineComment, rows: list[LineRow], is_split: bool) -> int | None:
    for at, row in enumerate(rows):
        line = row.pair[not comment.is_removed] if is_split else row.line
        if line and (line.old if comment.is_removed else line.new) == comment.line:
            return at if line.text[:400] == comment.quote else None
    return None
