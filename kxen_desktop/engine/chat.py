"""Starting conversations and turns."""

from collections.abc import Iterable
from pathlib import Path

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.metering import Meter
from kxen_desktop.engine.models import Models
from kxen_desktop.engine.run import Run
from kxen_desktop.store.errors import Invalid
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.endings import split_ending
from kxen_desktop.store.sessions.records import (
    Message,
    SessionMeta,
    TextPart,
    ToolCallPart,
    new_message,
)
from kxen_desktop.store.text import well_formed


def awaits_reply(last: Message) -> bool:
    """Whether a conversation that ends with `last` can be retried."""
    if last.role == "user" or any(isinstance(part, ToolCallPart) for part in last.parts):
        return True
    return not split_ending(last)[1].answered


class Chat:
    def __init__(self, root: DataRoot, models: Models, meter: Meter) -> None:
        self._root = root
        self._models = models
        self._meter = meter

    def new_session(self, folder: Path, reusable: Iterable[SessionMeta] = ()) -> SessionMeta:
        """A session with nothing in it: one of `reusable` if that is still so, else a new one."""
        sessions = self._root.sessions
        directory = self._root.workspaces.open(folder)
        for meta in reusable:
            sound = meta.directory == directory and not sessions.trouble(meta.id)
            if sound and not sessions.revision(meta.id) and not self._root.drafts.load(meta.id):
                return meta
        return sessions.create(directory)

    def send(self, session_id: str, text: str, cancel: CancelToken) -> Run:
        """Save the prompt. Nothing leaves the machine until the run is executed."""
        if not text.strip():
            raise Invalid("The message is empty.")
        prompt = new_message(session_id, "user", [TextPart(text=well_formed(text))])
        return self._begin(session_id, prompt, cancel)

    def retry(self, session_id: str, cancel: CancelToken) -> Run:
        """Ask again for a reply that is missing or broke off. What there was of it stays."""
        return self._begin(session_id, None, cancel)

    def _begin(self, session_id: str, prompt: Message | None, cancel: CancelToken) -> Run:
        sessions = self._root.sessions
        lock = sessions.hold_for_run(session_id)
        try:
            # A reply whose saving failed earlier goes in before the log moves on.
            self._root.replies.recover_session(session_id)
            if prompt:
                sessions.append(prompt)
            elif (last := sessions.last_message(session_id)) is None or not awaits_reply(last):
                raise Invalid("The last message has its reply, so there is nothing to retry.")
        except BaseException:
            lock.release()
            raise
        return Run(session_id, cancel, self._root, self._models, self._meter, lock)
