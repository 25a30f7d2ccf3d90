"""What a run announces on the feed."""

from kxen_desktop.store.feed import Change
from kxen_desktop.store.records import ModelRef
from kxen_desktop.store.sessions.records import ToolCallPart
from kxen_desktop.values import value_class


@value_class
class ReplyStarted(Change):
    session_id: str
    message_id: str
    model: ModelRef


@value_class
class ReplyGrew(Change):
    session_id: str
    text: str = ""
    reasoning: str = ""


@value_class
class RateLimited(Change):
    session_id: str
    wait_seconds: float


@value_class
class Compacting(Change):
    session_id: str
    active: bool


@value_class
class Throttled(Change):
    """A call waits for one of the user's own limits, or has stopped waiting."""

    session_id: str
    active: bool


@value_class
class BudgetWarning(Change):
    text: str


@value_class
class CallsChanged(Change):
    """The reply's tool calls as far as they have come. From here on it has its round's id."""

    session_id: str
    message_id: str
    calls: tuple[ToolCallPart, ...]


@value_class
class CallOutput(Change):
    session_id: str
    text: str


@value_class
class TurnNote(Change):
    """What a turn goes without, such as a checkpoint or an MCP server."""

    session_id: str
    text: str


@value_class
class CrewChanged(Change):
    """A teammate has started or ended work, or has mail for the lead."""

    session_id: str


@value_class
class MemberSaid(Change):
    """What a teammate's run announces. It is wrapped, or it would pass for the session's own."""

    session_id: str
    name: str
    change: Change


@value_class
class WorkflowChanged(Change):
    session_id: str


@value_class
class BotSaid(Change):
    """What a bot's run or its builder announces, wrapped likewise."""

    id: str
    change: Change


@value_class
class BotRunRested(Change):
    """A run has ended, or waits for the user."""

    run_id: str
    bot_name: str
    status: str
