"""The header above the transcript shows the session's title, its folder, source and cost."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtGui import QFont, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from kxen_desktop.disk.paths import display_path
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.sessions.lineage import FamilyMember
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.store.usage.records import LedgerEntry
from kxen_desktop.store.workspaces import display_name
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.session_value import SessionValue
from kxen_desktop.ui.tasks import CoalescedRead
from kxen_desktop.ui.theme.tokens import HEADER_HEIGHT, PAGE_MARGIN, font, letters, small_font
from kxen_desktop.ui.trust.mark import TrustMark
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import ElidedLabel
from kxen_desktop.ui.widgets.layouts import Stretch, row


class ChatHeader(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._usage, self._imports = context.root.usage, context.root.imports
        self._session_id = ""
        self.title = ElidedLabel(font=font(1.05, QFont.Weight.DemiBold))
        # A long title takes what room is left, and so is cut before the spending is.
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.folder = ElidedLabel(tone="muted")
        self.source = ElidedLabel(tone="muted")
        self.source.hide()
        self._source = SessionValue(context, self, self._imports.source_of, self._show_source)
        self.spent = ElidedLabel(tone="muted", font=small_font())
        self.branches_button = Button("", "git-branch", "quiet")
        self.branches_button.setToolTip(display.tooltip(self.tr("Show or hide the branches")))
        self.setMinimumHeight(HEADER_HEIGHT)
        self.changes_button = Button(self.tr("Changes"), "file-diff", "quiet", icon_only=True)
        self.goal_button = Button("", "target", "quiet")
        self.goal_button.setToolTip(display.tooltip(self.tr("Show the goal")))
        self.goal_button.hide()
        self.team_button = Button("", "users", "quiet")
        self.team_button.setToolTip(display.tooltip(self.tr("Show the team")))
        self.team_button.hide()
        self.trust_mark = TrustMark(context)
        pieces = (
            (self.title, 1000),
            self.folder,
            self.source,
            self.trust_mark,
            self.branches_button,
            self.goal_button,
            self.team_button,
            Stretch,
            self.spent,
            self.changes_button,
        )
        row(*pieces, on=self, gap=12, margins=(PAGE_MARGIN, 4, PAGE_MARGIN, 4))
        self._read = CoalescedRead(context.tasks, self, self._prepare_read, self._show_spending)
        context.changed.connect(self._follow)

    def show_session(self, session_id: str, meta: SessionMeta | None) -> None:
        self.title.setText(display.session_title(meta) if meta else self.tr("Damaged session"))
        whole = self.title.sizeHint().width()
        self.title.setMinimumWidth(min(whole, letters(12)))
        self.title.setMaximumWidth(whole)
        self.folder.setText(display_name(meta.directory) if meta else "")
        self.folder.setToolTip(display.tooltip(display_path(meta.directory) if meta else ""))
        if session_id != self._session_id:
            self._session_id = session_id
            self.trust_mark.show_workspace(meta.directory if meta else "")
            self.spent.clear()
            self._source.show_session(session_id)
            self._read.request()

    def show_family(self, members: list[FamilyMember]) -> None:
        present = [member.session_id for member in members if member.meta]
        self.branches_button.setVisible(len(members) > 1)
        if self._session_id in present:
            text = self.tr("Branch {number} of {count}")
            text = text.format(number=present.index(self._session_id) + 1, count=len(present))
            self.branches_button.set_face(
                text if len(present) > 1 else self.tr("Branch"), "git-branch"
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Beside a panel, the title and the spending matter more than the other words."""
        if (is_narrow := self.width() < letters(84)) != self.folder.isHidden():
            self.folder.setHidden(is_narrow)
            for button in (self.branches_button, self.goal_button, self.team_button):
                button.set_icon_only(is_narrow)

    def _show_source(self) -> None:
        name = self._source.value
        self.source.setText(self.tr("From {name}").format(name=name) if name else "")
        self.source.setVisible(bool(name))

    def _follow(self, change: Change) -> None:
        if change == DocumentChanged(self._usage.ledger.path):
            self._read.request()
        elif change == DocumentChanged(self._imports.path) and not self._source.value:
            self._source.refresh()  # An import is noted after its sessions have appeared.

    def _prepare_read(self) -> Callable[[], tuple[str, LedgerEntry | None]]:
        session_id = self._session_id

        def read() -> tuple[str, LedgerEntry | None]:
            with suppress(Damaged):
                return session_id, self._usage.entry(session_id)
            return session_id, None

        return read

    def _show_spending(self, result: tuple[str, LedgerEntry | None]) -> None:
        session_id, entry = result
        if session_id != self._session_id:
            return
        if entry is None:
            self.spent.setText(self.tr("tokens UNKNOWN"))
            self.spent.setToolTip(display.tooltip(self.tr("The usage ledger cannot be read.")))
            return
        unknown = entry.unmetered_calls
        self.spent.setText(display.spending(entry.input + entry.output, unknown))
        hint = self.tr("{input} tokens in and {output} out in this session.").format(
            input=display.count(entry.input), output=display.count(entry.output)
        )
        if unknown:
            hint += " " + self.tr(
                "An UNKNOWN is a call that may have been billed but gave no count."
            )
        self.spent.setToolTip(display.tooltip(hint))
