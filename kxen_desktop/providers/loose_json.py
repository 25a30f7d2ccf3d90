"""This module picks values out of what servers send, which keeps to no schema."""

import json
from typing import Any


def pick(value: Any, *path: str | int) -> Any:
    for step in path:
        try:
            value = None if isinstance(value, str) else value[step]
        except (KeyError, IndexError, TypeError):
            return None
    return value


def pick_text(value: Any, *path: str | int) -> str:
    found = pick(value, *path)
    return found if isinstance(found, str) else ""


def pick_count(value: Any, *path: str | int) -> int:
    found = pick(value, *path)
    return int(found) if isinstance(found, int | float) and 0 < found < 2**63 else 0


def pick_list(value: Any, *path: str | int) -> list[Any]:
    found = pick(value, *path)
    return found if isinstance(found, list) else []


def json_or_none(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def json_within(text: str, brackets: str) -> Any:
    """Return what lies between the outermost `[]` or `{}` of a model's answer, or None."""
    start, end = text.find(brackets[0]), text.rfind(brackets[1])
    return json_or_none(text[start : end + 1]) if start >= 0 else None
