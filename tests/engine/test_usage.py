import csv
import io

import pytest

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.reports.usage import total, usage_csv, usage_report
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.usage.imports import Import, ImportedSpending
from tests.support.data import EXPECTED, MODEL, connect, pay, read_json
from tests.support.model_server import Drop, Finish, Raw, unused_url
from tests.support.protocols import take

GROK = ModelRef(provider="xai", model="grok")
CATALOG = {
    "xai": {
        "models": {
            "grok": {
                "name": "Grok",
                "limit": {"context": 256000},
                "cost": {"input": 2, "output": 10, "cache_read": 0.5},
            }
        }
    },
    "openai": {
        "models": {
            "tiered": {
                "limit": {"context": 400_000, "input": 272_000},
                "cost": {
                    "input": 1,
                    "output": 10,
                    "tiers": [
                        {"tier": {"type": "context", "size": 500_000}, "input": 4, "output": 40},
                        {"tier": {"size": 272_000}, "input": 2, "output": 20, "cache_read": 0.5},
                        {"tier": {"type": "batch", "size": 1}, "input": 9, "output": 9},
                        {"tier": {"type": "context", "size": 2}, "input": "much"},
                        None,
                    ],
                    "context_over_200k": {"input": 2, "output": 20},
                },
            },
            "older": {
                "cost": {
                    "input": 1,
                    "output": 10,
                    "context_over_200k": {"input": 3, "output": 30, "cache_write": 5},
                }
            },
        }
    },
    "groq": {"models": {"free": {"cost": {"input": 0, "output": 0}}, "odd": None}},
}


@pytest.fixture
def catalog(root, server):
    server.pages["/api.json"] = CATALOG
    Engine(root, catalog_url=server.url.replace("/v1", "/api.json")).refresh_catalog()


def set_limits(root, provider=None, **values):
    root.settings.set_values(
        ("limits", "providers", provider) if provider else ("limits",), **values
    )


def test_kxens_root_gives_its_totals_after_start_up(kxen_data, root):
    report, expected = usage_report(root), EXPECTED["after_startup_reconcile"]["usage"]["totals"]
    assert expected == {
        "input": report.total.input,
        "output": report.total.output,
        "sessions": report.sessions,
        "unmetered_calls": report.total.unknown_calls,
        "usage_complete": not report.total.is_lower_bound,
    }


@pytest.mark.usefixtures("connected")
def test_model_and_cached_tokens_are_logged_once(root, server, send, restart):
    server.script("a", Finish(100, 5, cached=80))
    send()
    (log,) = root.usage.calls.folder.iterdir()
    log.write_bytes(log.read_bytes() * 2 + b'{"torn')
    send()
    (cell,) = usage_report(restart()).cells
    assert (cell.model, cell.spent.input, cell.spent.cached) == (MODEL.model, 110, 80)


def test_a_count_that_was_cut_short_makes_the_total_a_lower_bound(root, server, send):
    connect(root, server.url, "anthropic")
    start = {
        "type": "message_start",
        "message": {"usage": {"input_tokens": 50, "output_tokens": 1}},
    }
    server.script(Raw(start), "half", Drop())
    send()
    spent = usage_report(root).total
    assert (spent.input, spent.unknown_calls, spent.is_lower_bound) == (50, 1, True)


@pytest.mark.usefixtures("catalog")
def test_cost_is_the_users_price_else_an_estimate_else_unknown(root):
    pay(root, "ses_a", GROK, (1_000_000, 100_000), cache_read=400_000)
    pay(root, "ses_a", ModelRef(provider="groq", model="free"))
    free, grok = (cell.spent for cell in usage_report(root).cells)
    assert (free.dollars, grok.dollars, grok.estimated) == (
        None,
        pytest.approx(1.2 + 0.2 + 1),
        True,
    )
    assert total([free, grok]).cost_is_lower_bound
    set_limits(root, "xai", input_usd_per_million=1, output_usd_per_million=5.0)
    pay(root, "ses_a", GROK, (1_000_000, 100_000), days_ago=1, cache_read=400_000)
    grok = usage_report(root).cells[0].spent
    assert (grok.dollars, grok.estimated) == (pytest.approx(1.5), False)


@pytest.mark.usefixtures("catalog")
def test_the_catalogue_is_in_kxens_format_and_survives_being_offline(root, engine):
    path = root.settings.catalog.models.path
    assert list(read_json(path)[0]) == [
        "provider",
        "provider_name",
        "models",
        "fetched_at",
        "source",
    ]
    with pytest.raises(KxenError, match="stays in use"):
        Engine(root, catalog_url=unused_url()).refresh_catalog()
    assert engine.models.context_limit(GROK) == 256000


@pytest.mark.usefixtures("catalog")
@pytest.mark.parametrize(
    ("model", "tokens", "cached", "dollars"),
    [
        ("tiered", 272_000, {}, 0.272 + 0.01),
        ("tiered", 300_000, {"cache_read": 200_000}, 0.2 + 0.1 + 0.02),
        ("tiered", 600_000, {}, 2.4 + 0.04),
        ("older", 200_000, {}, 0.2 + 0.01),
        ("older", 300_000, {"cache_write": 100_000}, 0.6 + 0.5 + 0.03),
    ],
)
def test_each_call_is_priced_by_its_own_size(root, model, tokens, cached, dollars):
    for _ in range(2):
        pay(root, "ses_a", ModelRef(provider="openai", model=model), (tokens, 1000), **cached)
    (cell,) = usage_report(root).cells
    assert cell.spent.dollars == pytest.approx(2 * dollars)
    assert not cell.spent.cost_is_lower_bound


@pytest.mark.usefixtures("catalog")
@pytest.mark.parametrize(("tokens", "may_be_more"), [(150_000, False), (300_000, True)])
def test_an_imported_sum_is_not_taken_for_one_long_call(root, monkeypatch, tokens, may_be_more):
    model = ModelRef(provider="openai", model="older")
    spending = ImportedSpending(
        day="2026-01-01", model=model, input=tokens, cache_read=0, cache_write=0, output=0
    )
    line = Import.model_construct(
        tool="codex", conversation="c", directory="", sessions=[], spent=[spending]
    )
    monkeypatch.setattr(root.imports, "all", lambda: [line, line])
    spent = usage_report(root).imported
    assert spent.dollars == pytest.approx(2 * tokens / 1e6)
    assert (spent.cost_is_lower_bound, spent.is_lower_bound) == (may_be_more, False)
    (row,) = csv.DictReader(io.StringIO(usage_csv(usage_report(root).cells)))
    assert row["is_lower_bound"] == str(may_be_more).upper()


@pytest.mark.usefixtures("catalog")
def test_the_input_limit_is_kept_out_of_the_file_that_kxen_rewrites(root):
    catalog = root.settings.catalog
    models = [ModelRef(provider="openai", model=it) for it in ("tiered", "older", "absent")]
    assert [catalog.input_limit(it) for it in (GROK, *models)] == [256_000, 272_000, None, None]
    assert b"272000" not in catalog.models.path.read_bytes()


def test_prices_from_before_there_were_tiers_still_count(root):
    path = root.settings.catalog.prices.path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text('{"version":1,"by_provider":{"xai":{"grok":{"input":2.0,"output":10.0}}}}')
    pay(root, "ses_a", GROK, (1_000_000, 0))
    assert usage_report(root).cells[0].spent.dollars == 2
    assert root.settings.catalog.input_limit(GROK) is None


def test_no_name_becomes_a_formula_in_the_csv(root):
    pay(root, "ses_a", ModelRef(provider="@SUM(1)", model='=HYPERLINK("x"),模型'))
    pay(root, "ses_a", tokens=None)
    _, risky, unknown = csv.reader(io.StringIO(usage_csv(usage_report(root).cells)))
    assert risky[1:3] == ["'@SUM(1)", '\'=HYPERLINK("x"),模型']
    assert unknown[6:9] == ["1", "TRUE", "UNKNOWN"]


def test_a_token_budget_warns_once_and_then_refuses(root, server, send):
    connect(root, server.url)
    set_limits(root, daily_token_budget=100)
    pay(root, "ses_a", tokens=(900, 0), days_ago=1)
    pay(root, "ses_a", tokens=(70, 0))
    assert (send().answered, send().answered) == (True, True)
    assert [it.text for it in root.notifications.read()] == [
        "Today's budget of 100 tokens is 85% used."
    ]
    assert "used up" in send().error
    assert len(server.chats) == 2


def test_each_unknown_closes_a_budget_until_it_is_acknowledged(root, server, send):
    connect(root, server.url)
    set_limits(root, daily_token_budget=1000)
    for _ in range(2):
        pay(root, "ses_a", GROK, tokens=None)
        assert "UNKNOWN" in send().error
        take(root, "acknowledge")
        assert send().answered
    assert (len(server.chats), root.usage.totals().unmetered_calls) == (2, 2)


def test_a_cost_budget_needs_prices_and_binds_its_provider_only(root, server, send):
    connect(root, server.url)
    set_limits(root, "xai", daily_cost_budget_usd=0.0)
    assert send().answered
    set_limits(root, MODEL.provider, daily_cost_budget_usd=1.0)
    assert "both prices" in send().error
    set_limits(root, MODEL.provider, input_usd_per_million=60_000.0, output_usd_per_million=0.0)
    assert send().answered
    assert "$1.00 for test is used up" in send().error


def test_a_budget_that_cannot_be_checked_refuses(root, server, send):
    connect(root, server.url)
    set_limits(root, daily_token_budget=1000)
    root.usage.trend.path.write_text("{")
    assert ("usage-trend.json" in send().error, server.chats) == (True, [])
