"""Servers that count in UTF-16 may split an emoji over two deltas, or send half of one."""

from kxen_desktop.store.base.text import well_formed


class SurrogateJoiner:
    def __init__(self) -> None:
        self._held = ""

    def feed(self, piece: str) -> str:
        """Return what can be passed on now. A first half waits for the next piece."""
        text, self._held = self._held + piece, ""
        if text and "\ud800" <= text[-1] <= "\udbff":
            text, self._held = text[:-1], text[-1]
        return well_formed(text)

    def flush(self) -> str:
        text, self._held = self._held, ""
        return well_formed(text)
