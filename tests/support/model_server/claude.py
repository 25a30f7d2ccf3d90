"""What Claude refuses, after Anthropic's SDK and pydantic-ai's profile of each model."""

import re

from .binding import THINKING_TYPES, check_signatures
from .received import blocks_of
from .rules import Fault, efforts, tool_names_up_to

BINDING_BETA = "thinking-binding-controls-"
ALWAYS_THINKS = r"claude-(fable|mythos|opus-5-[56]|sonnet-5-6)"

check_effort = efforts(
    {
        r"claude-opus-4-5": "low medium high",
        r"claude-(opus|sonnet)-4-6": "low medium high max",
        r"claude-(3|\w+-4(?!-[78]))": "",
        r"claude": "low medium high xhigh max",
    }
)


def version_of(model):
    """A name with no version in it is taken for a recent model's."""
    found = re.search(r"claude-(?:[a-z]+-)?(\d+)(?:[-.](\d)(?!\d))?", model)
    return (int(found[1]), int(found[2] or 0)) if found else (99, 0)


def binds(model):
    # Only some later models check so far, but a client cannot know which will be next.
    return version_of(model) > (4, 5)


def check(request, server):
    _check_headers(request.headers, server.workspace)
    _check_fields(request.body)
    check_effort(request)
    _check_thinking_mode(request)
    tool_names_up_to(128)(request)
    check_schemas(request.tools)
    check_cache_marks(request.body)
    check_call_ids(request.body)
    check_thinking_blocks(request, server, binds=binds(request.model))


def check_schemas(tools):
    for at, (_, schema) in enumerate(tools):
        if schema.keys() & {"anyOf", "oneOf", "allOf"}:
            raise Fault(
                f"tools.{at}.custom.input_schema: input_schema does not support "
                "oneOf, allOf, or anyOf at the top level"
            )


def check_cache_marks(body):
    parts = [body, *blocks_of(body.get("system")), *(body.get("tools") or ())]
    parts += _all_blocks(body)
    parts += [inner for it in _all_blocks(body) for inner in blocks_of(it.get("content"))]
    if (marks := sum(bool(it.get("cache_control")) for it in parts)) > 4:
        raise Fault(f"A maximum of 4 blocks with cache_control may be provided. Found {marks}.")


def check_call_ids(body):
    for block in _all_blocks(body):
        if block["type"] == "tool_use" and not re.fullmatch(r"[a-zA-Z0-9_-]+", block["id"]):
            raise Fault("tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'")


def check_thinking_blocks(request, server, *, binds, allow_foreign=False):
    controls = request.thinking.get("block_binding")
    if controls is not None and BINDING_BETA not in request.headers.get("anthropic-beta", ""):
        raise Fault("thinking.block_binding: Extra inputs are not permitted")
    drops = (controls or {}).get("prefix_mismatch_behavior") == "drop_block"
    check_signatures(
        request.body, server.issued, binds=binds and not drops, allow_foreign=allow_foreign
    )


def _all_blocks(body):
    return [it for message in body["messages"] for it in blocks_of(message["content"])]


def _check_headers(headers, workspace):
    if "anthropic-version" not in headers:
        raise Fault("anthropic-version: header is required")
    if workspace and headers.get("anthropic-workspace-id") != workspace:
        raise Fault(
            "This API key is not scoped to a workspace, so this request must include the "
            "anthropic-workspace-id header with the ID of the workspace to use."
        )


def _check_fields(body):
    if "max_tokens" not in body:
        raise Fault("max_tokens: Field required")
    for name in body.keys() & {"reasoning_effort", "stream_options", "max_completion_tokens"}:
        raise Fault(f"{name}: Extra inputs are not permitted")
    for at, message in enumerate(body["messages"]):
        for name in message.keys() & {"reasoning_content", "reasoning_details", "tool_calls"}:
            raise Fault(f"messages.{at}.{name}: Extra inputs are not permitted")
    for at, tool in enumerate(body.get("tools") or ()):
        if "type" not in tool["input_schema"]:
            raise Fault(f"tools.{at}.custom.input_schema.type: Field required")


def _check_thinking_mode(request):
    mode, version = request.thinking.get("type"), version_of(request.model)
    if (
        (mode == "adaptive" and version <= (4, 5))
        or (mode == "enabled" and version >= (4, 7))
        or (mode == "disabled" and re.match(ALWAYS_THINKS, request.model))
    ):
        raise Fault(f'"thinking.type.{mode}" is not supported for this model.')
    if mode != "enabled":
        return
    if not 1024 <= request.thinking["budget_tokens"] < request.body["max_tokens"]:
        raise Fault("`thinking.budget_tokens` must be at least 1024 and less than `max_tokens`.")
    if version <= (4, 5):
        _check_turn_begins_with_thinking(request.body["messages"])


def _check_turn_begins_with_thinking(messages):
    opening = None
    for at, message in enumerate(messages):
        kinds = [it["type"] for it in blocks_of(message["content"])]
        if message["role"] == "user" and "tool_result" not in kinds:
            opening = None
        elif message["role"] == "assistant" and kinds:
            opening = opening or (at, kinds[0])
    if opening and opening[1] not in THINKING_TYPES:
        raise Fault(
            f"messages.{opening[0]}.content.0.type: Expected `thinking` or `redacted_thinking`, "
            f"but found `{opening[1]}`. When `thinking` is enabled, a final `assistant` message "
            "must start with a thinking block."
        )
