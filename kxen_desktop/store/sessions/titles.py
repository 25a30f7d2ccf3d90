"""This module turns stored titles into ones that read well.

The format cuts a title in the middle of a word, and marks branches in Chinese.
"""

import re

from kxen_desktop.language import tr
from kxen_desktop.store.sessions.fork import PARENT_TITLE_LENGTH, TITLE_PREFIXES
from kxen_desktop.store.sessions.records import UNTITLED
from kxen_desktop.store.sessions.revisions import TITLE_LENGTH

_LONGEST, _SHORTEST = 72, 12
_SENTENCE_ENDS = ("…", ".", "?", "!", "。", "？", "！")
_LAST_WORD = re.compile(r"[ ,;:]+[!-~\u00c0-\u2e7f]*$")  # Chinese has no spaces to cut at.
_MARKERS = re.compile(f"(?:(?:{'|'.join(it.strip() for it in TITLE_PREFIXES.values())}) ?)*")
_SCHEDULED = re.compile(r"\[cron cron_\w*(?:\] |$)")


def readable(title: str, *, bare: bool = False, uncut: bool = False) -> str:
    """A branch of a branch has a marker for each. Only its own is shown, and none if `bare`.

    If `uncut`, a last word stays even though it may be half of one.
    """
    text = without_markers(title)
    is_cut = text and may_be_cut(title) and not text.endswith(_SENTENCE_ENDS)
    text = as_said(text)
    if is_cut and not uncut:
        text = _cut(text + " " * title[-1].isspace())
    text = text or tr("New session")
    if bare or not title.startswith(tuple(TITLE_PREFIXES.values())):
        return text
    if title.startswith(TITLE_PREFIXES["edit"]):
        return tr("Edit: {title}", title=text)
    if title.startswith(TITLE_PREFIXES["rerun"]):
        return tr("Regenerated: {title}", title=text)
    return tr("Branch: {title}", title=text)


def without_markers(title: str) -> str:
    """Return the words that the user wrote, of which there may be none."""
    text = _MARKERS.sub("", " ".join(title.split()), count=1)
    return "" if text == UNTITLED else text


def may_be_cut(title: str) -> bool:
    prefix = next(filter(title.startswith, TITLE_PREFIXES.values()), "")
    return len(title) == (len(prefix) + PARENT_TITLE_LENGTH if prefix else TITLE_LENGTH)


def title_for(message: str) -> str:
    """Return the message's first line, cut between words if it is long."""
    lines = (" ".join(it.split()) for it in as_said(message[:2000]).splitlines())
    line = next((it.lstrip("# ") for it in lines if it and not it.startswith("```")), "")
    return _cut(line[: _LONGEST + 1]) if len(line) > _LONGEST else line


def as_said(text: str) -> str:
    """Replace the job's id that begins a schedule's message. It means nothing to a reader."""
    found = _SCHEDULED.match(text)
    return tr("Scheduled: {text}", text=text[found.end() :]) if found else text


def without_schedule(text: str) -> str:
    """Remove the job's id from a schedule's message, so that it can be sent as the user's own."""
    return _SCHEDULED.sub("", text, 1) if _SCHEDULED.match(text) else text


def _cut(text: str) -> str:
    whole_words = _LAST_WORD.sub("", text)
    return (whole_words if len(whole_words) >= _SHORTEST else text.rstrip()) + "…"
