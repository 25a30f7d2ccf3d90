"""This module says what came of a tool call: in a few words for its line, and in full below it."""

import json
import re
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from PySide6.QtCore import QCoreApplication

from kxen_desktop.engine.workspace.patches import parse_patch
from kxen_desktop.providers.loose_json import pick_count, pick_text
from kxen_desktop.store.sessions.records import ToolCallPart
from kxen_desktop.store.sessions.results import CallStatus
from kxen_desktop.tools.diffs import diff_of
from kxen_desktop.ui import display
from kxen_desktop.ui.file_links import address_of, with_file_links
from kxen_desktop.ui.theme.tokens import Tone
from kxen_desktop.ui.transcript.highlight import as_html, highlighted, language_of

translate = QCoreApplication.translate

COMMANDS = ("exec", "bash", "shell", "shell_command", "exec_command")  # All but one are imported.
_FAILURE_LINES, _ASIDE_CHARACTERS = 10, 44
_LONGEST_DIFF = 5_900  # The tool cuts a longer one, so its counts are lower bounds.
_NUMBERED = re.compile(r"^ *(\d+)(?:#[0-9a-f]{4}(?:  |$)|[→\t])(.*)", re.MULTILINE)
_EXIT = re.compile(r"exit (-?\d+)[^\n]*\n?")

Cut = Callable[[str], str]


class Verdict(NamedTuple):
    text: str
    tone: Tone = "muted"
    has_failed: bool = False


def verdict_of(call: ToolCallPart) -> Verdict:
    result, name = call.result, call.name.lower()
    if result.was_stopped:
        return Verdict(translate("Transcript", "Stopped"))
    if result.status is CallStatus.UNKNOWN:
        return Verdict(translate("Transcript", "UNKNOWN"), "warning")
    if result.status in (CallStatus.NOT_RUN, CallStatus.DENIED):
        return Verdict(translate("Transcript", "Not run"))
    if result.status is CallStatus.FAILED:
        return Verdict(translate("Transcript", "Failed"), "danger", has_failed=True)
    if name in COMMANDS and (status := _EXIT.match(result.text)) and status[1] != "0":
        text = translate("Transcript", "exit {status}").format(status=status[1])
        return Verdict(text, "warning", has_failed=True)
    return Verdict(display.one_line(_gist(call, name, result.text), _ASIDE_CHARACTERS))


def file_of(call: ToolCallPart) -> str:
    """Return the address of the file and line that a call is about, or nothing."""
    if call.name.lower() not in ("read", "edit", "write") or not (path := _path(call)):
        return ""
    lines = (it for hunk in parse_patch(_diff(call)).hunks for it in hunk.lines if it.kind == "+")
    is_placed = "\n@@" in call.output
    first = next((it.new for it in lines if is_placed), pick_count(call.args, "offset"))
    return address_of(path, first)


def failure_html(call: ToolCallPart, cut: Cut) -> str:
    """Return the end of a failed call's output, where the cause usually is."""
    lines = _printed(call).rstrip().split("\n")
    shown = ["…"] * (len(lines) > _FAILURE_LINES) + lines[-_FAILURE_LINES:]
    return _linked(cut("\n".join(it[:400] for it in shown)))


def details_html(call: ToolCallPart, cut: Cut) -> str:
    name, output = call.name.lower(), cut(call.output.rstrip())
    if call.status is CallStatus.OK:
        if name == "edit" and (diff := _diff(call)):
            return highlighted(cut(diff), "diff")
        if name == "read" and (numbered := _NUMBERED.findall(output)):
            return _code(call, numbered) + as_html(_rest_of(output))
        if name == "write" and (content := pick_text(call.args, "content")):
            lines = cut(content).removesuffix("\n").split("\n")
            return _code(call, [*zip(map(str, count(1)), lines, strict=False)])
    shown = _linked(output or translate("Transcript", "(no output)"))
    return f"{input_html(call, cut)}<br><br>{_heading(translate('Transcript', 'Output'))}{shown}"


def input_html(call: ToolCallPart, cut: Cut) -> str:
    arguments = call.arguments
    if isinstance(arguments, dict):  # Text is shown as text, not as an escaped string.
        arguments = "\n".join(
            f"{name}: {it if isinstance(it, str) else as_json(it)}"
            for name, it in arguments.items()
        )
    text = arguments if isinstance(arguments, str) else as_json(arguments, 2)
    return _heading(translate("Transcript", "Input")) + as_html(cut(text))


def as_json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)


def _gist(call: ToolCallPart, name: str, text: str) -> str:
    if name in COMMANDS:
        return _printed(call).rstrip()[-400:].rpartition("\n")[2].rpartition("\r")[2].strip("=- ")
    if name == "edit" and (diff := _diff(call)):
        kinds = [it.kind for hunk in parse_patch(diff).hunks for it in hunk.lines]
        return "≥ " * (len(text) > _LONGEST_DIFF) + display.line_counts(
            kinds.count("+"), kinds.count("-")
        )
    if name in ("grep", "glob"):
        found = sum(bool(it) and not it.startswith("(") for it in text.split("\n"))
        amount = display.at_least(found, "\n(Only the first" in text)  # English
        if name == "glob":
            words = translate("Transcript", "1 file"), translate("Transcript", "{count} files")
        else:
            words = translate("Transcript", "1 match"), translate("Transcript", "{count} matches")
        return words[found != 1].format(count=amount)
    if name in ("read", "write"):
        written = pick_text(call.args, "content").splitlines()
        if lines := len(written if name == "write" else _NUMBERED.findall(text)):
            words = translate("Transcript", "1 line"), translate("Transcript", "{count} lines")
            return words[lines != 1].format(count=display.count(lines))
    return ""


def _printed(call: ToolCallPart) -> str:
    text = call.result.text
    return text[status.end() :] if (status := _EXIT.match(text)) else text


def _path(call: ToolCallPart) -> str:
    names = (pick_text(call.args, it) for it in ("path", "file_path", "filePath"))
    return next(filter(None, names), "")


def _diff(call: ToolCallPart) -> str:
    if call.name.lower() != "edit":
        return ""
    if "\n@@" in call.output:
        return call.output.partition("\n")[2]
    old, new = (pick_text(call.args, it) for it in ("old_string", "new_string"))
    return diff_of(old, new) if old and call.name != "edit" else ""  # Ours withholds a secret's.


def _code(call: ToolCallPart, numbered: list[tuple[str, str]]) -> str:
    language = language_of(_path(call).replace("\\", "/").rpartition("/")[2])
    width = len(numbered[-1][0])
    lines = highlighted("\n".join(it for _, it in numbered), language).split("<br>")
    return "<br>".join(
        f'<span class="comment">{number:>{width}}  </span>{line}'
        for (number, _), line in zip(numbered, lines, strict=False)
    )


def _rest_of(output: str) -> str:
    return "".join(f"\n{it}" for it in output.split("\n") if it and not _NUMBERED.match(it))


def _linked(text: str) -> str:
    return "<br>".join(
        map(with_file_links, text.replace("\r\n", "\n").replace("\0", "\ufffd").split("\n"))
    )


def _heading(text: str) -> str:
    return f'<span class="comment">{as_html(text)}</span><br>'
