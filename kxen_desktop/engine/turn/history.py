"""This module turns stored messages into a request that the strictest server accepts."""

import hashlib
import json
import re
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import Any

from kxen_desktop.providers.loose_json import json_or_none
from kxen_desktop.providers.profiles import Profile
from kxen_desktop.providers.request import FinishedCall, Image, Turn
from kxen_desktop.store.sessions.detail import Received, ReceivedCall
from kxen_desktop.store.sessions.endings import split_ending
from kxen_desktop.store.sessions.reader import History
from kxen_desktop.store.sessions.records import (
    ContextPart,
    ImagePart,
    Message,
    TextPart,
    ToolCallPart,
    calls_in,
)

_IMAGE_LEFT_OUT = "[An image was attached here. It is left out, so you cannot see it.]"
_KEPT_OF_A_RESULT = 150
_USUAL_ID, _SHORT_ID = re.compile(r"\S+"), re.compile(r"[A-Za-z0-9]{9}")


class Turns:
    """Turns begin with the user, are never empty, and never repeat a role needlessly."""

    def __init__(self, start: object, profile: Profile) -> None:
        """`start` is what the request holds before its turns."""
        self.all: list[Turn] = []
        self._digest, self._digested = hashlib.sha256(_as_bytes(start)), 0
        self._call_ids: set[str] = set()
        self._good_id = _SHORT_ID if profile.short_call_ids else _USUAL_ID

    def copied(self) -> "Turns":
        """Return turns that can grow and leave these as they are. Only the last ever changes."""
        other = copy(self)
        other.all = self.all[:-1] + [replace(it, images=[*it.images]) for it in self.all[-1:]]
        other._digest, other._call_ids = self._digest.copy(), set(self._call_ids)
        return other

    def add(self, turn: Turn) -> None:
        if not (turn.text or turn.images or turn.calls):
            return
        if not self.all and turn.role == "assistant":
            self.all.append(Turn("user", "[The conversation begins here.]"))
        turn.calls = [self._with_good_id(it) for it in turn.calls]
        last = self.all[-1] if self.all else None
        if last and last.role == turn.role and not last.calls:
            last.text = _joined([last.text, turn.text])
            last.images += turn.images
            last.calls, last.native = turn.calls, None
        else:
            self.all.append(turn)

    def end_for_a_reply(self) -> str:
        """Leave the word with the model. Returns a digest of all that it is to answer."""
        if not self.all or (self.all[-1].role == "assistant" and not self.all[-1].calls):
            self.all.append(Turn("user", "Continue."))
        for turn in self.all[self._digested : -1]:
            self._digest.update(_spelt(turn))
        self._digested = len(self.all) - 1  # The last may still grow.
        digest = self._digest.copy()
        digest.update(_spelt(self.all[-1]))
        return digest.hexdigest()[:32]

    def _with_good_id(self, call: FinishedCall) -> FinishedCall:
        """Return the call with a good id.

        A server's ids may repeat or be missing. Nine letters or digits suit every provider.
        """
        its_id, number = call.id, len(self._call_ids)
        while its_id in self._call_ids or not self._good_id.fullmatch(its_id):
            its_id, number = f"c{number:08}", number + 1
        self._call_ids.add(its_id)
        return replace(call, id=its_id)


def turn_of(message: Message, *, has_images: bool, received: Received | None = None) -> Turn:
    """Return a message as a turn. With `received`, the turn is the reply as it came."""
    turn = Turn("assistant" if message.role == "assistant" else "user")
    texts, as_received = [], iter(received.calls if received else ())
    for part in split_ending(message)[0]:
        if isinstance(part, TextPart | ContextPart):
            texts.append(part.text)
        elif isinstance(part, ImagePart) and has_images and part.data and message.role == "user":
            turn.images.append(Image(part.media_type, part.data))
        elif isinstance(part, ImagePart):
            texts.append(_IMAGE_LEFT_OUT)
        elif isinstance(part, ToolCallPart) and turn.role == "assistant":
            turn.calls.append(_finished_call(part, next(as_received, None)))
    turn.text = _joined(texts)
    turn.native = json_or_none(received.native) if received else None
    if message.role == "system" and turn.text:
        turn.text = f"[system notice] {turn.text}"  # Few servers take this role mid-conversation.
    return turn


def attachments_of(message: Message, *, has_images: bool) -> Turn:
    """Return the images in a round's results as a turn of the user's that follows it.

    Every protocol takes that.
    """
    images = [it for call in calls_in(message) for it in call.result.attachments]
    if not (images and has_images):
        return Turn("user", _IMAGE_LEFT_OUT * bool(images))
    sent = [Image(it.media_type, it.data) for it in images]
    return Turn("user", "[These images are part of the results above.]", sent)


def without_calls(turn: Turn) -> Turn:
    """Turn the calls into text.

    Some servers refuse calls of tools that the request does not offer.
    """
    if not turn.calls:
        return turn
    calls = (f"[{it.name} {it.arguments}]\n{it.output}" for it in turn.calls)
    return Turn(turn.role, _joined([turn.text, *calls]), turn.images)


def with_results_trimmed(message: Message) -> Message:
    def trimmed(call: ToolCallPart) -> ToolCallPart:
        text = call.result.text
        if len(text) > 2 * _KEPT_OF_A_RESULT:
            text = (
                f"{text[:_KEPT_OF_A_RESULT]}\n[The rest of this old result is left out for room.]"
            )
        return call.with_result(replace(call.result, text=text, attachments=()))

    parts = [trimmed(it) if isinstance(it, ToolCallPart) else it for it in message.parts]
    return message.model_copy(update={"parts": parts})


def shown_messages(history: History) -> Iterator[Message]:
    is_old = bool(history.trimmed_upto)
    for message in history.messages:
        yield with_results_trimmed(message) if is_old else message
        is_old = is_old and message.id != history.trimmed_upto


def as_plain_text(message: Message) -> str:
    """Return what the model would see of a message, for summarising.

    The text is empty if that is nothing.
    """
    turn = without_calls(turn_of(message, has_images=False))
    return turn.text and f"{turn.role}: {turn.text}"


def spelt_arguments(call: ToolCallPart) -> str:
    given = call.arguments
    return json.dumps(given if isinstance(given, dict) else {"input": given}, ensure_ascii=False)


def _finished_call(part: ToolCallPart, received: ReceivedCall | None) -> FinishedCall:
    return FinishedCall(
        id=received.id if received else "",
        name=re.sub(r"[^A-Za-z0-9_-]", "_", part.name)[:64] or "tool",
        arguments=(received and received.arguments) or spelt_arguments(part),
        output=part.output if part.output.strip() else "(no output)",
        signature=json_or_none(received.signature) if received else None,
        is_error=part.status.is_error,
    )


def _spelt(turn: Turn) -> bytes:
    images, calls = ([[*vars(it).values()] for it in each] for each in (turn.images, turn.calls))
    return _as_bytes([turn.role, turn.text, images, calls, turn.native])


def _as_bytes(value: Any) -> bytes:
    return json.dumps(value).encode()


def _joined(texts: list[str]) -> str:
    return "\n\n".join(text for text in texts if text.strip())
