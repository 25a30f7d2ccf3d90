"""Each session's unsent text: kept in memory, and saved a moment after it changes."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from kxen_desktop.ui.context import AppContext

_SAVE_DELAY_MS = 400


class DraftKeeper(QObject):
    replaced = Signal(str)  # A session's text changed other than by typing.
    failed = Signal(str, object)

    def __init__(self, context: AppContext, parent: QObject) -> None:
        super().__init__(parent)
        self._context = context
        self._texts: dict[str, str] = {}
        self._saved: dict[str, str] = {}  # What is on disk, once that is known.
        self._timer = QTimer(self, singleShot=True, interval=_SAVE_DELAY_MS)
        self._timer.timeout.connect(self.flush)

    @property
    def all_saved(self) -> bool:
        return all(text == self._saved.get(key, "") for key, text in self._texts.items())

    def text(self, session_id: str) -> str:
        """The first call starts reading the stored draft; `replaced` says when it has come."""
        if session_id not in self._texts:
            self._texts[session_id] = ""
            self._context.tasks.read(
                partial(self._context.root.drafts.load, session_id),
                owner=self,
                done=partial(self._loaded, session_id),
            )
        return self._texts[session_id]

    def typed(self, session_id: str, text: str) -> None:
        self._texts[session_id] = text
        if not self._timer.isActive():  # Not restarted, so steady typing is saved too.
            self._timer.start()

    def sent(self, session_id: str, text: str) -> None:
        """Take out what is now in the log. Anything typed since stays."""
        self._texts[session_id] = self._texts[session_id].replace(text, "", 1)
        self.replaced.emit(session_id)
        self.flush()

    def flush(self) -> None:
        self._timer.stop()
        for session_id, saved in self._saved.items():
            if (text := self._texts[session_id]) != saved:
                self._context.tasks.save(
                    partial(self._context.root.drafts.save, session_id, text),
                    owner=self,
                    done=partial(self._note_saved, session_id, text),
                    failed=partial(self.failed.emit, session_id),
                )

    def _note_saved(self, session_id: str, text: str, _: None) -> None:
        self._saved[session_id] = text
        if self._texts[session_id] != text:
            self.typed(session_id, self._texts[session_id])

    def _loaded(self, session_id: str, stored: str) -> None:
        self._saved[session_id] = stored
        self.typed(session_id, stored + self._texts[session_id])
        if stored:
            self.replaced.emit(session_id)
