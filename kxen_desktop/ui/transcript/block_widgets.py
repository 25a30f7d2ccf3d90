"""This module has one widget for each kind of block.

The transcript measures rows itself, so each widget places its children in `fit` and says how
tall it is, rather than waiting for a layout pass.
"""

import math
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, QSize, Qt, QVariantAnimation, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QHideEvent,
    QKeyEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QAbstractButton, QFrame, QMenu, QWidget

from kxen_desktop.ui.display import one_line, tooltip
from kxen_desktop.ui.file_links import open_file, place_in
from kxen_desktop.ui.theme.tokens import RADIUS, code_font, colours, font, small_font
from kxen_desktop.ui.theme.zoom import text_zoom, zoomed
from kxen_desktop.ui.transcript import entries
from kxen_desktop.ui.transcript.rich_text import RichText
from kxen_desktop.ui.transcript.text_document import verbatim
from kxen_desktop.ui.widgets.buttons import Button, CopyButton
from kxen_desktop.ui.widgets.labels import ElidedLabel, IconLabel
from kxen_desktop.ui.widgets.layouts import Stretch, row
from kxen_desktop.ui.widgets.notice import Notice
from kxen_desktop.ui.widgets.text_input import is_enter

PADDING = 14
_LIST_INDENT = 24
_WIDEST_TOOL_NAME = 240
_BUBBLE_SHARE = 0.85
_PICTURE_AREA = QSize(360, 240)


class BlockWidget(QWidget):
    def show_block(self, block: Any) -> None:
        raise NotImplementedError

    def fit(self, width: int) -> int:
        raise NotImplementedError

    def shown_text(self) -> RichText | None:
        text = self.findChild(RichText)
        return text if text and not text.isHidden() else None

    def position_at(self, point: QPoint) -> int:
        """A block that shows no text is selected whole or not at all."""
        if text := self.shown_text():
            return text.position_at(text.mapFrom(self, point))
        return 0 if point.y() < self.height() / 2 else entries.END

    def select(self, stretch: tuple[int, int] | None) -> None:
        if text := self.findChild(RichText):
            text.select(*stretch or (0, 0))


def _child_frame(parent: QWidget, name: str) -> QFrame:
    frame = QFrame(parent)
    frame.setObjectName(name)
    return frame


class ProseWidget(BlockWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.text = RichText(self)

    def show_block(self, block: entries.Prose) -> None:
        self.text.set_scrolls(block.is_table or bool(block.formulas))
        self.text.set_html(block.html, block.formulas)

    def fit(self, width: int) -> int:
        return self.text.fit(width)


class BubbleWidget(BlockWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._frame = _child_frame(self, "bubble")
        self.text = RichText(self._frame)

    def show_block(self, block: entries.Bubble) -> None:
        self.text.set_html(verbatim(block.html))

    def fit(self, width: int) -> int:
        widest = int(width * _BUBBLE_SHARE) - 2 * PADDING
        self.text.fit(widest)
        needed = min(math.ceil(self.text.document().idealWidth()) + 2, widest)
        height = self.text.fit(needed) + 18
        self.text.move(PADDING, 10)
        self._frame.setGeometry(width - needed - 2 * PADDING, 0, needed + 2 * PADDING, height)
        return height


class CodeWidget(BlockWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._block = entries.Code("", "", "")
        self._frame = _child_frame(self, "card")
        self._header = QWidget(self._frame)
        self.caption = ElidedLabel(tone="muted", font=zoomed(small_font()))
        self.copy_button = CopyButton(self.tr("Copy"), lambda: self._block.text)
        self.copy_button.setFont(small_font())
        self._header_row = row(
            (self.caption, 1), self.copy_button, on=self._header, gap=0, margins=(PADDING, 4, 5, 0)
        )
        self.text = RichText(self._frame, code_font())
        self.text.setTabStopDistance(self.text.fontMetrics().horizontalAdvance("    "))

    def show_block(self, block: entries.Code) -> None:
        self._block = block
        self.caption.setText(block.language)
        self.text.set_html(verbatim(block.html))

    def fit(self, width: int) -> int:
        indent, top = self._fit_header(width)
        self.text.move(PADDING, top + 2)
        height = top + self.text.fit(width - indent - 2 * PADDING) + 12
        self._frame.setGeometry(indent, 0, width - indent, height)
        return height + 2

    def _fit_header(self, width: int) -> tuple[int, int]:
        """Return how far the card is indented, and where its header ends."""
        indent = min(self._block.depth * _LIST_INDENT, width // 3)
        top = self._header.sizeHint().height()
        self._header.resize(width - indent, top)
        return indent, top


class FocusableArea(QAbstractButton):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def sizeHint(self) -> QSize:
        """Return the minimum size.

        The area's labels give way, so it needs no more than their least.
        """
        return self.minimumSizeHint()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_enter(event):
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.hasFocus():
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QColor(colours().accent))
                edge = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
                painter.drawRoundedRect(edge, RADIUS, RADIUS)


class _HeadedWidget(BlockWidget):
    """A _HeadedWidget is a card whose first line can be clicked."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._frame = _child_frame(self, "card")
        self.header = FocusableArea(self._frame)
        self._icon, self._chevron = IconLabel("brain"), IconLabel("chevron-right")
        self._title = ElidedLabel(font=zoomed(font(0.95, QFont.Weight.Medium)))
        self._summary = ElidedLabel(tone="muted", font=zoomed(font(0.95)))
        self._aside = ElidedLabel(tone="muted", font=zoomed(small_font()))
        self._slot = QWidget()  # Room for a button, which lies above the line.
        self._slot.hide()
        pieces = self._icon, self._title, (self._summary, 1), self._aside, self._slot, self._chevron
        row(*pieces, on=self.header, gap=8, margins=(12, 6, 10, 6))

    def _show_line(self, block: entries.Fold | entries.Shortcut) -> None:
        self._icon.set_icon(block.icon, block.tone)
        self._title.setText(block.title)
        needed = self._title.fontMetrics().horizontalAdvance(block.title) + 2
        self._title.setFixedWidth(min(needed, _WIDEST_TOOL_NAME * text_zoom().percent // 100))
        self._summary.setText(block.summary)
        self._aside.setText(block.aside)
        self._aside.set_tone(block.tone)
        self.header.setAccessibleName(f"{block.title} {block.summary} {block.aside}")

    def _fit_line(self, width: int, *, is_open: bool) -> int:
        self._chevron.set_icon("chevron-down" if is_open else "chevron-right", "muted")
        needed = self._aside.fontMetrics().horizontalAdvance(self._aside.text()) + 2
        self._aside.setFixedWidth(min(needed, width * 2 // 5))
        return max(self._title.sizeHint().height() + 14, self.header.sizeHint().height())


class ShortcutWidget(_HeadedWidget):
    taken = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._action, self._is_open = "", False
        self.header.clicked.connect(lambda: self.taken.emit(self._action))

    def show_block(self, block: entries.Shortcut) -> None:
        self._action, self._is_open = block.action, block.is_open
        self._show_line(block)

    def fit(self, width: int) -> int:
        height = self._fit_line(width, is_open=self._is_open)
        for it in (self.header, self._frame):
            it.resize(width, height)
        return height


class FoldWidget(_HeadedWidget):
    steps_opened = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._block: entries.Fold | None = None
        self.header.setCheckable(True)
        self.body = RichText(self._frame)
        self.side_button: Button | None = None  # It opens a sub-agent's steps, or a file.

    def show_block(self, block: entries.Fold) -> None:
        self._block = block
        has_steps = bool(block.sub_agent_id or block.agents)
        has_button = has_steps or bool(block.address)
        if has_button and not self.side_button:
            self.side_button = Button("", kind="quiet")
            self.side_button.setParent(self._frame)
            self.side_button.clicked.connect(self._open_aside)
        self._slot.setVisible(has_button)
        if button := self.side_button:
            button.setVisible(has_button)
            button.set_face(
                *(
                    (self.tr("Steps"), "list-tree")
                    if has_steps
                    else (self.tr("Open the file"), "file-code")
                )
            )
            button.set_icon_only(not has_steps)
        self._show_line(block)
        self.body.setFont(zoomed(code_font() if block.monospace else font()))

    def fit(self, width: int) -> int:
        is_open = self.header.isChecked()
        height = self._fit_line(width, is_open=is_open)
        if self.side_button and not self.side_button.isHidden():
            size = self.side_button.sizeHint().boundedTo(QSize(width, height - 4))
            self._slot.setFixedWidth(size.width() - 12)
            self.side_button.resize(size)
            self.side_button.move(width - size.width() - 28, (height - size.height()) // 2)
        self.header.resize(width, height)
        html = self._block and (self._block.html if is_open else self._block.glimpse)
        self.body.setVisible(bool(html))
        if html and self._block:  # Laid out only when it is asked for.
            self.body.set_html(verbatim(html, "code" if self._block.monospace else "comment"))
            self.body.move(PADDING, height + 2)
            height += self.body.fit(width - 2 * PADDING) + 12
        self._frame.resize(width, height)
        return height

    def _open_aside(self) -> None:
        if self._block and self._block.sub_agent_id:
            self.steps_opened.emit(self._block.sub_agent_id)
        elif self._block and self._block.agents and (button := self.side_button):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for agent_id, title in self._block.agents:
                name = one_line(title, 60).replace("&", "&&")
                menu.addAction(name, partial(self.steps_opened.emit, agent_id))
            menu.popup(button.mapToGlobal(button.rect().bottomLeft()))
        elif self._block:
            open_file(self, *place_in(self._block.address))


class PictureWidget(BlockWidget):
    opened = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._block: entries.Picture | None = None
        self.button = FocusableArea(self)
        self.button.setAccessibleName(self.tr("Open the image"))
        self.button.clicked.connect(self._open)

    def show_block(self, block: entries.Picture) -> None:
        self._block = block
        self.update()

    def fit(self, width: int) -> int:
        assert self._block is not None
        size = self._block.thumbnail.size()
        room = _PICTURE_AREA.boundedTo(QSize(width, _PICTURE_AREA.height()))
        if size.width() > room.width() or size.height() > room.height():
            size = size.scaled(room, Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))
        left = width - size.width() if self._block.on_right else 0
        self.button.setGeometry(QRect(left, 0, size.width(), size.height()))
        return size.height()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._block is None:
            return
        area = QRectF(self.button.geometry())
        outline = QPainterPath()
        outline.addRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), RADIUS, RADIUS)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setClipPath(outline)
            painter.drawImage(area, self._block.thumbnail)
            painter.setClipping(False)
            painter.strokePath(outline, QColor(colours().border))

    def _open(self) -> None:
        if self._block:
            self.opened.emit(self._block.data)


class RemarkWidget(BlockWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._icon = IconLabel("info", size=14)
        self.label = ElidedLabel(tone="muted", font=zoomed(font(0.95)))
        self._row = row(
            Stretch, self._icon, self.label, Stretch, on=self, gap=7, margins=(1, 0, 1, 0)
        )

    def show_block(self, block: entries.Remark) -> None:
        self._icon.set_icon(block.icon, block.tone)
        self.label.setText(block.text)
        self.label.setToolTip(tooltip(block.text))
        self._row.setStretch(0, int(block.on_right))
        self._row.setStretch(3, int(not block.on_right))

    def fit(self, width: int) -> int:
        return self.label.sizeHint().height()


class AlertWidget(BlockWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.notice = Notice()
        self.notice.setParent(self)

    def show_block(self, block: entries.Alert) -> None:
        self.notice.show_text(block.tone, block.headline, block.detail, block.icon)

    def fit(self, width: int) -> int:
        height = self.notice.heightForWidth(width)
        self.notice.resize(width, height)
        return height


class ActivityWidget(BlockWidget):
    """This widget shows three dots that pulse while the model works."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.label = ElidedLabel(tone="muted", font=zoomed(font(0.95)))
        row(34, (self.label, 1), on=self, gap=0)
        self._pulse = QVariantAnimation(self)
        self._pulse.setStartValue(0)
        self._pulse.setEndValue(12)  # Whole steps, so it repaints ten times a second.
        self._pulse.setDuration(1200)
        self._pulse.setLoopCount(-1)
        self._pulse.valueChanged.connect(self._repaint_dots)

    def show_block(self, block: entries.Activity) -> None:
        self.label.setText(block.text)
        self.setAccessibleName(block.text or self.tr("The model is writing"))

    def fit(self, width: int) -> int:
        return self.fontMetrics().height() + 6

    def showEvent(self, event: QShowEvent) -> None:
        self._pulse.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._pulse.stop()

    def paintEvent(self, event: QPaintEvent) -> None:
        phase = (self._pulse.currentValue() or 0) / 12
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours().accent))
            for dot in range(3):
                painter.setOpacity(0.62 + 0.38 * math.sin(2 * math.pi * (phase - dot / 5)))
                painter.drawEllipse(QPointF(4 + dot * 9, self.height() / 2), 2.6, 2.6)

    def _repaint_dots(self) -> None:
        self.update(0, 0, 30, self.height())
