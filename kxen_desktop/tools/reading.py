"""`read`, `glob` and `grep`."""

import hashlib
import re
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from pydantic import Field

from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import SavedText
from kxen_desktop.tools.interface import MOST_OUTPUT, Arguments, Step, Tool, ToolContext
from kxen_desktop.tools.listing import MOST_PATHS, list_files

MOST_FILE_BYTES = 10 * 2**20
_MOST_LINES, _LONGEST_LINE = 2_000, 2_000
_MOST_MATCHES = 200
_SEARCH_SECONDS = 20
_CHOICES = re.compile(r"\{([^{}]*,[^{}]*)\}")


class ReadArguments(Arguments):
    path: str
    offset: int | None = Field(None, ge=0, description="The first line, from 1")
    limit: int | None = Field(None, ge=1, description="At most 2000 lines")


class GlobArguments(Arguments):
    pattern: str = Field(description="Such as *.py or src/**/*.{ts,tsx}")
    path: str | None = Field(None, description="The folder to look in")


class GrepArguments(Arguments):
    pattern: str = Field(description="A regular expression; begin with (?i) to ignore case")
    path: str | None = Field(None, description="A file or folder")
    glob: str | None = Field(None, description="Only files that match this")


def read_bytes(context: ToolContext, path: Path) -> bytes:
    stamp, name = context.root.fs.stamp(path), context.workspace.name_of(path)
    if stamp is None:
        raise Invalid(f"{name} does not exist.")
    if stamp.is_folder:
        raise Invalid(f"{name} is a folder. Use glob to list it.")
    if stamp.size > MOST_FILE_BYTES:
        raise Invalid(f"{name} is larger than 10 MB.")
    return context.root.fs.read(path) if stamp.size else b""  # A pipe has no size, and would hang.


def as_text(name: str, data: bytes) -> SavedText:
    try:
        return SavedText.of(data)
    except Invalid as error:
        raise Invalid(f"{name} cannot be read: {error}.") from None


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def lines_of(text: str) -> list[str]:
    """With their ends. A form feed or a Unicode separator does not end a line."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def anchor_of(number: int, line: str) -> str:
    return f"{number}#{zlib.crc32(line.rstrip().encode()) & 0xFFFF:04x}"


def _read(arguments: ReadArguments, context: ToolContext) -> str:
    path = context.workspace.resolve(arguments.path)
    data, name = read_bytes(context, path), context.workspace.name_of(path)
    lines = lines_of(as_text(name, data).text)
    context.seen.note(name, digest_of(data))
    first, shown, size = arguments.offset or 1, [], 0
    for number, line in enumerate(
        lines[first - 1 :][: min(arguments.limit or _MOST_LINES, _MOST_LINES)], first
    ):
        text = line.rstrip("\r\n")
        shown.append(
            f"{anchor_of(number, line):>10}  "
            f"{text[:_LONGEST_LINE]}{'…' * (len(text) > _LONGEST_LINE)}"
        )
        if (size := size + len(shown[-1]) + 1) > MOST_OUTPUT - 2 * _LONGEST_LINE:
            break
    if not shown:
        return f"(the file has {len(lines)} lines)"
    if len(shown) < len(lines):
        shown.append(f"(lines {first} to {first + len(shown) - 1} of {len(lines)})")
    return "\n".join(shown)


def _glob(arguments: GlobArguments, context: ToolContext) -> str:
    notes: list[str] = []
    paths = _files(context, arguments.path, arguments.pattern, notes)
    return _report(sorted(map(context.workspace.name_of, paths)), notes)


def _grep(arguments: GrepArguments, context: ToolContext) -> str:
    import regex  # Late, for a quick start.

    try:  # Not `re`: that cannot be given a time limit, and would freeze the window meanwhile.
        pattern = regex.compile(arguments.pattern)
    except (regex.error, RecursionError, ValueError, OverflowError) as error:
        raise Invalid(f"The pattern is not a valid regular expression: {error}.") from None
    found: list[str] = []
    notes: list[str] = []
    deadline = time.monotonic() + _SEARCH_SECONDS
    try:
        for path in _files(context, arguments.path, arguments.glob, notes):
            name = context.workspace.name_of(path)
            for number, line in enumerate(_lines_if_text(context, path), start=1):
                context.cancel.check()
                if (left := deadline - time.monotonic()) <= 0:
                    raise TimeoutError
                if pattern.search(line.rstrip("\r\n"), timeout=min(left, 2), concurrent=True):
                    found.append(f"{name}:{number}: {line.rstrip()[:300]}")
            if len(found) > _MOST_MATCHES:
                break
    except TimeoutError:
        notes.append("(the search took too long, and was stopped)")
    return _report(found, notes)


def _lines_if_text(context: ToolContext, path: Path) -> list[str]:
    with suppress(Invalid, OSError):
        return lines_of(SavedText.of(read_bytes(context, path)).text)
    return []


def _files(
    context: ToolContext, given: str | None, pattern: str | None, notes: list[str]
) -> Iterator[Path]:
    workspace, fs = context.workspace, context.root.fs
    start = workspace.resolve(given or ".")
    if (stamp := fs.stamp(start)) is None:
        raise Invalid(f"{given} does not exist.")
    if not stamp.is_folder:
        yield start
        return
    try:
        from pathspec import GitIgnoreSpec  # Late, for a quick start.

        wanted = GitIgnoreSpec.from_lines(
            _alternatives((pattern or "*").removeprefix("./")), backend="simple"
        )
    except (ValueError, re.error):
        raise Invalid(f"{pattern} is not a valid glob pattern.") from None
    listing = list_files(context.root, start)
    notes += [f"(only the first {MOST_PATHS:,} paths were looked at)"] * (not listing.complete)
    for name in listing.paths:
        if (
            not name.endswith("/")
            and wanted.match_file(name)
            and workspace.allows(fs.resolve(start / name))
        ):
            yield start / name


def _alternatives(pattern: str) -> list[str]:
    if (group := _CHOICES.search(pattern)) is None or pattern.count("{") > 4:
        return [pattern]
    start, end = pattern[: group.start()], pattern[group.end() :]
    return [it for choice in group[1].split(",") for it in _alternatives(start + choice + end)]


def _report(lines: list[str], notes: list[str]) -> str:
    more = [f"(only the first {_MOST_MATCHES} are shown)"] * (len(lines) > _MOST_MATCHES)
    return "\n".join([*(lines[:_MOST_MATCHES] or ["(no matches)"]), *more, *notes])


TOOLS = (
    Tool(
        "read",
        "Read a text file. Each line is shown after an anchor, <line>#<hash>, "
        "which is not part of it.",
        ReadArguments,
        lambda arguments, context: Step(partial(_read, arguments, context)),
        "path",
    ),
    Tool(
        "glob",
        "List the files whose paths match a pattern. Files that git ignores are left out.",
        GlobArguments,
        lambda arguments, context: Step(partial(_glob, arguments, context)),
        "pattern",
    ),
    Tool(
        "grep",
        "Search the text of files, giving <path>:<line>: <text>. "
        "Files that git ignores are left out.",
        GrepArguments,
        lambda arguments, context: Step(partial(_grep, arguments, context)),
        "pattern",
    ),
)
