import errno
import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QScrollArea

from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.ui.theme.tokens import colours
from kxen_desktop.ui.usage.prices import PricesDialog
from kxen_desktop.ui.usage.series import last_days, ticks
from tests.support.data import connect, pay, say, write
from tests.support.foreign import Claude, run_import


def figures(page):
    return [tile.figure.text() for tile in page.totals.tiles]


def ranked(page):
    return [page.ranking.rows.item(row).text() for row in range(page.ranking.rows.rowCount())]


def pick_row(app, page, row):
    page.ranking.list.setCurrentIndex(page.ranking.rows.index(row, 0))
    app.press(page.ranking.list, Qt.Key.Key_Return)


def test_kxens_totals_read_as_lower_bounds(kxen_data, launch):
    page = launch().open_page("usage")
    assert figures(page) == ["≥ 223,439", "≥ 5,783", "10", "5"]


def test_imported_tokens_read_as_a_lower_bound_once_some_are_lost(root, launch, tmp_path):
    run_import(root, "claude-code", Claude().user("One").reply("Yes").save(tmp_path / "a.jsonl"))
    write(root.imports.path, b"garbled\n" + root.imports.path.read_bytes())
    page = launch().open_page("usage")
    assert "≥ 105 tokens" in page.totals.note.text()
    assert "UNKNOWN" in page.totals.note.text()


def test_no_data(app):
    page = app.open_page("usage")
    assert (figures(page), page.legend.entries, ranked(page)) == (["0"] * 4, [], [])
    assert page.legend.headline == "Last 30 days  ·  nothing spent"
    assert not page.chart.grab().isNull()


@pytest.mark.parametrize(
    ("highest", "expected"),
    [
        (0, [0, 1]),
        (3, [0, 1, 2, 3]),
        (110, [0, 50, 100, 150]),
        (100_000, list(range(0, 100_001, 20_000))),
    ],
)
def test_the_axis_is_round_and_holds_the_highest_bar(highest, expected):
    assert ticks(highest) == expected


def test_one_day_is_read_out_by_keyboard_and_pointer(root, launch, qtbot):
    pay(root, "ses_a", tokens=(90, 10), days_ago=1)
    pay(root, "ses_a", tokens=None, days_ago=1)
    app = launch()
    app.window.resize(800, 600)  # So low that the scroll bar is there throughout, and no bar moves.
    page = app.open_page("usage")
    chart, yesterday = page.chart, page.chart.stacks.days[-2]
    ((_, bar),) = chart.segments(yesterday)
    assert bar.height() == pytest.approx(chart.slot(yesterday).height())
    chart.setFocus()
    app.press(chart, Qt.Key.Key_Left)
    assert chart.accessibleDescription().endswith(
        "cost UNKNOWN; test: ≥ 100 tokens  ·  1 UNKNOWN call"
    )
    page.findChild(QScrollArea).ensureWidgetVisible(chart)
    chart.clearFocus()
    assert chart.day is None
    qtbot.mouseMove(chart, chart.slot(yesterday).center().toPoint())
    app.wait(lambda: chart.day == yesterday)


@pytest.mark.parametrize("appearance", ["light", "dark"])
def test_90_days_of_12_providers_are_drawn_to_scale(root, launch, appearance, qtmodeltester):
    root.preferences.set(appearance=appearance)
    days = {
        day: {
            "input": 0,
            "output": 0,
            "by_provider": {
                f"p{n:02}": {"input": (13 - n) * 100 + back * 10, "output": 0} for n in range(12)
            },
        }
        for back, day in enumerate(last_days(95)[::-1])
    }
    root.usage.trend.path.write_text(json.dumps({"days": days}))
    page = launch().open_page("usage")
    page.range.setCurrentIndex(2)
    chart, picture = page.chart, page.chart.grab().toImage()
    assert (len(chart.stacks.days), len(page.legend.entries)) == (90, 12)
    assert len(set(colours().series)) == 12
    for day in chart.stacks.days[::11]:
        segments = chart.segments(day)
        scales = {
            round(bar.height() / days[day]["by_provider"][f"p{n:02}"]["input"], 9)
            for n, bar in segments
        }
        assert len(scales) == 1
        assert segments[-1][1].top() >= chart.slot(day).top()
        for place, bar in segments[:8]:
            assert picture.pixelColor(bar.center().toPoint()) == QColor(colours().series[place])
    page.view.setCurrentIndex(1)
    assert page.table.rows.rowCount() == 90 * 12


def test_rankings_lead_to_the_session_and_keep_the_deleted(
    root, session, workspace, trash, launch, qtmodeltester
):
    say(root, session, "kept")
    gone = root.sessions.create(str(workspace)).id
    pay(root, session, tokens=(500, 0))
    pay(root, gone, ModelRef(provider="xai", model="grok"), (900, 0))
    pay(root, "system_provider_verify", tokens=(5, 0))
    root.deletions.delete(gone)
    app = launch()
    page = app.open_page("usage")
    assert (figures(page)[::2], ranked(page)) == (
        ["1,405", "2"],
        ["A deleted session", "kept", "Connection tests"],
    )
    page.ranking.kind.setCurrentIndex(1)
    assert ranked(page)[1] == "project"
    page.ranking.kind.setCurrentIndex(2)
    assert ranked(page) == ["grok · xAI", "test-model · test"]
    page.view.setCurrentIndex(1)
    for model in (page.ranking.rows, page.table.rows):
        qtmodeltester.check(model)
    pick_row(app, page, 1)
    pick_row(app, page, 0)
    assert (app.chat.isVisible(), app.chat.session_id) == (True, session)


def test_a_ledger_that_could_not_be_saved_says_so(app, app_fs):
    app.turn("counted")
    app_fs.fail("rename", "usage.json", errno.ENOSPC)
    app.turn("not counted yet")
    page = app.open_page("usage")
    assert ("could not be saved" in page.warning.headline.text(), figures(page)[0]) == (
        True,
        "≥ 20",  # The second call is read from its own file.
    )


def test_an_unknown_is_acknowledged_and_the_chat_carries_on(root, server, session, launch):
    connect(root, server.url)
    root.settings.set_values(("limits",), daily_token_budget=1000)
    pay(root, session, tokens=None)
    app = launch()
    app.turn("question")
    assert ("UNKNOWN" in app.shown(), server.chats) == (True, [])
    app.click(app.open_page("usage").carry_on.buttons["acknowledge"])
    app.answer("Acknowledge and Carry On")
    app.settle()
    app.pick(session)
    app.settle()
    app.click(app.last_row().retry_button)
    app.settle()
    assert app.last_row().entry.text == "OK"


def test_csv_export(app, tmp_path):
    app.turn("question")
    app.click(app.open_page("usage").export_button)
    app.choose_file(tmp_path / "usage.csv")
    assert ",custom:test,test-model,10,0,5,0," in (tmp_path / "usage.csv").read_text("utf-8-sig")


def test_a_price_is_set_and_removed_in_the_window(root, launch):
    pay(root, "ses_a", ModelRef(provider="openai", model="gpt-4o-2024-08-06"), (1_000_000, 0))
    pay(root, "ses_a", ModelRef(provider="xai", model="rare"), (500_000, 0), cache_read=100_000)
    app = launch()
    card = app.open_page("usage").costs.card

    def shown():
        app.settle()
        return [row.controls[0].text() for row in card.rows]

    assert shown() == ["≥ $2.50 (estimate)", "$2.50 (estimate)", "UNKNOWN"]
    assert "genai-prices" in card.rows[1].hint.text()
    assert "$2.50 in, $10 out, $1.25 cache read" in card.rows[1].hint.text()
    app.click(card.rows[2].controls[1])
    dialog = app.top_level(PricesDialog)
    dialog.rates["input"].setText("2")
    app.click(dialog.submit_button)
    assert "for input and for output" in dialog.notice.detail.text()
    dialog.rates["output"].setText("8")
    dialog.rates["cache_read"].setText("0.5")
    app.click(dialog.submit_button)
    assert shown() == ["$3.35 (estimate)", "$2.50 (estimate)", "$0.85"]
    assert "your price for this model" in card.rows[2].hint.text()
    app.click(card.rows[2].controls[1])
    app.click(app.top_level(PricesDialog).remove_button)
    assert shown()[2] == "UNKNOWN"
