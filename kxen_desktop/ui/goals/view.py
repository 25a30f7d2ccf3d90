"""This view shows a goal's terms, progress against each budget, verdicts and actions."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QFrame, QLayout, QProgressBar, QScrollArea, QWidget

from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.goals.records import LIMITS, Goal, GradingError, Limit, Score
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.goals.editor import GoalEditor
from kxen_desktop.ui.theme.tokens import Tone, font, small_font
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.dialogs import confirm
from kxen_desktop.ui.widgets.labels import IconLabel, Label, restyle
from kxen_desktop.ui.widgets.layouts import Stretch, column, empty, row
from kxen_desktop.ui.widgets.notice import Notice

_MINUTE_MS, _REFRESH_MS = 60_000, 5_000


class _Gauge(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.figure = Label(tone="muted", font=small_font())
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        self.bar.setAccessibleName(name)
        top = row(Label(name, font=small_font()), Stretch, self.figure)
        column(top, self.bar, on=self, gap=4)


class GoalView(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._session_id = ""
        self._goal: Goal | None = None
        self._listed: object = None
        self.objective = Label(font=font(1.05, QFont.Weight.DemiBold), wrap=True, selectable=True)
        self.notice = Notice()
        self._criteria = column(gap=8)
        names = self.tr("Tokens"), self.tr("Turns"), self.tr("Minutes")
        self.gauges = dict(zip(LIMITS, map(_Gauge, names), strict=True))
        self.note = Label("", "muted", small_font(), wrap=True, selectable=True)
        self.new_button = Button(self.tr("Set a Goal…"), "target", "primary")
        self.resume_button = Button("", kind="primary")
        self.pause_button = Button(self.tr("Pause"), "pause")
        self.adjust_button = Button(self.tr("Adjust…"), "pencil", "quiet", icon_only=True)
        self.go_on_button = Button(self.tr("Adjust…"), kind="primary")
        self.cancel_button = Button(self.tr("Cancel the goal"), "ban", "quiet", icon_only=True)
        content, scroll = QWidget(), QScrollArea(widgetResizable=True)
        gauges = column(*self.gauges.values(), gap=14, margins=(0, 8, 0, 0))
        pieces = self.objective, self.notice, self._criteria, gauges, self.note
        column(*pieces, Stretch, on=content, gap=14, margins=(8, 8, 8, 0))
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(content)
        for widget in (scroll.viewport(), content):
            widget.setAutoFillBackground(False)
        buttons = self.go_on_button, self.pause_button, self.resume_button, self.new_button
        column(
            (scroll, 1),
            row(self.adjust_button, self.cancel_button, Stretch, *buttons, gap=2),
            on=self,
        )

        self._clock = QTimer(self, interval=_REFRESH_MS)
        self._clock.timeout.connect(self._show_progress)
        self.new_button.clicked.connect(lambda: self._edit(None))
        for button in (self.adjust_button, self.go_on_button):
            button.clicked.connect(lambda: self._edit(self._goal))
        self.resume_button.clicked.connect(self._resume)
        self.pause_button.clicked.connect(lambda: self._stop(cancel=False))
        self.cancel_button.clicked.connect(self._confirm_cancel)

    def show_goal(
        self, session_id: str, goal: Goal | None, state: str, *, is_working: bool
    ) -> None:
        self._session_id, self._goal = session_id, goal
        is_open = goal is not None and not goal.is_over
        is_working &= goal is not None and goal.status == "active"
        needs_adjusting = goal is not None and (
            goal.status == "budget_limited" or goal.grading_is_unknown
        )
        self.new_button.setVisible(not is_open)
        self.pause_button.setVisible(is_working)
        self.resume_button.setVisible(is_open and not (is_working or needs_adjusting))
        self.go_on_button.setVisible(is_open and needs_adjusting)
        self.adjust_button.setVisible(is_open and not needs_adjusting)
        self.cancel_button.setVisible(is_open)
        for gauge in self.gauges.values():
            gauge.setVisible(goal is not None)
        self.objective.setText(goal.contract.objective if goal else self.tr("No goal yet"))
        self._show_criteria(goal)
        self._show_progress()
        (self._clock.start if is_open else self._clock.stop)()
        if goal is None:
            self.notice.hide()
            self.note.setText(
                self.tr(
                    "Say what is to be reached, and the session keeps working toward it within "
                    "your budget. A second call checks the result."
                )
            )
            return
        is_new = goal.activated_at is None
        self.resume_button.set_face(self.tr("Start") if is_new else self.tr("Resume"), "play")
        self._show_state(goal, state, is_working)
        notes = (
            goal.contract.constraints,
            goal.session_id is None and self.tr("It was set in kxen, for every session."),
            goal.verification_evidence
            and self.tr("Evidence: {text}").format(text=goal.verification_evidence[:1500]),
        )
        self.note.setText("\n\n".join(it for it in notes if it))

    def _show_state(self, goal: Goal, state: str, is_working: bool) -> None:
        outcome = goal.completion_attempt.outcome if goal.completion_attempt else None
        detail = outcome.message if isinstance(outcome, GradingError) else ""
        tone: Tone = "muted"
        if goal.status == "complete":
            tone = "success"
        elif goal.status == "blocked":
            tone, detail = "warning", goal.block_reason or ""
        elif goal.status == "budget_limited":
            tone, detail = "warning", self.tr("Adjust it to go on.")
            if goal.unmetered_calls:
                detail = self.tr("A call's cost is UNKNOWN. Adjust the goal to acknowledge that.")
        elif goal.status == "active" and not is_working:
            detail = self.tr("It goes on when you resume it.")
        icon = {"success": "circle-check", "muted": "target" if is_working else "pause"}.get(
            tone, ""
        )
        self.notice.show_text(tone, state, display.one_line(detail, 600), icon)

    def _show_criteria(self, goal: Goal | None) -> None:
        criteria = goal.contract.criteria if goal else []
        scores = goal.completion_attempt.scores if goal and goal.completion_attempt else []
        if (criteria, scores) != self._listed:
            self._listed = criteria, scores
            empty(self._criteria)
            by_text = {it.criterion: it for it in scores}
            for criterion in criteria:
                self._criteria.addWidget(holder := QWidget())
                holder.setLayout(self._criterion(criterion, by_text.get(criterion)))

    def _criterion(self, text: str, score: Score | None) -> QLayout:
        texts = column(label := Label(text, wrap=True), gap=2)
        mark = IconLabel("circle")
        if score:
            mark.set_icon(
                *(("circle-check", "success") if score.is_met else ("circle-x", "danger"))
            )
            verdict = self.tr("Met: {reason}") if score.is_met else self.tr("Not met: {reason}")
            said = verdict.format(reason=display.one_line(score.reason, 400))
            texts.addWidget(Label(said, "muted", small_font(), wrap=True))
        level = max(label.fontMetrics().height() - mark.height(), 0) // 2 + 1
        return row(column(level, mark, Stretch, gap=0), (texts, 1), gap=8)

    def _show_progress(self) -> None:
        if goal := self._goal:
            for limit, gauge in self.gauges.items():
                self._fill(gauge, goal, limit)

    def _fill(self, gauge: _Gauge, goal: Goal, limit: Limit) -> None:
        used, most = goal.used(limit, now_ms()), getattr(goal.contract.budget, limit)
        unit = _MINUTE_MS if limit == "wall_clock_ms" else 1
        is_vague = (
            limit == "tokens" and goal.unmetered_calls + goal.acknowledged_unmetered_calls > 0
        )
        text = display.at_least(used // unit, is_vague)
        if most is not None:
            text = self.tr("{used} of {limit}").format(
                used=text, limit=display.count(-(-most // unit))
            )
            gauge.bar.setValue(min(1000 * used // most, 1000) if most else 1000)
            restyle(gauge.bar, "tone", "warning" if used >= most else "")
        gauge.figure.setText(text)
        gauge.bar.setVisible(most is not None)

    def _edit(self, goal: Goal | None) -> None:
        editor = GoalEditor(self._context, self._session_id, goal, self.window())
        editor.started.connect(partial(self._context.driver.pursue_goal, self._session_id))
        editor.open()

    def _resume(self) -> None:
        if self._goal:
            self._context.driver.pursue_goal(self._session_id, self._goal.id)

    def _confirm_cancel(self) -> None:
        title, text = self.tr("Cancel this goal?"), self.tr("What was done stays as it is.")
        confirm(self, title, text, self.tr("Cancel the Goal"), partial(self._stop, cancel=True))

    def _stop(self, *, cancel: bool) -> None:
        if goal := self._goal:
            if self._context.engine.goals.is_released(self._session_id):
                self._context.driver.stop(self._session_id)  # Which pauses it.
            if cancel:
                self._context.tasks.save(
                    partial(self._context.edits.unattended.cancel_goal, goal.id)
                )
