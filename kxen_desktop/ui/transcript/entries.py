"""This module defines what a row of the transcript shows.

Entries are made on workers and never changed.
"""

from dataclasses import field
from typing import Literal

from PySide6.QtGui import QImage

from kxen_desktop.frozen import frozen
from kxen_desktop.ui.drawing.formulas import Formula
from kxen_desktop.ui.theme.tokens import Tone

FORMULA_MARK = "\0"  # Markdown turns this character into another, so no text can hold it.
END = 2**30  # It is past any position in a block, and any block in a row.


@frozen
class Prose:
    html: str  # Built here from escaped text; it names no resource.
    is_table: bool = False
    formulas: tuple[Formula, ...] = ()  # One for each `FORMULA_MARK` in the HTML.


@frozen
class Bubble:
    """A Bubble holds what the user wrote, as they wrote it."""

    html: str


@frozen
class Code:
    language: str
    text: str
    html: str
    depth: int = 0  # How many lists and quotes it sits in.


@frozen
class Diagram(Code):
    """A Diagram is a block of Mermaid that has been written to its end."""


@frozen
class Picture:
    data: str  # Base64.
    thumbnail: QImage = field(compare=False)
    on_right: bool = False


@frozen
class Fold:
    """A Fold holds reasoning or a tool call, and is one line until it is opened."""

    icon: str
    title: str
    summary: str
    aside: str
    html: str
    monospace: bool = False
    tone: Tone = "muted"
    sub_agent_id: str = ""  # Its steps open from this line.
    address: str = ""  # Of the file that opens from this line.
    glimpse: str = ""  # HTML that shows even while it is closed, such as a failure's output.
    agents: tuple[tuple[str, str], ...] = ()  # A workflow's: the id and the title of each.


@frozen
class Shortcut:
    """A Shortcut is one line that stands for much more, and leads there when it is clicked."""

    action: Literal["TOGGLE_RUN", "REVIEW", "REVIEW_SESSION"]
    icon: str
    title: str
    summary: str
    aside: str
    tone: Tone = "muted"
    is_open: bool = False
    path: str = ""  # The file at which a review opens.


@frozen
class Remark:
    """A Remark is a quiet line, such as an approval or an attachment."""

    icon: str
    text: str
    tone: Tone = "muted"
    on_right: bool = False


@frozen
class Alert:
    tone: Tone
    headline: str
    detail: str = ""
    icon: str = ""


@frozen
class Activity:
    """An Activity shows that the model is at work."""

    text: str


Block = Prose | Bubble | Code | Picture | Fold | Shortcut | Remark | Alert | Activity


@frozen
class TranscriptEntry:
    message_id: str  # Empty for a damaged line.
    role: str
    blocks: tuple[Block, ...]
    text: str = ""  # What Copy gives, and what a screen reader says.
    footer: str = ""
    hidden_characters: int = 0
    awaits_reply: bool = False
    needs_connection: bool = False
    is_stored: bool = False
    can_regenerate: bool = False
    summary: Fold | None = None  # Of the conversation up to here. It stands below the footer.

    @property
    def all_blocks(self) -> tuple[Block, ...]:
        return (*self.blocks, self.summary) if self.summary else self.blocks


# The block and the position at which a row's share of a selection begins, and ends.
Share = tuple[tuple[int, int], tuple[int, int]]


def stretch_of(block: int, share: Share | None) -> tuple[int, int] | None:
    """Return the positions between which a block is selected."""
    if share is None:
        return None
    start, end = max(share[0], (block, 0)), min(share[1], (block, END))
    return (start[1], end[1]) if start < end else None
