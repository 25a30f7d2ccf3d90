"""Damage to the record of imports is a finding, and what a crash tore is not."""

import re

import pytest

from kxen_desktop.engine.reports.costs import cost_report
from kxen_desktop.engine.reports.usage import usage_report
from kxen_desktop.store.settings.catalog import Price
from tests.support.data import MODEL, pay, write
from tests.support.foreign import Claude, run_import
from tests.support.processes import kxenctl, kxenctl_json
from tests.support.protocols import take, troubles

HARMS = {
    "zeroed": lambda line: bytes(len(line) - 1) + b"\n",
    "garbled": lambda line: line[:20] + b'"?"' + line[23:],
    "cut short": lambda line: line[:40] + b"\n",
}


@pytest.fixture
def bring(root, tmp_path):
    """Import a transcript of 105 tokens for each name, which its program then deletes."""

    def run(names):
        for name in names:
            talk = Claude(name, "/work/店").user(name).reply("Yes", response=name)
            run_import(root, "claude-code", path := talk.save(tmp_path / f"{name}.jsonl"))
            path.unlink()
        return root.imports.path.read_bytes().splitlines(keepends=True)

    return run


def imported(root):
    report = usage_report(root)
    return report.imported.tokens, report.imports_are_incomplete


def as_earlier_release(line):
    return re.sub(rb',"lines_before":\d+', b"", line)


@pytest.mark.parametrize("at", range(3))
@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_line_is_a_finding_and_usage_stays_a_lower_bound(root, bring, stored, harm, at):
    lines = bring("abc")
    assert imported(root) == (315, False)
    lines[at] = HARMS[harm](lines[at])
    write(root.imports.path, damaged := b"".join(lines))
    (finding,) = troubles(root)
    assert finding.headline == "Part of the record of imported history is lost"
    bring("d")
    assert (troubles(root), imported(root)) == ([finding], (315, True))
    take(root, "acknowledge")
    lines = bring("e")
    assert (stored.imports.findings(), imported(stored)) == ([], (420, True))
    assert root.imports.path.read_bytes().startswith(damaged)
    write(root.imports.path, b"".join([*lines[:3], lines[4]]))
    assert len(troubles(root)) == 1


def test_what_the_source_still_has_is_counted_again_once(root, bring):
    first, second = bring("ab")
    write(root.imports.path, HARMS["zeroed"](first) + second)
    bring("ab")
    assert (imported(root)[0], len(root.sessions.catalog().sessions)) == (210, 2)


def test_no_tear_is_damage_at_the_end_or_in_the_middle_of_an_earlier_releases_file(root, bring):
    first, second, third = map(as_earlier_release, bring("abc"))
    for size in range(len(second) - 1):
        for torn in (second[:size], second[:size].ljust(len(second), b"\0")):
            for rest in (b"", b"\n" + third, b"\n" + torn):
                write(root.imports.path, first + torn + rest)
                assert root.imports.findings() == [], torn + rest


def test_an_append_after_a_tear_may_be_torn_anywhere_too(root, bring):
    first, second = bring("ab")
    write(root.imports.path, torn := first + second[:50])
    whole = b"".join(bring("c"))
    for size in range(len(torn), len(whole) + 1):
        write(root.imports.path, whole[:size])
        assert root.imports.findings() == [], whole[:size]
    assert imported(root) == (210, False)


def test_the_commands_do_not_claim_a_whole_total(root, bring):
    write(root.imports.path, b"garbled\n" + bring("ab")[1])
    root.close()
    (model,) = kxenctl_json("usage", "--cost")["models"]
    assert (model["input"], model["cost_complete"]) == (100, False)
    assert "≥ 105" in kxenctl("usage").stdout
    assert "UNKNOWN" in kxenctl("mirror", "sync").stderr


def test_a_lost_line_of_our_own_calls_leaves_the_tokens_and_makes_the_cost_a_lower_bound(root):
    root.settings.own_prices.put(MODEL, Price(input=1.0, output=1.0))
    for _ in range(2):
        pay(root, "ses_a")
    (path,) = root.usage.calls.folder.iterdir()
    assert not cost_report(root, usage_report(root)).total.cost_is_lower_bound
    write(path, b"garbled\n" + path.read_bytes().splitlines(keepends=True)[1])
    cost = cost_report(root, usage_report(root)).total
    assert (cost.tokens, cost.cost_is_lower_bound) == (220, True)
