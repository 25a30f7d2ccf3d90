"""The tool `read` shows an image, a PDF or a text file, and notes which lines have been seen."""

from functools import partial
from pathlib import Path

from pydantic import Field

from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.sessions.results import CallResult
from kxen_desktop.tools import long_output
from kxen_desktop.tools.cautions import question_to_read
from kxen_desktop.tools.file_text import (
    LONGEST_LINE,
    FileText,
    anchor_of,
    digest_of,
    kept_output,
    lines_of,
    read_bytes,
)
from kxen_desktop.tools.interface import Arguments, Step, Tool, ToolContext
from kxen_desktop.tools.media.images import IMAGE_SUFFIXES, MOST_MEDIA_BYTES, fit_image
from kxen_desktop.tools.media.pdf import PagesWanted, read_pdf

_MOST_LINES, _ROOM_FOR_NOTES = 2_000, 400
_MOST_PAGES, _MOST_PAGE_IMAGES, _ROOM_FOR_HEADINGS = 20, 4, 1_500
_NOT_UTF_8 = "(This file is not UTF-8, and its encoding is unknown. \ufffd stands for a byte.)"


class ReadArguments(Arguments):
    path: str
    offset: int | None = Field(None, ge=0, description="The first line or PDF page, from 1")
    limit: int | None = Field(None, ge=1, description="At most 2000 lines or 20 pages")
    as_images: bool = Field(False, description="Also draw a PDF's pages, to see figures")


def _prepare(arguments: ReadArguments, context: ToolContext) -> Step:
    if arguments.path.startswith(long_output.PREFIX):
        return Step(lambda: _page(kept_output(context, arguments.path), arguments, context)[0])
    path = context.workspace.resolve(arguments.path)
    read = _read_media if path.suffix.lower() in (*IMAGE_SUFFIXES, ".pdf") else _read
    return Step(partial(read, path, arguments, context), question_to_read(context, arguments.path))


def _read_media(path: Path, arguments: ReadArguments, context: ToolContext) -> CallResult:
    name, content = context.workspace.name_of(path), read_bytes(context, path, MOST_MEDIA_BYTES)
    wanted = PagesWanted(
        arguments.offset or 1,
        min(arguments.limit or _MOST_PAGES, _MOST_PAGES),
        context.most_output - _ROOM_FOR_HEADINGS,
        _MOST_PAGE_IMAGES,
        arguments.as_images,
    )
    try:
        if path.suffix.lower() != ".pdf":
            return CallResult(f"[image {name}]", attachments=(fit_image(content),))
        excerpt = read_pdf(content, wanted, context.cancel)
    except Invalid as cause:
        raise Invalid(f"{name} cannot be read: {cause}.") from None
    return CallResult(excerpt.text, attachments=excerpt.images)


def _read(path: Path, arguments: ReadArguments, context: ToolContext) -> str:
    file = FileText.of(context.workspace.name_of(path), read_bytes(context, path))
    page, whole, count = _page(file.text, arguments, context)
    context.seen.note_lines(file.name, digest_of(file.data), whole, of=count)
    return page + f"\n{_NOT_UTF_8}" * file.has_unknown_bytes


def _page(text: str, arguments: ReadArguments, context: ToolContext) -> tuple[str, list[int], int]:
    """Return the page, the numbers of the lines that it shows whole, and the count of lines."""
    lines = lines_of(text)
    first, shown, whole, size = arguments.offset or 1, list[str](), list[int](), 0
    wanted = lines[first - 1 :][: min(arguments.limit or _MOST_LINES, _MOST_LINES)]
    for number, line in enumerate(wanted, first):
        text = line.rstrip("\r\n")
        if (rest := len(text) - LONGEST_LINE) > 0:
            text = f"{text[:LONGEST_LINE]}… ({rest:,} more characters; grep can search them)"
        row = f"{anchor_of(number, line):>10}  {text}"
        if (size := size + len(row) + 1) > context.most_output - _ROOM_FOR_NOTES and shown:
            break
        shown.append(row)
        whole += [number] * (rest <= 0)
    if not shown:
        return f"(the file has {len(lines)} lines)", [], len(lines)
    if len(shown) < len(lines):
        shown.append(f"(lines {first} to {first + len(shown) - 1} of {len(lines)})")
    return "\n".join(shown), whole, len(lines)


TOOLS = (
    Tool(
        "read",
        "Read a text file, an image or a PDF. Each line of a text file is shown after an anchor, "
        "<line>#<hash>, which is not part of it.",
        ReadArguments,
        _prepare,
        "path",
        only_reads=True,
    ),
)
