"""Every write protocol, under a power cut or a disk error at every step."""

import pytest

from kxen_desktop.store.sessions.endings import Ending, reply_parts
from kxen_desktop.store.sessions.log import Gap
from kxen_desktop.store.sessions.records import Message
from kxen_desktop.store.settings.config import CustomProvider
from tests.support.data import MODEL, say, spent, text_message, texts
from tests.support.sweep import WORKSPACE, Protocol, acting, arranged, sweep, sweep_errors


def readable(root, session_id):
    """The messages. Only the last line, which was never acknowledged, may be torn."""
    rows = root.sessions.rows(session_id, 0, 99)
    if root.sessions.index(session_id).unterminated:
        rows.pop()
    assert not any(isinstance(row, Gap) for row in rows)
    return rows


class InSession(Protocol):
    def arrange(self, root):
        self.id = root.sessions.create(str(WORKSPACE)).id
        self.first = say(root, self.id, "first")


class Create(Protocol):
    def act(self, root):
        root.sessions.create(str(WORKSPACE))

    def check(self, root, done):
        catalog = root.sessions.catalog()
        assert not catalog.damaged
        assert len(catalog.sessions) in ((1,) if done else (0, 1))
        for meta in catalog.sessions:
            assert texts(root, meta.id) == []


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
        journal.discard()

    def check(self, root, done):
        replies = ["|".join(part.text for part in it.parts) for it in readable(root, self.id)[1:]]
        cut_off = [[], ["(已中断)"], ["one |(已中断)"], ["one two|(已中断)"]]
        assert replies == ["one two"] or (not done and replies in cut_off)
        if root.sessions.trouble(self.id) is None:
            assert not root.findings()


class PaidCall(Protocol):
    goal_id = None

    def act(self, root):
        self.sent = False
        attempt = root.usage.start(root.usage.prepare("ses_a", MODEL, self.goal_id))
        self.sent = True
        root.usage.settle(root.usage.report(attempt, 100, 7))

    def check(self, root, done):
        known, unknown, nothing = (100, 7, 0), (0, 0, 1), (0, 0, 0)
        assert spent(root) in ((known, unknown) if self.sent else (unknown, nothing))
        assert not root.usage.attempts()
        owed = root.usage.ledger.entry("ses_a").pending_goal_charges
        assert len(root.usage.ledger.entry("ses_a").metering_receipts) == len(owed)
        assert len(owed) == (self.goal_id is not None and spent(root) != nothing)
        shares = [
            it for day in root.usage.trend.read().days.values() for it in day.by_provider.values()
        ]
        assert [(it.input, it.output, it.unmetered_calls) for it in shares] in ([], [spent(root)])

    def state(self):
        return self.sent


class PaidCallForGoal(PaidCall):
    goal_id = "goal_a"


class ChangeProvider(Protocol):
    def arrange(self, root):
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


class OpenWorkspace(Protocol):
    def arrange(self, root):
        root.fs.mkdir(WORKSPACE / ".git")
        root.fs.create(WORKSPACE / ".gitignore", b"build/\n")

    def act(self, root):
        root.workspaces.open(WORKSPACE)

    def check(self, root, done):
        assert root.fs.read(WORKSPACE / ".gitignore") in (b"build/\n", b"build/\n/.agents/kxen/\n")
        assert len(root.workspaces.read()) in ((1,) if done else (0, 1))


PROTOCOLS = [
    Create,
    Append,
    Rewrite,
    Rename,
    Draft,
    StreamedReply,
    PaidCall,
    PaidCallForGoal,
    ChangeProvider,
    OpenWorkspace,
]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_power_cut_anywhere(protocol):
    assert sweep(protocol()) > 1


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_disk_error_anywhere(protocol):
    assert sweep_errors(protocol()) > 1


@pytest.mark.parametrize("protocol", [Append, Rename, Draft])
def test_the_sweep_catches_any_sync_that_is_left_out(protocol):
    probe = protocol()
    steps = acting(probe, arranged(probe))[0].steps
    syncs = [number for number, (call, _) in enumerate(steps) if call.startswith("sync")]
    assert syncs
    for number in syncs:
        with pytest.raises(AssertionError, match="power cut"):
            sweep(protocol(), skip_at=number)
