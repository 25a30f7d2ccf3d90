"""These are the write protocols of sub-agents, and of calls that run side by side."""

from concurrent.futures import Future
from contextlib import contextmanager
from unittest import mock

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.sessions.built_in import BuiltInResponder
from kxen_desktop.engine.sessions.sub_agents import Delegating
from kxen_desktop.engine.turn import tool_round
from kxen_desktop.providers.calls import RawCall
from kxen_desktop.providers.events import CallDelta, Finished, TextDelta
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.sessions.endings import text_of
from kxen_desktop.store.sessions.fork import fork
from kxen_desktop.store.sessions.records import calls_in, new_message
from kxen_desktop.store.sessions.results import CallResult, CallStatus
from kxen_desktop.store.sessions.sub_agents import SubAgentBrief
from kxen_desktop.tools.interface import Arguments, Step, Tool
from tests.support.data import calls, connect, say, text_message
from tests.support.sweep import WORKSPACE, Protocol


@contextmanager
def asking_for(names, effects):
    """A model that makes these calls once, and a sub-agent that reads once."""

    def call(_, paid, on_event, *__):
        is_caller = any(it.name == "agent" for it in paid.request.tools)
        if any(it.calls for it in paid.request.turns):
            on_event(TextDelta("Done"))
        else:
            for at, name in enumerate(names if is_caller else ["read"]):
                arguments = '{"prompt": "Work"}' if name == "agent" else "{}"
                on_event(CallDelta(at, f"call_{at}", name, arguments))
        on_event(Finished(at_output_limit=False))

    def tool(name):
        step = Step(lambda: effects.append(name) or name)
        return Tool(name, "", Arguments, lambda *_: step, only_reads=True)

    with (
        mock.patch("kxen_desktop.engine.models.metering.Meter.call", call),
        mock.patch("kxen_desktop.tools.toolbox.TOOLS", (tool("read"), tool("grep"))),
        mock.patch.object(tool_round, "ThreadPoolExecutor", LastFirst),
    ):
        yield


class LastFirst:
    """In place of threads, this runs what it is given as late as it can, so that steps repeat."""

    def __init__(self, *_):
        self._waiting = []

    def __enter__(self):
        return self

    def submit(self, *work):
        self._waiting.append((future := Future(), work))
        return future

    def __exit__(self, *_):
        for future, (run, *arguments) in self._waiting:
            try:
                future.set_result(run(*arguments))
            except Exception as error:  # noqa: BLE001 (as a pool does)
                future.set_exception(error)


class CallsOfOneReply(Protocol):
    names, spare_syncs = (), 10

    def arrange(self, root):
        connect(root, "http://127.0.0.1:1")
        self.id = root.sessions.create(str(WORKSPACE)).id
        say(root, self.id, "Work")

    def act(self, root):
        self.effects, services = [], Engine(root).services
        services.side_plugins.clear()
        responder = BuiltInResponder(services, [lambda *it: Delegating.in_session(services, *it)])
        with asking_for(self.names, self.effects):
            closing = responder.answer(self.id, CancelToken())
        if text_of(closing) != "Done" or {it.status for it in calls(root, self.id)} != {"ok"}:
            raise Invalid("A write failed.")

    def state(self):
        return tuple(self.effects)

    def stored_calls(self, root, done):
        if root.recovery.finding(self.id):  # A torn line, as after any append.
            root.recovery.repair(self.id)
        stored = calls(root, self.id)
        assert [it.name for it in stored] in ([], list(self.names))
        assert not done or text_of(root.sessions.last_message(self.id)) == "Done"
        return stored


class CallsSideBySide(CallsOfOneReply):
    """Both are started before either ends, and the second ends first."""

    names = ("read", "grep")

    def check(self, root, done):
        statuses = {it.name: it.status for it in self.stored_calls(root, done)}
        for name in self.names:
            if name in self.effects:
                assert statuses.get(name) in (CallStatus.OK, CallStatus.UNKNOWN)
            else:
                assert statuses.get(name) is not CallStatus.OK
        assert not done or set(statuses.values()) == {CallStatus.OK}


class SubAgentWorks(CallsOfOneReply):
    names = ("agent",)

    def check(self, root, done):
        call = next(iter(self.stored_calls(root, done)), None)
        steps = call and root.sub_agents.reader(self.id, call.sub_agent_id).read()
        inner = [it.status for each in steps.messages for it in calls_in(each)] if steps else []
        if self.effects:
            assert inner in ([CallStatus.OK], [CallStatus.UNKNOWN])
            assert call.status is not CallStatus.NOT_RUN
        if done or (call and call.status is CallStatus.OK):
            assert steps
            assert steps.closing
            assert (call.output, text_of(steps.closing), inner) == ("Done", "Done", [CallStatus.OK])
        root.check()
        assert {it.kind for it in root.findings()} <= {"unknown", "backup"}


class ForkWithSubAgent(Protocol):
    spare_syncs = 2

    def arrange(self, root):
        self.id = root.sessions.create(str(WORKSPACE)).id
        brief = SubAgentBrief(name="a", role="r", tools=[], task=text_message(self.id, "Work"))
        with root.sub_agents.working("agent_1", brief) as journal:
            journal.close(text_message(self.id, "Done", "assistant"))
        call = tool_round.not_run(RawCall(0, "call_1", "agent", "{}"))
        call = call.with_result(CallResult("Done"), sub_agent_id="agent_1")
        root.sessions.append(message := new_message(self.id, "assistant", [call]))
        self.point = message.id

    def act(self, root):
        fork(root.sessions, self.id, self.point, branch_id="ses_branch")

    def check(self, root, done):
        steps = root.sub_agents.reader("ses_branch", "agent_1").read()
        if done or root.fs.stamp(root.sessions.paths("ses_branch").meta):
            assert [it.sub_agent_id for it in calls(root, "ses_branch")] == ["agent_1"]
            assert steps
            assert list(map(text_of, steps.messages)) == ["Work", "Done"]
        else:
            assert steps is None


PROTOCOLS = [CallsSideBySide, SubAgentWorks, ForkWithSubAgent]
