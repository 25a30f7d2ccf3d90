"""Transcripts in the shapes that Claude Code and Codex write."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.importing.importer import Importer
from kxen_desktop.engine.importing.survey import survey

# Other projects' test files, which this repository does not hold. docs/testing.md lists them.
REAL = Path(
    os.environ.get("KXEN_TEST_TRANSCRIPTS") or Path(__file__).parents[3] / "shared/samples/foreign"
)
START = 1_760_000_000_000


def run_import(root, tool, path, cancel=None, **options):
    files = survey(root, tool, path, lambda: None).files
    return Importer(root, files, cancel or CancelToken()).run(files, **options)


class Written:
    def __init__(self, start):
        self.records, self.at = [], start

    def add(self, **record):
        self.at += 1000
        when = datetime.fromtimestamp(self.at / 1000, UTC).isoformat().replace("+00:00", "Z")
        self.records.append({"timestamp": when, **record})
        return self

    def data(self):
        return "".join(json.dumps(it) + "\n" for it in self.records).encode()

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.data())
        return path


class Claude(Written):
    """Each record follows the one before, unless `after` names another."""

    def __init__(self, name="a", cwd="/work/shop", start=START):
        super().__init__(start)
        self.name, self.cwd, self.last = name, str(cwd), None

    def line(self, kind, uuid=None, after="", **fields):
        parent, self.last = (
            self.last if after == "" else after,
            uuid or f"{self.name}{len(self.records)}",
        )
        return self.add(
            type=kind,
            uuid=self.last,
            parentUuid=parent,
            sessionId=self.name,
            cwd=self.cwd,
            **fields,
        )

    def user(self, content, uuid=None, after="", **fields):
        return self.line(
            "user", uuid, after, message={"role": "user", "content": content}, **fields
        )

    def reply(self, block, response=None, output=5, uuid=None, after="", **fields):
        usage = {
            "input_tokens": 10,
            "cache_read_input_tokens": 60,
            "cache_creation_input_tokens": 30,
            "output_tokens": output,
        }
        message = {
            "id": response or f"msg_{self.name}{len(self.records)}",
            "model": "claude-test",
            "content": [{"type": "text", "text": block} if isinstance(block, str) else block],
            "usage": usage,
        }
        return self.line("assistant", uuid, after, message=message, **fields)

    def call(self, call_id, response=None, arguments=None, **options):
        block = {
            "type": "tool_use",
            "id": call_id,
            "name": "Bash",
            "input": arguments or {"command": call_id},
        }
        return self.reply(block, response, **options)

    def result(self, call_id, content, failed=False, **options):
        block = {
            "type": "tool_result",
            "tool_use_id": call_id,
            "content": content,
            "is_error": failed,
        }
        return self.user([block], **options)


class Codex(Written):
    def __init__(self, name="a", cwd="/work/shop", start=START, **meta):
        super().__init__(start)
        self.total = [0, 0]
        self.add(type="session_meta", payload={"id": name, "cwd": str(cwd), **meta})
        self.add(type="turn_context", payload={"model": "gpt-test"})

    def item(self, kind, **fields):
        return self.add(type="response_item", payload={"type": kind, **fields})

    def event(self, kind, **fields):
        return self.add(type="event_msg", payload={"type": kind, **fields})

    def user(self, text):
        self.item("message", role="user", content=[{"type": "input_text", "text": text}])
        return self.event("user_message", message=text)

    def reply(self, text):
        self.event("agent_message", message=text)
        return self.item(
            "message", role="assistant", content=[{"type": "output_text", "text": text}]
        )

    def count(self, tokens_in=100, tokens_out=5):
        """Written twice, as it often is."""
        self.total = [self.total[0] + tokens_in, self.total[1] + tokens_out]
        info = {
            f"{name}_token_usage": {"input_tokens": it[0], "output_tokens": it[1]}
            for name, it in (("total", self.total), ("last", (tokens_in, tokens_out)))
        }
        return self.event("token_count", info=info).event("token_count", info=info)

    def turn(self, text):
        return self.user(text).reply(text.upper()).count()
