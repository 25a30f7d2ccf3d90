"""Rules that only one provider or a few have."""

import re
from itertools import pairwise

from .received import blocks_of
from .rules import Fault, parsed_arguments

STAND_IN_SIGNATURES = {"skip_thought_signature_validator", "context_engineering_is_the_way_to_go"}
CHAT_FIELDS = {"role", "content", "name", "tool_calls", "tool_call_id"}
MISTRAL_PARAMETERS = {
    *("model", "messages", "tools", "tool_choice", "parallel_tool_calls", "response_format"),
    *("stream", "stream_options", "max_tokens", "stop", "n", "temperature", "top_p"),
    *("presence_penalty", "frequency_penalty", "random_seed", "safe_prompt", "prediction"),
    *("metadata", "reasoning_effort", "prompt_mode", "prompt_cache_key"),
}


def openai_stores_nothing(request, _):
    # OpenAI would accept this, and keep the user's conversation, which no test may let pass.
    stores = request.body.get("store", request.protocol == "openai-responses")
    if stores is not False:
        raise Fault("Store must be set to false")


def openai_chat_limits(request, _):
    if request.protocol != "openai":
        return
    found = re.match(r"gpt-(\d+)(?:\.(\d+))?", request.model)
    version = (int(found[1]), int(found[2] or 0)) if found else (0, 0)
    if request.tools and version >= (5, 6):
        raise Fault(
            f"Function tools with reasoning_effort are not supported for {request.model} in "
            "/v1/chat/completions. To use function tools, use /v1/responses."
        )
    if "max_tokens" in request.body and version >= (5, 0):
        raise Fault(
            "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead.",
            code="unsupported_parameter",
        )


def no_developer_role(request, _):
    if any(it["role"] == "developer" for it in request.body["messages"]):
        raise Fault("developer is not one of ['system', 'assistant', 'user', 'tool']")


def reasoning_comes_back(thinking_models):
    def rule(request, _):
        messages = request.body["messages"]
        thinks = (
            re.match(thinking_models, request.model) and request.thinking.get("type") != "disabled"
        )
        if not thinks or not (request.tools or _calls_in(request)):
            return
        for at, message in enumerate(messages):
            if message["role"] == "assistant" and message.get("reasoning_content") is None:
                raise Fault(
                    "The `reasoning_content` in the thinking mode must be passed back to the API. "
                    f"It is missing in the assistant message at index {at}."
                )

    return rule


def always_thinks(models):
    def rule(request, _):
        if re.match(models, request.model) and request.thinking.get("type") == "disabled":
            raise Fault(f"Thinking cannot be disabled for {request.model}.")

    return rule


def kimi_calls_keep_their_thinking(request, _):
    if request.thinking.get("type") != "enabled":
        return
    for at, message in enumerate(request.body["messages"]):
        kinds = {it["type"] for it in blocks_of(message["content"])}
        if "tool_use" in kinds and "thinking" not in kinds:
            raise Fault(
                "thinking is enabled but reasoning_content is missing in assistant tool call "
                f"message at index {at}"
            )


def gemini_calls_are_signed(request, server):
    """Only the turn in progress must be signed, and only the first call of each reply."""
    messages = request.body["messages"]
    turn = max((at for at, it in enumerate(messages) if it["role"] == "user"), default=0)
    is_required = not request.model.removeprefix("models/").startswith("gemini-2")
    for at, message in enumerate(messages):
        for place, call in enumerate(message.get("tool_calls") or ()):
            signature = call.get("extra_content", {}).get("google", {}).get("thought_signature")
            if signature and signature not in server.issued.call_signatures | STAND_IN_SIGNATURES:
                raise Fault("Corrupted thought signature.")
            if not signature and is_required and at > turn and place == 0:
                raise Fault(
                    "Function call is missing a thought_signature in functionCall parts. Function "
                    f"call `default_api:{call['function']['name']}`, position {at}."
                )


def gemini_knows_each_parameter(request, _):
    for name in request.body.keys() & {"store", "prompt_cache_key", "thinking", "reasoning"}:
        raise Fault(f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.')


def mistral_knows_each_field(request, _):
    unknown = [*request.body.keys() - MISTRAL_PARAMETERS]
    for at, message in enumerate(request.body["messages"]):
        unknown += [f"messages.{at}.{it}" for it in message.keys() - CHAT_FIELDS - {"prefix"}]
    if unknown:
        raise Fault(f"{unknown[0]}: Extra inputs are not permitted", 422)


def mistral_call_ids(request, _):
    for call in _calls_in(request):
        if not re.fullmatch(r"[a-zA-Z0-9]{9}", call["id"]):
            raise Fault(
                f"Tool call id was {call['id']} but must be a-z, A-Z, 0-9, with a length of 9."
            )


def only_the_assistant_follows_a_result(request, _):
    for before, after in pairwise(it["role"] for it in request.body["messages"]):
        if before == "tool" and after not in ("tool", "assistant"):
            raise Fault(f"Unexpected role '{after}' after role 'tool'")


def groq_knows_each_field(request, _):
    for at, message in enumerate(request.body["messages"]):
        for name in message.keys() - CHAT_FIELDS - {"reasoning"}:
            raise Fault(f"'messages.{at}' : property '{name}' is unsupported")
        for call in message.get("tool_calls") or ():
            for name in call.keys() - {"id", "type", "function"}:
                raise Fault(f"'messages.{at}.tool_calls' : property '{name}' is unsupported")


def xai_schema_roots_are_objects(request, _):
    for name, schema in request.tools:
        if schema.keys() & {"anyOf", "oneOf", "allOf"}:
            raise Fault(f"{name}: tool parameter root must be an object type")


def xai_takes_no_stop(request, _):
    if request.body.get("stop") and "non-reasoning" not in request.model:
        raise Fault(f"Model {request.model} does not support parameter stop.")


def arguments_are_objects(request, _):
    if any(parsed_arguments(it["function"]["arguments"]) is None for it in _calls_in(request)):
        raise Fault('The "function.arguments" parameter must be in JSON format.')


def _calls_in(request):
    return [it for message in request.body["messages"] for it in message.get("tool_calls") or ()]
