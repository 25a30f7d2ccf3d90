"""This module makes ids and timestamps as kxen does."""

import re
import time
from uuid import uuid4

ID_PATTERN = r"[A-Za-z0-9_-]{1,128}"
_ID = re.compile(ID_PATTERN)


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid4().hex}"


def is_id(text: str) -> bool:
    """Say whether `text` is safe as part of a path. Message ids need not be."""
    return _ID.fullmatch(text) is not None


def now_ms() -> int:
    return time.time_ns() // 1_000_000
