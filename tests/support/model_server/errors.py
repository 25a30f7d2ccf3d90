"""The shape in which each provider reports a fault."""

import json

ANTHROPIC_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
GOOGLE_STATUSES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
}


def plain(fault):
    return {"error": {"message": fault.message}}


def openai(fault):
    kind = "server_error" if fault.status >= 500 else "invalid_request_error"
    return {"error": {"message": fault.message, "type": kind, "param": None, "code": fault.code}}


def anthropic(fault):
    kind = fault.code or ANTHROPIC_TYPES.get(fault.status, "api_error")
    return {"type": "error", "error": {"type": kind, "message": fault.message}}


def openrouter(fault):
    if fault.status in (401, 402, 404):  # These never reach the provider behind it.
        return {"error": {"message": fault.message, "code": fault.status}}
    metadata = {"raw": json.dumps(anthropic(fault)), "provider_name": "Anthropic"}
    return {
        "error": {"message": "Provider returned error", "code": fault.status, "metadata": metadata}
    }


def gemini(fault):
    status = GOOGLE_STATUSES.get(fault.status, "UNAVAILABLE")
    return [{"error": {"code": fault.status, "message": fault.message, "status": status}}]


def zhipu(fault):
    code = {400: "1210", 401: "1001", 429: "1302"}.get(fault.status, str(fault.status))
    return {"error": {"code": code, "message": fault.message}}


def mistral(fault):
    message = fault.message
    if fault.status == 422:
        place, _, complaint = message.partition(": ")
        detail = {"type": "extra_forbidden", "loc": ["body", *place.split(".")], "msg": complaint}
        message = {"detail": [detail]}
    return {"object": "error", "message": message, "type": "invalid_request_error", "code": None}


def xai(fault):
    return {"code": "invalid-argument" if fault.status == 400 else "error", "error": fault.message}


def qwen(fault):
    if fault.status != 400:
        return openai(fault)
    message = f"<400> InternalError.Algo.InvalidParameter: {fault.message}"
    return {
        "error": openai(fault)["error"] | {"message": message, "code": "invalid_parameter_error"}
    }


def lm_studio(fault):
    return {"error": fault.message}
