"""An agent reports its cost as a running total, and this module finds what is new in it."""

from dataclasses import dataclass

_ROUNDING = 1e-9


@dataclass
class RunningCost:
    total: float = 0
    at_start: float = 0  # The total from which the agent's last process went on.
    is_resumed: bool = False  # The present process has named no total yet.

    def advance(self, total: float) -> float:
        """Take in a total, and return how much of it has not been counted.

        A total falls when the agent clears its session. It also falls when the agent was killed
        before it had saved the total, and then goes on from where that process began.
        """
        known = self.total, self.at_start * self.is_resumed, 0
        counted = max(it for it in known if it <= total + _ROUNDING)
        if self.is_resumed or counted < self.total:
            self.at_start = counted
        self.total, self.is_resumed = total, False
        return max(total - counted, 0)
