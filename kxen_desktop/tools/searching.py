"""The tools `glob` and `grep` find files and lines, and name whatever they did not look at."""

import io
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING

from pydantic import Field

from kxen_desktop.disk.lines import bounded_lines
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.secret_files import holds_secrets, is_secret_name
from kxen_desktop.store.base.text import encoding_of
from kxen_desktop.tools import long_output
from kxen_desktop.tools.cautions import question_to_read
from kxen_desktop.tools.file_text import kept_output
from kxen_desktop.tools.globs import FilePattern
from kxen_desktop.tools.interface import Arguments, Step, Tool, ToolContext
from kxen_desktop.tools.listing import MOST_PATHS, list_files
from kxen_desktop.tools.regexes import for_ripgrep, readings_of, spans_lines
from kxen_desktop.tools.ripgrep import Ripgrep, batches

if TYPE_CHECKING:
    import regex

_MOST_MATCHES, _MOST_NAMED = 200, 8
_SHOWN_OF_A_LINE, _LONGEST_LINE = 300, 32 * 2**20
_SEARCH_SECONDS, _MATCH_SECONDS = 20, 2
_IGNORED = "Left out because git ignores them; give one as path to look there"
_UNOPENED = "Not opened, being links, off limits or unreadable"
_SECRET = "Not searched, since they may hold secrets; give one as path to ask the user"
_BINARY = "Not searched, being binary"
_NOT_UTF_8 = "Not UTF-8, so only ASCII could be found in them"
_CUT = "Searched only in part, since a line or a match may span more than 32 MB"
# A file that holds one of these may have to be named as binary or secret, match or no match.
_WORTH_A_LOOK = [r"\x00", "PRIVATE KEY"]


class GlobArguments(Arguments):
    pattern: str = Field(description="Such as *.py or src/**/*.{ts,tsx}")
    path: str | None = Field(None, description="The folder to look in")


class GrepArguments(Arguments):
    pattern: str = Field(description="A regular expression; begin with (?i) to ignore case")
    path: str | None = Field(None, description="A file or folder")
    glob: str | None = Field(None, description="Only files that match this")


@dataclass
class _Search:
    context: ToolContext
    start: Path
    deadline: float = field(default_factory=lambda: time.monotonic() + _SEARCH_SECONDS)
    notes: list[str] = field(default_factory=list)
    skipped: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # By reason.
    ordinary: set[str] = field(default_factory=set)  # Only these are safe to hand to ripgrep.

    @property
    def ripgrep(self) -> Ripgrep:
        return Ripgrep(self.context.workspace.folder, self.context.cancel, self.seconds_left)

    def seconds_left(self) -> float:
        self.context.cancel.check()
        if (left := self.deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left

    def files(self, pattern: str) -> list[str]:
        """Return the names, within the workspace, of the files that fit the glob pattern.

        Some may be off limits. `allows` is slow, so it is asked only of those that are used.
        """
        workspace, fs = self.context.workspace, self.context.root.fs
        if (stamp := fs.stamp(self.start)) is None:
            raise Invalid(f"{workspace.name_of(self.start)} does not exist.")
        if not stamp.is_folder:
            return [workspace.name_of(self.start)]
        for top in (str(workspace.folder), workspace.folder.as_posix(), workspace.directory):
            pattern = pattern.removeprefix(top)
        if ".." in pattern.replace("\\", "/").split("/"):
            raise Invalid("A glob pattern cannot hold `..`. Give the folder as path.")
        listing = list_files(
            self.context.root,
            self.start,
            step=self.context.cancel.check,
            vouched=self.ripgrep.ordinary_files(self.start),
        )
        if not listing.complete:
            self.notes.append(f"(Only the first {MOST_PATHS:,} paths were looked at.)")
        above = f"{workspace.name_of(self.start)}/".removeprefix("./")
        paths = [it for it in listing.paths if not it.endswith("/")]
        wanted = FilePattern.of(pattern)
        found = [it for it in paths if self._fits(wanted, above, it)]
        if not found:
            loosely = FilePattern.of(pattern.casefold(), f"**/{pattern.casefold()}")
            found = [it for it in paths if self._fits(loosely, above.casefold(), it.casefold())]
            self.notes += ["(These match only at another depth or in another case.)"] * bool(found)
        for reason, names in ((_IGNORED, listing.ignored), (_UNOPENED, listing.unopened)):
            fitting = (it for it in names if it[-1] == "/" or self._fits(wanted, above, it))
            self.skipped[reason] += [above + it for it in fitting]
        self.ordinary = {above + it for it in listing.ordinary}
        names = [above + it for it in found]
        self.skipped[_UNOPENED] += [
            it
            for it in names
            if not (it in self.ordinary or self.allows(it))
            and workspace.allows(workspace.folder / it)
        ]
        return names

    def allows(self, name: str) -> bool:
        self.seconds_left()
        workspace = self.context.workspace
        return workspace.allows(self.context.root.fs.resolve(workspace.folder / name))

    def lines(self, names: Sequence[str], pattern: "regex.Pattern[str]") -> Iterator[str]:
        """Yield the matching lines of the files that may be searched."""
        # An earlier reading of the pattern may have met these.
        passed_over = {*self.skipped[_SECRET], *self.skipped[_BINARY]}
        names = [it for it in names if it not in passed_over]
        names.sort(key=self._has_secret_name, reverse=True)  # A search that ends early names them.
        for name in filter(self.allows, self._not_ruled_out(names, pattern.pattern)):
            path = self.context.workspace.folder / name
            if path != self.start and holds_secrets(self.context.root.fs, path):
                self.skipped[_SECRET].append(name)
            else:
                yield from self.matches_in(name, pattern)

    def _has_secret_name(self, name: str) -> bool:
        return is_secret_name(f"{self.context.workspace.folder}/{name}")

    def _not_ruled_out(self, names: Sequence[str], pattern: str) -> Iterator[str]:
        """Leave out the files in which ripgrep finds neither a match nor anything to name."""
        if (expression := for_ripgrep(pattern)) is None:
            yield from names
            return
        worth_a_look = _WORTH_A_LOOK + [r"\x{fffd}"] * (not pattern.isascii())
        folder, allows = self.context.workspace.folder, cache(self.allows)
        for batch in batches(names):
            handed = [
                it
                for it in batch
                if it in self.ordinary
                and allows(it.rpartition("/")[0])
                and not self._has_secret_name(it)
            ]
            # In one run with the others, the expression would lose its search for plain words.
            plain = self.ripgrep.without_match(folder, handed, worth_a_look)
            ruled_out = self.ripgrep.without_match(folder, list(plain), [expression])
            yield from (it for it in batch if it not in ruled_out)

    def matches_in(self, name: str, pattern: "regex.Pattern[str]") -> Iterator[str]:
        fs, path = self.context.root.fs, self.context.workspace.folder / name
        try:
            if not ((stamp := fs.stamp(path)) and stamp.size):  # A pipe would hang.
                return
            with fs.open(path) as file:
                encoding = encoding_of(start := file.read(8192))
                if "\0" in start.decode(encoding, "replace"):
                    self.skipped[_BINARY].append(name)
                    return
                file.seek(0)
                with io.TextIOWrapper(file, encoding, "replace", newline="\n") as text:
                    yield from self.matches(name, text, pattern)
        except TimeoutError:
            raise
        except OSError:
            self.skipped[_UNOPENED].append(name)

    def report(self, lines: list[str]) -> str:
        more = [f"(Only the first {_MOST_MATCHES} are shown.)"] * (len(lines) > _MOST_MATCHES)
        if lines:  # The tools' descriptions say that much.
            self.skipped.pop(_IGNORED, None)
        for reason, each in self.skipped.items():
            if names := list(dict.fromkeys(each)):
                rest = f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
                more.append(f"({reason}: {', '.join(names[:_MOST_NAMED])}{rest})")
        return "\n".join([*(lines[:_MOST_MATCHES] or ["(no matches)"]), *more, *self.notes])

    def _fits(self, pattern: FilePattern, above: str, name: str) -> bool:
        """A model may write the pattern from the workspace's top, or from the folder it named."""
        self.seconds_left()
        return pattern.matches(name, above)

    def matches(self, name: str, text: IO[str], pattern: "regex.Pattern[str]") -> Iterator[str]:
        for first, piece in self._pieces(name, text, at_once=spans_lines(pattern.pattern)):
            if "\ufffd" in piece and not pattern.pattern.isascii():
                self.skipped[_NOT_UTF_8].append(name)
            at, number = 0, first
            while at <= len(piece):
                seconds = min(self.seconds_left(), _MATCH_SECONDS)
                if not (found := pattern.search(piece, at, timeout=seconds, concurrent=True)):
                    break
                number += piece.count("\n", at, found.start())
                start = piece.rfind("\n", 0, found.start()) + 1
                end = piece.find("\n", found.start()) % (len(piece) + 1)
                shown = _around(piece[start:end].rstrip(), found.start() - start)
                yield f"{name}:{number}: {shown}"
                at, number = end + 1, number + 1

    def _pieces(self, name: str, text: IO[str], *, at_once: bool) -> Iterator[tuple[int, str]]:
        """Yield each line with its number, or all at once for a pattern that spans lines."""
        if at_once:
            yield 1, text.read(_LONGEST_LINE).replace("\r\n", "\n")
            self.skipped[_CUT] += [name] * len(text.read(1))
            return
        for number, (line, size, _) in enumerate(bounded_lines(text, _LONGEST_LINE, "\n"), 1):
            if size > len(line):
                self.skipped[_CUT].append(name)
            yield number, line.rstrip("\r\n")


def _around(line: str, column: int) -> str:
    start = max(min(column - _SHOWN_OF_A_LINE // 3, len(line) - _SHOWN_OF_A_LINE), 0)
    end = start + _SHOWN_OF_A_LINE
    return f"(column {column + 1}) …" * (start > 0) + line[start:end] + "…" * (end < len(line))


def _glob(arguments: GlobArguments, context: ToolContext) -> str:
    search = _Search(context, context.workspace.resolve(arguments.path or "."))
    try:
        allowed = filter(search.allows, sorted(search.files(arguments.pattern)))
        return search.report(list(islice(allowed, _MOST_MATCHES + 1)))
    except TimeoutError:
        raise Invalid("The search took too long. Give a simpler pattern, or a path.") from None


def _prepare_grep(arguments: GrepArguments, context: ToolContext) -> Step:
    if (path := arguments.path or ".").startswith(long_output.PREFIX):
        return Step(partial(_grep_output, arguments.pattern, path, context))
    return Step(partial(_grep, arguments, context), question_to_read(context, path))


def _grep_output(pattern: str, name: str, context: ToolContext) -> str:
    search, text = _Search(context, context.workspace.folder), kept_output(context, name)
    try:
        for reading, note in readings_of(pattern):
            if found := list(
                islice(search.matches(name, io.StringIO(text), reading), _MOST_MATCHES + 1)
            ):
                return f"{search.report(found)}\n{note}".rstrip()
    except TimeoutError:
        raise Invalid("The search took too long. Give a simpler pattern.") from None
    return search.report([])


def _grep(arguments: GrepArguments, context: ToolContext) -> str:
    search = _Search(context, context.workspace.resolve(arguments.path or "."))
    found: list[str] = []
    try:
        names = search.files(arguments.glob or "")
        for pattern, note in readings_of(arguments.pattern):
            for line in search.lines(names, pattern):
                found.append(line)
                if len(found) > _MOST_MATCHES:
                    break
            if found:
                search.notes += [note] * bool(note)
                break
    except TimeoutError:
        search.notes.append("(The search took too long, and was stopped before its end.)")
    return search.report(found)


TOOLS = (
    Tool(
        "glob",
        "List the files whose paths match a pattern. Files that git ignores are left out.",
        GlobArguments,
        lambda arguments, context: Step(partial(_glob, arguments, context)),
        "pattern",
        only_reads=True,
    ),
    Tool(
        "grep",
        "Search the text of files, giving <path>:<line>: <text>. "
        "Files that git ignores are left out.",
        GrepArguments,
        _prepare_grep,
        "pattern",
        only_reads=True,
    ),
)
