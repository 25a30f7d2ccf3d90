"""A report tells the model which of a file's errors its change has brought."""

from collections import Counter
from dataclasses import dataclass

from kxen_desktop.tools.lsp.client import CodeError

_MOST_NEW, _MOST_OLDER, _LONGEST_MESSAGE = 10, 3, 300


@dataclass
class FileCheck:
    """A FileCheck holds errors that the server's thread fills in.

    They are None until the server has answered.
    """

    name: str
    text_before: str
    text: str
    errors_before: list[CodeError] | None = None
    errors: list[CodeError] | None = None

    def report(self, server: str) -> str:
        """A server that is still loading may find nothing, so no file is ever called correct."""
        before, errors = self.errors_before, self.errors
        if errors is None:
            return f"({server} gave no answer in time, so this change is not checked.)"
        new = self._new(errors, before or [])
        older = len(errors) - len(new)
        if not new:
            # A change of another file may have brought these, and the model not have seen them.
            heading = f"{server} finds no new error, but {older} older:"
            return "\n".join([heading, *self._rows(errors, _MOST_OLDER)]) if older else ""
        kind = "error(s), which may be older than" if before is None else "new error(s) after"
        lines = [f"{server} finds {len(new)} {kind} this change:", *self._rows(new, _MOST_NEW)]
        lines += [f"({older} older error(s) are not listed.)"] * bool(older)
        return "\n".join(lines)

    def _rows(self, errors: list[CodeError], most: int) -> list[str]:
        rows = [
            f"{self.name}:{it.line}:{it.column}: {' '.join(it.message.split())[:_LONGEST_MESSAGE]}"
            for it in errors[:most]
        ]
        return rows + [f"(and {len(errors) - most} more)"] * (len(errors) > most)

    def _new(self, errors: list[CodeError], before: list[CodeError]) -> list[CodeError]:
        """Return the new errors.

        Lines move, so an error is known by its words, and first by those of its line too.
        """
        lines_before, lines = self.text_before.split("\n"), self.text.split("\n")
        unchanged = Counter((it.message, _line_of(it, lines_before)) for it in before)
        unmatched, new = list[CodeError](), list[CodeError]()
        for error in sorted(errors):
            if unchanged[key := (error.message, _line_of(error, lines))]:
                unchanged[key] -= 1
            else:
                unmatched.append(error)
        reworded = Counter(message for message, _ in unchanged.elements())
        for error in unmatched:
            reworded[error.message] -= 1
            new += [error] * (reworded[error.message] < 0)
        return new


def _line_of(error: CodeError, lines: list[str]) -> str:
    return "".join(lines[error.line - 1 : error.line]).strip()
