"""A turn has no limit of rounds. This watch notices one that goes round in a circle."""

import hashlib
from collections import deque
from collections.abc import Callable

from kxen_desktop.cancel import Cancelled
from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.engine.turn.parts import Limit, TurnProgress
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.sessions.records import Message, ToolCallPart, calls_in
from kxen_desktop.tools.interface import Effect, Question
from kxen_desktop.tools.long_output import NAME

_LONGEST_CIRCLE = 6  # In rounds.
_REPEATS, _REPEATS_OF_WAITING = 5, 40


class RepeatWatch(Limit):
    def __init__(self, ask: Callable[[Question], Decision] = lambda _: Decision("deny")) -> None:
        self._ask = ask
        self._digests: deque[bytes] = deque(maxlen=_LONGEST_CIRCLE * _REPEATS_OF_WAITING)
        self._latest: deque[list[ToolCallPart]] = deque(maxlen=_LONGEST_CIRCLE)

    def after_round(self, round_: Message) -> None:
        calls = calls_in(round_)
        said = NAME.sub("", ascii([(it.name, it.arguments, it.output) for it in calls]))
        self._digests.append(hashlib.sha256(said.encode()).digest())
        self._latest.append(calls)

    def before_request(self, progress: TurnProgress) -> None:
        if not (circle := self._circle()):
            return
        shown = "\n".join(f"{it.name} {it.input}" for it in circle)
        decision = self._ask(
            Question(Effect.GO_ON, tr("Let it go on?"), "", shown, caution=_notice())
        )
        if decision.verdict == "cancel":
            raise Cancelled
        if not decision.allows:
            raise Invalid(f"{_notice()} {tr('It was stopped.')}")
        self._digests.clear()

    def _circle(self) -> list[ToolCallPart]:
        digests = list(self._digests)
        for length in range(1, len(self._latest) + 1):
            calls = [it for round_ in list(self._latest)[-length:] for it in round_]
            repeats = _REPEATS_OF_WAITING if any(map(_waits, calls)) else _REPEATS
            if digests and digests[-length * repeats :] == digests[-length:] * repeats:
                return calls
        return []


def _waits(call: ToolCallPart) -> bool:
    """Say whether a call waits.

    A model that waits for a build or a server has a reason to look again and again.
    """
    return call.name == "task" or (call.name == "exec" and "sleep" in str(call.arguments).lower())


def _notice() -> str:
    return tr("The model keeps making the same calls, and gets the same results.")
