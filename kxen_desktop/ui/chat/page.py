"""This page shows the open session's transcript, any trouble, its queue and the Composer."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.sessions.lineage import Alternatives, Lineage
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.store.workspaces import display_name
from kxen_desktop.ui.branches.maker import BranchMaker
from kxen_desktop.ui.chat.failures import FailureNotice
from kxen_desktop.ui.chat.header import ChatHeader
from kxen_desktop.ui.chat.models import ConnectedModels
from kxen_desktop.ui.chat.placeholder import Placeholder
from kxen_desktop.ui.chat.plan_strip import PlanStrip
from kxen_desktop.ui.chat.retry_strip import RetryStrip
from kxen_desktop.ui.chat.runs import Runs
from kxen_desktop.ui.composer.writer import Writer
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.knowledge.sent import SentDialog
from kxen_desktop.ui.queue.panel import QueuePanel
from kxen_desktop.ui.recovery.banner import RecoveryBanner
from kxen_desktop.ui.recovery.trouble import Trouble
from kxen_desktop.ui.search.find_bar import FindBar
from kxen_desktop.ui.tools.activity import BackgroundCommands, Checklist
from kxen_desktop.ui.tools.approval import ApprovalCard
from kxen_desktop.ui.tools.question import QuestionCard
from kxen_desktop.ui.transcript.controls import MessageAction, Offers
from kxen_desktop.ui.transcript.entries import Shortcut, TranscriptEntry
from kxen_desktop.ui.transcript.long_text import LongTextDialog
from kxen_desktop.ui.transcript.model import TranscriptModel
from kxen_desktop.ui.transcript.picture_dialog import PictureDialog
from kxen_desktop.ui.transcript.sub_agents import SubAgentWindows
from kxen_desktop.ui.transcript.view import TranscriptView
from kxen_desktop.ui.widgets.layouts import centred, column, is_roomy, rule
from kxen_desktop.ui.widgets.text_input import holds_files_or_image
from kxen_desktop.ui.workflows.strip import WorkflowStrip


class ChatPage(QWidget):
    connect_requested = Signal()
    agents_requested = Signal()
    session_requested = Signal(str)
    rewind_requested = Signal(str, str)  # Both with a session and a message.
    worktree_requested = Signal(str, str)
    review_requested = Signal(bool, str)  # Whether it is of the latest turn, and its first file.
    state_changed = Signal()

    def __init__(
        self, context: AppContext, runs: Runs, models: ConnectedModels, trouble: Trouble
    ) -> None:
        super().__init__()
        self.setAcceptDrops(not context.root.is_read_only)
        self.session_id = ""
        self.meta: SessionMeta | None = None  # None while the session is damaged.
        self.messages: TranscriptModel | None = None
        self._context = context
        self._runs = runs
        self._models = models
        self._alternatives: dict[int, Alternatives] = {}

        self.header = ChatHeader(context)
        self.transcript = TranscriptView()
        self.find_bar = FindBar(context, self.transcript)
        self.placeholder = Placeholder(context)
        self._body = QStackedWidget()
        self._body.setMinimumHeight(40)
        self._body.addWidget(self.placeholder)
        self._body.addWidget(self.transcript)
        self.banner = RecoveryBanner(context, trouble)
        self.notice = FailureNotice(context.tasks)
        self.checklist, self.background = Checklist(context), BackgroundCommands(context)
        self.approval, self.question = ApprovalCard(context), QuestionCard()
        self.retrying, self.plan = RetryStrip(), PlanStrip()
        self.queue = QueuePanel(context, runs)
        self.writer = Writer(context, models, self)
        self.composer = self.writer.composer
        if self.is_read_only:
            self.composer.make_read_only()
        self._branches = BranchMaker(context, self)
        self.workflow = WorkflowStrip(context, runs)
        strips = self.workflow, self.checklist, self.background
        pressing = self.retrying, self.plan, self.approval, self.question, self.queue
        below = column(
            self.banner,
            self.notice,
            *strips,
            *pressing,
            self.composer,
            gap=8,
            margins=(0, 4, 0, 10),
        )
        column(self.header, rule(), self.find_bar, (self._body, 1), centred(below), on=self, gap=0)

        self.find_bar.closed.connect(self.composer.setFocus)
        self.composer.paged.connect(self._page)
        self.writer.acting.connect(self.notice.forget)
        self.writer.sending.connect(self.transcript.scroll_to_end)
        self.writer.connect_requested.connect(self.connect_requested)
        self.writer.failed.connect(self._note_failure)
        self.placeholder.connect_button.clicked.connect(self.connect_requested)
        self.placeholder.agents_button.clicked.connect(self.agents_requested)
        self.placeholder.offers.taken.connect(self.writer.use_model)
        self.writer.agents_requested.connect(self.agents_requested)
        self.transcript.acted.connect(self._act)
        self.transcript.picture_opened.connect(self._open_picture)
        sub_agents = SubAgentWindows(context, runs, self)
        for part in (self.transcript, self.workflow):
            part.steps_opened.connect(lambda it: sub_agents.open(self.session_id, it))
        self._branches.made.connect(self._start_in)
        self.banner.inspected.connect(self._reread)
        runs.failed.connect(self._note_failure)
        runs.running_changed.connect(self._update)
        runs.approval_changed.connect(self._update)
        runs.retry_changed.connect(self._update)
        self.retrying.stop_requested.connect(self.stop)
        self.plan.approved.connect(self._run_plan)
        self.writer.mode.changed.connect(self._update)
        runs.team_changed.connect(self._update)
        models.changed.connect(self._update)

    @property
    def is_running(self) -> bool:
        return self._context.driver.is_running(self.session_id)

    @property
    def has_team_at_work(self) -> bool:
        return self._context.driver.has_team_at_work(self.session_id)

    @property
    def is_sound(self) -> bool:
        it = self.messages
        return it is not None and it.loaded and not (it.trouble or it.is_preview)

    @property
    def is_read_only(self) -> bool:
        return self._context.root.is_read_only

    @property
    def can_retry(self) -> bool:
        if self.messages is None or not self.is_sound or self.is_read_only or self.is_running:
            return False
        last = self.messages.entry(self.messages.rowCount() - 1)
        return last is not None and last.awaits_reply

    def show_session(self, session_id: str, meta: SessionMeta | None) -> None:
        """Show a session, or none if the id is empty."""
        self.meta = meta
        self._models.set_workspace(meta.directory if meta else None)
        if session_id != self.session_id:
            self.session_id, self._alternatives = session_id, {}
            self.find_bar.dismiss()
            previous = self.messages
            self.messages = TranscriptModel(self._context, self._runs, session_id, self)
            self.messages.refreshed.connect(self._update)
            self.messages.refreshed.connect(self.find_bar.refresh)
            self.transcript.set_model(self.messages)
            if previous is not None:
                previous.deleteLater()
            for part in (self.queue, self.banner, self.checklist, self.background, self.workflow):
                part.show_session(session_id)
        self.writer.show_session(session_id, meta)
        self.header.show_session(session_id, meta)
        self._update()

    def show_lineage(self, lineage: Lineage) -> None:
        self.header.show_family(lineage.family(self.session_id))
        self._alternatives = lineage.alternatives(self.session_id) if self.meta else {}
        self._update()

    def stop(self) -> None:
        self._context.driver.stop(self.session_id)

    def retry(self) -> None:
        if self.can_retry:
            self.notice.forget()
            self._context.driver.retry(self.session_id)
            self.transcript.scroll_to_end()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.composer.fit_text()
        self.queue.fit_window()
        self._make_room_for_approval()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self.meta and holds_files_or_image(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # A move would have the source erase it.
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.writer.attach_data(event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def _run_plan(self) -> None:
        self.writer.mode.choose("accept")  # It is saved first, since saves keep their order.
        approval = Prompt(self.tr("I approve the plan. Carry it out."))
        self._context.driver.submit(self.session_id, lambda: approval)
        self.transcript.scroll_to_end()
        self.composer.setFocus()

    def _has_plan(self) -> bool:
        if self.writer.agent_options.agent:
            return False
        if self.writer.mode.mode != "plan" or not self.messages or self.is_running:
            return False
        last = (
            self.messages.entry(self.messages.rowCount() - 1)
            if self.is_sound and not self.is_read_only
            else None
        )
        return last is not None and last.can_regenerate and not last.awaits_reply

    def _show_question(self) -> None:
        pending = self._runs.approvals.get(self.session_id)
        is_approval = pending is not None and pending.question.effect not in QuestionCard.SHOWS
        for card, shows_it in ((self.approval, is_approval), (self.question, not is_approval)):
            was_in_card = card.isAncestorOf(self.focusWidget() or self)
            card.show_pending(pending if shows_it else None)
            if was_in_card and not card.pending:
                self.composer.setFocus()
        self._make_room_for_approval()

    def _page(self, direction: int) -> None:
        self.transcript.scroll_by(direction * self.transcript.verticalScrollBar().pageStep())

    def _act(self, row: int, action: MessageAction) -> None:
        if self.messages is None or (entry := self.messages.entry(row)) is None:
            return
        match action:
            case MessageAction.RETRY:
                self.retry()
                self.composer.setFocus()
            case MessageAction.CONNECT:
                self.connect_requested.emit()
            case MessageAction.SHOW_MORE:
                self._show_more(self.messages, row)
            case MessageAction.TOGGLE_RUN:
                self.transcript.hold_still()
                self.messages.toggle_run(row)
            case MessageAction.REVIEW | MessageAction.REVIEW_SESSION:
                paths = (it.path for it in entry.blocks if isinstance(it, Shortcut) and it.path)
                is_latest = action is MessageAction.REVIEW and row == self.messages.rowCount() - 1
                self.review_requested.emit(is_latest, next(paths, ""))
            case MessageAction.REWIND:
                self.rewind_requested.emit(self.session_id, entry.message_id)
            case MessageAction.SHOW_KNOWLEDGE:
                SentDialog(self._context, self.session_id, entry.message_id, self).open()
            case MessageAction.WORKTREE:
                self.worktree_requested.emit(self.session_id, entry.message_id)
            case MessageAction.PREVIOUS | MessageAction.NEXT:
                self._open_alternative(row, 1 if action is MessageAction.NEXT else -1)
            case _:
                self._branch(entry, action)

    def _branch(self, entry: TranscriptEntry, action: MessageAction) -> None:
        match action:
            case MessageAction.EDIT:
                self._branches.edit(self.session_id, entry.message_id, entry.text)
            case MessageAction.REGENERATE:
                self._branches.regenerate(self.session_id, entry.message_id)
            case MessageAction.BRANCH:
                self._branches.branch(self.session_id, entry.message_id)
            case MessageAction.ASK_SEVERAL:
                self._branches.ask_several(self.session_id, entry.message_id, self._models.all)

    def _show_more(self, messages: TranscriptModel, row: int) -> None:
        self.transcript.hold_still()
        if not messages.show_more(row):
            messages.read_whole(row, self._open_long_text)

    def _open_alternative(self, row: int, step: int) -> None:
        # A prompt shows the pager of a reply whose first row is hidden.
        alternatives = self._alternatives.get(row) or self._alternatives[row + 1]
        session_id = alternatives.session_ids[alternatives.position + step]
        self.transcript.keep_place_in(session_id)
        self.session_requested.emit(session_id)

    def _start_in(self, branch_id: str) -> None:
        self.session_requested.emit(branch_id)
        self.composer.setFocus()

    def _open_long_text(self, text: str) -> None:
        LongTextDialog(text, self.find_bar.query.text() * self.find_bar.isVisible(), self).open()

    def _open_picture(self, data: str) -> None:
        PictureDialog(self._context.tasks, data, self).open()

    def _note_failure(self, session_id: str, error: Exception) -> None:
        if isinstance(error, KxenError):  # Any other has its dialog.
            self.notice.note(session_id, error)
        if session_id == self.session_id:
            self.banner.inspect()
            self._reread()

    def _make_room_for_approval(self) -> None:
        is_cramped = self.session_id in self._runs.approvals and not is_roomy(self)
        for strip in (self.workflow, self.checklist, self.background, self.queue):
            strip.give_way(is_cramped)

    def _reread(self) -> None:
        if self.messages:
            self.messages.refresh()

    def _update(self) -> None:
        messages = self.messages
        if messages is None:
            return
        self.composer.set_state(
            running=self.is_running,
            blocked=messages.trouble is not None,
            has_team=self.has_team_at_work,
        )
        self._show_question()
        self.retrying.show_retry(self._runs.retries.get(self.session_id))
        self.plan.set_wanted(self._has_plan())
        can_branch = self.is_sound and not self.is_read_only
        self.transcript.offer(Offers(self.can_retry, can_branch, self._alternatives))
        if not messages.loaded:
            self.placeholder.show_loading()
        elif messages.trouble or self.meta is None:
            self.placeholder.show_unreadable()
        else:
            needs_model = self._models.menu is not None and self.writer.model is None
            self.placeholder.show_empty(display_name(self.meta.directory), needs_model=needs_model)
        self._body.setCurrentWidget(self.transcript if messages.rowCount() else self.placeholder)
        self.notice.show_session(self.session_id, has_banner=self.banner.finding is not None)
        self.state_changed.emit()
