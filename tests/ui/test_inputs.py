import json

from PySide6.QtCore import Qt

from tests.support.data import connect, read_json
from tests.support.documents import SCAN, pdf
from tests.support.mcp_library_server import with_library


def chips(app):
    return [chip.label.text() for chip in app.chat.composer.chips.chips]


def choose_offer(app, typed, name):
    mentions = app.chat.writer.mentions
    app.type(app.edit, typed)
    app.wait(lambda: mentions.isVisible() and mentions.matches.index(0, 0).data() == name)
    app.press(app.edit, Qt.Key.Key_Tab)
    app.settle()


def sent(app, server):
    app.press(app.edit, Qt.Key.Key_Return)
    app.wait_for_text("OK")
    return json.dumps(server.chats[0].body["messages"])


def test_a_pdf_and_a_resource_are_attached_by_mention(root, server, session, workspace, launch):
    connect(root, server.url)
    root.mcp.add({"a": with_library()})
    (workspace / "q3.pdf").write_bytes(pdf("On paper", SCAN))
    app = launch()
    choose_offer(app, "@q3", "q3.pdf")
    choose_offer(app, "@plan", "The plan")
    assert (app.edit.text(), chips(app)) == ("@q3.pdf @a:notes://plan ", ["q3.pdf", "The plan"])
    said = sent(app, server)
    assert [it in said for it in ("On paper", "image/jpeg", "Ship on Friday.")] == [True] * 3


def test_a_servers_prompt_is_a_command(root, server, session, launch):
    connect(root, server.url)
    root.mcp.add({"a": with_library()})
    app = launch()
    choose_offer(app, "/rev", "/a:review <file> [focus]")
    app.press(app.edit, Qt.Key.Key_Return)
    app.settle()
    assert (app.chat.notice.isVisible(), app.edit.text(), server.chats) == (True, "/a:review ", [])
    app.type(app.edit, "a.py dead code")
    assert "Review a.py for dead code." in sent(app, server)
    assert (app.edit.text(), chips(app)) == ("", [])


def test_search_and_language_servers_are_set_up_in_settings(app, stored, data_dir):
    page = app.open_page("settings")
    page.show_tab(tab := page.tools)
    app.settle()
    assert (tab.engine.value, tab.key.isVisible(), tab.checks.isChecked()) == ("off", False, True)
    app.choose(tab.engine, "Brave")
    app.enter(tab.key, "brave-key-0123456789")
    assert read_json(data_dir / "auth.json")["brave"] == {
        "type": "api",
        "key": "brave-key-0123456789",
    }
    assert (stored.settings.config().search.engine, tab.key.text()) == ("brave", "")
    app.click(tab.remove_key)
    app.click(tab.checks)
    app.settle()
    assert "brave" not in read_json(data_dir / "auth.json")
    assert stored.preferences.read().language_servers is False
