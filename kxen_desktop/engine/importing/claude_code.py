"""This module reads Claude Code's transcripts.

Their records name their parent, and each response has several.
"""

import re
from collections.abc import Iterator
from typing import Any

from kxen_desktop.engine.importing.claude_context import (
    add_attachment,
    add_documents,
    is_about_the_work,
    readable,
)
from kxen_desktop.engine.importing.claude_usage import PROVIDER, calls_of
from kxen_desktop.engine.importing.records import Json, milliseconds
from kxen_desktop.engine.importing.spool import digest
from kxen_desktop.engine.importing.transcript import (
    ImportedEntry,
    Transcript,
    as_title,
    model_ref,
)
from kxen_desktop.providers.loose_json import pick, pick_text
from kxen_desktop.store.sessions.endings import Ending, Outcome

_MADE_UP = "<synthetic>"
_NOT_TYPED = re.compile(
    r"\s*<(local-command-\w+|system-reminder|ide_\w+|task-notification|user-prompt-submit-hook)>"
    r".*?</\1>\s*",
    re.DOTALL,
)
_COMMAND = re.compile(r"\s*<(command-name|command-message)>")
_SHELL = re.compile(r"\s*<bash-(input|stdout|stderr)>")
_INTERRUPTION = re.compile(r"\[Request interrupted by user[^\]]*\]$")
_TITLE_FIELDS = {"custom-title": "customTitle", "ai-title": "aiTitle"}  # The first one wins.


class ClaudeReader:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._reached: dict[
            str, ImportedEntry | None
        ] = {}  # By uuid: where the conversation stands.
        self._contents: set[str] = set()
        self._responses: dict[str, ImportedEntry] = {}
        self._titles: dict[str, str] = {}
        self._last: ImportedEntry | None = None
        self._leaf_in_use = ""
        self._side_readers: dict[str, ClaudeReader] = {}  # By agent, and by each record's uuid.

    def take(self, record: Json) -> None:
        transcript, kind = self._transcript, pick_text(record, "type")
        transcript.note_time(milliseconds(record.get("timestamp")))
        if kind in ("user", "assistant") and "message" in record:
            transcript.is_recognised = True
            transcript.directory = transcript.directory or pick_text(record, "cwd")
            transcript.id = pick_text(record, "sessionId") or transcript.id  # Copies come first.
            self._count(record)
        if kind in _TITLE_FIELDS:
            self._titles[kind] = pick_text(record, _TITLE_FIELDS[kind])
        elif kind == "summary":
            transcript.titles_by_leaf[pick_text(record, "leafUuid")] = pick_text(record, "summary")
        elif kind == "last-prompt":
            self._leaf_in_use = pick_text(record, "leafUuid")
        elif record.get("isSidechain") is True:
            self._take_side(record)
        elif "uuid" in record or "message" in record:
            self._link(record, kind)
        transcript.is_recognised |= kind in ("summary", "file-history-snapshot") or (
            "sessionId" in record and bool(kind)
        )

    def finish(self) -> bool:
        """Make the transcript ready for use, and say whether more records may follow."""
        transcript = self._transcript
        own = [title for leaf, title in transcript.titles_by_leaf.items() if leaf in self._reached]
        titles = [*(self._titles.get(it, "") for it in _TITLE_FIELDS), *reversed(own)]
        transcript.title = next(filter(None, map(as_title, titles)), "")
        transcript.tip = _newest_below(self._reached.get(self._leaf_in_use) or self._last)
        transcript.is_sub_agent = bool(transcript.side_chains) and not transcript.entries
        return True

    def _count(self, record: Json) -> None:
        """Count a response's usage.

        Each of its lines repeats the usage, and the last has the true figure.
        """
        usage, model = pick(record, "message", "usage"), pick_text(record, "message", "model")
        call_id = pick_text(record, "message", "id") or pick_text(record, "uuid")
        if call_id and usage and model != _MADE_UP:
            self._transcript.calls |= calls_of(call_id, usage, model, self._transcript.at)

    def _take_side(self, record: Json) -> None:
        """Each sub-agent's records are a conversation of their own, with a reader of their own."""
        main, uuid = self._transcript, pick_text(record, "uuid")
        agent, above = pick_text(record, "agentId"), pick_text(record, "parentUuid")
        above = above or pick_text(record, "logicalParentUuid")
        reader = self._side_readers.get(agent) or self._side_readers.get(above)
        if reader is None:
            side = Transcript(main.spool, main.at, is_sub_agent=True)
            side.id, side.started_by = f"sub-agent {agent or uuid}", pick_text(record, "sessionId")
            side.directory = pick_text(record, "cwd")
            main.side_chains.append(side)
            reader = ClaudeReader(side)
        self._side_readers |= dict.fromkeys(filter(None, (agent, uuid)), reader)
        reader._transcript.note_time(main.at)
        reader._link(record, pick_text(record, "type"))

    def _link(self, record: Json, kind: str) -> None:
        uuid = pick_text(record, "uuid")
        key = digest(uuid or len(self._contents), pick(record, "message", "content"))
        if key in self._contents:  # Resuming can write earlier records again.
            return
        self._contents.add(key)
        above = pick_text(record, "parentUuid") or pick_text(record, "logicalParentUuid")
        starts_anew = not above and "parentUuid" in record and kind != "system"
        parent = None if starts_anew else self._reached.get(above, self._last)
        if kind == "assistant":
            reached = self._take_response(record, key, parent)
        elif kind == "user":
            reached = self._take_user(record, key, parent)
        elif pick_text(record, "attachment", "commandMode") == "prompt":  # Typed during a turn.
            blocks = _blocks(pick(record, "attachment", "prompt"))
            reached = self._take_prompt(blocks, key, _newest_below(parent))
        else:
            add_attachment(self._transcript, parent, record.get("attachment"))
            reached = parent
        self._reached[uuid] = reached
        if kind in ("user", "assistant"):
            self._last = reached or self._last
            self._leaf_in_use = ""

    def _take_response(
        self, record: Json, key: str, parent: ImportedEntry | None
    ) -> ImportedEntry | None:
        transcript, blocks = self._transcript, _blocks(pick(record, "message", "content"))
        response, model = (pick_text(record, "message", it) for it in ("id", "model"))
        # Only a prompt makes a branch. Other siblings come from parallel calls and retries.
        parent = _newest_below(parent)
        if record.get("isApiErrorMessage") is True:
            return transcript.add_ending(key, parent, Ending(Outcome.FAILED, _text_in(blocks)))
        if model == _MADE_UP:
            return parent
        if not response or (entry := self._responses.get(response)) is None:
            entry = transcript.add_entry(key, "assistant", parent, model_ref(PROVIDER, model))
            self._responses[response] = entry
        for block in blocks:
            kind = pick_text(block, "type")
            if kind.endswith("tool_use"):
                call_id, name = pick_text(block, "id"), pick_text(block, "name")
                transcript.add_call(entry, call_id, name, block.get("input"))
            elif kind.endswith("tool_result"):
                self._take_result(block)
            else:
                transcript.add_text(entry, pick_text(block, "thinking"), "reasoning")
                transcript.add_text(entry, pick_text(block, "text"))
        return entry

    def _take_user(
        self, record: Json, key: str, parent: ImportedEntry | None
    ) -> ImportedEntry | None:
        transcript, blocks = self._transcript, _blocks(pick(record, "message", "content"))
        if results := [it for it in blocks if it.get("type") == "tool_result"]:
            for block in results:
                self._take_result(block)
            blocks, parent = [it for it in blocks if it not in results], _newest_below(parent)
        text = _text_in(blocks)
        if record.get("isCompactSummary") is True:
            return transcript.add_summary(key, parent, text)
        if record.get("isMeta") is True:
            if parent and parent.is_command and not parent.children and len(parent.pieces) == 1:
                transcript.add_text(parent, text, "context")  # What the command stands for.
            elif is_about_the_work(text):
                transcript.add_context(parent, text)
            if parent:
                add_documents(transcript, parent, blocks)
            return parent
        if _INTERRUPTION.match(text):
            return transcript.add_ending(key, _newest_below(parent), Ending(Outcome.INTERRUPTED))
        if _COMMAND.match(text):
            entry = transcript.add_entry(key, "user", parent)
            typed = f"{_inside('command-name', text)} {_inside('command-args', text)}"
            transcript.add_text(entry, typed.strip())
            entry.is_command = True
            return entry
        if _SHELL.match(text):
            entry, command = (
                transcript.add_entry(key, "system", parent),
                _inside("bash-input", text),
            )
            output = f"{_inside('bash-stdout', text)}\n{_inside('bash-stderr', text)}".strip()
            transcript.add_text(entry, f"$ {command}" if command else output)
            return entry
        return self._take_prompt(blocks, key, parent)

    def _take_prompt(
        self, blocks: list[Json], key: str, parent: ImportedEntry | None
    ) -> ImportedEntry | None:
        transcript = self._transcript
        added = [it for block in blocks for it in _injected(pick_text(block, "text"))]
        entry = parent
        if blocks := list(filter(None, map(_typed, blocks))):
            entry = transcript.add_entry(key, "user", parent)
            transcript.add_text(entry, _text_in(blocks))
            for block in blocks:
                if block.get("type") == "document" and pick(block, "source", "type") == "text":
                    transcript.add_text(entry, pick_text(block, "source", "data"), "context")
            self._add_images(entry, blocks)
            add_documents(transcript, entry, blocks)
        for text in filter(is_about_the_work, added):
            transcript.add_context(entry, text)
        return entry

    def _take_result(self, block: Json) -> None:
        blocks, call_id = _blocks(block.get("content")), pick_text(block, "tool_use_id")
        transcript, failed = self._transcript, block.get("is_error") is True
        if entry := transcript.add_result(call_id, _text_in(blocks), failed=failed):
            self._add_images(entry, blocks)
            add_documents(transcript, entry, blocks)
            if block.get("type") != "tool_result" and not _text_in(blocks):  # The provider ran it.
                transcript.add_context(entry, readable(block.get("content")))

    def _add_images(self, entry: ImportedEntry, blocks: list[Json]) -> None:
        for block in blocks:
            source = block.get("source")
            self._transcript.add_image(
                entry, pick_text(source, "media_type"), pick_text(source, "data")
            )


def _blocks(content: Any) -> list[Json]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [it for it in content if isinstance(it, dict)] if isinstance(content, list) else []


def _text_in(blocks: list[Json]) -> str:
    return "\n\n".join(filter(None, (pick_text(it, "text") for it in blocks)))


def _typed(block: Json) -> Json | None:
    """Return a block without what the client put before it, or None if that was all."""
    if not (text := pick_text(block, "text")):
        return block
    text = text[sum(map(len, _injected(text))) :]
    return block | {"text": text} if text else None


def _injected(text: str) -> Iterator[str]:
    end = 0
    while found := _NOT_TYPED.match(text, end):
        yield found[0]
        end = found.end()


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def _newest_below(entry: ImportedEntry | None) -> ImportedEntry | None:
    while entry and entry.children:
        entry = entry.children[-1]
    return entry
