"""This dialog shows the sessions in a backup, and brings one back."""

from functools import partial

from PySide6.QtCore import QAbstractListModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QDialog, QWidget

from kxen_desktop.engine.backups.browsing import (
    SHOWN_MESSAGES,
    BackupContents,
    bring_back,
    contents_of_backup,
    latest_messages,
)
from kxen_desktop.store.backups.listing import Backup
from kxen_desktop.store.sessions.records import UNTITLED, SessionMeta
from kxen_desktop.store.workspaces import display_name
from kxen_desktop.ui import display
from kxen_desktop.ui.backups.wording import sessions_in_words
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import font, small_font
from kxen_desktop.ui.transcript.side_transcript import SideTranscript
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column, empty, frame, row
from kxen_desktop.ui.widgets.notice import Notice
from kxen_desktop.ui.widgets.rows import ASIDE_ROLE, ICON_ROLE, Index, RowList
from kxen_desktop.ui.widgets.text_input import SearchEdit


class _BackedUpSessions(QAbstractListModel):
    """Those that are gone from the root come first."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.metas: list[SessionMeta] = []
        self.missing: set[str] = set()

    def show(self, contents: BackupContents, wanted: str) -> None:
        self.beginResetModel()
        self.missing, wanted = contents.missing, wanted.casefold()
        found = (
            it for it in contents.sessions if wanted in f"{it.title} {it.directory}".casefold()
        )
        self.metas = sorted(found, key=lambda it: it.id not in contents.missing)
        self.endResetModel()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008 (Qt's own signature)
        return 0 if parent.isValid() else len(self.metas)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if not index.isValid():
            return None
        meta = self.metas[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return display.session_title(meta)
        if role == ICON_ROLE:
            return "archive-restore" if meta.id in self.missing else "message-square"
        if role == ASIDE_ROLE:
            return (
                self.tr("Gone") if meta.id in self.missing else display.short_day(meta.updated_at)
            )
        return None


class BrowseDialog(QDialog):
    brought_back = Signal(str)

    def __init__(self, context: AppContext, backup: Backup, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        title = self.tr("Backup of {time}").format(time=display.date_and_time(backup.created_at))
        self.setWindowTitle(title)
        self._context, self._backup = context, backup
        self._contents = BackupContents([], set(), 0)
        self.transcript: SideTranscript | None = None

        self.sessions = _BackedUpSessions(self)
        self.filter = SearchEdit(self.tr("Filter sessions"))
        self.list = RowList(self.tr("Sessions"), self.sessions)
        self.list.follow_arrows_in(self.filter)
        self.summary = Label(self.tr("Loading…"), "muted", wrap=True)
        self.effect = Label("", "muted", small_font(), wrap=True)
        self.notice = Notice()
        self.bring_button = Button(self.tr("Bring Back"), kind="primary")
        close, left, right = Button(self.tr("Close")), frame("card"), frame("card")
        column(self.filter, (self.list, 1), on=left, gap=6, margins=6)
        self._preview = column(on=right, margins=4)
        column(
            Label(title, font=font(1.3, QFont.Weight.DemiBold)),
            self.summary,
            (row((left, 2), (right, 3), gap=12), 1),
            self.notice,
            row((self.effect, 1), close, self.bring_button, gap=8),
            on=self,
            gap=12,
            margins=22,
        )
        self.resize(min(900, parent.width()), min(600, parent.height()))
        self._show_chosen()

        close.clicked.connect(self.reject)
        self.bring_button.clicked.connect(self._bring_back)
        self.filter.textChanged.connect(self._show_list)
        self.list.selectionModel().currentChanged.connect(self._show_chosen)
        read = partial(contents_of_backup, context.root, backup)
        context.tasks.run(read, owner=self, done=self._take, failed=self._fail)

    @property
    def chosen(self) -> SessionMeta | None:
        index = self.list.currentIndex()
        return self.sessions.metas[index.row()] if index.isValid() else None

    def _take(self, contents: BackupContents) -> None:
        self._contents = contents
        notes = self.tr("Knowledge files: {count}").format(
            count=display.count(contents.knowledge_files)
        )
        self.summary.setText(f"{sessions_in_words(len(contents.sessions))}  ·  {notes}")
        self._show_list()

    def _show_list(self) -> None:
        self.sessions.show(self._contents, self.filter.text())
        self.list.setCurrentIndex(self.sessions.index(0))
        if not self.chosen:
            self._show_chosen()

    def _show_chosen(self) -> None:
        empty(self._preview)
        meta, self.transcript = self.chosen, None
        self.bring_button.setEnabled(bool(meta) and not self._context.root.is_read_only)
        self.effect.setText(self._effect_on(meta) if meta else "")
        if meta and (meta.message_revision or meta.title != UNTITLED):
            read = partial(latest_messages, self._context.root, self._backup, meta.id)
            self.transcript = SideTranscript(self._context.tasks, read)
            self._preview.addWidget(self.transcript)
        elif meta or self._contents.sessions:
            why = (
                self.tr("This session has no messages.") if meta else self.tr("No session matches.")
            )
            self._preview.addWidget(Label(why, "muted"), 0, Qt.AlignmentFlag.AlignCenter)

    def _effect_on(self, meta: SessionMeta) -> str:
        if meta.id in self._contents.missing:
            text = self.tr(
                "It returns to “{workspace}”, with any later messages that the trash still has."
            )
        else:
            text = self.tr(
                "It is still in “{workspace}”. If the backup differs, it comes back as a copy."
            )
        text = text.format(workspace=display_name(meta.directory))
        if meta.message_revision > SHOWN_MESSAGES:
            text += self.tr(" Only its end is shown here.")
        return text

    def _bring_back(self) -> None:
        def done(session_id: str) -> None:
            self.accept()
            self.brought_back.emit(session_id)

        if meta := self.chosen:
            self.bring_button.setEnabled(False)
            work = partial(bring_back, self._context.root, self._backup, meta.id)
            self._context.tasks.after_saves(work, owner=self, done=done, failed=self._fail)

    def _fail(self, error: Exception) -> None:
        self.summary.setVisible(bool(self._contents.sessions))
        self.bring_button.setEnabled(bool(self.chosen))
        self.notice.show_text("danger", self.tr("Nothing was changed"), str(error))
