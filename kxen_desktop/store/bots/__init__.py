"""This package keeps saved agents, and all that they do, in `bots/`.

Everything but an artifact is a stream of events.
"""

from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.feed import Change


@frozen
class BotsChanged(Change):
    """This event says that the bots have changed.

    It is declared here, so that the window can follow it without loading the store.
    """

    kind: str = ""  # Of the stream, if it is one that changed.
    id: str = ""
