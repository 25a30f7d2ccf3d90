"""The server that a test scripts, and what it remembers of its requests."""

import re
import socket
import threading
from collections import deque
from http.server import ThreadingHTTPServer

from .families import ANY_PROVIDER, FAMILIES
from .handler import Handler
from .issued import Issued
from .received import opening_of
from .steps import Call, Finish, Hold, Think


class ModelServer:
    def __init__(self, tls=None, family=None):
        self.family = family
        self.requests = []
        self.refusals = []  # Those that a rule made, not a script.
        self.models = ["test-model"]
        self.workspace = None  # The one that Anthropic's key must be told to act in.
        self.context = 4096  # The tokens that a local server loads a model with.
        self.loaded = set()
        self.silent_cuts = []  # The tokens in each prompt that Ollama would have cut.
        self.issued = Issued()
        self.list_refusal = self.before_embedding = None
        self.meanings = []
        self.pages = {}  # JSON by path, for whatever else is fetched.
        self.on_request = lambda request: None
        self._scripts = deque()
        self._addressed = {}
        self._holds = []
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._http.owner = self
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self._http.server_port}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def family(self):
        """The provider that is imitated, if any. It may be set by its name in `FAMILIES`."""
        return None if self.imitated is ANY_PROVIDER else self.imitated

    @family.setter
    def family(self, family):
        self.imitated = FAMILIES[family] if isinstance(family, str) else family or ANY_PROVIDER

    @property
    def chats(self):
        return [request for request in self.requests if request.protocol]

    @property
    def embedded(self):
        return [text for it in self.requests if it.is_embedding for text in it.body["input"]]

    def script(self, *steps, to=None):
        """Queue the answer to one request. With none queued, the model says OK.

        Where several models ask at once, `to` is a text in the system prompt or first message.
        """
        self._holds += [step for step in steps if isinstance(step, Hold)]
        (self._addressed.setdefault(to, deque()) if to else self._scripts).append(steps)

    def asked_by(self, to):
        return [it for it in self.chats if to in opening_of(it.body)]

    def next_script(self, body):
        for to, scripts in self._addressed.copy().items():
            if to in opening_of(body):
                return scripts.popleft() if scripts else ("OK", Finish())
        return self._scripts.popleft() if self._scripts else ("OK", Finish())

    def close(self):
        for hold in self._holds:
            hold.release()
        self._http.shutdown()
        self._http.server_close()


def obey_the_test(server):
    """Answer a connection test as a capable model would."""
    server.script(Think("Read it."), Call("read", path="word.txt"), Finish())
    server.script(lambda request: re.search(r"\bkx\d{4}\b", str(request.body))[0], Finish())


def unused_url():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{probe.getsockname()[1]}/v1"
