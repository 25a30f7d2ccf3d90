"""This module follows what a session has been about lately: its prompts, and the files named."""

from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path

from kxen_desktop.disk.paths import display_path
from kxen_desktop.providers.loose_json import pick_text
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.reader import SessionReader
from kxen_desktop.store.sessions.records import Message, PathItem, SessionMeta, ToolCallPart

_MOST_MESSAGES, _MOST_FILES, _MOST_PROMPTS = 1000, 60, 3


class RecentWork:
    """A RecentWork serves one turn, in which the log only grows. The newest come first."""

    def __init__(self) -> None:
        self.prompts: list[Message] = []
        self.files: list[str] = []
        self._newest = ""

    def catch_up(self, sessions: SessionReader, session: SessionMeta) -> None:
        known, prompts, files = self._newest, list[Message](), list[str]()
        new = takewhile(lambda it: it.id != known, sessions.backwards(session.id))
        for number, message in enumerate(islice(new, _MOST_MESSAGES)):
            self._newest = self._newest if number else message.id
            files += _files_in(message, session.directory) if len(files) < _MOST_FILES else ()
            prompts += [message] * (message.role == "user")
            if len(prompts) == _MOST_PROMPTS:
                break
        self.prompts = [*prompts, *self.prompts][:_MOST_PROMPTS]
        self.files = files + self.files[: max(_MOST_FILES - len(files), 0)]


def _files_in(message: Message, directory: str) -> Iterator[str]:
    top = Path(display_path(directory))
    named = [it.path for it in Prompt.of(message).sources if isinstance(it, PathItem)]
    named += [pick_text(it.args, "path") for it in message.parts if isinstance(it, ToolCallPart)]
    for name in named:
        path = top / name
        if name and "\0" not in name and path.is_relative_to(top) and ".." not in path.parts:
            yield path.relative_to(top).as_posix()
