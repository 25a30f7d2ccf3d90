"""This module builds a bot's tabs that are lists: its runs, memory and files."""

import base64
import re
from functools import partial

from PySide6.QtWidgets import QWidget

from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.text import decode_text
from kxen_desktop.store.bots.artifacts import ArtifactManifest
from kxen_desktop.store.bots.memory import Item
from kxen_desktop.store.bots.run import BotRun
from kxen_desktop.store.bots.values import in_words
from kxen_desktop.ui import display
from kxen_desktop.ui.bots.desk import Desk
from kxen_desktop.ui.bots.run_view import open_run
from kxen_desktop.ui.bots.wording import DOT, run_cause, run_look
from kxen_desktop.ui.theme.tokens import small_font
from kxen_desktop.ui.transcript.gist import gist
from kxen_desktop.ui.transcript.long_text import LongTextDialog
from kxen_desktop.ui.transcript.picture_dialog import PictureDialog
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import Act, ActionCard, Line
from kxen_desktop.ui.widgets.dialogs import confirm
from kxen_desktop.ui.widgets.edit_dialog import EditDialog
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column, row
from kxen_desktop.ui.widgets.page import scrolling

translate = display.translate
_LINES_AT_FIRST = 30


class CardTab(QWidget):
    def __init__(
        self, desk: Desk, bot_id: str, if_none: str, note: str, new: Act | None = None
    ) -> None:
        super().__init__()
        self.desk, self.bot_id, self._if_none = desk, bot_id, if_none
        self._most = _LINES_AT_FIRST
        self.card, self.new_button = ActionCard(), Button(new.name if new else "", "plus")
        self.more_button = Button(translate("Bots", "Show more"), "chevrons-down", "quiet")
        top = row((Label(note, "muted", small_font(), wrap=True), 1), self.new_button, gap=12)
        column(scrolling(column(top, self.card, self.more_button, gap=10)), on=self)
        self.new_button.setVisible(new is not None)
        self.more_button.hide()
        self.card.show_lines([Line(translate("Bots", "Loading…"))])
        self._following = desk.follow(self, self._read, self._show)
        self.new_button.clicked.connect(lambda: new and new.run())
        self.more_button.clicked.connect(self._show_more)

    def read(self) -> list[Line]:
        """Read the tab's lines. This runs on a worker."""
        raise NotImplementedError

    def _read(self) -> list[Line]:
        try:
            return self.read()
        except Damaged as damage:
            return [Line(str(damage))]

    def _show(self, lines: list[Line]) -> None:
        self.card.show_lines(lines[: self._most] or [Line(self._if_none)])
        self.more_button.setVisible(len(lines) > self._most)

    def _show_more(self) -> None:
        self._most += _LINES_AT_FIRST
        self._following.request()


def run_line(desk: Desk, run: BotRun, parent: QWidget, name: str = "") -> Line:
    state, usage = run_look(run, is_stopped=desk.bots.waits_for_resume(run))[1], run.usage
    spent = display.spending(
        usage.input_tokens + usage.output_tokens, run.unknown_calls * (not run.is_open)
    )
    about = [state, run_cause(run), display.day_and_time(run.created_at_ms), spent]
    title = name or gist(in_words(run.result or run.spec.input), 120)
    show = Act(
        translate("Bots", "Open the run"), partial(open_run, desk, run.id, parent), "chevron-right"
    )
    return Line(title, DOT.join(filter(None, about)), [show])


class RunsTab(CardTab):
    def __init__(self, desk: Desk, bot_id: str) -> None:
        note = translate("Bots", "Each run keeps its input, every tool call and its result.")
        super().__init__(desk, bot_id, translate("Bots", "It has not run yet"), note)

    def read(self) -> list[Line]:
        store = self.desk.store
        ids = [it.id for it in reversed(store.outlines.all()) if it.bot_id == self.bot_id]
        runs = filter(None, map(store.runs.find, ids[: self._most + 1]))
        return [run_line(self.desk, it, self) for it in runs]


class MemoryTab(CardTab):
    def __init__(self, desk: Desk, bot_id: str) -> None:
        note = translate("Bots", "It is told the newest of these in each run.")
        new = Act(translate("Bots", "Add…"), lambda: self._edit(None))
        super().__init__(desk, bot_id, translate("Bots", "It remembers nothing"), note, new)

    def read(self) -> list[Line]:
        items = self.desk.store.memories[self.bot_id].read().items.values()
        return [
            Line(
                display.one_line(it.content, 400),
                display.day_and_time(it.updated_at_ms),
                [
                    Act(self.tr("Edit"), partial(self._edit, it), "pencil"),
                    Act(self.tr("Remove"), partial(self._remove, it), "trash"),
                ],
            )
            for it in sorted(items, key=lambda it: -it.updated_at_ms)
        ]

    def _edit(self, item: Item | None) -> None:
        edits = self.desk.edits
        save = (
            partial(edits.reword_memory, self.bot_id, item.item_id)
            if item
            else partial(edits.add_memory, self.bot_id)
        )
        EditDialog(
            self.window(),
            self.tr("Something to remember"),
            self.tr("Keep secrets out of it."),
            item.content if item else "",
            self.tr("Save"),
            lambda dialog: self.desk.submit(dialog, partial(save, dialog.text())),
        ).open()

    def _remove(self, item: Item) -> None:
        remove = partial(self.desk.edits.remove_memory, self.bot_id, item.item_id)
        text = display.one_line(item.content)
        confirm(
            self,
            self.tr("Have it forget this?"),
            text,
            self.tr("Remove"),
            lambda: self.desk.do(remove),
        )


class FilesTab(CardTab):
    def __init__(self, desk: Desk, bot_id: str) -> None:
        note = translate("Bots", "Each is checked against its checksum when you open or save it.")
        super().__init__(desk, bot_id, translate("Bots", "It has left no files"), note)

    def read(self) -> list[Line]:
        store, lines = self.desk.store, []
        runs = [it for it in store.outlines.all() if it.bot_id == self.bot_id]
        owners = {self.bot_id, *(it.id for it in runs)}
        for is_trashed in (False, True):
            kept = store.artifacts.all(trashed=is_trashed)
            lines += [self._line(it, is_trashed) for it in kept if it.owner.id in owners]
        return lines

    def _line(self, file: ArtifactManifest, is_trashed: bool) -> Line:
        move = partial(self.desk.edits.move_file, file.artifact_id, to_trash=not is_trashed)
        about = [display.day_and_time(file.created_at_ms), display.size(file.size_bytes)]
        acts = [
            Act(self.tr("Preview"), partial(self._preview, file), "eye"),
            Act(self.tr("Save…"), partial(self._save, file), "download"),
            Act(self.tr("Move to the trash"), partial(self.desk.do, move), "trash"),
        ]
        if is_trashed:
            about, acts = (
                [self.tr("In the trash"), *about],
                [Act(self.tr("Restore"), partial(self.desk.do, move))],
            )
        return Line(file.display_name, DOT.join(about), acts)

    def _preview(self, file: ArtifactManifest) -> None:
        is_picture = file.media_type in ("image/png", "image/jpeg", "image/gif", "image/webp")

        def read() -> str:
            data = self.desk.store.artifacts.read(file.artifact_id)
            try:
                return base64.b64encode(data).decode() if is_picture else decode_text(data)
            except Invalid:
                raise Invalid(
                    translate("Bots", "It is not text. Save it, and open it elsewhere.")
                ) from None

        def show(text: str) -> None:
            dialog = (
                PictureDialog(self.desk.tasks, text, self)
                if is_picture
                else LongTextDialog(text, "", self)
            )
            dialog.setWindowTitle(file.display_name)
            dialog.open()

        self.desk.tasks.read(read, owner=self, done=show)

    def _save(self, file: ArtifactManifest) -> None:
        name = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", file.display_name)
        read = self.desk.store.artifacts.read
        self.desk.exporter.save(self.tr("Save the file"), name, lambda: [read(file.artifact_id)])
