"""These limits serve more than one kind of turn."""

from kxen_desktop.engine.turn.parts import Limit, TurnProgress
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid


@frozen
class RoundLimit(Limit):
    most: int
    reason: str = ""

    def before_request(self, progress: TurnProgress) -> None:
        if progress.rounds >= self.most:
            raise Invalid(self.reason or tr("It reached its limit of rounds of tools."))
