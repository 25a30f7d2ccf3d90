"""The window follows other programs' history while it is open."""

from kxen_desktop.ui.importing.dialog import ImportDialog
from tests.support.foreign import Claude
from tests.support.opencode_db import Opencode


def titles(app):
    return sorted(it for group in app.listed().values() for it in group)


def test_new_and_grown_sessions_appear_once_it_is_allowed(launch, scratch_home, stored):
    talk, path = Claude().user("One").reply("First"), scratch_home / ".claude/projects/shop/a.jsonl"
    talk.save(path)
    app = launch()
    app.window.commands.agents.trigger()
    app.settle()
    box = app.window.side_pages.settings.agents.followed.boxes["claude-code"]
    assert (titles(app), box.isChecked()) == ([], False)
    box.click()
    app.wait(lambda: titles(app) == ["One"])
    app.pick(stored.sessions.catalog().sessions[0].id)
    talk.user("Two").reply("Second").save(path)
    app.wait_for_text("Second")
    app.wait(lambda: app.chat.header.source.text() == "From Claude Code")
    Claude("b").user("Elsewhere").save(path.parent.with_name("new") / "b.jsonl")
    app.wait(lambda: titles(app) == ["Elsewhere", "One"])

    ranking = app.open_page("usage").ranking
    for kind, name in enumerate(
        ("One", "shop", "claude-test · Claude Code", "Claude Code (imported)")
    ):
        ranking.kind.setCurrentIndex(kind)
        assert ranking.rows.item(0).text() == name
    app.quit()
    Claude("c").user("While closed").save(path.with_name("c.jsonl"))
    app = launch()
    app.wait(lambda: "While closed" in titles(app))


def test_an_import_can_go_on_following(launch, scratch_home):
    opencode = Opencode(scratch_home / "share/opencode")
    opencode.session("a")
    opencode.user("a", "One")
    app = launch()
    app.window.commands.import_history.trigger()
    dialog = app.top_level(ImportDialog)
    app.settle()
    dialog.sources.follow.click()
    for _ in range(3):
        app.click(dialog.next_button)
        app.settle()
    opencode.session("b")
    opencode.user("b", "Two")
    app.wait(lambda: titles(app) == ["One", "Two"])
    opencode.database.close()
