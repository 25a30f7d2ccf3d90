"""This module makes one call of a script, as a turn of the one loop or as a tool call."""

from collections.abc import Callable

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.sessions.side_turn import SideWorker, side_turn
from kxen_desktop.engine.sessions.sub_agents import SubAgentHistory
from kxen_desktop.engine.turn.equipment import OwnPart
from kxen_desktop.engine.turn.journal import NoJournal
from kxen_desktop.engine.turn.loop import run_turn
from kxen_desktop.engine.turn.parts import Plugin
from kxen_desktop.engine.turn.tool_round import ToolRound, not_run
from kxen_desktop.engine.workspace.plugins import McpTools
from kxen_desktop.language import tr
from kxen_desktop.providers.calls import RawCall
from kxen_desktop.store.base.feed import Feed
from kxen_desktop.store.sessions.endings import text_of
from kxen_desktop.store.sessions.records import (
    Message,
    SessionMeta,
    TextPart,
    ToolCallPart,
    calls_in,
    new_message,
)
from kxen_desktop.store.sessions.results import CallStatus
from kxen_desktop.store.sessions.seen import FilesRead
from kxen_desktop.store.sessions.sub_agents import SubAgentBrief
from kxen_desktop.tools.javascript.script import ScriptMessage

_BRIEF = (
    "You do one step of a workflow, and nobody can answer a question. "
    "Your closing reply goes to the script as it is."
)


class CallFailed(KxenError):
    """This error means that a call failed and its outcome is known.

    Any other error leaves a started call UNKNOWN.
    """

    def __init__(self, text: str, *, did_nothing: bool = False) -> None:
        super().__init__(text)
        self.did_nothing = did_nothing


class _StartsOnce(NoJournal):
    def __init__(self, start: Callable[[], None]) -> None:
        self._start = start

    def started(self, position: int, call: ToolCallPart) -> None:
        self._start()


class Caller:
    """A Caller makes a script's calls.

    It calls `start` at the last moment at which nothing has been done.
    """

    def __init__(
        self,
        services: Services,
        session: SessionMeta,
        seen: FilesRead,
        keep_approval: Callable[[Message], object],
        cancel: CancelToken,
    ) -> None:
        self._services, self._session, self._cancel = services, session, cancel
        self._seen, self._keep_approval = seen, keep_approval
        self._goal = services.root.goals.active_in(session.id)

    def agent(
        self, agent_id: str, title: str, call: ScriptMessage, start: Callable[[], None]
    ) -> str:
        services, session = self._services, self._session
        prompt = new_message(session.id, "user", [TextPart(text=call.text)])
        history = SubAgentHistory(services.models, prompt, self._cancel)
        parts = side_turn(
            services,
            session,
            SideWorker(call.label or tr("The workflow"), self._keep_approval),
            OwnPart(_BRIEF),
            services.models.with_fallbacks(call.name, session),
            history,
            self._goal.id if self._goal else None,
            self._cancel,
        )
        brief = SubAgentBrief(name=title, role=call.name, tools=[], has_all_tools=True, task=prompt)
        with history.on_record(services.root, agent_id, brief, parts) as recorded:
            start()
            result = run_turn(services, recorded, self._cancel)
        if (ending := result.ending).answered:
            return text_of(result.closing)
        if ending.error or parts.progress.has_done_nothing:
            cause = ending.in_words or tr("The reply broke off.")
            raise CallFailed(cause, did_nothing=parts.progress.has_done_nothing)
        raise KxenError(tr("The reply broke off."))

    def tool(self, call: ScriptMessage, start: Callable[[], None]) -> str:
        services, session, cancel = self._services, self._session, self._cancel
        plugins: list[Plugin] = [McpTools(services.mcp, session, cancel)]
        worker = SideWorker(tr("The workflow"), self._keep_approval, self._seen)
        access = worker.access(services, session, plugins * call.name.startswith("mcp__"), cancel)
        planned = new_message(
            session.id, "assistant", [not_run(RawCall(None, "", call.name, call.text))]
        )
        tools = ToolRound(services, session, access, _StartsOnce(start), Feed(), cancel)
        done, halt = tools.run(planned)
        if halt:
            raise halt
        result = calls_in(done)[0].result
        if result.status.is_error or call.name == "exec":  # What Cancel cut short is no result.
            cancel.check()
        if result.status is CallStatus.UNKNOWN:
            raise KxenError(result.text)
        if result.status.is_error:
            raise CallFailed(result.text)
        return result.text
