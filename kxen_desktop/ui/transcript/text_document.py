"""This module styles a block's HTML, and turns a stretch of it back into plain text."""

from collections.abc import Iterator, Sequence

from PySide6.QtGui import QFont, QTextBlock, QTextCursor, QTextDocument, QTextListFormat

from kxen_desktop.ui.drawing.formulas import Formula
from kxen_desktop.ui.theme.tokens import Colours
from kxen_desktop.ui.transcript.entries import FORMULA_MARK

_OBJECT = "\ufffc"
_PLAIN = str.maketrans({"\u2028": "\n", "\u2029": "\n", "\xa0": " "})


def verbatim(html: str, style: str = "") -> str:
    return f'<p class="verbatim {style}">{html}</p>'


def with_room_for(html: str, sizes: Sequence[tuple[int, int]]) -> str:
    """Put a blank image of each size where a formula is to be painted. Its name is its number."""
    first, *pieces = html.split(FORMULA_MARK)
    return first + "".join(
        f'<img src="{number}" width="{width}" height="{height}" style="vertical-align:middle">{it}'
        for number, ((width, height), it) in enumerate(zip(sizes, pieces, strict=True))
    )


def formula_places(document: QTextDocument) -> Iterator[int]:
    """Yield each formula's position, in the order of their numbers."""
    found = document.find(_OBJECT)
    while not found.isNull():
        if found.charFormat().isImageFormat():
            yield found.selectionStart()
        found = document.find(_OBJECT, found)


def text_between(document: QTextDocument, formulas: Sequence[Formula], start: int, end: int) -> str:
    """Return the text as it reads: with its bullets, tabs between cells, and formulas as TeX."""
    sources = dict(zip(formula_places(document), (it.source for it in formulas), strict=False))
    pieces: list[str] = []
    block, before = document.findBlock(start), None
    while block.isValid() and block.position() < end:
        first, last = max(start, block.position()), min(end, block.position() + block.length() - 1)
        text = _stretch(document, sources, first, last)
        if text or _cell(block):
            is_whole = first == block.position() and (before is not None or last < end)
            pieces += [_gap(before, block), _bullet(block) * is_whole, text]
            before = block
        block = block.next()
    return "".join(pieces)


def _stretch(document: QTextDocument, sources: dict[int, str], start: int, end: int) -> str:
    cursor, text = QTextCursor(document), ""
    for stop in [*(it for it in sources if start <= it < end), end]:
        cursor.setPosition(start)
        cursor.setPosition(stop, QTextCursor.MoveMode.KeepAnchor)
        text += cursor.selectedText().translate(_PLAIN) + (sources[stop] if stop < end else "")
        start = stop + 1
    return text


def _cell(block: QTextBlock) -> tuple[int, int] | None:
    """Return the table and the row that the block is in. A quote is a table of one cell."""
    table = QTextCursor(block).currentTable()
    if not table or table.rows() * table.columns() == 1:
        return None
    return table.firstPosition(), table.cellAt(block.position()).row()


def _gap(before: QTextBlock | None, block: QTextBlock) -> str:
    if before is None:
        return ""
    if (cell := _cell(block)) and (other := _cell(before)):
        return "\t" if cell == other else "\n"
    return "\n" if before.textList() and block.textList() else "\n\n"


def _bullet(block: QTextBlock) -> str:
    if not (items := block.textList()):
        return ""
    is_numbered = items.format().style() == QTextListFormat.Style.ListDecimal
    marker = block.blockFormat().marker()
    box = {marker.Checked: "[x] ", marker.Unchecked: "[ ] "}.get(marker, "")
    indent = "  " * (items.format().indent() - 1)
    return f"{indent}{items.itemText(block) if is_numbered else '-'} {box}"


def style_sheet(theme: Colours, code: QFont) -> str:
    return f"""
        p, li {{ line-height: 128%; }}
        p {{ margin-top: 0; margin-bottom: 9px; }}
        li {{ margin-bottom: 3px; }}
        ul, ol {{ margin-top: 0; margin-bottom: 9px; }}
        h1, h2, h3, h4, h5, h6 {{ margin-top: 14px; margin-bottom: 7px; font-weight: 600; }}
        h1 {{ font-size: x-large; }}
        h2, h3 {{ font-size: large; }}
        h4, h5, h6 {{ font-size: medium; }}
        a {{ color: {theme.accent}; }}
        a.file {{ text-decoration: none; }}
        hr {{ background-color: {theme.strong_border}; }}
        code {{
            font-family: '{code.family()}'; font-size: {code.pointSizeF():.1f}pt;
            background-color: {theme.hover}; white-space: pre-wrap;
        }}
        table {{ border-collapse: collapse; margin-top: 4px; margin-bottom: 12px; }}
        .cell {{ padding: 6px 12px; border: 1px solid {theme.strong_border}; }}
        th {{ background-color: {theme.surface}; font-weight: 600; }}
        td.quote {{
            border-left: 3px solid {theme.strong_border}; padding-left: 12px; color: {theme.muted};
        }}
        .maths {{ line-height: 100%; margin-top: 4px; margin-bottom: 14px; }}
        .verbatim {{ white-space: pre-wrap; margin-bottom: 0; line-height: 122%; }}
        .code {{ font-family: '{code.family()}'; font-size: {code.pointSizeF():.1f}pt; }}
        .comment {{ color: {theme.muted}; }}
        .keyword {{ color: {theme.keyword}; }}
        .string {{ color: {theme.string}; }}
        .number {{ color: {theme.number}; }}
        .function {{ color: {theme.function}; }}
        .inserted {{ color: {theme.success}; }}
        .deleted {{ color: {theme.danger}; }}
    """
