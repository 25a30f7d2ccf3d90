"""Any mix of work and power cuts leaves what a plain dictionary would hold."""

import copy
import itertools
from contextlib import suppress
from dataclasses import dataclass, field

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from kxen_desktop.store.sessions.fork import fork
from kxen_desktop.store.sessions.prompt import Prompt
from tests.support.crash_fs import TRASH, CrashFS, PowerLoss
from tests.support.data import MODEL, say, texts
from tests.support.protocols import deliver, troubles
from tests.support.sweep import WORKSPACE, started

PICK = st.integers(0, 99)
CUT = st.none() | st.tuples(st.integers(0, 12) | st.integers(0, 110), PICK)


@dataclass(order=True)
class Expected:
    said: list = field(default_factory=list)
    waiting: list = field(default_factory=list)
    calls: int = 0
    is_live: bool = True


class Sessions(RuleBasedStateMachine):
    @initialize()
    def start(self):
        self.root = started(CrashFS({WORKSPACE: None, TRASH: None}))
        self.model = {self.root.sessions.create(str(WORKSPACE)).id: Expected()}
        self.words = (f"text {number}" for number in itertools.count())

    def ids(self, live=True):
        return [name for name, it in self.model.items() if it.is_live == live]

    def pick(self, number, live=True):
        return self.ids(live)[number % len(self.ids(live))]

    def perform(self, cut, act, change):
        """After a cut the change is whole or absent; without one it is whole."""
        fs, wanted = self.root.fs, copy.deepcopy(self.model)
        change(wanted)
        fs.crash_at = cut and len(fs.steps) + cut[0]
        with suppress(PowerLoss):
            act()
        fs.crash_at = None
        if cut:
            disks = list(fs.possible_disks())
            self.root = started(CrashFS(disks[cut[1] % len(disks)]))
            for finding in troubles(self.root):
                self.root.recovery.repair(finding.subject)
        allowed = [wanted, self.model] if fs.crashed else [wanted]
        seen = self.observe()
        assert sorted(seen.values()) in [sorted(it.values()) for it in allowed]
        assert not troubles(self.root)
        self.model = seen

    def observe(self):
        root = self.root
        live = [meta.id for meta in root.sessions.catalog().sessions]
        seen = {}
        for name in dict.fromkeys([*self.model, *live]):
            spent = root.deleted_spending.by_session().get(name) or root.usage.ledger.entry(name)
            calls = spent.unmetered_calls + spent.input
            if name in live:
                said = texts(root, name)
                waiting = [it.text for it in root.queues.read(name).items if it.text not in said]
                seen[name] = Expected(said, waiting, calls)
            else:
                assert name in [it.session_id for it in root.deletions.in_trash()]
                seen[name] = Expected(self.model[name].said, self.model[name].waiting, calls, False)
        return seen

    @rule(cut=CUT)
    def create(self, cut):
        self.perform(
            cut, lambda: self.root.sessions.create("/p"), lambda it: it.update(new=Expected())
        )

    @precondition(ids)
    @rule(number=PICK, cut=CUT)
    def append(self, number, cut):
        name, text = self.pick(number), next(self.words)
        self.perform(cut, lambda: say(self.root, name, text), lambda it: it[name].said.append(text))

    @precondition(ids)
    @rule(number=PICK, cut=CUT)
    def branch(self, number, cut):
        name = self.pick(number)
        if last := self.root.sessions.last_message(name):
            self.perform(
                cut,
                lambda: fork(self.root.sessions, name, last.id),
                lambda it: it.update(new=Expected(it[name].said)),
            )

    @precondition(ids)
    @rule(number=PICK, cut=CUT)
    def enqueue(self, number, cut):
        name, text = self.pick(number), next(self.words)
        self.perform(
            cut,
            lambda: self.root.queues.enqueue(name, Prompt(text)),
            lambda it: it[name].waiting.append(text),
        )

    @precondition(ids)
    @rule(number=PICK, cut=CUT)
    def deliver(self, number, cut):
        name = self.pick(number)
        head = self.root.queues.read(name).items[:1]

        def change(model):
            if head and head[0].text in model[name].waiting:
                model[name].said.append(model[name].waiting.pop(0))

        self.perform(cut, lambda: deliver(self.root, name), change)
        self.root.fs._locks.clear()  # The run that was handed out has ended.

    @precondition(ids)
    @rule(number=PICK, cut=CUT)
    def pay(self, number, cut):
        name, usage = self.pick(number), self.root.usage
        self.perform(
            cut,
            lambda: usage.settle(usage.report(usage.start(usage.prepare(name, MODEL)), 1, 0)),
            lambda it: setattr(it[name], "calls", it[name].calls + 1),
        )

    @precondition(ids)
    @rule(number=PICK, cut=CUT)
    def delete(self, number, cut):
        name = self.pick(number)
        self.perform(
            cut,
            lambda: self.root.deletions.delete(name),
            lambda it: setattr(it[name], "is_live", False),
        )

    @precondition(lambda self: self.ids(live=False))
    @rule(number=PICK, cut=CUT)
    def restore(self, number, cut):
        name = self.pick(number, live=False)
        self.perform(
            cut,
            lambda: self.root.deletions.restore(name),
            lambda it: setattr(it[name], "is_live", True),
        )


TestSessions = Sessions.TestCase
TestSessions.settings = settings(max_examples=40, stateful_step_count=20)
