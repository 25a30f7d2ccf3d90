"""This module defines what is looked for."""

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.search.text import folded
from kxen_desktop.store.sessions.records import Role

LATEST_TIME = 2**63 - 1  # SQLite has no larger integer.


@frozen
class SearchQuery:
    text: str  # Plain text, whatever it looks like.
    directory: str | None = None
    role: Role | None = None
    since: int = 0
    until: int = LATEST_TIME

    @property
    def needle(self) -> str:
        return folded(well_formed(self.text))
