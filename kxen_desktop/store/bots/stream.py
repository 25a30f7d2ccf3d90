"""This module is the one event store.

A stream is a folder with `events.jsonl`, of which each line is a checksummed batch.
"""

import re
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

from pydantic import Field, TypeAdapter

from kxen_desktop.disk.durable import before_commit, locked, make_folders, move, replace_file
from kxen_desktop.disk.errors import NotSaved, SaveUnconfirmed
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.findings import Finding, Resolved
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.json_read import parse_record, validate_as
from kxen_desktop.store.base.json_write import compact
from kxen_desktop.store.base.line_file import LineFile
from kxen_desktop.store.base.records import Id, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.ways_out import aside_remedy
from kxen_desktop.store.bots import BotsChanged
from kxen_desktop.store.bots.values import Actor, Plain, Ref, StreamState, Tagged, derived, hash_of

S = TypeVar("S", bound=StreamState)

STAGING = ".new"
_LOCK_SECONDS = 5
_TIMES = re.compile(rb'"(?:(?:created|updated|granted|recorded|opened|resolved)_)?at_ms":\d+')
_ONE_EVENT_A_KEY = ("bevt", "mevt", "recevt")


@frozen
class StreamKind(Generic[S]):
    name: Any  # As in a `Ref`.
    event_prefix: str
    events: Any  # The union of its payloads.
    state: Callable[..., S]
    apply: Callable[[S, Any], None]  # Alters the state, or raises Invalid.

    @cached_property
    def adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.events)


class _Trace(Plain):
    causation_id: Id | None = None
    correlation_id: Id | None = None
    parent_operation_id: Id | None = None


class _Event(Plain):
    event_id: Id
    payload: Any


class _Batch(Plain):
    schema_version: Literal[1]
    batch_id: Id
    aggregate: Ref
    first_seq: UInt
    recorded_at_ms: UInt
    actor: Actor
    trace: _Trace
    idempotency_key: Id
    command_hash: str = ""
    events: list[_Event] = Field(min_length=1, max_length=256)
    checksum: str = ""

    @property
    def command(self) -> dict[str, object]:
        return {it: getattr(self, it) for it in ("aggregate", "actor", "trace", "events")}

    def sealed(self) -> "_Batch":
        batch = self.but(command_hash=hash_of(self.command))
        return batch.but(checksum=hash_of({key: it for key, it in batch if key != "checksum"}))


@dataclass
class _Log(Generic[S]):
    state: S
    batches: dict[str, _Batch] = field(default_factory=dict)  # By key.
    ids: set[str] = field(default_factory=set)

    def __copy__(self) -> "_Log[S]":
        return _Log(copy(self.state), copy(self.batches), copy(self.ids))


class Stream(Generic[S]):
    """A Stream is verified once.

    An append then checks only its own batch against the known state.
    """

    def __init__(self, storage: Storage, kind: StreamKind[S], folder: Path, its_id: str) -> None:
        self.id, self.folder = its_id, folder
        self.ref = Ref(kind=kind.name, id=its_id)
        self._storage, self._kind = storage, kind
        empty = _Log(kind.state(id=its_id))
        self._file = LineFile(storage, folder / "events.jsonl", empty, self._with_line)
        self.path, self.forget = self._file.path, self._file.forget

    def read(self) -> S:
        """Return the stream's state, whose status is empty if the stream does not exist."""
        return self._file.read().state

    def append(
        self,
        actor: Actor,
        events: Sequence[Tagged] | Callable[[S], Sequence[Tagged]],
        key: str = "",
    ) -> S:
        """Append one batch, whole or not at all.

        If `events` is a function, it decides by the state under the lock.

        With a `key` that is there already, the same events succeed without being written again.
        """
        with self._file.guard:
            if self._storage.fs.stamp(self.folder) is None:
                self._append(actor, events, key, self._create)
            else:
                with locked(self._storage.fs, self.folder / "events.lock", _LOCK_SECONDS):
                    self._append(actor, events, key, self._file.append)
            return self.read()

    def confirm(self) -> None:
        """Make what is there last: its writer may have been cut off before syncing it."""
        self._file.confirm()
        with before_commit(self.folder):
            self._storage.fs.sync_folder(self.folder.parent)

    @property
    def is_blocked(self) -> bool:
        return self._file.block is not None

    def findings(self) -> list[Finding]:
        # Cut back to its whole lines, a stream could have a run or a routine repeat what it did.
        cost = tr("The bot, run, routine or conversation that it records is no longer listed.")
        return self._file.findings(self._repair, aside_remedy(self._storage, self.folder, cost))

    def _append(
        self,
        actor: Actor,
        events: Sequence[Tagged] | Callable[[S], Sequence[Tagged]],
        key: str,
        write: Callable[[bytes], object],
    ) -> None:
        log, key, prefix = self._file.read(), key or new_id("idem"), self._kind.event_prefix
        if not (payloads := events(log.state) if callable(events) else events):
            return
        is_single = prefix in _ONE_EVENT_A_KEY
        batch = _Batch(
            schema_version=1,
            batch_id=new_id("ebatch"),
            aggregate=self.ref,
            first_seq=log.state.event_version + 1,
            recorded_at_ms=now_ms(),
            actor=actor,
            trace=_Trace(),
            idempotency_key=key,
            events=[
                _Event(event_id=derived(prefix, key, *[str(at)] * (not is_single)), payload=it)
                for at, it in enumerate(payloads)
            ],
        )
        if (earlier := log.batches.get(key)) is None:
            write(compact(batch.sealed()))
            self._storage.feed.publish(BotsChanged(self.ref.kind, self.id))
        elif len({_TIMES.sub(b"", compact(it.command)) for it in (earlier, batch)}) > 1:
            raise Invalid(tr("Another request has been stored under the key {key}.", key=key))
        else:
            self.confirm()

    def _create(self, line: bytes) -> None:
        """Make the folder appear with its first batch in it. An empty one would stop kxen's lists.

        Start-up clears away what a failure leaves staged.
        """
        fs, staged = self._storage.fs, self._storage.layout / "bots" / STAGING / new_id("stream")
        self._with_line(copy(self._file.read()), line)
        try:
            for folder in (staged, self.folder.parent):
                make_folders(fs, folder)
            with before_commit(self.path):
                fs.create(staged / "events.lock", b"")
            replace_file(fs, staged / self.path.name, line + b"\n")
            move(fs, staged, self.folder)
        except SaveUnconfirmed as failure:
            # Syncing again would prove nothing, so it is taken back, or else nothing builds on it.
            try:
                if fs.stamp(self.folder):
                    fs.rename(self.folder, staged)
            except OSError:
                self._file.block = failure
                raise failure from None
            raise NotSaved(self.path, failure.cause) from failure

    def _repair(self) -> Resolved:
        with self._file.guard, locked(self._storage.fs, self.folder / "events.lock", _LOCK_SECONDS):
            result = self._file.repair()
        self._storage.feed.publish(BotsChanged(self.ref.kind, self.id))
        return result

    def _with_line(self, log: _Log[S], line: bytes) -> _Log[S]:
        batch, state = parse_record(_Batch, line), log.state
        adapter = self._kind.adapter
        batch = batch.but(
            events=[it.but(payload=validate_as(adapter, it.payload)) for it in batch.events]
        )
        sealed, ids = batch.sealed(), [batch.batch_id, *(it.event_id for it in batch.events)]
        if (sealed.command_hash, sealed.checksum) != (batch.command_hash, batch.checksum):
            raise Invalid(tr("its checksum does not match"))
        if batch.aggregate != self.ref or batch.first_seq != state.event_version + 1:
            raise Invalid(tr("it is out of order, or belongs to another stream"))
        if batch.idempotency_key in log.batches or len(set(ids) - log.ids) < len(ids):
            raise Invalid(tr("it repeats a key or an id"))
        for event in batch.events:
            state.event_version += 1
            self._kind.apply(state, event.payload)
            state.updated_at_ms = getattr(event.payload, "at_ms", batch.recorded_at_ms)
            state.created_at_ms = state.created_at_ms or state.updated_at_ms
        log.batches[batch.idempotency_key] = batch
        log.ids.update(ids)
        return log
