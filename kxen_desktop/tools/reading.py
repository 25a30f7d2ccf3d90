"""The tool `read` shows a text file, and notes which of its lines the model has seen."""

from functools import partial
from pathlib import Path

from pydantic import Field

from kxen_desktop.tools.cautions import question_to_read
from kxen_desktop.tools.file_text import (
    LONGEST_LINE,
    FileText,
    anchor_of,
    digest_of,
    lines_of,
    read_bytes,
)
from kxen_desktop.tools.interface import MOST_OUTPUT, Arguments, Step, Tool, ToolContext

_MOST_LINES = 2_000
_NOT_UTF_8 = "(This file is not UTF-8, and its encoding is unknown. \ufffd stands for a byte.)"


class ReadArguments(Arguments):
    path: str
    offset: int | None = Field(None, ge=0, description="The first line, from 1")
    limit: int | None = Field(None, ge=1, description="At most 2000 lines")


def _prepare(arguments: ReadArguments, context: ToolContext) -> Step:
    path = context.workspace.resolve(arguments.path)
    return Step(partial(_read, path, arguments, context), question_to_read(context, arguments.path))


def _read(path: Path, arguments: ReadArguments, context: ToolContext) -> str:
    file = FileText.of(context.workspace.name_of(path), read_bytes(context, path))
    lines = lines_of(file.text)
    first, shown, whole, size = arguments.offset or 1, [], [], 0
    wanted = lines[first - 1 :][: min(arguments.limit or _MOST_LINES, _MOST_LINES)]
    for number, line in enumerate(wanted, first):
        text = line.rstrip("\r\n")
        if (rest := len(text) - LONGEST_LINE) > 0:
            text = f"{text[:LONGEST_LINE]}… ({rest:,} more characters; grep can search them)"
        else:
            whole.append(number)
        shown.append(f"{anchor_of(number, line):>10}  {text}")
        if (size := size + len(shown[-1]) + 1) > MOST_OUTPUT - 2 * LONGEST_LINE:
            break
    context.seen.note_lines(file.name, digest_of(file.data), whole, of=len(lines))
    if not shown:
        return f"(the file has {len(lines)} lines)"
    if len(shown) < len(lines):
        shown.append(f"(lines {first} to {first + len(shown) - 1} of {len(lines)})")
    return "\n".join(shown + [_NOT_UTF_8] * file.has_unknown_bytes)


TOOLS = (
    Tool(
        "read",
        "Read a text file. Each line is shown after an anchor, <line>#<hash>, "
        "which is not part of it.",
        ReadArguments,
        _prepare,
        "path",
    ),
)
