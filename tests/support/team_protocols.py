"""The write protocols of teams and workflows, for the crash sweep."""

from contextlib import contextmanager
from unittest import mock

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.core import Engine
from kxen_desktop.providers.events import CallDelta, Finished, TextDelta
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.sessions.endings import text_of
from kxen_desktop.store.workflows.store import Progress
from kxen_desktop.tools.interface import Arguments, Step, Tool
from kxen_desktop.tools.javascript.script import ScriptMessage
from tests.support.data import MODEL, connect, texts
from tests.support.sweep import WORKSPACE, Protocol


@contextmanager
def with_one_effect(effects, name="read"):
    """A model that asks for a side effect unless it sees a result. Paying is swept by itself."""

    def call(_, paid, on_event, *__):
        has_result = any(it.calls for it in paid.request.turns)
        on_event(TextDelta("Done") if has_result else CallDelta(0, "call_1", name, "{}"))
        on_event(Finished(at_output_limit=False))

    tool = Tool(name, "", Arguments, lambda *_: Step(lambda: effects.append(1) or "ok"))
    with (
        mock.patch("kxen_desktop.engine.models.metering.Meter.call", call),
        mock.patch("kxen_desktop.tools.toolbox.TOOLS", (tool,)),
        mock.patch("kxen_desktop.store.checkpoints.shadow.Shadow.checkpoint"),  # It needs git.
    ):
        yield


class InTeam(Protocol):
    plans = False

    def arrange(self, root):
        connect(root, "http://127.0.0.1:1")
        self.id = root.sessions.create(str(WORKSPACE)).id
        team = root.teams().of(self.id)
        team.add_member("ana", "execution", MODEL, "Work", plan=self.plans)
        team.set("ana", status="blocked")
        self.furnish(team)


class MemberWakes(InTeam):
    """From its mail, through a tool call, to its report. It is resumed to its end."""

    spare_syncs = 10

    def furnish(self, team):
        team.send("user", "ana", "the mail")

    def resume(self, root, effects):
        engine, waiting = Engine(root), []
        engine.background.runner = waiting.append
        with with_one_effect(effects):
            engine.crew().resume(self.id, "ana")
            while waiting:
                waiting.pop()()

    def act(self, root):
        self.effects = []
        self.resume(root, self.effects)
        if root.teams().of(self.id).member("ana").status != "idle" or self.is_unfinished(root):
            raise Invalid("A write failed.")

    def is_unfinished(self, root):
        return bool(root.teams().of(self.id).inbox("ana").read().waiting)

    def state(self):
        return len(self.effects)

    def check(self, root, done):
        team, effects = root.teams().of(self.id), list(self.effects)
        assert team.member("ana").status == "blocked"
        assert not (done and self.is_unfinished(root))
        stored = [it for each in team.history("ana").read() for it in each.parts]
        is_unknown = any("UNKNOWN" in getattr(it, "output", "") for it in stored)
        assert [it.kind for it in root.findings()] == ["unknown"] * is_unknown
        self.resume(root, effects)
        said = list(map(text_of, team.history("ana").read()))
        assert (said.count("[user] the mail"), len(effects) <= 1) == (1, True)
        assert [it.text for it in team.inbox("lead").read().waiting].count("Done") == 1
        assert not self.is_unfinished(root)


class MailToLead(InTeam):
    spare_syncs = 2

    def furnish(self, team):
        team.send("ana", "lead", "the report")

    def act(self, root):
        root.teams().of(self.id).deliver_to_lead()

    def check(self, root, done):
        if root.recovery.finding(self.id):  # A torn line, as after any append.
            root.recovery.repair(self.id)
        assert not (root.teams().of(self.id).deliver_to_lead() and done)
        assert texts(root, self.id) == ["[teammate ana] the report"]


class PlanVerdict(InTeam):
    plans, spare_syncs = True, 2

    def furnish(self, team):
        team.tell("ana", "ana:w1:u", "Work")

    def act(self, root):
        root.teams().of(self.id).decide_plan("ana", approved=True, feedback="")

    def check(self, root, done):
        member = (team := root.teams().of(self.id)).member("ana")
        assert (member.status, member.pending_verdict) == ("blocked", None)
        assert len(team.inbox("ana").read().queued) == member.approved >= done


class OneToolCall:
    """In place of the child process, which a thousand disks could not each afford."""

    def __init__(self, *_):
        self.to_say = [ScriptMessage("idle", ""), ScriptMessage("tool", "{}", "read")]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def answer(self, call, text, *, failed=False):
        self.to_say.append(ScriptMessage("result", text))

    def next(self, cancel):
        return self.to_say.pop()


class AtOnce(OneToolCall):
    def submit(self, work, *arguments):
        work(*arguments)
        return mock.Mock()


class WorkflowCall(Protocol):
    spare_syncs = 11

    def arrange(self, root):
        self.id = root.sessions.create(str(WORKSPACE)).id

    def run(self, root, effects):
        progress = Progress(run_id="a", name="", script="b")
        with (
            with_one_effect(effects),
            mock.patch("kxen_desktop.engine.workflows.execution.Script", OneToolCall),
            mock.patch("kxen_desktop.engine.workflows.execution.ThreadPoolExecutor", AtOnce),
        ):
            return Engine(root).workflows().run_alone(self.id, progress, CancelToken())[0]

    def act(self, root):
        self.effects = []
        if self.run(root, self.effects) != "ok":
            raise Invalid("A write failed.")

    def state(self):
        return len(self.effects)

    def check(self, root, done):
        effects, findings = list(self.effects), [it.kind for it in root.findings()]
        result = self.run(root, effects)
        assert (result == "ok" and not findings) or ("UNKNOWN" in result and not done)
        assert findings == ["unknown"] * (result != "ok")
        assert len(effects) == 1 or (not effects and findings)


PROTOCOLS = [MemberWakes, MailToLead, PlanVerdict, WorkflowCall]
