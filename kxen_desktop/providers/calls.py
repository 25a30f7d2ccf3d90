"""This module puts tool calls together from pieces, however a server numbers them."""

import json
from dataclasses import dataclass, field
from typing import Any

from kxen_desktop.language import tr
from kxen_desktop.providers.events import CallDelta
from kxen_desktop.providers.limits import LONGEST_NAME, MOST_CALLS, too_large
from kxen_desktop.providers.loose_json import json_or_none


@dataclass
class RawCall:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""
    signature: Any = field(default=None, compare=False)


@dataclass
class _GrowingCall:
    index: int | None
    id: str = ""
    name: str = ""
    signature: Any = None
    pieces: list[str] = field(default_factory=list)  # Adding to a text would copy it each time.
    size: int = 0

    @property
    def arguments(self) -> str:
        self.pieces = ["".join(self.pieces)]
        return self.pieces[0]

    @property
    def is_whole(self) -> bool:
        """Say whether the arguments are whole.

        They are read through only if their end could close them.
        """
        end = self.pieces[-1].rstrip()[-1:] if self.pieces else ""
        return end in '}]"' and _is_whole(self.arguments)

    def holds(self, arguments: str) -> bool:
        return self.size == len(arguments) and self.arguments == arguments

    def add(self, arguments: str) -> None:
        if self.holds("{}") and arguments.startswith("{"):
            self.pieces, self.size = [], 0  # A placeholder that came first.
        self.pieces += [arguments] * bool(arguments)
        self.size += len(arguments)


class CallAssembler:
    def __init__(self) -> None:
        self._calls: list[_GrowingCall] = []

    @property
    def calls(self) -> list[RawCall]:
        return [RawCall(it.index, it.id, it.name, it.arguments, it.signature) for it in self._calls]

    def take(self, delta: CallDelta) -> None:
        """Take a piece of a call. Raise ModelError if the reply makes more calls than it may."""
        if delta.id and self._is_repeat(delta):
            return
        call = self._continued_by(delta)
        if call is None:
            if len(self._calls) == MOST_CALLS:
                raise too_large(tr("{count} tool calls", count=MOST_CALLS))
            self._calls.append(call := _GrowingCall(delta.index))
        call.id = call.id or delta.id
        call.signature = call.signature or delta.signature
        if delta.name != call.name:  # Some repeat it in every piece, and some split it.
            call.name += delta.name
        if max(len(call.name), len(call.id)) > LONGEST_NAME:
            raise too_large(tr("{count:,} characters in a call's name or id", count=LONGEST_NAME))
        call.add(delta.arguments)

    def _is_repeat(self, delta: CallDelta) -> bool:
        """Say whether a delta is a repeat. Some servers send the finished call once more."""
        which = delta.index, delta.id, delta.name
        same = (it for it in self._calls if (it.index, it.id, it.name) == which)
        return any(it.holds(delta.arguments) for it in same) and _is_whole(delta.arguments)

    def _continued_by(self, delta: CallDelta) -> _GrowingCall | None:
        if delta.index is not None:
            candidates = [call for call in self._calls if call.index == delta.index]
        else:
            candidates = [
                call for call in self._calls if delta.id and call.id == delta.id
            ] or self._calls
        if not candidates:
            return None
        call = candidates[-1]
        # Some servers give every call the index 0, and others every piece a new id.
        has_other_id = bool(delta.id and call.id) and delta.id != call.id
        is_same_id = bool(delta.id) and delta.id == call.id
        starts_anew = delta.arguments.lstrip().startswith("{") or (
            delta.index is None and not is_same_id
        )
        is_another = delta.name and call.name and (has_other_id or (starts_anew and call.is_whole))
        return None if is_another else call


def unwrapped(arguments: str) -> str:
    """Local models often encode the arguments' JSON as a JSON string, once or more."""
    while arguments.lstrip().startswith('"') and isinstance(inner := json_or_none(arguments), str):
        arguments = inner
    return arguments


def _is_whole(arguments: str) -> bool:
    try:
        json.loads(arguments)
    except (ValueError, RecursionError):
        return False
    return True
