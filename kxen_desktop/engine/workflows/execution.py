"""This module executes a script once.

What its journal holds is replayed, and the rest is paid for.
"""

import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, Literal

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.turn.tool_round import not_run
from kxen_desktop.engine.workflows.calls import Caller, CallFailed
from kxen_desktop.engine.workflows.roles import check_roles, roles_written_in
from kxen_desktop.providers.calls import RawCall
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.sessions.records import Message, SessionMeta
from kxen_desktop.store.sessions.seen import FilesRead
from kxen_desktop.store.settings.config import WORKING_ROLES
from kxen_desktop.store.workflows.journal import EntryDetail, call_key
from kxen_desktop.store.workflows.spellings import spellings_of
from kxen_desktop.store.workflows.store import CallState, Progress, ShownCall
from kxen_desktop.tools.environment import environment_without_keys
from kxen_desktop.tools.javascript.script import Script, ScriptMessage

MOST_CALLS = {"agent": 32, "tool": 64}
_USUAL_SECONDS, _USUAL_MEGABYTES = 600, 64
_MOST_SHOWN = 100  # Phases, and lines of the log.
_UNKNOWN = "outcome UNKNOWN: this call was cut off before, so it is not repeated"  # English


class ScriptExecution:
    def __init__(
        self,
        services: Services,
        session: SessionMeta,
        progress: Progress,
        show: Callable[[Progress], None],
        seen: FilesRead,
        keep_approval: Callable[[Message], object],
    ) -> None:
        self.progress = progress
        self._services, self._root, self._session = services, services.root, session
        self._show = show
        self._store = self._root.workflows()
        self._journal = self._store.journal(session.id, progress.run_id)
        latest = self._store.latest(session.id)
        self._spellings = spellings_of(progress.script, latest.script if latest else "")
        self._end_calls = CancelToken()
        self._caller = Caller(services, session, seen, keep_approval, self._end_calls)
        self._guard = threading.RLock()
        self._occurrences: Counter[tuple[str, str, str]] = Counter()
        self._kinds: Counter[str] = Counter()
        self._calls: list[Future[None]] = []
        self._replays: dict[str, Callable[[], None]] = {}
        self._phase = ""

    def run(self, cancel: CancelToken) -> str:
        """Return the script's result. When this returns or raises, no call is still under way."""
        with self._store.running(self._journal):
            self._store.save_latest(self._session.id, self.progress)
            self._show(self.progress)
            try:
                result = self._follow(cancel)
            except Cancelled:
                self._change(state="stopped")
                raise
            except Exception as error:
                self._change(state="failed", error=str(error))
                raise
            self._change(state="done")
            return result

    def _follow(self, cancel: CancelToken) -> str:
        config = self._root.settings.config(self._session.directory)
        limits = config.sandbox
        if not self._journal.read():  # What was paid for is replayed, whatever its role.
            check_roles(roles_written_in(self.progress.script), config)
        with (
            Script(
                self.progress.script,
                self._constraints(),
                limits.workflow_timeout_seconds or _USUAL_SECONDS,
                limits.memory_limit_mb or _USUAL_MEGABYTES,
                environment_without_keys(self._root),
                partial(self._services.approvals.is_waiting, self._session.id),
            ) as script,
            ThreadPoolExecutor(sum(MOST_CALLS.values())) as pool,
        ):
            try:
                while (said := script.next(cancel)).kind != "result":
                    self._take(said, script, pool)
                while not all(it.done() for it in self._calls):  # Some may not have been awaited.
                    cancel.sleep(0.02)
                    script.check_deadline()
            finally:
                self._end_calls.cancel()
        for call in self._calls:
            call.result()  # An unexpected error is not only the script's to hear.
        return said.text

    def _take(self, said: ScriptMessage, script: Script, pool: ThreadPoolExecutor) -> None:
        progress, text = self.progress, said.text[:500]
        if said.kind == "idle" and self._replays:
            # One at a time, as they first came: later prompts may depend on that order.
            key = next(it for it in self._journal.read() if it in self._replays)
            self._replays.pop(key)()
        elif said.kind == "log":
            self._change(is_kept=False, log=[*progress.log, text][-_MOST_SHOWN:])
        elif said.kind == "phase":
            self._phase = text
            phases = list(dict.fromkeys([*progress.phases, text]))[:_MOST_SHOWN]
            planned = [it[:500] for it in said.planned[:_MOST_SHOWN]]
            self._change(is_kept=False, phases=phases, planned=planned)
        elif said.kind in MOST_CALLS:
            self._kinds[said.kind] += 1
            if self._kinds[said.kind] > MOST_CALLS[said.kind]:
                limit = (
                    f"a workflow makes at most {MOST_CALLS[said.kind]} {said.kind} calls"  # English
                )
                script.answer(said, limit, failed=True)
            else:
                self._begin(said, script, pool)

    def _begin(self, said: ScriptMessage, script: Script, pool: ThreadPoolExecutor) -> None:
        kind: Literal["agent", "tool"] = "agent" if said.kind == "agent" else "tool"
        identity = said.name if kind == "agent" else f"tool:{said.name}", said.text, said.label
        occurrence = self._occurrences[identity]
        self._occurrences[identity] += 1
        keys = [call_key(self._journal.name, it, *identity, occurrence) for it in self._spellings]
        known = self._journal.read()
        key = next((it for it in keys if it in known), keys[0])
        entry, state = known.get(key), "running"
        if entry and entry.result is not None:
            state = "replayed"
            self._replays[key] = partial(script.answer, said, entry.result)
        elif entry and entry.fate != "again":
            error = entry.desktop.error if entry.desktop else ""
            state = "failed" if entry.fate == "failed" else "unknown"
            self._replays[key] = partial(script.answer, said, error or _UNKNOWN, failed=True)
        elif kind == "agent":
            check_roles([said.name], self._root.settings.config(self._session.directory))
        agent_id = entry.desktop.agent_id if entry and entry.desktop else None
        if state == "running" and kind == "agent":
            agent_id = new_id("agent")
        shown = {"key": key, "kind": kind, "title": _title(said), "phase": self._phase}
        with self._guard:
            call = ShownCall.model_validate(shown | {"state": state, "agent_id": agent_id})
            self._change(is_kept=state == "running", calls=[*self.progress.calls, call])
        if state == "running":
            self._calls.append(pool.submit(self._make, said, call, occurrence, script))

    def _make(self, said: ScriptMessage, call: ShownCall, occurrence: int, script: Script) -> None:
        journal, key, text = self._journal, call.key, "the call was cut short"  # English
        note = EntryDetail(session_id=self._session.id, title=call.title, agent_id=call.agent_id)
        caller, agent_id = self._caller, call.agent_id
        make = partial(caller.agent, agent_id, call.title) if agent_id else caller.tool
        state: CallState = "failed"

        def start() -> None:
            nonlocal state
            self._end_calls.check()
            journal.start(key, occurrence, note)
            state = "unknown"

        try:
            text = make(said, start)
            with self._guard:  # The script hears of them in the journal's order.
                journal.finish(key, occurrence, text)
                script.answer(said, text)
            state = "done"
        except CallFailed as failure:
            text = str(failure)
            with suppress(KxenError):
                if state == "unknown":
                    journal.settle(key, "again" if failure.did_nothing else "failed", text)
                state = "failed"
        except (KxenError, Cancelled) as error:
            text = str(error) or text
        finally:
            with self._guard:
                ended = call.model_copy(update={"state": state})
                self._change(calls=[ended if it is call else it for it in self.progress.calls])
            if state != "done":
                script.answer(said, text, failed=True)

    def _change(self, *, is_kept: bool = True, **values: object) -> None:
        with self._guard:
            self.progress = self.progress.model_copy(update=values)
            if is_kept:
                with suppress(KxenError):  # It is only shown. The journal has what counts.
                    self._store.save_latest(self._session.id, self.progress)
            self._show(self.progress)

    def _constraints(self) -> dict[str, Any]:
        config = self._root.settings.config(self._session.directory)
        roles = {
            role: {"provider": it.provider, "model": it.model, "available": True}
            for role, it in config.roles.items()
            if role in WORKING_ROLES
        }
        limits = {"global_concurrent": config.limits.global_concurrent}
        return {"roles": roles, "mrm": limits, "max_agents": MOST_CALLS["agent"]}


def _title(said: ScriptMessage) -> str:
    if said.kind == "tool":
        return f"{said.name[:64]} {not_run(RawCall(None, '', said.name, said.text)).input}"
    return " ".join((said.label or said.text)[:400].split())[:120]
