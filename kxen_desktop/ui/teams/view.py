"""This view shows the members and the task board."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QFont, QStandardItemModel
from PySide6.QtWidgets import QMenu, QWidget

from kxen_desktop.store.teams import board
from kxen_desktop.store.teams.records import Task
from kxen_desktop.ui import display
from kxen_desktop.ui.chat.live import LiveReplies
from kxen_desktop.ui.chat.models import ConnectedModels
from kxen_desktop.ui.chat.runs import Runs
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.teams.editors import add_task, add_teammate
from kxen_desktop.ui.teams.member import MemberDialog, look_of
from kxen_desktop.ui.teams.snapshot import TeamSnapshot
from kxen_desktop.ui.theme.tokens import font, small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, row
from kxen_desktop.ui.widgets.notice import Notice
from kxen_desktop.ui.widgets.rows import Row, RowList, show_rows

_MEMBERS_IN_SIGHT = 6


class TeamView(QWidget):
    def __init__(
        self, context: AppContext, runs: Runs, models: ConnectedModels, replies: LiveReplies
    ) -> None:
        super().__init__()
        self._context, self._runs, self._replies = context, runs, replies
        self._session_id, self._shown = "", TeamSnapshot()
        self.notice, self.deliver_button = Notice(), Button(self.tr("Deliver"))
        self.notice.add_buttons(self.deliver_button)
        about = Label(
            self.tr(
                "Teammates are models that work on this session's job at the same time, each with "
                "a role and a history of its own. Add one here, or ask the model to form a team."
            ),
            "muted",
            small_font(),
            wrap=True,
        )
        self.hint = QWidget()
        headline = Label(self.tr("No team yet"), font=font(1.05, QFont.Weight.DemiBold))
        column(headline, about, on=self.hint, gap=22, margins=(8, 2, 8, 0))
        self.members = RowList(self.tr("Members"), member_rows := QStandardItemModel(self))
        self.tasks = RowList(self.tr("Tasks"), task_rows := QStandardItemModel(self))
        self.member_rows, self.task_rows = member_rows, task_rows
        self.add_task_button = Button(self.tr("Add a task…"), "plus", "quiet", icon_only=True)
        self._no_tasks = Label(self.tr("A free teammate takes the next task."), "muted", wrap=True)
        self._board = QWidget()
        top = row(Label(self.tr("Tasks"), "muted", small_font()), Stretch, self.add_task_button)
        above = column(top, self._no_tasks, gap=2, margins=(8, 0, 0, 0))
        column(above, (self.tasks, 1), on=self._board, gap=2)
        self.add_button = Button(self.tr("Add…"), "user-plus", "primary")
        self.add_button.setAccessibleName(self.tr("Add a teammate"))
        self.stop_button = Button(self.tr("Stop All"))
        self.resume_button = Button(self.tr("Resume All"))
        foot = row(self.stop_button, self.resume_button, Stretch, self.add_button, gap=4)
        pieces = self.notice, self.hint, self.members
        column(*pieces, (self._board, 1000), Stretch, foot, on=self, gap=8, margins=(0, 6, 0, 0))

        self.members.picked.connect(self._open_member)
        self.tasks.picked.connect(self._offer_task_actions)
        self.add_button.clicked.connect(
            lambda: add_teammate(context, self._session_id, models, self)
        )
        self.add_task_button.clicked.connect(
            lambda: add_task(context, self._session_id, self._shown.tasks, self)
        )
        self.stop_button.clicked.connect(lambda: context.engine.crew().stop(self._session_id))
        self.resume_button.clicked.connect(self._resume_all)
        self.deliver_button.clicked.connect(self._deliver)

    def show_team(self, session_id: str, snapshot: TeamSnapshot | None) -> None:
        self._session_id, self._shown = session_id, (shown := snapshot or TeamSnapshot())
        looks = [look_of(it) for it in shown.members]
        rows = [
            Row(icon, it.member.name, word)
            for it, (icon, word) in zip(shown.members, looks, strict=True)
        ]
        show_rows(self.member_rows, rows)
        show_rows(self.task_rows, [self._task_row(it) for it in shown.tasks])
        for number, task in enumerate(shown.tasks):
            self.task_rows.item(number).setToolTip(display.tooltip(task.title[:1000]))
        self.members.fit_rows(_MEMBERS_IN_SIGHT)
        self.hint.setVisible(snapshot is None)
        self._board.setVisible(snapshot is not None and not shown.damage)
        self._no_tasks.setVisible(not shown.tasks)
        self.add_button.setEnabled(not shown.damage)
        is_at_work = any(it.state == "working" for it in shown.members)
        self.stop_button.setVisible(is_at_work)
        self.resume_button.setVisible(not is_at_work and bool(self._stopped()))
        self._show_notice(shown)

    def _show_notice(self, shown: TeamSnapshot) -> None:
        crew = self._context.engine.crew.made
        is_coming = self._context.driver.is_running(self._session_id) or (
            crew and crew.calls_lead(self._session_id)
        )
        self.deliver_button.setVisible(not shown.damage)
        if shown.damage:
            self.notice.show_text("danger", self.tr("The team cannot be read"), shown.damage)
        elif shown.mail_for_lead and not is_coming:
            waiting = self.tr("Mail for the lead: {count}").format(count=shown.mail_for_lead)
            self.notice.show_text("muted", waiting, icon="mail")
        else:
            self.notice.hide()

    def _task_row(self, task: Task) -> Row:
        done = {it.id for it in self._shown.tasks if it.status == "completed"}
        after = ", ".join(str(it) for it in task.depends_on if it not in done)
        waiting = self.tr("After {tasks}").format(tasks=after) if after else self.tr("Free")
        icon, aside = {
            "pending": ("circle", waiting),
            "blocked": ("circle-pause", task.assignee or self.tr("Stopped")),
            "completed": ("circle-check", self.tr("Done")),
            "failed": ("circle-x", self.tr("Failed")),
            "canceled": ("circle-slash", self.tr("Cancelled")),
        }.get(task.status, ("circle-dot", task.assignee or ""))
        return Row(icon, f"{task.id}. {task.title}", aside)

    def _stopped(self) -> list[str]:
        return [it.member.name for it in self._shown.members if it.state == "stopped"]

    def _open_member(self, index: QModelIndex) -> None:
        name = self._shown.members[index.row()].member.name
        self.members.clearSelection()
        for dialog in self.window().findChildren(MemberDialog):
            if dialog.key == (self._session_id, name) and dialog.isVisible():
                dialog.raise_()
                dialog.activateWindow()
                return
        key = self._session_id, name
        MemberDialog(self._context, self._runs, key, self._replies, self.window()).show()

    def _offer_task_actions(self, index: QModelIndex) -> None:
        if (task := self._shown.tasks[index.row()]).status not in board.OPEN:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for text, action in (
            (self.tr("Mark as Done"), "complete"),
            (self.tr("Put Back on the Board"), "release"),
            (self.tr("Cancel the Task"), "cancel"),
        ):
            if action != "release" or task.assignee:
                change = partial(board.decided, task_id=task.id, action=action)
                menu.addAction(text, partial(self._change_tasks, change))
        menu.popup(self.tasks.viewport().mapToGlobal(self.tasks.visualRect(index).bottomLeft()))

    def _change_tasks(self, change: Callable[[board.Board], board.Board]) -> None:
        crew = self._context.engine.crew()
        self._context.tasks.save(partial(crew.change_tasks, self._session_id, change))

    def _resume_all(self) -> None:
        crew = self._context.engine.crew()
        crew.heard_from_user(self._session_id)
        for name in self._stopped():
            self._context.tasks.save(partial(crew.resume, self._session_id, name))

    def _deliver(self) -> None:
        self._context.driver.deliver_team_mail(self._session_id)
