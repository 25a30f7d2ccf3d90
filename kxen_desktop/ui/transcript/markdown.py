"""This module turns Markdown into blocks of the HTML that Qt's text engine lays out well.

HTML in the source stays text, and an image becomes a link, so nothing here can load anything.
"""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from html import escape
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from kxen_desktop.ui.drawing.formulas import Formula, typeset
from kxen_desktop.ui.file_links import file_address, with_file_links
from kxen_desktop.ui.transcript.entries import FORMULA_MARK, Code, Diagram, Prose
from kxen_desktop.ui.transcript.highlight import as_html, highlighted
from kxen_desktop.ui.transcript.maths_syntax import CLOSERS, DISPLAY_MATHS, INLINE_MATHS, add_maths

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# Only the block that changed is laid out again while a reply streams, so blocks stay small.
_PROSE_CHARACTERS = 3_000
_SECTION_CHARACTERS = 2_000
# A blank line before a heading or a word ends every list and quote. Any fence that might be open,
# however it is indented, keeps a section whole.
_FENCE_OR_PARAGRAPH = re.compile(
    r"^[ >*+\d.)-]*(?P<fence>```+|~~~+)(?P<rest>[^`\n]*)$|\n\n(?=#|[^\W\d_])", re.MULTILINE
)
_LINK_DEFINITION = re.compile(r"^[ >]*\[[^\n\]]+\]:", re.MULTILINE)
_CONTAINERS = ("ul", "ol", "li", "blockquote")
# A code block's widget takes milliseconds to make, so any further blocks are part of the prose.
_CODE_WIDGETS = 40
_WIDE_FORMULA = 24  # In ems. It gets a block of its own, which can scroll.
_FORMULA_CHARACTERS = 40  # What one counts for in the size of a block.
_CODE_TOKENS = ("fence", "code_block")
_TASK_MARKS = {"[ ] ": "unchecked", "[x] ": "checked", "[X] ": "checked"}
# ASCII only, because Chinese text goes on after an address without a space.
_BARE_URL = re.compile(
    r"(https?://(?:[\w\-.~:/?#@!$&+,;=%]|\([\w\-.]*\))*(?:[\w/=]|\([\w\-.]*\)))", re.ASCII
)
_BREAK = re.compile(r"&lt;br ?/?&gt;")
_INLINE_TAGS = {"strong": "b", "em": "i", "s": "s"}

_MAKING = threading.Lock()


@cache
def _made_parser() -> MarkdownIt:
    from markdown_it import MarkdownIt  # Late, for a quick start.

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    add_maths(parser)
    parser.parse("*a*")
    return parser


def _parser() -> MarkdownIt:
    with _MAKING:  # Rules compile on first use, which must not happen on two threads at once.
        return _made_parser()


def is_web_link(url: str) -> bool:
    try:
        return urlsplit(url).scheme in ("http", "https", "mailto")
    except ValueError:
        return False


def markdown_blocks(text: str, whole: str = "") -> list[Prose | Code]:
    """If `text` is only the start of `whole`, a code block that it cuts is still copied whole."""
    blocks: list[Prose | Code] = []
    codes = 0
    for section in _sections(text):
        its_blocks, codes = _section_blocks(section, codes)
        blocks += its_blocks
    if len(whole) > len(text) and blocks and isinstance(blocks[-1], Code):
        outline: list[Token] = []
        _parser().block.parse(whole.replace("\r\n", "\n"), _parser(), {}, outline)
        for code in [it for it in outline if it.type in _CODE_TOKENS][codes - 1 :][:1]:
            blocks[-1] = replace(blocks[-1], text=code.content.removesuffix("\n"))
    return blocks


def _sections(text: str) -> Iterator[str]:
    """Yield stretches that parse alone as they do together.

    A growing reply then parses only its last.
    """
    start, fence = 0, ""
    for mark in () if _LINK_DEFINITION.search(text) else _FENCE_OR_PARAGRAPH.finditer(text):
        if mark["fence"] and not fence:
            fence = mark["fence"]
        elif mark["fence"] and mark["fence"].startswith(fence) and not mark["rest"].strip():
            fence = ""
        elif not (mark["fence"] or fence) and mark.end() - start > _SECTION_CHARACTERS:
            yield text[start : mark.end()]
            start = mark.end()
    yield text[start:]


@lru_cache(maxsize=128)
def _section_blocks(text: str, codes_before: int) -> tuple[list[Prose | Code], int]:
    writer, tokens = _Writer(codes_before), _parser().parse(text)
    _mark_tasks(tokens)
    for token in tokens:
        writer.take(token)
    writer.end_prose()
    return writer.blocks, writer.codes


def _mark_tasks(tokens: list[Token]) -> None:
    for item, inline in zip(tokens, tokens[2:], strict=False):
        if item.type == "list_item_open" and inline.children:
            first = inline.children[0]
            if first.type == "text" and first.content[:4] in _TASK_MARKS:
                item.meta["task"], first.content = _TASK_MARKS[first.content[:4]], first.content[4:]


@dataclass
class _Container:
    tag: str
    number: int = 1  # A list's present item.
    task: str = ""
    is_open: bool = False  # In the prose block being written.
    continued: bool = False  # It began in an earlier block.


class _Writer:
    """This writer gives code a widget of its own even inside a list.

    The list then carries on below it.
    """

    def __init__(self, codes: int) -> None:
        self.blocks: list[Prose | Code] = []
        self._html: list[str] = []
        self.codes = codes
        self._in_table = False
        self._size = 0
        self._formulas: list[Formula] = []
        self._containers: list[_Container] = []

    def take(self, token: Token) -> None:
        if token.type in _CODE_TOKENS:
            self._code(token)
        elif token.tag in _CONTAINERS:
            self._container(token)
        elif token.type == DISPLAY_MATHS:
            self._display_maths(token)
        elif token.type == "inline":
            html = _inline(token.children or [], self._formulas)
            self._write(_BREAK.sub("<br>", html) if self._in_table else html)
        elif token.type == "hr":
            self._write("<hr>")
        elif token.tag == "table":
            self._table(token)
        elif token.tag in ("th", "td") and token.nesting == 1:
            alignment = str(token.attrGet("style") or "left").removeprefix("text-align:")
            self._write(f'<{token.tag} class="cell" align="{alignment}">')
        elif token.tag not in ("thead", "tbody") and not token.hidden:
            self._write(f"<{token.tag}>" if token.nesting == 1 else f"</{token.tag}>")
        ends_a_stretch = token.level == 0 or token.type == "list_item_close"
        if token.nesting < 1 and ends_a_stretch and self._size > _PROSE_CHARACTERS:
            self.end_prose()

    def end_prose(self, *, is_table: bool = False) -> None:
        for container in reversed(self._containers):
            self._close(container)
        if self._html:
            self.blocks.append(Prose("".join(self._html), is_table, tuple(self._formulas)))
        self._html, self._size, self._formulas = [], 0, []

    def _table(self, token: Token) -> None:
        """A table is a block of its own, so that a wide one can scroll."""
        self._in_table = token.nesting == 1
        if self._in_table:
            self.end_prose()
            self._write('<table class="grid" cellspacing="0" cellpadding="0">')
        else:
            self._write("</table>")
            self.end_prose(is_table=True)

    def _code(self, token: Token) -> None:
        language = next(iter(token.info.split()), "")
        text = token.content.removesuffix("\n")
        self.codes += 1
        # A fence that is still being written has no last line of its own.
        lines = token.map[1] - token.map[0] if token.map else 0
        is_closed = token.content.endswith("\n") and lines == token.content.count("\n") + 2
        if is_closed and language == "math" and self._formula(text, f"$$\n{text}\n$$"):
            return
        if self.codes > _CODE_WIDGETS:
            self._write(f"<p><code>{highlighted(text, language)}</code></p>")
            return
        self.end_prose()
        depth = sum(container.tag in ("li", "blockquote") for container in self._containers)
        kind = Diagram if is_closed and language.lower() == "mermaid" else Code
        self.blocks.append(kind(language, text, highlighted(text, language), depth))

    def _display_maths(self, token: Token) -> None:
        is_closed = token.meta["is_closed"]
        source = token.markup + token.content + CLOSERS[token.markup] * is_closed
        if not (is_closed and self._formula(token.content, source)):
            self._write(f"<p><code>{as_html(source)}</code></p>")

    def _formula(self, tex: str, source: str) -> bool:
        """Write a formula on a line of its own, and say whether it could be typeset."""
        if (formula := typeset(tex, source, is_display=True)) is None:
            return False
        if is_wide := formula.box.width() > _WIDE_FORMULA:
            self.end_prose()
        self._formulas.append(formula)
        self._write(f'<p class="maths" align="center">{FORMULA_MARK}</p>')
        if is_wide:
            self.end_prose()
        return True

    def _container(self, token: Token) -> None:
        if token.nesting == 1:
            start = token.attrGet("start")
            number = 1 if start is None else int(start)
            self._containers.append(_Container(token.tag, number, token.meta.get("task", "")))
            return
        self._close(self._containers.pop())
        if token.tag == "li":
            self._containers[-1].number += 1

    def _write(self, html: str) -> None:
        for container in self._containers:
            if not container.is_open:
                container.is_open = True
                self._html.append(_opening(container))
        self._html.append(html)
        self._size += len(html) + _FORMULA_CHARACTERS * html.count(FORMULA_MARK)

    def _close(self, container: _Container) -> None:
        if container.is_open:
            container.is_open, container.continued = False, True
            quote = container.tag == "blockquote"
            self._html.append("</td></tr></table>" if quote else f"</{container.tag}>")


def _opening(container: _Container) -> str:
    if container.tag == "blockquote":  # Qt draws borders on table cells only.
        return '<table class="quote" cellspacing="0" cellpadding="0"><tr><td class="quote">'
    if container.tag == "ol":
        return f'<ol start="{container.number}">'
    if container.tag == "li" and container.continued:
        return '<li style="list-style-type:none">'
    return f'<li class="{container.task}">' if container.task else f"<{container.tag}>"


def _inline(tokens: list[Token], formulas: list[Formula]) -> str:
    """Return the HTML, and add the formulas in it to `formulas`."""
    html: list[str] = []
    link_ends: list[str] = []
    for token in tokens:
        if token.type == "link_open":
            url = str(token.attrGet("href"))
            target = url if is_web_link(url) else file_address(unquote(url), is_meant=True)
            html.append(f'<a href="{escape(target)}">' * bool(target))
            link_ends.append("</a>" * bool(target))
        elif token.type == "link_close":
            html.append(link_ends.pop())
        elif token.type == INLINE_MATHS:
            html.append(_maths(token, formulas))
        elif token.tag in _INLINE_TAGS:
            html.append(f"<{'/' if token.nesting == -1 else ''}{_INLINE_TAGS[token.tag]}>")
        elif (
            token.type == "code_inline" and not link_ends and (file := file_address(token.content))
        ):
            html.append(f'<a class="file" href="{file}">{_leaf(token)}</a>')
        elif token.type == "text" and not link_ends:
            html.append(_with_links(token.content))
        else:
            html.append(_leaf(token))
    return "".join(html)


def _maths(token: Token, formulas: list[Formula]) -> str:
    source = token.markup + token.content + CLOSERS[token.markup]
    formula = typeset(token.content, source, is_display=token.markup in ("$$", "\\["))
    if formula is None:
        return as_html(source)
    formulas.append(formula)
    return FORMULA_MARK


def _with_links(text: str) -> str:
    pieces = _BARE_URL.split(text)
    pieces[::2] = map(with_file_links, pieces[::2])
    pieces[1::2] = [f'<a href="{url}">{url}</a>' for url in map(escape, pieces[1::2])]
    return "".join(pieces)


def _leaf(token: Token) -> str:
    if token.type in ("softbreak", "hardbreak"):
        return "<br>"  # In a chat, a line break is meant.
    if token.type == "code_inline":
        return f"<code>{escape(token.content)}</code>"
    if token.type == "image":
        url = str(token.attrGet("src"))
        label = f"[{escape(token.content or url[:80])}]"
        return f'<a href="{escape(url)}">{label}</a>' if is_web_link(url) else label
    return escape(token.content)
