"""An export holds what was said as text, whatever opens it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from kxen_desktop.store.sessions.export import export_markdown
from kxen_desktop.store.sessions.export_calls import approval_markdown, call_markdown
from kxen_desktop.store.sessions.fork import fork
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.records import (
    ApprovalPart,
    ImagePart,
    PathItem,
    TextPart,
    ToolCallPart,
    new_message,
)
from tests.support.data import say
from tests.support.processes import kxenctl

IMAGE = "<img src=http://127.0.0.1/a>"


@pytest.mark.parametrize("role", ["user", "assistant"])
def test_escape_codes_html_and_images_stay_text(root, session, role):
    text = f"\x1b]0;title\x07\x9b2J\r{IMAGE} ![a](http://127.0.0.1/b)"
    say(root, session, text, role)
    root.sessions.rename(session, text)
    export = kxenctl("session", "export", session).stdout
    assert not set(export) & set("\x1b\x07\x9b\r")
    page = MarkdownIt().render(export)
    assert page.count("&lt;img src=http://127.0.0.1/a&gt; ![a](http://127.0.0.1/b)") == 2


@pytest.mark.parametrize(
    "messages",
    [
        ["```\nnever closed", f"```\n{IMAGE}\n```"],
        ["- a", f"    {IMAGE}", "1. a", f"   ```\n{IMAGE}\n   ```"],
        ["![a][b]", "[b]: http://127.0.0.1/a"],
        [f"| a | b |\n|-|-|\n| `x | {IMAGE} ` |"],
        [f"`a\n\n{IMAGE}\n\nb`"],
        ["`a\n\n![a][b]\n\nb`", "[b]: http://127.0.0.1/a"],
        [f"\\\\{IMAGE}", f"> <div>\n> ```\n> {IMAGE}", f"<div>\n    {IMAGE}"],
    ],
)
@pytest.mark.parametrize("role", ["user", "assistant"])
def test_no_reader_finds_anything_active(root, session, messages, role):
    for text in messages:
        say(root, session, text, role)
    export = "".join(export_markdown(root.sessions, session))
    for reader in (MarkdownIt(), MarkdownIt().enable("table")):
        assert "<img" not in reader.render(export)


def test_a_tools_output_cannot_act_and_a_reply_cannot_even_colour(root, session):
    call = ToolCallPart(name="webfetch", input="", output=f"\x1b[8m{IMAGE}")
    root.sessions.append(new_message(session, "assistant", [call]))
    say(root, session, "\x1b[31m<b>red</b>", "assistant")
    export = "".join(export_markdown(root.sessions, session))
    assert "\x1b" not in export
    assert f"```\n{IMAGE}\n```" in export
    assert "<" not in export.replace(f"```\n{IMAGE}\n```", "")


def test_code_and_links_are_left_as_they_are(root, session):
    text = (
        f"Use `Vec<T>` if a < b, see <https://a.example>.\n\n```html\n{IMAGE}\n```\n\n    ![a](b)"
    )
    say(root, session, text, "assistant")
    assert text in "".join(export_markdown(root.sessions, session))


def call(name, output, **args):
    return ToolCallPart(name=name, input=json.dumps(args)[:30], args=args, output=output)


def test_a_turn_reads_as_one_reply_with_its_calls_in_fences(root, session):
    say(root, session, "Fix it")
    edits = [{"anchor": "2#beef", "new_text": '    return "b"\n    # done'}]
    for part in (
        call("read", '    1#0a1f  def f():\n    2#beef      return "a"', path="a.py", limit=2),
        call("edit", 'Edited a.py\n@@ -2 +2 @@\n-"a"\n+"b"', path="a.py", edits=edits),
        call("edit", "ERROR: No line has the anchor 2#beef", path="a.py", edits=edits),
        ApprovalPart(command="pytest -q", reason="", decision="allow"),
        call("exec", "exit 0\n10%\r100%\n\x1b[32m```ok\x1b[0m", command="pytest -q"),
        call("mcp__db__ask", json.dumps({"rows": [{"note": 'say "hi"\nbye'}]}), query="1"),
        TextPart(text="Done.(已中断)"),
    ):
        root.sessions.append(new_message(session, "assistant", [part]))
    export = kxenctl("session", "export", session).stdout
    assert export[export.index("## User") :].split("\n\n") == [
        "## User",
        "Fix it",
        "## Assistant",
        "**Tool** `read` `a.py`",
        "- limit: `2`",
        "Output:",
        '```py\ndef f():\n    return "a"\n```',
        "**Tool** `edit` `a.py`",
        '```diff\n@@ -2 +2 @@\n-"a"\n+"b"\n```',
        "**Tool** `edit` `a.py` (failed)",
        "- edits.1.line: `2`",
        "edits.1.new_text:",
        '```\n    return "b"\n    # done\n```',
        "Output:",
        "```\nNo line has the anchor 2\n```",
        "**Allowed** `pytest -q`",
        "**Tool** `exec` `pytest -q`",
        "````\nexit 0\n100%\n```ok\n````",
        "**Tool** `mcp__db__ask` `1`",
        '```\nrows.1.note: say "hi"\nbye\n```',
        "Done.",
        "> Interrupted\n",
    ]


def test_a_long_output_keeps_its_start_and_its_end():
    text = call_markdown(call("exec", "\n".join(map(str, range(1000))), command="seq"))
    assert "\n99\n… 800 lines left out …\n900\n" in text
    assert text.endswith("999\n```")


def test_kxens_markers_are_put_into_words(root, session):
    picture = ImagePart(media_type="image/png", data="AAAA")
    root.sessions.append(new_message(session, "user", [picture]))
    say(root, session, "(错误: no route)", "assistant")
    branch = session
    for kind in ("manual", "rerun", "edit", "edit", "edit", "edit"):
        last = list(root.sessions.messages(branch))[-1]
        branch = fork(root.sessions, branch, last.id, kind=kind).id
    export = "".join(export_markdown(root.sessions, branch))
    assert export.startswith("# Edit: New session\n")
    assert export.endswith("1 KB\n\n## Assistant\n\n> The reply failed: no route\n")
    assert export.isascii()


ODD = st.lists(st.sampled_from([IMAGE, "![a](b)", *"`\n\r\\|* a", "```", "~~~"])).map("".join)


@given(ODD, ODD, ODD, ODD)
def test_nothing_in_a_call_or_an_approval_can_act(name, key, value, output):
    part = ToolCallPart(name=name, input="", args={key: value, "path": value}, output=output)
    approval = ApprovalPart(command=value, reason="", decision=name)
    text = f"{call_markdown(part)}\n\n{approval_markdown(approval)}\n\n# next"
    for reader in (MarkdownIt(), MarkdownIt().enable("table")):
        page = reader.render(text)
        assert "<img" not in page
        assert page.endswith("<h1>next</h1>\n")


def test_attachments_are_named_and_their_content_is_left_out(root, session):
    sources = [PathItem(type="file", path=f"notes{IMAGE}.txt")]
    prompt = Prompt("Read it", sources, "what the file held")
    root.sessions.append(new_message(session, "user", prompt.parts()))
    page = MarkdownIt().render("".join(export_markdown(root.sessions, session)))
    assert "Attached: notes&lt;img" in page
    assert "what the file held" not in page
