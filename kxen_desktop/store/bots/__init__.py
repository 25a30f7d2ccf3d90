"""Saved agents, and all that they do: `bots/`. Everything but an artifact is a stream of events."""

from kxen_desktop.store.feed import Change
from kxen_desktop.values import value_class


@value_class
class BotsChanged(Change):
    """Declared here, so that the window can follow it without loading the store."""

    kind: str = ""  # Of the stream, if it is one that changed.
    id: str = ""
