"""TeX in a reply is drawn, and what only looks like TeX is left alone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QTextCursor
from PySide6.QtWidgets import QApplication, QMenu

from kxen_desktop.ui.drawing.formulas import typeset
from kxen_desktop.ui.theme.tokens import colours
from kxen_desktop.ui.transcript.entries import FORMULA_MARK, Prose
from kxen_desktop.ui.transcript.markdown import markdown_blocks
from tests.support.data import say
from tests.support.model_server import Finish, Hold


def formulas_in(text):
    prose = [it for it in markdown_blocks(text) if isinstance(it, Prose)]
    return [it.source for block in prose for it in block.formulas]


def middle_of_first_character(text):
    cursor = QTextCursor(text.document())
    start = text.cursorRect(cursor)
    cursor.setPosition(1)
    return QRect(start.topLeft(), text.cursorRect(cursor).bottomRight()).center()


@pytest.mark.parametrize(
    "source",
    [
        "$x$",
        "$2x + 1$",
        "$a_1 * b_2 * c$",
        "$[0, 1)$",
        r"$O(n \log n)$",
        r"$\$5 + x$",
        r"\( a < b \)",
        r"\[ a^2 \]",
        "$$ a^2 $$",
        "$$\na\n- b\n=\nc\n$$",
        "\\[\n\\begin{aligned} a &= b \\\\[2pt]\nc &= d \\end{aligned}\n\\]",
        r"$\frac{\text{路程}}{\text{时间}}$",
    ],
)
def test_maths_is_found(qapp, source):
    assert formulas_in(f"So:\n{source}\nand $5.") == [source]


def test_maths_is_found_in_lists_tables_fences_and_chinese():
    text = "设$x$为\n\n- a\n  $$\n  y\n  $$\n\n| $z$ |\n|-|\n\n```math\nw\n```"
    assert formulas_in(text) == ["$x$", "$$\ny\n$$", "$z$", "$$\nw\n$$"]


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 and $10.",
        "From $5-$10, or US$3 and 4$.",
        "Pay $5 (or about 5$).",
        "价格是$5，折后$。",
        "Use $HOME/$USER and $PATH:$HOME.",
        "Try $DIR/${NAME}, ${A}_${B} or $(pwd)/$(date).",
        'Quote "$a"$, and see $? or $!, and $1/$*.',
        "Both $$ and then $$ are the shell's id.",
        "Code: `$x$` and $a `b$`.",
        r"Escaped: \$x\$, and a note \[1\] \(see above\).",
        "```sh\necho $x$\n```",
    ],
)
def test_prices_and_variables_stay_text(text):
    assert formulas_in(text) == []
    assert "".join(it.html for it in markdown_blocks(text)).count("$") == text.count("$")


@pytest.mark.parametrize(
    "tex",
    [
        r"\nonsense{x}",
        r"\frac{a}{",
        r"\includegraphics{a.png}",
        r"\def\a{\a\a}\a",
        r"\rule{9999em}{9999em}",
        "{" * 500 + "x" + "}" * 500,
        "x+" * 3000,
    ],
    ids=lambda it: it[:12],
)
def test_what_cannot_be_drawn_shows_as_its_source(tex):
    (block,) = markdown_blocks(f"$$\n{tex}\n$$")
    assert not block.formulas
    assert f"$$<br>{tex}<br>$$" in block.html


def test_each_chinese_character_gets_its_own_outline(qapp):
    formula = typeset(r"\text{一国一}", "", is_display=False)
    first, second, third = (outline.elementCount() for _, outline in formula.shapes)
    assert first == third
    assert first != second or not qapp.font().families()[1:]  # Unless there is no Chinese font.


PIECES = r"$ $$ \( \) \[ \] x ^ { } ![ ](a) [ | - > &#0; ```"


@given(st.lists(st.sampled_from(PIECES.split())))
def test_every_mark_has_its_formula(pieces):
    for joint in ("", "\n", " \0"):
        for block in markdown_blocks(joint.join(pieces)):
            assert block.html.count(FORMULA_MARK) == len(getattr(block, "formulas", ()))


def test_a_formula_is_painted_in_the_themes_ink_and_copied_as_tex(root, session, launch):
    source = r"$\rule[-0.3em]{3em}{1.2em}$"
    say(root, session, f"{source} is a bar", "assistant")
    app = launch()
    text, inks = app.last_row().blocks[0].text, set()
    point = middle_of_first_character(text)
    for look in ("dark", "light"):
        app.window.commands.appearances[look].trigger()
        app.settle()
        image = text.grab().toImage()
        assert image.pixelColor(point * image.devicePixelRatio()) == QColor(colours().text)
        inks.add(colours().text)
    assert len(inks) == 2

    for key in (Qt.Key.Key_A, Qt.Key.Key_C):
        app.press(text, key, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text() == f"{source} is a bar"
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, text.mapToGlobal(point))
    QApplication.sendEvent(app.last_row(), event)
    menu = app.top_level(QMenu)
    next(it for it in menu.actions() if it.text() == "Copy formula").trigger()
    menu.close()
    assert QApplication.clipboard().text() == source


def test_a_wide_formula_scrolls_by_itself(root, session, launch):
    say(root, session, "Before\n\n$$" + "x+" * 60 + "y$$\n\nAfter", "assistant")
    blocks = launch().last_row().blocks
    assert [it.text.horizontalScrollBar().isVisible() for it in blocks] == [False, True, False]


def test_a_streaming_formula_is_source_until_it_is_whole(app, server):
    hold = Hold()
    server.script("First $a$.\n\n$$\nb\n=\n", hold, "c\n$$\n\nEND", Finish())
    app.send("go")
    app.wait_for_text("$$\nb\n=")
    (early,) = app.last_row().entry.blocks[0].formulas
    hold.release()
    app.settle()
    first, second = app.last_row().entry.blocks[0].formulas
    assert first is early
    assert second.source == "$$\nb\n=\nc\n$$"
