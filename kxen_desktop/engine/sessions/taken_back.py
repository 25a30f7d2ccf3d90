"""This module tells the model what the user has taken back since their last message.

A rewind keeps the message that it goes back to, as kxen's does. Without a word, the model would
read that request together with the next one and carry it out again.
"""

from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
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
from kxen_desktop.store.sessions.records import Message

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


def _news(root: DataRoot, session_id: str) -> _News:
    if not (points := root.rewinds.points(session_id)):
        return _News()
    session, (previous, reply) = root.sessions.meta(session_id), _last_turn(root, session_id)
    if previous is None:
        return _News()
    request = files = ""
    to_it = [it for it in points if it.log and it.log.last_kept == previous.id and reply is None]
    if to_it and not goal_of(previous):  # A goal is withdrawn by cancelling it.
        request = _REQUEST.format(text_of(previous)[:_MOST_QUOTED])
    # A message that waited in the queue is older than the moment at which it was sent.
    since = (reply or previous).created_at
    steps = [it.files for it in points if it.files and it.at >= since and it not in to_it]
    if names := _changed_by(root, session.directory, steps[::-1]):
        named = [*names[:_MOST_NAMED], *["…"] * (len(names) > _MOST_NAMED)]
        files = _FILES.format(well_formed(", ".join(named)))
    is_told = reply is None and files in Prompt.of(previous).context
    return _News(request, "" if is_told else files)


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
