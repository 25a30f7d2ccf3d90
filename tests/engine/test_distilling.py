import json

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from tests.support.data import BLOCKED, RECORDED, connect, files_in, read_json, say, spent
from tests.support.model_server import Drop, Finish, Refuse, unused_url
from tests.support.processes import kxenctl, kxenctl_json

NOTES = json.dumps([{"type": "pitfall", "description": "Use uv", "content": "Never pip."}])


@pytest.fixture
def distil(root, engine, session, server):
    connect(root, server.url)
    say(root, session, "Use uv")
    say(root, session, "I will", "assistant")

    def run(*steps):
        server.script(*steps)
        return engine.distiller.distil(session, CancelToken())

    return run


def test_a_snapshot_is_paid_for_once(root, session, distil, server, scratch_home, data_dir):
    during = []
    server.on_request = lambda _: during.append((files_in(data_dir), root.findings()))
    assert distil(f"```json\n{NOTES}\n```", Finish()) == 1
    assert (distil(), len(server.chats), spent(root)) == (0, 1, (10, 5, 0))
    ((files, findings),) = during
    assert (
        json.loads(files[f"consolidation-attempts/{session}.json"])["status"]
        == "provider_result_unknown"
    )
    assert (findings, [it for it in files if it.startswith("usage-attempts")]) == ([], [])
    assert "note-type: pitfall" in (scratch_home / ".agents/notes/use-uv.md").read_text()
    assert read_json(data_dir / "consolidate.json") == {
        "distilled": {},
        "message_revisions": {session: 2},
        "message_cursors": {session: root.sessions.cursor(session)},
    }


@pytest.mark.parametrize(
    ("steps", "cost"), [(("half", Drop()), (0, 0, 1)), (("no list", Finish()), (10, 5, 0))]
)
def test_a_lost_result_is_never_asked_for_again(root, engine, distil, server, restart, steps, cost):
    with pytest.raises(KxenError):
        distil(*steps)
    root.settings.set_values(("experimental",), automatic_knowledge_distillation=True)
    engine.distiller.run_pass(CancelToken())
    with pytest.raises(KxenError, match="Acknowledge"):
        distil()
    (finding,) = restart().findings()
    finding.remedies[0].run()
    assert (distil(), len(server.chats), spent(root), root.findings()) == (0, 1, cost, [])


def test_a_request_that_did_no_work_leaves_nothing(root, distil):
    with pytest.raises(KxenError):
        distil(Refuse(401))
    connect(root, unused_url())
    with pytest.raises(KxenError):
        distil()
    assert (spent(root), root.findings()) == ((0, 0, 0), [])


def test_the_pass_needs_opting_in_and_takes_recent_sessions(root, engine, session, distil, server):
    old = root.sessions.create("/old", created_at=1).id
    for message in list(root.sessions.messages(session)):
        root.sessions.append(message.model_copy(update={"session_id": old}), now=2)
    say(root, root.sessions.create("/short").id, "one message")
    server.script(NOTES, Finish())
    assert engine.distiller.run_pass(CancelToken()) == 0
    root.settings.set_values(("experimental",), automatic_knowledge_distillation=True)
    assert [engine.distiller.run_pass(CancelToken()) for _ in range(2)] == [1, 0]
    assert len(server.chats) == 1


def test_kxens_attempts_show_and_resolve(kxen_data, scratch_home):
    kxenctl("recovery", "start")
    before = kxenctl_json("usage")
    found = {it["subject"]: it for it in kxenctl_json("recovery", "list")}
    assert [found[it]["actions"] for it in (BLOCKED, RECORDED)] == [["acknowledge"], ["finish"]]
    assert not (scratch_home / ".agents").exists()
    for it in (BLOCKED, RECORDED):
        kxenctl("recovery", "resolve", found[it]["id"], found[it]["actions"][0])
    assert kxenctl_json("usage") == before | {"unmetered_calls": before["unmetered_calls"] + 1}
    assert [it.name[:6] for it in (scratch_home / ".agents/notes").iterdir()] == ["建索引会锁表"]
    marks = read_json(kxen_data / "consolidate.json")
    assert marks["message_cursors"][BLOCKED] == kxenctl_json("session", "show", BLOCKED)["cursor"]
    assert files_in(kxen_data / "consolidation-attempts") == {}


def test_a_legacy_attempt_moves_no_mark(kxen_data, restart):
    path = kxen_data / f"consolidation-attempts/{BLOCKED}.json"
    path.write_text(json.dumps(read_json(path) | {"message_cursor": None}))
    before = (kxen_data / "consolidate.json").read_bytes()
    next(it for it in restart().findings() if it.subject == BLOCKED).remedies[0].run()
    assert (path.exists(), (kxen_data / "consolidate.json").read_bytes()) == (False, before)


def test_deleting_settles_a_blocked_attempt_into_the_bundle(kxen_data, restart, trash):
    restart().deletions.delete(BLOCKED)
    (manifest,) = trash.glob("*/manifest.json")
    assert read_json(manifest)["usage"]["unmetered_calls"] == 1
    assert list(files_in(kxen_data / "consolidation-attempts")) == [f"{RECORDED}.json"]


def test_an_attempt_that_cannot_be_read_counts_as_unknown(root, session):
    root.storage.save(root.layout / "consolidation-attempts" / f"{session}.json", b"{")
    (finding,) = root.findings()
    finding.remedies[0].run()
    assert (spent(root), [it for it in root.findings() if it.needs_attention]) == ((0, 0, 1), [])


def test_notes_that_share_a_slug_are_all_kept(distil, scratch_home):
    said = ["Писать тесты", "Не трогать миграции", "배포는 금요일 금지", "Писать тесты"]
    assert distil(json.dumps([{"description": it, "content": it} for it in said]), Finish()) == 3
    assert len(files_in(scratch_home / ".agents/notes")) == 3
