"""A measurement, and the ways to take one."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    work: str
    ours: float
    baseline: float | None  # None where the target is a plain limit.
    target: float
    unit: str = "ms"

    @property
    def score(self) -> float:
        return self.ours / self.baseline if self.baseline else self.ours

    @property
    def holds(self) -> bool:
        return self.score <= self.target


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def in_turns(
    ours: Callable[[], float], baseline: Callable[[], float], times: int
) -> tuple[float, float]:
    """The median of each. They take turns, so that both meet the same machine."""
    pairs = [(ours(), baseline()) for _ in range(times)]
    first, second = (statistics.median(it) for it in zip(*pairs, strict=True))
    return first, second
