import base64
import re
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextDocument, QWheelEvent
from PySide6.QtWidgets import QApplication, QLabel

from kxen_desktop.store.sessions.records import (
    ImagePart,
    ReasoningPart,
    TextPart,
    ToolCallPart,
    new_message,
)
from kxen_desktop.ui.transcript import markdown
from kxen_desktop.ui.transcript.block_widgets import CodeWidget, FoldWidget, PictureWidget
from kxen_desktop.ui.transcript.entries import Code, Prose
from kxen_desktop.ui.transcript.heights import RowHeights
from kxen_desktop.ui.transcript.markdown import markdown_blocks
from kxen_desktop.ui.transcript.message_widget import MessageWidget
from kxen_desktop.ui.transcript.picture_dialog import PictureDialog
from kxen_desktop.ui.transcript.pictures import decode_picture
from kxen_desktop.ui.transcript.rich_text import RichText
from tests.support.data import PNG, connect, copy_sample, say, text_message
from tests.support.model_server import Finish, Hold


def wheel(view, notches):
    point, no_key = QPoint(50, 50), Qt.KeyboardModifier.NoModifier
    turn = QPoint(0, 120 * notches)
    event = QWheelEvent(
        point,
        point,
        QPoint(),
        turn,
        Qt.MouseButton.NoButton,
        no_key,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(view.viewport(), event)


def positions(view):
    return [(widget.row, widget.y()) for widget in view.visible_widgets()]


def test_code_is_highlighted_and_copied_exactly_and_text_can_be_selected(root, session, launch):
    code = "def f():\n\treturn '<a>'  # 注"
    say(
        root,
        session,
        f"Look:\n\n```python\n{code}\n```\n\n| a | b |\n|---|--:|\n| 1 | 2 |",
        "assistant",
    )
    app = launch()
    block = app.last_row().findChild(CodeWidget)
    assert block.text.toPlainText() == code
    assert len(block.text.document().firstBlock().textFormats()) > 3
    app.click(block.copy_button)
    assert QApplication.clipboard().text() == code

    first, _, last = app.last_row().blocks
    assert last.text.document().rootFrame().childFrames()[0].columns() == 2
    for key in (Qt.Key.Key_A, Qt.Key.Key_C):
        app.press(first.text, key, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text() == "Look:"


def test_code_inside_a_list_gets_its_own_block_and_the_numbering_goes_on():
    before, code, after = markdown_blocks("1. one\n   ```sh\n   ls\n   ```\n2. two")
    assert (code.text, code.depth) == ("ls", 1)
    assert ('<ol start="1">' in before.html, '<ol start="2">' in after.html) == (True, True)


def test_reasoning_and_tool_calls_are_folded_and_images_open(root, session, launch):
    call = ToolCallPart(name="exec", input="make", output="the output\nits end")
    parts = [
        ReasoningPart(text="summary\nthe rest"),
        call,
        ImagePart(media_type="image/png", data=PNG),
    ]
    root.sessions.append(new_message(session, "assistant", parts))
    app = launch()
    for fold, text in zip(
        app.last_row().findChildren(FoldWidget), ("the rest", "the output"), strict=True
    ):
        assert text not in app.shown()
        app.click(fold.header)
        assert text in app.shown()
    app.last_row().findChild(PictureWidget).button.click()
    dialog = app.top_level(PictureDialog)
    app.wait(lambda: not dialog.picture.pixmap().isNull())


def test_message_text_can_load_no_file_and_no_url(
    root, server, session, tmp_path, launch, monkeypatch
):
    secret = tmp_path / "secret.png"
    secret.write_bytes(base64.b64decode(PNG))
    html = f'<img src="{secret}"><img src="{server.url}/a.png">'
    text = (
        f"{html} ![a]({secret}) ![b]({server.url}/b.png) [c]({secret.as_uri()}) [d](smb://host/x)"
    )
    for role in ("user", "system", "assistant"):
        parts = [TextPart(text=text), ToolCallPart(name=html, input=html, output=html)]
        root.sessions.append(new_message(session, role, parts))
    root.sessions.rename(session, html)
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toString()))
    app = launch()
    for fold in app.window.findChildren(FoldWidget):
        fold.header.click()
    app.window.grab()

    texts = app.window.findChildren(RichText)
    assert html in app.shown()
    assert not any(
        "<img" in it.toHtml() or "file:" in "".join(re.findall('href="[^"]*', it.toHtml()))
        for it in texts
    )
    loaded = (
        texts[0]
        .document()
        .resource(QTextDocument.ResourceType.ImageResource, QUrl.fromLocalFile(secret))
    )
    assert QImage(loaded).pixelColor(0, 0).alpha() == 0
    assert all(
        label.textFormat() == Qt.TextFormat.PlainText for label in app.window.findChildren(QLabel)
    )
    assert "<img" not in app.list_index(session).data(Qt.ItemDataRole.ToolTipRole)
    for url in (secret.as_uri(), "smb://host/x", "https://example.com/"):
        texts[0].anchorClicked.emit(QUrl(url))
    assert (opened, server.requests) == (["https://example.com/"], [])


@pytest.mark.parametrize(
    "data",
    ["", "not base64!", base64.b64encode(b"<svg xmlns='http://www.w3.org/2000/svg'/>").decode()],
)
def test_only_raster_images_are_decoded(data):
    assert decode_picture(data, QSize(10, 10)) is None


@given(
    st.lists(
        st.sampled_from(
            [*"<>&\"'*_`|#-[]()!\n ", "```", "1. ", "img", "src=x", "http://a", "    ", "|-|"]
        )
    ).map("".join)
)
def test_any_markdown_gives_only_our_own_tags(text):
    ours = {
        "p",
        "b",
        "i",
        "s",
        "a",
        "br",
        "hr",
        "code",
        "span",
        "ul",
        "ol",
        "li",
        "table",
        "tr",
        "td",
        "th",
    }
    for block in markdown_blocks(text):
        assert isinstance(block, Prose | Code)
        assert {tag.rstrip("123456") for tag in re.findall(r"</?(\w+)", block.html)} <= ours | {"h"}


def test_the_view_follows_a_reply_until_the_user_scrolls_up(root, server, session, launch):
    connect(root, server.url)
    for number in range(30):
        say(root, session, f"earlier {number}", "assistant")
    first, second = Hold(), Hold()
    server.script("line\n\n" * 40, "MIDDLE\n\n", first, "line\n\n" * 40, "END", second, Finish())
    app = launch()
    view = app.chat.transcript
    app.send("question")
    app.wait_for_text("MIDDLE")
    assert app.last_row().geometry().bottom() + 1 == view.viewport().height()

    wheel(view, 2)
    held = positions(view)
    first.release()
    app.wait_for_text("END")
    assert positions(view) == held
    second.release()
    app.settle()
    assert positions(view) == held

    app.click(view.latest_button)
    assert app.last_row().geometry().bottom() + 1 == view.viewport().height()


def test_a_long_session_makes_widgets_only_for_what_is_in_sight(root, session, launch):
    root.sessions.rewrite(session, (text_message(session, f"message {n}.") for n in range(5000)))
    app = launch()
    view = app.chat.transcript
    assert "message 4999." in app.shown()
    app.press(view, Qt.Key.Key_Home)
    app.wait_for_text("message 0.")
    view.verticalScrollBar().setValue(view.verticalScrollBar().maximum() // 2)
    app.settle()
    assert 2400 < view.visible_widgets()[0].row < 2600
    for _ in range(60):
        row, top = positions(view)[0]
        wheel(view, 1)
        app.settle()
        assert dict(positions(view))[row] == top + 96  # No jump as earlier rows are read.
    assert len(view.findChildren(MessageWidget)) < 40


def test_very_long_text_is_cut_until_more_is_asked_for(root, session, launch):
    say(root, session, "word " * 5000 + "THE END", "assistant")
    app = launch()
    assert "THE END" not in app.shown()
    app.click(app.last_row().footer.copy_button)
    assert QApplication.clipboard().text().endswith("THE END")
    app.click(app.last_row().more_button)
    app.wait_for_text("THE END")


def test_a_damaged_log_shows_what_is_readable_and_takes_no_message(data_dir, launch):
    copy_sample("damaged/corrupt-middle-line", data_dir)
    app = launch()
    for text in (
        "Why does the build fail?",
        "Line 2 of this conversation cannot be read",
        "Tabs or spaces?",
    ):
        assert text in app.shown()
    app.type(app.edit, "more")
    assert (app.chat.banner.isVisible(), app.chat.composer.send_button.isEnabled()) == (True, False)


@given(st.dictionaries(st.integers(0, 50), st.integers(1, 900)), st.integers(0, 9000))
def test_a_scroll_position_maps_to_a_row_and_back(measured, position):
    heights = RowHeights()
    for row, height in measured.items():
        heights[row] = height
    row, offset = heights.row_at(position)
    assert (heights.top_of(row) + offset, 0 <= offset < heights[row]) == (position, True)


def test_a_code_block_that_is_cut_is_still_copied_whole(root, session, launch):
    code = "\n".join(f"line_{number} = {number}" for number in range(2000))
    say(root, session, f"```\nfirst\n```\n\n```python\n{code}\n```\nafter", "assistant")
    app = launch()
    app.last_row().blocks[1].copy_button.click()
    assert QApplication.clipboard().text() == code


def test_a_wide_table_scrolls_and_bare_addresses_are_links(root, session, launch):
    table = "|" + "unbreakable|" * 14 + "\n|" + "-|" * 14 + "\n|a<br>b|\n"
    say(
        root,
        session,
        f"见https://example.com/a_(b)。Or (https://example.com/c).\n\n{table}",
        "assistant",
    )
    prose, wide = launch().last_row().blocks
    assert re.findall('href="(.*?)"', prose.text.toHtml()) == [
        "https://example.com/a_(b)",
        "https://example.com/c",
    ]
    assert wide.text.horizontalScrollBar().maximum() > 0
    assert "a\nb" in wide.text.toPlainText()


def test_thousands_of_code_blocks_do_not_each_get_a_widget(root, session, launch):
    say(root, session, "```\nx\n```\n" * 1500, "assistant")
    app = launch()
    assert len(app.last_row().blocks) < 60
    assert app.shown().count("x") == 1500


def test_a_session_opens_where_it_was_left(root, session, workspace, launch):
    other = root.sessions.create(str(workspace)).id
    for number in range(60):
        say(root, session, f"message {number}")
    app = launch()
    app.chat.transcript.scroll_to_row(10)
    app.settle()
    before = app.shown()
    app.pick(other)
    app.pick(session)
    app.settle()
    assert app.shown() == before


PIECES = [
    "word",
    "# Title",
    "- item",
    "  more",
    "1. one",
    "> quote",
    "```",
    "  ```",
    "~~~",
    "    code",
    "| a |\n|---|",
    "",
    "",
    "",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_text_that_is_parsed_in_sections_reads_as_it_does_whole(lines):
    def flat(section_characters):
        with mock.patch.object(markdown, "_SECTION_CHARACTERS", section_characters):
            blocks = markdown_blocks("\n".join(lines))
        return "".join(it.html if isinstance(it, Prose) else repr(it) for it in blocks)

    assert flat(0) == flat(10**9)
