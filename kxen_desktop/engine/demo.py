"""This module writes sample data for `--demo` through the real stores. No model said any of it."""

import random
import tomllib
from typing import Any

from kxen_desktop.assets import resource
from kxen_desktop.disk.durable import make_folders
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.json_read import validate_record
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.fork import fork
from kxen_desktop.store.sessions.records import Message

_MINUTE = 60_000


def fill_with_samples(root: DataRoot) -> None:
    """Add the sample sessions to an empty root. Their workspaces are made beside it."""
    samples = tomllib.loads(root.fs.read(resource("demo.toml")).decode())
    session_ids = [_add_session(root, sample) for sample in samples["session"]]
    for sample in samples["knowledge"]:
        _add_knowledge(root, **sample)
    _add_earlier_spending(root, session_ids)
    root.preferences.set(last_session=session_ids[0])


def _add_knowledge(root: DataRoot, workspace: str = "", **fields: str) -> None:
    directory = workspace and root.workspaces.canonical(root.layout.root.parent / workspace)
    root.knowledge.editor.create(directory, "project" if workspace else "personal", **fields)
    if workspace:
        root.settings.trust.add(directory)


def _add_session(root: DataRoot, sample: dict[str, Any]) -> str:
    folder = root.layout.root.parent / sample["workspace"]
    make_folders(root.fs, folder)
    when = now_ms() - sample["minutes_ago"] * _MINUTE
    session = root.sessions.create(root.workspaces.open(folder), created_at=when)
    _add_messages(root, session.id, sample["message"], when)
    root.sessions.rename(session.id, sample["title"])
    root.sessions.set_pinned(session.id, sample.get("pinned", False))
    root.drafts.save(session.id, sample.get("draft", ""))
    messages = list(root.sessions.messages(session.id))
    for branch in sample.get("branch", []):
        point = messages[branch["at"] - 1].id
        made = fork(root.sessions, session.id, point, branch["position"], branch["kind"])
        _add_messages(root, made.id, branch["message"], when + _MINUTE)
        root.sessions.rename(made.id, branch["title"])
    return session.id


def _add_messages(
    root: DataRoot, session_id: str, samples: list[dict[str, Any]], when: int
) -> None:
    for fields in samples:
        when += _MINUTE // 2
        identity = {"id": new_id("msg"), "session_id": session_id, "created_at": when}
        message = validate_record(Message, identity | fields)
        root.sessions.append(message, now=when)
        if message.model and message.stats:
            attempt = root.usage.start(root.usage.prepare(session_id, message.model))
            if message.stats.usage_complete:
                counts = message.stats.input_tokens, message.stats.output_tokens
                attempt = root.usage.report(attempt, *counts)
            root.usage.settle(attempt, when)


def _add_earlier_spending(root: DataRoot, session_ids: list[str]) -> None:
    """Enough for the Usage page to have something to draw."""
    chance = random.Random(7)
    for days_ago in chance.sample(range(1, 28), 14):
        for name in chance.sample(("sample-large", "sample-small", "sample-local"), 2):
            provider = "ollama" if name == "sample-local" else "custom:demo"
            attempt = root.usage.prepare(
                chance.choice(session_ids), ModelRef(provider=provider, model=name)
            )
            counts = chance.randint(2_000, 40_000), chance.randint(200, 3_000)
            attempt = root.usage.report(root.usage.start(attempt), *counts)
            root.usage.settle(attempt, now_ms() - days_ago * 24 * 60 * _MINUTE)
