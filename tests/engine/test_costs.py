import json

import pytest

from kxen_desktop.engine.reports.costs import cost_report
from kxen_desktop.engine.reports.usage import usage_report
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.settings.catalog import Price
from kxen_desktop.store.settings.config import CustomProvider
from tests.support.data import MODEL, connect, files_in, pay
from tests.support.processes import kxenctl, kxenctl_json

GPT = ModelRef(provider="openai", model="gpt-4o-2024-08-06")
RARE = ModelRef(provider="xai", model="unheard-of")
MILLION = 1_000_000, 0


def costs(root):
    return cost_report(root, usage_report(root))


def by_name(root):
    return {it.model.model: (it.spent.dollars, *it.spent.sources) for it in costs(root).models}


def set_price(root, model, dollars, **options):
    root.settings.own_prices.put(model, Price(input=dollars, output=dollars), **options)


def test_each_cost_names_its_source_and_an_unknown_one_makes_a_lower_bound(root):
    connect(root, "http://127.0.0.1:9/v1")
    for model in (GPT, MODEL):
        pay(root, "ses_a", model, MILLION)
    pay(root, "ses_a", MODEL, None)  # Whatever it used, it was free.
    assert (costs(root).total.dollars, costs(root).total.cost_is_lower_bound) == (2.5, False)
    pay(root, "ses_a", RARE, MILLION)
    assert by_name(root) == {
        GPT.model: (2.5, "shipped"),
        MODEL.model: (0, "local"),
        RARE.model: (None,),
    }
    for spent in (costs(root).total, usage_report(root).by_scope["ses_a"]):
        assert (spent.dollars, spent.cost_is_lower_bound) == (2.5, True)


@pytest.mark.parametrize(
    ("provider", "name", "dollars"),
    [
        ("ollama", "qwen3:8b", 0),
        ("ollama", "gpt-oss:20b", 0),
        ("ollama", "gpt-oss:120b-cloud", None),
        ("custom:near", "llama-3.3", 0),
        ("custom:near", "anthropic/claude-sonnet-4-5", None),
        ("custom:far", "llama-3.3", None),
    ],
)
def test_only_a_model_that_runs_nearby_is_free(root, provider, name, dollars):
    for place, url in (("near", "http://127.0.0.1:9/v1"), ("far", "https://llm.example.com/v1")):
        root.settings.save_custom_provider(place, CustomProvider(base_url=url, models=[name]), None)
    pay(root, "ses_a", ModelRef(provider=provider, model=name))
    assert costs(root).total.dollars == dollars


def test_a_models_four_prices_come_before_its_providers(root):
    table = "limits", "providers", "openai"
    root.settings.set_values(table, input_usd_per_million=99.0, output_usd_per_million=99.0)
    root.settings.own_prices.put(GPT, Price(input=2, output=10, cache_read=0.5, cache_write=4))
    pay(root, "ses_a", GPT, (1_000_000, 100_000), cache_read=400_000, cache_write=100_000)
    assert by_name(root) == {GPT.model: (pytest.approx(1 + 1 + 0.2 + 0.4), "model")}


def test_only_a_backdated_price_changes_the_past(root, restart):
    pay(root, "ses_a", RARE, MILLION)
    set_price(root, RARE, 30)
    assert costs(root).total.dollars is None
    pay(root, "ses_a", RARE, MILLION)
    set_price(root, RARE, 3, backdate=True)
    assert costs(root).total.dollars == 3 + 3
    set_price(root, RARE, 1)
    pay(root, "ses_a", RARE, MILLION)
    root = restart()
    assert costs(root).total.dollars == 3 + 3 + 1
    root.settings.own_prices.put(RARE, None)
    assert (costs(root).total.dollars, costs(root).total.cost_is_lower_bound) == (30 + 1, True)


def test_tokens_that_only_the_ledger_remembers_make_a_lower_bound(root, restart):
    root.usage.ledger.path.write_text(json.dumps({"ses_old": [500, 0]}))
    pay(root := restart(), "ses_a", GPT, MILLION)
    report = costs(root)
    assert [it.spent.tokens for it in report.models] == [1_000_000, 500]
    assert (report.total.dollars, report.total.cost_is_lower_bound) == (2.5, True)


def test_damaged_prices_are_a_finding_and_stop_no_call(root, restart):
    set_price(root, GPT, 7)
    root.settings.own_prices.path.write_text("{")
    pay(root := restart(), "ses_a", GPT, MILLION)
    assert by_name(root) == {GPT.model: (2.5, "shipped")}
    assert len(root.settings.findings()) == 1


def test_kxenctl_shows_the_cost_by_model_and_writes_nothing(root):
    unpriced = root.usage.start(root.usage.prepare("ses_a", GPT))
    root.usage.settle(root.usage.report(unpriced, *MILLION))
    pay(root, "ses_a", RARE)
    before = files_in(root.layout.root)
    result = kxenctl_json("usage", "--cost")
    assert (result["cost_usd"], result["cost_complete"]) == (2.5, False)
    gpt, rare = result["models"]
    assert (gpt["price"]["output"], gpt["cost_sources"]) == (10, ["shipped"])
    assert (rare["cost_usd"], rare["price"], rare["input"]) == (None, None, 100)
    lines = [" ".join(it.split()) for it in kxenctl("usage").stdout.splitlines()]
    assert lines[-3:] == [
        "openai/gpt-4o-2024-08-06 1,000,000 $2.50 the genai-prices table in this app",
        "xai/unheard-of 110 UNKNOWN",
        "Total ≥ $2.50",
    ]
    assert files_in(root.layout.root) == before
