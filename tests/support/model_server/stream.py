"""What the streams of all protocols share."""

import json

from .steps import Call, Finish, Raw, Think


class Stream:
    """Turns the steps of one reply into events. A subclass has a method for each kind of step."""

    call_id_style: str

    def __init__(self, request, server, steps):
        self.request, self.steps = request, steps
        self.family, self.issued = server.imitated, server.issued
        self.call_ids = []
        self.begun = False

    def events(self, step):
        if isinstance(step, Raw):
            self.notice(step.payload)
            yield step.payload
            return
        if not self.begun:
            self.begun = True
            yield from self.begin()
        if isinstance(step, Call):
            style = self.family.call_id_style or self.call_id_style
            self.call_ids.append(self.issued.call_id(style, step.name))
            yield from self.call(step, self.call_ids[-1])
        elif isinstance(step, Think):
            yield from self.think(step.text)
        elif isinstance(step, Finish):
            yield from self.finish(step)
        else:
            yield from self.text(step)

    def begin(self):
        return ()

    def notice(self, raw_event):
        """Take account of an event that the script sends itself."""

    def encode(self, event):
        name = f"event: {event['type']}\n" if "type" in event else ""
        return f"{name}data: {json.dumps(event)}\n\n".encode()

    def last_words(self):
        return b""


def in_two(text):
    return text[:3], text[3:]
