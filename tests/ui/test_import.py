from PySide6.QtCore import Qt

from kxen_desktop.ui.importing.dialog import ImportDialog
from tests.support.data import connect, files_in
from tests.support.foreign import START, Claude, Codex


def opened(app):
    app.window.commands.import_history.trigger()
    dialog = app.top_level(ImportDialog)
    app.settle()
    return dialog


def go_on(app, dialog):
    app.click(dialog.next_button)
    app.settle()


def test_a_newcomer_imports_continues_and_sees_the_tokens(
    root, server, launch, scratch_home, app_fs, monkeypatch
):
    connect(root, server.url)
    claude = scratch_home / ".claude"
    log = (
        Claude(cwd="/gone/shop")
        .user("Fix the cart")
        .call("ls")
        .result("ls", "cart.py")
        .reply("Fixed")
    )
    log.save(claude / "projects/shop/a.jsonl")
    (claude / "projects/shop/&lt;.jsonl").write_text("{")
    Codex(cwd="/gone/blog", start=START + 10**9).turn("hi").save(
        scratch_home / ".codex/sessions/a.jsonl"
    )
    before, touched = files_in(claude), []
    for call in ("open", "read", "names"):
        real = getattr(app_fs, call)
        monkeypatch.setattr(
            app_fs, call, lambda path, real=real: touched.append(path) or real(path)
        )
    app = launch()
    app.click(app.window.welcome.import_button)
    dialog = app.top_level(ImportDialog)
    app.settle()
    assert not [
        it for it in touched if it.is_relative_to(scratch_home) and "kxen-desktop" not in it.parts
    ]

    go_on(app, dialog)
    assert "3 transcripts" in dialog.note.text()
    app.press(dialog.preview, Qt.Key.Key_Down)
    assert (app.listed(), dialog.preview.currentIndex().data()) == ({}, "blog")
    app.press(dialog.preview, Qt.Key.Key_Space)
    go_on(app, dialog)
    assert "New sessions: 1." in dialog.note.text()
    assert "&lt;.jsonl\nIt is not a transcript of Claude Code" in dialog.skipped.toPlainText()
    go_on(app, dialog)
    app.wait_for_text("Fixed")
    assert (app.listed(), files_in(claude)) == ({"shop": ["Fix the cart"]}, before)

    app.turn("And the tests?")
    assert "cart.py" in str(server.chats[0].body["messages"])
    usage = app.open_page("usage")
    usage.range.setCurrentIndex(3)
    assert ("Claude Code (imported)", "210 tokens") in usage.legend.entries
    assert usage.totals.tiles[0].figure.text() == "10"


def test_another_folder_and_a_second_import(app, tmp_path):
    Codex().turn("hi").save(tmp_path / "backup/a.jsonl")
    for steps, heading in ((2, "Your history is here"), (1, "Nothing new was found")):
        dialog = opened(app)
        assert not dialog.next_button.isEnabled()
        app.click(dialog.sources.rows["codex"].choose_button)
        app.choose_file(tmp_path / "backup")
        for _ in range(steps):
            go_on(app, dialog)
        assert dialog.heading.text() == heading
        go_on(app, dialog)


def test_cancel_stops_the_import_and_says_so(app, scratch_home, stored):
    for number in range(300):
        Codex(str(number)).turn("hi").save(scratch_home / f".codex/sessions/{number}.jsonl")
    dialog = opened(app)
    go_on(app, dialog)
    app.click(dialog.next_button)
    app.click(dialog.cancel_button)
    app.settle()
    assert dialog.heading.text() == "The import stopped"
    assert len(stored.sessions.catalog().sessions) < 300
