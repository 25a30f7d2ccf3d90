import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from kxen_desktop.disk.errors import LockBusy
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.json_write import compact
from kxen_desktop.store.bots import stream as stream_module
from kxen_desktop.store.bots.builder import BuilderStarted
from kxen_desktop.store.bots.definition import Moved
from kxen_desktop.store.bots.memory import Item, Learned, remember
from kxen_desktop.store.bots.values import OWNER, BlockedEvent, Ref, derived
from kxen_desktop.store.root import DataRoot
from tests.support.bots import BLOCKED_RUN, WATCH, plan
from tests.support.data import SAMPLES, files_in, read_json
from tests.support.processes import kxenctl, kxenctl_json

EXPECTED = read_json(SAMPLES / "kxen-root.expected.json")["bots"]
SOURCE = Ref(kind="bot", id="bot_a")


@pytest.fixture
def sample(kxen_data, stored):
    return stored.bots()


def plain(value):
    return json.loads(compact(value))


def agrees(state, expected, **ours):
    """Each given value is kxen's, as are the stream's own figures."""
    ours |= {it: getattr(state, it) for it in ("created_at_ms", "updated_at_ms", "event_version")}
    assert plain(ours) == {it: expected[it] for it in ours}


def test_the_sample_s_bots_and_routines_replay_as_in_kxen(sample):
    assert {it.id for it in sample.bots.all()} == EXPECTED["definitions"].keys()
    for bot in sample.bots.all():
        agrees(
            bot,
            EXPECTED["definitions"][bot.id],
            lifecycle=bot.status,
            draft=bot.draft,
            draft_version_counter=bot.draft_version,
            revisions={str(it.revision_number): it for it in bot.revisions},
            blocked_reason=bot.blocked_reason,
        )
        memory = sample.memories[bot.id].read()
        assert (
            plain({"event_version": memory.event_version, "items": memory.items})
            == EXPECTED["memory"][bot.id]
        )
    ((routine,), (expected,)) = sample.routines.all(), EXPECTED["routines"]
    agrees(
        routine,
        expected,
        lifecycle=routine.status,
        definition=routine.plan,
        occurrences=routine.occurrences,
        consecutive_failures=routine.failures,
        last_observed_at_ms=routine.observed_at_ms,
        next_scheduled_at_ms=routine.plan.schedule.after(routine.observed_at_ms),
    )
    assert plain(list(sample.registry.read().open.values())) == EXPECTED["open_recovery"]
    assert plain({it.artifact_id: it for it in sample.artifacts.all()}) == EXPECTED["artifacts"]
    assert sample.builders.all() == EXPECTED["builder"]


def test_the_sample_s_runs_and_conversation_replay_as_in_kxen(sample):
    for run, expected in zip(sample.runs.all()[::-1], EXPECTED["runs"], strict=True):
        same = {
            it: getattr(run, it)
            for it in (
                "spec",
                "status",
                "result",
                "usage",
                "error_code",
                "error_message",
                "approval",
            )
        }
        agrees(run, expected, artifacts=list(run.artifacts.values()), turns=list(run.turns), **same)
        attempts = [it["attempt"] for it in expected["tool_operations"].values()]
        assert [
            (it.id, plain(it.intent), it.phase.replace("_marked", ""))
            for it in run.operations.values()
        ] == [(it["operation_id"], it["intent"], it["phase"]) for it in attempts]
    ((talk,), (expected,)) = sample.conversations.all(), EXPECTED["conversations"]
    agrees(
        talk,
        expected,
        lifecycle=talk.status,
        kind=talk.kind,
        members=talk.members,
        messages=list(talk.messages.values()),
        message_sequences=talk.sequences,
        delivery_runs=talk.runs,
        tasks=talk.tasks,
    )
    assert (talk.deliveries.waiting, talk.deliveries.claim) == ([], None)
    ((delivery, run_id),) = talk.runs.items()
    assert derived("brun", delivery, sample.runs.get(run_id).spec.revision_id, "0") == run_id


def test_every_sample_batch_is_hashed_and_written_back_to_its_own_bytes(sample):
    kinds = sample.bots, sample.runs, sample.conversations, sample.routines, sample.memories
    streams = [sample.registry, *(it for kind in kinds for it in kind)]
    assert {it.path for it in streams} == set(sample.registry.folder.parent.rglob("events.jsonl"))
    for stream in streams:
        batches = stream._file.read().batches.values()
        afresh = (it.but(checksum="", command_hash="").sealed() for it in batches)
        assert b"".join(compact(it) + b"\n" for it in afresh) == stream.path.read_bytes()


def test_a_request_is_stored_once_under_its_key_with_kxen_s_hash(root):
    stream = root.bots().memories["bot_a"]
    item = Item(item_id="m1", kind="fact", content="Café opens at 8", provenance=SOURCE)
    for time in (1000, 2000):
        stream.append(OWNER, [Learned(item=item.but(created_at_ms=time, updated_at_ms=time))], "k1")
    assert read_json(stream.path)["command_hash"].startswith("sha256:1f9b85d0ce5c0e5291")
    with pytest.raises(Invalid, match="Another request"):
        stream.append(OWNER, [Learned(item=item.but(content="Other"))], "k1")


def test_an_append_reads_nothing_that_it_has_verified(root, fs, monkeypatch):
    stream = root.bots().memories["bot_a"]
    for _ in range(2):
        remember(stream, OWNER, "fact", "a", SOURCE, 9)
    monkeypatch.setattr(fs, "read", None)
    remember(stream, OWNER, "fact", "a", SOURCE, 9)
    assert len(stream.read().items) == 3


def test_two_writers_take_turns_by_kxen_s_lock(root, monkeypatch):
    streams = [it.bots().memories["bot_a"] for it in (root, DataRoot(root.layout))]
    remember(streams[0], OWNER, "fact", "a", SOURCE, 99)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda it: remember(it, OWNER, "fact", "a", SOURCE, 99), streams * 10))
    assert len(DataRoot(root.layout).bots().memories["bot_a"].read().items) == 21
    monkeypatch.setattr(stream_module, "_LOCK_SECONDS", 0)
    held = root.fs.lock(streams[0].folder / "events.lock")
    with pytest.raises(LockBusy):
        remember(streams[1], OWNER, "fact", "a", SOURCE, 99)
    held.release()


def test_what_would_not_replay_is_not_written(sample, kxen_data):
    before = files_in(kxen_data)
    with pytest.raises(Invalid, match="cannot follow"):
        sample.bots[WATCH].append(OWNER, [Moved(type="resumed")])
    with pytest.raises(Invalid, match="password"):
        remember(sample.memories["bot_new"], OWNER, "fact", "my PassWord is x", SOURCE, 9)
    assert (files_in(kxen_data), sample.memories["bot_new"].folder.exists()) == (before, False)


def test_a_damaged_stream_is_one_finding_and_hides_no_other(sample):
    path = sample.bots[WATCH].path
    path.write_bytes(path.read_bytes().replace(b"outdated", b"OUTDATED", 1))
    (path.parent.parent / ".DS_Store").write_text("")
    damaged, blocked = sample.findings()
    assert "line 1: its checksum" in damaged.evidence.cause
    assert [it.name for it in damaged.remedies] == ["set-aside"]
    listed = kxenctl("bot", "list", "--json")
    assert [it["name"] for it in json.loads(listed.stdout)] == ["周报助手"]
    assert (WATCH in listed.stderr, blocked.subject) == (True, BLOCKED_RUN)


def test_a_torn_last_line_is_repaired_with_a_backup(sample):
    stream = sample.bots[WATCH]
    whole = stream.path.read_bytes()
    stream.path.write_bytes(torn := whole + b'{"schema_ver')
    with pytest.raises(Damaged, match="partly saved"):
        stream.append(OWNER, [Moved(type="paused")])
    kept = sample.findings()[0].remedies[0].run().path
    assert (stream.path.read_bytes(), kept.read_bytes()) == (whole, torn)
    assert stream.append(OWNER, [Moved(type="paused")]).status == "paused"


@pytest.mark.parametrize("has_record", [True, False])
def test_a_blocked_run_is_shown_with_or_without_its_record_until_it_is_cleared(sample, has_record):
    if not has_record:
        sample.registry.path.unlink()
    (finding,) = [it for it in kxenctl_json("recovery", "list") if it["subject"] == BLOCKED_RUN]
    assert (finding["kind"], finding["actions"]) == ("unknown", ["acknowledge"])
    assert 'write {"path":"requirements.txt"}: UNKNOWN' in sample.findings()[0].evidence.excerpt
    kxenctl("recovery", "resolve", finding["id"], "acknowledge")
    (record,) = sample.registry.read().latest.values()
    assert record.recovery_id == EXPECTED["open_recovery"][0]["recovery_id"]
    assert (sample.findings(), sample.runs.get(BLOCKED_RUN).status) == ([], "blocked")


@pytest.mark.parametrize("action", ["repair", "clear"])
def test_a_blocked_bot_is_left_paused_and_a_blocked_routine_is_acknowledged(sample, action):
    for stream in (sample.bots[WATCH], *sample.routines):
        stream.append(OWNER, [BlockedEvent(reason="why")])
    _, bot, routine = sample.findings()
    {it.name: it for it in bot.remedies}[action].run()
    routine.remedies[0].run()
    assert (sample.bots.get(WATCH).status, len(sample.findings())) == ("paused", 1)


def test_kxen_s_builder_sessions_are_read_but_are_no_bot(sample, kxen_data):
    sample.builders["b1"].append(
        OWNER, [BuilderStarted(builder_session_id="b1", bot_id=WATCH, user_goal="a")]
    )
    (kxen_data / "bots/builder-sessions").rename(kxen_data / "bots/definitions/builder-sessions")
    bots = DataRoot(sample._storage.layout).bots()
    assert ([it.bot_id for it in bots.builders.all()], len(bots.bots.all())) == ([WATCH], 2)


def test_an_artifact_is_verified_on_reading_and_can_be_trashed_and_restored(sample, kxen_data):
    (its_id,) = EXPECTED["artifacts"]
    content = sample.artifacts.read(its_id)
    sample.artifacts.set_trashed(its_id, True)
    assert (sample.artifacts.all(), len(sample.artifacts.all(trashed=True))) == ([], 1)
    sample.artifacts.set_trashed(its_id, False)
    (kxen_data / "bots/artifacts" / its_id / "content").write_bytes(content.swapcase())
    with pytest.raises(Damaged, match="not what the bot wrote"):
        sample.artifacts.read(its_id)
    assert [it.kind for it in sample.findings()] == ["damaged", "unknown"]


def test_a_routine_keeps_to_its_zone_and_finds_its_latest_time_after_a_year():
    def at(*fields):
        return int(datetime(*fields, tzinfo=UTC).timestamp() * 1000)

    paris = plan("a", zone="Europe/Paris").schedule
    assert paris.after(at(2027, 3, 27, 0)) == at(2027, 3, 27, 8)
    assert paris.due(at(2027, 3, 27, 0), at(2027, 3, 28, 23)) == (at(2027, 3, 28, 7), 1)
    often = plan("a", "*/5 * * * *").schedule
    assert often.due(at(2026, 1, 1, 0), at(2027, 1, 1, 12, 7))[0] == at(2027, 1, 1, 12, 5)
    with pytest.raises(Invalid, match="not a time zone"):
        plan("a", zone="../x").schedule.after(0)


def test_the_commands_list_bots_and_runs(kxen_data):
    assert kxenctl_json("bot", "list")[0] == {
        "id": WATCH,
        "name": "Dependency Watch",
        "status": "active",
    }
    assert kxenctl_json("bot", "runs")[0] == {
        "id": BLOCKED_RUN,
        "bot_id": WATCH,
        "status": "blocked",
    }
