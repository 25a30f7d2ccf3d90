"""A scripted model on loopback that speaks both protocols, and is as strict as a real one.

A script is a list of steps: a string is a piece of text, and the classes below do the rest.
"""

import json
import socket
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise


@dataclass
class Think:
    text: str


@dataclass
class Finish:
    """Report the usage and say that the reply has ended."""

    input: int = 10
    output: int = 5
    at_limit: bool = False
    cached: int = 0


@dataclass
class Raw:
    """One event as given, or bytes as they are."""

    payload: dict | bytes


@dataclass
class Refuse:
    status: int
    message: str = "refused"
    headers: dict = field(default_factory=dict)


@dataclass
class Page:
    body: bytes = b""
    headers: dict = field(default_factory=lambda: {"Content-Type": "text/html"})
    status: int = 200


@dataclass
class Hold:
    """Wait here until `release` is called."""

    seconds: float = 60
    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def release(self):
        self.released.set()


class Call:
    """Ask for a tool."""

    def __init__(self, name, /, **arguments):
        self.name, self.arguments = name, json.dumps(arguments)


class Drop:
    """Cut the connection."""


@dataclass
class Received:
    path: str
    headers: dict
    body: dict | None

    @property
    def texts(self):
        """The conversation as (role, text), without the system prompt."""
        return [
            (message["role"], _text_of(message["content"]))
            for message in self.body["messages"]
            if message["role"] != "system"
        ]


class ModelServer:
    def __init__(self, tls=None):
        self.requests = []
        self.models = ["test-model"]
        self.list_refusal = self.before_embedding = None
        self.meanings = []
        self.pages = {}  # JSON by path, for whatever else is fetched.
        self.on_request = lambda request: None
        self._scripts = deque()
        self._addressed = {}
        self._holds = []
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self._http.server_port}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def chats(self):
        return [request for request in self.requests if "messages" in (request.body or ())]

    @property
    def embedded(self):
        return [it for request in self.requests for it in (request.body or {}).get("input", ())]

    def script(self, *steps, to=None):
        """Queue the answer to one request. With none queued, the model says OK.

        Where several models ask at once, `to` is a text in the system prompt or first message.
        """
        self._holds += [step for step in steps if isinstance(step, Hold)]
        (self._addressed.setdefault(to, deque()) if to else self._scripts).append(steps)

    def asked_by(self, to):
        return [it for it in self.chats if to in _opening(it.body)]

    def next_script(self, body):
        for to, scripts in self._addressed.copy().items():
            if to in _opening(body):
                return scripts.popleft() if scripts else ("OK", Finish())
        return self._scripts.popleft() if self._scripts else ("OK", Finish())

    def close(self):
        for hold in self._holds:
            hold.release()
        self._http.shutdown()
        self._http.server_close()


def unused_url():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{probe.getsockname()[1]}/v1"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(OSError):  # The client may hang up at any time.
            super().handle()

    def do_GET(self):
        server = self._record(None)
        if isinstance(page := server.pages.get(self.path), Page):
            self._send(page.status, page.body, page.headers)
        elif page is not None:
            self._send_json(200, page)
        elif server.list_refusal:
            self._refuse(server.list_refusal)
        else:
            self._send_json(200, {"data": [{"id": name} for name in server.models]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])).decode())
        server = self._record(body)
        if "input" in body:
            self._embed(server, body["input"])
            return
        self.anthropic = self.path.partition("?")[0].endswith("/messages")
        if fault := _fault_in(body["messages"]):
            self._refuse(Refuse(400, fault))
            return
        self.streaming, self.calls = False, 0
        for step in server.next_script(body):
            if isinstance(step, Refuse):
                self._refuse(step)
                return
            if isinstance(step, Drop):
                self.connection.shutdown(socket.SHUT_RDWR)
                return
            self._perform(step)
        self._write(b"")

    def _embed(self, server, texts):
        """Each of `meanings` is a dimension, which a text has if it holds one of those words."""
        if isinstance(server.before_embedding, Refuse):
            self._refuse(server.before_embedding)
            return
        if server.before_embedding:
            self._perform(server.before_embedding)
        vectors = [
            [*(float(any(word in it for word in words)) for words in server.meanings), 0.1]
            for it in texts
        ]
        if self.path.endswith("/api/embed"):
            self._send_json(200, {"embeddings": vectors, "prompt_eval_count": len(texts)})
        else:
            data = [{"index": at, "embedding": it} for at, it in enumerate(vectors)]
            self._send_json(200, {"data": data[::-1], "usage": {"prompt_tokens": len(texts)}})

    def _record(self, body):
        headers = {name.lower(): value for name, value in self.headers.items()}
        server = self.server.owner
        request = Received(self.path, headers, body)
        server.on_request(request)
        server.requests.append(request)
        return server

    def _perform(self, step):
        if isinstance(step, Hold):
            step.reached.set()
            step.released.wait(step.seconds)
        elif isinstance(step, Raw) and isinstance(step.payload, bytes):
            self._write(step.payload)
        else:
            self.calls += isinstance(step, Call)
            events = (_anthropic_events if self.anthropic else _openai_events)(step, self.calls)
            for event in events:
                name = f"event: {event['type']}\n" if self.anthropic else ""
                self._write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def _write(self, data):
        if not self.streaming:
            self.streaming = True
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def _refuse(self, refusal):
        self._send_json(refusal.status, {"error": {"message": refusal.message}}, refusal.headers)

    def _send_json(self, status, value, headers=()):
        self._send(status, json.dumps(value).encode(), headers)

    def _send(self, status, data, headers):
        self.send_response(status)
        for name, text in {"Content-Type": "application/json", **dict(headers)}.items():
            self.send_header(name, text)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def _openai_events(step, calls):
    if isinstance(step, Call):
        first = {
            "id": f"call_{calls}",
            "function": {"name": step.name, "arguments": step.arguments[:3]},
        }
        pieces = [first, {"function": {"arguments": step.arguments[3:]}}]
        return [
            {"choices": [{"delta": {"tool_calls": [it | {"index": calls - 1}]}}]} for it in pieces
        ]
    if isinstance(step, Raw):
        return [step.payload]
    if isinstance(step, Finish):
        reason = "length" if step.at_limit else "tool_calls" if calls else "stop"
        usage = {"prompt_tokens": step.input, "completion_tokens": step.output}
        usage["prompt_tokens_details"] = {"cached_tokens": step.cached}
        return [
            {"choices": [{"delta": {}, "finish_reason": reason}]},
            {"choices": [], "usage": usage},
        ]
    delta = {"reasoning_content": step.text} if isinstance(step, Think) else {"content": step}
    return [{"choices": [{"index": 0, "delta": delta}]}]


def _anthropic_events(step, calls):
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{calls}", "name": step.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": step.arguments}
        return [
            {"type": "content_block_start", "index": calls, "content_block": block},
            {"type": "content_block_delta", "index": calls, "delta": delta},
        ]
    if isinstance(step, Raw):
        return [step.payload]
    if isinstance(step, Finish):
        delta = {
            "stop_reason": "max_tokens" if step.at_limit else "tool_use" if calls else "end_turn"
        }
        usage = {"input_tokens": step.input - step.cached, "output_tokens": step.output}
        usage["cache_read_input_tokens"] = step.cached
        return [{"type": "message_delta", "delta": delta, "usage": usage}, {"type": "message_stop"}]
    if isinstance(step, Think):
        delta = {"type": "thinking_delta", "thinking": step.text}
    else:
        delta = {"type": "text_delta", "text": step}
    return [{"type": "content_block_delta", "index": 0, "delta": delta}]


def _opening(body):
    first = next(it for it in body["messages"] if it["role"] == "user")
    system = [it["content"] for it in body["messages"] if it["role"] == "system"]
    return "\n".join(map(_text_of, [body.get("system"), *system, first["content"]]))


def _text_of(content):
    if isinstance(content, list):
        return "".join(block.get("text", "") for block in content)
    return content or ""


def _fault_in(messages):
    talk = [message for message in messages if message["role"] != "system"]
    if not talk or talk[0]["role"] != "user" or talk[-1]["role"] == "assistant":
        return "the conversation must begin and end with the user"
    if any(a["role"] == b["role"] != "tool" for a, b in pairwise(talk)):
        return "roles must alternate"
    blocks = [
        it for message in talk if isinstance(message["content"], list) for it in message["content"]
    ]
    calls = [it["id"] for message in talk for it in message.get("tool_calls", [])]
    calls += [it["id"] for it in blocks if it["type"] == "tool_use"]
    results = [it.get("tool_call_id") or it.get("tool_use_id") for it in (*talk, *blocks)]
    if calls != list(filter(None, results)) or len(set(calls)) != len(calls):
        return "each call needs an id of its own, and one result"
    for message in talk:
        content = message["content"]
        blocks = content if isinstance(content, list) else [{"text": content or ""}]
        empty = not blocks or any(not block.get("text", "x").strip() for block in blocks)
        if empty and not message.get("tool_calls"):
            return "content may not be empty"
    return None
