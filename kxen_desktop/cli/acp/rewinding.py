"""This module implements `/rewind`."""

from itertools import islice

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.core import Engine
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.checkpoints.rewind import RewindJournal
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.tools.interface import Effect, Question

_MOST_DIGITS = 6


def rewind(engine: Engine, session: SessionMeta, argument: str, cancel: CancelToken) -> str:
    """Go back to one of the user's messages, or undo that. Return what to tell the user."""
    if argument == "undo":
        return _told("The last rewind is undone.", engine.root.rewinds.undo(session.id))
    count = argument or "1"
    if not (count.isdecimal() and len(count) <= _MOST_DIGITS and int(count)):
        raise Invalid("/rewind takes a number of turns, or `undo`.")
    prompts = (it for it in engine.root.sessions.backwards(session.id) if it.role == "user")
    if (prompt := next(islice(prompts, int(count) - 1, None), None)) is None:
        raise Invalid("The session does not have that many turns.")
    preview = engine.files.preview(session.id, prompt.id)
    if (files := preview.files) is None:
        raise Invalid(preview.obstacle)
    if files.changes:
        question = Question(
            Effect.NONE,
            "Discard the changes to these files?",
            "",
            "\n".join(it.path for it in files.changes),
            caution=f"Your own changes since then go too. {files.note}".strip(),
        )
        decision = engine.approvals.ask(session, question, cancel)
        cancel.check()
        if not decision.allows:
            return "Nothing was rewound."
    elif not preview.dropped:
        return "There is nothing to rewind."
    return _told(
        "The files are as they were when you sent that message, and the model no longer sees "
        "what followed it. `/rewind undo` takes this back.",
        engine.files.rewind(session.id, prompt.id, files),
    )


def _told(words: str, journal: RewindJournal) -> str:
    if not journal.left_alone:
        return words
    return f"{words} Left alone, because no undo point holds them: {', '.join(journal.left_alone)}"
