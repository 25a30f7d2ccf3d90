"""These are the write protocols of hosted agents."""

from acp import schema

from kxen_desktop.engine.events import CallsChanged
from kxen_desktop.engine.hosting.recorder import Recorder
from kxen_desktop.engine.turn.journal import RoundNotKept
from kxen_desktop.store.hosting.agents import as_model
from kxen_desktop.store.mirrors import MirroredSource
from kxen_desktop.store.sessions.endings import Ending, text_of
from kxen_desktop.store.sessions.results import CUT_OFF_CALL, CallStatus
from tests.support.data import calls, say
from tests.support.sweep import WORKSPACE, Protocol


class HostedTurn(Protocol):
    """The agent speaks while a call runs, and a second round follows."""

    spare_syncs = 8

    def arrange(self, root):
        self.id = root.sessions.create(str(WORKSPACE)).id
        say(root, self.id, "Work")

    def act(self, root):
        self.shown = {}

        def see(change):
            if isinstance(change, CallsChanged):
                self.shown |= {it.id: it.status for it in change.calls}

        def update(call_id, status):
            fields = {"toolCallId": call_id, "title": "ls", "status": status}
            recorder.update_call(schema.ToolCallUpdate.model_validate(fields))

        root.feed.subscribe(see)
        recorder = Recorder(root, self.id, str(WORKSPACE), as_model("a"))
        try:
            update("one", "pending")
            recorder.say(text="Meanwhile")
            update("one", "completed")
            recorder.say(text="Done")
            recorder.close(Ending(), CUT_OFF_CALL, None)
        except RoundNotKept as failure:
            raise failure.cause from None

    def state(self):
        return tuple(self.shown.items())

    def check(self, root, done):
        if root.recovery.finding(self.id):  # A torn line, as after any append.
            root.recovery.repair(self.id)
        stored = [it.status for it in calls(root, self.id)]
        allowed = {None: [[], [CallStatus.UNKNOWN]], CallStatus.OK: [[CallStatus.OK]]}
        assert stored in allowed.get(self.shown.get("one"), [[CallStatus.UNKNOWN], [CallStatus.OK]])
        assert not done or text_of(root.sessions.last_message(self.id)) == "Done"


class AddAgent(Protocol):
    def act(self, root):
        root.hosted_agents.add("a", "a acp", {"A_KEY": "hunter22"})

    def check(self, root, done):
        added = [it.env for it in root.hosted_agents.all()]
        assert added == [{"A_KEY": "hunter22"}] or not (added or done)


class PlaceWithAgent(Protocol):
    def arrange(self, root):
        self.id = root.sessions.create(str(WORKSPACE)).id

    def act(self, root):
        root.places.note_hosted("theirs")
        root.places.set(self.id, "a", agent_session="theirs")

    def check(self, root, done):
        if root.places.of(self.id, "a").agent_session or done:
            assert root.places.of(self.id, "a").agent_session in root.places.ever_hosted()


class FollowHistory(Protocol):
    def act(self, root):
        root.mirrors.follow("codex", MirroredSource(path="/theirs"))

    def check(self, root, done):
        assert list(root.mirrors.read().sources) in ([["codex"]] if done else [[], ["codex"]])


PROTOCOLS = [FollowHistory, HostedTurn, AddAgent, PlaceWithAgent]
