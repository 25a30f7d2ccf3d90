from kxen_desktop.ui.schedules.editor import ScheduleEditor


def test_a_typed_line_is_shown_as_crontab_means_it_and_edited_back(app, stored):
    page = app.open_page("schedules")
    app.click(page.new_button)
    editor = app.top_level(ScheduleEditor)
    editor.when.expression.clear()
    app.type(editor.when.expression, "0 9 * * 1")
    words, following = editor.when.preview.text().split("\n")
    assert (words, following.count("Mon ")) == ("Monday at 09:00", 3)
    editor.when.expression.clear()
    app.type(editor.when.expression, "0 9 13 * 5")
    by_date, by_weekday, _, note = editor.when.preview.text().split("\n")
    assert ("13" in by_date, by_weekday, "two entries" in note) == (True, "Friday at 09:00", True)
    app.type(editor.edit, "Report")
    app.click(editor.submit_button)
    app.settle()
    jobs = stored.schedules.read()
    again = ScheduleEditor(app.context, stored.sessions.catalog().sessions, jobs[1], app.window)
    assert again.when.expression.text() == "0 9 1-12,14-31 * +FRI"
