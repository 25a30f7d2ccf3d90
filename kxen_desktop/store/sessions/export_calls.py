"""This module writes tool calls and approvals as Markdown. Whatever they quote is code."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from kxen_desktop.language import tr
from kxen_desktop.store.sessions.inert_markdown import code_span, fenced
from kxen_desktop.store.sessions.records import ApprovalPart, ToolCallPart
from kxen_desktop.store.sessions.results import CallStatus

_MOST_LINES, _LONGEST_LINE, _LONGEST_SPAN, _DEEPEST = 200, 2_000, 100, 6
_SUBJECTS = ("command", "cmd", "pattern", "query", "url", "path", "file_path", "filePath")
_LINE_ANCHOR = re.compile(r"^ *\d+(?:#[0-9a-f]{4}(?:  |$)|[→\t])", re.MULTILINE)
_HASH = re.compile(r"(?<=\d)#[0-9a-f]{4}\b")
_COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")


def call_markdown(call: ToolCallPart) -> str:
    name, output = call.name.lower(), call.result.text
    arguments = _unpacked(call.arguments)
    rest = dict(arguments) if isinstance(arguments, dict) else {"input": arguments}
    key = next((it for it in (*_SUBJECTS, "input") if _is_short_text(rest.get(it))), "")
    subject = str(rest.pop(key)) if key else ""
    language, suffix = "", re.sub(r"\W", "", PurePosixPath(subject).suffix)
    if name == "read" and call.status is CallStatus.OK:
        output, language = _LINE_ANCHOR.sub("", output), suffix or "text"
    elif name == "edit" and call.status is CallStatus.OK and "\n@@" in output:
        rest, output, language = {}, output.partition("\n")[2], "diff"  # It says all that they do.
    elif name == "edit":
        output = _HASH.sub("", output)
        rest = {key: _without_anchors(it) for key, it in rest.items()}
    heading = " ".join(filter(None, [_tool(call), code_span(subject), _status(call)]))
    blocks = [heading, *_arguments(rest, suffix if name == "write" else "")]
    if output.strip() and call.status not in (CallStatus.NOT_RUN, CallStatus.DENIED):
        blocks += [tr("Output:")] * (len(blocks) > 1)
        blocks.append(_code(output, language) if language else _output(output))
    return "\n\n".join(blocks)


def approval_markdown(part: ApprovalPart) -> str:
    verdict = {
        "allow": tr("Allowed"),
        "rule_allow": tr("Allowed by a rule"),
        "deny": tr("Denied"),
        "timeout": tr("Not answered in time"),
        "cancel": tr("Cancelled"),
    }.get(part.decision, code_span(part.decision))
    if "\n" in part.command.strip():
        return f"**{verdict}**\n\n{_code(part.command)}"
    return f"**{verdict}** {code_span(part.command)}"


def _tool(call: ToolCallPart) -> str:
    return f"**{tr('Tool')}** {code_span(call.name)}"


def _status(call: ToolCallPart) -> str:
    words = {
        CallStatus.FAILED: tr("(stopped)") if call.result.was_stopped else tr("(failed)"),
        CallStatus.DENIED: tr("(denied)"),
        CallStatus.UNKNOWN: tr("(outcome UNKNOWN)"),
        CallStatus.NOT_RUN: tr("(not run)"),
    }
    return words.get(call.status, "")


def _arguments(arguments: dict[str, object], language: str) -> Iterator[str]:
    """Yield a list of the short ones, and then a block for each of the others."""
    named = [(name, text) for key, it in arguments.items() for name, text in _leaves(key, it)]
    if short := [(name, text) for name, text in named if _is_short_text(text)]:
        yield "\n".join(f"- {_label(name)}: {code_span(text)}" for name, text in short)
    for name, text in named:
        if text.strip() and not _is_short_text(text):
            yield f"{_label(name)}:\n\n{_code(text, language)}"


def _label(name: str) -> str:
    return name if re.fullmatch(r"[^\W_][\w.]*", name) else code_span(name)


def _leaves(name: str, value: object, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Yield each value under a dotted name, so that no text has to be escaped."""
    if isinstance(value, dict | list) and value and depth < _DEEPEST:
        if isinstance(value, list) and all(map(_is_short_text, value)):
            yield name, ", ".join(value)
            return
        for key, it in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _leaves(f"{name}.{key}" if name else str(key), it, depth + 1)
    else:
        yield name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _output(text: str) -> str:
    value = _unpacked(text)
    if not isinstance(value, dict | list):
        return _code(text)
    laid_out = json.dumps(value, ensure_ascii=False, indent=2)
    if "\\" not in laid_out:
        return _code(laid_out, "json")
    return _code("\n".join(f"{name}: {it}" for name, it in _leaves("", value)))


def _code(text: str, language: str = "") -> str:
    """Fence the text. Of a long one, the start and the end are kept."""
    plain = _COLOUR.sub("", text).replace("\r\n", "\n").strip("\n")
    lines = [it.rstrip("\r").rpartition("\r")[2] for it in plain.split("\n")]
    if (surplus := len(lines) - _MOST_LINES) > 1:
        lines[_MOST_LINES // 2 : -_MOST_LINES // 2] = [
            tr("… {count} lines left out …", count=surplus)
        ]
    shown = (it[:_LONGEST_LINE] + "…" * (len(it) > _LONGEST_LINE) for it in lines)
    return fenced("\n".join(shown), language).rstrip("\n")


def _without_anchors(value: object) -> object:
    if not isinstance(value, list):
        return value
    return [
        {"line": _HASH.sub("", str(it["anchor"])), **{k: v for k, v in it.items() if k != "anchor"}}
        if isinstance(it, dict) and "anchor" in it
        else it
        for it in value
    ]


def _unpacked(value: object) -> object:
    """Return the JSON that a text holds, or else the value itself."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            found = json.loads(value)
            json.dumps(found, ensure_ascii=False).encode()  # Half a surrogate pair is refused.
            return found
    return value


def _is_short_text(value: object) -> bool:
    return isinstance(value, str) and 0 < len(value.strip()) <= _LONGEST_SPAN and "\n" not in value
