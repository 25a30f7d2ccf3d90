"""Drafts, and replies that a crash cut off."""

from kxen_desktop.store.sessions.endings import Ending, Outcome, split_ending
from tests.support.data import MODEL, say, text_message, texts


def test_a_draft_survives_a_restart_and_an_empty_one_leaves_no_file(root, restart, session):
    root.drafts.save(session, "草稿\n second line")
    root = restart()
    assert root.drafts.load(session) == "草稿\n second line"
    root.drafts.save(session, "")
    assert not list(root.sessions.paths(session).desktop.iterdir())


def test_a_draft_that_was_sent_just_before_a_crash_does_not_come_back(root, session):
    root.drafts.save(session, "send thi")
    say(root, session, "send this")
    say(root, session, "(已中断)", "assistant")
    assert root.drafts.load(session) == ""


def test_an_unreadable_draft_is_reported_and_kept_when_typing_goes_on(root, session):
    root.drafts.save(session, "first")
    folder = root.sessions.paths(session).desktop
    (folder / "draft.json").write_bytes(b'{"text": "hal')
    assert root.drafts.load(session) == ""
    assert root.findings()[0].kind == "damaged"
    root.drafts.save(session, "second")
    assert root.drafts.load(session) == "second"
    assert [it.evidence.path.read_bytes() for it in root.findings()] == [b'{"text": "hal']


def test_a_cut_off_reply_comes_back_once_marked_as_interrupted(root, restart, session):
    say(root, session, "question")
    journal = root.replies.begin(session, MODEL)
    journal.add(reasoning="hmm")
    journal.add(text="half an ")
    journal.add(text="answer")
    restart()
    root = restart()
    assert texts(root, session) == ["question", "half an answer|(已中断)"]
    reply = root.sessions.last_message(session)
    assert (reply.parts[0].text, reply.model, reply.stats.usage_complete) == ("hmm", MODEL, False)


def test_a_reply_is_not_appended_once_the_log_has_moved_on(root, restart, session):
    say(root, session, "question")
    root.replies.begin(session, MODEL).add(text="stale")
    say(root, session, "kxen went on")
    root = restart()
    assert texts(root, session) == ["question", "kxen went on"]
    (finding,) = root.findings()
    assert "moved on" in finding.reason
    assert b"stale" in (root.layout.root / finding.subject).read_bytes()


def test_markers_are_recognised_only_at_the_end_of_a_reply():
    def ending(text, role="assistant"):
        return split_ending(text_message("ses_a", text, role))[1]

    assert ending("so far\n\n(已中断)") == Ending(Outcome.INTERRUPTED)
    assert ending("(错误: HTTP 500 (upstream))") == Ending(Outcome.FAILED, "HTTP 500 (upstream)")
    assert ending("(已中断) means interrupted") == ending("(已中断)", "user") == Ending()


def test_a_stranded_reply_can_be_kept_as_a_branch(root, restart, session):
    say(root, session, "question")
    root.replies.begin(session, MODEL).add(text="stale")
    say(root, session, "kxen went on")
    root = restart()
    branch = root.findings()[0].remedies[0].run().session_id
    assert (texts(root, branch), root.findings()) == (["question", "stale|(已中断)"], [])


def test_one_spoiled_piece_of_a_reply_costs_no_other(root, restart, session):
    journal = root.replies.begin(session, MODEL)
    for piece in ("one", "two", "three"):
        journal.add(text=piece)
    (path,) = root.sessions.paths(session).desktop.iterdir()
    path.write_bytes(path.read_bytes().replace(b'"two"', b'"two'))
    assert texts(restart(), session) == ["one […] three|(已中断)"]
