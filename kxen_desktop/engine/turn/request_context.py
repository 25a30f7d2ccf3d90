"""This module makes a request that only grows.

What was sent stays as it was sent, and what is new is appended. Providers cache such a start, and
Claude refuses its own signed reasoning after any other. The start changes only with the model, the
tools, a compaction or a trim, knowledge that the user withdraws, or an edit to a command that was
used. Reasoning that is bound to the old start is then left out.
"""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from operator import is_
from typing import NamedTuple

from kxen_desktop.engine.turn.history import (
    Turns,
    attachments_of,
    turn_of,
    with_results_trimmed,
    without_calls,
)
from kxen_desktop.engine.turn.prompt import Guidance
from kxen_desktop.frozen import frozen
from kxen_desktop.providers.errors import Problem
from kxen_desktop.providers.profiles import Profile
from kxen_desktop.providers.request import Endpoint, ToolSpec, Turn
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.sessions.detail import (
    MessageDetail,
    Passage,
    Received,
    SystemPrompt,
    detail_of,
)
from kxen_desktop.store.sessions.endings import split_ending
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.reader import History
from kxen_desktop.store.sessions.records import Message, ToolCallPart

_UPDATES = "The app adds this, to replace what your instructions said of the same things."
_ADDITIONS = "The app chose this from the user's knowledge. Use what applies, in its latest form."
_USER_WORDS = "These were among the user's messages so far, word for word and in order."
_NO_REPLY = "[The reply broke off.]"
_QUOTED_LENGTH = 120


@frozen
class RequestContext:
    system: str
    turns: list[Turn]
    news: MessageDetail  # What it is the first to hold. The reply must keep this.
    digest: str
    counted: tuple[int, int]  # So many of its turns have so many tokens, by the provider's count.


class RequestMaker:
    """A RequestMaker serves one turn, and works on each of its messages once."""

    def __init__(self) -> None:
        self._past = _Past(None)
        self._made: _Made | None = None

    def context_for(
        self,
        history: History,
        guidance: Guidance,
        tools: list[ToolSpec],
        model: ModelRef,
        endpoint: Endpoint,
    ) -> RequestContext:
        specs = [(it.name, it.description, it.parameters) for it in tools]
        start = [dict(model), endpoint.protocol, history.summary, specs]
        start += [history.trimmed_upto] * bool(history.trimmed_upto)
        basis = hashlib.sha256(json.dumps(start).encode()).hexdigest()[:32]
        given = list(history.messages)
        begins = basis, tuple(history.user_words)
        if self._past.begins != begins or not self._past.is_start_of(given):
            self._past, self._made = _Past(begins), None
        past = self._past
        past.extend(given, history.trimmed_upto)
        told = _Told(past.details, guidance, basis)
        system = "\n\n".join(it.text for it in told.system.passages)
        expanded = {at: guidance.expand(text) for at, text in past.prompts.items()}
        terms = _Terms(model, endpoint, bool(tools), told.since, *past.after_refusals(), expanded)

        if self._made is None or (self._made.system, self._made.terms) != (system, terms):
            turns = _opening(history, [basis, system], endpoint.profile(model.model))
            self._made = _Made(system, terms, turns, _latest(told.system.passages))
        # How a message is shown can depend on the next, so the last is not settled.
        self._made.take(past, len(given) - 1)
        made = replace(self._made, turns=self._made.turns.copied(), said=dict(self._made.said))
        made.take(past, len(given))
        made.turns.add(made.before_reply(told.news, len(given)))
        digest = made.turns.end_for_a_reply()
        return RequestContext(system, made.turns.all, told.news, digest, made.counted)


class _Past:
    """This class holds the messages as they are shown, and what was learned from each."""

    def __init__(self, begins: object) -> None:
        self.begins = begins  # This stands for all that comes before the messages.
        self.messages: list[Message] = []
        self.details: list[MessageDetail | None] = []
        self.prompts: dict[int, str] = {}
        self._given: list[Message] = []
        self._problems: list[tuple[int, int, str]] = []  # Each has its place and its prompt's.
        self._is_past_trim = False

    def is_start_of(self, given: list[Message]) -> bool:
        return len(self._given) <= len(given) and all(map(is_, self._given, given))

    def extend(self, given: list[Message], trimmed_upto: str) -> None:
        for at, message in enumerate(given[len(self._given) :], len(self._given)):
            is_old = trimmed_upto and not self._is_past_trim
            self._is_past_trim |= message.id == trimmed_upto
            self.messages.append(with_results_trimmed(message) if is_old else message)
            self.details.append(detail_of(message))
            if message.role == "user":
                self.prompts[at] = Prompt.of(message).text
            if problem := split_ending(message)[1].error.partition("\n")[0]:
                self._problems.append((at, next(reversed(self.prompts), 0), problem))
        self._given = given

    def after_refusals(self) -> tuple[int, int]:
        """Return where images, and replies as they came, may begin.

        What was refused must not be sent again. A refusal that names no cause may be for an image
        too, so it ends those of earlier turns.
        """
        first_image = first_replay = 0
        for at, prompt, problem in self._problems:
            if problem == Problem.STALE_REASONING.value:
                first_replay = at
            elif problem == Problem.NO_IMAGES.value:
                first_image = at
            elif problem in (Problem.REJECTED.value, Problem.TOO_LONG.value):
                first_image = max(first_image, at if _went_on(self.messages, at) else prompt)
        return first_image, first_replay


class _Terms(NamedTuple):
    """These decide how earlier messages are shown, so a change means starting over."""

    model: ModelRef
    endpoint: Endpoint
    has_tools: bool
    since: int  # The system prompt was made for the reply at this place.
    first_image: int
    first_replay: int
    expanded: dict[int, list[str]]  # What each prompt's `/name` stands for.


@dataclass
class _Made:
    system: str
    terms: _Terms
    turns: Turns
    said: dict[str, Passage]
    counted: tuple[int, int] = (0, 0)
    taken: int = 0

    def take(self, past: _Past, stop: int) -> None:
        terms, turns = self.terms, self.turns
        for at in range(self.taken, stop):
            self.taken, message, received = at + 1, past.messages[at], None
            if detail := past.details[at]:
                turns.add(self.before_reply(detail, at))
                received = self._replayed(message, detail, at, turns.end_for_a_reply())
            if _was_retried(past.messages, at):
                continue
            turn = turn_of(message, has_images=at >= terms.first_image, received=received)
            if message.role == "user":
                turn.text = "\n\n".join([turn.text, *terms.expanded[at]])
            if detail and not (turn.text or turn.calls):
                turn = Turn("assistant", _NO_REPLY)  # Or the next message would rewrite the last.
            turns.add(turn if terms.has_tools else without_calls(turn))
            if detail and detail.context_tokens and at >= terms.since:
                self.counted = len(turns.all), detail.context_tokens
            turns.add(attachments_of(message, has_images=at >= terms.first_image))

    def before_reply(self, detail: MessageDetail, at: int) -> Turn:
        """Call in order. What went with an earlier system prompt has gone with it."""
        blocks = [
            "\n".join(["<context>", heading, *map(self._worded, passages), "</context>"])
            for heading, passages in ((_UPDATES, detail.updates), (_ADDITIONS, detail.additions))
            if passages and at >= self.terms.since
        ]
        return Turn("user", "\n\n".join(blocks))

    def _replayed(
        self, message: Message, detail: MessageDetail, at: int, digest: str
    ) -> Received | None:
        """Return the reply as it came, if this model can be sent it so."""
        model, endpoint, received = self.terms.model, self.terms.endpoint, detail.received
        if not received or (message.model, received.protocol) != (model, endpoint.protocol):
            return None
        is_stale = received.after != digest and endpoint.profile(model.model).reasoning_is_bound
        return None if is_stale or at < self.terms.first_replay else received

    def _worded(self, passage: Passage) -> str:
        before, self.said[passage.key] = self.said.get(passage.key), passage
        quoted = before.text[:_QUOTED_LENGTH] if before else ""
        return passage.text or f"This no longer applies: “{quoted}…”"


def _opening(history: History, start: object, profile: Profile) -> Turns:
    turns = Turns(start, profile)
    if history.summary is not None:
        turns.add(Turn("user", f"[earlier summary]\n{history.summary}"))
    if history.user_words:
        quoted = (f"<user_message>\n{it}\n</user_message>" for it in history.user_words)
        turns.add(Turn("user", "\n".join([_USER_WORDS, *quoted])))
    return turns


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
