"""This module offers a message's actions in the line below it and in its context menu."""

from dataclasses import field
from enum import Enum, auto
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QMenu, QWidget

from kxen_desktop.frozen import frozen
from kxen_desktop.store.sessions.lineage import Alternatives
from kxen_desktop.ui.theme.tokens import small_font
from kxen_desktop.ui.transcript.entries import TranscriptEntry
from kxen_desktop.ui.widgets.buttons import Button, CopyButton
from kxen_desktop.ui.widgets.labels import ElidedLabel, Label
from kxen_desktop.ui.widgets.layouts import Stretch, row


class MessageAction(Enum):
    SHOW_MORE = auto()
    RETRY = auto()
    CONNECT = auto()
    EDIT = auto()
    REGENERATE = auto()
    BRANCH = auto()
    WORKTREE = auto()
    ASK_SEVERAL = auto()
    REWIND = auto()
    SHOW_KNOWLEDGE = auto()
    PREVIOUS = auto()
    NEXT = auto()
    TOGGLE_RUN = auto()
    REVIEW = auto()
    REVIEW_SESSION = auto()


@frozen
class Offers:
    """This record says what the session allows just now."""

    retry: bool = False
    branching: bool = False
    alternatives: dict[int, Alternatives] = field(default_factory=dict)  # By row.


class Footer(QWidget):
    acted = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._text = ""
        self.label = ElidedLabel(tone="muted", font=small_font())
        self.copy_button = CopyButton(self.tr("Copy message"), lambda: self._text, icon_only=True)
        self.edit_button = self._button(self.tr("Edit and resend"), "pencil", MessageAction.EDIT)
        self.regenerate_button = self._button(
            self.tr("Regenerate"), "refresh-cw", MessageAction.REGENERATE
        )
        self.branch_button = self._button(
            self.tr("Branch from here"), "git-branch", MessageAction.BRANCH
        )
        self.rewind_button = self._button(
            self.tr("Rewind to here…"), "rotate-ccw-clock", MessageAction.REWIND
        )
        self.knowledge_button = self._button(
            self.tr("Knowledge sent with it…"), "book-open", MessageAction.SHOW_KNOWLEDGE
        )
        self._branching = (
            self.edit_button,
            self.regenerate_button,
            self.branch_button,
            self.rewind_button,
            self.knowledge_button,
        )

        self.pager = QWidget()
        self.position = Label(tone="muted", font=small_font())
        self.previous_button = self._button(
            self.tr("Previous version"), "chevron-left", MessageAction.PREVIOUS
        )
        self.next_button = self._button(
            self.tr("Next version"), "chevron-right", MessageAction.NEXT
        )
        row(self.previous_button, self.position, self.next_button, 4, on=self.pager, gap=0)
        pieces = self.pager, self.label, 6, self.copy_button, *self._branching
        self._row = row(*pieces, Stretch, on=self, gap=0)

    def show_entry(
        self, entry: TranscriptEntry, branching: bool, alternatives: Alternatives | None
    ) -> None:
        self._text = entry.text
        self.label.setText(entry.footer)
        self.copy_button.setVisible(bool(entry.text))
        branching = branching and entry.is_stored
        self.edit_button.setVisible(branching and entry.role == "user")
        self.regenerate_button.setVisible(branching and entry.can_regenerate)
        self.branch_button.setVisible(branching)
        self.rewind_button.setVisible(branching and entry.role == "user")
        self.knowledge_button.setVisible(branching and entry.role == "user")
        self.pager.setVisible(alternatives is not None)
        if alternatives:
            number, count = alternatives.position + 1, len(alternatives.session_ids)
            self.position.setText(self.tr("{number} of {count}").format(number=number, count=count))
            self.previous_button.setEnabled(number > 1)
            self.next_button.setEnabled(number < count)
        self.setVisible(bool(entry.footer or alternatives))
        directions = QBoxLayout.Direction
        mine = entry.role == "user"
        self._row.setDirection(directions.RightToLeft if mine else directions.LeftToRight)

    def add_to_menu(self, menu: QMenu) -> None:
        """Add the footer's actions to `menu`.

        Steps of a turn have no footer on show, and are branched from here.
        """
        for button in (self.copy_button, *self._branching):
            if not button.isHidden():
                menu.addAction(button.accessibleName(), button.click)
        if not self.branch_button.isHidden():
            menu.addAction(
                self.tr("Branch in a worktree"), lambda: self.acted.emit(MessageAction.WORKTREE)
            )
        if not self.edit_button.isHidden():
            ask = partial(self.acted.emit, MessageAction.ASK_SEVERAL)
            menu.addAction(self.tr("Ask others the same…"), ask)

    def _button(self, text: str, icon: str, action: MessageAction) -> Button:
        button = Button(text, icon, "quiet", icon_only=True)
        button.clicked.connect(lambda: self.acted.emit(action))
        return button
