"""Project the stored conversation into a request that the strictest server accepts."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import chain, pairwise

from kxen_desktop.providers.request import FinishedCall, Image, Turn
from kxen_desktop.store.sessions.endings import split_ending
from kxen_desktop.store.sessions.reader import History
from kxen_desktop.store.sessions.records import (
    ContextPart,
    ImagePart,
    Message,
    SessionMeta,
    TextPart,
    ToolCallPart,
)
from kxen_desktop.store.workspaces import display_name

_EARLIER_IMAGE = "[An image was attached here.]"


def system_prompt(session: SessionMeta, instructions: str) -> str:
    return (
        "You are the assistant in Kxen Desktop, helping with the user's project "
        f"“{display_name(session.directory)}”. You see only what is in this conversation: "
        "you cannot open files or run commands. Answer in the user's language, in Markdown. "
        f"Today is {date.today().isoformat()}."
    ) + (f"\n\nThe user's standing instructions:\n\n{instructions}" if instructions else "")


def turns_of(history: History) -> list[Turn]:
    """Turns that begin with the user, are never empty, and never repeat a role needlessly."""
    turns: list[Turn] = []
    if history.summary is not None:
        turns.append(Turn("user", f"[earlier summary]\n{history.summary}"))
    for message, sends_images in _with_image_rule(_without_retried(history.messages)):
        turn = _turn_of(message, sends_images)
        if not (turn.text or turn.images or turn.calls):
            continue
        if turns and turns[-1].role == turn.role and not turns[-1].calls:
            turns[-1].text = _joined([turns[-1].text, turn.text])
            turns[-1].images += turn.images
            turns[-1].calls = turn.calls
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
    calls = [f"[{call.name} {call.arguments}]\n{call.output}" for call in turn.calls]
    text = _joined([turn.text, *calls])
    return text and f"{turn.role}: {text}"


def _without_retried(messages: Iterable[Message]) -> Iterator[Message]:
    """A reply that broke off counts only if the user went on from it."""
    for message, following in pairwise(chain(messages, [None])):
        assert message is not None
        went_on = following is not None and following.role != "assistant"
        has_calls = any(isinstance(part, ToolCallPart) for part in message.parts)
        if went_on or has_calls or split_ending(message)[1].answered:
            yield message


def _with_image_rule(messages: Iterable[Message]) -> Iterator[tuple[Message, bool]]:
    """Images go only with the turn that sent them, so one that a server refuses is soon past."""
    present_turn: list[Message] = []
    for message in messages:
        if message.role == "user":
            yield from ((earlier, False) for earlier in present_turn)
            present_turn = []
        present_turn.append(message)
    yield from ((message, message.role == "user") for message in present_turn)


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
