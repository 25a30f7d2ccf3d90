"""These Markdown rules find TeX. A price or a shell variable stays text."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.rules_inline import StateInline

INLINE_MATHS, DISPLAY_MATHS = "maths_inline", "maths_block"
CLOSERS = {"$$": "$$", "\\[": "\\]", "\\(": "\\)", "$": "$"}

_MOST_LINES = 120
_SPANS = {
    "$$": re.compile(r"\$\$((?:\\.|[^\\$`]){1,2000}?)\$\$", re.DOTALL),
    "\\[": re.compile(r"\\\[((?:\\[^\[]|[^\\`]){1,2000}?)\\\]"),
    "\\(": re.compile(r"\\\(((?:\\[^(]|[^\\`]){1,2000}?)\\\)"),
    # No space inside either sign, and nothing around them that makes an amount or a variable.
    "$": re.compile(
        r"(?<![A-Za-z0-9$])\$(?!\s)((?:\\.|[^\\$`\n\"]){1,500})(?<!\s)\$(?![A-Za-z0-9${(])"
    ),
}
_TEX_SIGN = re.compile(r"[\\^_=+<>]")
_WIDE = r"[\u3000-\u9fff\uff00-\uffef]"  # It is slow to compile.
_WORD = r"(?:^|\s)[A-Za-z]{2,}\s|\s[A-Za-z]{2,}$|" + _WIDE
_UNFINISHED = re.compile(r"[^\\][/:,;=(\[]$|^[A-Z][A-Z_]{2,}[-_./]|^[{(].*[})][-_.]$|^[?!#@]")


def add_maths(parser: MarkdownIt) -> None:
    parser.inline.ruler.before("escape", INLINE_MATHS, _span)
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("fence", DISPLAY_MATHS, _block, {"alt": interrupts})


def _span(state: StateInline, silent: bool) -> bool:
    opener = next((it for it in _SPANS if state.src.startswith(it, state.pos)), "")
    found = _SPANS[opener].match(state.src, state.pos, state.posMax) if opener else None
    if not found or not _is_maths(opener, found[1].strip()):
        return False
    if not silent:
        token = state.push(INLINE_MATHS, "", 0)
        token.markup, token.content = opener, found[1]
    state.pos = found.end()
    return True


def _is_maths(opener: str, tex: str) -> bool:
    has_sign = bool(_TEX_SIGN.search(tex))
    if opener == "\\[":  # It is also how Markdown writes a plain bracket.
        return has_sign
    if opener != "$":
        return bool(tex) and (has_sign or not re.search(_WORD, tex))
    if _UNFINISHED.search(tex) or (re.search(_WIDE, tex) and "{" not in tex):
        return False
    return not tex[0].isdigit() or "\\" in tex or not re.search(_WORD, tex)


def _block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Take the lines whole, since one that begins with a minus would otherwise begin a list."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]

    opener = line(first)[:2]
    if opener not in ("$$", "\\[") or state.is_code_block(first):
        return False
    lines: list[str] = []
    for number in range(first, min(end, first + _MOST_LINES)):
        if state.isEmpty(number) or state.sCount[number] < state.blkIndent:
            return False
        lines.append(line(number).rstrip()[2 * (number == first) :])
        if CLOSERS[opener] in lines[-1]:
            break
    tex, closer, rest = "\n".join(lines).partition(CLOSERS[opener])
    is_being_written = not closer and not lines[0] and first + len(lines) == state.lineMax
    stands_alone = closer and not rest and (not lines[0] or _is_maths(opener, tex.strip()))
    if not (is_being_written or stands_alone):
        return False
    if not silent:
        token = state.push(DISPLAY_MATHS, "", 0)
        token.markup, token.content, token.meta = opener, tex, {"is_closed": bool(closer)}
        state.line = first + len(lines)
    return True
