"""Mermaid in a reply is drawn by a child process, and otherwise shows as its source."""

import time

import pytest
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QApplication

from kxen_desktop.cancel import CancelToken
from kxen_desktop.ui.drawing import diagrams, drawer
from kxen_desktop.ui.drawing.diagram_dialog import DiagramDialog
from kxen_desktop.ui.drawing.diagram_look import with_readable_labels
from kxen_desktop.ui.drawing.diagrams import DiagramOrder, draw_diagram
from kxen_desktop.ui.theme.tokens import DARK, LIGHT
from kxen_desktop.ui.transcript.diagram_widget import DiagramWidget
from tests.support.data import say
from tests.support.model_server import Finish, Hold

FLOW = "graph LR\nA[Start] --> B{Ready?}"
SLOW = "graph TD\n" + "\n".join(f"N{it % 97} --> N{it * 7 % 89}" for it in range(490))


def fence(source):
    return f"```mermaid\n{source}\n```"


def drawn(source, scale=1, density=1):
    return draw_diagram(DiagramOrder(source, LIGHT, scale, density), CancelToken())


def has_colour(image, colour):
    pixels = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return bytes(QColor(colour).getRgb()) * 8 in bytes(pixels.constBits())


def test_a_diagram_follows_the_theme_and_the_zoom_and_gives_its_source(root, session, launch):
    root.preferences.set(appearance="light")
    say(root, session, fence(FLOW), "assistant")
    app = launch()
    (block,) = app.last_row().blocks
    assert has_colour(block.grab().toImage(), LIGHT.accent_wash)
    assert block.text.isHidden()
    app.window.commands.appearances["dark"].trigger()
    assert block.canvas.isVisible()
    app.settle()
    assert has_colour(block.grab().toImage(), DARK.accent_wash)

    app.click(block.copy_button)
    assert QApplication.clipboard().text() == FLOW
    app.click(block.source_button)
    assert FLOW in app.shown()
    app.click(block.source_button)
    app.click(block.canvas)
    dialog = app.top_level(DiagramDialog)
    assert dialog.picture.width() == pytest.approx(block.canvas.width(), abs=1)
    dialog.close()

    width = block.canvas.width()
    for _ in range(3):
        app.window.commands.zoom_in.trigger()
    app.settle()
    (block,) = app.last_row().blocks
    assert block.canvas.width() == pytest.approx(width * 1.5, rel=0.06)
    assert block.rect().contains(block.canvas.geometry())


def test_a_streaming_diagram_is_drawn_once_when_it_is_whole(app, server, monkeypatch):
    asked, first, second = [], Hold(), Hold()
    monkeypatch.setattr(
        drawer, "draw_diagram", lambda it, cancel: asked.append(it) or draw_diagram(it, cancel)
    )
    server.script("```mermaid\ngraph LR\n", first, "A --> B\n```\n\nMore", second, ".", Finish())
    app.send("go")
    app.wait_for_text("graph LR")
    assert not asked
    first.release()
    app.wait(lambda: (it := app.last_row().findChild(DiagramWidget)) and it.canvas.isVisible())
    block = app.last_row().findChild(DiagramWidget)
    second.release()
    app.settle()
    assert app.last_row().blocks[0] is block
    assert [it.source for it in asked] == ["graph LR\nA --> B"]


def test_a_wrong_diagram_shows_its_source_and_the_next_is_drawn(root, session, launch):
    say(root, session, fence("graph TD\nA --> [") + "\n" + fence(FLOW), "assistant")
    app = launch()
    assert "A --> [" in app.shown()
    assert "could not be drawn" in app.shown()
    assert app.last_row().blocks[1].canvas.isVisible()


@pytest.mark.parametrize(
    "source",
    [
        "sequenceDiagram\nA->>B: hello ✅",
        "classDiagram\nA <|-- B",
        "stateDiagram-v2\n[*] --> A",
        "erDiagram\nA ||--o{ B : has",
    ],
    ids=lambda it: it.split()[0],
)
def test_other_kinds_are_drawn_with_the_screens_pixels(source):
    diagram = drawn(source, density=2)
    assert has_colour(diagram.whole, LIGHT.accent_wash)
    assert diagram.whole.width() == pytest.approx(2 * diagram.size.width())


@pytest.mark.parametrize(
    "template",
    [
        "graph TD\nA[\"<img src='{}'>\"]",
        'graph TD\nA@{{ img: "{}", w: 60, h: 60 }}',
        'sequenceDiagram\nparticipant A\nproperties A: {{"icon": "{}"}}\nA->>A: hi',
    ],
    ids=["label", "shape", "icon"],
)
def test_a_diagram_that_names_a_file_is_not_drawn(tmp_path, template):
    picture = QImage(60, 60, QImage.Format.Format_RGB32)
    picture.fill(QColor("red"))
    assert picture.save(str(path := tmp_path / "a.png"))
    assert drawn(template.format(path.as_posix())) is None


def test_no_label_is_left_black_on_a_dark_page():
    source = "erDiagram\nMMMM ||--o{ B : has\nB {\nint id\n}"
    image = draw_diagram(DiagramOrder(source, DARK, 1, 4), CancelToken()).whole
    assert has_colour(image, DARK.text)
    assert not has_colour(image, "black")


def test_size_and_time_are_bounded(monkeypatch):
    huge = drawn(FLOW, scale=500)
    assert huge.whole.width() * huge.whole.height() < 8_100_000
    assert drawn(FLOW + "\n%% padding" * 2000) is None
    monkeypatch.setattr(diagrams, "DIAGRAM_SECONDS", 0.5)
    started = time.monotonic()
    assert drawn(SLOW) is None
    assert time.monotonic() - started < 5


def test_quitting_does_not_wait_for_a_diagram(app, server):
    server.script(fence(SLOW), Finish())
    app.send("go")
    app.wait_for_text("drawing…")
    started = time.monotonic()
    app.quit()
    assert time.monotonic() - started < diagrams.DIAGRAM_SECONDS / 4


def test_a_fill_gets_a_text_colour_that_can_be_read_on_it():
    kept = "style C fill:#fff,color:red\nstyle D fill:none"
    assert with_readable_labels(
        f"style A fill:#f9f,stroke:#333\nclassDef b fill:navy;\n{kept}"
    ) == (
        f"style A fill:#f9f,color:{LIGHT.text},stroke:#333\n"
        f"classDef b fill:navy,color:{DARK.text};\n{kept}"
    )
