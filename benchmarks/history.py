"""Made-up history: seeded, with messages of about 1 KB in English, code and Chinese."""

import itertools
import json
import random
import string
from pathlib import Path

_RANDOM = random.Random(1)
_LETTERS = "eeeeettttaaaaoooiiinnnssshhrrddllcumwfgypbvk" + string.ascii_lowercase
_WORDS = ["".join(_RANDOM.choices(_LETTERS, k=_RANDOM.randint(2, 9))) for _ in range(30_000)]
_ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))
_START = 1_700_000_000_000
COMMON_PHRASE = " ".join(_WORDS[:3])
COMMON, RARE, RARE_CHINESE = _WORDS[3], "idempotency_key(", "世界"


def words(count: int) -> str:
    return " ".join(_RANDOM.choices(_WORDS, cum_weights=_ZIPF, k=count))


def message(session_id: str, number: int, at: int) -> dict[str, object]:
    role = "assistant" if number % 2 else "user"
    text = f"{words(50)}.\n\n{words(55)}.\n\n"
    parts: list[dict[str, object]] = []
    if number % 10 == 1:
        text += f"```python\ndef {words(1)}(x):\n    return x + 1  # {words(20)}\n```"
    elif number % 10 == 3:
        call = {"name": "exec", "input": words(2), "output": words(12), "args": {"command": "ls"}}
        parts.append({"type": "tool_call", **call})
    elif number % 10 == 4:
        text += "".join(chr(0x4E20 + _RANDOM.randrange(800)) for _ in range(60))
    else:
        text += f"- **{words(2)}** {words(12)}\n- `{words(1)}` {words(12)}"
    if _RANDOM.random() < 0.0005:
        text += f" {RARE} {RARE_CHINESE}"
    return {
        "id": f"msg_{_RANDOM.getrandbits(128):032x}",
        "session_id": session_id,
        "role": role,
        "parts": [{"type": "text", "text": text}, *parts],
        "created_at": at + number * 1000,
    }


def write_session(root: Path, name: str, messages: int, age: int, workspace: Path) -> str:
    session_id, at = f"ses_{name}", _START - age * 3_600_000
    meta = {
        "id": session_id,
        "title": words(5)[:30],
        "directory": str(workspace),
        "parent_id": None,
        "created_at": at,
        "updated_at": at + messages * 1000,
        "message_revision": messages,
        "pinned": False,
        "sort_order": None,
    }
    (root / "sessions").mkdir(parents=True, exist_ok=True)
    (root / f"sessions/{session_id}.json").write_text(json.dumps(meta, indent=2))
    if age % 4 == 0:  # As a session has in which tools were used.
        (root / f"sessions/{session_id}/desktop").mkdir(parents=True)
        (root / f"sessions/{session_id}/desktop/files-read.json").write_text("{}")
    with (root / f"sessions/{session_id}.jsonl").open("wb") as log:
        for number in range(messages):
            record = message(session_id, number, at)
            log.write(
                json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"
            )
    return session_id


def write_history(root: Path, sessions: int, longest: int) -> None:
    """`ses_long`, `ses_short` of 100 messages, and as many messages again in the others."""
    for project in range(20):
        (root.parent / f"project-{project}").mkdir(exist_ok=True)
    for age in range(sessions - 2, 0, -1):
        name, workspace = f"{_RANDOM.getrandbits(128):032x}", root.parent / f"project-{age % 20}"
        write_session(root, name, longest // sessions, age, workspace)
    for name, messages in (("long", longest), ("short", 100)):
        write_session(root, name, messages, 0, root.parent / "project-0")
