"""A hosted turn is counted as its agent reports it, and as a lower bound where that falls short."""

import pytest

from kxen_desktop.disk.errors import NotSaved
from kxen_desktop.engine.hosting.recorder import Recorder
from kxen_desktop.engine.reports.usage import usage_report
from tests.support.hosted_agent import CRASH, USAGE, answer, call, finish, update

ROUND = call("a"), finish("a")
CACHED = {"inputTokens": 20, "cachedInputTokens": 30, "outputTokens": 1, "totalTokens": 51}


def by_model(*counts):
    rows = [{"model": "m", "token_count": it} for it in counts]
    return answer(usage=USAGE, _meta={"quota": {"model_usage": rows}})


def cost(amount, currency="USD", used=50):
    return update(
        "usage_update", used=used, size=1000, cost={"amount": amount, "currency": currency}
    )


@pytest.mark.parametrize(
    ("name", "steps", "counted"),
    [
        ("any", [*ROUND, answer(usage=USAGE)], (100, 7, True)),
        ("any", [answer()], (0, 0, False)),
        ("any", [answer(usage={"inputTokens": -1, "outputTokens": "x"})], (0, 0, False)),
        ("any", [CRASH], (0, 0, False)),
        ("any", [answer(usage=USAGE, stopReason="cancelled")], (100, 7, False)),
        ("any", [*ROUND, cost(0, used=107), answer(usage=USAGE)], (100, 7, False)),
        ("OpenCode", [answer(usage=USAGE)], (100, 7, False)),
        ("any", [answer(usage=USAGE | {"cachedReadTokens": 60})], (100, 7, True)),
        (
            "any",
            [answer(usage=USAGE | {"cachedReadTokens": 60, "totalTokens": 170})],
            (160, 10, True),
        ),
        (
            "any",
            [answer(_meta={"quota": {"token_count": {"input_tokens": 5, "output_tokens": 2}}})],
            (5, 2, True),
        ),
        ("claude-agent-acp", ["Compacting...", "OK"], (100, 7, False)),
        ("claude-agent-acp", [*ROUND, "OK"], (100, 7, True)),
        (
            "claude-agent-acp",
            [call("a", "Task"), finish("a"), by_model(USAGE, CACHED)],
            (150, 8, True),
        ),
        (
            "codex-acp",
            [call("a", "Guardian Review"), finish("a"), by_model(USAGE)],
            (100, 7, False),
        ),
        ("codex-acp", [answer(usage=USAGE | {"thoughtTokens": 3})], (100, 7, True)),
        ("gemini-cli", [answer(usage=USAGE | {"thoughtTokens": 3})], (100, 10, False)),
        (
            "claude-agent-acp",
            [call("a", _meta={"claudeCode": {"toolName": "Task"}}), finish("a")],
            (100, 7, False),
        ),
    ],
)
def test_tokens(hosted, send, root, session, name, steps, counted):
    hosted.behave(name=name)
    hosted.script(*steps)
    send()
    totals, stats = root.usage.totals(), root.sessions.last_message(session).stats
    assert (totals.input, totals.output, totals.usage_complete) == counted
    assert (stats.input_tokens, stats.output_tokens, stats.usage_complete) == counted


@pytest.mark.parametrize(
    ("name", "version", "total"),
    [("any", "0.1", 4), ("claude-agent-acp", "0.79.0", 7), ("claude-agent-acp", "0.117.1", 4)],
)
def test_a_running_total_of_cost_is_counted_once(hosted, send, engine, root, name, version, total):
    hosted.behave(name=name, version=version)
    for amounts in ([0.5, 1], [3]):
        hosted.script(*map(cost, amounts), "OK")
        send()
    engine.host.end_all()
    hosted.script(cost(4), "OK")
    send()
    (cell,) = usage_report(root).cells
    assert (cell.provider, cell.model, cell.spent.dollars) == ("agent:Guest", "small", total)


def test_a_total_that_a_kill_set_back_is_not_counted_again(hosted, send, engine, root):
    for totals_of_one_process in ([5], [6, 7], [5.5, 0.25]):  # At last its session is cleared.
        hosted.script(*map(cost, totals_of_one_process), "OK")
        send()
        engine.host.end_all()
    assert usage_report(root).cells[0].spent.dollars == 7.75


def test_a_cost_is_counted_once_though_its_turn_never_closed(
    hosted, send, engine, root, monkeypatch
):
    def refuse(*_):
        raise NotSaved(root.layout.root, OSError(28, "No space left on device"))

    hosted.script(cost(1), "OK")
    with monkeypatch.context() as patch:
        patch.setattr(Recorder, "close", refuse)
        with pytest.raises(NotSaved):
            send()
    engine.host.end_all()
    hosted.script(cost(3), "OK")
    send()
    assert usage_report(root).cells[0].spent.dollars == 3


def test_another_currency_is_not_taken_for_dollars(hosted, send, root):
    hosted.script(cost(100, "JPY"), "OK")
    send()
    assert usage_report(root).cells[0].spent.dollars is None


def test_a_spent_budget_stops_it(hosted, send, root):
    (root.layout / "config.toml").write_text("[limits]\ndaily_token_budget = 100\n")
    assert (send().answered, send().answered, len(hosted.prompts)) == (True, False, 1)
