"""This module reads what Claude Code gave the model beside the user's words.

That means files, selections, notes and results.
"""

import re
from collections.abc import Iterator
from typing import Any

from kxen_desktop.engine.importing.records import Json
from kxen_desktop.engine.importing.transcript import ImportedEntry, Transcript
from kxen_desktop.providers.loose_json import pick, pick_text

# The other kinds are about Claude Code's own tools and modes, which a model here does not have.
_ABOUT_THE_WORK = (
    *("file", "directory", "edited_text_file", "selected_lines_in_ide", "mcp_resource"),
    *("nested_memory", "invoked_skills", "plan_file_reference", "hook_additional_context"),
    *("diagnostics", "task_status", "queued_command"),
)
_ABOUT_THE_CLIENT = re.compile(r"\s*(Caveat|<local-command-|<system-reminder>)")
_UNREADABLE = re.compile(r"type|timestamp|signature|base64|encrypted_\w+|\w*(I[Dd]|uuid|_id)")


def is_about_the_work(text: str) -> bool:
    return not _ABOUT_THE_CLIENT.match(text)


def add_attachment(transcript: Transcript, below: ImportedEntry | None, attachment: Any) -> None:
    if (kind := pick_text(attachment, "type")) not in _ABOUT_THE_WORK:
        return
    file, name = pick(attachment, "content", "file"), pick_text(attachment, "filename")
    data = pick_text(file, "base64")
    if data and pick(attachment, "content", "type") == "pdf":
        transcript.add_document(below, name, data)
    elif data:
        image = {"type": "image", "media_type": pick_text(file, "type"), "data": data}
        transcript.add_extra(below, image)
    else:
        transcript.add_context(below, f"[{kind}]\n{readable(attachment)}")


def add_documents(transcript: Transcript, entry: ImportedEntry, blocks: list[Json]) -> None:
    for block in blocks:
        if block.get("type") == "document" and pick(block, "source", "type") == "base64":
            data = pick_text(block, "source", "data")
            transcript.add_document(entry, pick_text(block, "title"), data)


def readable(value: Any) -> str:
    """Return the texts of a value whose shape changes from release to release."""
    return "\n".join(dict.fromkeys(_texts_in(value)))


def _texts_in(value: Any) -> Iterator[str]:
    waiting = [value]
    while waiting:
        if isinstance(value := waiting.pop(), dict):
            waiting += [it for key, it in reversed(value.items()) if not _UNREADABLE.fullmatch(key)]
        elif isinstance(value, list):
            waiting += reversed(value)
        elif isinstance(value, str) and value.strip():
            yield value
