"""This module tells the model what the user has taken back since its last reply.

A rewind keeps the message that it goes back to, as kxen's does. Without a word, the model would
read that request together with the next one and carry it out again.
"""

from contextlib import suppress
from dataclasses import replace

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.checkpoints.rewind import FileStep
from kxen_desktop.store.hosting.agents import agent_in
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.prompt import Prompt

_MOST_NAMED = 20
_REQUEST = (  # English
    "[The user took back their previous message with a rewind. Do not carry it out, unless this "
    "message asks for that.]"
)
_FILES = (  # English
    "[Since your last reply, the user has reverted or restored changes in these files. Read them "
    "again, and do not redo those changes unasked: {}]"
)


def with_what_was_taken_back(root: DataRoot, session_id: str, prompt: Prompt) -> Prompt:
    """Add the news to a prompt's hidden context. Call just before the prompt is saved."""
    with suppress(KxenError):  # A damaged journal is a finding, and must not stop the message.
        if news := _news(root, session_id):
            return replace(prompt, context="\n\n".join(filter(None, (news, prompt.context))))
    return prompt


def _news(root: DataRoot, session_id: str) -> str:
    if not (points := root.rewinds.points(session_id)):
        return ""
    session, last = root.sessions.meta(session_id), root.sessions.last_message(session_id)
    if last is None or agent_in(session.model):  # Another agent is told when it catches up.
        return ""
    if last.role == "user" and any(it.log and it.log.last_kept == last.id for it in points):
        return _REQUEST
    steps = [it.files for it in points if it.files and it.at >= last.created_at]
    names = sorted({name for it in steps for name in _paths_in(root, session.directory, it)})
    named = [*names[:_MOST_NAMED], *["…"] * (len(names) > _MOST_NAMED)]
    return _FILES.format(well_formed(", ".join(named))) if names else ""


def _paths_in(root: DataRoot, directory: str, step: FileStep) -> list[str]:
    changed = root.checkpoints.changed_paths(directory, step.old, step.new)
    return [it for it in filter(step.coverage(), changed) if not it.endswith("/")]
