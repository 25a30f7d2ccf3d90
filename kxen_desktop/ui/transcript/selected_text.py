"""This module copies a selection, whose rows may be out of sight or not read yet."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication, QTextDocument

from kxen_desktop.ui.drawing.formulas import Formula
from kxen_desktop.ui.theme.tokens import code_font, colours
from kxen_desktop.ui.transcript import entries
from kxen_desktop.ui.transcript.entries import END
from kxen_desktop.ui.transcript.entry_model import EntryModel
from kxen_desktop.ui.transcript.text_document import (
    style_sheet,
    text_between,
    verbatim,
    with_room_for,
)


class TextPlace(NamedTuple):
    row: int
    block: int
    position: int


class TextSpan(NamedTuple):
    start: TextPlace
    end: TextPlace

    def within(self, row: int) -> entries.Share | None:
        if not self.start.row <= row <= self.end.row:
            return None
        return max(self.start, (row, 0, 0))[1:], min(self.end, (row, END, END))[1:]


class _Excerpt(NamedTuple):
    html: str
    formulas: tuple[Formula, ...]
    start: int
    end: int


class SpanCopier(QObject):
    """A SpanCopier gathers rows as the model reads them, fills the clipboard, and goes away."""

    def __init__(self, model: EntryModel, span: TextSpan, open_folds: set[tuple[str, int]]) -> None:
        super().__init__(model)
        self._model, self._span, self._open_folds = model, span, frozenset(open_folds)
        self._row = span.start.row
        self._excerpts: list[_Excerpt] = []
        model.dataChanged.connect(self._gather)
        model.modelReset.connect(self.deleteLater)
        self._gather()

    def _gather(self) -> None:
        model = self._model
        while self._row <= min(self._span.end.row, model.rowCount() - 1):
            if not model.is_hidden(self._row):
                if (entry := model.entry(self._row)) is None:
                    return
                self._excerpts += self._excerpts_of(entry)
            self._row += 1
        model.dataChanged.disconnect(self._gather)
        work = partial(_plain_text, self._excerpts, style_sheet(colours(), code_font()))
        model.tasks.read(work, owner=self, done=self._finish)

    def _excerpts_of(self, entry: entries.TranscriptEntry) -> Iterator[_Excerpt]:
        share = self._span.within(self._row)
        for number, block in enumerate(entry.all_blocks):
            html = _shown(block, is_open=(entry.message_id, number) in self._open_folds)
            if html and (stretch := entries.stretch_of(number, share)):
                formulas = block.formulas if isinstance(block, entries.Prose) else ()
                yield _Excerpt(html, formulas, *stretch)

    def _finish(self, text: str) -> None:
        if text:
            QGuiApplication.clipboard().setText(text)
        self.deleteLater()


def _shown(block: entries.Block, *, is_open: bool) -> str:
    if isinstance(block, entries.Fold):
        html = block.html if is_open else block.glimpse
        return html and verbatim(html)
    if isinstance(block, entries.Bubble | entries.Code):
        return verbatim(block.html)
    return block.html if isinstance(block, entries.Prose) else ""


def _plain_text(excerpts: list[_Excerpt], sheet: str) -> str:
    document, texts = QTextDocument(), []
    document.setDefaultStyleSheet(sheet)
    for html, formulas, start, end in excerpts:
        document.setHtml(with_room_for(html, [(1, 1)] * len(formulas)))
        last = document.characterCount() - 1
        texts.append(text_between(document, formulas, min(start, last), min(end, last)))
    return "\n\n".join(it for it in texts if it.strip())
