"""A root that kxen 0.1.15 wrote reads as kxen reads it."""

import json
import re

import pytest

from kxen_desktop.store.base.json_write import compact, pretty
from kxen_desktop.store.sessions.export import export_markdown
from kxen_desktop.store.sessions.log import encode_line
from tests.support.data import (
    EXPECTED,
    LABELS,
    SAMPLE_FINDINGS,
    SAMPLES,
    files_in,
    read_json,
)

pytestmark = pytest.mark.usefixtures("kxen_data")


def plain(record):
    return json.loads(compact(record))


def test_catalog(stored):
    catalog = stored.sessions.catalog()
    assert [meta.id for meta in catalog.sessions] == EXPECTED["catalog_order"]
    assert not catalog.damaged


@pytest.mark.parametrize("session_id", EXPECTED["sessions"])
def test_session(stored, session_id):
    sessions = stored.sessions
    meta, messages = plain(sessions.meta(session_id)), list(sessions.messages(session_id))
    history, compaction = sessions.history(session_id), sessions.compaction(session_id)
    expected = dict(EXPECTED["sessions"][session_id])
    waiting = [item.id for item in stored.queues.read(session_id).items]
    assert waiting == expected.pop("queue")["delivery_order"]
    assert expected == {
        **{name: meta.get(name) for name in ("id", "title", "directory", "model", "pinned")},
        **{name: meta[name] for name in ("sort_order", "created_at", "updated_at")},
        "lineage": {name: meta.get(name) for name in expected["lineage"]},
        "meta_revision": meta["message_revision"],
        "revision": sessions.revision(session_id),
        "count": len(messages),
        "last_message_id": messages[-1].id if messages else None,
        "cursor": sessions.cursor(session_id),
        "compacted_upto": compaction and compaction.upto_message_id,
        "history_count": len(list(history.messages)) + (history.summary is not None),
    }


@pytest.mark.parametrize("session_id", EXPECTED["sessions"])
def test_records_are_written_back_byte_for_byte(stored, session_id):
    paths = stored.sessions.paths(session_id)
    lines = b"".join(map(encode_line, stored.sessions.messages(session_id)))
    assert lines == paths.log.read_bytes()
    if session_id != LABELS["legacy"]:
        assert pretty(stored.sessions.meta(session_id)) == paths.meta.read_bytes()


def test_usage(stored):
    assert plain(stored.usage.ledger.read()) == EXPECTED["usage"]["scopes"]
    totals = stored.usage.totals()
    assert {name: getattr(totals, name) for name in EXPECTED["usage"]["totals"]} == EXPECTED[
        "usage"
    ]["totals"]
    assert plain(stored.usage.attempts()) == EXPECTED["usage_attempts"]
    assert plain(stored.usage.trend.read().days) == EXPECTED["usage_trend"]


def test_accounts_and_workspaces(stored):
    assert sorted(stored.settings.accounts()) == EXPECTED["auth_accounts"]
    assert plain(stored.workspaces.recent()) == EXPECTED["workspaces"]


@pytest.mark.parametrize("name", ["auth.json", "usage.json", "usage-trend.json", "workspaces.json"])
def test_small_files_are_written_back_byte_for_byte(stored, kxen_data, name):
    documents = (
        stored.settings.credentials,
        stored.usage.ledger,
        stored.usage.trend,
        stored.workspaces,
    )
    (document,) = [document for document in documents if document.path.name == name]
    assert pretty(document.read()) == (kxen_data / name).read_bytes()


def test_start_up_settles_usage_and_leaves_the_rest_alone(stored, kxen_data):
    before = files_in(kxen_data)
    with stored:
        assert [it.subject for it in stored.findings()] == SAMPLE_FINDINGS
    after = files_in(kxen_data)
    changed = {name for name in before | after if before.get(name) != after.get(name)}
    assert {name.partition("/")[0] for name in changed} == {
        "usage.json",
        "usage-trend.json",
        "usage-attempts",
        "goals",
        "teams",
    }
    assert stored.usage.attempts() == []

    ledger, expected = (
        read_json(kxen_data / "usage.json"),
        EXPECTED["after_startup_reconcile"]["usage"],
    )
    assert ledger == expected["scopes"]


@pytest.mark.parametrize(
    "export", sorted((SAMPLES / "export").glob("*.md")), ids=lambda it: it.stem
)
def test_an_export_has_all_the_text_of_kxens_and_none_of_its_markers(stored, export):
    ours = "".join(export_markdown(stored.sessions, export.stem))
    markers = re.compile("分支:|重新生成:|审批|图片 |已中断|错误:")
    for line in export.read_bytes().decode().split("\n"):
        if tool := re.match(r"> tool (`.+?`)", line):
            assert f"**Tool** {tool[1]}" in ours
        elif not (markers.search(line) or line in ("## user", "## assistant")):
            assert line.strip() in ours or re.sub(r"\x1b\[\d+m", "", line) in ours
    assert not markers.search(ours)


def test_the_queue_is_written_back_byte_for_byte(stored):
    queue = stored.queues.read(LABELS["queue"])
    assert pretty(queue) == stored.sessions.paths(LABELS["queue"]).queue.read_bytes()
