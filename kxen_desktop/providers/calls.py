"""Putting tool calls together from their pieces, however a server numbers them."""

import json
from dataclasses import dataclass, field
from typing import Any

from kxen_desktop.providers.events import CallDelta
from kxen_desktop.providers.loose_json import json_or_none


@dataclass
class RawCall:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""
    signature: Any = field(default=None, compare=False)


class CallAssembler:
    def __init__(self) -> None:
        self.calls: list[RawCall] = []

    def take(self, delta: CallDelta) -> None:
        alone = RawCall(delta.index, delta.id, delta.name, delta.arguments)
        if delta.id and alone in self.calls and _is_whole(delta.arguments):
            return  # Some send the finished call once more.
        call = self._continued_by(delta)
        if call is None:
            self.calls.append(call := RawCall(delta.index))
        call.id = call.id or delta.id
        call.signature = call.signature or delta.signature
        if delta.name != call.name:  # Some repeat it in every piece, and some split it.
            call.name += delta.name
        if call.arguments == "{}" and delta.arguments.startswith("{"):
            call.arguments = ""  # A placeholder that came first.
        call.arguments += delta.arguments

    def _continued_by(self, delta: CallDelta) -> RawCall | None:
        if delta.index is not None:
            candidates = [call for call in self.calls if call.index == delta.index]
        else:
            candidates = [
                call for call in self.calls if delta.id and call.id == delta.id
            ] or self.calls
        if not candidates:
            return None
        call = candidates[-1]
        # Some servers give every call the index 0, and others every piece a new id.
        has_other_id = bool(delta.id and call.id) and delta.id != call.id
        is_same_id = bool(delta.id) and delta.id == call.id
        starts_anew = delta.arguments.lstrip().startswith("{") or (
            delta.index is None and not is_same_id
        )
        is_another = (
            delta.name
            and call.name
            and (has_other_id or (starts_anew and _is_whole(call.arguments)))
        )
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
