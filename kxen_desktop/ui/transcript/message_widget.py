"""This widget shows one row of the transcript. It is reused for other rows as they scroll by."""

import time

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QTextDocumentFragment
from PySide6.QtWidgets import QAbstractButton, QMenu, QWidget

from kxen_desktop.store.search.text import folded
from kxen_desktop.ui import display
from kxen_desktop.ui.theme.tokens import GAP
from kxen_desktop.ui.transcript import entries
from kxen_desktop.ui.transcript.block_widgets import (
    ActivityWidget,
    AlertWidget,
    BlockWidget,
    BubbleWidget,
    CodeWidget,
    FoldWidget,
    PictureWidget,
    ProseWidget,
    RemarkWidget,
    ShortcutWidget,
)
from kxen_desktop.ui.transcript.controls import Footer, MessageAction, Offers
from kxen_desktop.ui.transcript.diagram_widget import DiagramWidget
from kxen_desktop.ui.transcript.entries import Block, Fold, Remark, Share, TranscriptEntry
from kxen_desktop.ui.transcript.rich_text import RichText
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.layouts import Stretch, row

_SPACE_AFTER_TURN = 14
_SPACE_AFTER_STEP = 8
_NOTHING = TranscriptEntry("", "", ())
_WIDGETS: dict[type, type[BlockWidget]] = {
    entries.Prose: ProseWidget,
    entries.Bubble: BubbleWidget,
    entries.Code: CodeWidget,
    entries.Diagram: DiagramWidget,
    entries.Fold: FoldWidget,
    entries.Shortcut: ShortcutWidget,
    entries.Picture: PictureWidget,
    entries.Remark: RemarkWidget,
    entries.Alert: AlertWidget,
    entries.Activity: ActivityWidget,
}


class MessageWidget(QWidget):
    acted = Signal(int, object)  # The row, and a MessageAction.
    picture_opened = Signal(str)
    steps_opened = Signal(str)  # With a sub-agent's id.
    fold_toggled = Signal()
    resized = Signal()
    text_pressed = Signal(QMouseEvent)
    menu_opening = Signal(QMenu)

    def __init__(self, parent: QWidget, open_folds: set[tuple[str, int]]) -> None:
        super().__init__(parent)
        self.row = -1
        self.entry = _NOTHING
        self.blocks: list[BlockWidget] = []
        self._open_folds = open_folds
        self._offered = Offers()
        self._has_marks = False
        self._built_for, self._built = "", list[Block]()  # What `blocks` hold.
        self._fitted = (0, 0)

        self.more_button = self._button("", "chevrons-down", MessageAction.SHOW_MORE)
        self._offers = QWidget(self)
        self.connect_button = self._button(
            self.tr("Connect a model…"), "plug", MessageAction.CONNECT
        )
        self.retry_button = self._button(self.tr("Retry"), "rotate-cw", MessageAction.RETRY)
        row(
            self.more_button,
            self.connect_button,
            self.retry_button,
            Stretch,
            on=self._offers,
            gap=8,
        )

        self.footer = Footer(self)
        self.footer.acted.connect(lambda action: self.acted.emit(self.row, action))

    def show_entry(
        self, at_row: int, entry: TranscriptEntry, offers: Offers, deadline: float
    ) -> bool:
        """Show an entry.

        Return False if a message of many blocks is not ready by the deadline. Call again to go on.
        """
        if entry is self.entry and (at_row, offers) == (self.row, self._offered):
            return True
        same_message = entry.message_id == self.entry.message_id
        if entry.message_id != self._built_for:
            self._built_for, self._built = entry.message_id, []
        blocks = entry.all_blocks
        for position, block in enumerate(blocks):
            if self._built[position : position + 1] != [block]:
                self._show_block(entry.message_id, position, block)
                self._built[position : position + 1] = [block]
                if self.isHidden() and position + 1 < len(blocks):
                    self.blocks[position].fit(self.width())
                    if time.monotonic() > deadline:
                        self.entry = _NOTHING
                        return False
        self.row, self.entry, self._offered, self._fitted = at_row, entry, offers, (0, 0)
        del self._built[len(blocks) :]
        for surplus in self.blocks[len(blocks) :]:
            _discard(surplus)
        del self.blocks[len(blocks) :]
        if not same_message:
            self.select(None)
        self._show_controls()
        return True

    def fit(self, width: int) -> int:
        if self._fitted[0] != width:
            self._fitted = (width, self._place_children(width))
            self.resize(*self._fitted)
        return self._fitted[1]

    def mark(self, text: str, *, is_current: bool) -> None:
        if text or self._has_marks:
            self._has_marks = bool(text)
            for each in self.findChildren(RichText):
                each.mark(text, is_current=is_current)

    def select(self, share: Share | None) -> None:
        for number, block in enumerate(self.blocks):
            block.select(entries.stretch_of(number, share))

    def text_of_block(self, number: int) -> RichText | None:
        return self.blocks[number].shown_text() if number < len(self.blocks) else None

    def open_folds_with(self, text: str) -> None:
        for position, block in enumerate(self.entry.all_blocks):
            widget = self.blocks[position]
            if isinstance(widget, FoldWidget) and isinstance(block, Fold):
                shown = QTextDocumentFragment.fromHtml(block.html).toPlainText()
                if folded(text) in folded(shown):
                    widget.header.setChecked(True)
                    self._open_folds.add((self.entry.message_id, position))
                    self._fitted = (0, 0)

    def top_of_mark(self) -> int:
        tops = (
            each.mapTo(self, each.cursorRect(marks[0].cursor).topLeft()).y()
            for each in self.findChildren(RichText)
            if each.isVisible() and (marks := each.extraSelections())
        )
        return min(tops, default=0)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self.window())
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.menu_opening.emit(menu)
        for text in self.findChildren(RichText):
            text.add_to_menu(menu, event.globalPos())
        self.footer.add_to_menu(menu)
        if menu.isEmpty():
            menu.deleteLater()
        else:
            menu.popup(event.globalPos())

    def controls(self) -> list[QWidget]:
        """Return the widgets that Tab stops at, in reading order."""
        buttons = [
            it for it in self.findChildren(QAbstractButton) if it.isVisible() and it.isEnabled()
        ]
        return sorted(
            buttons, key=lambda it: (it.mapTo(self, QPoint()).y(), it.mapTo(self, QPoint()).x())
        )

    def _show_block(self, message_id: str, position: int, block: Block) -> None:
        kind = _WIDGETS[type(block)]
        if position == len(self.blocks):
            self.blocks.append(self._new_block(kind))
        elif type(self.blocks[position]) is not kind:
            _discard(self.blocks[position])
            self.blocks[position] = self._new_block(kind)
        widget = self.blocks[position]
        widget.show_block(block)
        if isinstance(widget, FoldWidget):
            widget.header.setChecked((message_id, position) in self._open_folds)

    def _new_block(self, kind: type[BlockWidget]) -> BlockWidget:
        widget = kind(self)
        if isinstance(widget, FoldWidget):
            widget.header.clicked.connect(self._remember_folds)
            widget.steps_opened.connect(self.steps_opened)
        elif isinstance(widget, ShortcutWidget):
            widget.taken.connect(lambda name: self.acted.emit(self.row, MessageAction[name]))
        elif isinstance(widget, PictureWidget):
            widget.opened.connect(self.picture_opened)
        elif isinstance(widget, DiagramWidget):
            widget.resized.connect(self._fit_again)
            widget.turned.connect(self._remember_folds)
        if text := widget.findChild(RichText):
            text.pressed.connect(self.text_pressed)
        widget.show()
        return widget

    def _show_controls(self) -> None:
        entry = self.entry
        more = self.tr("Show more ({count} characters left)")
        self.more_button.set_face(
            more.format(count=display.count(entry.hidden_characters)), "chevrons-down"
        )
        self.more_button.setVisible(entry.hidden_characters > 0)
        can_retry = self._offered.retry and entry.awaits_reply
        self.retry_button.setVisible(can_retry)
        self.connect_button.setVisible(can_retry and entry.needs_connection)
        self._offers.setVisible(can_retry or entry.hidden_characters > 0)
        self.footer.show_entry(
            entry, self._offered.branching, self._offered.alternatives.get(self.row)
        )
        mine = entry.role == "user"
        self.setAccessibleName(self.tr("Your message") if mine else self.tr("Reply"))
        self.setAccessibleDescription(entry.text[:1000])

    def _place_children(self, width: int) -> int:
        top = gap = 0
        for widget, block in zip(self.blocks, self.entry.blocks, strict=False):
            height = widget.fit(width)
            widget.setGeometry(0, top + gap, width, height)
            top += gap + height
            gap = GAP - 4 if isinstance(block, Remark | Fold) else GAP
        for bar, space in ((self.footer, 3), (self._offers, 6)):
            if not bar.isHidden():
                height = max(bar.sizeHint().height(), self.footer.copy_button.sizeHint().height())
                bar.setGeometry(0, top + space, width, height)
                top += space + height
        if self.entry.summary:
            height = self.blocks[-1].fit(width)
            self.blocks[-1].setGeometry(0, top + GAP, width, height)
            top += GAP + height
        return top + (_SPACE_AFTER_TURN if self.entry.footer else _SPACE_AFTER_STEP)

    def _fit_again(self) -> None:
        self._fitted = (0, 0)
        self.resized.emit()

    def _remember_folds(self) -> None:
        for position, widget in enumerate(self.blocks):
            key = (self.entry.message_id, position)
            if isinstance(widget, FoldWidget) and widget.header.isChecked():
                self._open_folds.add(key)
            else:
                self._open_folds.discard(key)
        self._fitted = (0, 0)
        self.fold_toggled.emit()

    def _button(self, text: str, icon: str, action: MessageAction) -> Button:
        button = Button(text, icon)
        button.clicked.connect(lambda: self.acted.emit(self.row, action))
        return button


def _discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()
