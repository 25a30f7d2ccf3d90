"""The real app, worked at random until it is killed: afternoon.py SEED

It prints each message as it shows it, and `ready` once it has started and is about to act.
"""

import os
import random
import sys
from functools import partial
from uuid import uuid4

from PySide6.QtCore import QTimer

from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.goals.records import GoalBudget, GoalContract
from kxen_desktop.store.sessions.events import MessageAppended
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.ui.application import run_application
from tests.support.data import content_of


class User:
    def __init__(self, window, context):
        self.window, self.context, self.engine = window, context, context.engine
        self.chance = random.Random(sys.argv[1])
        self.timer = QTimer(window, interval=60)
        self.timer.timeout.connect(self.act)
        context.changed.connect(self.note)
        context.tasks.when_idle(self.begin)

    def begin(self):
        print("ready", flush=True)
        sys.stdin.readline()
        self.sessions = sorted(
            it.id for it in self.window.sessions.metas.values() if not it.parent_id
        )
        self.timer.start()

    def note(self, change):
        if isinstance(change, MessageAppended):
            print("shown", content_of(change.message), flush=True)

    def act(self):
        for pending in self.window.runs.approvals.values():
            pending.answer(Decision("allow"))
        weighed = {
            self.say: 5,
            self.look: 2,
            self.resume: 2,
            self.stop: 1,
            self.goal: 1,
            self.rewind: 1,
            self.bot: 1,
            self.rest: 12,
        }
        self.chance.choices(list(weighed), list(weighed.values()))[0](
            self.chance.choice(self.sessions)
        )

    def quietly(self, work, done=None):
        self.context.tasks.save(work, done=done, failed=lambda _: None)

    def say(self, session):
        text = f"{self.chance.choice(['chat', 'work', 'work', 'team', 'script'])} {uuid4().hex}"
        self.context.driver.submit(
            session, partial(Prompt, text), lambda: print("sent", text.split()[1], flush=True)
        )

    def look(self, session):
        self.window.open_session(session)

    def resume(self, session):
        self.context.driver.resume_queue(session)
        crew = self.engine.crew()
        self.quietly(
            lambda: [crew.resume(session, it.name) for it in crew.team(session).members[-1:]]
        )

    def stop(self, session):
        self.context.driver.stop(session)

    def goal(self, session):
        goals, contract = (
            self.engine.root.goals,
            GoalContract(objective="a", completion_criteria="b", budget=GoalBudget(turns=2)),
        )
        self.quietly(
            lambda: goals.create(session, contract),
            lambda it: self.context.driver.pursue_goal(session, it.id),
        )

    def rewind(self, session):
        def rewind():
            prompts = (
                it for it in self.engine.root.sessions.backwards(session) if it.role == "user"
            )
            if prompt := next(prompts, None):
                preview = self.engine.files.preview(session, prompt.id)
                self.engine.files.rewind(session, prompt.id, preview.files)

        self.context.tasks.run(rewind, failed=lambda _: None)

    def bot(self, _):
        bots = self.engine.bots()
        self.quietly(lambda: [bots.resume(it.id) for it in bots.store.open_runs()])
        self.quietly(lambda: bots.start("bot_a", f"fetch {uuid4().hex}"))

    def rest(self, _):
        pass


users = []
sys.exit(
    run_application(Layout.locate(os.environ), None, on_open=lambda *it: users.append(User(*it)))
)
