"""This module turns code into HTML whose classes the theme colours."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from html import escape
from itertools import groupby
from typing import TYPE_CHECKING

from pygments.token import (
    Comment,
    Generic,
    Keyword,
    Name,
    Number,
    Operator,
    String,
    _TokenType,
    is_token_subtype,
)

if TYPE_CHECKING:
    from pygments.lexer import Lexer

# Some lexers take quadratic time on text that is not what they expect.
_MAX_CHARACTERS = 40_000
_MAX_FILE_CHARACTERS = 1_500_000
_MAX_LINE = 2_000
_CLASSES = (
    (Comment, "comment"),
    (Keyword, "keyword"),
    (Operator.Word, "keyword"),
    (String, "string"),
    (Number, "number"),
    (Name.Function, "function"),
    (Name.Class, "function"),
    (Name.Builtin, "function"),
    (Name.Decorator, "function"),
    (Name.Tag, "function"),
    (Name.Attribute, "number"),
    (Generic.Inserted, "inserted"),
    (Generic.Deleted, "deleted"),
    (Generic.Subheading, "function"),
)


def as_html(text: str) -> str:
    """Return the text as HTML, with its spaces and line breaks.

    It goes inside an element with `white-space: pre-wrap`.
    """
    return escape(text).replace("\r\n", "\n").replace("\0", "\ufffd").replace("\n", "<br>")


def highlighted(code: str, language: str) -> str:
    lexer = _lexer(language.lower())
    if not lexer or len(code) > _MAX_CHARACTERS or max(map(len, code.split("\n"))) > _MAX_LINE:
        return as_html(code)
    return _highlighted(code, lexer)


@lru_cache(maxsize=64)  # A streaming reply is rendered again many times a second.
def _highlighted(code: str, lexer: Lexer) -> str:
    # Many lexers need the last line ended; that line break is taken off again.
    *tokens, (kind, last) = lexer.get_tokens(code + "\n")
    tokens.append((kind, last.removesuffix("\n")))
    pieces = []
    for name, run in groupby(tokens, key=lambda token: _class_of(token[0])):
        text = as_html("".join(value for _, value in run))
        pieces.append(f'<span class="{name}">{text}</span>' if name else text)
    return "".join(pieces)


def classes_by_line(
    code: str, language: str, step: Callable[[], object]
) -> list[list[tuple[int, int, str]]]:
    """Return each line's coloured stretches, as a start, an end and a class."""
    lexer, lines = _lexer(language), code.split("\n")
    if not lexer or len(code) > _MAX_FILE_CHARACTERS or max(map(len, lines)) > _MAX_LINE:
        return []
    found: list[list[tuple[int, int, str]]] = [[]]
    column = 0
    for number, (_, kind, text) in enumerate(lexer.get_tokens_unprocessed(code + "\n")):
        if not number % 100:
            step()
        for position, piece in enumerate(text.split("\n")):
            if position:
                found.append([])
                column = 0
            if piece and (name := _class_of(kind)):
                found[-1].append((column, column + len(piece), name))
            column += len(piece)
    return found


@lru_cache(maxsize=256)
def language_of(file_name: str) -> str:
    from pygments.lexers import find_lexer_class_for_filename  # Late, for a quick start.

    found = find_lexer_class_for_filename(file_name)
    return found.aliases[0] if found and found.aliases else ""


@lru_cache(maxsize=128)
def _lexer(language: str) -> Lexer | None:
    from pygments.lexers import get_lexer_by_name  # Late, for a quick start.
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language, stripnl=False) if language else None
    except ClassNotFound:
        return None


@lru_cache(maxsize=256)
def _class_of(kind: _TokenType) -> str:
    return next((name for family, name in _CLASSES if is_token_subtype(kind, family)), "")
