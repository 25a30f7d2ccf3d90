"""A turn is made of these parts. Kinds of turn differ only in the parts that they pass."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, Protocol

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.models.metering import Books, Spending
from kxen_desktop.engine.scope import Scope
from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.engine.turn.journal import TurnJournal
from kxen_desktop.engine.turn.prompt import Guidance
from kxen_desktop.frozen import frozen
from kxen_desktop.providers.request import Endpoint
from kxen_desktop.store.base.feed import Feed
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.sessions.endings import Ending
from kxen_desktop.store.sessions.reader import History
from kxen_desktop.store.sessions.records import Message, SessionMeta, ToolCallPart
from kxen_desktop.store.sessions.results import CallResult
from kxen_desktop.store.sessions.seen import FilesRead
from kxen_desktop.store.settings.options import Mode, ReplyOptions
from kxen_desktop.tools.interface import Question, Tool

Tools = Sequence[Tool[Any]]


@dataclass
class TurnProgress:
    """The loop fills in a TurnProgress as it goes, and the parts may read it."""

    spending: Spending = field(default_factory=Spending)
    replies: int = 0  # Those whose stream ended without an error.
    rounds: int = 0  # Replies that asked for tools.
    calls_that_worked: int = 0
    may_have_cost: bool = False

    @property
    def has_done_nothing(self) -> bool:
        """It is true only if nothing can have been paid for or changed."""
        return not (self.rounds or self.may_have_cost)


class TurnConversation(Protocol):
    """A conversation is where a turn's messages are kept. Each write is durable when it returns."""

    def begin_reply(self, model: ModelRef) -> TurnJournal:
        """Return the journal that holds the reply until `add_round` or `close` has it."""

    def history(self, model: ModelRef) -> History:
        """Return what the model is to see, after making it fit."""

    def make_room(self, model: ModelRef) -> bool:
        """Shorten a history that the provider found too long, and say whether it is shorter now."""

    def plan(self, round_: Message) -> Message:
        """Give a reply that asks for tools the ids under which it will be kept."""

    def add_round(self, round_: Message) -> None: ...

    def close(self, closing: Message, ending: Ending) -> Message:
        """Return the last reply as it is kept."""


class Toolbox(Protocol):
    def offered(self, model: ModelRef) -> Tools:
        """Return the tools for the next request."""

    def find(self, name: str) -> Tool[Any]:
        """Return the tool if it may be used now, and else raise Invalid."""


@frozen
class ToolAccess:
    """Tool access says which tools exist, and who approves their calls."""

    toolbox: Toolbox
    # None lets a call pass with no record.
    decide: Callable[[Question], Decision | None] = lambda question: None
    keep_approval: Callable[[Message], object] = lambda approval: None
    files_read: FilesRead = field(default_factory=FilesRead)
    # The result of a call that has run before, which is then not run again.
    recall: Callable[[ToolCallPart], CallResult | None] = lambda call: None
    most_at_once: int = 8  # Of the calls that may overlap.


class Limit:
    """A limit ends the turn by raising a KxenError that says why, or Cancelled."""

    def before_request(self, progress: TurnProgress) -> None:
        """The loop calls this while no journal is open, so the conversation may be added to."""

    def before_round(self, round_: Message, progress: TurnProgress) -> None:
        """The loop calls this before any of the round's calls has been recorded or run."""

    def after_round(self, round_: Message) -> None:
        """The loop calls this once the round has been kept, with its results."""


class Plugin(Limit):
    """A plugin is a feature's part in one turn."""

    allows_tools = True

    def during_turn(self) -> AbstractContextManager[object]:
        return nullcontext()

    def tools(self, mode: Mode | None) -> Tools:
        """Return its tools for the next request. It is not asked when the model gets none."""
        return ()

    def guidance(self, tools: Tools) -> Guidance:
        """Return what the model is to know, given the tools that it gets."""
        return Guidance([])

    def after_turn(self, ending: Ending, progress: TurnProgress) -> None:
        """The loop calls this once the closing message has been kept."""


PluginMaker = Callable[[SessionMeta, CancelToken], Plugin]


@frozen
class TurnParts:
    scope: Scope
    models: Callable[[], list[ModelRef]]  # The first, then its fallbacks.
    conversation: TurnConversation
    guidance: Callable[[Tools], Guidance]
    options: Callable[[], ReplyOptions]
    access: ToolAccess
    limits: Sequence[Limit]
    plugins: Sequence[Plugin] = ()
    feed: Feed = field(default_factory=Feed)  # Where the reply is announced as it grows.
    progress: TurnProgress = field(default_factory=TurnProgress)
    first_round: Message | None = None  # Calls to finish before any model is asked.
    endpoint: Endpoint | None = None  # For a model that is not saved yet.
    keep_partial: Callable[[Message], object] | None = None  # For a reply that is asked for again.
    first_books: Books | None = None  # For the first request, in place of the usual ones.
