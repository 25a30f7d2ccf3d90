import time
from datetime import datetime

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.core import Engine
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.schedules.cron import Cron
from kxen_desktop.store.sessions.prompt import Prompt
from tests.support.data import EXPECTED, connect, texts
from tests.support.model_server import Refuse
from tests.support.processes import kxenctl, kxenctl_json

WEEK = 7 * 86_400_000


@pytest.fixture
def in_berlin(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("the time zone cannot be changed here")
    with monkeypatch.context() as briefly:
        briefly.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def times(expression, start, count=3):
    stamps = Cron(expression).upcoming(int(datetime.fromisoformat(start).timestamp() * 1000), count)
    return [f"{datetime.fromtimestamp(it / 1000):%a %d %H:%M}" for it in stamps]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("0 9 * * 1", ["Sun 03 09:00", "Sun 10 09:00", "Sun 17 09:00"]),
        ("0 9 * * 2/2", ["Fri 01 09:00", "Mon 04 09:00", "Wed 06 09:00"]),
        ("0 9 ? january Saturday,1", ["Sat 02 09:00", "Sun 03 09:00", "Sat 09 09:00"]),
        ("0 0 13 * FRI", ["Fri 13 00:00"] * 3),
        ("0 30 9 2 JUL * 2028", ["Sun 02 09:30"]),
        ("@weekly", ["Sun 03 00:00", "Sun 10 00:00", "Sun 17 00:00"]),
    ],
)
def test_an_expression_means_what_kxen_means(expression, expected):
    assert times(expression, "2027-01-01") == expected


def test_summer_time_neither_skips_nor_doubles(in_berlin):
    assert times("30 2 * * *", "2027-03-27") == ["Sat 27 02:30", "Sun 28 03:30", "Mon 29 02:30"]
    assert times("30 2 * * *", "2027-10-31", 2) == ["Sun 31 02:30", "Mon 01 02:30"]
    for day in ("2027-03-28", "2027-10-31"):
        start = int(datetime.fromisoformat(day).timestamp() * 1000)
        assert Cron("0 * * * *").upcoming(start, 5) == [
            start + it * 3_600_000 for it in range(1, 6)
        ]


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("0 9 * * 8", "day-of-week"),
        ("0 9 * * ? *", "five fields"),
        ("@reboot", "five fields"),
        ("0 9 *", "five fields"),
        ("61 9 * * *", "minute"),
        ("0 9 L * *", "not valid"),
        ("0 9 30 2 *", "day-of-month"),
        ("0 0 9 * * * 2020", "never comes"),
    ],
)
def test_a_bad_expression_names_its_cause(root, session, expression, cause):
    with pytest.raises(Invalid, match=cause):
        root.schedules.save(session, expression, "a", once=False)
    assert root.schedules.read() == []


def test_missed_times_are_one_run_that_releases_nothing_else(root, session, server, restart):
    connect(root, server.url)
    root.queues.enqueue(session, Prompt("waits for Resume"))
    job_id = root.schedules.save(session, "0 * * * *", "Report", once=False)
    engine = Engine(root := restart())
    assert engine.scheduler.tick(now_ms() - 1000) == set()
    for weeks in (1, 2):  # The second finds the first still waiting.
        assert engine.scheduler.tick(now_ms() + weeks * WEEK) == {session}
    server.script(Refuse(500, "down"))
    engine.outbox.deliver_next(session, CancelToken()).execute()
    assert engine.outbox.deliver_next(session, CancelToken()) is None
    assert [it.text for it in root.queues.read(session).items] == ["waits for Resume"]
    assert (texts(root, session)[0], len(server.chats)) == (f"[cron {job_id}] Report", 1)
    (job,) = root.schedules.read()
    assert (job.next_fire > now_ms() + 2 * WEEK, job.dispatch_id) == (True, None)
    assert [(it.ok, "down" in it.error) for it in job.history] == [(False, True)]


def test_kxens_schedules_wait_for_one_yes(kxen_data, restart):
    before, engine = (kxen_data / "schedule.json").read_bytes(), Engine(root := restart())
    assert kxenctl_json("schedule", "list") == EXPECTED["schedule"]
    assert (engine.scheduler.tick(2**41), pretty(root.schedules.read())) == (set(), before)
    daily, paused, cut_off = root.schedules.read()
    root.schedules.confirm([it.id for it in root.schedules.unconfirmed()])
    assert engine.scheduler.tick(2**41) == {daily.session_id, cut_off.session_id}
    assert [it.id for it in root.schedules.read()] == [daily.id, paused.id]
    queued = [it.id for it in root.queues.read(cut_off.session_id).items]
    assert queued.count(cut_off.dispatch_id) == 1


def test_a_damaged_file_is_a_finding_and_is_kept(root, session, data_dir):
    (data_dir / "schedule.json").write_text('[{"id": "cron_a"}]')
    with pytest.raises(Damaged, match="cron: is missing"):
        root.schedules.save(session, "0 9 * * *", "a", once=False)
    assert [it.subject for it in root.findings()] == ["schedule.json"]
    assert "cannot be read" in kxenctl("schedule", "list", status=1).stderr


def test_an_edited_schedule_sends_its_new_text(root, engine, session):
    job_id = None
    for weeks, text in enumerate(("old", "new"), 1):
        job_id = root.schedules.save(session, "0 9 * * *", text, once=False, job_id=job_id)
        engine.outbox.pause(session)
        engine.scheduler.tick(now_ms() + weeks * WEEK)
    released = engine.outbox.released(session)
    assert [it.text[-3:] for it in root.queues.read(session).items if it.id in released] == ["new"]
