"""Above the Composer: why the last thing that the user tried did not work."""

from kxen_desktop.disk.errors import KxenError, NotSaved, SaveUnconfirmed
from kxen_desktop.engine.attachments import NotAttached
from kxen_desktop.store.errors import Damaged
from kxen_desktop.ui.composer.attacher import Refusals
from kxen_desktop.ui.tasks import Tasks
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.notice import Notice


class FailureNotice(Notice):
    def __init__(self, tasks: Tasks) -> None:
        dismiss = Button("", "x", "quiet", icon_only=True)
        super().__init__(dismiss)
        dismiss.set_face(self.tr("Dismiss"), "x")
        dismiss.clicked.connect(self.forget)
        self.dismiss_button = dismiss
        self._tasks = tasks
        self._session_id = ""
        self._trouble: KxenError | None = None
        self._failures: dict[str, KxenError] = {}

    def show_session(self, session_id: str, trouble: KxenError | None) -> None:
        self._session_id, self._trouble = session_id, trouble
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
        trouble, failure = self._trouble, self._failures.get(self._session_id)
        self.dismiss_button.setVisible(trouble is None)
        if isinstance(trouble, Damaged):
            headline = self.tr("This session is damaged, so it is read-only")
            self.show_text("warning", headline, str(trouble))
        elif trouble:
            headline = self.tr("Nothing more can be sent in this session for now")
            self.show_text("danger", headline, str(trouble))
        elif isinstance(failure, Refusals):
            self.show_text("warning", self.tr("Not attached"), str(failure))
        elif isinstance(failure, NotAttached):
            self.show_text("warning", self.tr("Not sent"), str(failure))
        elif isinstance(failure, NotSaved | SaveUnconfirmed):
            self.show_text("danger", self.tr("Not saved"), str(failure))
        elif failure:
            self.show_text("danger", self.tr("That did not work"), str(failure))
        else:
            self.hide()
