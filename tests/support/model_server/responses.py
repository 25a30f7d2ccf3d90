"""OpenAI's Responses protocol: its stream, and the rules of any server that speaks it."""

from dataclasses import dataclass
from itertools import count

from .received import items_of
from .rules import Fault, plain_schema_tops
from .steps import Call
from .stream import Stream, in_two

CHAT_PARAMETERS = {"messages", "max_tokens", "max_completion_tokens", "reasoning_effort"}
ITEM_FIELDS = {
    "message": {"role", "content", "phase"},
    "reasoning": {"summary", "content", "encrypted_content"},
    "function_call": {"call_id", "name", "arguments", "namespace", "caller"},
    "function_call_output": {"call_id", "output", "name", "namespace", "caller"},
}
ID_PREFIXES = {"message": "msg", "reasoning": "rs", "function_call": "fc"}


@dataclass
class Reasoning:
    id: str
    model: str
    following: dict | None = None


def check(request, server):
    items = items_of(request.body)
    _check_parameters(request.body)
    plain_schema_tops(request)
    for at, item in enumerate(items):
        _check_shape(at, item)
    _check_outputs(items)
    for item, following in zip(items, [*items[1:], {}], strict=False):
        if item["type"] == "reasoning":
            _check_reasoning(item, following, request, server.issued)
    _check_no_reasoning_is_lost(items, server.issued)


def _check_parameters(body):
    for name in body.keys() & CHAT_PARAMETERS:
        raise Fault(f"Unsupported parameter: '{name}'.", code="unsupported_parameter")
    if "include_usage" in (body.get("stream_options") or {}):
        raise Fault("Unknown parameter: 'stream_options.include_usage'.", code="unknown_parameter")
    if not body["input"]:
        raise Fault("Missing required parameter: 'input'.")
    if (body.get("max_output_tokens") or 16) < 16:
        raise Fault("Invalid 'max_output_tokens': integer below minimum value of 16.")
    for at, tool in enumerate(body.get("tools") or ()):
        if "name" not in tool:
            raise Fault(f"Missing required parameter: 'tools[{at}].name'.")


def _check_shape(at, item):
    kind = item["type"]
    for name in item.keys() - ITEM_FIELDS[kind] - {"type", "id", "status"}:
        raise Fault(f"Unknown parameter: 'input[{at}].{name}'.", code="unknown_parameter")
    if item.get("id") and not item["id"].startswith(prefix := ID_PREFIXES.get(kind, "")):
        raise Fault(f"Invalid 'input[{at}].id'. Expected an ID that begins with '{prefix}'.")
    if len(item.get("call_id", "")) > 64:
        raise Fault(f"Invalid 'input[{at}].call_id': string too long.")
    if kind == "reasoning" and "summary" not in item:
        raise Fault(f"Missing required parameter: 'input[{at}].summary'.")
    if kind == "message" and isinstance(item["content"], list):
        is_reply = item["role"] == "assistant"
        taken = (
            ("output_text", "refusal") if is_reply else ("input_text", "input_image", "input_file")
        )
        for part in item["content"]:
            if part["type"] not in taken:
                raise Fault(f"Invalid value: '{part['type']}'. Supported values are: {taken}.")


def _check_outputs(items):
    waiting = set()
    for item in items:
        if item["type"] == "function_call":
            waiting.add(item["call_id"])
        elif item["type"] == "function_call_output":
            if (call_id := item["call_id"]) not in waiting:
                raise Fault(f"No tool call found for function call output with call_id {call_id}.")
            waiting.remove(call_id)
    if waiting:
        raise Fault(f"No tool output found for function call {min(waiting)}.")


def _check_reasoning(item, following, request, issued):
    name, content = item.get("id"), item.get("encrypted_content")
    if content:
        known = issued.reasoning.get(content)
        if not known or known.model != request.model or name not in (None, known.id):
            raise Fault(
                f"The encrypted content for item {name} could not be verified.",
                code="invalid_encrypted_content",
            )
    else:
        known = next((it for it in [*issued.reasoning.values()] if it.id == name), None)
        if not known or request.body.get("store") is False:
            raise Fault(
                f"Item with id '{name}' not found. Items are not persisted when `store` is set "
                "to false.",
                404,
            )
    if not known.following or not _is_replay_of(known.following, following):
        raise Fault(
            f"Item '{known.id}' of type 'reasoning' was provided without its required "
            "following item."
        )


def _is_replay_of(sent, item):
    same = all(item.get(key) == sent.get(key) for key in ("type", "role", "call_id"))
    return same and item.get("id") in (None, sent["id"])


def _check_no_reasoning_is_lost(items, issued):
    """An item may outlive the reasoning before it only if it goes without its id."""
    needs = {it.following["id"]: it.id for it in [*issued.reasoning.values()] if it.following}
    for before, item in zip([{}, *items], items, strict=False):
        if item.get("id") in needs and before.get("type") != "reasoning":
            raise Fault(
                f"Item '{item['id']}' of type '{item['type']}' was provided without its required "
                f"'reasoning' item: '{needs[item['id']]}'."
            )


class ResponsesStream(Stream):
    call_id_style = "call_{token:.24}"

    def __init__(self, request, server, steps):
        super().__init__(request, server, steps)
        self.id = f"resp_{self.issued.token()}"
        self.sequence = count()
        self.output, self.item, self.written, self.reasoning = [], None, "", None
        asked = (request.body.get("reasoning") or {}).get("summary")
        self.summarises = server.family is None or bool(asked)

    def begin(self):
        yield self._response("created", "in_progress")
        yield self._response("in_progress", "in_progress")

    def notice(self, raw_event):
        self.begun |= raw_event.get("type") == "response.created"

    def text(self, text):
        if not self._is_in("message"):
            has_calls = any(isinstance(it, Call) for it in self.steps)
            phase = "commentary" if has_calls else "final_answer"
            yield from self._open(
                "message", role="assistant", phase=phase, content=[], status="in_progress"
            )
            yield self._about_item("content_part.added", content_index=0, part=_output_text(""))
        self.written += text
        yield self._about_item("output_text.delta", content_index=0, delta=text, logprobs=[])

    def think(self, text):
        if not self._is_in("reasoning"):
            # What is sent at first cannot be replayed: only the `done` event has it whole.
            yield from self._open("reasoning", summary=[], encrypted_content="gAAAAA")
        if self.summarises and text:
            if not self.written:
                yield self._about_summary("part.added", part=_summary_text(""))
            self.written += text
            yield self._about_summary("text.delta", delta=text)

    def call(self, step, call_id):
        yield from self._open(
            "function_call", call_id=call_id, name=step.name, arguments="", status="in_progress"
        )
        for piece in in_two(step.arguments):
            yield self._about_item("function_call_arguments.delta", delta=piece)
        whole = {"name": step.name, "arguments": step.arguments}
        yield self._about_item("function_call_arguments.done", **whole)
        self.item |= whole | {"status": "completed"}
        yield from self._close()

    def finish(self, step):
        reason = step.reason or ("max_output_tokens" if step.at_limit else None)
        status = "incomplete" if reason else "completed"
        yield from self._close(status)
        usage = {
            "input_tokens": step.input,
            "input_tokens_details": {
                "cached_tokens": step.cached,
                "cache_write_tokens": step.cache_write,
            },
            "output_tokens": step.output,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": step.input + step.output,
        }
        yield self._response(
            status, status, usage=usage, incomplete_details=reason and {"reason": reason}
        )

    def _is_in(self, kind):
        return self.item and self.item["type"] == kind

    def _open(self, kind, **fields):
        yield from self._close()
        self.item = {"type": kind, "id": f"{ID_PREFIXES[kind]}_{self.issued.token()}", **fields}
        self.written = ""
        if self.reasoning:
            self.reasoning.following, self.reasoning = self.item, None
        yield self._event("output_item.added", output_index=len(self.output), item={**self.item})

    def _close(self, status="completed"):
        if self._is_in("message"):
            part = _output_text(self.written)
            yield self._about_item(
                "output_text.done", content_index=0, text=self.written, logprobs=[]
            )
            yield self._about_item("content_part.done", content_index=0, part=part)
            self.item |= {"content": [part], "status": status}
        elif self._is_in("reasoning"):
            yield from self._seal_reasoning()
        if self.item:
            yield self._event("output_item.done", output_index=len(self.output), item=self.item)
            self.output.append(self.item)
            self.item = None

    def _seal_reasoning(self):
        if self.written:
            self.item["summary"] = [part := _summary_text(self.written)]
            yield self._about_summary("text.done", text=self.written)
            yield self._about_summary("part.done", part=part)
        self.item["encrypted_content"] += self.issued.signature()
        self.reasoning = Reasoning(self.item["id"], self.request.model)
        self.issued.reasoning[self.item["encrypted_content"]] = self.reasoning

    def _response(self, name, status, **fields):
        response = {"id": self.id, "object": "response", "created_at": 0, "status": status}
        response |= {"model": self.request.model, "output": [*self.output], "error": None}
        return self._event(name, response=response | {"usage": None} | fields)

    def _about_summary(self, name, **fields):
        return self._about_item(f"reasoning_summary_{name}", summary_index=0, **fields)

    def _about_item(self, event, /, **fields):
        return self._event(event, item_id=self.item["id"], output_index=len(self.output), **fields)

    def _event(self, event, /, **fields):
        return {"type": f"response.{event}", "sequence_number": next(self.sequence), **fields}


def _output_text(text):
    return {"type": "output_text", "text": text, "annotations": []}


def _summary_text(text):
    return {"type": "summary_text", "text": text}
