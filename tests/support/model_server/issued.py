"""What the server has handed out, so that it knows a true replay from a false one."""

from base64 import b64encode
from hashlib import sha256
from itertools import count


class Issued:
    def __init__(self):
        self.thoughts = {}  # Claude's, by signature.
        self.reasoning = {}  # OpenAI's, by encrypted content.
        self.call_signatures = set()  # Gemini's.
        self._numbers = count(1)

    def number(self):
        return next(self._numbers)

    def token(self, length=24):
        return sha256(b"%d" % self.number()).hexdigest()[:length]

    def signature(self):
        return b64encode(self.token(48).encode()).decode()

    def call_id(self, style, tool):
        number = self.number()
        return style.format(token=self.token(32), number=number, tool=tool)
