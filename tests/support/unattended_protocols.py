"""The write protocols of goals, schedules and `kxen-agent`, for the crash sweep."""

from contextlib import contextmanager, suppress
from unittest import mock

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.agent.drafting import parse_definition
from kxen_desktop.engine.agent.runner import Runner
from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.goals.grading import Grader
from kxen_desktop.providers.events import CallDelta, Finished, TextDelta, UsageReport
from kxen_desktop.store.agent.definition import Policy
from kxen_desktop.store.agent.records import Binding
from kxen_desktop.store.agent.root import AgentRoot, agent_layout
from kxen_desktop.store.agent.store import read_bundle
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.goals.records import GoalContract
from kxen_desktop.tools.interface import Arguments, Step, Tool
from tests.support.agent import DEFINITION
from tests.support.data import MODEL, SAMPLES, calls, connect, in_trend, spent, texts
from tests.support.sweep import WORKSPACE, Protocol

EVIDENCE = "ran pytest: 12 passed in 0.4s"


@contextmanager
def answering(stream):
    with (
        mock.patch("kxen_desktop.engine.models.metering.ModelClient") as client,
        mock.patch("kxen_desktop.providers.kept_client.ModelClient", client),
    ):
        client.return_value.stream = stream
        yield


class GradeGoal(Protocol):
    spare_syncs = 10

    def arrange(self, root):
        connect(root, "http://127.0.0.1:1")
        self.session = root.sessions.create(str(WORKSPACE))
        goal = root.goals.create(
            self.session.id, GoalContract(objective="a", completion_criteria="b")
        )
        self.goal_id = root.goals.resume(goal.id).id

    def grade(self, root, on_request):
        def stream(_):
            on_request()
            yield TextDelta('[{"index": 1, "pass": true, "reason": "c"}]')
            yield UsageReport(10, 5, final=True)
            yield Finished(at_output_limit=False)

        services = Engine(root).services
        with answering(stream):
            Grader(services).grade(self.goal_id, self.session, EVIDENCE, CancelToken(), print)

    def act(self, root):
        self.has_left = False
        self.grade(root, lambda: setattr(self, "has_left", True))

    def state(self):
        return self.has_left

    def check(self, root, done):
        assert in_trend(root) == spent(root)
        goal, counted = root.goals.get(self.goal_id), spent(root)
        unknown = goal.unmetered_calls + goal.acknowledged_unmetered_calls
        assert (goal.tokens_used, unknown) == (counted[0] + counted[1], counted[2])
        assert bool(goal.tokens_held_back) == bool(goal.acknowledged_unmetered_calls)
        assert counted in [(10, 5, 0), (0, 0, 1)] + [(0, 0, 0)] * (not self.has_left)
        assert goal.status == "complete" or not done
        assert len(root.findings()) == (goal.status == "blocked") == goal.grading_is_unknown
        repeated = []
        with suppress(Invalid):
            self.grade(root, lambda: repeated.append(True))
        assert not (repeated and self.has_left), "what was paid for is never sent again"


class Dispatch(Protocol):
    spare_syncs = 0
    LATER = 2**41

    def arrange(self, root):
        self.id = root.sessions.create(str(WORKSPACE)).id
        root.schedules.save(self.id, "0 9 * * *", "a", once=True)

    def act(self, root):
        if not Engine(root).scheduler.tick(self.LATER):
            raise Invalid("It is tried again at the next tick.")

    def check(self, root, done):
        assert not (done and root.schedules.read())
        engine = Engine(root)
        for _ in range(2):  # The user may resume before the next tick, or after it.
            engine.outbox.resume(self.id)
            if run := engine.outbox.deliver_next(self.id, CancelToken()):
                run.lock.release()
            engine.scheduler.tick(self.LATER)
        assert (len(texts(root, self.id)), root.schedules.read()) == (1, [])
        assert not root.queues.read(self.id).items


def state_root(root):
    return AgentRoot(agent_layout(root.layout, None, {}), root.fs)


class RemoveSchedule(Protocol):
    """Its firing waits in the queue."""

    spare_syncs = 1  # A firing that comes back is dropped when its turn comes.

    def arrange(self, root):
        self.id = root.sessions.create(str(WORKSPACE)).id
        self.job_id = root.schedules.save(self.id, "0 9 * * *", "a", once=False)
        Engine(root).scheduler.tick(Dispatch.LATER)

    def act(self, root):
        Engine(root).edits.unattended.remove_schedule(self.job_id)

    def check(self, root, done):
        if done or not root.schedules.read():
            outbox = Engine(root).outbox
            outbox.resume(self.id)
            assert outbox.deliver_next(self.id, CancelToken()) is None
            assert (root.schedules.read(), root.queues.read(self.id).items) == ([], [])


class InStateRoot(Protocol):
    def restart(self, fs):
        state_root(root := super().restart(fs)).recover()
        return root


class AgentRun(InStateRoot):
    """A model that asks for one side effect unless it sees a result. It is resumed to its end."""

    spare_syncs = 20

    def arrange(self, root):
        connect(root, "http://127.0.0.1:1")
        state_root(root).make()

    @contextmanager
    def runner(self, root, effects):
        def call(_, paid, on_event, *__):  # Paying has a protocol of its own.
            has_result = any(it.calls for it in paid.request.turns)
            asks = CallDelta(0, f"call_{len(effects)}", "read", "{}")
            on_event(TextDelta("Done") if has_result else asks)
            on_event(Finished(at_output_limit=False))

        tool = Tool("read", "", Arguments, lambda *_: Step(lambda: effects.append(1) or "ok"))
        bound = Binding(root=str(WORKSPACE), identity="a")
        with (
            mock.patch("kxen_desktop.engine.models.metering.Meter.call", call),
            mock.patch("kxen_desktop.tools.toolbox.TOOLS", (tool,)),
            mock.patch("kxen_desktop.engine.agent.runner.capture", return_value=bound),
        ):
            yield Runner(state_root(root), Policy(), lambda _: None, CancelToken())

    def act(self, root):
        self.effects = []
        with self.runner(root, self.effects) as runner:
            if runner.start("task", parse_definition(DEFINITION), WORKSPACE).status != "completed":
                raise Invalid("A write failed.")

    def state(self):
        return len(self.effects)

    def check(self, root, done):
        state, effects = state_root(root), list(self.effects)
        if not (sessions := state.agent.all()):
            assert (done, effects) == (False, [])
            return
        (session_id,), (run_id,) = [it.sessionId for it in sessions], sessions[0].runIds
        assert state.agent.run(session_id, run_id).settled or not done
        for finding in root.agent_runs.findings():
            finding.remedies[0].run()
        with self.runner(root, effects) as runner:
            if not state.agent.run(session_id, run_id).settled:
                runner.resume(session_id, None, WORKSPACE, may_move=False)
        run = state.agent.run(session_id, run_id)
        assert (run.settled, len(effects) <= 1) == (True, True)
        said = [it.id.removeprefix(run_id) for it in state.sessions.messages(session_id)]
        assert (said[0], said[-1] == "_final") == ("_input", run.status == "completed")
        assert len(calls(state, session_id)) == len(state.agent.journal(run).operations)


class LongAgentRun(AgentRun):
    """Its settled operations are moved out of `tools.json`, and back when it ends."""

    spare_syncs = 21

    @contextmanager
    def runner(self, root, effects):
        with (
            mock.patch("kxen_desktop.store.agent.store._MOST_SETTLED_BYTES", 0),
            super().runner(root, effects) as runner,
        ):
            yield runner


class AgentPaidCall(InStateRoot):
    spare_syncs = 3

    def arrange(self, root):
        (state := state_root(root)).make()
        root.storage.save(state.agent.run_folder("ses_a", "run_a") / "tools.lock", b"")

    def act(self, root):
        self.has_left, usage = False, state_root(root).usage
        usage.run_id, self.had_error = "run_a", bool(root.fs.fail_at)
        attempt = usage.start(usage.prepare("ses_a", MODEL))
        self.has_left = True
        usage.settle(usage.report(attempt, 10, 5))

    def state(self):
        return self.has_left

    def check(self, root, done):
        state = state_root(root)
        assert spent(state) in ((0, 0, 1), (10, 5, 0) if self.has_left else (0, 0, 0))
        assert spent(state) == (10, 5, 0) or not done or self.had_error
        assert (state.usage.attempts(), state.usage.findings(), spent(root)) == ([], [], (0, 0, 0))
        assert len(state.usage.calls.all()) == any(spent(state))
        assert in_trend(root) == spent(state)


class ImportBundle(InStateRoot):
    spare_syncs = 8
    BOUND = Binding(root=str(WORKSPACE), identity="a")

    def arrange(self, root):
        (sample,) = SAMPLES.glob("export/*.agent-bundle.json")
        root.storage.save(WORKSPACE / "bundle", sample.read_bytes())
        self.bundle = read_bundle(root.storage, WORKSPACE / "bundle")
        state_root(root).make()

    def act(self, root):
        state_root(root).agent.take_in(self.bundle, self.BOUND)

    def check(self, root, done):
        store = state_root(root).agent
        if not store.all():
            assert not done
            store.take_in(self.bundle, self.BOUND)
        again = store.bundle(self.bundle.session.id)
        assert (again.messages, again.runs) == (self.bundle.messages, self.bundle.runs)


PROTOCOLS = [
    GradeGoal,
    Dispatch,
    RemoveSchedule,
    AgentRun,
    LongAgentRun,
    AgentPaidCall,
    ImportBundle,
]
