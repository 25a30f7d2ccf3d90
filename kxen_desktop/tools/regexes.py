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
