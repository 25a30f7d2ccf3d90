"""This module works out families of branches.

Their metas may name missing parents or form loops.
"""

from collections.abc import Iterable, Iterator, Mapping

from kxen_desktop.frozen import frozen
from kxen_desktop.store.sessions.records import SessionMeta


@frozen
class FamilyMember:
    """A FamilyMember is one row of a family's graph, in depth-first order."""

    session_id: str
    meta: SessionMeta | None  # None for a parent that is missing.
    rails: tuple[bool, ...]  # For each level down to its own: does a later sibling follow?
    has_branches: bool
    closes_loop: bool  # Its own parent lies below it.


@frozen
class Alternatives:
    """Alternatives are the sessions that go on differently from one point."""

    session_ids: tuple[str, ...]
    position: int


class Lineage:
    def __init__(
        self, metas: Mapping[str, SessionMeta], among: Iterable[str] | None = None
    ) -> None:
        """`among` narrows down where the branches are."""
        self._metas = metas
        self._parents: dict[str, str] = {}
        self._children: dict[str, list[str]] = {}
        self._loops: set[str] = set()
        branches = [
            meta
            for meta in map(metas.get, metas if among is None else among)
            if meta and meta.parent_id
        ]
        # Newest first, so that a loop is cut above its oldest session.
        for meta in sorted(branches, key=lambda it: (it.created_at, it.id), reverse=True):
            assert meta.parent_id is not None
            if not self._link(meta.id, meta.parent_id):
                self._loops.add(meta.id)
        for meta in branches:  # A missing parent still belongs to the family of its root.
            parent, root = meta.parent_id, meta.branch_root_id
            if parent and root and parent not in metas and parent not in self._parents:
                self._link(parent, root)

    @property
    def branches(self) -> list[str]:
        return [session_id for session_id in self._parents if session_id in self._metas]

    def ancestors(self, session_id: str) -> Iterator[str]:
        """Nearest first, missing ones included."""
        while session_id in self._parents:
            session_id = self._parents[session_id]
            yield session_id

    def family(self, session_id: str) -> list[FamilyMember]:
        top = [session_id, *self.ancestors(session_id)][-1]
        members: list[FamilyMember] = []
        waiting: list[tuple[str, tuple[bool, ...]]] = [(top, ())]
        while waiting:
            member, rails = waiting.pop()
            newest_first = self._children.get(member, [])
            meta = self._metas.get(member)
            members.append(
                FamilyMember(member, meta, rails, bool(newest_first), member in self._loops)
            )
            waiting += [(child, (*rails, place > 0)) for place, child in enumerate(newest_first)]
        return members

    def alternatives(self, session_id: str) -> dict[int, Alternatives]:
        """Return the alternatives by the row of the session's message that has them."""
        forks: dict[tuple[int, str], list[SessionMeta]] = {}
        for member in self.family(session_id):
            if member.meta and (row := self._shared(member.session_id)) is not None:
                forks.setdefault((row, self._origin(member.session_id, row)), []).append(
                    member.meta
                )
        found = {}
        for (row, origin), branches in forks.items():
            original = [self._metas[origin]] if origin in self._metas else []
            ordered = original + sorted(branches, key=lambda it: it.created_at)
            ids = tuple(meta.id for meta in ordered if meta.message_revision > row)
            owner = self._origin(session_id, row + 1)
            if len(ids) > 1 and owner in ids:
                # A regeneration repeats the prompt, so it is the reply that differs.
                same_prompt = all(meta.fork_kind == "rerun" for meta in branches)
                has_reply = self._metas[session_id].message_revision > row + 1
                found[row + (same_prompt and has_reply)] = Alternatives(ids, ids.index(owner))
        return found

    def _link(self, child: str, parent: str) -> bool:
        if child == parent or child in self.ancestors(parent):
            return False
        self._parents[child] = parent
        self._children.setdefault(parent, []).append(child)
        return True

    def _shared(self, session_id: str) -> int | None:
        meta = self._metas.get(session_id)
        linked = session_id in self._parents
        return meta.fork_point.shared_messages if meta and meta.fork_point and linked else None

    def _origin(self, session_id: str, messages: int) -> str:
        """Return the oldest ancestor whose first `messages` messages this session has too."""
        while (shared := self._shared(session_id)) is not None and shared >= messages:
            session_id = self._parents[session_id]
        return session_id
