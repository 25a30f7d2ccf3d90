"""The write protocols of bots, for the crash sweep."""

from contextlib import contextmanager

from kxen_desktop.engine.bots.failures import keeps_failing
from kxen_desktop.engine.bots.queueing import spec_of
from kxen_desktop.engine.core import Engine
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.bots.memory import remember
from kxen_desktop.store.bots.run import BotRunUsage, Failed, Queued, RunStarted, Trigger
from kxen_desktop.store.bots.values import OWNER, Ref, Text, in_words
from tests.support.bots import definition, plan, published
from tests.support.data import connect
from tests.support.sweep import Protocol
from tests.support.team_protocols import with_one_effect

SOURCE = Ref(kind="bot", id="bot_a")


def repaired(root):
    """A last line that was never acknowledged may be torn. Nothing else may be wrong."""
    for finding in root.findings():
        if finding.kind == "damaged":
            finding.remedies[0].run()
    root.bots.recover()
    for kind in ("definitions", "runs", "routines", "conversations", "memory"):
        folder = root.layout / "bots" / kind
        assert all(root.fs.stamp(folder / it / "events.jsonl") for it in root.fs.names(folder))
    assert {it.kind for it in root.findings()} <= {"backup", "unknown"}
    return root.bots()


@contextmanager
def runtime(root, effects=None):
    """With `effects`, the runs that it starts are run as the block ends."""
    engine, waiting = Engine(root), []
    engine.background.runner = waiting.append
    with with_one_effect(effects, "webfetch"):
        yield engine.bots()
        while waiting and effects is not None:
            waiting.pop()()


class AppendEvents(Protocol):
    """A stream's first batch, and a later one."""

    spare_syncs = 2

    def act(self, root):
        self.saved = 0
        for text in "ab":
            remember(root.bots().memories["bot_a"], OWNER, "fact", text, SOURCE, 9)
            self.saved += 1

    def state(self):
        return self.saved

    def check(self, root, done):
        kept = "".join(it.content for it in repaired(root).memories["bot_a"].read().items.values())
        assert kept in ("ab"[: self.saved], "ab"[: self.saved + 1])


class RepairStream(Protocol):
    spare_syncs = 0

    def arrange(self, root):
        remember(stream := root.bots().memories["bot_a"], OWNER, "fact", "a", SOURCE, 9)
        root.fs.append(stream.path, b'{"torn')

    def act(self, root):
        root.bots().memories["bot_a"]._repair()

    def check(self, root, done):
        kinds = [it.kind for it in root.findings()]
        backups = [it.evidence.path for it in root.findings() if it.kind == "backup"]
        assert all(root.fs.read(it).endswith(b"torn") for it in backups)
        assert kinds == ["backup"] or ("damaged" in kinds and not done)
        assert len(repaired(root).memories["bot_a"].read().items) == 1


class KeepArtifact(Protocol):
    """It is left, and then trashed."""

    spare_syncs = 0

    def act(self, root):
        self.is_kept = False
        root.bots().artifacts.add("a", SOURCE, "a.md", "text/plain", b"text", [])
        self.is_kept = True
        root.bots().artifacts.set_trashed("a", True)

    def state(self):
        return self.is_kept

    def check(self, root, done):
        artifacts = root.bots().artifacts
        assert artifacts.all(trashed=True) or not done
        if artifacts.all(trashed=True) and not artifacts.all():
            artifacts.set_trashed("a", False)
        assert [artifacts.read(it.artifact_id) for it in artifacts.all()] in (
            [b"text"],
            [b"text"] * self.is_kept,
        )


class WithBot(Protocol):
    def arrange(self, root):
        connect(root, "http://127.0.0.1:1")
        published(Engine(root).bots(), bot_id="bot_a", capabilities=["webfetch"])
        self.furnish(Engine(root).bots())

    def furnish(self, bots):
        pass


class RunOfBot(WithBot):
    """It is resumed to its end, unless its tool is in doubt."""

    spare_syncs = 9

    def act(self, root):
        self.effects = []
        with runtime(root, self.effects) as bots:
            run_id = bots.start("bot_a", "Go")
        if bots.store.runs.get(run_id).status != "completed" or root.findings():
            raise Invalid("A write failed.")

    def state(self):
        return len(self.effects)

    def check(self, root, done):
        effects, runs = list(self.effects), repaired(root).runs
        assert [it.status for it in runs.all()] == ["completed"] or not done
        with runtime(root, effects) as bots:
            for run in bots.store.open_runs():
                bots.resume(run.id)
        status = [it.status for it in runs.all()]
        assert (status, effects) in (([], []), (["completed"], [1])) or status in (
            ["blocked"],
            ["failed"],
        )
        assert (len(effects) <= 1, len(root.bots().registry.read().open)) == (
            True,
            status == ["blocked"],
        )


class FireRoutine(WithBot):
    spare_syncs = 3

    def furnish(self, bots):
        self.id = bots.routines.save(plan("bot_a"))
        self.due = bots.store.routines.get(self.id).next_at_ms

    def act(self, root):
        with runtime(root) as bots:
            bots.tick(self.due)
        if not bots.is_at_work:
            raise Invalid("It is tried again at the next tick.")

    def check(self, root, done):
        store = repaired(root)
        was_recorded = bool(store.routines.get(self.id).occurrences)
        with runtime(root) as bots:
            bots.tick(self.due)
        assert (bots.is_at_work, was_recorded or not done) == (not was_recorded, True)
        ((run,), (occurrence,)) = store.runs.all(), store.routines.get(self.id).occurrences.values()
        assert occurrence.run_id == run.id


class DeliverToBot(WithBot):
    """From the owner's message to its run, and from that run's end to its result."""

    spare_syncs = 5

    def furnish(self, bots):
        self.id = bots.talks.own_of("bot_a")

    def finish(self, bots):
        for run in bots.store.open_runs():
            bots._working.clear()
            bots.cancel(run.id)

    def act(self, root):
        with runtime(root) as bots:
            with bots.acting():
                bots.talks.say(self.id, "Go")
            self.finish(bots)
        if len(bots.store.conversations.get(self.id).messages) < 2 or root.findings():
            raise Invalid("A write failed.")

    def check(self, root, done):
        store = repaired(root)
        assert len(store.conversations.get(self.id).messages) == 2 or not done
        with runtime(root) as bots:
            bots.settle()
            assert not bots.is_at_work, "nothing runs unasked"
            self.finish(bots)
        said = [
            in_words(it.parts)[:10] for it in store.conversations.get(self.id).messages.values()
        ]
        assert (said, len(store.runs.all())) in (([], 0), (["Go", "[canceled]"], 1))


class PublishBot(Protocol):
    spare_syncs = 1

    def arrange(self, root):
        connect(root, "http://127.0.0.1:1")
        with runtime(root, []) as bots:
            bots.publishing.save_draft("bot_a", definition())
            self.hash = bots.store.bots.get("bot_a").draft.content_hash
            bots.start_test("bot_a", self.hash, "Go")

    def act(self, root):
        Engine(root).bots().publishing.publish("bot_a", self.hash, {"It names the risks": True})

    def check(self, root, done):
        store = repaired(root)
        if store.bots.get("bot_a").draft:
            assert not done
            self.act(root)
        assert len(store.bots.get("bot_a").revisions) == 1
        assert [it.report and it.report.publish_eligible for it in store.builders.all()] == [True]


class HideEarlierTest(PublishBot):
    """A test run that an earlier release left among kxen's runs is moved at start-up."""

    spare_syncs = 2

    def arrange(self, root):
        super().arrange(root)
        self.runs = root.layout / "bots" / "runs"
        root.fs.rename(self.runs.with_name("builder-runs"), self.runs)

    def act(self, root):
        root.bots().recover()
        if root.fs.names(self.runs):
            raise Invalid("It is tried again at the next start.")

    def check(self, root, done):
        assert (len(repaired(root).runs.all()), root.fs.names(self.runs)) == (1, [])


class ResumeFailingBot(WithBot):
    spare_syncs = 1

    def furnish(self, bots):
        revision = bots.store.bots.get("bot_a").revisions[-1]
        for run_id in ("brun_a", "brun_b", "brun_c"):
            spec = spec_of(run_id, "bot_a", revision, Trigger(kind="manual"), [Text(text="Go")])
            failed = Failed(code="a", message="b", usage=BotRunUsage())
            bots.store.runs[run_id].append(OWNER, [Queued(spec=spec), RunStarted(), failed])
        bots.move("bot_a", "paused")

    def act(self, root):
        Engine(root).bots().revive("bot_a")

    def check(self, root, done):
        store = repaired(root)
        bot = store.bots.get("bot_a")
        assert (bot.status == "active" or not done, store.open_runs()) == (True, [])
        assert bot.status == "paused" or not keeps_failing(store, bot)


PROTOCOLS = [
    AppendEvents,
    RepairStream,
    KeepArtifact,
    RunOfBot,
    FireRoutine,
    DeliverToBot,
    PublishBot,
    HideEarlierTest,
    ResumeFailingBot,
]
