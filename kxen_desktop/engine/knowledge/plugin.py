"""This plugin gives a turn the user's knowledge."""

from kxen_desktop.engine.knowledge.briefing import Briefer
from kxen_desktop.engine.knowledge.recent_work import RecentWork
from kxen_desktop.engine.turn.parts import Plugin, Tools
from kxen_desktop.engine.turn.prompt import Guidance
from kxen_desktop.store.knowledge.concepts import Concept
from kxen_desktop.store.knowledge.library import in_force_of
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.tools.knowledge import knowledge_tools


class KnowledgePlugin(Plugin):
    def __init__(
        self, root: DataRoot, briefer: Briefer, session: SessionMeta, *, is_beside: bool = False
    ) -> None:
        """A model that works beside the session gets only what holds for every task."""
        self._knowledge, self._briefer, self._session = root.knowledge, briefer, session
        self._is_beside, self._recent = is_beside, RecentWork()
        self._scanned: list[Concept] | None = None  # One scan serves a request's tools and words.

    def tools(self, mode: object) -> Tools:
        self._scanned = self._scan()
        return knowledge_tools(self._scanned)

    def guidance(self, tools: Tools) -> Guidance:
        concepts, self._scanned = self._scanned, None
        if concepts is None:
            concepts = self._scan()
        briefing = self._briefer.brief(self._session, concepts, self._recent, has_tools=bool(tools))
        if self._is_beside:
            return Guidance(briefing.guidance.standing, [], briefing.guidance.vouches_for)
        self._knowledge.sent.add(self._session.id, briefing.prompt_id, briefing.pieces)
        return briefing.guidance

    def _scan(self) -> list[Concept]:
        shelf = self._knowledge.library.usable(self._session.directory)
        self._briefer.tell_what_is_not_sent(self._session, shelf)
        return in_force_of(shelf.concepts)
