import json

import pytest

from kxen_desktop.engine.sessions.attachments import NotAttached
from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.engine.workspace import mcp_servers
from kxen_desktop.engine.workspace.mcp_library import offered_prompts, offered_resources
from tests.support.data import calls
from tests.support.mcp_library_server import with_library
from tests.support.model_server import Call
from tests.support.processes import wait_until


@pytest.fixture(autouse=True)
def library(root, monkeypatch):
    monkeypatch.setattr(mcp_servers, "WAIT_SECONDS", 90)
    root.mcp.add({"a": with_library()})


@pytest.fixture
def directory(root, engine, session):
    directory = root.sessions.meta(session).directory
    engine.mcp.wake(directory)
    wait_until(lambda: offered_prompts(engine.mcp, directory))
    return directory


def read(uri):
    return Call("mcp__a__read_resource", uri=f"notes://{uri}")


def test_the_model_lists_and_reads_resources_with_approval(root, session, use, answers):
    answers.append(Decision("deny"))
    denied, listed, day, report, missing, logo = use(
        read("plan"),
        Call("mcp__a__list_resources"),
        *map(read, ("day/Monday", "report", "nothing", "logo")),
    )
    assert denied.startswith("ERROR: The user denied")
    rows = [json.loads(it) for it in listed.splitlines()]
    assert (rows[0]["uri"], rows[-1]["template"]) == ("notes://plan", "notes://day/{day}")
    assert (day, report) == ("Nothing on Monday.", "--- page 1 of 1 ---\nSales rose")
    assert missing.startswith("ERROR: ")
    assert "UNKNOWN" not in missing
    (image,) = calls(root, session)[-1].result.attachments
    assert (logo, image.media_type) == ("[image]", "image/png")


def test_an_attached_resource_is_stored_in_parts_that_kxen_knows(engine, session, directory):
    offered = {it.mention: it for it in offered_resources(engine.mcp, directory)}
    assert list(offered) == ["a:notes://plan", "a:notes://logo", "a:notes://report"]
    attached = [offered[f"a:notes://{it}"].attachment() for it in ("plan", "logo")]
    engine.mcp.stop_all()
    _, sources, context, image = engine.attachments.prompt(session, "See", attached).parts()
    assert [it.type for it in sources.items] == ["note", "note"]
    assert ("Ship on Friday." in context.text, image.type) == (True, "image")
    with pytest.raises(NotAttached, match="stopped"):
        offered["a:notes://plan"].attachment()


def test_a_prompt_takes_its_arguments_in_order(engine, directory):
    (prompt,) = offered_prompts(engine.mcp, directory)
    assert (prompt.command, prompt.argument_hint) == ("/a:review", "<file> [focus]")
    assert (
        "Review a b.py for dead code." in prompt.attachment('/a:review "a b.py" dead code').content
    )
    assert "Review a for everything." in prompt.attachment("/a:review a").content
    with pytest.raises(NotAttached, match="<file>"):
        prompt.attachment("/a:review")
