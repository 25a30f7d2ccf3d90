import json
import threading

import pytest
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLineEdit

from kxen_desktop.engine.workspace import mcp_servers
from kxen_desktop.ui.mcp.details import ServerDialog
from kxen_desktop.ui.widgets.edit_dialog import EditDialog
from tests.support.data import calls, write
from tests.support.mcp_server import RemoteServer, browse, stdio
from tests.support.model_server import Call, Finish


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(mcp_servers, "WAIT_SECONDS", 90)


def open_tab(app):
    page = app.open_page("settings")
    page.show_tab(page.mcp)
    app.settle()
    return page.mcp


def add(app, text, name=""):
    tab = open_tab(app)
    app.click(tab.add_button)
    dialog = app.top_level(EditDialog)
    app.type(dialog.findChild(QLineEdit), name)
    app.type(dialog.edit, text)
    app.click(dialog.submit_button)
    app.settle()
    return tab


def wait_for_state(app, tab, text):
    app.wait(lambda: text in tab.card.rows[0].hint.text())
    app.settle()
    return tab.card.rows[0]


def allow(app, headline):
    card = app.chat.approval
    app.wait(
        lambda: card.pending and card.headline.text() == headline and card.allow_button.isEnabled()
    )
    app.click(card.allow_button)


def test_a_pasted_server_starts_and_its_tools_get_policies(app, server, stored):
    session = app.chat.session_id
    tab = add(app, json.dumps({"mcpServers": {"a": stdio()}}))
    app.click(wait_for_state(app, tab, "Running. Tools: 7").controls[-1])
    dialog = app.top_level(ServerDialog)
    app.choose(dialog.policies["add"], "Allow")
    dialog.reject()
    app.pick(session)
    server.script(Call("mcp__a__add", a=1, b=2), Call("mcp__a__die"), Finish())
    app.send("go")
    allow(app, "Use a › die?")
    app.settle()
    assert (calls(stored, session)[0].output, "UNKNOWN" in calls(stored, session)[1].output) == (
        "3",
        True,
    )

    app.click(open_tab(app).card.rows[0].controls[-1])
    app.click(app.top_level(ServerDialog).remove_button)
    app.answer("Remove")
    app.settle()
    assert (tab.views, app.context.engine.mcp.any_started) == ([], False)


def test_a_failure_shows_its_error_output(app):
    tab = add(app, f'A=b "{stdio()["command"]}" -c "raise SystemExit(\'no licence\')"', "a")
    app.click(wait_for_state(app, tab, "Failed: The server has stopped").controls[-1])
    output = app.top_level(ServerDialog).output
    assert (output.isVisible(), output.toPlainText().strip()) == (True, "no licence")


def test_a_typo_is_mended_without_entering_or_showing_the_secret(app):
    wrong = stdio(env={"TOKEN": "hunter2-hunter2"}, command="pyhton")
    tab = add(app, json.dumps(wrong), "a")
    app.click(wait_for_state(app, tab, "Failed").controls[-1])
    app.click(app.top_level(ServerDialog).edit_button)
    dialog = app.top_level(EditDialog)
    assert ("TOKEN" in dialog.text(), "hunter2" in dialog.text()) == (True, False)
    dialog.edit.setPlainText(dialog.text().replace('"pyhton"', json.dumps(stdio()["command"])))
    app.click(dialog.submit_button)
    wait_for_state(app, tab, "Running")
    assert [it.server.spec.env for it in tab.views] == [wrong["env"]]


def test_every_broken_server_is_named(app):
    session = app.chat.session_id
    add(app, json.dumps({it: {"command": "no-such-program"} for it in ("one", "two")}))
    app.pick(session)
    app.turn("go")
    said = app.window.toast.label.text()
    assert ("one is not ready" in said, "two is not ready" in said) == (True, True)


def test_a_projects_server_is_asked_about_and_stops_with_its_trust(app, workspace, stored):
    write(workspace / ".mcp.json", json.dumps({"mcpServers": {"a": stdio()}}))
    trust = app.context.root.settings.trust
    app.context.tasks.save(lambda: trust.add(app.chat.meta.directory))
    app.send("go")
    allow(app, "Start this project's MCP server a?")
    app.settle()
    assert app.context.engine.mcp.any_started
    app.context.tasks.save(lambda: trust.remove(*trust.read()))
    app.settle()
    assert not app.context.engine.mcp.any_started


def test_signing_in_and_out(app, monkeypatch):
    remote = RemoteServer(oauth=True)
    monkeypatch.setattr(
        QDesktopServices,
        "openUrl",
        lambda url: threading.Thread(
            target=browse, args=(url.toEncoded().data().decode(),)
        ).start(),
    )
    try:
        tab = add(app, remote.url, "wiki")
        wait_for_state(app, tab, "remote servers are switched off")
        tab.remote.click()
        app.click(wait_for_state(app, tab, "Starts with").controls[0])
        app.click(wait_for_state(app, tab, "needs you to sign in").controls[0])
        app.click(wait_for_state(app, tab, "Running").controls[-1])
        app.click(app.top_level(ServerDialog).sign_out_button)
        app.settle()
        assert (tab.views[0].is_signed_in, "token" in remote.grants[-1]) == (False, True)
    finally:
        remote.close()
