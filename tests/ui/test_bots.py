from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from kxen_desktop.engine.core import Engine
from kxen_desktop.ui.bots.builder import BuilderView
from kxen_desktop.ui.bots.editor import BotEditor
from kxen_desktop.ui.bots.publish import PublishDialog
from kxen_desktop.ui.bots.routines import RoutineEditor
from kxen_desktop.ui.bots.run_view import RunView
from kxen_desktop.ui.bots.talk import MembersDialog
from kxen_desktop.ui.recovery.card import FindingCard
from kxen_desktop.ui.transcript.long_text import LongTextDialog
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.edit_dialog import EditDialog
from tests.support.bots import WATCH, granting, published
from tests.support.data import connect, files_in
from tests.support.model_server import Call, Finish, Hold, Page


def act(app, card, row, place=-1):
    app.click(card.rows[row].controls[place])
    app.settle()


def names(card):
    return [it.name.text() for it in card.rows]


def open_tab(app, detail, name):
    detail.show_tab(tab := getattr(detail, name))
    app.settle()
    return tab


def inside(app, kind):
    app.wait(lambda: [it for it in app.window.findChildren(kind) if it.isVisible()])
    return [it for it in app.window.findChildren(kind) if it.isVisible()][-1]


def focus_in(widget):
    return widget.window().focusWidget()


def with_bots(root, server, launch, *bot_names, **values):
    connect(root, server.url)
    ids = [published(Engine(root).bots(), it, **values) for it in bot_names]
    app = launch()
    return app, app.open_page("bots"), ids


def enter(app, bar, text):
    app.type(bar.edit, text)
    app.press(bar.edit, Qt.Key.Key_Return)
    app.settle()


def test_a_bot_from_creation_through_a_routine_a_crash_and_recovery_to_a_finished_run(
    app, launch, server, stored, workspace
):
    page = app.open_page("bots")
    assert names(page.bots) == ["No bots yet"]
    app.click(page.new_button)
    editor = app.top_level(BotEditor)
    app.click(editor.submit_button)
    app.wait(lambda: "name" in editor.notice.detail.text())
    for field in (
        editor.name,
        editor.objective,
        editor.instructions.edit,
        editor.output,
        editor.criteria.edit,
    ):
        app.type(field, "Review")
    for name in ("write", "webfetch"):
        editor.tools[name].setChecked(True)
    editor.paths["write"].setText("notes")
    app.click(editor.submit_button)
    app.settle()

    app.click(page.detail.overview.publish_button)
    publishing = app.top_level(PublishDialog)
    server.script(Call("write", path="notes/a", content="b"), Finish())
    app.click(publishing.test_button)
    app.wait(lambda: publishing.test and publishing.test.allow_button.isVisible())
    app.wait(publishing.test.allow_button.isEnabled)
    app.click(publishing.test.allow_button)
    app.settle()
    assert not publishing.publish_button.isEnabled()
    publishing.criteria["Review"].setChecked(True)
    app.click(publishing.publish_button)
    app.settle()
    assert (page.detail.state.text(), (workspace / "notes/a").read_text()) == ("Active", "b")

    app.click(open_tab(app, page.detail, "routines").new_button)
    routine = app.top_level(RoutineEditor)
    app.type(routine.name, "Morning")
    app.type(routine.edit, "Review yesterday")
    assert not routine.zone_note.isVisible()
    routine.zone.setText("Asia/Thimphu")
    assert routine.zone_note.isVisible()
    app.click(routine.submit_button)
    app.settle()
    assert "Every day at 09:00  ·  Asia/Thimphu" in page.detail.routines.card.rows[0].hint.text()
    assert "(your local time)" in page.detail.routines.card.rows[0].hint.text()

    # Its time comes, and the app is cut off in a tool call, and in another run's model call.
    fetching, asking = Hold(), Hold()
    server.pages["/v1/slow"] = Page()
    server.on_request = lambda it: (
        it.path.endswith("slow") and (fetching.reached.set(), fetching.released.wait(60))
    )
    server.script(Call("webfetch", url=f"{server.url}/slow"), Finish())
    server.script(asking)
    due, bots = stored.bots().routines.all()[0].next_at_ms, app.context.engine.bots()
    app.context.tasks.save(lambda: bots.tick(due))
    app.wait(fetching.reached.is_set)
    app.click(page.detail.run_button)
    app.click(app.top_level(EditDialog).submit_button)
    app.wait(asking.reached.is_set)
    app.crash()
    fetching.release()
    app.wait(lambda: any(it.path.endswith("slow") for it in server.requests))

    asked, app = len(server.requests), launch()
    recovery = app.open_page("recovery")
    (card,) = recovery.findChildren(FindingCard)
    assert (card.finding.kind, "slow" in card.finding.evidence.excerpt) == ("unknown", True)
    app.click(next(it for it in card.findChildren(Button) if it.text() == "Clear"))
    app.settle()
    page = app.open_page("bots")
    assert (app.window.trouble.pressing, len(server.requests)) == ([], asked)
    assert (app.window.side_pages.buttons["more"].count, names(page.waiting)) == (1, ["Review"])
    act(app, page.waiting, 0)
    server.script("All is well", Finish())
    view = inside(app, RunView)
    assert focus_in(view) is view.resume_button
    app.press(view.resume_button, Qt.Key.Key_Return)
    app.settle()
    assert view.transcript.rows.entries[-1].text == "All is well"
    assert "1 UNKNOWN call" in view.about.text()
    assert [it.status for it in stored.bots().runs.all()] == ["completed", "blocked", "completed"]
    assert len(server.requests) == asked + 1


def test_kxen_s_bots_are_shown_and_looking_changes_nothing(
    kxen_data, root, server, launch, tmp_path
):
    before = files_in(kxen_data / "bots")
    app = launch()
    page = app.open_page("bots")
    assert (names(page.bots), page.confirm_button.isVisible()) == (
        ["Dependency Watch", "周报助手"],
        True,
    )
    act(app, page.bots, 0)
    detail = page.detail
    assert names(open_tab(app, detail, "memory").card) == ["报告用表格，不要长段落。"]
    assert "Waits for your yes" in open_tab(app, detail, "routines").card.rows[0].hint.text()
    assert len(open_tab(app, detail, "chat").transcript.rows.entries) == 2
    act(app, open_tab(app, detail, "runs").card, 0)
    assert inside(app, RunView).transcript.rows.entries[1].blocks[0].aside == "UNKNOWN"
    app.top_level(QDialog).close()
    act(app, (files := open_tab(app, detail, "files")).card, 0, 0)
    app.top_level(LongTextDialog).close()
    act(app, files.card, 0, 1)
    app.choose_file(tmp_path / "saved.md")
    app.click(detail.edit_button)
    app.click(app.top_level(BotEditor).submit_button)
    app.settle()
    assert (tmp_path / "saved.md").read_bytes() in before.values()
    assert files_in(kxen_data / "bots") == before


def test_memory_is_edited_and_a_bot_is_trashed_and_restored(kxen_data, root, launch, stored):
    app = launch()
    (page := app.open_page("bots")).open_bot(WATCH)
    act(app, (memory := open_tab(app, page.detail, "memory")).card, 0, 0)
    editor = app.top_level(EditDialog)
    app.type(editor.edit, " password")
    app.click(editor.submit_button)
    app.wait(lambda: "secret" in editor.notice.detail.text())
    editor.edit.setPlainText("<b>Tables</b>")
    app.click(editor.submit_button)
    app.settle()
    assert names(memory.card) == ["<b>Tables</b>"]
    page.detail.offers()["Move to Trash"]()
    app.answer("Move to Trash")
    app.settle()
    assert (page.detail.state.text(), stored.bots().routines.all()[0].status) == (
        "In the trash",
        "paused",
    )
    app.click(page.detail.revive_button)
    app.settle()
    assert page.detail.state.text() == "Paused"


def test_a_bot_is_drafted_in_a_conversation(app, server):
    app.click((page := app.open_page("bots")).describe_button)
    builder = inside(app, BuilderView)
    server.script(Call("draft", display_name="Reviewer", objective="Review commits"), Finish())
    server.script("Which folder?", Finish())
    app.type(builder.bar.edit, "Review my commits")
    app.press(builder.bar.edit, Qt.Key.Key_Return)
    app.settle()
    assert [it.text for it in builder.transcript.rows.entries] == [
        "Review my commits",
        "Which folder?",
    ]
    builder.window().close()
    app.settle()
    assert (page.detail.title.text(), page.detail.state.text()) == ("Reviewer", "Draft")


def test_a_group_is_formed_and_a_question_is_answered(root, server, launch):
    connect(root, server.url)
    for name in ("Ann", "Bob"):
        published(Engine(root).bots(), name)
    app = launch()
    app.click((page := app.open_page("bots")).group_button)
    members = app.top_level(MembersDialog)
    assert not members.moderator.isEnabled()
    for box in members.boxes.values():
        box.setChecked(True)
    app.click(members.submit_button)
    app.settle()
    server.script(Call("ask_owner", question="Which?"), Finish())
    enter(app, (chat := page.detail.chat).bar, "@Zed look")
    app.answer("OK")
    assert (chat.bar.text(), server.chats) == ("@Zed look", [])
    chat.bar.edit.setPlainText("@Bob look")
    app.click(chat.bar.send_button)
    app.settle()
    assert (names(chat.runs), chat.runs.rows[0].controls[0].text()) == (["Which?"], "Answer…")
    act(app, chat.runs, 0)
    app.type((view := inside(app, RunView)).bar.edit, "This one")
    app.click(view.bar.send_button)
    app.settle()
    assert [it.text for it in chat.transcript.rows.entries] == ["@Bob look", "OK"]


def test_the_focus_follows_what_a_run_waits_for_and_never_falls_on_cancel(root, server, launch):
    app, page, (ann,) = with_bots(
        root, server, launch, "Ann", capabilities=["bot_artifact"], approval="always_manual"
    )
    server.script(Call("ask_owner", question="Which?"), Finish())
    server.script(Call("bot_artifact", name="a", content="b"), Finish())
    server.script(hold := Hold(), "Done", Finish())
    app.context.tasks.save(lambda: app.context.engine.bots().start(ann, "Go"))
    app.settle()
    act(app, page.waiting, 0)
    view = inside(app, RunView)
    view.activateWindow()
    app.wait(view.bar.edit.hasFocus)
    enter(app, view.bar, "This one")
    assert (view.run.status, focus_in(view)) == ("approval_required", view.transcript)
    app.wait(view.allow_button.isEnabled)
    view.allow_button.setFocus()
    app.press(view.allow_button, Qt.Key.Key_Return)
    assert focus_in(view) is view.transcript
    app.wait(lambda: hold.reached.is_set() and view.run.status == "running")
    app.press(focus_in(view), Qt.Key.Key_Return)
    hold.release()
    app.settle()
    assert view.run.status == "completed"


def test_unsent_text_stays_with_its_chat_its_run_and_its_builder(root, server, launch):
    app, page, (ann, bob) = with_bots(root, server, launch, "Ann", "Bob")

    def chat_of(bot_id):
        page.open_bot(bot_id)
        return open_tab(app, page.detail, "chat").bar

    app.type(chat_of(ann).edit, "Half a")
    assert chat_of(bob).text() == ""
    bar = chat_of(ann)
    server.script(Call("ask_owner", question="Which?"), Finish())
    app.type(bar.edit, " thought")
    app.press(bar.edit, Qt.Key.Key_Return)
    app.click(page.detail.back_button)  # Before it is saved.
    app.settle()
    assert "Half a thought" in str(server.chats[-1].texts)
    for kind, open_it in (
        (RunView, lambda: act(app, page.waiting, 0)),
        (BuilderView, lambda: app.click(page.describe_button)),
    ):
        for before in ("", "More"):
            open_it()
            bar = inside(app, kind).bar
            assert bar.text() == before
            app.type(bar.edit, "More")
            app.press(bar.edit, Qt.Key.Key_Escape)
            app.settle()
    assert chat_of(ann).text() == ""


def test_a_stored_pattern_is_pointed_out_and_the_form_refuses_it(root, server, launch, workspace):
    resources = granting(Engine(root).bots(), workspace, write="*.md")
    app, page, (ann,) = with_bots(
        root, server, launch, "Ann", capabilities=["write"], resources=resources
    )
    page.open_bot(ann)
    app.settle()
    assert "Cannot work" in names(page.detail.overview.permissions)
    app.click(page.detail.edit_button)
    editor = app.top_level(BotEditor)
    for paths, words in (("notes, *.md", "“*.md” is a pattern"), ("", "May change")):
        editor.paths["write"].setText(paths)
        app.click(editor.submit_button)
        assert (words in editor.notice.detail.text(), editor.folder.isVisible()) == (True, True)
    editor.paths["write"].setText("app/[id]")
    app.click(editor.submit_button)
    app.settle()
    assert page.detail.bot.draft.definition.resources.workspaces[0].paths[1].access == "write"


def test_a_question_is_shown_and_answered_in_the_bot_s_chat(root, server, launch, stored):
    app, page, (ann,) = with_bots(root, server, launch, "Ann")
    page.open_bot(ann)
    chat = open_tab(app, page.detail, "chat")
    server.script(Call("ask_owner", question="Which branch?"), Finish())
    enter(app, chat.bar, "Review now")
    assert names(chat.runs) == ["Which branch?"]
    assert chat.bar.edit.placeholderText() == "Your answer…"
    enter(app, chat.bar, "The tax branch")
    assert [it.status for it in stored.bots().runs.all()] == ["completed"]
    assert "The tax branch" in str(server.chats[-1].body)
    enter(app, chat.bar, "Again")
    assert len(stored.bots().runs.all()) == 2


def test_a_result_s_one_line_has_no_markdown(root, server, launch):
    app, page, ids = with_bots(root, server, launch, "Ann", "Bob")
    server.script("## Risks\n\n- **none** in `__init__.py`\n- [2 * 3](http://a.example)", Finish())
    bots = app.context.engine.bots()
    app.context.tasks.save(lambda: bots.talks.say(bots.talks.start("bot_group", ids), "Go"))
    app.context.tasks.save(bots.settle)
    app.settle()
    plain = "Risks none in __init__.py 2 * 3"
    assert page.talks.rows[0].hint.text().endswith(plain)
    page.open_bot(ids[0])
    assert names(open_tab(app, page.detail, "runs").card) == [plain]
