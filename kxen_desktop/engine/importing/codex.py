"""This module reads Codex's transcripts.

Each is one sequence, in which text comes both as an item and as an event.
"""

import json
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from kxen_desktop.engine.importing.codex_usage import CallCounter
from kxen_desktop.engine.importing.records import DAMAGE, Json, milliseconds
from kxen_desktop.engine.importing.spool import digest
from kxen_desktop.engine.importing.transcript import ImportedEntry, Transcript, as_title
from kxen_desktop.providers.loose_json import pick, pick_count, pick_list, pick_text
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_read import parse_value
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.sessions.endings import Ending, Outcome
from kxen_desktop.store.sessions.records import Role

_INJECTED = re.compile(r"\s*(<[a-z_]+>|</?image\b|# AGENTS\.md)")
# The rest of what Codex injects is about its own tools and sandbox.
_ABOUT_THE_WORK = re.compile(r"\s*<(skill|user_shell_command|user_action|subagent_notification)>")
_PDF_URL = "data:application/pdf;base64,"
_DATA_URL = re.compile(r"data:(image/[\w.+-]+);base64,")
_NO_RESULT = "(Codex keeps no result of this call)"  # English


class CodexReader:
    def __init__(self, transcript: Transcript, family_of: Callable[[str], str] = str) -> None:
        """`family_of` gives the thread that a thread was first forked from."""
        self._transcript = transcript
        self._family_of = family_of
        self._family = ""
        self._counter = CallCounter(transcript)
        self._model = ModelRef(provider="openai", model="")
        self._own_from = 0
        self._turn = ""  # A digest of the family and the latest prompt.
        self._has_envelopes = self._may_lack_event = False
        self._keys: Counter[str] = Counter()
        self._round: ImportedEntry | None = None  # The response that is still taking items.
        self._offered: list[Any] = []  # A user item, until an event shows that it was typed.
        self._prompt: tuple[str, str] = ("", "")  # The event that gave it, and its text.
        self._shown: list[str] | None = []  # The turn's answers, unless an item has one.

    def take(self, record: Json) -> None:
        transcript, kind = self._transcript, pick_text(record, "type")
        payload = record.get("payload", record)  # The earliest files have no envelope.
        transcript.note_time(milliseconds(record.get("timestamp")))
        self._counter.is_inherited = pick_count(record, "ordinal") < self._own_from
        self._has_envelopes |= payload is not record
        if record is DAMAGE:
            self._may_lack_event = True
        elif kind == "session_meta" or (not kind and {"id", "timestamp"} <= record.keys()):
            self._take_meta(payload)
        elif kind == "turn_context":
            transcript.directory = transcript.directory or pick_text(payload, "cwd")
            self._set_model(model=pick_text(payload, "model"))
        elif kind == "event_msg":
            self._take_event(payload, pick_text(payload, "type"))
        elif kind == "token_usage_record":
            self._counter.take_record(payload, self._model)
        elif kind == "compacted":
            self.end_turn()
            summary = pick_text(payload, "message")
            transcript.tip = transcript.add_summary(self._key(summary), transcript.tip, summary)
        elif kind == "response_item" or (payload is record and transcript.is_recognised):
            self._take_item(payload, pick_text(payload, "type"))
        transcript.is_recognised |= kind in ("response_item", "event_msg")

    def finish(self) -> bool:
        """Make the transcript ready for use, and say whether more records may follow."""
        if is_waiting := bool(self._shown or (self._offered and not self._has_envelopes)):
            self.end_turn()  # A later record could have changed what this makes of them.
        return not is_waiting

    def end_turn(self) -> None:
        if not self._has_envelopes:
            self._accept_offered()
        for text in self._shown or ():
            self._transcript.add_text(self._response(text), text)
        self._round, self._shown = None, []

    def _take_meta(self, payload: Any) -> None:
        transcript, source = self._transcript, pick(payload, "source", "subagent")
        if not transcript.id:
            transcript.is_recognised, transcript.id = True, pick_text(payload, "id")
            transcript.directory = pick_text(payload, "cwd")
            transcript.is_sub_agent = source is not None
            transcript.started_by = pick_text(source, "thread_spawn", "parent_thread_id")
            transcript.forked_from = pick_text(payload, "forked_from_id")
            self._own_from = pick_count(payload, "subagent_history_start_ordinal")
            self._set_model(provider=pick_text(payload, "model_provider"))
            if base := pick_text(payload, "history_base", "thread_id"):
                transcript.base = base, pick_count(payload, "history_base", "end_ordinal_exclusive")
        if not transcript.entries:  # A fork's copy begins with the metas of its ancestors.
            above = pick_text(payload, "forked_from_id") or pick_text(
                source, "thread_spawn", "parent_thread_id"
            )
            self._family = self._counter.turn = self._family_of(above or pick_text(payload, "id"))

    def _take_event(self, event: Any, kind: str) -> None:
        transcript, item = self._transcript, pick(event, "item")
        if kind == "user_message":
            images = [{"image_url": it} for it in pick_list(event, "images")]
            self._take_prompt(kind, pick_text(event, "message"), images)
        elif kind == "item_completed" and pick(item, "type") == "UserMessage":
            self._take_prompt(kind, _text_in(pick(item, "content")), pick_list(item, "content"))
        elif kind == "agent_message" or pick(item, "type") == "AgentMessage":
            text = pick_text(event, "message") or _text_in(pick(item, "content"))
            if self._shown is not None and text not in self._shown:
                self._shown.append(text)
        elif kind == "item_completed" and pick(item, "type") == "Plan":
            transcript.add_context(transcript.tip, pick_text(item, "text"))
        elif kind == "token_count":
            self._counter.take_total(pick(event, "info"), self._model)
        elif kind == "thread_name_updated":
            transcript.title = as_title(pick_text(event, "thread_name"))
        elif kind == "thread_rolled_back":
            self._roll_back(pick_count(event, "num_turns"))
        elif kind in ("turn_aborted", "error") and transcript.tip:
            self._take_ending(kind, pick_text(event, "message"))
        elif kind == "task_complete" and transcript.tip:
            cause = pick_text(event, "error", "message")
            if cause and not transcript.tip.is_aside:  # An event may have said it already.
                self._take_ending("error", cause)

    def _take_ending(self, kind: str, cause: str) -> None:
        self.end_turn()
        transcript = self._transcript
        ending = Ending(Outcome.FAILED, cause) if cause else Ending(Outcome.INTERRUPTED)
        transcript.tip = transcript.add_ending(self._key(kind), transcript.tip, ending)

    def _take_item(self, item: Any, kind: str) -> None:
        transcript, call_id = self._transcript, pick_text(item, "call_id")
        role, content = pick_text(item, "role"), pick_list(item, "content")
        if kind == "message" and role == "user":
            self._offer(content)
        elif kind == "message" and role == "assistant":
            if text := _text_in(content):
                transcript.add_text(self._response(text), text)
                self._shown = None
        elif kind == "agent_message":
            self._take_mail(pick_text(item, "author"), _text_in(content))
        elif kind == "reasoning":
            if text := _text_in(content) or _text_in(pick(item, "summary")):
                transcript.add_text(self._response(text), text, "reasoning")
        elif kind.endswith("_call"):
            name = pick_text(item, "name") or kind.removesuffix("_call")
            entry = self._response(call_id or name)
            transcript.add_call(entry, call_id, name, _arguments(item))
            if not call_id:  # The provider ran it.
                transcript.add_result(call_id, _NO_RESULT)
                transcript.add_image(entry, "image/png", pick_text(item, "result"))
        elif kind.endswith("_output"):
            output, self._round = pick(item, "output") or pick(item, "tools"), None
            if caller := transcript.add_result(call_id, _output_text(output)):
                self._add_files(caller, output)

    def _take_mail(self, author: str, text: str) -> None:
        """Take what another agent says as a task in a sub-agent, and as a report in any other."""
        if self._transcript.is_sub_agent and text:
            self._take_prompt("agent_message", text, [])
        elif text:
            self._transcript.add_context(self._transcript.tip, f"[{author}]\n{text}")

    def _offer(self, content: list[Any]) -> None:
        transcript, text = self._transcript, _text_in(content)
        tip, typed = transcript.tip, self._prompt[1]
        if _ABOUT_THE_WORK.match(text):
            transcript.add_context(tip, text)
            return
        if tip and tip.role == "user" and typed and typed in text and not self._offered:
            if len(tip.pieces) == 1:  # Its event came first.
                self._add_files(tip, content)
            return
        if not transcript.directory and text.startswith("<environment_context>"):
            transcript.directory = text.partition("<cwd>")[2].partition("</cwd>")[0]
        self._offered = content

    def _accept_offered(self) -> None:
        """Take offered text as a prompt by its look, but only where its event cannot be had."""
        content, self._offered = self._offered, []
        typed = [it for it in content if not _INJECTED.match(pick_text(it, "text"))]
        if typed and (self._may_lack_event or not self._prompt[0]):
            self._take_prompt("", _text_in(typed), typed)

    def _take_prompt(self, event: str, text: str, content: list[Any]) -> None:
        transcript, offered, self._offered = self._transcript, self._offered, []
        is_latest = transcript.tip is not None and transcript.tip.role == "user"
        if is_latest and event != self._prompt[0] and text == self._prompt[1]:
            return
        self.end_turn()
        self._prompt, self._turn = (event, text), digest(self._family, text)
        transcript.add_text(entry := self._entry("user", text), text)
        has_files = any(pick(it, "image_url") or pick(it, "file_data") for it in offered)
        self._add_files(entry, offered if has_files and text in _text_in(offered) else content)

    def _roll_back(self, turns: int) -> None:
        self.end_turn()
        transcript = self._transcript
        while turns and transcript.tip:
            turns -= transcript.tip.role == "user"
            transcript.tip = transcript.tip.parent

    def _response(self, start: str) -> ImportedEntry:
        if self._offered:
            self._accept_offered()
        self._counter.turn, self._may_lack_event = self._turn, False
        self._round = self._round or self._entry("assistant", start)
        return self._round

    def _entry(self, role: Role, start: str) -> ImportedEntry:
        transcript = self._transcript
        model = self._model if role == "assistant" and self._model.model else None
        transcript.tip = transcript.add_entry(self._key(start), role, transcript.tip, model)
        return transcript.tip

    def _key(self, start: str) -> str:
        """Return an entry's key.

        Records have no ids, so an entry is known by what leads to it and how it starts.
        """
        tip = self._transcript.tip
        key = digest(tip.key if tip else self._family, start)
        self._keys[key] += 1
        return digest(key, self._keys[key])

    def _set_model(self, **names: str) -> None:
        given = {field: well_formed(name) for field, name in names.items() if name}
        self._model = self._model.model_copy(update=given)

    def _add_files(self, entry: ImportedEntry, content: Any) -> None:
        for block in content if isinstance(content, list) else ():
            url = pick_text(block, "image_url")
            if found := _DATA_URL.match(url):
                self._transcript.add_image(entry, found[1], url[found.end() :])
            elif (file := pick_text(block, "file_data")).startswith(_PDF_URL):
                name = pick_text(block, "filename")
                self._transcript.add_document(entry, name, file.removeprefix(_PDF_URL))


def _text_in(content: Any) -> str:
    blocks = content if isinstance(content, list) else [content]
    return "\n".join(filter(None, (pick_text(it, "text") for it in blocks)))


def _arguments(item: Json) -> Any:
    if isinstance(text := item.get("arguments"), str):
        with suppress(Invalid, UnicodeEncodeError):
            return parse_value(text.encode())
    given = (item.get(it) for it in ("arguments", "input", "action", "revised_prompt"))
    return next(filter(None, given), None)


def _output_text(output: Any) -> str:
    if not isinstance(output, str):
        has_images = isinstance(output, list) and any(pick(it, "image_url") for it in output)
        rest = "" if has_images or not output else json.dumps(output, ensure_ascii=False)
        return _text_in(output) or pick_text(output, "content") or rest
    with suppress(ValueError, RecursionError):
        if output.startswith('{"output"') and "metadata" in (wrapped := json.loads(output)):
            status = pick(wrapped, "metadata", "exit_code")
            return f"Exit code: {status}\n" * bool(status) + pick_text(wrapped, "output")  # English
    return output
