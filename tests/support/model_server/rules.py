"""Rules that several protocols or providers share. A rule takes the request and the server."""

import json
import re
from itertools import pairwise

from .received import SYSTEM_ROLES, blocks_of


class Fault(Exception):
    def __init__(self, message, status=400, code=None):
        super().__init__(message)
        self.message, self.status, self.code = message, status, code


def check_conversation(messages):
    """These are the demands of the strictest chat templates, so meeting them suits every one."""
    talk = [message for message in messages if message["role"] not in SYSTEM_ROLES]
    if not talk or talk[0]["role"] != "user" or talk[-1]["role"] == "assistant":
        raise Fault("the conversation must begin and end with the user")
    if any(a["role"] == b["role"] != "tool" for a, b in pairwise(talk)):
        raise Fault("roles must alternate")
    _check_results(talk)
    for message in talk:
        blocks = blocks_of(message.get("content"))
        empty = not blocks or any(not block.get("text", "x").strip() for block in blocks)
        if empty and not message.get("tool_calls"):
            raise Fault("content may not be empty")


def _check_results(talk):
    calls, waiting = [], []
    for message in talk:
        is_result = message["role"] == "tool"
        parts = [message] if is_result else blocks_of(message.get("content"))
        if waiting and message["role"] == "assistant":
            break
        for part in parts:
            answered = part.get("tool_call_id") or part.get("tool_use_id")
            if answered != (waiting.pop(0) if waiting else None):
                raise Fault("each call needs one result, straight after it")
        made = [it["id"] for it in message.get("tool_calls") or ()]
        made += [it["id"] for it in parts if it.get("type") == "tool_use"]
        calls += made
        waiting += made
    if waiting or len(set(calls)) != len(calls):
        raise Fault("each call needs an id of its own, and one result")


def plain_schema_tops(request, _=None):
    for name, schema in request.tools:
        if schema.keys() & {"anyOf", "oneOf", "allOf"}:
            raise Fault(
                f"Invalid schema for function '{name}': schema must have type 'object' and not "
                "have 'oneOf'/'anyOf'/'allOf' at the top level.",
                code="invalid_function_parameters",
            )


def tool_names_up_to(length):
    def rule(request, _=None):
        pattern = f"^[a-zA-Z0-9_-]{{1,{length}}}$"
        for at, name in enumerate(request.tool_names):
            if not re.match(pattern, name):
                raise Fault(f"tools.{at}.name: String should match pattern '{pattern}'")

    return rule


def at_most_128_tools(request, _):
    if (count := len(request.tools)) > 128:
        raise Fault(
            "Invalid 'tools': array too long. Expected an array with maximum length 128, "
            f"but got an array with length {count} instead.",
            code="array_above_max_length",
        )


def efforts(by_model):
    """The first pattern that matches the start of the model's name gives the values it takes."""

    def rule(request, _=None):
        taken = next((it for name, it in by_model.items() if re.match(name, request.model)), None)
        if request.effort is None or taken is None or request.effort in taken.split():
            return
        if not taken:
            raise Fault(f"Model {request.model} does not support parameter reasoning_effort.")
        raise Fault(
            f"Unsupported value: reasoning effort '{request.effort}' is not supported with the "
            f"'{request.model}' model. Supported values are: {', '.join(taken.split())}.",
            code="unsupported_value",
        )

    return rule


def parsed_arguments(text):
    """This is None unless the text is a JSON object."""
    try:
        value = json.loads(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None
