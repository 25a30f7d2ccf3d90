"""A request as a test reads it, whichever protocol it came in."""

from dataclasses import dataclass
from itertools import takewhile

SYSTEM_ROLES = ("system", "developer")


@dataclass
class Received:
    path: str
    headers: dict
    body: dict | None
    connection: object = None  # The socket that it came on.

    @property
    def route(self):
        return self.path.partition("?")[0]

    @property
    def protocol(self):
        """This is None for anything but a chat."""
        if self.body is None:
            return None
        if self.route.endswith("/responses"):
            return "openai-responses"
        if self.route.endswith("/messages"):
            return "anthropic"
        return "openai" if "messages" in self.body else None

    @property
    def is_embedding(self):
        return self.body is not None and self.route.endswith(("/embeddings", "/api/embed"))

    @property
    def model(self):
        return self.body["model"]

    @property
    def system(self):
        return _system_of(self.body)

    @property
    def texts(self):
        """The conversation as (role, text), without the system prompt."""
        return [it for it in _said_in(self.body) if it[0] not in SYSTEM_ROLES]

    @property
    def tools(self):
        """The schema of each tool that is offered, as (name, schema)."""
        tools = [it.get("function", it) for it in self.body.get("tools") or ()]
        return [(it["name"], it.get("input_schema") or it.get("parameters") or {}) for it in tools]

    @property
    def tool_names(self):
        return [name for name, _ in self.tools]

    @property
    def effort(self):
        if self.protocol == "anthropic":
            return (self.body.get("output_config") or {}).get("effort")
        return self.body.get("reasoning_effort") or (self.body.get("reasoning") or {}).get("effort")

    @property
    def thinking(self):
        return self.body.get("thinking") or {}


def opening_of(body):
    first = next((text for role, text in _said_in(body) if role == "user"), "")
    return f"{_system_of(body)}\n{first}"


def text_of(content):
    if isinstance(content, list):
        return "".join(block.get("text", "") for block in content)
    return content or ""


def blocks_of(content):
    if isinstance(content, list):
        return content
    return [{"type": "text", "text": content}] if content else []


def items_of(body):
    """The input of a Responses request may be a bare string, and a message may omit its type."""
    given = body["input"]
    items = [{"role": "user", "content": given}] if isinstance(given, str) else given
    return [{"type": "message"} | item for item in items]


def _system_of(body):
    leading = takewhile(lambda it: it[0] in SYSTEM_ROLES, _said_in(body))
    parts = [text_of(body.get("system") or body.get("instructions")), *(it[1] for it in leading)]
    return "\n".join(filter(None, parts))


def _said_in(body):
    if "input" not in body:
        return [(it["role"], text_of(it.get("content"))) for it in body.get("messages", ())]
    # The items of one reply are joined, so that it reads as it would in Chat Completions.
    said = []
    for item in items_of(body):
        if item["type"] == "function_call_output":
            said.append(("tool", text_of(item["output"])))
            continue
        role, text = item.get("role", "assistant"), text_of(item.get("content"))
        if role == "assistant" and said and said[-1][0] == role:
            text = said.pop()[1] + text
        said.append((role, text))
    return said
