"""Just enough of Google's own API, on loopback, for Gemini CLI to finish a turn."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_ROUTING = json.dumps({"complexity_reasoning": "Short", "complexity_score": 10})
_USAGE = {"promptTokenCount": 100, "candidatesTokenCount": 7, "thoughtsTokenCount": 3}


class _GeminiServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _GeminiHandler)
        self.url, self.turns, self.parts = f"http://127.0.0.1:{self.server_port}", [], []

    def calls(self, name, **arguments):
        self.parts.append({"functionCall": {"name": name, "args": arguments}})


class _GeminiHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        part = {"text": _ROUTING}  # Only the call that picks a model is not streamed.
        if is_streamed := "streamGenerateContent" in self.path:
            self.server.turns.append(body)
            part = self.server.parts.pop(0) if self.server.parts else {"text": "OK"}
        reply = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        said = json.dumps({"candidates": [reply], "usageMetadata": _USAGE})
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_streamed else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {said}\n\n" if is_streamed else said).encode())

    def log_message(self, *_):
        pass


@contextmanager
def gemini_server():
    with _GeminiServer() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
