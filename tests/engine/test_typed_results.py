"""What a tool or a model says can never pass for a status."""

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.scope import SystemScope
from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.engine.turn.equipment import FixedToolbox
from kxen_desktop.engine.turn.in_memory import MemoryConversation
from kxen_desktop.engine.turn.limits import RoundLimit
from kxen_desktop.engine.turn.loop import run_turn
from kxen_desktop.engine.turn.parts import ToolAccess, TurnParts
from kxen_desktop.engine.turn.prompt import Guidance, passages
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.sessions.endings import Outcome, split_ending, text_of
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.records import ToolCallPart, calls_in
from kxen_desktop.store.sessions.results import CUT_OFF_CALL, NOT_RUN, CallResult, InlineImage
from kxen_desktop.store.settings.options import ReplyOptions
from kxen_desktop.tools.interface import Arguments, Step, Tool
from tests.support.data import MODEL, PNG, calls, connect, spent, text_message, write
from tests.support.model_server import Call, Finish
from tests.support.requests import rewrites

LOOKALIKES = ["ERROR: disk full", CUT_OFF_CALL.output, NOT_RUN.output, "ERROR: The user denied it"]


@pytest.mark.parametrize("text", LOOKALIKES)
def test_a_text_that_looks_like_a_failure_is_a_call_that_worked(
    root, stored, session, scratch_home, use, text
):
    write(scratch_home / ".agents/references/log.md", text)
    assert use(Call("knowledge", id="references/log")) == text
    assert calls(stored, session)[0].result == CallResult(text)
    assert root.findings() == []


def test_each_status_is_kept_beside_kxens_wording(stored, session, use, answers):
    answers.append(Decision("deny"))
    use(Call("glob", pattern="*"), Call("read", path="none"), Call("write", path="a", content=""))
    made = calls(stored, session)
    assert [it.status for it in made] == ["ok", "failed", "denied"]
    assert [it.output.startswith("ERROR: ") for it in made] == [False, True, True]


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("fine", "ok"),
        *zip(LOOKALIKES, ["failed", "unknown", "not_run", "denied"], strict=True),
        ("ERROR: denied by user", "denied"),
    ],
)
def test_a_call_that_kxen_stored_is_read_by_its_text(output, status):
    call = ToolCallPart(name="read", input="a", output=output)
    assert (call.status, call.result.output) == (status, output)


@pytest.mark.parametrize(
    "text", ["kxen shows (已中断)", "(已中断)", "(错误: no)", "(possibly incomplete)"]
)
def test_a_reply_that_ends_like_a_marker_is_whole(restart, root, session, server, send, text):
    connect(root, server.url)
    server.script(text, Finish())
    assert send().outcome is Outcome.COMPLETE
    engine = Engine(restart())
    reply = engine.root.sessions.last_message(session)
    assert (split_ending(reply)[1].outcome, text_of(reply)) == (Outcome.COMPLETE, text)
    with pytest.raises(Invalid, match="nothing to retry"):
        engine.chat.retry(session, CancelToken())
    engine.chat.send(session, Prompt("next"), CancelToken()).execute()
    assert server.chats[1].texts[1] == ("assistant", text)


@pytest.mark.usefixtures("connected")
def test_a_new_kind_of_turn_is_only_parts(root, engine, server, workspace):
    seen = CallResult("Here.", attachments=(InlineImage(media_type="image/png", data=PNG),))
    camera = Tool("camera", "Take a picture.", Arguments, lambda *_: Step(lambda: seen))
    conversation = MemoryConversation(engine.models, [text_message("system_a", "Look")])
    parts = TurnParts(
        scope=SystemScope("system_a", str(workspace)),
        models=lambda: [MODEL],
        conversation=conversation,
        guidance=lambda tools: Guidance(passages(role=f"Use the {tools[0].name}.")),
        options=ReplyOptions,
        access=ToolAccess(FixedToolbox(engine.models, [camera])),
        limits=[RoundLimit(2, "Enough.")],
    )
    for _ in range(3):
        server.script(Call("camera"), Finish())
    assert run_turn(engine.services, parts, CancelToken()).ending.error == "Enough."
    assert calls_in(conversation.messages[1])[0].result == seen
    assert [str(it.body).count(PNG) for it in server.chats] == [0, 1]
    assert (server.chats[0].system, rewrites(server.chats)) == ("Use the camera.", [])
    assert spent(root) == (20, 10, 0)
