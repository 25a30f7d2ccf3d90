"""This dialog shows consent, a preview, progress, and then what came and what did not."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QProgressBar, QWidget

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.engine.importing.importer import Importer, ImportReport
from kxen_desktop.engine.importing.survey import Survey, survey
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.importing.preview import Preview, transcripts
from kxen_desktop.ui.importing.sources import Sources
from kxen_desktop.ui.theme.tokens import font, small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, frame, row
from kxen_desktop.ui.widgets.notice import Notice


class ImportDialog(QDialog):
    imported = Signal(str)  # The latest of the new sessions, once the dialog has closed.
    _progressed = Signal(int)

    def __init__(self, context: AppContext, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Import your history"))
        self._context = context
        self._found = Survey()
        self._working: CancelToken | None = None
        self._next: Callable[[], object] = self._look
        self.heading = Label(self.windowTitle(), font=font(1.3, QFont.Weight.DemiBold))
        consent = self.tr(
            "If you agree, the transcripts in these folders are read. They are never changed, "
            "and nothing leaves this computer. You see what was found before it is imported."
        )
        self.note = Label(consent, "muted", wrap=True)
        self.notice = Notice()
        self.sources, self.preview = Sources(context), Preview()
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName(self.tr("Progress"))
        self.skipped = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.skipped.setAccessibleName(self.tr("What was left out"))
        self.skipped.setFont(small_font())
        self._listing, self._left_out = frame("card"), QWidget()
        column(self.preview, on=self._listing, margins=6)
        title = Label(self.skipped.accessibleName(), font=font(1, QFont.Weight.Medium))
        column(self.skipped, on=(card := frame("card")), margins=8)
        column(title, card, on=self._left_out, gap=6)
        self.next_button = Button(self.tr("Read These Folders"), kind="primary")
        self.cancel_button = Button(self.tr("Cancel"))
        self._bodies = self.sources, self._listing, self.progress, self._left_out
        column(
            self.heading,
            self.note,
            self.notice,
            *((it, 100) for it in self._bodies),
            Stretch,
            row(Stretch, self.cancel_button, self.next_button, gap=8),
            on=self,
            gap=12,
            margins=22,
        )
        self._show_body(self.sources)
        self.resize(620, max(470, self.fontMetrics().lineSpacing() * 24))
        self.next_button.setEnabled(False)
        self.cancel_button.setFocus()

        self.sources.changed.connect(
            lambda: self.next_button.setEnabled(bool(self.sources.chosen()))
        )
        self.preview.changed.connect(self._show_choice)
        self._progressed.connect(self.progress.setValue)
        self.next_button.clicked.connect(lambda: self._next())
        self.cancel_button.clicked.connect(self.reject)

    def reject(self) -> None:
        """Work under way stops first, so that the dialog can say how far it got."""
        if self._working:
            self._working.cancel()
        else:
            super().reject()

    def _look(self) -> None:
        root, folders, cancel = self._context.root, self.sources.chosen(), CancelToken()

        def step() -> None:
            root.storage.bulk_gate.step()
            cancel.check()

        def look() -> Survey:
            found = [survey(root, tool, folder, step) for tool, folder in folders.items()]
            return Survey(
                [it for each in found for it in each.files],
                [it for each in found for it in each.skipped],
            )

        self._start(self.tr("Looking through the folders…"), cancel, 0)
        self._context.tasks.run(look, owner=self, done=self._show_found, failed=self._fail)

    def _show_found(self, found: Survey) -> None:
        self._working, self._found = None, found
        if not (new := [it for it in found.files if not it.is_imported]):
            self._context.tasks.save(partial(self._following(), ()))
            self._show_report(ImportReport(unchanged=len(found.files)))
            return
        self.preview.show_files(new)
        self._show_body(self._listing)
        self._offer(self.tr("Import"), self._import)
        self._show_choice()
        self.preview.setFocus()

    def _following(self) -> Callable[[Iterable[str]], None]:
        """Return the write that follows the chosen folders, without some workspaces, if wanted."""
        edits, is_wanted = self._context.edits.mirrors, self.sources.follow.isChecked()
        folders = self.sources.chosen() if is_wanted else {}

        def follow(left_out: Iterable[str]) -> None:
            for tool, folder in folders.items():
                edits.follow(tool, folder, left_out)

        return follow

    def _show_choice(self) -> None:
        chosen = self.preview.chosen()
        sentences = [
            self.tr("To import: {transcripts}, {size}. Click a workspace to leave it out.").format(
                transcripts=transcripts(len(chosen)),
                size=display.size(sum(it.size for it in chosen)),
            )
        ]
        if known := sum(it.is_imported for it in self._found.files):
            sentences.append(self._nothing_new_in(known))
        self.note.setText(" ".join(sentences))
        self.next_button.setEnabled(bool(chosen))

    def _import(self) -> None:
        root, around, chosen, cancel = (
            self._context.root,
            self._found.files,
            self.preview.chosen(),
            CancelToken(),
        )

        follow = self._following()

        def work() -> ImportReport:
            files = [it for it in around if it in chosen or it.is_imported]
            report = Importer(root, around, cancel).run(
                files, lambda share: self._progressed.emit(round(share * 1000))
            )
            if not report.was_cancelled:
                follow({it.directory for it in around if it not in files})
            return report

        self._start(
            self.tr("Importing… If you cancel, what is imported by then stays."), cancel, 1000
        )
        self._context.tasks.after_saves(work, owner=self, done=self._show_report, failed=self._fail)

    def _show_report(self, report: ImportReport) -> None:
        self._working = None
        brought = report.sessions or report.extended or report.input or report.output
        heading = self.tr("Your history is here") if brought else self.tr("Nothing new was found")
        is_cut_short = report.was_cancelled or report.failure
        self.heading.setText(self.tr("The import stopped") if is_cut_short else heading)
        figures = (
            (self.tr("New sessions: {count}."), len(report.sessions)),
            (self.tr("Sessions with new messages: {count}."), len(report.extended)),
            (self.tr("Tokens, shown in Usage as imported: {count}."), report.input + report.output),
        )
        lines = [text.format(count=display.count(count)) for text, count in figures if count]
        lines += [self._nothing_new_in(report.unchanged)] * bool(report.unchanged)
        lines += [self.tr("Import again to get the rest.")] * bool(is_cut_short)
        self.note.setText(
            "\n".join(lines) or self.tr("No conversation was found in these folders.")
        )
        if report.failure:
            self.notice.show_text("danger", report.failure)
        skipped = [
            f"{it.path}\n{it.reason[:1].upper()}{it.reason[1:]}"
            for it in (*self._found.skipped, *report.skipped)
        ]
        self.skipped.setPlainText("\n\n".join(skipped))
        self._show_body(self._left_out if skipped else None)
        self.cancel_button.hide()
        self._offer(self.tr("Done"), self.accept)
        sub_agents = set(report.sub_agents)
        if own := [it for it in report.sessions if it not in sub_agents] or report.sessions:
            self.finished.connect(lambda: self.imported.emit(own[-1]))

    def _nothing_new_in(self, count: int) -> str:
        return self.tr("Imported before: {transcripts}.").format(transcripts=transcripts(count))

    def _fail(self, error: Exception) -> None:
        self._working = None
        if isinstance(error, Cancelled):
            self.reject()
            return
        self.note.setText("")
        self.notice.show_text("danger", str(error))
        self._show_body(self.sources)
        self._offer(self.tr("Read These Folders"), self._look)

    def _start(self, note: str, cancel: CancelToken, steps: int) -> None:
        self._working = cancel
        self.note.setText(note)
        self.notice.hide()
        self.progress.setRange(0, steps)
        self.progress.setValue(0)
        self._show_body(self.progress)
        self.cancel_button.setFocus()
        self.next_button.hide()

    def _offer(self, label: str, action: Callable[[], object]) -> None:
        self._next = action
        self.next_button.set_face(label)
        self.next_button.show()
        self.next_button.setFocus()

    def _show_body(self, body: QWidget | None) -> None:
        for each in self._bodies:
            each.setVisible(each is body)
