import os
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from kxen_desktop.store.footprint import DataKind
from kxen_desktop.ui.connect.dialog import ConnectDialog
from kxen_desktop.ui.notifications.bell import NotificationList
from kxen_desktop.ui.settings.options import SessionOptionsDialog
from kxen_desktop.ui.theme.tokens import DARK, colours
from kxen_desktop.ui.trust.dialog import TrustDialog
from kxen_desktop.ui.widgets.labels import Label
from tests.support.data import connect, read_json, write_project_config
from tests.support.model_server import Finish, Hold

PROJECT = '[roles.chat]\nprovider = "custom:test"\nmodel = "other-model"\n'


def open_tab(app, name):
    page = app.open_page("settings")
    page.show_tab(getattr(page, name))
    app.settle()
    return getattr(page, name)


def names(card):
    return [row.name.text() for row in card.rows]


def test_kxens_accounts_are_listed_and_its_login_cannot_be_removed(kxen_data, launch, stored):
    app = launch()
    accounts = open_tab(app, "providers").accounts
    assert names(accounts) == ["Anthropic", "OpenAI", "Kimi · team"]
    assert (accounts.rows[1].controls, "not used here" in accounts.rows[1].hint.text()) == (
        (),
        True,
    )
    app.click(accounts.rows[2].controls[1])
    app.answer("Remove")
    app.settle()
    assert list(stored.settings.accounts()) == ["openai", "anthropic"]


def test_a_second_account_is_added_and_tested_at_a_cost(app, server, stored):
    accounts = open_tab(app, "providers").accounts
    app.click(accounts.rows[0].controls[0])
    dialog = app.top_level(ConnectDialog)
    app.settle()
    dialog.form.account.setCurrentText("work")
    dialog.form.key.setText("work-key")
    app.click(dialog.test_button)
    app.settle()
    app.click(dialog.save_button)
    app.settle()
    assert names(accounts) == ["test", "test · work"]
    assert server.chats[0].headers["authorization"] == "Bearer work-key"
    assert stored.usage.ledger.entry("system_provider_verify").input == 10


def test_a_server_on_the_network_is_saved_after_a_warning(app, stored):
    tab = open_tab(app, "providers")
    app.click(tab.add_button)
    dialog = app.top_level(ConnectDialog)
    app.settle()
    dialog.form.provider.setCurrentText("Another server…")
    dialog.form.address.setText("http://192.168.1.9:11434")
    dialog.form.model.setCurrentText("llama")
    app.click(dialog.save_button)
    assert "others on the way can read" in app.top_level(QMessageBox).informativeText()
    app.answer("Use It")
    app.settle()
    assert list(stored.settings.own_providers.read().providers) == ["192.168.1.9-11434"]


def test_roles_limits_and_options_are_saved_as_they_are_changed(app, stored):
    models = open_tab(app, "models")
    app.choose(models.fallbacks["chat"], "other-model · test")
    app.choose(models.options.effort, "High")
    limits = open_tab(app, "limits")
    app.enter(limits.fields["daily_token_budget"], "1,000,000")
    app.enter(limits.fields["input_usd_per_million"], "$2.50")
    app.enter(limits.fields["rpm"], "1.5")
    config = stored.settings.config()
    assert config.roles[config.roles["chat"].fallback].model == "other-model"
    own = config.limits.of("custom:test")
    assert (config.limits.daily_token_budget, own.input_usd_per_million, own.rpm) == (
        10**6,
        2.5,
        None,
    )
    assert "whole number" in app.window.side_pages.settings.notice.detail.text()
    assert stored.options.default.read().effort == "high"
    app.choose(open_tab(app, "general").appearance, "Dark")
    assert (colours(), stored.preferences.read().appearance) == (DARK, "dark")


def test_a_sessions_instructions_are_saved_on_closing_and_sent(app, server):
    app.window.commands.options.trigger()
    dialog = app.top_level(SessionOptionsDialog)
    app.wait(dialog.card.instructions.edit.hasFocus)
    app.type(dialog.card.instructions.edit, "Answer in haiku.")
    app.click(dialog.done_button)
    app.turn("question")
    assert server.chats[0].body["messages"][0]["content"].endswith("Answer in haiku.")


def test_an_edit_by_hand_counts_at_once_and_inert_keys_are_named(app, stored):
    general, path = open_tab(app, "general"), stored.settings.config_file.path
    edited = (
        'send_when_running = "interrupt"\n'
        + path.read_text()
        + '\n[[hooks.stop]]\ncommand = "make"\n'
    )
    path.write_bytes(edited.replace("\n", "\r\n").encode("utf-16"))
    app.wait(lambda: general.during_reply.value == "interrupt")
    assert general.config.hint.text().endswith("no effect here: hooks.stop.")


def test_half_a_config_is_kept_and_reported_with_its_line(root, server, launch):
    connect(root, server.url)
    path = root.settings.config_file.path
    path.write_bytes(half := path.read_bytes()[:40])
    app = launch()
    assert "Line 2" in app.window.trouble_bar.notice.detail.text()
    assert not open_tab(app, "limits").isEnabled()
    app.quit()
    assert path.read_bytes() == half


def test_storage_shows_sizes_and_clears_only_caches(app, data_dir):
    app.turn("question")
    (data_dir / "cache" / "derived").write_bytes(bytes(50_000_000))
    storage = open_tab(app, "storage")
    before = storage.sizes[DataKind.CONVERSATIONS].text()
    assert storage.sizes[DataKind.CACHES].text() in ("50.0 MB", "50.1 MB")  # With the search index.
    app.click(storage.clear_button)
    app.settle()
    assert [storage.sizes[it].text() for it in (DataKind.CACHES, DataKind.CONVERSATIONS)] == [
        "0 bytes",
        before,
    ]


def test_trust_is_asked_defaults_to_no_and_can_be_given_and_revoked(
    root, server, workspace, launch, stored
):
    connect(root, server.url)
    write_project_config(workspace, PROJECT)
    app = launch(workspace)
    dialog, session = app.top_level(TrustDialog), app.chat.session_id
    assert any("roles.chat.model = other-model" in it.text() for it in dialog.findChildren(Label))
    app.press(dialog.focusWidget(), Qt.Key.Key_Return)
    app.turn("untrusted")
    app.click(app.chat.header.trust_mark)
    app.click(app.top_level(TrustDialog).trust_button)
    app.turn("trusted")
    assert not app.chat.header.trust_mark.isVisible()
    app.click(open_tab(app, "trust").workspaces.rows[0].controls[1])
    app.pick(session)
    app.turn("revoked")
    assert [it.body["model"] for it in server.chats] == ["test-model", "other-model", "test-model"]
    app.window.commands.new_session.trigger()
    app.settle()
    assert not any(it.isVisible() for it in app.window.findChildren(TrustDialog))


def test_consent_names_the_source_and_is_remembered_either_way(app, stored, monkeypatch):
    monkeypatch.setenv("GROQ_API_KEY", "gsk-secret")
    sources = open_tab(app, "providers").sources
    app.click(sources.rows[0].controls[0])
    question = app.top_level(QMessageBox).informativeText()
    assert all(it in question for it in ("GROQ_API_KEY", "auth.json", "Groq only"))
    app.answer("No")
    app.settle()
    assert (sources.rows[0].hint.text(), stored.settings.consents.read()) == ("You said no.", [])
    app.wait(sources.rows[0].isVisible)
    app.click(sources.rows[0].controls[0])
    app.answer("Read and Use It")
    dialog = app.top_level(ConnectDialog)
    app.settle()
    assert dialog.form.connection().account == "from-environment"
    assert stored.settings.consents.read() == ["env:GROQ_API_KEY"]


@pytest.mark.skipif(
    sys.platform == "win32", reason="the stand-in for notify-send is a shell script"
)
def test_a_run_that_ends_in_the_background_is_announced(
    app, server, session, stored, tmp_path, monkeypatch, qtmodeltester
):
    (tmp_path / "notify-send").write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/said\n')
    (tmp_path / "notify-send").chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    stored.preferences.set(system_notifications=True)
    app.turn("<b>watched")
    assert app.window.bell.unread == 0
    hold = Hold()
    server.script(hold, "done", Finish())
    app.send("again")
    app.wait(hold.reached.is_set)
    app.window.commands.usage.trigger()
    hold.release()
    app.wait(
        lambda: (
            (tmp_path / "said").exists() and "&lt;b&gt;watched" in (tmp_path / "said").read_text()
        )
    )
    app.settle()
    assert read_json(stored.notifications.path)[0]["session_id"] == session
    assert app.window.bell.unread == 1
    app.click(app.window.bell)
    popup = app.top_level(NotificationList)
    qtmodeltester.check(popup.rows)
    popup.list.setCurrentIndex(popup.rows.index(0, 0))
    app.press(popup.list, Qt.Key.Key_Return)
    app.settle()
    assert (app.chat.session_id, app.window.bell.unread) == (session, 0)
