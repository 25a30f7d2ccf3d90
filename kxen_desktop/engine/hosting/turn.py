"""This module runs one turn of a hosted agent. A prompt that it took is never repeated."""

import queue
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from acp import schema
from acp.meta import AGENT_METHODS

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.engine.hosting.calls import image_of, plan_as_call, text_of
from kxen_desktop.engine.hosting.errors import AgentRefused
from kxen_desktop.engine.hosting.guest import Guest
from kxen_desktop.engine.hosting.link import AgentLink, Json, PermissionAsked
from kxen_desktop.engine.hosting.recorder import Recorder
from kxen_desktop.engine.hosting.tally import Tally
from kxen_desktop.language import tr
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.sessions.endings import Ending, Outcome
from kxen_desktop.store.sessions.records import ToolCallPart
from kxen_desktop.store.sessions.results import CallResult

STOP_SECONDS = 5.0  # An agent that has not stopped by then is ended.
_QUIET_SECONDS = 0.25  # A finished round waits so long for an agent's afterthoughts on its calls.


def converse(
    guest: Guest,
    blocks: list[Json],
    recorder: Recorder,
    tally: Tally,
    ask: Callable[[PermissionAsked], None],
    cancel: CancelToken,
) -> Ending:
    """Send the prompt, and record what comes until the agent has answered it."""
    link = guest.link
    link.may_ask = True
    guest.expect_reply()
    answer = link.request(
        AGENT_METHODS["session_prompt"], {"sessionId": guest.id, "prompt": blocks}
    )
    answer.add_done_callback(lambda _: link.arrivals.put(None))
    try:
        with cancel.interrupting(lambda: link.arrivals.put(None)):
            _follow(guest, answer, recorder, tally, ask, cancel)
        said = link.result_of(answer)
    except AgentRefused as refusal:
        if (refusal.needs_sign_in or refusal.has_lost_session) and not recorder.first_word_at:
            tally.nothing_was_spent()
        cancel.check()
        raise
    except BaseException:
        link.stop()  # It must not work on while nothing is recorded.
        raise
    finally:
        link.may_ask = False
        if cancel.cancelled and recorder.has_open_calls and not guest.known.stops_its_commands:
            link.stop()  # Codex ends its turn, but lets the command run on.
    tally.take_answer(said)
    return _ending(str(said.get("stopReason")), link.agent.name)


def _follow(
    guest: Guest,
    answer: "Future[Json | None]",
    recorder: Recorder,
    tally: Tally,
    ask: Callable[[PermissionAsked], None],
    cancel: CancelToken,
) -> None:
    link, give_up_at, put_back = guest.link, None, list[Any]()
    while not ((answer.done() or link.has_ended) and link.arrivals.empty() and not put_back):
        if cancel.cancelled and give_up_at is None:
            give_up_at, recorder.is_stopping = time.monotonic() + STOP_SECONDS, True
            link.notify(
                AGENT_METHODS["session_cancel"], schema.CancelNotification(session_id=guest.id)
            )
        if give_up_at and time.monotonic() > give_up_at:
            raise Cancelled
        try:
            arrival = put_back.pop() if put_back else link.arrivals.get(timeout=_QUIET_SECONDS)
        except queue.Empty:
            recorder.end_finished_round()
            continue
        if isinstance(arrival, PermissionAsked):
            _await_arguments(arrival, link, recorder, put_back)
            ask(arrival)
        elif isinstance(arrival, schema.UsageUpdate):
            tally.take(arrival)
        else:
            tally.notice(arrival)
            _record(arrival, recorder)


def _await_arguments(
    asked: PermissionAsked, link: AgentLink, recorder: Recorder, put_back: list[Any]
) -> None:
    """Let the user see what a call is given. opencode says so just after it has asked."""
    call = asked.request.tool_call
    if call.raw_input != {} or call.content:
        return
    with suppress(queue.Empty):
        following = link.arrivals.get(timeout=_QUIET_SECONDS)
        is_update = isinstance(following, schema.ToolCallProgress)
        if is_update and following.tool_call_id == call.tool_call_id:
            recorder.update_call(following, awaits_answer=True)
        else:
            put_back.append(following)


def _record(update: Any, recorder: Recorder) -> None:
    if isinstance(update, schema.AgentMessageChunk) and update.content.type == "image":
        call = ToolCallPart(name="image", input="", output="", id=new_id("call"))
        recorder.add_finished(
            call.with_result(CallResult("", attachments=(image_of(update.content),)))
        )
    elif isinstance(update, schema.AgentMessageChunk):
        recorder.say(text=well_formed(text_of(update.content)), message_id=update.message_id)
    elif isinstance(update, schema.AgentThoughtChunk):
        recorder.say(reasoning=well_formed(text_of(update.content)))
    elif isinstance(update, schema.ToolCallStart | schema.ToolCallProgress):
        recorder.update_call(update)
    elif isinstance(update, schema.AgentPlanUpdate):
        recorder.add_plan(plan_as_call(update, new_id("call")))


def _ending(reason: str, name: str) -> Ending:
    if reason == "refusal":
        return Ending(Outcome.FAILED, tr("{name} refused to go on.", name=name))
    if reason == "max_turn_requests":
        return Ending(Outcome.FAILED, tr("{name} stopped at its limit of steps.", name=name))
    outcomes = {
        "end_turn": Outcome.COMPLETE,
        "max_tokens": Outcome.OUTPUT_LIMIT,
        "cancelled": Outcome.INTERRUPTED,
    }
    return Ending(outcomes.get(reason, Outcome.POSSIBLY_INCOMPLETE))
