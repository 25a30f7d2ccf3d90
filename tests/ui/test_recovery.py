import errno
import threading

import pytest
from PySide6.QtWidgets import QMenu, QMessageBox, QScrollArea

from tests.support.data import KEY, connect, files_in, say, texts
from tests.support.model_server import Finish, Hold


@pytest.fixture
def log(root, server, session):
    connect(root, server.url)
    for text, role in (("earlier", "user"), ("reply", "assistant"), ("订单服务", "user")):
        say(root, session, text, role)
    return root.sessions.paths(session).log


def repair(app):
    app.click(app.chat.banner.remedies.buttons["repair"])
    app.answer("Repair")
    app.settle()
    assert ".recovery" in app.top_level(QMessageBox).informativeText()
    app.answer("OK")
    assert not app.chat.banner.isVisible()


def open_center(app):
    app.click(app.window.side_pages.buttons["more"])
    app.top_level(QMenu).actions()[-1].trigger()
    app.top_level(QMenu).close()
    app.settle()
    return app.window.side_pages.recovery


@pytest.mark.parametrize(
    "tear",
    [
        lambda it: it[:-9],
        lambda it: it[: it.index("单".encode()) + 1],
        lambda it: it[:-9] + bytes(512),
    ],
    ids=["record", "character", "zeros"],
)
def test_from_a_torn_log_through_the_banner_to_sending_again(log, launch, stored, session, tear):
    log.write_bytes(torn := tear(log.read_bytes()))
    app = launch()
    banner = app.chat.banner
    assert "earlier" in app.shown()
    assert banner.headline.text() == "The last message was only partly saved"
    for it in ("2 messages are whole", "Waiting messages", "can still be read, and can be kept"):
        assert it in banner.detail.text()
    app.turn("kept")
    assert (log.read_bytes(), app.edit.text()) == (torn, "kept")

    app.click(banner.remedies.buttons["keep-text"])
    app.answer("OK")
    app.settle()
    assert [it.read_bytes() for it in (log.parent / ".recovery").iterdir()] == [torn]
    app.turn("")
    earlier, reply, rescued, *rest = texts(stored, session)
    assert (earlier, reply, rescued[0], rest) == ("earlier", "reply", "订", ["kept", "OK"])


def test_damage_in_the_middle_is_never_a_healthy_chat_and_is_salvaged(log, launch, stored):
    log.write_bytes(damaged := log.read_bytes().replace(b"}\n", b"", 1))
    app = launch()
    assert "message 1 cannot be read" in app.chat.banner.detail.text()
    assert "订单服务" in app.shown()
    app.click(app.chat.banner.remedies.buttons["salvage"])
    app.settle()
    app.turn("on we go")
    assert "Something is missing here" in app.shown()
    assert texts(stored, app.chat.session_id)[1:] == ["reply", "订单服务", "on we go", "OK"]
    assert log.read_bytes() == damaged


@pytest.mark.parametrize("fault", ["missing", "unreadable"])
def test_a_log_that_cannot_be_opened_is_explained_and_nothing_is_deleted(
    log, launch, app_fs, fault
):
    if fault == "missing":
        log.unlink()
    else:
        app_fs.fail("open", ".jsonl", errno.EACCES)
    before = files_in(log.parent)
    app = launch()
    assert {"missing": "is missing", "unreadable": "Permission denied"}[
        fault
    ] in app.chat.banner.detail.text()
    app.quit()
    assert files_in(log.parent) == before


@pytest.mark.parametrize("call", ["append", "sync_file"])
def test_a_prompt_that_fails_half_way_exists_once_after_repair(
    app, app_fs, server, stored, session, call
):
    log = stored.sessions.paths(session).log
    if call == "append":
        app_fs.before(call, log.name, lambda: log.write_bytes(b'{"id":"msg_'))
    app_fs.fail(call, log.name, errno.ENOSPC)
    app.turn("precious")
    assert (app.chat.banner.isVisible(), app.edit.text(), server.chats) == (True, "precious", [])
    assert ("Not confirmed as saved" in app.shown()) == (call == "sync_file")
    app_fs.mend()
    repair(app)
    app.settle()
    assert (texts(stored, session), app.edit.text()) == (["precious"], "")
    app.click(app.last_row().retry_button)
    app.settle()
    assert texts(stored, session) == ["precious", "OK"]


@pytest.mark.parametrize("call", ["append", "sync_file"])
def test_a_reply_that_cannot_be_saved_is_kept_and_not_paid_for_again(
    app, app_fs, server, stored, session, call
):
    hold = Hold()
    server.script("costly", hold, Finish())
    app.send("question")
    app.wait_for_text("costly")
    app_fs.fail(call, f"{session}.jsonl")
    hold.release()
    app.settle()
    assert (app.chat.banner.isVisible(), app.chat.is_running) == (True, False)
    app.wait_for_text("costly")
    app_fs.mend()
    repair(app)
    app.settle()
    assert (texts(stored, session), len(server.chats)) == (["question", "costly"], 1)
    assert (app.shown().count("costly"), app.window.trouble.pressing) == (1, [])


def test_damage_from_outside_raises_the_banner_and_mending_it_hides_it(log, launch):
    app = launch()
    whole = log.read_bytes()
    log.write_bytes(whole[:-5])
    app.wait(app.chat.banner.isVisible)
    log.write_bytes(whole)
    app.wait(app.chat.banner.isHidden)


def test_the_center_counts_shows_evidence_and_sets_a_file_aside(root, log, launch, data_dir, trash):
    config = data_dir / "config.toml"
    config.write_text(f'# mine\nkey = "{KEY}\n')
    log.write_bytes(log.read_bytes()[:-5])
    app = launch()
    assert app.window.side_pages.buttons["more"].count == 2
    app.click(app.window.trouble_bar.open_button)
    app.settle()
    card = app.window.side_pages.recovery.cards[0]
    assert card.evidence.isVisible()
    assert (card.finding.evidence.line, card.finding.evidence.excerpt) == (2, 'key = "[key hidden]')
    app.click(card.remedies.buttons["set-aside"])
    app.answer("Set Aside")
    app.answer("OK")
    app.settle()
    assert app.window.side_pages.buttons["more"].count == 1
    backup = app.window.side_pages.recovery.cards[-1]
    assert backup.finding.evidence.path.read_text().startswith("# mine")
    app.wait(backup.isVisible)
    app.click(backup.remedies.buttons["trash"])
    app.answer("Move to Trash")
    app.settle()
    assert (len(app.window.side_pages.recovery.cards), len(list(trash.iterdir()))) == (1, 1)


def test_check_everything_finds_what_was_never_opened_and_can_be_cancelled(
    root, log, workspace, launch, app_fs
):
    log.write_bytes(b"broken\n" + log.read_bytes())
    root.sessions.create(str(workspace), created_at=2**50)
    app = launch()
    page = open_center(app)
    assert page.status.headline.text() == "Nothing needs your attention"
    gate = threading.Event()
    app_fs.before("open", log.name, gate.wait)
    app.click(page.check_button)
    app.click(page.cancel_button)
    gate.set()
    app.settle()
    assert "UNKNOWN" in page.status.detail.text()
    app.click(page.check_button)
    app.settle()
    assert [card.finding.evidence.excerpt for card in page.cards] == ["broken"]


def test_the_center_fits_the_narrowest_window_and_a_check_leaves_it_at_the_top(root, log, launch):
    for _ in range(6):
        root.backups.create()
    log.write_bytes(log.read_bytes().partition(b"ply")[0])
    app = launch()
    page = open_center(app)
    app.window.resize(app.window.minimumSizeHint())
    app.click(page.check_button)
    app.settle()
    area, buttons = page.findChild(QScrollArea), page.cards[0].remedies.buttons.values()
    assert (area.horizontalScrollBar().maximum(), area.verticalScrollBar().value()) == (0, 0)
    assert [it.width() >= it.sizeHint().width() for it in buttons] == [True] * 3


def test_diagnostics_are_exported(app, tmp_path):
    app.click(open_center(app).export_button)
    app.choose_file(tmp_path / "report.md")
    assert "Sessions: 1 listed" in (tmp_path / "report.md").read_text("utf-8")


def test_a_full_disk_while_saving_a_setting_is_a_visible_error(app, app_fs, data_dir):
    before = files_in(data_dir)["config.toml"]
    app_fs.fail("sync_file", ".tmp", errno.ENOSPC)
    app.chat.writer.use_model(app.window.models.menu.models[1])
    assert "Free some disk space" in app.top_level(QMessageBox).informativeText()
    app.answer("OK")
    assert files_in(data_dir)["config.toml"] == before
    assert not list(data_dir.rglob("*.tmp"))
