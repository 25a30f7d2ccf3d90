"""This module tells the model what the user has taken back since their last message.

A rewind keeps the message that it goes back to, as kxen's does. Without a word, the model would
read that request together with the next one and carry it out again.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.turn.parts import Plugin, Tools
from kxen_desktop.engine.turn.prompt import Guidance, passages
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.checkpoints.authors import begins_turn
from kxen_desktop.store.checkpoints.rewind import FileStep
from kxen_desktop.store.hosting.agents import agent_in
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.endings import Outcome, split_ending, text_of
from kxen_desktop.store.sessions.prompt import Prompt, goal_of
from kxen_desktop.store.sessions.records import Message, SessionMeta

_MOST_NAMED, _MOST_QUOTED = 20, 80
_REQUEST = (  # English
    "[The user took back their previous message with a rewind. It began “{}”. Do not carry it "
    "out, unless this message asks for that.]"
)
_FILES = (  # English
    "[Since their previous message, the user has reverted or restored changes in these files. "
    "Read them again, and do not redo those changes unasked: {}]"
)


def with_what_was_taken_back(root: DataRoot, session_id: str, prompt: Prompt) -> Prompt:
    """Add the news to a prompt's hidden context. Call just before the prompt is saved."""
    with suppress(KxenError):  # A damaged journal is a finding, and must not stop the message.
        if prompt.text.startswith("/") and agent_in(root.sessions.meta(session_id).model):
            return prompt  # Another agent would take the news for its command's arguments.
        if any(news := _news(root, session_id)):
            return replace(prompt, context="\n\n".join(filter(None, (*news, prompt.context))))
    return prompt


class RevertedBeforeRetry(Plugin):
    """A retry has no new message to carry the news, so this plugin does."""

    def __init__(self, root: DataRoot, session_id: str) -> None:
        self._text = ""
        with suppress(KxenError):
            self._text = _news(root, session_id).files

    def guidance(self, tools: Tools) -> Guidance:
        return Guidance([], passages(reverted=self._text))


class _News(NamedTuple):
    request: str = ""
    files: str = ""


class _Rewind(NamedTuple):
    session_id: str
    at: int
    row: int | None  # Of the message that it went back to. A branch's copy is in the same row.
    files: FileStep | None


def _news(root: DataRoot, session_id: str) -> _News:
    session = root.sessions.meta(session_id)
    if not (rewinds := sorted(_rewinds(root, session), key=lambda it: -it.at)):
        return _News()
    previous, reply = _last_turn(root, session_id)
    if previous is None:
        return _News()
    request = files = ""
    row = root.sessions.sound_index(session_id).rows[previous.id]
    to_it = [it for it in rewinds if it.row == row and reply is None]
    # A goal is withdrawn by cancelling it.
    if not goal_of(previous) and any(_still_holds(root, it, previous) for it in to_it):
        request = _REQUEST.format(text_of(previous)[:_MOST_QUOTED])
    # A message that waited in the queue is older than the moment at which it was sent.
    since = (reply or previous).created_at
    steps = [it.files for it in rewinds if it.files and it.at >= since and it not in to_it]
    if names := _changed_by(root, session.directory, steps[::-1]):
        named = [*names[:_MOST_NAMED], *["…"] * (len(names) > _MOST_NAMED)]
        files = _FILES.format(well_formed(", ".join(named)))
    is_told = reply is None and files in Prompt.of(previous).context
    return _News(request, "" if is_told else files)


def _rewinds(root: DataRoot, session: SessionMeta) -> Iterator[_Rewind]:
    """Yield a session's rewinds, and those of the sessions that it is a branch of.

    A rewind that took back only turns which the branch does not have is no news to it.
    """
    owner, shared, visited = session, math.inf, set[str]()
    with suppress(KxenError):  # A parent may have been deleted.
        while owner.id not in visited:
            visited.add(owner.id)
            for it in root.rewinds.points(owner.id):
                kept = it.log.last_kept if it.log else ""
                row = root.sessions.sound_index(owner.id).rows.get(kept)
                if row is None or row < shared:
                    files = it.files if owner.directory == session.directory else None
                    yield _Rewind(owner.id, it.at, row, files)
            if owner.parent_id and owner.fork_point:
                shared = min(shared, owner.fork_point.shared_messages)
                owner = root.sessions.meta(owner.parent_id)


def _still_holds(root: DataRoot, rewind: _Rewind, prompt: Message) -> bool:
    """Say whether a rewind went back to this prompt, which has had no retry or undo since."""
    row, count = rewind.row or 0, len(root.sessions.sound_index(rewind.session_id))
    upto = min(row + 2, count)
    *following, kept = islice(root.sessions.backwards(rewind.session_id, upto), upto - row)
    return kept.created_at == prompt.created_at and all(
        it.role == "user" or split_ending(it)[1].outcome == Outcome.COMPACTED for it in following
    )


def _last_turn(root: DataRoot, session_id: str) -> tuple[Message | None, Message | None]:
    """Return the latest prompt, and the first reply to it."""
    reply = None
    for message in root.sessions.backwards(session_id):
        if begins_turn(message, {}):
            return message, reply
        if message.role == "assistant" and split_ending(message)[1].outcome != Outcome.COMPACTED:
            reply = message
    return None, None


def _changed_by(root: DataRoot, directory: str, steps: list[FileStep]) -> list[str]:
    """Return the files that the steps, oldest first, have not put back as they found them."""
    changed = cache(partial(root.checkpoints.changed_paths, directory))
    spans: dict[str, tuple[str, str]] = {}
    for step in steps:
        for name in filter(step.coverage(), changed(step.old, step.new)):
            spans[name] = spans.get(name, (step.old,))[0], step.new
    in_span = {span: set(changed(*span)) for span in set(spans.values())}
    return sorted(it for it, span in spans.items() if it in in_span[span] and it[-1] != "/")
