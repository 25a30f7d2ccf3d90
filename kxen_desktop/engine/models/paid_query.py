"""This module asks one paid question outside a conversation.

There are no tools, and the answer comes in one piece.
"""

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.models.choice import Models
from kxen_desktop.engine.models.metering import Books, Meter, PaidCall, Spending
from kxen_desktop.engine.models.retries import Asking
from kxen_desktop.engine.scope import Scope
from kxen_desktop.frozen import frozen
from kxen_desktop.providers.events import Event, Finished, TextDelta
from kxen_desktop.providers.request import Request, Turn
from kxen_desktop.store.base.feed import Feed
from kxen_desktop.store.base.records import ModelRef


@frozen
class QueryAnswer:
    model: ModelRef
    text: str
    is_whole: bool


@frozen
class PaidQuery:
    meter: Meter
    models: Models
    scope: Scope  # Which pays.
    instructions: str
    text: str
    cancel: CancelToken

    def ask_first_of(self, models: list[ModelRef], spending: Spending, feed: Feed) -> QueryAnswer:
        """Ask through retries and fallbacks, as a turn does."""
        events: list[Event] = []

        def ask(model: ModelRef) -> None:
            events.clear()
            self.meter.call(self.call(model), events.append, self.cancel, spending)

        asking = Asking(self.scope, ask, self.cancel, feed)
        return _answer(self.meter.retries.first_that_answers(models, asking), events)

    def ask_once(self, call: PaidCall) -> QueryAnswer:
        """Ask once, for a call with books of its own, which hold exactly one attempt."""
        events: list[Event] = []
        self.meter.call(call, events.append, self.cancel, Spending())
        return _answer(call.model, events)

    def call(self, model: ModelRef, books: Books | None = None) -> PaidCall:
        turns, refused = [Turn("user", self.text)], self.models.refused_options(model)
        request = Request(model.model, self.instructions, turns, refused=refused)
        endpoint = self.models.endpoint(model)
        return PaidCall(self.scope.id, model, endpoint, request, self.scope.directory, books)


def _answer(model: ModelRef, events: list[Event]) -> QueryAnswer:
    text = "".join(it.text for it in events if isinstance(it, TextDelta))
    return QueryAnswer(model, text, Finished(at_output_limit=False) in events)
