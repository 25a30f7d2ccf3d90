"""This module keeps messages that wait for their turn in `sessions/<id>.queue.json`.

An item's id becomes its message's id. It is claimed, appended and then acknowledged, so a crash at
any point delivers it exactly once. kxen reads this file strictly and keeps only references in it,
so what the references held goes beside it, in `sessions/<id>/desktop/queued-<item id>.json`.
"""

import hashlib
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field, model_validator

from kxen_desktop.disk.durable import remove_file
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.document import Document
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.findings import Store
from kxen_desktop.store.base.ids import is_id, new_id, now_ms
from kxen_desktop.store.base.json_read import parse_record, validate_record
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.records import OmitNone, OwnRecord, Record, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.deletion.share import BundleManifest, SessionShare
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.records import ContextItem
from kxen_desktop.store.sessions.results import InlineImage
from kxen_desktop.store.sessions.store import Sessions

_SUFFIX = ".queue.json"


@frozen
class QueueChanged(Change):
    session_id: str


class QueueItem(Record):
    model_config = ConfigDict(extra="forbid")

    id: str = Field(default_factory=lambda: new_id("queue"))
    created_at: UInt = Field(default_factory=now_ms)
    text: str
    context: list[ContextItem] = Field(default_factory=list)
    images: list[InlineImage] = Field(default_factory=list)
    schedule_job_id: OmitNone[str] = None


class Queue(Record):
    model_config = ConfigDict(extra="forbid")

    queued: list[QueueItem] = Field(default_factory=list)
    in_flight: QueueItem | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_legacy_list(cls, value: Any) -> Any:
        return {"queued": value} if isinstance(value, list) else value

    @property
    def items(self) -> list[QueueItem]:
        """Return the items in the order of delivery."""
        return [self.in_flight, *self.queued] if self.in_flight else self.queued


class QueuedContext(OwnRecord):
    context: str


class Queues(Store, SessionShare):
    def __init__(self, storage: Storage, sessions: Sessions) -> None:
        self._storage = storage
        self._sessions = sessions
        self._guard = threading.Lock()
        self._documents: dict[str, Document[Queue]] = {}

    def read(self, session_id: str) -> Queue:
        return self.document(session_id).read()

    def enqueue(self, session_id: str, prompt: Prompt, *, first: bool = False) -> QueueItem:
        item = QueueItem(text=prompt.text, context=prompt.sources, images=prompt.images)
        with self._sessions.alive(session_id):
            self.read(session_id)
            if prompt.sources:
                saved = pretty(QueuedContext(context=prompt.context))
                self._storage.save(self._context_path(session_id, item.id), saved)
            self._change_waiting(session_id, lambda rest: [item, *rest] if first else [*rest, item])
        return item

    def stored_context(self, session_id: str, item: QueueItem) -> str | None:
        """Return what the item's references held.

        The result is None if kxen queued the item, and so has not read them.
        """
        path = self._context_path(session_id, item.id)
        stored = self._storage.record(path, QueuedContext)
        return stored.context if stored else None

    def edit(self, session_id: str, item_id: str, text: str) -> None:
        def edited(items: list[QueueItem]) -> list[QueueItem]:
            item = items[place := _place_of(items, item_id)]
            if Prompt(text, item.context, "", item.images).is_empty:
                raise Invalid(tr("The message is empty."))
            return [*items[:place], item.model_copy(update={"text": text}), *items[place + 1 :]]

        self._change_waiting(session_id, edited)

    def move(self, session_id: str, item_id: str, step: int) -> None:
        def moved(items: list[QueueItem]) -> list[QueueItem]:
            place, rest = _place_of(items, item_id), list(items)
            rest.insert(max(place + step, 0), rest.pop(place))
            return rest

        self._change_waiting(session_id, moved)

    def drop(self, session_id: str, item_id: str) -> None:
        """Remove an item, or acknowledge the claimed one once its message is durable."""

        def dropped(queue: Queue) -> Queue:
            _place_of(queue.items, item_id)
            claimed = None if queue.in_flight and queue.in_flight.id == item_id else queue.in_flight
            return Queue(queued=[it for it in queue.queued if it.id != item_id], in_flight=claimed)

        self._change(session_id, dropped)
        with suppress(KxenError):  # The next start sweeps it up.
            remove_file(self._storage.fs, self._context_path(session_id, item_id))

    def withdraw_firings(self, session_id: str, job_id: str) -> None:
        """Remove what a schedule has queued, and has not begun to deliver."""
        if any(it.schedule_job_id == job_id for it in self.read(session_id).queued):
            self._change_waiting(
                session_id, lambda items: [it for it in items if it.schedule_job_id != job_id]
            )

    def put_back(self, session_id: str, item: QueueItem, context: str | None, place: int) -> None:
        """Undo a removal."""
        with self._sessions.alive(session_id):
            if context is not None:
                self._storage.save(
                    self._context_path(session_id, item.id), pretty(QueuedContext(context=context))
                )
            self._change_waiting(session_id, lambda rest: [*rest[:place], item, *rest[place:]])

    def claim(self, session_id: str, item_id: str) -> QueueItem:
        """Claim an item. Another item that a crash left claimed goes back to the head."""

        def claimed(queue: Queue) -> Queue:
            rest = list(queue.items)
            item = rest.pop(_place_of(rest, item_id))
            return Queue(queued=rest, in_flight=item)

        item = self._change(session_id, claimed).in_flight
        assert item is not None
        return item

    def release(self, session_id: str) -> None:
        """Put the claimed item back, because its message was not saved."""
        self._change(session_id, lambda queue: Queue(queued=queue.items))

    def recover(self) -> None:
        """Recovery delivers nothing: after a restart, a queue waits for the user."""
        for session_id in self._sessions.with_own_file("queued-"):
            folder = self._sessions.paths(session_id).desktop
            with suppress(KxenError, OSError):
                names = self._storage.fs.names(folder)
                stored = {folder / name for name in names if name.startswith("queued-")}
                items = self.read(session_id).items if stored else []
                for orphan in stored - {self._context_path(session_id, item.id) for item in items}:
                    remove_file(self._storage.fs, orphan)

    def sessions(self) -> list[str]:
        """Return the sessions that have a queue."""
        self._storage.bulk_gate.step()
        with suppress(KxenError):
            return self._sessions.ids_with(_SUFFIX)
        return []

    def in_trouble(self) -> set[str]:
        """Return the sessions whose queue is in trouble.

        A session's own finding speaks of its queue too.
        """
        ids = {*self.sessions(), *self._documents.copy()}
        return {session_id for session_id in ids if self.document(session_id).findings()}

    def bundled_paths(self, session_id: str) -> dict[str, Path]:
        return {"session/queue.json": self._sessions.paths(session_id).queue}

    def capture(self, session_id: str) -> dict[str, Any]:
        # kxen rebuilds a restored queue from this. One that cannot be read travels as its file.
        return {"queue": self.document(session_id).read_or_empty().items}

    def check_restore(self, manifest: BundleManifest) -> None:
        _queue_in(manifest)

    def restore(self, manifest: BundleManifest) -> None:
        document = self.document(manifest.session_id)
        meta = self._sessions.paths(manifest.session_id).meta
        if not (self._storage.fs.stamp(document.path) or self._storage.fs.stamp(meta)):
            document.update(lambda _: _queue_in(manifest))
        self._storage.feed.publish(QueueChanged(manifest.session_id))

    def _change_waiting(
        self, session_id: str, change: Callable[[list[QueueItem]], list[QueueItem]]
    ) -> None:
        self._change(session_id, lambda it: Queue(queued=change(it.queued), in_flight=it.in_flight))

    def _change(self, session_id: str, change: Callable[[Queue], Queue]) -> Queue:
        try:
            with self._sessions.alive(session_id):
                return self.document(session_id).update(change)
        finally:
            self._storage.feed.publish(QueueChanged(session_id))

    def document(self, session_id: str) -> Document[Queue]:
        with self._guard:
            if session_id not in self._documents:
                self._documents[session_id] = Document(
                    self._storage,
                    self._sessions.paths(session_id).queue,
                    Queue(),
                    decode=partial(parse_record, Queue),
                    encode=lambda queue: pretty(queue) if queue.items else None,
                )
            return self._documents[session_id]

    def _context_path(self, session_id: str, item_id: str) -> Path:
        name = item_id if is_id(item_id) else hashlib.sha256(item_id.encode()).hexdigest()
        return self._sessions.paths(session_id).desktop / f"queued-{name}.json"


def _place_of(items: list[QueueItem], item_id: str) -> int:
    for place, item in enumerate(items):
        if item.id == item_id:
            return place
    raise Invalid(tr("That message is no longer waiting: it has been sent or removed."))


def _queue_in(manifest: BundleManifest) -> Queue:
    return validate_record(Queue, {"queued": manifest.share("queue") or []})
