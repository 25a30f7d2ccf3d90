"""Ollama and LM Studio, which load a model with far less context than it could have."""

import json

from .rules import Fault

LISTINGS = ("/api/ps", "/api/v1/models")
LARGEST_CONTEXT = 131_072


def ollama_cuts_in_silence(request, server):
    server.loaded.add(request.model)
    if (tokens := _tokens_in(request)) > server.context:
        server.silent_cuts.append(tokens)


def ollama_load(request, server):
    server.loaded.add(request.model)
    return {"model": request.model, "response": "", "done": True, "done_reason": "load"}


def ollama_running(_, server):
    tagged = [it if ":" in it else f"{it}:latest" for it in sorted(server.loaded)]
    return {
        "models": [{"name": it, "model": it, "context_length": server.context} for it in tagged]
    }


def lm_studio_prompt_fits(request, server):
    server.loaded.add(request.model)
    if (tokens := _tokens_in(request)) > server.context:
        raise Fault(
            "The number of tokens to keep from the initial prompt is greater than the context "
            f"length (n_keep: {tokens}>= n_ctx: {server.context}). Try to load the model with a "
            "larger context length, or provide a shorter input."
        )


def lm_studio_schemas_have_properties(request, _):
    for at, (_, schema) in enumerate(request.tools):
        if schema and (schema.get("type") != "object" or "properties" not in schema):
            raise Fault(f"tools.{at}.function.parameters: an object with properties is required")


def lm_studio_models(_, server):
    """The family's first model is loaded from the start, and any other by its first chat."""
    loaded = {server.family.model, *server.loaded}
    config = {"context_length": server.context}
    models = [
        {
            "type": "llm",
            "key": name,
            "loaded_instances": [{"id": name, "config": config}] if name in loaded else [],
            "max_context_length": max(LARGEST_CONTEXT, server.context),
        }
        for name in sorted({*loaded, server.family.other_model})
    ]
    return {"models": models}


def _tokens_in(request):
    return len(json.dumps([request.body["messages"], request.tools], ensure_ascii=False)) // 4
