"""This module decides what one bot may ask of another, and how far that may go."""

from kxen_desktop.engine.bots.briefing import trigger_of
from kxen_desktop.engine.bots.conversations import Conversations, check_active, posting
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.bots.conversation import (
    Conversation,
    ConversationTask,
    Post,
    TaskCreated,
)
from kxen_desktop.store.bots.run import RunSpec
from kxen_desktop.store.bots.store import Bots
from kxen_desktop.store.bots.values import (
    MOST_DEPTH,
    MOST_HOPS,
    AsBot,
    MessagePart,
    Tagged,
    Text,
    derived,
)

# Hops bound a chain's length. Each bot may write to several, so its breadth needs a bound too.
MOST_BOT_MAIL = 32


def may_go_on(talk: Conversation, spec: RunSpec, hops: int, origin: str | None) -> bool:
    """Say whether one bot may start another's run."""
    mail = sum(
        bool(it.target_bot_id) and it.correlation_id == origin for it in talk.messages.values()
    )
    most_hops = min(spec.permission.budget.max_message_hops or MOST_HOPS, MOST_HOPS)
    return hops <= most_hops and mail < MOST_BOT_MAIL


class BotMail:
    def __init__(self, store: Bots, talks: Conversations) -> None:
        self._store, self._talks = store, talks

    def peers_of(self, spec: RunSpec) -> dict[str, str]:
        """Return the ids of the bots that a run may write to, by name."""
        talk = self._store.conversations.find(spec.conversation_id or "")
        if talk and talk.kind != "human_bot":
            ids = talk.bots
        else:
            definition = self._store.bots.get(spec.bot_id).definitions[spec.revision_hash]
            ids = definition.communication.allowed_peers * definition.communication.allow_direct
        ids = ids * (spec.trigger.kind != "builder_test")
        return {self._store.name_of(it): it for it in ids if it != spec.bot_id}

    def request(
        self, spec: RunSpec, message_id: str, to: str, text: str, task: tuple[str, str] | None
    ) -> None:
        """Send a request as a bot. `task` holds a title, and what is expected back."""
        if (target := self.peers_of(spec).get(to.removeprefix("@"))) is None:
            raise Invalid(f"You cannot reach a bot named {to}.")  # English
        here = self._store.conversations.find(spec.conversation_id or "")
        cause = trigger_of(here, spec) if here else None
        if here and here.kind != "human_bot":
            talk_id = here.id
        else:
            talk_id = self._direct(spec.bot_id, target)
        parts: list[MessagePart] = [Text(text=well_formed(text))]
        hops, depth = (cause.hop_count, cause.delegation_depth) if cause else (0, 0)
        origin = (cause.correlation_id or cause.message_id) if cause else spec.run_id

        def requested(talk: Conversation) -> list[Tagged]:
            check_active(talk)
            if spec.bot_id not in talk.bots:
                raise Invalid(tr("The bot has left the conversation."))
            self._talks.check_eligible(talk.kind, target, talk.bots)
            if not may_go_on(talk, spec, hops + 1, origin) or (
                task and not _may_delegate(talk, spec, depth)
            ):
                raise Invalid("This exchange has reached its limit. Finish alone.")  # English
            post = Post(
                message_id=message_id,
                conversation_id=talk_id,
                actor=AsBot(id=spec.bot_id),
                kind="request",
                parts=parts,
                target_bot_id=target,
                task_id=derived("btask", message_id) if task else None,
                origin_run_id=spec.run_id,
                correlation_id=origin,
                delegation_depth=depth + bool(task),
                hop_count=hops + 1,
            )
            created = [_task_for(post, spec, *task)] if task else []
            return [*created, *posting(post, [target])]

        self._talks.posted(message_id)
        self._store.conversations[talk_id].append(AsBot(id=spec.bot_id), requested)

    def _direct(self, one: str, other: str) -> str:
        """Return the direct conversation of two bots.

        A bot does not reopen what the owner has archived.
        """
        its_id = derived("bconv", "owner", *sorted((one, other)))
        return (
            its_id
            if self._store.conversations.find(its_id)
            else self._talks.start("bot_direct", [one, other])
        )


def _may_delegate(talk: Conversation, spec: RunSpec, depth: int) -> bool:
    budget = spec.permission.budget
    made = sum(it.origin_run_id == spec.run_id for it in talk.tasks.values())
    deepest = MOST_DEPTH if budget.max_delegation_depth is None else budget.max_delegation_depth
    return depth < min(deepest, MOST_DEPTH) and made < (budget.max_child_tasks or MOST_BOT_MAIL)


def _task_for(post: Post, spec: RunSpec, title: str, expected: str) -> TaskCreated:
    assert post.task_id
    assert post.target_bot_id
    task = ConversationTask(
        task_id=post.task_id,
        conversation_id=post.conversation_id,
        originator=post.actor,
        owner_bot_id=post.target_bot_id,
        title=well_formed(title),
        input=post.parts,
        expected_output=well_formed(expected),
        origin_run_id=spec.run_id,
        delegation_depth=post.delegation_depth,
        hop_count=post.hop_count,
        budget=spec.permission.budget,
    )
    return TaskCreated(task=task)
