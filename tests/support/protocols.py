"""Every write protocol, with what must hold after a crash at any point of it."""

from pathlib import Path

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError, SaveUnconfirmed
from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.reports.usage import usage_report
from kxen_desktop.engine.sessions.built_in import SessionLog
from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.engine.turn.equipment import FixedToolbox
from kxen_desktop.engine.turn.parts import ToolAccess
from kxen_desktop.engine.turn.tool_round import ToolRound, not_run
from kxen_desktop.providers.calls import RawCall
from kxen_desktop.store.checkpoints.authors import ChangedFile, TurnChanges
from kxen_desktop.store.checkpoints.reviews import LineComment
from kxen_desktop.store.goals.records import GoalContract
from kxen_desktop.store.sessions.drafts import Attachment
from kxen_desktop.store.sessions.endings import Ending, reply_parts
from kxen_desktop.store.sessions.fork import fork
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.records import Compaction, Message, PathItem, Trim, new_message
from kxen_desktop.store.sessions.results import CUT_OFF_CALL, NOT_RUN
from kxen_desktop.store.sessions.seen import FilesReadInSession
from kxen_desktop.store.settings.catalog import Price
from kxen_desktop.store.settings.config import CustomProvider
from kxen_desktop.store.usage.records import Tariff
from kxen_desktop.store.workflows.journal import EntryDetail
from kxen_desktop.tools.toolbox import TOOLS
from tests.support import (
    backup_protocols,
    bot_protocols,
    hosting_protocols,
    knowledge_protocols,
    sub_agent_protocols,
    team_protocols,
    tool_protocols,
    unattended_protocols,
)
from tests.support.data import MODEL, calls, connect, in_trend, say, spent, text_message, texts
from tests.support.foreign import Claude, run_import
from tests.support.sweep import WORKSPACE, Protocol, started


def troubles(root):
    root.check()
    return [finding for finding in root.findings() if finding.needs_attention]


def take(root, action):
    (finding,) = troubles(root)
    {remedy.name: remedy for remedy in finding.remedies}[action].run()


def backups(root):
    return [root.fs.read(it.evidence.path) for it in root.findings() if not it.needs_attention]


def readable(root, session_id):
    """The messages. A last line that was never acknowledged may be torn, and is repaired."""
    if root.sessions.index(session_id).unterminated:
        root.recovery.repair(session_id)
    return list(root.sessions.messages(session_id))


class InSession(Protocol):
    def arrange(self, root):
        self.id = root.sessions.create(str(WORKSPACE)).id
        self.first = say(root, self.id, "first")


class Create(Protocol):
    spare_syncs = 5

    def act(self, root):
        root.sessions.create(str(WORKSPACE))

    def check(self, root, done):
        catalog = root.sessions.catalog()
        assert not catalog.damaged
        assert len(catalog.sessions) in ((1,) if done else (0, 1))
        for meta in catalog.sessions:
            assert texts(root, meta.id) == []
        assert not troubles(root)


class Append(InSession):
    def arrange(self, root):
        super().arrange(root)
        self.second = text_message(self.id, "second")

    def act(self, root):
        root.sessions.append(self.second)

    def check(self, root, done):
        messages, both = readable(root, self.id), [self.first, self.second]
        assert messages == both or (not done and messages == [self.first])
        assert root.sessions.meta(self.id).message_revision in (
            (2,) if done else (1, len(messages))
        )


class Rewrite(InSession):
    spare_syncs = 1

    def arrange(self, root):
        super().arrange(root)
        say(root, self.id, "second")

    def act(self, root):
        root.sessions.rewrite(self.id, [self.first])

    def check(self, root, done):
        assert texts(root, self.id) in ([["first"]] if done else [["first"], ["first", "second"]])
        assert root.sessions.revision(self.id) in ((3,) if done else (2, 3))


class Rename(InSession):
    def act(self, root):
        root.sessions.rename(self.id, "new")

    def check(self, root, done):
        assert root.sessions.meta(self.id).title in (("new",) if done else ("first", "new"))


class Draft(InSession):
    def act(self, root):
        root.drafts.save(self.id, "unsent")

    def check(self, root, done):
        assert root.drafts.load(self.id) in (("unsent",) if done else ("", "unsent"))
        assert not root.findings()


class StreamedReply(InSession):
    spare_syncs = 5

    def act(self, root):
        journal = root.replies.begin(self.id, MODEL)
        journal.add(text="one ")
        journal.add(text="two")
        parts = reply_parts("", "one two", Ending())
        root.sessions.append(
            Message(
                id=journal.message_id,
                session_id=self.id,
                role="assistant",
                parts=parts,
                created_at=1,
            )
        )
        journal.settled()

    def check(self, root, done):
        replies = ["|".join(part.text for part in it.parts) for it in readable(root, self.id)[1:]]
        cut_off = [[], ["(已中断)"], ["one |(已中断)"], ["one two|(已中断)"]]
        assert replies == ["one two"] or (not done and replies in cut_off)
        assert not troubles(root)


class ToolCalls(InSession):
    """Two approved calls, each of which writes a file."""

    spare_syncs = 14

    def act(self, root):
        services, cancel = Engine(root).services, CancelToken()
        log = SessionLog(services, self.id, cancel)
        journal = log.begin_reply(MODEL)
        parts = [
            not_run(RawCall(0, "", "write", f'{{"path": "{it}", "content": "x"}}')) for it in "ab"
        ]
        access = ToolAccess(
            FixedToolbox(services.models, TOOLS),
            lambda _: Decision("allow"),
            log.keep_approval,
            FilesReadInSession(root.storage, root.sessions, self.id),
        )
        tools = ToolRound(services, root.sessions.meta(self.id), access, journal, root.feed, cancel)
        done, halt = tools.run(new_message(self.id, "assistant", parts))
        log.add_round(done)
        if halt:
            raise halt

    def check(self, root, done):
        readable(root, self.id)
        outputs = {it.input: it.result for it in calls(root, self.id)}
        assert len(calls(root, self.id)) in ((2,) if done else (0, 2))
        for name in "ab":
            if root.fs.stamp(WORKSPACE / name):
                assert outputs[name] != NOT_RUN, "it ran, so it must be known or UNKNOWN"
                assert root.fs.read(WORKSPACE / name) == b"x"
            else:
                assert outputs.get(name, NOT_RUN).text != "wrote 1 bytes"
        assert len(troubles(root)) == (CUT_OFF_CALL in outputs.values())


class Rewind(InSession):
    """The journal, the branch and the log. git's own steps are tested with real kills."""

    spare_syncs = 7

    def arrange(self, root):
        super().arrange(root)
        self.second = say(root, self.id, "second")

    def act(self, root):
        root.rewinds.rewind(self.id, self.first.id, None)

    def check(self, root, done):
        found = sorted(texts(root, meta.id) for meta in root.sessions.catalog().sessions)
        assert found == [["first"], ["first", "second"]] or (
            not done and found == [["first", "second"]]
        )
        assert (len(texts(root, self.id)), troubles(root)) == (3 - len(found), [])
        if len(found) == 2:
            root.rewinds.undo(self.id)
        assert readable(root, self.id) == [self.first, self.second]


class UndoRewind(Rewind):
    spare_syncs = 5

    def arrange(self, root):
        super().arrange(root)
        root.rewinds.rewind(self.id, self.first.id, None)

    def act(self, root):
        root.rewinds.undo(self.id)

    def check(self, root, done):
        if not done and len(texts(root, self.id)) == 1:
            root.rewinds.undo(self.id)
        assert (readable(root, self.id), troubles(root)) == ([self.first, self.second], [])


class PaidCall(Protocol):
    spare_syncs = 2

    goal_id = None

    def act(self, root):
        self.sent, self.had_error = False, bool(root.fs.fail_at)
        attempt = root.usage.start(root.usage.prepare("ses_a", MODEL, self.goal_id))
        self.sent = True
        root.usage.settle(root.usage.report(attempt, 100, 7))

    def check(self, root, done):
        known, unknown, nothing = (100, 7, 0), (0, 0, 1), (0, 0, 0)
        assert spent(root) in ((known, unknown) if self.sent else (unknown, nothing))
        assert spent(root) == known or not done or self.had_error
        assert (root.usage.attempts(), troubles(root)) == ([], [])
        logged = [(it.input, it.output, int(not it.reported)) for it in root.usage.calls.all()]
        assert logged == ([] if spent(root) == nothing else [spent(root)])
        entry = root.usage.ledger.entry("ses_a")
        assert (entry.metering_receipts, entry.pending_goal_charges) == ([], [])
        assert in_trend(root) == spent(root)
        assert (root.usage.trend.read().receipts, root.usage.ledger.owed_to_trend()) == ({}, [])

    def state(self):
        return self.sent


class PaidCallForGoal(PaidCall):
    spare_syncs = 4

    def arrange(self, root):
        contract = GoalContract(objective="a", completion_criteria="b")
        self.goal_id = root.goals.create("ses_a", contract).id

    def check(self, root, done):
        super().check(root, done)
        goal, (spent_in, spent_out, unknown) = root.goals.get(self.goal_id), spent(root)
        assert (goal.tokens_used, goal.unmetered_calls) == (spent_in + spent_out, unknown)
        assert goal.metering_receipts == []


class HeldCalls(Protocol):
    """Two calls of one turn are counted by one write."""

    spare_syncs = 2

    def act(self, root):
        self.sent, self.reported, self.had_error = 0, 0, bool(root.fs.fail_at)
        for _ in range(2):
            attempt = root.usage.start(root.usage.prepare("ses_a", MODEL))
            self.sent += 1
            root.usage.settle_soon(root.usage.report(attempt, 100, 7))
            self.reported += not self.had_error
        root.usage.settle_held()

    def check(self, root, done):
        spent_in, spent_out, unknown = spent(root)
        counted = spent_in // 100
        assert (spent_in, spent_out) == (100 * counted, 7 * counted)
        assert self.reported <= counted <= self.sent <= counted + unknown <= self.sent + 1
        assert (root.usage.attempts(), troubles(root), in_trend(root)) == ([], [], spent(root))
        assert len(root.usage.calls.all()) == counted + unknown
        assert root.usage.ledger.entry("ses_a").metering_receipts == []

    def state(self):
        return self.sent, self.reported


class KeepLatePrice(Protocol):
    def arrange(self, root):
        root.usage.late_prices.keep({"first": Tariff(is_estimate=True)})

    def act(self, root):
        root.usage.late_prices.keep({"first": Tariff(), "second": Tariff()})

    def check(self, root, done):
        kept = root.usage.late_prices.read().tariffs
        assert kept["first"].is_estimate
        assert "second" in kept or not done


class SetModelPrice(Protocol):
    def arrange(self, root):
        root.settings.own_prices.put(MODEL, Price(input=1, output=1), backdate=True)

    def act(self, root):
        root.settings.own_prices.put(MODEL, Price(input=2, output=2))

    def check(self, root, done):
        own = root.settings.own_prices.read().of(MODEL)
        assert own.backdated.price.input == 1
        assert own.current.price.input in ({2} if done else {1, 2})


class ChangeProvider(Protocol):
    spare_syncs = 3

    def arrange(self, root):
        root.fs.create(root.settings.config_file.path, b"# mine\n")
        self.save(root, "old")
        self.original = root.settings.config_file.read().text

    def act(self, root):
        self.save(root, "new")

    def save(self, root, name):
        provider = CustomProvider(base_url=f"https://{name}.example", models=["m"])
        root.settings.save_custom_provider("lab", provider, name)

    def check(self, root, done):
        key = root.settings.accounts()["custom:lab"].key
        assert root.settings.config().custom_providers["lab"].base_url == f"https://{key}.example"
        assert key == "new" or (not done and root.settings.config_file.read().text == self.original)
        assert not root.findings()


class MoveProviderToTheNetwork(ChangeProvider):
    """It leaves `config.toml` for a file of our own, so three files change as one."""

    spare_syncs = 4

    def act(self, root):
        provider = CustomProvider(base_url="http://10.0.0.7/v1", models=["m"])
        root.settings.save_custom_provider("lab", provider, "new")

    def check(self, root, done):
        settings = root.settings
        found = (
            settings.endpoints()["lab"].base_url,
            settings.accounts()["custom:lab"].key,
            len(settings.config().custom_providers),
        )
        assert found == ("http://10.0.0.7/v1", "new", 0) or (
            not done and found == ("https://old.example", "old", 1)
        )
        assert len(settings.own_providers.read().providers) + found[2] == 1
        assert settings.config_file.read().text.startswith("# mine")


class RemoveProvider(ChangeProvider):
    def act(self, root):
        root.settings.remove_custom_provider("lab")

    def check(self, root, done):
        left = len(root.settings.endpoints()), len(root.settings.accounts())
        assert root.settings.config_file.read().text.startswith("# mine")
        assert left == (0, 0) or (not done and left == (1, 1))


class OpenWorkspace(Protocol):
    spare_syncs = 3

    def arrange(self, root):
        root.fs.mkdir(WORKSPACE / ".git")
        root.fs.create(WORKSPACE / ".gitignore", b"build/\n")

    def act(self, root):
        root.workspaces.open(WORKSPACE)

    def check(self, root, done):
        assert root.fs.read(WORKSPACE / ".gitignore") in (b"build/\n", b"build/\n/.agents/kxen/\n")
        assert len(root.workspaces.read()) in ((1,) if done else (0, 1))


class Fork(InSession):
    spare_syncs = 1

    def act(self, root):
        fork(root.sessions, self.id, self.first.id)

    def check(self, root, done):
        sessions = root.sessions.catalog().sessions
        assert len(sessions) in ((2,) if done else (1, 2))
        assert all(texts(root, meta.id) == ["first"] for meta in sessions)
        assert not troubles(root)


class Compact(InSession):
    def act(self, root):
        self.new = Compaction(upto_message_id=self.first.id, summary="gist", created_at=1)
        root.sessions.save_compaction(self.id, self.new)

    def check(self, root, done):
        assert root.sessions.compaction(self.id) in ((self.new,) if done else (None, self.new))


class TrimResults(InSession):
    def act(self, root):
        self.new = Trim(upto_message_id=self.first.id, created_at=1)
        root.sessions.save_trim(self.id, self.new)

    def check(self, root, done):
        assert root.sessions.trim(self.id) in ((self.new,) if done else (None, self.new))


SOURCE = PathItem(type="file", path="gone.txt")
QUEUED = Prompt("queued", [SOURCE], "what the file held")


class DraftAttachments(InSession):
    def act(self, root):
        root.drafts.save_attachments(self.id, [Attachment(name="a", source=SOURCE)])

    def check(self, root, done):
        assert len(root.drafts.load_attachments(self.id)) in ((1,) if done else (0, 1))
        assert not troubles(root)


def deliver(root, session_id):
    """As far as the point where the request would leave. Returns whether it would."""
    outbox = Engine(root).outbox
    outbox.resume(session_id)
    return outbox.deliver_next(session_id, CancelToken()) is not None


class Enqueue(InSession):
    def act(self, root):
        root.queues.enqueue(self.id, QUEUED)

    def check(self, root, done):
        deliver(root, self.id)
        prompts = [Prompt.of(message) for message in readable(root, self.id)[1:]]
        assert prompts == [QUEUED] or (not done and not prompts)


class Deliver(InSession):
    spare_syncs = 4

    def arrange(self, root):
        super().arrange(root)
        root.queues.enqueue(self.id, QUEUED)

    def act(self, root):
        deliver(root, self.id)

    def check(self, root, done):
        readable(root, self.id)
        assert not (deliver(root, self.id) and done), "it would be paid for twice"
        assert [Prompt.of(message) for message in readable(root, self.id)[1:]] == [QUEUED]
        assert not root.queues.read(self.id).items


class RepairTail(InSession):
    spare_syncs = 5

    def arrange(self, root):
        super().arrange(root)
        self.log = root.sessions.paths(self.id).log
        root.fs.append(self.log, b'{"id":"msg_torn')
        self.torn = root.fs.read(self.log)

    def act(self, root):
        root.recovery.repair(self.id)

    def check(self, root, done):
        assert set(backups(root)) <= {self.torn}
        if done or root.fs.read(self.log) != self.torn:
            assert (texts(root, self.id), backups(root)) == (["first"], [self.torn])


class AppendThenRepair(Append):
    """After a failed sync, only bytes that are written afresh can last."""

    def act(self, root):
        try:
            super().act(root)
        except SaveUnconfirmed:
            root.recovery.repair(self.id)


class AppendThenRestart(Append):
    """After a failed sync and a restart with no repair, the next message must last all the same."""

    spare_syncs = 3

    def act(self, root):
        try:
            super().act(root)
        except SaveUnconfirmed:
            root.close()
            root = started(root.fs)
        say(root, self.id, "third")

    def check(self, root, done):
        found = [it.parts[0].text for it in readable(root, self.id)]
        assert found in [["first", "second", "third"], ["first", "third"]] or (
            not done and found in [["first", "second"], ["first"]]
        )


class Salvage(InSession):
    spare_syncs = 1

    def arrange(self, root):
        super().arrange(root)
        root.fs.append(root.sessions.paths(self.id).log, b"broken\n")

    def act(self, root):
        root.recovery.salvage(self.id)

    def check(self, root, done):
        made = [meta.id for meta in root.sessions.catalog().sessions if meta.id != self.id]
        assert [len(texts(root, it)) for it in made] in ([[2]] if done else [[], [2]])
        assert [finding.subject for finding in troubles(root)] in ([], [self.id])


class KeepTornText(InSession):
    spare_syncs = 8  # Those of RepairTail, and of a meta whose revision start-up catches up.

    def arrange(self, root):
        super().arrange(root)
        tail = b'{"id":"msg_a","role":"user","parts":[{"type":"text","text":"Tor'
        root.fs.append(root.sessions.paths(self.id).log, tail)
        self.torn = root.fs.read(root.sessions.paths(self.id).log)

    def act(self, root):
        take(root, "keep-text")

    def check(self, root, done):
        if done or not troubles(root):
            assert (texts(root, self.id), backups(root)) == (["first", "Tor"], [self.torn])
            assert root.sessions.meta(self.id).message_revision == 2 or not done


class RebuildLedger(Protocol):
    spare_syncs = 1

    def arrange(self, root):
        root.usage.settle(root.usage.report(root.usage.start(root.usage.prepare("s", MODEL)), 9, 7))
        root.storage.save(root.usage.ledger.path, b"{broken")

    def act(self, root):
        take(root, "rebuild")

    def check(self, root, done):
        if not done and troubles(root):
            take(root, "rebuild")
        assert (spent(root), set(backups(root))) == ((9, 7, 2), {b"{broken"})


class GiveUpProviderChange(Protocol):
    spare_syncs = 2

    def arrange(self, root):
        connect(root, "http://127.0.0.1:9")
        root.storage.save(root.layout / "custom-provider.transaction.json", b"{broken")

    def act(self, root):
        take(root, "set-aside")

    def check(self, root, done):
        if done or not troubles(root):
            assert (root.settings.credentials.read(), b"{broken" in backups(root)) == ({}, True)
            assert any(b"sk-test" in it for it in backups(root))


class CommentOnLine(InSession):
    def act(self, root):
        comment = LineComment(path="a", line=1, quote="x", text="Why?")
        root.reviews.change(self.id, lambda it: it.model_copy(update={"comments": [comment]}))

    def check(self, root, done):
        said = [it.text for it in root.reviews.file(self.id).read().comments]
        assert said in ([["Why?"]] if done else [[], ["Why?"]])


class ArchiveSession(InSession):
    def act(self, root):
        root.archive.file_away([self.id], True)

    def check(self, root, done):
        assert root.archive.ids() in ([{self.id}] if done else [set(), {self.id}])


class NoteChangedFiles(InSession):
    spare_syncs = 1  # The second line's sync covers the first, and a torn line is passed by.

    def act(self, root):
        for name in "ab":
            files = [ChangedFile(path=name, old="", new="1")]
            root.authors.add(self.id, TurnChanges(id=name, prompt_at=1, at=2, files=files))

    def check(self, root, done):
        noted = "".join(it.files[0].path for it in root.authors.of(self.id))
        assert noted in (["ab"] if done else ["", "a", "ab"])


class SetAside(Protocol):
    spare_syncs = 1

    def arrange(self, root):
        root.fs.create(root.workspaces.path, b"[broken")

    def act(self, root):
        take(root, "set-aside")

    def check(self, root, done):
        assert (backups(root), len(troubles(root))) in [([b"[broken"], 0)] + [([], 1)] * (not done)


class Acknowledge(Protocol):
    spare_syncs = 3

    def arrange(self, root):
        root.fs.mkdir(root.layout / "usage-attempts")
        root.fs.create(root.layout / "usage-attempts" / "meter_a.json", b"{")

    def act(self, root):
        take(root, "acknowledge")

    def check(self, root, done):
        if troubles(root):
            assert not done
            take(root, "acknowledge")
        assert (spent(root), backups(root)) == ((0, 0, 1), [b"{"])
        assert in_trend(root) == spent(root)


class Delete(InSession):
    """The session has a part of every kind: files, a folder, and records in other stores."""

    spare_syncs = 17

    def arrange(self, root):
        super().arrange(root)
        root.drafts.save(self.id, "unsent")
        root.usage.ledger.count_once((root.usage.start(root.usage.prepare(self.id, MODEL)), None))
        root.usage.recover()
        root.schedules.save(self.id, "0 9 * * *", "a", once=False)

    def act(self, root):
        root.deletions.delete(self.id)

    def check(self, root, done):
        if root.sessions.catalog().sessions:
            assert not done
        else:
            assert (spent(root), root.schedules.read()) == ((0, 0, 0), [])
            assert root.deleted_spending.totals().unmetered_calls == 1
            root.deletions.restore(self.id)
        self.check_whole(root)

    def check_whole(self, root):
        assert (texts(root, self.id), root.drafts.load(self.id)) == (["first"], "unsent")
        assert (spent(root), len(root.schedules.read())) == ((0, 0, 1), 1)
        assert (troubles(root), root.deleted_spending.totals().sessions) == ([], 0)


class Restore(Delete):
    spare_syncs = 5

    def arrange(self, root):
        super().arrange(root)
        root.deletions.delete(self.id)

    def act(self, root):
        root.deletions.restore(self.id)

    def check(self, root, done):
        if not root.sessions.catalog().sessions:
            assert not done
            root.deletions.restore(self.id)
        self.check_whole(root)


class DeleteWithJournal(InSession):
    """Its workflow journal lies outside its folder, and is there whenever the session is."""

    spare_syncs = 18

    def arrange(self, root):
        super().arrange(root)
        self.journal(root).start("key", 0, EntryDetail(session_id=self.id, fate="failed"))

    def journal(self, root):
        return root.workflows().journal(self.id, "run")

    def act(self, root):
        root.deletions.delete(self.id)

    def check(self, root, done):
        if not root.sessions.catalog().sessions:
            assert not self.journal(root).read()
            root.deletions.restore(self.id)
        assert (list(self.journal(root).read()), troubles(root)) == (["key"], [])


class RestoreWithJournal(DeleteWithJournal):
    spare_syncs = 5

    def arrange(self, root):
        super().arrange(root)
        root.deletions.delete(self.id)

    def act(self, root):
        root.deletions.restore(self.id)


class Import(Protocol):
    """A transcript with a branch. Importing again must make up for whatever was cut off."""

    spare_syncs = 6
    PATH = WORKSPACE / "a.jsonl"

    def transcript(self):
        return Claude().user("one").reply("ONE", uuid="x").user("2").user("two", after="x")

    def arrange(self, root):
        root.storage.save(self.PATH, self.transcript().data())

    def act(self, root):
        if (
            failure := (report := run_import(root, "claude-code", self.PATH)).failure
            or report.skipped
        ):
            raise KxenError(str(failure))

    def check(self, root, done):
        for meta in root.sessions.catalog().sessions:
            readable(root, meta.id)
        again = run_import(root, "claude-code", self.PATH)
        assert not (done and (again.sessions or again.extended or again.input))
        found = sorted(texts(root, it.id) for it in root.sessions.catalog().sessions)
        assert found == [["one", "ONE", "2"], ["one", "ONE", "two"]]
        assert (usage_report(root).imported.tokens, troubles(root)) == (105, [])


class ImportWithDocument(Import):
    """A message that names a PDF is never there without it."""

    def transcript(self):
        pdf = {"type": "document", "source": {"type": "base64", "data": "JVBERg=="}}
        return Claude().user([pdf, {"type": "text", "text": "one"}])

    def check(self, root, done):
        sessions = root.sessions.catalog().sessions
        assert (len(sessions), troubles(root)) in [(1, [])] + [(0, [])] * (not done)
        for meta in sessions:
            (source,) = Prompt.of(readable(root, meta.id)[0]).sources
            assert root.storage.load(Path(source.path), bytes) == b"%PDF"


class ImportAgain(Import):
    """Its last message has grown, and another follows."""

    spare_syncs = 3

    def transcript(self):
        return Claude().user("one").call("ls", "r", output=1)

    def arrange(self, root):
        super().arrange(root)
        (self.id,) = run_import(root, "claude-code", self.PATH).sessions
        root.storage.save(self.PATH, self.transcript().reply("ONE", "r").user("two").data())

    def check(self, root, done):
        readable(root, self.id)
        again = run_import(root, "claude-code", self.PATH)
        assert not again.sessions
        assert not (done and (again.extended or again.output))
        assert texts(root, self.id) == ["one", "ONE", "two"]
        assert (usage_report(root).imported.tokens, troubles(root)) == (105, [])


class ImportAfterTear(Import):
    """An earlier crash has left the record of imports with a torn last line."""

    def arrange(self, root):
        root.storage.save(self.PATH, Claude().user("one").data())
        run_import(root, "claude-code", self.PATH)
        line = root.fs.read(root.imports.path)
        root.storage.save(root.imports.path, line + line[:30])
        super().arrange(root)


PROTOCOLS = [
    Create,
    Append,
    AppendThenRepair,
    AppendThenRestart,
    Rewrite,
    Rename,
    Fork,
    Compact,
    TrimResults,
    Draft,
    DraftAttachments,
    StreamedReply,
    Enqueue,
    Deliver,
    RepairTail,
    Salvage,
    CommentOnLine,
    ArchiveSession,
    NoteChangedFiles,
    KeepTornText,
    RebuildLedger,
    GiveUpProviderChange,
    SetAside,
    Delete,
    Restore,
    DeleteWithJournal,
    RestoreWithJournal,
    ToolCalls,
    Rewind,
    UndoRewind,
    PaidCall,
    PaidCallForGoal,
    HeldCalls,
    KeepLatePrice,
    SetModelPrice,
    Acknowledge,
    ChangeProvider,
    MoveProviderToTheNetwork,
    RemoveProvider,
    OpenWorkspace,
    Import,
    ImportWithDocument,
    ImportAgain,
    ImportAfterTear,
    *knowledge_protocols.PROTOCOLS,
    *unattended_protocols.PROTOCOLS,
    *team_protocols.PROTOCOLS,
    *bot_protocols.PROTOCOLS,
    *tool_protocols.PROTOCOLS,
    *sub_agent_protocols.PROTOCOLS,
    *hosting_protocols.PROTOCOLS,
    *backup_protocols.PROTOCOLS,
]
