"""Routes a request, has the rules judge it, and plays its script."""

import json
import socket
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

from . import anthropic, chat_completions, local, responses
from .received import Received
from .rules import Fault
from .steps import Drop, Endless, Hold, Page, Raw, Refuse

PROTOCOL_RULES = {
    "openai": chat_completions.check,
    "openai-responses": responses.check,
    "anthropic": anthropic.check,
}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(OSError):  # The client may hang up at any time.
            super().handle()

    def do_GET(self):
        server, request = self.server.owner, self._record(None)
        family = server.family
        if isinstance(page := server.pages.get(self.path), Page):
            self._send(page.status, page.body, page.headers)
        elif page is not None:
            self._send_json(200, page)
        elif request.route.endswith(local.LISTINGS):
            self._answer_own_api(server, request)
        elif server.list_refusal:
            self._refuse(server.list_refusal)
        else:
            names = [*server.models, *((family.model, family.other_model) if family else ())]
            self._send_json(200, {"data": [{"id": name} for name in dict.fromkeys(names)]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])).decode())
        server, request = self.server.owner, self._record(body)
        self.streaming = False
        if request.is_embedding:
            self._embed(server, body["input"])
        elif not request.protocol:
            self._answer_own_api(server, request)
        elif fault := _fault_in(request, server):
            server.refusals.append(fault.message)
            self._send_json(fault.status, server.imitated.error(fault))
        else:
            steps = [it(request) if callable(it) else it for it in server.next_script(body)]
            self._play(server, request, steps)

    def _answer_own_api(self, server, request):
        if answer := server.imitated.own_api.get((self.command, request.route)):
            self._send_json(200, answer(request, server))
        else:
            self._refuse(Refuse(404, "Not found"))

    def _play(self, server, request, steps):
        stream = server.imitated.stream_for(request.protocol)(request, server, steps)
        for step in steps:
            if isinstance(step, Refuse):
                self._refuse(step)
                return
            if isinstance(step, Drop):
                self.connection.shutdown(socket.SHUT_RDWR)
                return
            if isinstance(step, Hold):
                step.wait()
            elif isinstance(step, Endless):
                self._repeat(step, stream)
            elif isinstance(step, Raw) and isinstance(step.payload, bytes):
                self._write(step.payload)
            else:
                for event in stream.events(step):
                    self._write(stream.encode(event))
        if last_words := stream.last_words():
            self._write(last_words)
        self._write(b"")

    def _repeat(self, step, stream):
        data = step.payload if isinstance(step.payload, bytes) else stream.encode(step.payload)
        while True:
            self._write(data)
            time.sleep(step.pause)

    def _embed(self, server, texts):
        """Each of `meanings` is a dimension, which a text has if it holds one of those words."""
        if isinstance(server.before_embedding, Refuse):
            self._refuse(server.before_embedding)
            return
        if server.before_embedding:
            server.before_embedding.wait()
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
        request = Received(self.path, headers, body, self.connection)
        server.on_request(request)
        server.requests.append(request)
        return request

    def _write(self, data):
        if not self.streaming:
            self.streaming = True
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def _refuse(self, refusal):
        error = self.server.owner.imitated.error(Fault(refusal.message, refusal.status))
        self._send_json(refusal.status, error, refusal.headers)

    def _send_json(self, status, value, headers=()):
        self._send(status, json.dumps(value).encode(), headers)

    def _send(self, status, data, headers):
        self.send_response(status)
        for name, text in {"Content-Type": "application/json", **dict(headers)}.items():
            self.send_header(name, text)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def _fault_in(request, server):
    try:
        server.imitated.admit(request)
        # The family's rules come first, so that a fault is worded as that provider words it.
        for rule in (*server.imitated.rules, PROTOCOL_RULES[request.protocol]):
            rule(request, server)
    except Fault as fault:
        return fault
    except (KeyError, TypeError) as error:
        return Fault(f"A field is missing or of the wrong type: {error!r}")
    return None
