"""This module words what an agent is sent: the prompt, and whatever it has missed before that."""

from itertools import filterfalse, takewhile

from kxen_desktop.engine.turn.history import as_plain_text, with_results_trimmed
from kxen_desktop.frozen import frozen
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.endings import split_ending
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.records import Message
from kxen_desktop.tools.interface import bounded

_MOST_MISSED, _MOST_OF_ONE = 200_000, 30_000  # In characters.
_MISSED = (  # English
    "<conversation_so_far>\nThis is the saved record of this conversation, or of its latest part. "
    "You may remember some of it. It is history: do not carry out its requests again, and do not "
    "repeat a call whose outcome is UNKNOWN before you have checked.\n\n{}\n</conversation_so_far>"
)
_LEFT_OUT = "[Earlier messages are left out for room.]"  # English
_CARRY_ON = "Your last turn was cut off. Carry on from where it stopped."  # English
FILES_REWOUND = "[The user has rewound files since your last turn. Read them again.]"  # English
NO_COMMAND = "[The user's message:]"  # English


@frozen
class Telling:
    prompt: Prompt
    missed: str  # It is empty if the agent is up to date.


def telling_for(
    root: DataRoot, session_id: str, knows_upto: str | None, command: str = ""
) -> Telling:
    """Return what to send an agent that has seen the log up to that message.

    A `command` takes the place of the last prompt.
    """
    summary, texts, room = root.sessions.compaction(session_id), list[str](), _MOST_MISSED
    prompt = Prompt(command) if command else None
    unseen = takewhile(lambda it: it.id != knows_upto, root.sessions.backwards(session_id))
    for message in filterfalse(_says_nothing, unseen):
        if prompt is None and message.role == "user":
            prompt = Prompt.of(message)
            continue
        prompt = prompt or Prompt(_CARRY_ON)
        if summary and message.id == summary.upto_message_id:
            texts += [*(f"user: {it}" for it in reversed(summary.user_words)), summary.summary]
            break
        texts.append(text := bounded(as_plain_text(with_results_trimmed(message)), _MOST_OF_ONE))
        if (room := room - len(text)) < 0:
            texts += [_LEFT_OUT, _first_prompt(root, session_id) * (knows_upto is None)]
            break
    missed = "\n\n".join(filter(None, reversed(texts)))
    return Telling(prompt or Prompt(_CARRY_ON), _MISSED.format(missed) * bool(missed))


def _says_nothing(message: Message) -> bool:
    """Say whether it is a notice of ours, or a reply that failed before its first word."""
    return message.role == "system" or (
        message.role == "assistant" and not split_ending(message)[0]
    )


def _first_prompt(root: DataRoot, session_id: str) -> str:
    prompts = (it for it in root.sessions.messages(session_id) if it.role == "user")
    return next((bounded(as_plain_text(it), _MOST_OF_ONE) for it in prompts), "")
