"""A scope says who pays for a piece of work, and where it is done."""

from typing import Protocol

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.records import ModelRef


class Scope(Protocol):
    """A session's meta is a scope, and so is `SystemScope`."""

    @property
    def id(self) -> str:
        """The id names the entry of the usage ledger that is charged."""

    @property
    def directory(self) -> str:
        """The directory is where tools work, and its settings count if it is trusted."""

    @property
    def model(self) -> ModelRef | None:
        """The model is the one that was chosen for this work alone, if any was."""


@frozen
class SystemScope:
    """This scope is for work that belongs to no session, such as a bot's."""

    id: str
    directory: str
    model: None = None
