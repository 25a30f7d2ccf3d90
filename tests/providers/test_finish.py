"""A reply is whole only if the server says so in words that are known."""

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.providers.errors import Problem, problem_of
from kxen_desktop.store.sessions.endings import Outcome, split_ending
from kxen_desktop.store.sessions.prompt import Prompt
from tests.support.data import calls, connect, spent, texts
from tests.support.model_server import Call, Finish


@pytest.mark.parametrize(
    ("reason", "problem"),
    [
        ("content_filter: RECITATION", Problem.FILTERED),
        ("function_call_filter: MALFORMED_FUNCTION_CALL", Problem.CUT_OFF),
        ("sensitive", Problem.FILTERED),
        ("refusal", Problem.FILTERED),
        ("network_error", Problem.SERVER),
        ("model_context_window_exceeded", Problem.TOO_LONG),
        ("pause_turn", Problem.CUT_OFF),
        ("a_reason_of_next_year", Problem.CUT_OFF),
    ],
)
def test_a_cut_reply_keeps_its_text_and_usage_and_runs_no_call(
    root, engine, session, server, protocol, reason, problem
):
    connect(root, server.url, protocol)
    server.script("So far", Call("glob", pattern="*"), Finish(30, 4, reason=reason))
    ending = split_ending(engine.chat.send(session, Prompt("q"), CancelToken()).execute())[1]
    assert (ending.outcome, ending.error.partition("\n")[0]) == (Outcome.FAILED, problem.value)
    assert reason in ending.error
    assert texts(root, session)[1].startswith("So far|")
    assert (calls(root, session), spent(root)) == ([], (30, 4, 0))


@pytest.mark.parametrize(
    ("status", "said", "problem"),
    [
        (
            400,
            "input length and `max_tokens` exceed context limit: 188240 + 32000",
            Problem.TOO_LONG,
        ),
        (404, "moonshot-v1-8k-vision-preview is not found", Problem.NOT_FOUND),
        (500, "image input is not supported", Problem.NO_IMAGES),
        (400, "Invalid `data` in `redacted_thinking` block", Problem.STALE_REASONING),
        (400, "Unsupported parameter: 'reasoning.effort'", Problem.NO_REASONING_OPTIONS),
    ],
)
def test_a_refusal_is_sorted_by_what_would_mend_it(status, said, problem):
    assert problem_of(status, said) is problem
