"""This module reads the two things that settlement must know from other stores' records."""

from typing import Any

from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.base.json_read import parse_value
from kxen_desktop.store.base.records import UINT_MAX
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.usage.records import Attempt


def with_verdict_usage(storage: Storage, attempt: Attempt) -> Attempt:
    """A goal's grading call may have left its counts in the goal and not in the attempt."""
    is_grading = attempt.goal_id is not None and attempt.operation_id.startswith("judge")
    if attempt.usage_reported or not is_grading:
        return attempt
    goal: Any = storage.load(storage.layout / "goals" / f"{attempt.goal_id}.json", parse_value)
    match goal:
        case {
            "completion_attempt": {
                "operation_id": attempt.operation_id,
                "phase": "scored",
                "usage": {"kind": "known", "input": int(spent_in), "output": int(spent_out)},
            }
        } if 0 <= spent_in <= UINT_MAX and 0 <= spent_out <= UINT_MAX:
            known = {"input": spent_in, "output": spent_out, "usage_reported": True}
            return attempt.model_copy(update=known)
    return attempt


def consolidation_needs_receipt(storage: Storage, operation_id: str) -> bool:
    """A knowledge consolidation is counted again if its receipt has gone."""
    folder = storage.layout / "consolidation-attempts"
    try:
        return any(
            operation_id.encode() in (storage.load(folder / name, bytes) or b"")
            for name in storage.fs.names(folder)
            if name.endswith(".json")
        )
    except (Damaged, OSError):
        return True
