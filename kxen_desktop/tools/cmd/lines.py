"""This module turns a command's lines into batch files that act as if typed at the prompt."""

import re
from collections.abc import Iterable

from kxen_desktop.store.base.errors import Invalid

FOLDER = "KXEN_BATCH"  # The variable that says where the files are.
FIRST = "lines.bat"

# A file, since setting a variable may clear the error level that the next line tests.
_FAILURES = f'"%{FOLDER}%\\failures"'
_PLAIN_TEXT = re.compile(r'\^.|"[^"\n]*"', re.DOTALL)
_COMMENT = re.compile(r"[\s@]*(rem(\s|$)|::)", re.IGNORECASE)
_OPENS_BLOCK = re.compile(r"(^|[&|])[\s@]*(\(|(if|for)\s)", re.IGNORECASE)
_LABEL = re.compile(r"\s*:\w")
_LEAVES_BATCH = re.compile(
    rf"({_PLAIN_TEXT.pattern}|\becho\b(?:{_PLAIN_TEXT.pattern}|[^&|)\n])*)|\bexit\s*/b\b",
    re.IGNORECASE,
)
_ASSIGNED = re.compile(r'\bset\s+(?:/[ap]\s+)?"?([^\s="]+)\s*=', re.IGNORECASE)
_COMPUTED = ("CD", "DATE", "TIME", "RANDOM", "ERRORLEVEL", "CMDEXTVERSION", "CMDCMDLINE")


def statements(text: str) -> list[str]:
    """Return a statement for each line, block in brackets, or run of lines that end in ^.

    Raises Invalid where text that was meant as data would be run as commands.
    """
    found: list[str] = []
    depth, is_open = 0, False
    lines = re.split(r"(?<!\^)\n", re.sub(r"\r\n?", "\n", text).strip())
    for number, line in enumerate(lines, 1):
        if not line.strip() or _COMMENT.match(line):
            continue
        syntax = _PLAIN_TEXT.sub("_", line)
        if len(lines) > 1 and (
            ('"' in syntax and number < len(lines)) or "<<" in syntax or _LABEL.match(syntax)
        ):
            raise Invalid(
                "Nothing was run: a cmd.exe command cannot have quotes that span lines, "
                "here-documents or labels. Write the text or the script to a file, and use that."
            )
        found.append(f"{found.pop()}\n{line}" if is_open else line)
        if is_open or _OPENS_BLOCK.search(syntax):
            depth = max(depth + syntax.count("(") - syntax.count(")"), 0)
        is_open = depth > 0
    if is_open and len(lines) > 1:
        raise Invalid("Nothing was run: a bracket is not closed. Write ^( for a plain one.")
    return found


def batch_files(steps: list[str], defined: Iterable[str]) -> tuple[dict[str, str], dict[str, str]]:
    """Return the files by name, and the variables that they need.

    The status is the first failure's.

    Each step has a file of its own. In a shared one, a program that is itself a batch file, such
    as npm, would never return to the next line.
    """
    names = {*defined, *_COMPUTED, *_ASSIGNED.findall("\n".join(steps))}
    known = "|".join(map(re.escape, names))
    percent = re.compile(rf"(%(?:{known})(?::[^%\n]*)?%)|%", re.IGNORECASE)
    files: dict[str, str] = {}
    variables: dict[str, str] = {}

    def by_variable(found: re.Match[str]) -> str:
        name = f"KXEN_TEXT_{len(variables)}"
        variables[name] = found[0]
        return f"%{name}%"

    first = ["@echo off"]
    for number, step in enumerate(steps):
        # `exit /b` would leave only its own file.
        text = _LEAVES_BATCH.sub(lambda it: it[1] or "exit", step)
        # A batch file drops each % that is no variable's, as in `for %i` or `--format=%h`.
        text = percent.sub(lambda it: it[1] or "%%", text)
        # It is read in the console's code page, whereas variables hold any text.
        text = re.sub(r"[^\x00-\x7f]+", by_variable, text)
        files[f"{number}.bat"] = text + "\n"
        first += [
            f'@call "%{FOLDER}%\\{number}.bat"',
            f'@if not "%errorlevel%"=="0" echo %errorlevel% >>{_FAILURES}',
        ]
    last = [f"@if not exist {_FAILURES} exit 0", f"@set /p KXEN_STATUS=<{_FAILURES}"]
    files[FIRST] = "\n".join([*first, *last, "@exit %KXEN_STATUS%\n"])
    return files, variables
