"""This module writes sessions. A write is durable once its method returns."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from kxen_desktop.disk.durable import (
    after_commit,
    append_to_file,
    before_commit,
    locked,
    make_private_folder,
    move,
    remove_file,
    replace_file,
    sweep_temp_files,
    take_lock,
)
from kxen_desktop.disk.errors import KxenError, LockBusy, NotSaved, SaveUnconfirmed
from kxen_desktop.disk.filesystem import HeldLock, Stamp
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.doubt import IN_DOUBT, end_doubt, is_in_doubt, note_doubt, write_afresh
from kxen_desktop.store.base.errors import Blocked, Damaged, Invalid
from kxen_desktop.store.base.findings import Store, TroubleChanged
from kxen_desktop.store.base.ids import new_id, now_ms
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.sessions.errors import (
    IdCollision,
    NoSuchMessage,
    NoSuchSession,
    SessionBusy,
)
from kxen_desktop.store.sessions.events import (
    HistoryChanged,
    MessageAppended,
    MetaDamaged,
    MetaSaved,
    SessionBlocked,
    SessionRemoved,
)
from kxen_desktop.store.sessions.log import LogIndex, canonical, check_line, encode_line
from kxen_desktop.store.sessions.paths import SUB_AGENT, WAITING_META, SessionPaths
from kxen_desktop.store.sessions.reader import SessionReader
from kxen_desktop.store.sessions.records import (
    UNTITLED,
    Compaction,
    Message,
    SessionMeta,
    Trim,
    calls_in,
)
from kxen_desktop.store.sessions.revisions import TITLE_LENGTH, advanced, caught_up, titled


@frozen
class Block:
    """A Block is a write that the disk did not confirm.

    A mark beside the log tells the next start.
    """

    failure: SaveUnconfirmed
    appending: Message | None = None
    intended_meta: SessionMeta | None = None  # Of a rewrite.


class Sessions(SessionReader, Store):
    def __init__(self, storage: Storage) -> None:
        super().__init__(storage)
        self.blocks: dict[str, Block] = {}
        self._seen: dict[Path, Stamp | None] = {}

    def create(
        self,
        directory: str,
        model: ModelRef | None = None,
        created_at: int | None = None,
        *,
        session_id: str = "",
    ) -> SessionMeta:
        now = now_ms() if created_at is None else created_at
        meta = SessionMeta(
            id=session_id or new_id("ses"),
            title=UNTITLED,
            directory=directory,
            created_at=now,
            updated_at=now,
            model=model,
        )
        return self.publish(meta, ())

    def publish(
        self, meta: SessionMeta, messages: Iterable[Message], *, copied_from: str = ""
    ) -> SessionMeta:
        """Store a new session. Commit point: the meta's rename.

        The meta waits under another name until the log is durable. So a crash never leaves a log
        on its own, and one that is found so has truly lost its meta. Messages that are
        `copied_from` a session bring the steps of their sub-agents, which are durable first.
        """
        make_private_folder(self._fs, self.folder)
        paths = self.paths(meta.id)
        if copied_from:
            messages = self._with_sub_agents(messages, self.paths(copied_from), paths)
        with self.changing(meta.id):
            try:
                replace_file(self._fs, paths.waiting_meta, pretty(meta))
                replace_file(self._fs, paths.log, _checked_lines(meta.id, messages))
            except KxenError as failure:
                with suppress(KxenError):
                    remove_file(self._fs, paths.log)
                    self._abandon(paths)
                if isinstance(failure, SaveUnconfirmed):
                    raise NotSaved(failure.path, failure.cause) from failure
                raise
            self._note_written(paths.log)
            move(self._fs, paths.waiting_meta, paths.meta)
            self._note_written(paths.meta)
            self._storage.feed.publish(MetaSaved(meta))
            return meta

    def append(self, message: Message, *, now: int | None = None) -> SessionMeta:
        """Add a message, or recognise it if it is there already. Its line is the commit point."""
        line = encode_line(message)
        with self.changing(message.session_id, appending=message):
            meta = self.meta(message.session_id)
            index = self.sound_index(meta.id, meta)
            if meta.message_revision < len(index):  # Its last append never got past the sync.
                write_afresh(self._fs, index.path)
                self._note_written(index.path)
                index = self.sound_index(meta.id, meta)
            if message.id in index.rows:
                return self._confirm(meta, index, message)
            check_line(line, meta.id, index.rows)

            row = len(index)
            if index.stamp is None:
                replace_file(self._fs, index.path, line)
            else:
                append_to_file(self._fs, index.path, line)
            with after_commit(index.path):
                index.add(message.id, len(line))
                stamp = self._fs.stamp(index.path)
                # If anyone else wrote too, the old stamp stays and the log is verified anew.
                if stamp and stamp.size == index.bounds[-1]:
                    index.stamp = self._seen[index.path] = stamp
                self._storage.feed.publish(MessageAppended(row, message))
                return self._save_meta(titled(advanced(meta, row, now), message))

    def rewrite(
        self,
        session_id: str,
        messages: Iterable[Message],
        *,
        now: int | None = None,
        count: int = 0,
    ) -> SessionMeta:
        """Replace the whole history, with `count` messages if that is more than it has.

        Commit point: the log's rename.
        """
        with self._guard(session_id):
            meta = self.meta(session_id)
            index = self.sound_index(session_id, meta)
            intended = advanced(meta, max(len(index), count - 1), now)
            with self.changing(session_id, intended_meta=intended):
                replace_file(self._fs, index.path, _checked_lines(session_id, messages))
                self._note_written(index.path)
                self._storage.feed.publish(HistoryChanged(session_id))
                with after_commit(index.path):
                    return self._save_meta(intended)

    def save_trim(self, session_id: str, trim: Trim) -> None:
        with self.alive(session_id):
            self._storage.save(self.paths(session_id).trim, pretty(trim))

    def save_compaction(self, session_id: str, compaction: Compaction) -> None:
        """Save a compaction, which changes neither the messages nor the meta."""
        path = self.paths(session_id).compaction
        with self.changing(session_id):
            self.compaction(session_id)  # One that cannot be read is not replaced.
            if self.find(session_id, compaction.upto_message_id) is None:
                raise NoSuchMessage(compaction.upto_message_id)
            replace_file(self._fs, path, pretty(compaction))
            self._note_written(path)
            self._storage.feed.publish(HistoryChanged(session_id))

    def rename(self, session_id: str, title: str) -> SessionMeta:
        if not (title := title.strip()):
            raise Invalid(tr("A title cannot be empty."))
        # A space tells a whole title from one that the format has cut to the same length.
        return self._edit(session_id, title=title + " " * (len(title) == TITLE_LENGTH))

    def set_pinned(self, session_id: str, pinned: bool) -> SessionMeta:
        return self._edit(session_id, pinned=pinned)

    def set_sort_order(self, session_id: str, sort_order: int | None) -> SessionMeta:
        return self._edit(session_id, sort_order=sort_order)

    def set_directory(self, session_id: str, directory: str) -> SessionMeta:
        return self._edit(session_id, directory=directory)

    def set_model(self, session_id: str, model: ModelRef | None) -> SessionMeta:
        return self._edit(session_id, model=model)

    def hold_for_run(self, session_id: str, wait_seconds: float = 0) -> HeldLock:
        """Take the lock that a model run keeps from its first message to its last."""
        self.check_live(session_id)
        return self._run_lock(session_id, wait_seconds)

    @contextmanager
    def idle(self, session_id: str, wait_seconds: float = 0) -> Iterator[None]:
        """Within the block no run is under way, and none starts. The session may be blocked."""
        lock = self._run_lock(session_id, wait_seconds)
        try:
            yield
        finally:
            lock.release()

    def block(self, session_id: str, block: Block) -> None:
        self.blocks.setdefault(session_id, block)
        note_doubt(self._fs, self.paths(session_id).log)
        self._storage.feed.publish(SessionBlocked(session_id))
        self._storage.feed.publish(TroubleChanged())

    def resolve_doubt(self, session_id: str) -> None:
        """Write afresh the files of a session of which the disk did not confirm some write."""
        paths = self.paths(session_id)
        if is_in_doubt(self._fs, paths.log):
            write_afresh(self._fs, paths.log, paths.compaction, paths.meta)
            end_doubt(self._fs, paths.log)

    def check_live(self, session_id: str) -> None:
        """Raise unless the session exists, damaged or not, and is open to writes."""
        self._check_open(session_id)
        meta = self.paths(session_id).meta
        with before_commit(meta):
            if self._fs.stamp(meta) is None:
                raise NoSuchSession(session_id)

    @contextmanager
    def alive(self, session_id: str) -> Iterator[None]:
        """Keep a deletion from taking the session away within the block.

        This is for writing beside a session.
        """
        with self._guard(session_id):
            with suppress(Blocked):  # Only its own files are in doubt.
                self.check_live(session_id)
            yield

    def notice_changes(self, session_id: str) -> None:
        """Announce what differs on disk from what this store last wrote or announced."""
        paths, feed = self.paths(session_id), self._storage.feed
        with self._guard(session_id):
            # A meta that was only ever listed may be gone, which is news as well.
            meta_changed = self._is_news(paths.meta, unseen="listed")
            history_changed = self._is_news(paths.log) | self._is_news(paths.compaction)
            if meta_changed:
                try:
                    feed.publish(MetaSaved(self.meta(session_id)))
                except NoSuchSession:
                    feed.publish(SessionRemoved(session_id))
                    return
                except Damaged as damage:
                    feed.publish(MetaDamaged(session_id, str(damage)))
            if meta_changed or history_changed:
                feed.publish(HistoryChanged(session_id))

    def check_writable(self, session_id: str) -> None:
        """Raise what an append would be refused for."""
        self._check_open(session_id)
        self.sound_index(session_id)

    def trouble(self, session_id: str) -> KxenError | None:
        """Return why the session cannot go on, if it cannot."""
        try:
            self.check_writable(session_id)
            self.compaction(session_id)
        except KxenError as error:
            return error
        return None

    @contextmanager
    def exclusively(self, session_id: str) -> Iterator[None]:
        """Hold the mutation lock alone, for deleting and restoring."""
        with self._guard(session_id), ExitStack() as held:
            try:
                held.enter_context(locked(self._fs, self.paths(session_id).lock))
            except LockBusy:
                raise SessionBusy(
                    tr("Another program is changing this session. Try again.")
                ) from None
            yield

    @contextmanager
    def changing(
        self,
        session_id: str,
        appending: Message | None = None,
        intended_meta: SessionMeta | None = None,
    ) -> Iterator[None]:
        """Hold the mutation lock on a session that is open.

        An unconfirmed write blocks the session.
        """
        with self.exclusively(session_id):
            self._check_open(session_id)
            try:
                yield
            except SaveUnconfirmed as failure:
                self.block(session_id, Block(failure, appending, intended_meta))
                raise

    def recover(self) -> None:
        listing = self._listing()
        if listing.has_temp_file:
            sweep_temp_files(self._fs, self.folder)
        for session_id in listing.ids_with(WAITING_META):
            paths = self.paths(session_id)
            if self._fs.stamp(paths.log) and not self._fs.stamp(paths.meta):
                self._fs.sync_folder(self.folder)  # The log must last before its meta does.
                move(self._fs, paths.waiting_meta, paths.meta)
            elif self._fs.stamp(paths.meta):
                remove_file(self._fs, paths.waiting_meta)
            else:
                self._abandon(paths)
        for session_id in listing.ids_with(f".jsonl{IN_DOUBT}"):
            try:
                self.resolve_doubt(session_id)
            except (NotSaved, SaveUnconfirmed) as failure:
                self.block(session_id, Block(SaveUnconfirmed(failure.path, failure.cause)))

    def _with_sub_agents(
        self, messages: Iterable[Message], source: SessionPaths, target: SessionPaths
    ) -> Iterator[Message]:
        for message in messages:
            ids = (it for call in calls_in(message) for it in call.agent_ids)
            for agent_id in ids:
                with suppress(FileNotFoundError):  # A call can be cut off before it has a file.
                    steps = self._fs.read(source.sub_agent(agent_id))
                    self._storage.save(target.sub_agent(agent_id), steps)
            yield message

    def _abandon(self, paths: SessionPaths) -> None:
        """Remove what there is of a session that was never published, its waiting meta last."""
        with before_commit(paths.desktop):
            names = self._fs.names(paths.desktop)
        for name in names:
            if name.lstrip(".").startswith(SUB_AGENT):
                remove_file(self._fs, paths.desktop / name)
        for folder in (paths.desktop, paths.artifacts) if self._fs.stamp(paths.artifacts) else ():
            with suppress(OSError):  # It holds something else.
                self._fs.rmdir(folder)
        remove_file(self._fs, paths.waiting_meta)

    def _run_lock(self, session_id: str, wait_seconds: float) -> HeldLock:
        try:
            return take_lock(self._fs, self.paths(session_id).run_lock, wait_seconds)
        except LockBusy:
            raise SessionBusy(tr("A reply is being written in this session.")) from None

    def _confirm(self, meta: SessionMeta, index: LogIndex, message: Message) -> SessionMeta:
        """Finish an append whose line is already in the log."""
        stored = next(self._messages_from(index, index.rows[message.id]))
        if canonical(stored) != canonical(message):
            raise IdCollision(message.id)
        mended = caught_up(meta, len(index), message)
        with after_commit(index.path):
            # Whoever wrote the line may have been killed before syncing it.
            self._fs.sync_file(index.path)
            if mended != meta:
                return self._save_meta(mended)
            self._fs.sync_folder(self.folder)
            return meta

    def _edit(self, session_id: str, **values: object) -> SessionMeta:
        self.meta(session_id)  # An unknown id gets no lock file.
        with self.changing(session_id):
            before = self.meta(session_id)
            after = SessionMeta.model_validate({**dict(before), **values})
            return before if after == before else self._save_meta(after)

    def _save_meta(self, meta: SessionMeta) -> SessionMeta:
        path = self.paths(meta.id).meta
        replace_file(self._fs, path, pretty(meta))
        self._note_written(path)
        self._storage.feed.publish(MetaSaved(meta))
        return meta

    def _note_written(self, path: Path) -> None:
        with suppress(OSError):
            self._seen[path] = self._fs.stamp(path)

    def _is_news(self, path: Path, unseen: object = None) -> bool:
        try:
            stamp = self._fs.stamp(path)
        except OSError:
            return True
        before, self._seen[path] = self._seen.get(path, unseen), stamp
        return stamp != before

    def _check_open(self, session_id: str) -> None:
        if block := self.blocks.get(session_id):
            raise Blocked(str(block.failure))
        tombstone = self.paths(session_id).tombstone
        with before_commit(tombstone):
            if self._fs.stamp(tombstone):
                raise SessionBusy(tr("This session is being deleted."))


def _checked_lines(session_id: str, messages: Iterable[Message]) -> Iterator[bytes]:
    """Yield the checked lines in batches, since each piece is a write of its own."""
    seen: dict[str, int] = {}
    batch = bytearray()
    for message in messages:
        line = encode_line(message)
        seen[check_line(line, session_id, seen).id] = len(seen)
        batch += line
        if len(batch) > 2**18:
            yield bytes(batch)
            batch.clear()
    if batch:
        yield bytes(batch)
