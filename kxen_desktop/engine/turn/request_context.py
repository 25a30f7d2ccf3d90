"""This module makes a request that only grows.

What was sent stays as it was sent, and what is new is appended. Providers cache such a start, and
Claude refuses its own signed reasoning after any other. The start changes only with the model, the
tools, a compaction or a trim, knowledge that the user withdraws, or an edit to a command that was
used. Reasoning that is bound to the old start is then left out.
"""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import astuple, dataclass

from kxen_desktop.engine.turn.history import (
    Turns,
    attachments_of,
    shown_messages,
    turn_of,
    without_calls,
)
from kxen_desktop.engine.turn.prompt import Guidance
from kxen_desktop.providers.errors import Problem
from kxen_desktop.providers.request import Endpoint, ToolSpec, Turn
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.sessions.detail import MessageDetail, Passage, SystemPrompt, detail_of
from kxen_desktop.store.sessions.endings import split_ending
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.reader import History
from kxen_desktop.store.sessions.records import Message, ToolCallPart

_UPDATES = "The app adds this, to replace what your instructions said of the same things."
_ADDITIONS = "The app chose this from the user's knowledge. Use what applies, in its latest form."
_USER_WORDS = "These were among the user's messages so far, word for word and in order."
_NO_REPLY = "[The reply broke off.]"
_QUOTED_LENGTH = 120


@dataclass(frozen=True)
class RequestContext:
    system: str
    turns: list[Turn]
    news: MessageDetail  # What it is the first to hold. The reply must keep this.
    digest: str
    counted: tuple[int, int]  # So many of its turns have so many tokens, by the provider's count.


def context_for(
    history: History, guidance: Guidance, tools: list[ToolSpec], model: ModelRef, endpoint: Endpoint
) -> RequestContext:
    messages = list(shown_messages(history))
    details = [detail_of(it) for it in messages]
    start = [dict(model), endpoint.protocol, history.summary, [astuple(it) for it in tools]]
    start += [history.trimmed_upto] * bool(history.trimmed_upto)
    basis = hashlib.sha256(json.dumps(start).encode()).hexdigest()[:32]
    told = _Told(details, guidance, basis)
    system = "\n\n".join(it.text for it in told.system.passages)

    profile = endpoint.profile(model.model)
    turns = Turns([basis, system], profile)
    if history.summary is not None:
        turns.add(Turn("user", f"[earlier summary]\n{history.summary}"))
    if history.user_words:
        quoted = (f"<user_message>\n{it}\n</user_message>" for it in history.user_words)
        turns.add(Turn("user", "\n".join([_USER_WORDS, *quoted])))
    (first_image, first_replay), counted = _after_refusals(messages), (0, 0)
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
        if message.role == "user":
            turn.text = "\n\n".join([turn.text, *guidance.expand(Prompt.of(message).text)])
        if detail and not (turn.text or turn.calls):
            turn = Turn("assistant", _NO_REPLY)  # Or the next message would rewrite the last.
        turns.add(turn if tools else without_calls(turn))
        if detail and detail.context_tokens and at >= told.since:
            counted = len(turns.all), detail.context_tokens
        turns.add(attachments_of(message, has_images=at >= first_image))
    turns.add(told.before_reply(told.news, len(messages)))
    digest = turns.end_for_a_reply()
    return RequestContext(system, turns.all, told.news, digest, counted)


class _Told:
    """This class tracks what the model was told since its system prompt was made.

    It also works out what must be added now.
    """

    def __init__(self, details: list[MessageDetail | None], guidance: Guidance, basis: str) -> None:
        self.since = max((at for at, it in enumerate(details) if it and it.system), default=0)
        since = [it for it in details[self.since :] if it]
        system = since[0].system if since else None
        standing = [*(system.passages if system else ()), *(p for it in since for p in it.updates)]
        added = [p for it in since for p in it.additions]
        is_withdrawn = any(
            it.source and not guidance.vouches_for(it.source) for it in standing + added
        )
        if system and system.basis == basis and not is_withdrawn:
            keys = {it.key for it in guidance.standing}
            ended = [it for it in _latest(standing).values() if it.text and it.key not in keys]
            updates = [Passage(key=it.key, text="") for it in ended]
            self.news = MessageDetail(
                updates=updates + _untold(guidance.standing, standing),
                additions=_untold(guidance.timely, added),
            )
        else:
            self.since, system = len(details), SystemPrompt(basis=basis, passages=guidance.standing)
            self.news = MessageDetail(system=system, additions=guidance.timely)
        self.system: SystemPrompt = system
        self._said = _latest(system.passages)

    def before_reply(self, detail: MessageDetail, at: int) -> Turn:
        """Call in order. What went with an earlier system prompt has gone with it."""
        blocks = [
            "\n".join(["<context>", heading, *map(self._worded, passages), "</context>"])
            for heading, passages in ((_UPDATES, detail.updates), (_ADDITIONS, detail.additions))
            if passages and at >= self.since
        ]
        return Turn("user", "\n\n".join(blocks))

    def _worded(self, passage: Passage) -> str:
        before, self._said[passage.key] = self._said.get(passage.key), passage
        quoted = before.text[:_QUOTED_LENGTH] if before else ""
        return passage.text or f"This no longer applies: “{quoted}…”"


def _latest(passages: Iterable[Passage]) -> dict[str, Passage]:
    return {it.key: it for it in passages}


def _untold(wanted: list[Passage], told: list[Passage]) -> list[Passage]:
    latest = _latest(told)
    return [it for it in wanted if latest.get(it.key) != it]


def _was_retried(messages: list[Message], at: int) -> bool:
    """Say whether a reply was retried.

    One that broke off counts only if the user went on from it.
    """
    has_calls = any(isinstance(part, ToolCallPart) for part in messages[at].parts)
    if split_ending(messages[at])[1].error.startswith(Problem.ASKED_AGAIN.value):
        return True
    return not (_went_on(messages, at) or has_calls or split_ending(messages[at])[1].answered)


def _went_on(messages: list[Message], at: int) -> bool:
    return at + 1 < len(messages) and messages[at + 1].role != "assistant"


def _after_refusals(messages: list[Message]) -> tuple[int, int]:
    """Return where images, and replies as they came, may begin.

    What was refused must not be sent again.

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
