"""This card shows the question that a call waits on.

It never takes the focus, so typing cannot answer it.
"""

import math
from functools import partial
from typing import Literal

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QFont,
    QFontMetricsF,
    QResizeEvent,
)
from PySide6.QtWidgets import QBoxLayout, QDialog, QFrame, QMenu
from shiboken6 import isValid

from kxen_desktop.engine.turn.approvals import Decision, PendingApproval, suggested_prefix
from kxen_desktop.engine.workspace.patches import as_patch, parse_patch
from kxen_desktop.store.base.text import with_visible_controls
from kxen_desktop.tools.interface import Effect, Question
from kxen_desktop.tools.sandbox.wording import sandbox_in_words
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.theme.tokens import font, letters, small_font
from kxen_desktop.ui.tools.rule_dialog import RuleDialog
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.captions import captioned_beside
from kxen_desktop.ui.widgets.code_view import CodeView
from kxen_desktop.ui.widgets.labels import IconLabel, Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, is_roomy, is_tiny, row
from kxen_desktop.ui.widgets.text_input import LineEdit

_UNARMED_MS = 400  # A double click on one question must not answer the next.
_MOST_DIFF_CHARACTERS = 200_000
_REPLY_LETTERS = 30  # With less room beside the buttons, the reply gets a line of its own.


class ApprovalCard(QFrame):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._large: QDialog | None = None
        self.setObjectName("approval")
        self.pending: PendingApproval | None = None
        self._icon = IconLabel("terminal", "accent")
        self.headline = Label(font=font(1, QFont.Weight.DemiBold), wrap=True)
        self.where = Label(tone="muted", font=small_font(), wrap=True, selectable=True)
        self.caution = Label(tone="warning", wrap=True)
        self.more_button = Button(self.tr("See It All"), "maximize-2", "quiet")
        self.content = CodeView(self.tr("What is to be approved"))
        self.note = LineEdit(self.tr("A note for the model"), self.tr("What to do instead"))
        self.deny_button, self.allow_button = (
            Button(self.tr("Deny")),
            Button(self.tr("Allow Once"), kind="primary"),
        )
        self.always_button = Button(self.tr("Always…"))
        self._buttons = row(Stretch, self.deny_button, self.always_button, self.allow_button, gap=8)
        self._answers = row(
            (captioned_beside(self.note, self.tr("Reply")), 1), self._buttons, gap=8
        )
        column(
            row(self._icon, (self.headline, 1), self.more_button, gap=8),
            self.caution,
            self.content,
            self.where,
            self._answers,
            on=self,
            gap=8,
            margins=12,
        )
        self.hide()
        self._arm = QTimer(self, singleShot=True, interval=_UNARMED_MS)
        self._arm.timeout.connect(lambda: self._set_armed(True))
        self.allow_button.clicked.connect(lambda: self._answer(Decision("allow")))
        self.always_button.clicked.connect(self._offer_rules)
        self.more_button.clicked.connect(self._open_large)
        self.deny_button.clicked.connect(self.deny)
        self.note.returnPressed.connect(self.deny)
        self.content.document().documentLayout().documentSizeChanged.connect(self._fit)

    def show_pending(self, pending: PendingApproval | None) -> None:
        if pending is self.pending:
            return
        self.pending = pending
        self.setVisible(pending is not None)
        if self._large and isValid(self._large):
            self._large.reject()
        if pending is None:
            return
        question = pending.question
        icon, headline, content, where, caution = self._describe(question)
        if question.asker:
            asker = display.one_line(with_visible_controls(question.asker), 40)
            headline = self.tr("{asker} asks: {question}").format(asker=asker, question=headline)
        self._icon.set_icon(icon, "accent")
        self.headline.setText(headline)
        self.where.setText(where)
        self.where.setToolTip(display.tooltip(question.where))
        self.caution.setText(with_visible_controls(caution))
        self.caution.setVisible(bool(caution))
        self.content.setVisible(bool(content))
        self.content.show_text(
            with_visible_controls(content), is_diff=question.effect is Effect.EDIT
        )
        self.always_button.setVisible(
            not question.caution
            and (question.effect is Effect.EDIT or bool(suggested_prefix(question)))
            if question.lasting is None
            else bool(question.lasting)
        )
        self.note.clear()
        self._set_armed(False)
        self._arm.start()
        self._fit()
        self._scroll_to_first_change()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, headline))

    def deny(self) -> None:
        self._answer(Decision("deny", self.note.text().strip()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _scroll_to_first_change(self) -> None:
        lines = self.content.toPlainText().split("\n", 40) if self._is_edit else []
        first = next((at for at, it in enumerate(lines) if it.startswith(("+", "-"))), 0)
        block = self.content.document().findBlockByNumber(max(first - is_roomy(self), 0))
        self.content.verticalScrollBar().setValue(block.firstLineNumber())

    @property
    def _is_edit(self) -> bool:
        return self.pending is not None and self.pending.question.effect is Effect.EDIT

    def _open_large(self) -> None:
        from kxen_desktop.ui.diff.dialog import SheetDialog  # Late, for a quick start.

        if (pending := self.pending) is None:
            return
        deny, allow = Button(self.tr("Deny")), Button(self.tr("Allow Once"), kind="primary")
        deny.clicked.connect(lambda: pending.answer(Decision("deny", self.note.text().strip())))
        allow.clicked.connect(lambda: pending.answer(Decision("allow")))
        self._large = dialog = SheetDialog(self._context, self.headline.text(), self, deny, allow)
        dialog.open()
        if self._is_edit:
            dialog.load(pending.question.subject, partial(parse_patch, pending.question.diff))
        else:
            whole = pending.question.diff or self.content.toPlainText()
            dialog.load("", partial(as_patch, whole), 0)

    def _edit_rule(self, pending: PendingApproval, prefix: str) -> None:
        def allow(prefix: str, remember: Literal["session", "workspace"]) -> None:
            pending.answer(Decision("allow", "", remember, prefix))

        self._large = RuleDialog(pending.question.subject, prefix, allow, self)
        self._large.open()

    def _describe(self, question: Question) -> tuple[str, str, str, str, str]:
        """Return its icon, headline, content, small print and caution."""
        target = with_visible_controls(question.subject.partition(" ")[2])
        folder = question.where
        if is_tiny(self):  # A deep folder would push the buttons out of the card.
            folder = self.fontMetrics().elidedText(
                folder, Qt.TextElideMode.ElideMiddle, letters(48)
            )
        where, caution = self.tr("In {folder}").format(folder=folder), question.caution
        if question.effect is Effect.COMMAND:
            icon, headline, content = "terminal", self.tr("Run this command?"), question.subject
            sandbox = question.sandbox
            if (
                sandbox
                and sandbox.mechanism
                and not (sandbox.asks_for_more or sandbox.is_writes_only)
            ):
                where += f"  ·  {sandbox_in_words(sandbox)}"
            elif sandbox:
                caution = f"{caution} {sandbox_in_words(sandbox)}".strip()
        elif question.effect is Effect.FETCH and question.subject.startswith("websearch "):
            icon, content = "globe", question.where
            headline = self.tr("Search with {host}?").format(host=target)
            where = self.tr("That server sees the whole query.")
        elif question.effect is Effect.FETCH:
            icon, headline, content = (
                "globe",
                self.tr("Fetch from {host}?").format(host=target),
                question.where,
            )
            where = self.tr("That server sees the whole address.")
        elif question.effect is Effect.READ_SECRET:
            icon, content = "key-round", ""
            headline = self.tr("Let the model read {file}?").format(file=target)
        elif question.effect is Effect.SERVER_CALL:
            icon, content = "plug", question.diff
            headline = self.tr("Use {tool}?").format(tool=display.tool_name(question.subject))
            where = self.tr("The MCP server {name} decides what it does.").format(
                name=question.where
            )
        elif question.effect is Effect.AGENT_CALL:
            icon, content = "bot", question.diff[:_MOST_DIFF_CHARACTERS]
            headline = display.one_line(with_visible_controls(question.subject))
        elif question.effect is Effect.SERVER_START:
            icon, content = "plug", question.diff
            headline = self.tr("Start this project's MCP server {name}?").format(name=target)
            where += "  ·  " + self.tr("It runs with your rights, in no sandbox.")
        else:
            return self._describe_edit(question, target, where)
        return icon, headline, content, where, caution

    def _describe_edit(
        self, question: Question, target: str, where: str
    ) -> tuple[str, str, str, str, str]:
        deletes = question.subject.startswith("delete ")
        headline = (
            self.tr("Move {file} to the trash?") if deletes else self.tr("Change {file}?")
        ).format(file=target)
        icon, content = (
            "trash" if deletes else "pencil",
            question.diff[:_MOST_DIFF_CHARACTERS] or self.tr("(no lines differ)"),
        )
        if left_out := len(question.diff[_MOST_DIFF_CHARACTERS:]):
            where += "  ·  " + self.tr("{count} more characters are not shown.").format(
                count=display.count(left_out)
            )
        return icon, headline, content, where, question.caution

    def _offer_rules(self) -> None:
        if (pending := self.pending) is None:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        question, prefix = pending.question, suggested_prefix(pending.question) or ""
        if question.lasting is not None:
            for name in question.lasting:
                answer = partial(pending.answer, Decision("allow", prefix=name))
                menu.addAction(display.one_line(name, 100).replace("&", "&&"), answer)
        elif question.effect is Effect.EDIT:
            menu.addAction(
                self.tr("Accept edits in this session"),
                lambda: pending.answer(Decision("allow", remember="session")),
            )
        elif question.effect is Effect.SERVER_START:
            menu.addAction(
                self.tr("Allow it until its command changes"),
                lambda: pending.answer(Decision("allow", remember="workspace")),
            )
        else:
            named = {Effect.FETCH: self.tr("this host"), Effect.SERVER_CALL: self.tr("this tool")}
            what = named.get(question.effect, f"“{display.one_line(prefix, 60)} …”")
            if question.sandbox and question.sandbox.asks_for_more:
                what = self.tr("this for exactly this command")
            session, workspace = (
                it.format(what=what).replace("&", "&&")
                for it in (
                    self.tr("Allow {what} in this session"),
                    self.tr("Allow {what} in this workspace"),
                )
            )
            menu.addAction(
                session, lambda: pending.answer(Decision("allow", "", "session", prefix))
            )
            menu.addAction(
                workspace, lambda: pending.answer(Decision("allow", "", "workspace", prefix))
            )
            if question.effect is Effect.COMMAND and not (
                question.sandbox and question.sandbox.asks_for_more
            ):
                menu.addSeparator()
                menu.addAction(self.tr("Edit the Rule…"), partial(self._edit_rule, pending, prefix))
        menu.popup(self.always_button.mapToGlobal(self.always_button.rect().bottomLeft()))

    def _answer(self, decision: Decision) -> None:
        if self.pending:
            self.pending.answer(decision)

    def _set_armed(self, armed: bool) -> None:
        for button in (self.allow_button, self.always_button):
            button.setEnabled(armed)

    def _fit(self) -> None:
        lines = int(self.content.document().size().height())
        most = 10 if self.window().height() >= letters(120) else 6 if is_roomy(self) else 4
        line_height = math.ceil(QFontMetricsF(self.content.font()).lineSpacing()) + 2
        self.content.setFixedHeight(min(max(lines, 1), most) * line_height + 26)
        self.more_button.setVisible(lines > most)
        is_narrow = self.width() - self._buttons.sizeHint().width() < letters(_REPLY_LETTERS)
        is_stacked, ways = is_narrow and not is_tiny(self), QBoxLayout.Direction
        self._answers.setDirection(ways.TopToBottom if is_stacked else ways.LeftToRight)
