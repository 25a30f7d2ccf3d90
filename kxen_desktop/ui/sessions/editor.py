"""This module changes how sessions are listed. Each change is shown once the store has saved it."""

from collections.abc import Callable
from functools import partial

from kxen_desktop.store.sessions.order import sort_orders_for
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.sessions.model import SessionListModel


class SessionEditor:
    def __init__(self, context: AppContext, listed: SessionListModel) -> None:
        self._save = context.tasks.save
        self._edits = context.edits.sessions
        self._listed = listed

    def rename(self, session_id: str, title: str) -> None:
        self._save(partial(self._edits.rename, session_id, title))

    def toggle_pin(self, meta: SessionMeta) -> None:
        self._save(partial(self._edits.pin, meta.id, not meta.pinned))

    def is_archived(self, session_id: str) -> bool:
        return session_id in self._listed.archived

    def toggle_archived(
        self, meta: SessionMeta, done: Callable[[Callable[[], None]], None]
    ) -> None:
        """Its branches go with it. `done` is given the way to undo it."""
        was_archived = self.is_archived(meta.id)
        change = partial(self._edits.archive, self._listed.with_branches(meta.id))
        undo = partial(self._save, partial(change, was_archived))
        self._save(partial(change, not was_archived), owner=self._listed, done=lambda _: done(undo))

    def move_by(self, meta: SessionMeta, step: int) -> None:
        if neighbour := self._neighbour(meta, step):
            self.move_beside(meta.id, neighbour.id, step > 0)

    def move_beside(self, session_id: str, neighbour_id: str, below: bool) -> None:
        meta, neighbour = self._listed.metas[session_id], self._listed.metas[neighbour_id]
        if meta is neighbour:
            return
        order = [peer for peer in self._peers(meta) if peer is not meta]
        if neighbour in order:
            order.insert(order.index(neighbour) + below, meta)
        else:  # Pinned sessions stay above the others, so it goes as near as it can.
            order.insert(len(order) if meta.pinned else 0, meta)
        self._store_orders(dict(sort_orders_for(order)))

    def is_arranged(self, directory: str) -> bool:
        return any(it.sort_order is not None for it in self._listed.in_workspace(directory))

    def sort_by_activity(self, directory: str) -> None:
        arranged = [it for it in self._listed.in_workspace(directory) if it.sort_order is not None]
        self._store_orders(dict.fromkeys(it.id for it in arranged))

    def _store_orders(self, orders: dict[str, int | None]) -> None:
        self._save(partial(self._edits.arrange, orders))

    def _peers(self, meta: SessionMeta) -> list[SessionMeta]:
        listed = self._listed
        place = meta.pinned, listed.nested_in(meta.id)
        beside = listed.in_workspace(listed.shelf_of(meta))
        return [it for it in beside if (it.pinned, listed.nested_in(it.id)) == place]

    def _neighbour(self, meta: SessionMeta, step: int) -> SessionMeta | None:
        peers = self._peers(meta)
        row = [peer.id for peer in peers].index(meta.id) + step
        return peers[row] if 0 <= row < len(peers) else None
