"""An export holds what was said as text, whatever opens it."""

import pytest
from markdown_it import MarkdownIt

from kxen_desktop.store.sessions.export import export_markdown
from kxen_desktop.store.sessions.records import ToolCallPart, new_message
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
    assert not set(export) & set("\x1b<")


def test_code_and_links_are_left_as_they_are(root, session):
    text = (
        f"Use `Vec<T>` if a < b, see <https://a.example>.\n\n```html\n{IMAGE}\n```\n\n    ![a](b)"
    )
    say(root, session, text, "assistant")
    assert text in "".join(export_markdown(root.sessions, session))
