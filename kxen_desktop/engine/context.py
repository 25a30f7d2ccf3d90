"""Making a request that only grows.

What was sent stays as it was sent, and what is new is appended. Providers cache such a start, and
Claude refuses its own signed reasoning after any other. The start changes only with the model, the
tools, a compaction, or knowledge that the user withdraws. Reasoning that is bound to the old start
is then left out.
"""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import astuple

from kxen_desktop.engine.prompt import Guidance
from kxen_desktop.engine.turns import Turns, turn_of, without_calls
from kxen_desktop.providers.errors import Problem
from kxen_desktop.providers.request import Endpoint, ToolSpec, Turn
from kxen_desktop.store.records import ModelRef
from kxen_desktop.store.sessions.detail import MessageDetail, Passage, SystemPrompt, detail_of
from kxen_desktop.store.sessions.endings import split_ending
from kxen_desktop.store.sessions.reader import History
from kxen_desktop.store.sessions.records import Message, ToolCallPart
from kxen_desktop.values import value_class

_UPDATES = "The app adds this, to replace what your instructions said of the same things."
_ADDITIONS = "The app chose this from the user's saved knowledge. Use what applies."
_NO_REPLY = "[The reply broke off.]"
_QUOTED_LENGTH = 120


@value_class
class Context:
    system: str
    turns: list[Turn]
    news: MessageDetail  # What it is the first to hold. The reply must keep this.
    digest: str


def context_for(
    history: History, guidance: Guidance, tools: list[ToolSpec], model: ModelRef, endpoint: Endpoint
) -> Context:
    messages = list(history.messages)
    details = [detail_of(it) for it in messages]
    start = [dict(model), endpoint.protocol, history.summary, [astuple(it) for it in tools]]
    basis = hashlib.sha256(json.dumps(start).encode()).hexdigest()[:32]
    told = _Told(details, guidance, basis)
    system = "\n\n".join(it.text for it in told.system.passages)

    profile = endpoint.profile(model.model)
    turns = Turns([basis, system], profile)
    if history.summary is not None:
        turns.add(Turn("user", f"[earlier summary]\n{history.summary}"))
    first_image, first_replay = _after_refusals(messages)
    for at, (message, detail) in enumerate(zip(messages, details, strict=True)):
        received = None
        if detail:
            turns.add(told.before_reply(detail, at))
            digest, received = turns.end_for_a_reply(), detail.received
            if received and not (
                (message.model, received.protocol) == (model, endpoint.protocol)
                and at >= first_replay
                and (received.after == digest or not profile.reasoning_is_bound)
            ):
                received = None
        if _was_retried(messages, at):
            continue
        turn = turn_of(message, has_images=at >= first_image, received=received)
        if detail and not (turn.text or turn.calls):
            turn = Turn("assistant", _NO_REPLY)  # Or the next message would rewrite the last.
        turns.add(turn if tools else without_calls(turn))
    turns.add(told.before_reply(told.news, len(messages)))
    digest = turns.end_for_a_reply()
    return Context(system, turns.all, told.news, digest)


class _Told:
    """What earlier requests told the model, and what this one must add."""

    def __init__(self, details: list[MessageDetail | None], guidance: Guidance, basis: str) -> None:
        self._is_withdrawn = guidance.is_withdrawn
        self._since = max((at for at, it in enumerate(details) if it and it.system), default=0)
        since = [it for it in details[self._since :] if it]
        system = since[0].system if since else None
        standing = [*(system.passages if system else ()), *(p for it in since for p in it.updates)]
        added = {(p.key, p.text) for it in details if it for p in it.additions}
        additions = [it for it in guidance.timely if (it.key, it.text) not in added]
        if system and system.basis == basis and self._allowed(standing) == standing:
            updates = _updates({it.key: it for it in standing}, guidance.standing)
            self.news = MessageDetail(updates=updates, additions=additions)
        else:
            self._since, system = (
                len(details),
                SystemPrompt(basis=basis, passages=guidance.standing),
            )
            self.news = MessageDetail(system=system, additions=additions)
        self.system: SystemPrompt = system
        self._latest = {it.key: it.text for it in system.passages}

    def before_reply(self, detail: MessageDetail, at: int) -> Turn:
        """Call in order. Updates to an earlier system prompt are part of the present one."""
        updates = [self._worded(it) for it in detail.updates if at >= self._since]
        additions = [it.text for it in self._allowed(detail.additions)]
        blocks = [
            "\n".join(["<context>", heading, *texts, "</context>"])
            for heading, texts in ((_UPDATES, updates), (_ADDITIONS, additions))
            if texts
        ]
        return Turn("user", "\n\n".join(blocks))

    def _worded(self, update: Passage) -> str:
        before, self._latest[update.key] = self._latest.get(update.key, ""), update.text
        return update.text or f"This no longer applies: “{before[:_QUOTED_LENGTH]}…”"

    def _allowed(self, passages: Iterable[Passage]) -> list[Passage]:
        return [it for it in passages if not (it.source and self._is_withdrawn(it.source))]


def _updates(told: dict[str, Passage], wanted: list[Passage]) -> list[Passage]:
    keys = {it.key for it in wanted}
    ended = [Passage(key=key, text="") for key, it in told.items() if it.text and key not in keys]
    return ended + [it for it in wanted if it.key not in told or told[it.key].text != it.text]


def _was_retried(messages: list[Message], at: int) -> bool:
    """A reply that broke off counts only if the user went on from it."""
    has_calls = any(isinstance(part, ToolCallPart) for part in messages[at].parts)
    return not (_went_on(messages, at) or has_calls or split_ending(messages[at])[1].answered)


def _went_on(messages: list[Message], at: int) -> bool:
    return at + 1 < len(messages) and messages[at + 1].role != "assistant"


def _after_refusals(messages: list[Message]) -> tuple[int, int]:
    """Where images, and replies as they came, may begin: what was refused must not be sent again.

    A refusal that names no cause may be for an image too, so it ends those of earlier turns.
    """
    first_image = first_replay = prompt = 0
    for at, message in enumerate(messages):
        prompt = at if message.role == "user" else prompt
        problem = split_ending(message)[1].error.partition("\n")[0]
        if problem == Problem.STALE_REASONING.value:
            first_replay = at
        elif problem == Problem.NO_IMAGES.value:
            first_image = at
        elif problem in (Problem.REJECTED.value, Problem.TOO_LONG.value):
            first_image = max(first_image, at if _went_on(messages, at) else prompt)
    return first_image, first_replay
