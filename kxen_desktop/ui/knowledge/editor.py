"""This dialog edits an entry's file, and asks which text to keep if the file changed meanwhile."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMessageBox, QWidget

from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.knowledge.concepts import Concept
from kxen_desktop.store.knowledge.editing import EntryDeleted
from kxen_desktop.store.knowledge.library import Shelf
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.display import translate
from kxen_desktop.ui.widgets.dialogs import confirm, message_box
from kxen_desktop.ui.widgets.edit_dialog import EditDialog


class EntryEditor(EditDialog):
    def __init__(
        self, context: AppContext, concept: Concept, directory: str | None, parent: QWidget
    ) -> None:
        super().__init__(
            parent,
            concept.id,
            str(concept.path),
            concept.text,
            translate("EntryView", "Save"),
            lambda _: self._save(),
            is_document=True,
        )
        self._context, self._concept, self._directory = context, concept, directory

    def _save(self) -> None:
        self._write(self._context.edits.knowledge.rewrite)

    def _write(self, how: Callable[[Concept, str], None]) -> None:
        self.submit_button.setEnabled(False)
        save = partial(how, self._concept, self.edit.text())
        self._context.tasks.save(
            save, owner=self, done=lambda _: self.accept(), failed=self._look_again
        )

    def _look_again(self, error: Exception) -> None:
        def take(shelf: Shelf) -> None:
            now = next((it for it in shelf.concepts if it.path == self._concept.path), None)
            if now is None:
                advice = self.tr("Copy your text before you close.")
                self.fail(Invalid(f"{error}\n{advice}"))
            elif now.text == self._concept.text:
                self.fail(error)
            else:
                self._ask(now)

        scan = partial(self._context.root.knowledge.library.scan, self._directory)
        if isinstance(error, EntryDeleted):
            self._offer_to_save_again(str(error))
        elif isinstance(error, Invalid):
            self._context.tasks.read(scan, owner=self, done=take, failed=self.fail)
        else:
            self.fail(error)

    def _offer_to_save_again(self, title: str) -> None:
        self.notice.hide()
        self.submit_button.setEnabled(True)
        save = partial(self._context.edits.knowledge.save_again, self._directory)
        effect = self.tr("Save Again makes the file anew, with your text.")
        confirm(self, title, effect, self.tr("Save Again"), partial(self._write, save))

    def _ask(self, now: Concept) -> None:
        self.notice.hide()
        self.submit_button.setEnabled(True)
        box = message_box(
            self,
            self.tr("{name} was changed outside the app").format(name=now.id),
            self.tr(
                "Overwrite puts your text in the file. Reload shows the file's text here, "
                "and Undo brings yours back."
            ),
            now.text,
        )
        overwrite = box.addButton(self.tr("Overwrite"), QMessageBox.ButtonRole.AcceptRole)
        reload = box.addButton(self.tr("Reload"), QMessageBox.ButtonRole.AcceptRole)
        box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
        overwrite.clicked.connect(lambda: self._overwrite(now))
        reload.clicked.connect(lambda: self._reload(now))
        box.open()

    def _overwrite(self, now: Concept) -> None:
        self._concept = now
        self.start()

    def _reload(self, now: Concept) -> None:
        self._concept = now
        self.edit.selectAll()
        self.edit.insertPlainText(now.text)  # Unlike setPlainText, this can be undone.
        self.edit.document().setModified(False)
        self.edit.setFocus()
