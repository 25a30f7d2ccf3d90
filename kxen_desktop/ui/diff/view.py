"""This view shows the rows of a sheet, and lets the user pick lines."""

from collections.abc import Callable, Collection, Sequence

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import (
    QContextMenuEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QMenu, QWidget
from shiboken6 import isValid

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.workspace.patches import DiffLine, Hunk
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.diff.bars import HunkBar
from kxen_desktop.ui.diff.painter import RowPainter
from kxen_desktop.ui.diff.sheet import Classes, DiffRow, LineRow, Sheet, arranged, colouring
from kxen_desktop.ui.theme.tokens import small_font
from kxen_desktop.ui.widgets.labels import Label


class DiffView(QAbstractScrollArea):
    """The scroll bar counts rows, so no row's height is needed until it comes into sight."""

    def __init__(self, context: AppContext, name: str) -> None:
        super().__init__()
        self.setObjectName("well")
        self.setAccessibleName(name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setViewportMargins(0, 3, 0, 3)
        self.viewport().setMouseTracking(True)
        self.sheet, self.is_split = Sheet(), False
        self.rows: list[DiffRow] = []
        self.bars: dict[int, QWidget] = {}  # The rows in sight that are widgets.
        self.tops: dict[int, int] = {}  # Of every row in sight.
        self._context = context
        self._picked = (-1, -1)  # Where the selection began, and where it ends.
        self._offered: DiffLine | None = None
        self._classes: list[list[Classes]] = []
        self._colouring = CancelToken()
        self._painter = RowPainter(self.sheet, [], 0, False)

    def show_sheet(self, sheet: Sheet, texts: Callable[[], Sequence[str]] = tuple) -> None:
        """Show it at once, and its colours once they are known. `texts` is called on a worker."""
        is_same_file, self.sheet, self._classes = sheet.path == self.sheet.path, sheet, []
        self._colouring.cancel()
        self._colouring = cancel = CancelToken()
        context = self._context

        def step() -> None:
            if not (context.is_open and isValid(self)):
                cancel.cancel()
            cancel.check()
            context.root.storage.bulk_gate.step()

        def done(classes: list[list[Classes]]) -> None:
            if sheet is self.sheet:
                self._classes = classes
                self._start_painting()

        if not is_same_file:
            self.verticalScrollBar().setValue(0)
        self.arrange()
        if sheet.patch.hunks:
            context.tasks.run(
                lambda: colouring(sheet, texts(), step),
                owner=self,
                done=done,
                failed=lambda _: None,
            )

    def set_split(self, is_split: bool) -> None:
        if is_split != self.is_split:
            self.is_split = is_split
            self.arrange()

    def arrange(self) -> None:
        self._drop_bars(keep=())
        self.rows, self._picked = self._rows(), (-1, -1)
        self._start_painting()

    def pick(self, at: int, *, extends: bool = False) -> None:
        at = max(min(at, len(self.rows) - 1), 0)
        self._picked = (self._picked[0] if extends and self._picked[0] >= 0 else at, at)
        bar = self.verticalScrollBar()
        bar.setValue(min(max(bar.value(), self._first_to_show(at)), at))
        if line := self.picked_line:
            self.setAccessibleDescription(f"{line.new or line.old} {line.kind}{line.text[:400]}")
        self.viewport().update()

    @property
    def picked_line(self) -> DiffLine | None:
        row = self.rows[self._picked[1]] if 0 <= self._picked[1] < len(self.rows) else None
        return row.line if isinstance(row, LineRow) else None

    def paintEvent(self, event: QPaintEvent) -> None:
        first, last = sorted(self._picked)
        with QPainter(self.viewport()) as painter:
            for at, top in self.tops.items():
                if isinstance(row := self.rows[at], LineRow):
                    is_picked = first <= at <= last
                    self._painter.paint(
                        painter, row, top, is_picked=is_picked, offered=self._offered
                    )

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._place()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._start_painting()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.StyleChange, QEvent.Type.FontChange) and self.isVisible():
            self._start_painting()
        super().changeEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at, is_left = (
            self._row_at(event.position().toPoint()),
            event.button() == Qt.MouseButton.LeftButton,
        )
        if at is not None and (is_left or not min(self._picked) <= at <= max(self._picked)):
            self.pick(at, extends=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = self._row_at(event.position().toPoint())
        if event.buttons() & Qt.MouseButton.LeftButton and at is not None:
            self.pick(at, extends=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys, at, page = Qt.Key, self._picked[1], max(len(self.tops) - 2, 1)
        at = at if at >= 0 else self.verticalScrollBar().value() - 1
        moves: dict[int, int] = {
            keys.Key_Up: at - 1,
            keys.Key_Down: at + 1,
            keys.Key_PageUp: at - page,
            keys.Key_PageDown: at + page,
            keys.Key_Home: 0,
            keys.Key_End: len(self.rows),
        }
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy()
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self._picked = (0, len(self.rows) - 1)
            self.viewport().update()
        elif event.key() in moves:
            self.pick(
                moves[event.key()],
                extends=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier),
            )
        else:
            event.ignore()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if line := self.picked_line:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self._fill_menu(menu, line)
            menu.popup(event.globalPos())

    def _fill_menu(self, menu: QMenu, line: DiffLine) -> None:
        menu.addAction(self.tr("Copy"), self._copy)

    def _rows(self) -> list[DiffRow]:
        return arranged(self.sheet, is_split=self.is_split, kept=(), comments=())

    def _bar_for(self, at: int) -> QWidget:
        if isinstance(row := self.rows[at], Hunk):
            return HunkBar(row, is_kept=False, has_buttons=False)
        note = Label(str(row), "muted", small_font(), wrap=True)
        note.setContentsMargins(10, 6, 10, 6)
        return note

    def _room_below(self, at: int) -> int:
        """Return the height of anything that a subclass puts below a row."""
        return 0

    def _copy(self) -> None:
        """Copy the picked lines as they are now, or if all were removed, as they were."""
        rows = self.rows[max(min(self._picked), 0) : max(self._picked) + 1]
        lines = [it.line for it in rows if isinstance(it, LineRow)]
        present = [it for it in lines if it.new] or lines
        QGuiApplication.clipboard().setText("\n".join(it.text for it in present))

    def _row_at(self, point: QPoint) -> int | None:
        return max((at for at, top in self.tops.items() if top <= point.y()), default=None)

    def _start_painting(self) -> None:
        self._painter = RowPainter(
            self.sheet, self._classes, self.viewport().width(), self.is_split
        )
        self.tops = {}
        bar = self.verticalScrollBar()
        bar.setRange(0, self._first_to_show(len(self.rows) - 1))
        bar.setPageStep(max(self.viewport().height() // self._painter.line_height - 1, 1))
        self._place()

    def _first_to_show(self, last: int) -> int:
        """Return the first row with which `last` is still wholly in sight."""
        room = self.viewport().height()
        for at in range(last, -1, -1):
            if (room := room - self._height(at) - self._room_below(at)) < 0:
                return min(at + 1, last)
        return 0

    def _height(self, at: int) -> int:
        if isinstance(row := self.rows[at], LineRow):
            return self._painter.height(row)
        if at not in self.bars:
            self.bars[at] = self._bar_for(at)
            self.bars[at].setParent(self.viewport())
            self.bars[at].ensurePolished()
        bar = self.bars[at]
        return max(bar.heightForWidth(self.viewport().width()), bar.minimumSizeHint().height())

    def _place(self) -> None:
        self._context.tasks.go_first()
        area, top, self.tops = self.viewport(), 0, {}
        for at in range(self.verticalScrollBar().value(), len(self.rows)):
            if top > area.height():
                break
            self.tops[at], height = top, self._height(at)
            if bar := self.bars.get(at):
                bar.setGeometry(0, top, area.width(), height)
                bar.show()
            top += height + self._room_below(at)
        self._drop_bars(keep=self.tops)
        area.update()

    def _drop_bars(self, keep: Collection[int]) -> None:
        for at in [it for it in self.bars if it not in keep]:
            bar = self.bars.pop(at)
            if bar.isAncestorOf(self.focusWidget() or self):
                self.setFocus()
            bar.hide()
            bar.deleteLater()
