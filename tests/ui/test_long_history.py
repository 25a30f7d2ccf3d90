"""Long logs, huge records and lost caches. How fast they are is for the benchmarks."""

import shutil
import threading

import pytest
from PySide6.QtCore import Qt

from kxen_desktop.store.sessions.records import ImagePart, new_message
from kxen_desktop.ui.transcript.block_widgets import PictureWidget
from kxen_desktop.ui.transcript.long_text import LongTextDialog
from kxen_desktop.ui.transcript.picture_dialog import PictureDialog
from tests.support.data import MODEL, PNG, connect, say, text_message


def test_a_long_log_shows_its_newest_messages_while_it_is_verified(
    root, session, workspace, launch, app_fs
):
    """Its scan is held up, so everything here happens while it loads."""
    root.sessions.rewrite(session, (text_message(session, f"<{n}> " * 150) for n in range(2000)))
    other = root.sessions.create(str(workspace)).id
    say(root, other, "short")
    app, release, opens = launch(), threading.Event(), []
    app_fs.before("open", f"{session}.jsonl", lambda: opens.append(1))
    real_step = app.context.root.storage.bulk_gate.step

    def held_step():
        if opens:
            release.wait(60)
        real_step()

    app.context.root.storage.bulk_gate.step = held_step
    try:
        app.pick(session)
        app.wait_for_text("<1999>")
        assert app.chat.messages.is_preview
        app.type(app.edit, "typed meanwhile")
        app.press(app.chat.transcript, Qt.Key.Key_Home)
        app.wait_for_text("Loading the earlier messages")
        app.pick(other)
        app.wait_for_text("short")
    finally:
        release.set()
    app.settle()
    app.pick(session)
    app.settle()
    assert (app.chat.messages.rowCount(), app.edit.toPlainText()) == (2000, "typed meanwhile")


def test_six_images_in_one_record_can_each_be_opened(root, session, launch):
    root.sessions.append(
        new_message(session, "user", [ImagePart(media_type="image/png", data=PNG)] * 6)
    )
    app = launch()
    pictures = app.last_row().findChildren(PictureWidget)
    assert len(pictures) == 6
    for picture in pictures:
        picture.button.click()
        dialog = app.top_level(PictureDialog)
        app.wait(lambda it=dialog: not it.picture.pixmap().isNull())
        dialog.reject()


def test_a_line_of_three_megabytes_is_folded_and_its_end_can_be_reached(root, session, launch):
    say(root, session, "x" * 3 * 2**20 + "THE END", "assistant")
    app = launch()
    assert len(app.shown()) < 50_000
    app.click(app.last_row().more_button)
    dialog = app.top_level(LongTextDialog)
    app.click(dialog.last_button)
    assert dialog.view.toPlainText().endswith("THE END")


@pytest.mark.parametrize("garble", [False, True])
def test_after_a_kill_and_the_loss_of_every_cache_all_matches_the_logs(
    root, server, session, launch, data_dir, garble
):
    connect(root, server.url)
    say(root, session, "word one")
    root.replies.begin(session, MODEL).add(text="word two")  # As a kill leaves it.
    app = launch()
    app.turn("word three")
    app.quit()
    caches = [it for it in (data_dir / "cache").iterdir() if it.suffix != ".lock"]
    assert {"search.sqlite", "first-sessions.json"} <= {it.name for it in caches}
    if garble:
        for path in caches:
            path.write_bytes(path.read_bytes()[::-1])
    else:
        shutil.rmtree(data_dir / "cache")
    app = launch()
    assert all(f"word {it}" in app.shown() for it in ("one", "two", "three"))
    page = app.open_page("search")
    app.type(page.query, "word")
    app.wait(
        lambda: (
            [it.snippet for it in page.hits] == ["word one", "word three", "word two", "word one"]
        )
    )


def test_the_list_is_whole_whatever_its_cache_says(root, workspace, launch, data_dir):
    ids = {root.sessions.create(str(workspace), created_at=n).id for n in range(200)}
    root.session_list.whole()
    first = {it.id for it in root.session_list.first().sessions}
    assert 0 < len(first) < 60
    root.sessions.paths(gone := first.pop()).meta.unlink()
    root.sessions.paths(gone).log.unlink()
    assert launch().window.sessions.listed_ids() == ids - {gone}
