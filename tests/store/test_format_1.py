"""A root that format version 1 wrote opens whole, and its work can go on."""

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.core import Engine
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.endings import split_ending
from kxen_desktop.store.sessions.prompt import Prompt
from tests.support.data import SAMPLES, calls, connect, copy_sample, read_json
from tests.support.processes import kxenctl_json

EXPECTED = read_json(SAMPLES / "format-1.expected.json")
BRANCH, FIRST = sorted(EXPECTED["session list"], key=lambda it: it["parent_id"] is None)


def test_each_command_prints_what_that_version_printed(data_dir):
    copy_sample("format-1", data_dir)
    assert {words: kxenctl_json(*words.split()) for words in EXPECTED} == EXPECTED


def test_its_sessions_keep_their_meaning_and_can_be_continued(data_dir, server, protocol):
    with DataRoot(Layout(copy_sample("format-1", data_dir))) as root:
        session = FIRST["id"]
        assert root.findings() == []
        assert [it.status for it in calls(root, session)] == ["ok", "failed", "denied", "ok", "ok"]
        endings = {split_ending(it)[1].outcome.name for it in root.sessions.messages(session)}
        assert endings == {"COMPLETE", "INTERRUPTED", "FAILED"}
        assert root.drafts.load(session) == "half-typed"
        assert [it.text for it in root.queues.read(BRANCH["id"]).items] == ["later"]

        connect(root, server.url, protocol)
        chat = Engine(root).chat
        for meta in (FIRST, BRANCH):
            reply = chat.send(meta["id"], Prompt("Go on"), CancelToken()).execute()
            assert split_ending(reply)[1].answered
        assert "British spelling" in server.chats[0].system
        assert ("assistant", "I read a.txt.") in server.chats[0].texts
        assert server.chats[1].texts[0][1].startswith("[earlier summary]")
