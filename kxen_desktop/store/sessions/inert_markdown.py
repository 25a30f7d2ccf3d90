"""This makes Markdown safe to open anywhere: raw HTML and images become the text that they were."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from kxen_desktop.store.base.controls import without_controls

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MAY_BE_ACTIVE = re.compile(r"<[A-Za-z/!?]|!\[|```|~~~")
_INLINE = re.compile(
    r"\\.|(?<!`)(`{1,9})(?!`)(?s:.{1,2000}?)(?<!`)\1(?!`)|<https?://[^\s<>]*>"
    r"|(?P<active><(?=[A-Za-z/!?])|!\[)"
)
_ESCAPED = {"<": "&lt;", "![": "!\\["}
_ACTIVE_TOKENS = ("html_block", "html_inline", "image")
# Colours, odd bytes that no terminal obeys, emphasis and a stray end tag can do nothing.
_IDLE_CONTROL = re.compile(r"\x1b\[(?:(?:[01]|[39][1-7]|39);?)*m|[\0\x7f\x85]")
_IDLE_TAG = re.compile(r"</?(?:b|i|em|strong)>|</\w+>")
_NEXT = "\n\n# next\n"  # It stands for what follows, which an open code block would swallow.


def inert(text: str) -> str:
    """Code is left as it is, and so is any text that holds nothing active."""
    text = without_controls(text)
    if not _MAY_BE_ACTIVE.search(text):
        return text
    escaped = "".join(_escaped_outside_code(text))
    if all(_is_inert(it, escaped) for it in _readers()):
        return escaped
    return fenced(text)


def fenced(text: str, language: str = "") -> str:
    """Return a block of code that nothing in `text` can end."""
    fence = "`" * max(3, 1 + _most_backticks(text))
    return f"{fence}{language}\n{without_controls(text).removesuffix(chr(10))}\n{fence}\n"


def code_span(text: str) -> str:
    """Return code within a line, which nothing in `text` can end."""
    text = re.sub(r"\r?\n", " ", without_controls(text)).strip()
    ticks, space = "`" * (1 + _most_backticks(text)), " " * ("`" in text)
    return text and f"{ticks}{space}{text}{space}{ticks}"


def inert_unless_idle(text: str) -> str:
    """What the user wrote is changed only if some of it could act."""
    rest = _IDLE_CONTROL.sub("", text)
    if rest == without_controls(rest) and not _MAY_BE_ACTIVE.search(rest):
        return text
    is_idle = rest == without_controls(rest) and all(
        _is_inert(it, text, _IDLE_TAG) for it in _readers()
    )
    return text if is_idle else inert(text)


def inert_line(text: str) -> str:
    """Make text safe in the middle of a line, where no block of code can begin."""
    text = re.sub(r"\r?\n", " ", without_controls(text))
    return re.sub(r"\\.|(?P<active><(?=[A-Za-z/!?])|!\[)", _escape, text)


def _most_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _escaped_outside_code(text: str) -> Iterator[str]:
    lines, done = re.findall(r"[^\n]*\n|[^\n]+", text), 0
    for token in _readers()[0].parse(text):
        if token.type in ("fence", "code_block") and token.map:
            start, end = token.map
            yield _INLINE.sub(_escape, "".join(lines[done:start]))
            yield from lines[start:end]
            done = end
    yield _INLINE.sub(_escape, "".join(lines[done:]))


def _escape(found: re.Match[str]) -> str:
    return _ESCAPED[found["active"]] if found["active"] else found[0]


def _is_inert(reader: "MarkdownIt", text: str, allowed: re.Pattern[str] | None = None) -> bool:
    tokens = reader.parse(text + _NEXT)
    inner = [child for it in tokens for child in it.children or ()]
    is_active = any(
        it.type in _ACTIVE_TOKENS
        and not (allowed and it.type == "html_inline" and allowed.fullmatch(it.content))
        for it in (*tokens, *inner)
    )
    # Another message may define the address of an image that this one only names.
    names_image = any(it.type == "text" and "![" in it.content for it in inner)
    return tokens[-1].type == "heading_close" and not (is_active or names_image)


@cache
def _readers() -> tuple["MarkdownIt", "MarkdownIt"]:
    """Return a Markdown reader without tables and one with them.

    A table's bars cut a span of code in two.
    """
    from markdown_it import MarkdownIt  # Late, so that the other commands start quickly.

    plain, with_tables = (MarkdownIt("commonmark").disable("text_join") for _ in range(2))
    return plain, with_tables.enable("table")
