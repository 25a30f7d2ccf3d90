"""These parts carry a bot's run from wherever it stands to its end, or to its next question."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.bots import briefing
from kxen_desktop.engine.bots.budget import RunBudget
from kxen_desktop.engine.bots.conversations import Conversations
from kxen_desktop.engine.bots.journal import (
    StreamJournal,
    as_part,
    history_of,
    noted,
    open_round,
    recorded,
    untold,
)
from kxen_desktop.engine.bots.toolbox import BotToolbox
from kxen_desktop.engine.bots.tools import OwnTools
from kxen_desktop.engine.events import BotSaid, TurnNote
from kxen_desktop.engine.scope import SystemScope
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.turn.in_memory import SlidingWindow
from kxen_desktop.engine.turn.limits import RoundLimit
from kxen_desktop.engine.turn.loop import run_turn
from kxen_desktop.engine.turn.parts import Plugin, ToolAccess, Tools, TurnParts, TurnProgress
from kxen_desktop.engine.turn.prompt import Guidance
from kxen_desktop.engine.workspace.plugins import McpTools, WorkspaceInUse
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.feed import Feed
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.bots.definition import BotDefinition
from kxen_desktop.store.bots.run import SEEN, BotRun, Completed, Failed
from kxen_desktop.store.bots.values import Tagged, derived, in_words
from kxen_desktop.store.sessions.endings import Ending, Outcome, text_of
from kxen_desktop.store.sessions.reader import History
from kxen_desktop.store.sessions.records import Message, TextPart, calls_in, new_message
from kxen_desktop.store.sessions.seen import FilesRead
from kxen_desktop.store.settings.mistakes import no_effect
from kxen_desktop.store.usage.records import BOTS_SCOPE

_MOST_TURNS = 1000


def announcing(root_feed: Feed, its_id: str) -> Feed:
    (feed := Feed()).subscribe(lambda it: root_feed.publish(BotSaid(its_id, it)))
    return feed


def carry_on(services: Services, talks: Conversations, run: BotRun, cancel: CancelToken) -> str:
    """Return why one of its calls has no outcome, if one has none."""
    root, spec, store = services.root, run.spec, services.root.bots()
    definition = store.bots.get(spec.bot_id).definitions[spec.revision_hash]
    if keys := definition.without_effect():
        note = no_effect(f"“{definition.display_name}”", ", ".join(keys))
        root.feed.publish(TurnNote(BOTS_SCOPE, note.text))
    resources = spec.permission.resources
    folder = store.folder_of(resources.workspaces[0].workspace_id) if resources.workspaces else None
    scope, progress = SystemScope(BOTS_SCOPE, folder or str(root.layout.root)), TurnProgress()
    budget = RunBudget(store.runs[run.id], run, progress, cancel)
    journal = StreamJournal(store.runs[run.id], partial(budget.note, in_flight=1))
    log = RunLog(services, run, definition, journal, budget, has_folder=bool(folder))
    servers = McpTools(services.mcp, scope, cancel, resources.connectors)
    own = OwnTools(store, talks, journal, spec, definition)

    def guidance(tools: Tools) -> Guidance:
        standing = briefing.system_passages(store, spec, definition, folder)
        return Guidance(standing + servers.guidance(tools).standing)

    parts = TurnParts(
        scope=scope,
        models=partial(services.models.with_fallbacks, spec.mrm_role, scope),
        conversation=log,
        guidance=guidance,
        options=partial(root.options.in_force, scope.id),
        access=ToolAccess(
            BotToolbox(services, spec.permission, folder, own, servers, journal),
            files_read=log.files_read,
            recall=journal.recall,
            most_at_once=1,  # A run's stream has one operation open at a time.
        ),
        limits=[RoundLimit(_MOST_TURNS)],
        plugins=[budget, log, WorkspaceInUse(root, scope)],
        feed=announcing(root.feed, run.id),
        progress=progress,
        first_round=log.unfinished,
    )
    run_turn(services, parts, cancel)
    return journal.doubt


class RunLog(Plugin):
    """This conversation is a run's stream. As a plugin, it first records what the run was given."""

    def __init__(
        self,
        services: Services,
        run: BotRun,
        definition: BotDefinition,
        journal: StreamJournal,
        budget: RunBudget,
        *,
        has_folder: bool,
    ) -> None:
        self.files_read, self.unfinished = FilesRead(run.notes.get(SEEN)), open_round(run)
        self._bots, self._window = services.root.bots(), SlidingWindow(services.models)
        self._before, self._definition, self._has_folder = run, definition, has_folder
        self._journal, self._budget = journal, budget
        self._messages = history_of(run)
        replies = sum(it.role == "assistant" for it in self._messages)
        budget.earlier_turns = replies + bool(self.unfinished)

    @contextmanager
    def during_turn(self) -> Iterator[None]:
        run, messages = self._before, self._messages
        if run.spec.permission.resources.workspaces and not self._has_folder:
            raise Invalid(tr("Its folder is not known here. Edit the bot, and choose it."))
        if not messages or messages[0].role != "user":
            request = _from_user(briefing.opening(self._bots, run.spec, self._definition))
            if not messages:
                record_id = derived("turn", run.id, "context")
                self._journal.write([recorded(request, "request", record_id)])
            messages.insert(0, request)
        if done := [as_part(it) for it in untold(run) if it.phase == "settled"]:
            round_ = new_message(BOTS_SCOPE, "assistant", [*done])
            self._journal.write([recorded(round_, "response", round_.id)])
            messages.append(round_)
            self._budget.earlier_turns += 1
        ours = {derived("input", it) for it in run.operations}
        asked_in_kxen = (it for request_id, it in run.answers.items() if request_id not in ours)
        messages += [_from_user(in_words(it)) for it in asked_in_kxen]
        yield

    def begin_reply(self, model: ModelRef) -> StreamJournal:
        return self._journal

    def history(self, model: ModelRef) -> History:
        return self._window.over(self._messages, model)

    def make_room(self, model: ModelRef) -> bool:
        return self._window.narrow()

    def plan(self, round_: Message) -> Message:
        number = self._budget.turns
        round_ = round_.model_copy(update={"id": derived("turn", self._before.id, str(number))})
        return self._journal.plan(round_, number, self._budget.note())

    def add_round(self, round_: Message) -> None:
        """Add a round. One that is not over stays open, and resuming goes by the journal."""
        calls, operations = {it.id for it in calls_in(round_)}, self._journal.run.operations
        if not any(it.is_open and it.intent.call_id in calls for it in operations.values()):
            self._journal.write(
                [self._response(round_), noted(SEEN, dict(self.files_read.digests))]
            )
            self._messages.append(round_)

    def close(self, closing: Message, ending: Ending) -> Message:
        self._journal.write(partial(self._last_events, ending, closing))
        return closing

    def _last_events(self, ending: Ending, closing: Message, run: BotRun) -> list[Tagged]:
        """Return the turn's last events.

        A run that waits, is in doubt or was stopped stays open.
        """
        if not run.is_open:
            return []
        budget, usage = self._budget, self._budget.usage()
        is_late = ending.outcome is Outcome.INTERRUPTED and budget.is_out_of_time
        is_stopped = ending.outcome is Outcome.INTERRUPTED and not is_late
        if is_stopped or run.status != "running" or run.in_phase("started"):
            return [budget.note()]
        events = [budget.note(), *run.winding_up()]
        events += [self._response(closing, "final")] * bool(text_of(closing))
        if ending.outcome is Outcome.COMPLETE:
            try:
                contract = self._definition.output_contract
                result = briefing.by_contract(contract, text_of(closing), "bot_contract_output")
                return [*events, Completed(result=result, usage=usage)]
            except KxenError as error:
                return [*events, Failed(code="output_contract", message=str(error), usage=usage)]
        cause = tr("It reached its time limit.") if is_late else ending.in_words
        code = "budget_exceeded" if is_late or budget.was_exceeded else "model_error"
        return [
            *events,
            Failed(code=code, message=cause or tr("The reply broke off."), usage=usage),
        ]

    def _response(self, reply: Message, *more: str) -> Tagged:
        record_id = derived("turn", self._before.id, str(self._budget.turns), *more)
        return recorded(reply, "response", record_id)


def _from_user(text: str) -> Message:
    return new_message(BOTS_SCOPE, "user", [TextPart(text=text)])
