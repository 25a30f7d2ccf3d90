import json
from datetime import date, datetime

import pytest

from tests.support.data import MODEL, read_json, spent

TODAY = date.today().isoformat()


def started(root, scope="ses_a", goal_id=None):
    return root.usage.start(root.usage.prepare(scope, MODEL, goal_id))


def write_attempt(data_dir, operation_id, **fields):
    """An attempt as kxen leaves it."""
    folder = data_dir / "usage-attempts"
    folder.mkdir(exist_ok=True)
    attempt = {"operation_id": operation_id, "session_id": "ses_a", "created_at": 1760000000000}
    (folder / f"{operation_id}.json").write_text(json.dumps(attempt | fields))


def test_a_settled_call_leaves_its_counts_and_nothing_else(root, data_dir):
    attempt = root.usage.report(started(root), 900, 20)
    root.usage.settle(root.usage.report(attempt, 900, 50))
    assert read_json(data_dir / "usage.json") == {
        "ses_a": {"input": 900, "output": 50, "unmetered_calls": 0}
    }
    by_provider = {"custom:test": {"input": 900, "output": 50}}
    assert read_json(data_dir / "usage-trend.json") == {
        "days": {TODAY: {"input": 900, "output": 50, "by_provider": by_provider}}
    }
    assert not list((data_dir / "usage-attempts").iterdir())


def test_recovery_counts_by_how_far_each_attempt_got(root, restart):
    root.usage.prepare("ses_a", MODEL)
    started(root)
    root.usage.report(started(root, "system_provider_verify"), 7, 3)
    restart()
    root = restart()
    assert spent(root) == (7, 3, 1)
    assert (root.usage.totals().sessions, root.usage.totals().usage_complete) == (1, False)
    share = root.usage.trend.read().days[TODAY].by_provider["custom:test"]
    assert (share.input, share.unmetered_calls) == (7, 1)


@pytest.mark.parametrize(("report", "tokens"), [((5, 6), 11), (None, None)])
def test_a_goal_that_cannot_be_read_is_owed_its_charge(root, restart, report, tokens):
    root.storage.save(root.layout / "goals/goal_a.json", b"{")
    attempt = started(root, goal_id="goal_a")
    root.usage.settle(root.usage.report(attempt, *report) if report else attempt)
    entry = read_json(restart().usage.ledger.path)["ses_a"]
    assert entry["metering_receipts"] == [attempt.operation_id]
    assert entry["pending_goal_charges"] == [
        {"operation_id": attempt.operation_id, "goal_id": "goal_a", "tokens": tokens}
    ]


def test_a_verdicts_counts_are_taken_from_its_goal(kxen_data, restart):
    before = spent(restart())
    goal = "goal_59d8ea5acbf54859a07a3e46c328989b"
    write_attempt(kxen_data, "judge_73ef666e1c0449979abee7d9489a2912", goal_id=goal)
    assert spent(restart()) == (before[0] + 820, before[1] + 64, before[2])


def test_a_receipt_that_a_consolidation_needs_is_kept(kxen_data, restart):
    operation_id = "meter_67ba9f37105a40249a5249495000f29c"
    write_attempt(kxen_data, operation_id)
    assert restart().usage.ledger.entry("ses_a").metering_receipts == [operation_id]


def test_legacy_pairs_are_read_and_counts_saturate(root, data_dir):
    (data_dir / "usage.json").write_text(json.dumps({"ses_a": [2**64 - 2, 4], "ses_b": [1, 1]}))
    root.usage.settle(root.usage.report(started(root), 10, 1))
    assert read_json(data_dir / "usage.json") == {
        "ses_a": {"input": 2**64 - 1, "output": 5, "unmetered_calls": 0},
        "ses_b": {"input": 1, "output": 1, "unmetered_calls": 0},
    }


def test_stray_files_are_ignored_and_an_unreadable_attempt_is_a_finding(restart, data_dir):
    write_attempt(data_dir, "meter_good")
    folder = data_dir / "usage-attempts"
    for name in (".DS_Store", "meter_good (conflicted copy).json", "meter_empty.json"):
        (folder / name).touch()
    root = restart()
    assert spent(root) == (0, 0, 1)
    assert [it.subject for it in root.findings()] == ["usage-attempts/meter_empty.json"]
    assert len(list(folder.iterdir())) == 3


def test_a_call_waits_on_disk_while_the_ledger_cannot_be_written(root, fs, restart):
    fs.fail("rename", "usage.json")
    root.usage.settle(root.usage.report(started(root), 9, 1))
    assert not root.usage.totals().usage_complete
    assert "not in the usage totals yet" in root.findings()[0].headline
    assert spent(restart()) == (9, 1, 0)


def test_the_trend_keeps_ninety_recorded_days(root):
    days = [date.fromordinal(730_000 + 3 * step).isoformat() for step in range(92)]
    for day in days:
        root.usage.count(started(root), int(datetime.fromisoformat(day).timestamp() * 1000))
    assert list(root.usage.trend.read().days) == days[2:]


def test_the_trend_catches_up_after_a_failed_write(root, fs):
    fs.fail("rename", "usage-trend.json")
    root.usage.settle(root.usage.report(started(root), 5, 0))
    assert [it.subject for it in root.findings()] == ["usage-trend.json"]
    fs.mend()
    root.usage.settle(root.usage.report(started(root), 6, 0))
    assert (root.usage.trend.read().days[TODAY].input, root.findings()) == (11, [])
