"""A model's regular expression is compiled here, within limits of size."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from kxen_desktop.store.base.errors import Invalid

if TYPE_CHECKING:
    import regex

_LONGEST, _LARGEST = 10_000, 50_000
_TOKEN = re.compile(
    r"\\.|\(\?#[^)]*\)|\[\^?\]?(?:\\.|[^]\\])*+\]|\{\s*(\d+)\s*,?[\s\d]*\}|.", re.DOTALL
)
_BASIC = {r"\|": "|", r"\(": "(", r"\)": ")", r"\{": "{", r"\}": "}", r"\+": "+", r"\?": "?"}
_FROM_BASIC = _BASIC | {it: key for key, it in _BASIC.items()} | {r"\<": r"\b", r"\>": r"\b"}
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
# What Python's and Rust's expressions both accept, and may read differently.
_UNSHARED_GROUP = re.compile(r"\(\?(?!i?:|P<)|\(\*")
_UNSHARED_IN_SET = re.compile(r".\[|&&|--|~~|\|\|", re.DOTALL)
_SHARED_COUNT = re.compile(r"\{\d+(,\d*)?\}")


def readings_of(pattern: str) -> Iterator[tuple["regex.Pattern[str]", str]]:
    """Yield the expression, and then what else the model may have meant, each with a note."""
    yield _compiled(pattern), ""
    others = {}
    if re.search(r"\\[|<>{]", pattern):
        basic = _TOKEN.sub(lambda it: _FROM_BASIC.get(it[0], it[0]), pattern)
        others[basic.replace(r"\}", "}")] = "in the syntax of plain grep"
    if re.search(r"[][()+?*$^{]", pattern):
        others[re.escape(pattern)] = "as plain text"
    for other, how in others.items():
        with suppress(Invalid):
            yield (
                _compiled(other),
                f"(Nothing matched it as a regular expression. It was read {how}.)",
            )


def spans_lines(pattern: str) -> bool:
    return any(it[0] in ("\n", r"\n", "\\\n", r"[\s\S]") for it in _TOKEN.finditer(pattern))


def for_ripgrep(pattern: str) -> str | None:
    """Return an expression that matches every line that this one does, if that is certain."""
    unescaped = _ESCAPE.sub("_", pattern.removeprefix("(?i)"))
    if spans_lines(pattern) or _UNSHARED_GROUP.search(unescaped):
        return None
    tokens = [_token_for_ripgrep(it[0]) for it in _TOKEN.finditer(pattern)]
    return None if None in tokens else "".join(filter(None, tokens))


def _token_for_ripgrep(token: str) -> str | None:
    if token == "$":
        return r"(?:\r*$)"  # The app searches a line without its end.
    if token[0] == "{":
        return token if _SHARED_COUNT.fullmatch(token) else None
    if token[0] == "[" and _UNSHARED_IN_SET.search(_ESCAPE.sub("_", token)):
        return None
    if any(it.isalnum() and it not in "bBdDnsStwW" for it in _ESCAPE.findall(token)):
        return None
    return _ESCAPE.sub(lambda it: it[0] if it[1].isalnum() else rf"\x{{{ord(it[1]):x}}}", token)


def _compiled(pattern: str) -> "regex.Pattern[str]":
    import regex  # Not `re`, which has no time limit. It is imported late, for a quick start.

    if len(pattern) > _LONGEST or _size_unrolled(pattern) > _LARGEST:
        raise Invalid("The pattern is too large, or its counts of repeats are.")
    try:
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError, ValueError, OverflowError) as error:
        raise Invalid(f"The pattern is not a valid regular expression: {error}.") from None


def _size_unrolled(pattern: str) -> int:
    """The library copies what is repeated, so nested counts multiply the memory that it takes."""
    sizes, last = [0], 0  # The size of each open group, and of what a count would repeat.
    for token in _TOKEN.finditer(pattern):
        if token[0] == "(":
            sizes.append(0)
        elif token[0] == ")" and len(sizes) > 1:
            last = sizes.pop()
            sizes[-1] += last
        elif token[1] or token[0] == "+":
            more = last * int((token[1] or "1")[:9])
            sizes[-1], last = sizes[-1] + more, last + more
        elif not (token[0].isspace() or token[0].startswith("(?#")):
            sizes[-1], last = sizes[-1] + 1, 1
        if sizes[-1] > _LARGEST:
            break
    return sum(sizes)
