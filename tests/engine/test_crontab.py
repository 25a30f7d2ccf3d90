from datetime import UTC, datetime
from itertools import islice

import pytest
from cronsim import CronSim
from hypothesis import given
from hypothesis import strategies as st

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.core import Engine
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.bots.routine import timetables
from kxen_desktop.store.schedules.cron import Cron
from kxen_desktop.store.schedules.crontab import as_crontab, from_crontab
from kxen_desktop.store.sessions.prompt import Prompt
from tests.support.bots import plan, published
from tests.support.data import connect, texts

START = datetime(2027, 1, 1, tzinfo=UTC)
START_MS = int(START.timestamp() * 1000)
WEEK = 7 * 86_400_000


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("0 9 * * 1", ["0 9 * * MON"]),
        ("0 9 * * 0", ["0 9 * * SUN"]),
        ("0 9 * * 7", ["0 9 * * SUN"]),
        ("0 9 * * 1-5", ["0 9 * * MON-FRI"]),
        ("0 9 ? * fri-sun", ["0 9 * * SUN,FRI,SAT"]),
        (" @midnight ", ["0 0 * * *"]),
        ("@annually", ["0 0 1 1 *"]),
        ("0 9 13 * 5", ["0 9 13 * *", "0 9 1-12,14-31 * FRI"]),
        ("0 9 13 * +5", ["0 9 13 * FRI"]),
        ("0 9 30 2 1", ["0 9 1-29,31 2 MON"]),
    ],
)
def test_a_typed_line_is_stored_as_kxen_says_it(root, session, typed, stored):
    root.schedules.save(session, typed, "a", once=False)
    assert [it.cron for it in root.schedules.read()] == stored
    assert root.schedules.unconfirmed() == []


@given(
    st.sampled_from(["*", "*/2", "1", "13", "1-7", "1,15", "10-20/5", "1-31"]),
    st.sampled_from(["*", "JUL", "2,3"]),
    st.sampled_from(["*", "*/2", "0", "1", "7", "5-7", "1-5/2", "0-6", "SAT,1", "1/2"]),
)
def test_the_stored_parts_fire_once_at_each_time_that_crontab_does(day, month, weekday):
    line = f"30 9 {day} {month} {weekday}"
    wanted = [int(it.timestamp() * 1000) for it in islice(CronSim(line, START), 15)]
    parts = [Cron(str(it), UTC) for it in from_crontab(line)]
    assert sorted(time for it in parts for time in it.upcoming(START_MS, 15))[:15] == wanted


@pytest.mark.parametrize(
    "stored",
    [
        "0 9 * * 1",
        "0 0 13 * 6",
        "0 9 * * 2/2",
        "0 0 9 * * MON",
        "15 0 9 ? * *",
        "0 30 9 2 JUL * 2028",
    ],
)
def test_what_is_stored_keeps_its_meaning_through_the_editor(stored):
    (again,) = from_crontab(as_crontab(stored))
    assert again.upcoming(START_MS, 9) == Cron(stored).upcoming(START_MS, 9)


def test_only_once_is_the_first_of_either_day(root, session):
    root.schedules.save(session, "0 9 13 * 5", "a", once=True)
    (job,) = root.schedules.read()
    assert job.next_fire == min(it.after(now_ms()) for it in from_crontab("0 9 13 * 5"))


@pytest.mark.parametrize("how", ["remove", "switch off", "remove by hand", "switch off by hand"])
def test_a_firing_that_was_queued_goes_with_its_schedule(root, engine, session, server, how):
    connect(root, server.url)
    job_id, edits = (
        root.schedules.save(session, "0 9 * * *", "a", once=False),
        engine.edits.unattended,
    )
    engine.scheduler.tick(now_ms() + WEEK)
    engine.outbox.add(session, Prompt("mine"), "queue")
    if how == "remove":
        edits.remove_schedule(job_id)
    elif how == "switch off":
        edits.switch_schedule(job_id, False)
        edits.switch_schedule(job_id, True)
    else:
        path = root.schedules.path
        off = path.read_text().replace('"enabled": true', '"enabled": false')
        path.write_text("[]" if how == "remove by hand" else off)
    engine.outbox.deliver_next(session, CancelToken()).execute()
    assert (texts(root, session), root.queues.read(session).items) == (["mine", "OK"], [])


@pytest.mark.parametrize(("cron", "once"), [("0 9 * * *", True), ("0 0 9 1 1 * 2099", False)])
def test_a_schedule_s_last_firing_is_delivered(root, engine, session, server, cron, once):
    connect(root, server.url)
    root.schedules.save(session, cron, "a", once=once)
    engine.scheduler.tick(root.schedules.read()[0].next_fire)
    engine.outbox.deliver_next(session, CancelToken()).execute()
    assert len(server.chats) == 1


@pytest.mark.parametrize("how", ["remove", "pause"])
def test_a_run_that_was_queued_goes_with_its_routine(root, engine, restart, how):
    bots = engine.bots()
    routine = bots.routines.save(plan(published(bots)))
    bots.routines.fire(routine, now_ms(), by_hand=True)
    bots.settle()
    bots = Engine(restart()).bots()
    assert [it.status for it in bots.store.runs.all()] == ["queued"]
    with bots.acting():
        getattr(bots.routines, how)(routine)
    assert [it.status for it in bots.store.runs.all()] == ["canceled"]


def test_a_routine_s_line_is_crontab_too(engine):
    bots = engine.bots()
    bots.routines.save_each(
        plan(published(bots)), timetables("0 9 1 * 1", "UTC", None, once=False), None
    )
    stored = {it.plan.schedule.expression.expression for it in bots.store.routines.all()}
    assert stored == {"0 9 1 * *", "0 9 2-31 * MON"}
