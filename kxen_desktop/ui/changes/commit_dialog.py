"""This dialog commits the session's changes, with a message that a model drafts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QFont
from PySide6.QtWidgets import QWidget

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.workspace.review import CommitOffer
from kxen_desktop.ui.changes.browser import DiffBrowser
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import font, letters, small_font
from kxen_desktop.ui.widgets.captions import captioned
from kxen_desktop.ui.widgets.form_dialog import FormDialog
from kxen_desktop.ui.widgets.labels import ElidedLabel, Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, frame
from kxen_desktop.ui.widgets.text_input import MessageEdit


class CommitDialog(FormDialog):
    def __init__(
        self, context: AppContext, session_id: str, done: Callable[[str], object], parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Commit"))
        self._context, self._review = context, context.engine.review
        self._session_id, self._done, self._drafting = session_id, done, CancelToken()
        self._is_committing = False
        self.heading = ElidedLabel(self.windowTitle(), font=font(1.3, QFont.Weight.DemiBold))
        self.note = Label(self.tr("Comparing…"), "muted", small_font(), wrap=True)
        self.message = MessageEdit(self.tr("Commit message"), enter_submits=False)
        self.message.setFixedHeight(self.message.fontMetrics().height() * 4 + 12)
        self.browser = DiffBrowser(context)
        column(self.message, on=(box := frame("composer")), margins=6)
        self._box = captioned(box, self.message.accessibleName())
        foot = self._foot(self.tr("Commit"))
        column(
            self.heading,
            self.note,
            self._box,
            (self.browser, 100),
            Stretch,
            foot,
            on=self,
            margins=22,
        )
        self.resize(min(parent.width() - 40, 980), min(parent.height() - 30, 680))
        for widget in (self.browser, self._box):
            widget.hide()
        self._update()
        self.browser.ticked.connect(self._update)
        self.message.textChanged.connect(self._update)
        self.finished.connect(self._drafting.cancel)
        offer = partial(self._review.offer_commit, session_id)
        context.tasks.run(offer, owner=self, done=self._show, failed=self._show_obstacle)

    def _show_obstacle(self, obstacle: Exception | str) -> None:
        """There is nothing to list, so the dialog shrinks to its message."""
        self.note.setText(str(obstacle))
        centre = self.geometry().center()
        self.resize(letters(64), self.heightForWidth(letters(64)))
        self.move(self.pos() + centre - self.geometry().center())

    def _show(self, offer: CommitOffer) -> None:
        if not offer.files.changes:
            self._show_obstacle(self.tr("Nothing that this session changed is left to commit."))
            return
        if offer.branch:
            self.heading.setText(self.tr("Commit to {branch}").format(branch=offer.branch))
        notes = [
            self.tr("Only the changes shown are committed. What you have staged stays staged.")
        ]
        if not offer.runs_hooks:
            notes.append(
                self.tr("The workspace is not trusted, so no hook runs and nothing is signed.")
            )
        self.note.setText(" ".join([*notes, offer.files.note]).strip())
        for widget in (self.browser, self._box):
            widget.show()
        self.browser.show_difference(offer.files)
        self.message.setFocus()
        self.message.setPlaceholderText(self.tr("Drafting a message…"))
        paths = offer.files.own_paths or [it.path for it in offer.files.changes]
        draft = partial(
            self._review.draft_message, self._session_id, offer.files, paths, self._drafting
        )
        self._context.tasks.run(draft, owner=self, done=self._take_draft, failed=self._go_without)

    def _take_draft(self, draft: str) -> None:
        self.message.setPlaceholderText(self.tr("Commit message"))
        if not self.message.text():  # What the user has begun to write is not replaced.
            self.message.setPlainText(draft)

    def _go_without(self, error: Exception) -> None:
        self._take_draft("")
        self.notice.show_text("muted", self.tr("No message could be drafted"), str(error))

    def _update(self) -> None:
        is_ready = self.browser.ticked_paths and self.message.text().strip()
        self.submit_button.setEnabled(bool(is_ready) and not self._is_committing)

    def _is_changed(self) -> bool:
        return self.message.document().isModified()

    def _submit(self) -> None:
        def done(name: str) -> None:
            self.accept()
            self._done(name)

        def failed(error: Exception) -> None:
            self._is_committing = False
            self._update()
            self.notice.show_text("danger", self.tr("Not committed"), str(error))

        self._is_committing = True
        files, paths = self.browser.difference, self.browser.ticked_paths
        work = partial(self._review.commit, self._session_id, files, paths, self.message.text())
        self._context.tasks.after_saves(work, owner=self, done=done, failed=failed)
