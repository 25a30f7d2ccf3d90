"""This module says, above the Composer, why the last thing the user tried did not work."""

from kxen_desktop.disk.errors import KxenError, NotSaved, SaveUnconfirmed
from kxen_desktop.engine.sessions.attachments import NotAttached
from kxen_desktop.engine.sessions.run import WorkspaceGone
from kxen_desktop.store.base.errors import Blocked, Damaged, Invalid
from kxen_desktop.ui.composer.attacher import AttachmentsRefused
from kxen_desktop.ui.tasks import Tasks
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.notice import Notice


class FailureNotice(Notice):
    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self.dismiss_button = Button(self.tr("Dismiss"), "x", "quiet", icon_only=True)
        self.dismiss_button.clicked.connect(self.forget)
        self.add_buttons(self.dismiss_button)
        self._tasks = tasks
        self._session_id = ""
        self._failures: dict[str, KxenError] = {}

    def show_session(self, session_id: str, *, has_banner: bool) -> None:
        self._session_id = session_id
        if has_banner and isinstance(
            self._failures.get(session_id), SaveUnconfirmed | Blocked | Damaged
        ):
            del self._failures[session_id]  # The banner says it better.
        self._update()

    def note(self, session_id: str, failure: KxenError) -> None:
        self._failures[session_id] = failure
        if session_id != self._session_id:
            self._tasks.report(failure)
        self._update()

    def forget(self) -> None:
        self._failures.pop(self._session_id, None)
        self._update()

    def _update(self) -> None:
        failure = self._failures.get(self._session_id)
        if isinstance(failure, AttachmentsRefused):
            self.show_text("warning", self.tr("Not attached"), str(failure))
        elif isinstance(failure, NotAttached | WorkspaceGone):
            self.show_text("warning", self.tr("Not sent"), str(failure))
        elif isinstance(failure, NotSaved | SaveUnconfirmed):
            self.show_text("danger", self.tr("Not saved"), str(failure))
        elif isinstance(failure, Invalid):
            self.show_text("muted", str(failure))
        elif failure:
            self.show_text("danger", self.tr("That did not work"), str(failure))
        else:
            self.hide()
