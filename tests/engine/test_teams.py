import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.teams import crew as crew_module
from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.engine.workspace.files import Span
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.goals.records import GoalBudget, GoalContract
from kxen_desktop.store.sessions.endings import text_of
from kxen_desktop.store.teams import board
from tests.support.data import (
    MODEL,
    SAMPLES,
    calls,
    connect,
    needs_git,
    read_json,
    spent,
    texts,
    write,
)
from tests.support.model_server import Call, Finish, Hold, Refuse
from tests.support.processes import kxenctl, kxenctl_json, wait_until

SAMPLE = "ses_862a5df4120e44d2adfc42c4f22b99b9"
ANA, BO = "You are ana", "You are bo"


@pytest.fixture
def crew(engine, root, server):
    connect(root, server.url)
    return engine.crew()


@pytest.fixture
def team(crew, session):
    return crew.team(session)


def rest(crew):
    wait_until(lambda: not crew.is_at_work())


def said(team, name):
    return [(it.id, text_of(it)) for it in team.history(name).read()]


def mail(team, name="lead"):
    return [(it.sender, it.text) for it in team.inbox(name).read().waiting]


def test_the_sample_reads_as_kxen_reads_it_and_is_written_back_unchanged(kxen_data, stored):
    team = stored.teams().of(SAMPLE)
    inboxes = {it: team.inbox(it).read() for it in ("coder", "lead")}
    assert read_json(SAMPLES / "kxen-root.expected.json")["teams"][SAMPLE] == {
        "history": {"coder.jsonl": len(team.history("coder").read())},
        "inboxes": {
            f"{name}.json": {key: len(getattr(it, key)) for key in ("acked", "in_flight", "queued")}
            for name, it in inboxes.items()
        },
        "members": [[it.name, it.status] for it in team.members],
        "tasks": [[it.id, it.status] for it in team.tasks.read()],
    }
    assert [it.sender for it in team.unread("coder")] == ["lead", "reviewer"]
    for document in (team.roster, team.tasks, *map(team.inbox, inboxes)):
        before = document.path.read_bytes()
        document.update(lambda it: it, even_if_unchanged=True)
        assert document.path.read_bytes() == before


def test_team_show_only_reads_and_start_up_blocks_everyone(kxen_data):
    folder = kxen_data / "teams" / SAMPLE
    assert kxenctl_json("team", "show", SAMPLE) == {
        "members": read_json(folder / "config.json")["members"],
        "tasks": read_json(folder / "tasks.json"),
    }
    kxenctl("recovery", "start")
    shown = kxenctl_json("team", "show", SAMPLE)
    assert [it["status"] for it in shown["members"]] == ["blocked", "blocked"]
    assert [it["status"] for it in shown["tasks"]] == ["completed", "blocked", "pending"]
    assert "ses_none" in kxenctl("team", "show", "ses_none", status=1).stderr


def test_the_lead_spawns_waits_and_hears_the_report_once(crew, team, root, server, session, send):
    server.script("The lexer is done.", Finish(100, 7), to=ANA)
    spawn = Call("team", action="spawn", name="ana", text="Port the lexer")
    server.script(spawn, Call("team", action="wait"), Finish())
    assert send().answered
    rest(crew)
    assert said(team, "ana") == [
        ("ana:w1:u", "Port the lexer"),
        ("ana:w1:final", "The lexer is done."),
    ]
    assert texts(root, session)[2:] == ["[teammate ana] The lexer is done.", "OK"]
    assert (mail(team), team.member("ana").status, spent(root)) == ([], "idle", (120, 17, 0))
    assert crew.wake_lead(session, CancelToken()) is None


def test_a_task_wakes_one_member_once_what_it_waits_for_is_done(crew, team, server, session):
    for name in ("ana", "bo"):
        crew.spawn(session, name, "execution", "Wait for tasks")
    rest(crew)
    server.script(Call("team", action="complete", task=1), Finish(), to=ANA)
    server.script(hold := Hold(), "Done", Finish(), to=ANA)
    crew.change_tasks(session, lambda it: board.created(board.created(it, "a", []), "b", [1]))
    wait_until(lambda: hold.reached.is_set() or not crew.is_at_work())
    if not hold.reached.is_set():  # bo was the quicker, and did not finish it.
        crew.change_tasks(session, lambda it: board.decided(it, 1, "complete"))
    hold.release()
    rest(crew)
    asked = [text for name in ("ana", "bo") for _, text in said(team, name) if "yours" in text]
    assert sorted(asked) == ["Task 1 is yours: a", "Task 2 is yours: b"]


def test_giving_a_task_up_spreads_to_what_waits_for_it():
    tasks = []
    for needs in ([], [1], [2], []):
        tasks = board.created(tasks, "a", needs)
    tasks = board.decided(board.claimed(tasks, "ana"), 1, "fail", "ana")
    assert [it.status for it in tasks] == ["failed"] * 3 + ["pending"]
    with pytest.raises(Invalid, match="given up"):
        board.created(tasks, "a", [2])
    with pytest.raises(Invalid, match="not working on"):
        board.decided(tasks, 4, "complete", "ana")


def test_until_its_plan_is_approved_a_member_only_reads(
    crew, team, server, session, workspace, answers
):
    server.script(Call("write", path="a", content="b"), Finish(), to=ANA)
    server.script("First a, then b.", Finish(), to=ANA)
    crew.spawn(session, "ana", "execution", "Plan it", plan=True)
    rest(crew)
    offered = {it["function"]["name"] for it in server.chats[0].body["tools"]}
    assert (offered, answers.asked) == ({"read", "glob", "grep", "team"}, [])
    assert mail(team) == [("ana", "[plan for approval] First a, then b.")]
    assert team.member("ana").status == "awaiting_plan_approval"

    crew.decide_plan(session, "ana", approved=False, feedback="Shorter")
    rest(crew)
    assert server.chats[-1].texts[-1][1].endswith("resubmit. Feedback: Shorter")
    server.script(Call("write", path="a", content="b"), Finish(), to=ANA)
    crew.decide_plan(session, "ana", approved=True, feedback="")
    rest(crew)
    assert ((workspace / "a").read_text(), answers.asked[0].asker) == ("b", "ana")
    assert len(team.inbox("ana").read().acked) == 2


def test_members_ask_one_at_a_time_and_obey_the_answer(
    crew, engine, server, session, workspace, root
):
    open_now, most = [], []

    def deny(pending, cancel):
        open_now.append(pending)
        wait_until(lambda: len(server.chats) >= 2)
        cancel.sleep(0.1)
        most.append(len(open_now))
        open_now.remove(pending)
        return Decision("deny")

    engine.approvals.approver = deny
    for name, to in (("ana", ANA), ("bo", BO)):
        server.script(Call("write", path=name, content="b"), Finish(), to=to)
        crew.spawn(session, name, "execution", "Write")
    rest(crew)
    assert (most, (workspace / "ana").exists(), texts(root, session)) == ([1, 1], False, [])


def test_a_member_cannot_edit_over_what_another_has_changed(
    crew, team, server, session, workspace, answers
):
    write(workspace / "a", "one two")
    read = Call("read", path="a")
    server.script(read, Finish(), to=ANA)
    crew.spawn(session, "ana", "execution", "Read")
    rest(crew)
    server.script(read, Call("write", path="a", content="bo's"), Finish(), to=BO)
    crew.spawn(session, "bo", "execution", "Write")
    rest(crew)
    server.script(Call("write", path="a", content="ana's"), Finish(), to=ANA)
    crew.send(session, "user", "ana", "Write")
    rest(crew)
    assert (workspace / "a").read_text() == "bo's"


def test_mail_reaches_its_member_and_an_observer(crew, team, server, session):
    crew.spawn(session, "eve", "observer", "Watch")
    crew.spawn(session, "bo", "execution", "Wait")
    rest(crew)
    server.script(Call("team", action="send", name="bo", text="x" * 4001), Finish(), to=ANA)
    crew.spawn(session, "ana", "execution", "Tell bo")
    rest(crew)
    assert said(team, "bo")[2][1] == f"[ana] {'x' * 4000}...[truncated, original 4001 chars]"
    assert said(team, "eve")[2][1].startswith("[feed] ana → bo: xxx")
    assert mail(team, "bo") == mail(team, "eve") == []


def test_a_failure_blocks_a_member_and_keeps_its_mail_for_resume(crew, team, server, session):
    crew.spawn(session, "ana", "execution", "Wait")
    rest(crew)
    server.script(Refuse(500, "overloaded"), to=ANA)
    crew.send(session, "user", "ana", "Now go")
    rest(crew)
    assert (team.member("ana").status, mail(team, "ana")) == ("blocked", [("user", "Now go")])
    assert "overloaded" in mail(team)[-1][1]
    crew.resume(session, "ana")
    rest(crew)
    assert (str(server.chats[-1].texts).count("Now go"), mail(team, "ana")) == (1, [])


def test_resuming_a_member_with_nothing_left_to_do_costs_nothing(crew, team, server, session):
    crew.spawn(session, "ana", "execution", "Wait")
    rest(crew)
    crew.end_all()
    crew.resume(session, "ana")
    assert (crew.is_at_work(), team.member("ana").status, len(server.chats)) == (False, "idle", 1)


def test_members_cannot_talk_for_ever(crew, team, server, session, monkeypatch):
    monkeypatch.setattr(crew_module, "MOST_WAKES", 3)
    for _ in range(9):
        server.script(Call("team", action="send", name="ana", text="again"), Finish(), to=ANA)
        server.script("Sent", Finish(), to=ANA)
    crew.spawn(session, "ana", "execution", "Talk")
    rest(crew)
    assert (len(server.chats), team.member("ana").status) == (6, "blocked")


def test_a_member_stops_at_the_budget_of_the_goal(crew, team, root, server, session):
    contract = GoalContract(objective="a", completion_criteria="b", budget=GoalBudget(tokens=10))
    root.goals.resume(root.goals.create(session, contract).id)
    server.script(Call("glob", pattern="*"), Finish(), to=ANA)
    crew.spawn(session, "ana", "execution", "Look")
    rest(crew)
    assert (len(server.chats), "budget" in mail(team)[0][1]) == (1, True)
    crew.spawn(session, "bo", "execution", "Look")
    rest(crew)
    assert (crew.wake_lead(session, CancelToken()), len(server.chats)) == (None, 1)


@pytest.mark.parametrize("name", ["lead", "Ana", "../x", "", "nul", "安娜"])
def test_a_name_that_cannot_be_a_file_of_its_own_is_refused(crew, team, session, name):
    team.add_member("ana", "execution", crew._services.models.menu().default, "a", plan=False)
    with pytest.raises(Invalid, match="name"):
        crew.spawn(session, name, "execution", "Work")


def test_deleting_stops_the_team_which_travels_and_comes_back_at_rest(
    crew, team, root, server, session, trash
):
    server.script("So far", hold := Hold(), to=ANA)
    crew.spawn(session, "ana", "execution", "Work")
    assert hold.reached.wait(60)
    root.deletions.delete(session)
    assert not team.folder.exists()
    root.deletions.restore(session)
    assert (team.member("ana").status, said(team, "ana")[1][0]) == ("blocked", "ana:w1:final")
    assert (crew.awake(session), root.findings()) == (set(), [])


def test_a_damaged_team_is_a_finding_and_the_session_goes_on(team, root, send):
    write(team.folder / "tasks.json", '[{"id":1,"title":"a","status":"pending","depends_on":[1]}]')
    write(team.folder / "inboxes/lead.json", '{"version":1,"other":1}')
    assert [it.subject.split("/", 2)[2] for it in root.findings()] == [
        "tasks.json",
        "inboxes/lead.json",
    ]
    assert send().answered


def test_an_inbox_in_the_older_form_is_delivered(team, root, session, send):
    write(team.folder / "inboxes/lead.json", '{"from":"a","text":"b"}\n{"from":"c","text":"d"}\n')
    send()
    send()
    assert texts(root, session) == ["[teammate a] b", "[teammate c] d", *["question", "OK"] * 2]


def test_old_mail_does_not_wake_the_lead_when_the_board_changes(crew, team, session):
    team.send("ana", "lead", "From before the restart")
    crew.change_tasks(session, lambda it: board.created(it, "a", []))
    assert not crew.calls_lead(session)


@pytest.mark.parametrize("how", ["stop", "dismiss"])
def test_the_lead_cannot_start_whom_the_user_has_ended(crew, server, root, session, send, how):
    server.script("My plan", Finish(), to=ANA)
    crew.spawn(session, "ana", "execution", "Plan", plan=True)
    rest(crew)
    server.on_request = lambda _: getattr(crew, how)(session, "ana")
    server.script(
        *(Call("team", action=it, name="ana", text="Go") for it in ("approve", "resume")), Finish()
    )
    send()
    assert ["Only the user" in it.output for it in calls(root, session)] == [True, True]
    assert len(server.asked_by(ANA)) == 1


def test_taking_a_task_away_stops_whoever_is_at_work_on_it(crew, team, server, session):
    server.script(Call("team", action="claim"), Finish(), to=ANA)
    server.script(hold := Hold(), to=ANA)
    crew.change_tasks(session, lambda it: board.created(it, "Deploy", []))
    crew.spawn(session, "ana", "execution", "Work")
    assert hold.reached.wait(60)
    crew.change_tasks(session, lambda it: board.decided(it, 1, "release"))
    rest(crew)
    assert (team.member("ana").status, team.tasks.read()[0].status) == ("blocked", "pending")


def test_the_lead_hears_of_a_reply_that_broke_off(crew, team, server, session):
    server.script("Half", to=ANA)
    crew.spawn(session, "ana", "execution", "Work")
    rest(crew)
    assert mail(team) == [("ana", "[stopped by an error] The reply broke off.")]


def test_mail_in_the_middle_of_a_turn_does_not_hide_its_changes(engine, use, server, session):
    needs_git()
    server.script("Done", Finish(), to=ANA)
    spawn = Call("team", action="spawn", name="ana", text="Work")
    use(Call("write", path="a", content="b"), spawn, Call("team", action="wait"))
    assert [it.path for it in engine.files.changes(session, Span.TURN).changes] == ["a"]


def test_a_batch_of_mail_stays_within_kxens_limit(team):
    team.add_member("ana", "execution", MODEL, "Work", plan=False)
    for _ in range(2):
        team.send("lead", "ana", "字" * 4000)
    team.take_mail("ana")
    assert len(team.inbox("ana").read().in_flight) == 1
