"""Project the stored conversation into a request that the strictest server accepts."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, pairwise
from typing import Any

from kxen_desktop.providers.loose_json import pick_text
from kxen_desktop.providers.request import FinishedCall, Image, Turn
from kxen_desktop.store.records import ModelRef
from kxen_desktop.store.sessions.endings import split_ending
from kxen_desktop.store.sessions.reader import History
from kxen_desktop.store.sessions.records import (
    ContextPart,
    ImagePart,
    Message,
    TextPart,
    ToolCallPart,
)

_EARLIER_IMAGE = "[An image was attached here.]"


def turns_of(history: History, model: ModelRef, *, has_tools: bool) -> list[Turn]:
    """Turns that begin with the user, are never empty, and never repeat a role needlessly."""
    turns: list[Turn] = []
    if history.summary is not None:
        turns.append(Turn("user", f"[earlier summary]\n{history.summary}"))
    for message, is_recent in _marking_last_turn(_without_retried(history.messages)):
        # Images go only with the turn that sent them, so one that a server refuses is soon past.
        turn = _turn_of(message, sends_images=is_recent and message.role == "user")
        if not has_tools:  # Some servers refuse calls of tools that the request does not offer.
            turn.text, turn.calls = _with_calls_as_text(turn), []
        if is_recent and turn.calls and message.model == model:
            turn.replay = replay_in(message)
        if not (turn.text or turn.images or turn.calls):
            continue
        if turns and turns[-1].role == turn.role and not turns[-1].calls:
            turns[-1].text = _joined([turns[-1].text, turn.text])
            turns[-1].images += turn.images
            turns[-1].calls, turns[-1].replay = turn.calls, turn.replay
        else:
            turns.append(turn)
    if turns and turns[0].role == "assistant":
        turns.insert(0, Turn("user", "[The conversation begins here.]"))
    if not turns or (turns[-1].role == "assistant" and not turns[-1].calls):
        turns.append(Turn("user", "Continue."))
    return turns


def as_plain_text(message: Message) -> str:
    """What the model would see of it, for summarising. Empty if that is nothing."""
    turn = _turn_of(message, sends_images=False)
    text = _with_calls_as_text(turn)
    return text and f"{turn.role}: {text}"


def with_replay(message: Message, replay: str | None) -> Message:
    """In a field that kxen ignores, as text, so that no number or key order can change."""
    return (
        message.model_copy(update={"desktop": {"version": 1, "replay": replay}})
        if replay
        else message
    )


def replay_in(message: Message) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(
            replay := json.loads(pick_text(message.model_extra, "desktop", "replay")), dict
        ):
            return replay
    return {}


def _with_calls_as_text(turn: Turn) -> str:
    return _joined([turn.text, *(f"[{it.name} {it.arguments}]\n{it.output}" for it in turn.calls)])


def _without_retried(messages: Iterable[Message]) -> Iterator[Message]:
    """A reply that broke off counts only if the user went on from it."""
    for message, following in pairwise(chain(messages, [None])):
        assert message is not None
        went_on = following is not None and following.role != "assistant"
        has_calls = any(isinstance(part, ToolCallPart) for part in message.parts)
        if went_on or has_calls or split_ending(message)[1].answered:
            yield message


def _marking_last_turn(messages: Iterable[Message]) -> Iterator[tuple[Message, bool]]:
    present_turn: list[Message] = []
    for message in messages:
        if message.role == "user":
            yield from ((earlier, False) for earlier in present_turn)
            present_turn = []
        present_turn.append(message)
    yield from ((message, True) for message in present_turn)


def _turn_of(message: Message, sends_images: bool) -> Turn:
    turn = Turn("assistant" if message.role == "assistant" else "user")
    texts = []
    for position, part in enumerate(split_ending(message)[0]):
        if isinstance(part, TextPart | ContextPart):
            texts.append(part.text)
        elif isinstance(part, ImagePart) and sends_images and part.data:
            turn.images.append(Image(part.media_type, part.data))
        elif isinstance(part, ImagePart):
            texts.append(_EARLIER_IMAGE)
        elif isinstance(part, ToolCallPart) and turn.role == "assistant":
            turn.calls.append(_finished_call(part, f"{message.id}/{position}"))
    turn.text = _joined(texts)
    if message.role == "system" and turn.text:
        turn.text = f"[system notice] {turn.text}"  # Few servers take this role mid-conversation.
    return turn


def _finished_call(part: ToolCallPart, place: str) -> FinishedCall:
    arguments = part.arguments
    return FinishedCall(
        # Stored ids may repeat or be missing. Nine letters or digits suit every provider.
        id=hashlib.sha256(place.encode()).hexdigest()[:9],
        name=re.sub(r"[^A-Za-z0-9_-]", "_", part.name)[:64] or "tool",
        arguments=arguments if isinstance(arguments, dict) else {"input": arguments},
        output=part.output if part.output.strip() else "(no output)",
    )


def _joined(texts: list[str]) -> str:
    return "\n\n".join(text for text in texts if text.strip())
