"""Making one call of a script, as a turn of the one loop or as one of its tool calls."""

from collections.abc import Callable

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.turn.side_run import SideRun
from kxen_desktop.engine.turn.tool_round import Aside, NoJournal, ToolRound, not_run
from kxen_desktop.language import tr
from kxen_desktop.providers.calls import RawCall
from kxen_desktop.store.sessions.calls import UNKNOWN_START
from kxen_desktop.store.sessions.endings import split_ending, text_of
from kxen_desktop.store.sessions.records import (
    Message,
    SessionMeta,
    TextPart,
    ToolCallPart,
    new_message,
)
from kxen_desktop.store.sessions.seen import FilesRead
from kxen_desktop.tools.javascript.script import ScriptMessage

_BRIEF = (
    "You do one step of a workflow, and nobody can answer a question. "
    "Your closing reply goes to the script as it is."
)


class CallFailed(KxenError):
    """Its outcome is known. Any other error leaves a started call UNKNOWN."""

    def __init__(self, text: str, *, did_nothing: bool = False) -> None:
        super().__init__(text)
        self.did_nothing = did_nothing


class _StartsOnce(NoJournal):
    def __init__(self, start: Callable[[], None]) -> None:
        self._start = start

    def started(self, position: int, call: ToolCallPart) -> None:
        self._start()


class Caller:
    """`start` is called at the last moment at which nothing has been done."""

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

    def agent(self, call: ScriptMessage, start: Callable[[], None]) -> str:
        services, session = self._services, self._session
        run = SideRun(
            services,
            session,
            self._cancel,
            services.models.with_fallbacks(call.name, session),
            _BRIEF,
            [new_message(session.id, "user", [TextPart(text=call.text)])],
            Aside(call.label or tr("The workflow"), self._keep_approval),
            self._goal.id if self._goal else None,
        )
        start()
        closing = run.execute()
        if (ending := split_ending(closing)[1]).answered:
            return text_of(closing)
        if ending.error or run.has_done_nothing:
            cause = ending.in_words or tr("The reply broke off.")
            raise CallFailed(cause, did_nothing=run.has_done_nothing)
        raise KxenError(tr("The reply broke off."))

    def tool(self, call: ScriptMessage, start: Callable[[], None]) -> str:
        services, session = self._services, self._session
        if call.name.startswith("mcp__"):
            services.mcp.prepare(session, self._cancel)
        planned = new_message(
            session.id, "assistant", [not_run(RawCall(None, "", call.name, call.text))]
        )
        done, halt = ToolRound(
            services.root,
            services.approvals,
            services.commands,
            session,
            _StartsOnce(start),
            self._cancel,
            services.mcp.tools(session.directory),
            Aside(tr("The workflow"), self._keep_approval, seen=self._seen),
        ).run(planned)
        (result,) = (it for it in done.parts if isinstance(it, ToolCallPart))
        if halt:
            raise halt
        if result.failed or call.name == "exec":  # What Cancel cut short is no result.
            self._cancel.check()
        if result.output.startswith(UNKNOWN_START):
            raise KxenError(result.output.removeprefix("ERROR: "))
        if result.failed:
            raise CallFailed(result.output.removeprefix("ERROR: "))
        return result.output
