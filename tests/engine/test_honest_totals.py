import json
import socket
import subprocess
import sys
from datetime import UTC, date, datetime

import pytest

from kxen_desktop.engine.models.choice import Models
from kxen_desktop.engine.reports.usage import usage_report
from kxen_desktop.providers.builtin import BUILTIN_PROVIDERS
from kxen_desktop.providers.shipped_table import shipped_price
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.goals.records import GoalContract
from tests.support.data import MODEL, connect, in_trend, pay, read_json, spent
from tests.support.model_server import Drop, Finish, Raw, unused_url
from tests.support.processes import kxenctl_json

START = Raw(
    {"type": "message_start", "message": {"usage": {"input_tokens": 50, "output_tokens": 1}}}
)
END = {"type": "message_delta", "delta": {"stop_reason": "end_turn"}}
STOP = {"choices": [{"delta": {}, "finish_reason": "stop"}]}
EARLY = Raw({"choices": [], "usage": {"prompt_tokens": 50, "completion_tokens": 1}})


def set_prices(root, dollars):
    table = "limits", "providers", MODEL.provider
    root.settings.set_values(table, input_usd_per_million=dollars, output_usd_per_million=dollars)


def costs(root):
    return [cell.spent.dollars for cell in usage_report(root).cells]


@pytest.mark.parametrize(
    ("wire", "steps", "seen"),
    [
        ("anthropic", (START, "half", Drop()), (50, 1)),
        ("anthropic", (START, "all", Raw(END | {"usage": {"input_tokens": 50}}), Drop()), (50, 1)),
        ("openai", (EARLY, "half", Drop()), (50, 1)),
        ("openai", ("all", Raw(STOP | {"usage": {"prompt_tokens": 50}})), (50, 0)),
        ("openai", ("all", Raw(STOP | {"usage": {"completion_tokens": 7}})), (0, 7)),
    ],
)
def test_a_count_that_is_not_whole_is_kept_and_is_also_unknown(
    root, server, send, wire, steps, seen
):
    connect(root, server.url, wire)
    server.script(*steps)
    send()
    assert spent(root) == in_trend(root) == (*seen, 1)
    assert kxenctl_json("usage")["usage_complete"] is False
    (cell,) = usage_report(root).cells
    assert (cell.spent.input, cell.spent.output, cell.spent.unknown_calls) == (*seen, 1)


def test_a_partial_count_stays_unknown_across_a_crash_for_kxen_and_the_goal_too(root, restart):
    goal = root.goals.create("ses_a", GoalContract(objective="a", completion_criteria="b"))
    attempt = root.usage.start(root.usage.prepare("ses_a", MODEL, goal.id))
    root.usage.report(attempt, 50, 1, is_partial=True)
    (path,) = (root.layout / "usage-attempts").iterdir()
    assert read_json(path)["usage_reported"] is False
    root = restart()
    goal = root.goals.get(goal.id)
    assert spent(root) == in_trend(root) == (50, 1, 1)
    assert (goal.tokens_used, goal.unmetered_calls, goal.metering_receipts) == (51, 1, [])


@pytest.mark.parametrize("fault", ["refused", "unresolved", "no TLS"])
def test_a_request_that_never_left_is_not_counted(root, server, send, monkeypatch, fault, protocol):
    def unresolved(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    connect(
        root, server.url.replace("http", "https") if fault == "no TLS" else unused_url(), protocol
    )
    if fault == "unresolved":
        monkeypatch.setattr(socket, "getaddrinfo", unresolved)
    assert not send().answered
    assert (spent(root), root.usage.totals().usage_complete) == ((0, 0, 0), True)
    assert (root.usage.trend.read().days, root.usage.attempts()) == ({}, [])


def test_a_call_keeps_the_price_of_its_time(root, server, send, restart):
    connect(root, server.url)
    for dollars in (1.0, 10.0):
        set_prices(root, dollars)
        server.script("a", Finish(900, 100))
        send()
    set_prices(root, 500.0)
    assert costs(restart()) == [pytest.approx(0.011)]
    assert "price" not in root.usage.ledger.path.read_text() + root.usage.trend.path.read_text()


def test_spending_that_recorded_no_price_keeps_the_first_that_it_is_shown_at(root, restart):
    counts = {"input": 1_000_000, "output": 0}
    days = {"2026-01-01": counts | {"by_provider": {MODEL.provider: counts}}}
    root.usage.trend.path.write_text(json.dumps({"days": days}))
    earlier = root.usage.start(root.usage.prepare("ses_a", MODEL))
    root.usage.settle(root.usage.report(earlier, 2_000_000, 0))
    assert costs(root) == [None, None]
    for dollars in (3.0, 9.0):
        set_prices(root, dollars)
        root = restart()
        assert costs(root) == [3, 6]


def test_a_first_run_has_prices_and_context_sizes(root):
    pay(root, "ses_a", ModelRef(provider="openai", model="gpt-4o-2024-08-06"), (1_000_000, 100_000))
    (cell,) = usage_report(root).cells
    assert (cell.spent.dollars, cell.spent.estimated) == (pytest.approx(3.5), True)
    only_shipped = ModelRef(provider="openai", model="text-embedding-3-small")
    assert Models(root.settings, BUILTIN_PROVIDERS).context_limit(only_shipped) == 8192


def test_a_shipped_price_has_its_tiers_and_belongs_to_its_seller():
    model, now = ModelRef(provider="custom:a", model="claude-sonnet-4-5"), datetime.now(UTC)
    price = shipped_price(model, now, "https://api.anthropic.com")
    assert [price.for_call(it).input for it in (200_000, 200_001)] == [3, 6]
    for elsewhere in ("https://llm.example.com/v1", "http://127.0.0.1:1/v1"):
        assert shipped_price(model, now, elsewhere) is None


def test_the_shipped_table_is_no_part_of_the_start():
    code = "import sys, kxen_desktop.cli.running; sys.exit('genai_prices' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_trend_gets_a_call_that_it_could_not_take_before_a_restart(root, fs, restart):
    fs.fail("rename", "usage-trend.json")
    pay(root, "ses_a")
    assert root.usage.trend.day(date.today().isoformat()).input == 100
    restart()
    root = restart()
    assert spent(root) == in_trend(root) == (100, 10, 0)
    assert list(read_json(root.usage.ledger.path)) == ["ses_a"]


def test_a_budget_holds_while_the_ledger_cannot_be_written(root, server, send):
    connect(root, server.url)
    root.settings.set_values(("limits",), daily_token_budget=15)
    root.usage.ledger.path.write_text("{")
    assert send().answered
    assert "used up" in send().error


def test_a_count_that_an_earlier_release_saw_in_part_is_a_lower_bound(root):
    pay(root, "ses_a")
    (log,) = root.usage.calls.folder.iterdir()
    log.write_text(log.read_text().replace('"tariff"', '"is_partial":true,"tariff"'))
    assert (spent(root), root.usage.totals().usage_complete) == ((100, 10, 0), False)
