import base64
import random

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication

from tests.support.model_server import Refuse


def chips(app):
    return [chip.label.text() for chip in app.chat.composer.chips.chips]


def drop(app, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    how = (
        Qt.DropAction.CopyAction | Qt.DropAction.MoveAction,
        data,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    QApplication.sendEvent(app.chat, QDragEnterEvent(QPointF(9, 9), *how))
    QApplication.sendEvent(app.chat, QDropEvent(QPointF(9, 9), *how))


def noise(width, height):
    pixels = random.Random(1).randbytes(width * height * 4)
    return QImage(pixels, width, height, QImage.Format.Format_RGB32).copy()


def sent_images(request):
    blocks = [
        it for message in request.body["messages"] for it in message["content"] if "image_url" in it
    ]
    return [base64.b64decode(it["image_url"]["url"].partition(",")[2]) for it in blocks]


def test_a_file_is_found_after_an_at_sign_and_sent(app, server, workspace, qtmodeltester):
    (workspace / "src").mkdir()
    (workspace / "src" / "cart.py").write_bytes("总计 = 3".encode("utf-16"))
    (workspace / "cart.log").write_text("ignored")
    (workspace / ".gitignore").write_text("*.log")
    app.type(app.edit, "Explain @crt")
    app.settle()
    matches = app.chat.writer.mentions.matches
    assert [matches.item(row).text() for row in range(matches.rowCount())] == ["cart.py"]
    qtmodeltester.check(matches)
    app.press(app.edit, Qt.Key.Key_Return)
    app.press(app.edit, Qt.Key.Key_Return)  # Before the file has been looked at.
    app.settle()
    assert server.chats[0].texts[0][1].startswith("Explain @src/cart.py")
    assert "总计 = 3" in server.chats[0].texts[0][1]
    assert (chips(app), app.edit.text()) == ([], "")


@pytest.mark.parametrize("size", [(1560, 1560), (9000, 300)], ids=["7 MB", "9,000 px"])
def test_a_large_image_is_scaled_on_attaching(app, server, tmp_path, size):
    noise(*size).save(str(tmp_path / "big.png"))
    assert (tmp_path / "big.png").stat().st_size > 7_000_000
    drop(app, tmp_path / "big.png")
    app.settle()
    app.turn("")
    (content,) = sent_images(server.chats[0])
    assert len(content) <= 2 * 2**20
    assert 0 < QImage.fromData(content).width() <= 2000


def test_what_cannot_be_attached_is_named_and_the_rest_is(app, tmp_path):
    files = {"empty.txt": b"", "a.bin": bytes(range(256)), "fake.png": b"text", "good.txt": b"fine"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    drop(app, *(tmp_path / name for name in files))
    app.settle()
    assert chips(app) == ["good.txt"]
    assert [line.split()[0] for line in app.chat.notice.detail.text().splitlines()] == list(files)[
        :3
    ]
    app.click(app.chat.composer.chips.chips[0].remove_button)
    assert not app.chat.composer.send_button.isEnabled()


def test_a_pasted_image_survives_a_restart_and_a_refusal_of_it_is_soon_past(app, server, launch):
    QApplication.clipboard().setImage(noise(40, 40))
    app.edit.paste()
    app.settle()
    app.quit()
    app = launch()
    assert chips(app) == ["Pasted image"]
    app.turn("one")
    server.script(Refuse(400, "this image is not accepted"))
    app.click(app.last_row().footer.regenerate_button)
    app.settle()
    assert "not accepted" in app.shown()
    app.turn("two")
    assert [len(sent_images(request)) for request in server.chats] == [1, 1, 0]
    assert app.last_row().entry.text == "OK"


def test_a_file_that_has_gone_keeps_the_message_in_the_box(app, server, workspace):
    (workspace / "a.txt").write_text("here")
    app.click(app.chat.composer.attach_button)
    app.choose_file(workspace / "a.txt")
    (workspace / "a.txt").unlink()
    app.turn("look")
    assert "no longer exists" in app.chat.notice.detail.text()
    assert (app.edit.text(), chips(app), server.chats) == ("look", ["a.txt"], [])


def test_a_mention_that_is_refused_leaves_the_text(app, workspace):
    (workspace / "blob.bin").write_bytes(bytes(range(256)))
    app.type(app.edit, "See @blob")
    app.press(app.edit, Qt.Key.Key_Tab)
    app.settle()
    assert (app.edit.text(), chips(app), app.chat.notice.isVisible()) == ("See ", [], True)


def test_a_secret_file_is_attached_only_after_a_yes(app, workspace):
    (workspace / ".env").write_text("A=hunter22")
    for answer, attached in (("Cancel", 0), ("Attach", 1)):
        drop(app, workspace / ".env")
        app.answer(answer)
        app.settle()
        assert len(chips(app)) == attached
