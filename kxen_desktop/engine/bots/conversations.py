"""This module starts and changes conversations, and posts to them.

`dispatch` turns posts into runs.
"""

import re
from collections.abc import Callable

from kxen_desktop.engine.bots.queueing import current_revision
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.bots.conversation import (
    MOST_MEMBERS,
    OPEN_TASK,
    Conversation,
    ConversationMember,
    Delivery,
    Joined,
    Opened,
    Post,
    Posted,
    Recast,
    Shape,
    Switched,
    TaskMoved,
)
from kxen_desktop.store.bots.deliveries import Enqueued, Envelope, Payload, Refused, fingerprint
from kxen_desktop.store.bots.store import Bots
from kxen_desktop.store.bots.values import (
    OWNER,
    AsBot,
    Tagged,
    Text,
    derived,
)

_EVERYONE = re.compile(r"(?<![a-z0-9_])@(everyone\b|所有人)", re.IGNORECASE)


def posting(post: Post, recipients: list[str]) -> list[Tagged]:
    payload = Payload(**{it: getattr(post, it) for it in Payload.model_fields})
    envelopes = [
        Envelope(
            delivery_id=derived("bdel", post.message_id, it),
            recipient=AsBot(id=it),
            payload_fingerprint=fingerprint(AsBot(id=it), payload),
            payload=payload,
        )
        for it in recipients
    ]
    return [Posted(message=post), *(Delivery(event=Enqueued(envelope=it)) for it in envelopes)]


class Conversations:
    def __init__(self, store: Bots, posted: Callable[[str], None]) -> None:
        """`posted` is told of each message that is to start runs."""
        self._store, self.posted = store, posted

    def with_bot(self, bot_id: str) -> Conversation | None:
        talks = reversed(self._store.conversations.all())
        own = (it for it in talks if it.kind == "human_bot" and it.bots == [bot_id])
        return next((it for it in own if it.status == "active"), None)

    def own_of(self, bot_id: str) -> str:
        """Return the id of the bot's conversation with the owner, which is made if need be."""
        return talk.id if (talk := self.with_bot(bot_id)) else self.start("human_bot", [bot_id])

    def start(self, kind: Shape, bot_ids: list[str]) -> str:
        """Start a conversation.

        A group's first bot is its moderator. Two bots only ever have one direct conversation.
        """
        least, most = {"human_bot": (1, 1), "bot_direct": (2, 2)}.get(kind, (2, MOST_MEMBERS))
        if not least <= len(set(bot_ids)) == len(bot_ids) <= most:
            raise Invalid(tr("Choose from {least} to {most} bots.", least=least, most=most))
        self._check_names(bot_ids)
        for bot_id in bot_ids:
            self.check_eligible(kind, bot_id, bot_ids)
        is_direct = kind == "bot_direct"
        its_id = derived("bconv", "owner", *sorted(bot_ids)) if is_direct else new_id("bconv")
        opened = Opened(
            conversation_id=its_id,
            kind=kind,
            members=[ConversationMember(bot_id=it) for it in bot_ids],
            moderator_bot_id=bot_ids[0] if kind == "bot_group" else None,
        )

        def started(talk: Conversation) -> list[Tagged]:
            if talk.status == "archived":
                return [Switched(type="reopened"), *_cleared(talk)]
            return [] if talk.status else [opened]

        self._store.conversations[its_id].append(OWNER, started)
        return its_id

    def check_eligible(self, kind: Shape, bot_id: str, members: list[str]) -> None:
        bot = self._store.bots.get(bot_id)
        allowed = current_revision(bot).definition.communication
        if kind == "bot_group" and not allowed.allow_groups:
            raise Invalid(tr("“{bot}” may not join groups.", bot=bot.name))
        peers = set(allowed.allowed_peers) if allowed.allow_direct else set()
        if kind == "bot_direct" and not set(members) - {bot_id} <= peers:
            raise Invalid(tr("“{bot}” may not talk to the other bot directly.", bot=bot.name))

    def say(self, talk_id: str, text: str) -> None:
        """Post as the owner to the bots named with @, to @everyone, or else to the moderator."""
        message_id = new_id("bmsg")

        def said(talk: Conversation) -> list[Tagged]:
            check_active(talk)
            is_group = talk.kind != "human_bot"
            everyone = is_group and _EVERYONE.search(text) is not None
            named = self._named_in(text, talk.bots) if is_group and not everyone else []
            recipients = talk.bots if everyone else named or [talk.moderator or talk.bots[0]]
            for bot_id in [] if everyone else recipients:
                self.check_eligible(talk.kind, bot_id, talk.bots)
            post = Post(
                message_id=message_id,
                conversation_id=talk_id,
                actor=OWNER,
                kind="instruction",
                parts=[Text(text=well_formed(text))],
                mentions=named,
                everyone=everyone,
            )
            return posting(post, recipients)

        self.posted(message_id)
        self._store.conversations[talk_id].append(OWNER, said)

    def set_paused(self, talk_id: str, paused: bool) -> None:
        switch = Switched(type="paused" if paused else "resumed")
        self._store.conversations[talk_id].append(OWNER, [switch])

    def archive(self, talk_id: str) -> None:
        archived = Switched(type="archived")
        self._store.conversations[talk_id].append(OWNER, lambda it: [*_cleared(it), archived])

    def regroup(self, talk_id: str, bot_ids: list[str]) -> None:
        """Set a group's bots.

        The first becomes the moderator. A bot that joins sees nothing from before.
        """

        def regrouped(talk: Conversation) -> list[Tagged]:
            if not 2 <= len(bot_ids) <= MOST_MEMBERS:
                raise Invalid(tr("Choose from {least} to {most} bots.", least=2, most=MOST_MEMBERS))
            self._check_names(bot_ids)
            # The old moderator stays until there is a new one, and there are never too many.
            leaving = [it for it in talk.bots if it not in bot_ids]
            joining, events = [it for it in bot_ids if it not in talk.bots], list[Tagged]()
            size, moderator = len(talk.bots), talk.moderator
            while leaving or joining or moderator != bot_ids[0]:
                free = [it for it in leaving if it != moderator]
                if joining and size < MOST_MEMBERS:
                    self.check_eligible("bot_group", joining[0], bot_ids)
                    at = talk.event_version + len(events) + 1
                    member = ConversationMember(
                        bot_id=joining.pop(0), joined_at_seq=at, history_visible_from_seq=at
                    )
                    events.append(Joined(participant=member))
                    size += 1
                elif free:
                    leaving.remove(free[0])
                    events.append(Recast(type="participant_removed", bot_id=free[0]))
                    size -= 1
                else:
                    staying = (it for it in bot_ids if it not in joining)
                    moderator = next(staying)
                    events.append(Recast(type="moderator_changed", bot_id=moderator))
            return events

        self._store.conversations[talk_id].append(OWNER, regrouped)

    def _check_names(self, bot_ids: list[str]) -> None:
        if len({self._store.name_of(it).casefold() for it in bot_ids}) < len(bot_ids):
            raise Invalid(tr("Two of them have one name, so they could not be told apart."))

    def _named_in(self, text: str, bot_ids: list[str]) -> list[str]:
        """Return the bots that `text` names.

        The longest name wins, so that “@Ann Lee” is not for “Ann” too. The start of a name will do
        if only one bot has it. Any other @word is text, but is refused at the message's start.
        """
        names = {self._store.name_of(it).casefold(): it for it in bot_ids}
        whole = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        mention = re.compile(rf"(?<![a-z0-9_])@(?:({whole})(?![a-z0-9_])|(\w+(?:[-.]\w+)*))")
        named, folded = dict[str, None](), text.casefold()
        leading = re.match(rf"(?:[\s,，、]*{mention.pattern})*", folded)
        for found in mention.finditer(folded):
            fits = [found[1]] if found[1] else [it for it in names if it.startswith(found[2])]
            if len(fits) == 1:
                named[names[fits[0]]] = None
            elif leading and found.start() < leading.end():
                typed = text[found.start() : found.end()] if len(text) == len(folded) else found[0]
                bots = ", ".join(self._store.name_of(names[it]) for it in fits or names)
                raise Invalid(
                    tr("“{name}” could mean {bots}. Write more of the name.", name=typed, bots=bots)
                    if fits
                    else tr(
                        "No bot here is called “{name}”. Choose from {bots}.", name=typed, bots=bots
                    )
                )
        return list(named)


def check_active(talk: Conversation) -> None:
    if talk.status != "active":
        raise Invalid(tr("The conversation is paused, or over."))


def _cleared(talk: Conversation) -> list[Tagged]:
    """Return the events that end all that is open, so that none of it runs by itself later."""
    claim, reason = talk.deliveries.claim, "archived"
    refusals = [Refused(delivery_id=it, reason=reason) for it in talk.deliveries.waiting]
    refusals += [
        Refused(delivery_id=it, generation=claim.generation if claim else None, reason=reason)
        for it in talk.deliveries.in_flight
    ]
    tasks = (it.task_id for it in talk.tasks.values() if it.status in OPEN_TASK)
    return [
        *(Delivery(event=it) for it in refusals),
        *(TaskMoved(task_id=it, status="canceled") for it in tasks),
    ]
