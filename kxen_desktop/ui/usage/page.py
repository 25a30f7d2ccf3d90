"""This module builds the Usage page."""

from PySide6.QtWidgets import QWidget

from kxen_desktop.engine.reports.costs import CostReport, cost_report
from kxen_desktop.engine.reports.usage import Cell, SpendingReport, usage_csv, usage_report
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.base.findings import FindingKind
from kxen_desktop.ui.auto_refresh import AutoRefresh
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.recovery.remedies import RemedyButtons
from kxen_desktop.ui.recovery.trouble import Trouble
from kxen_desktop.ui.sessions.model import SessionListModel
from kxen_desktop.ui.theme.tokens import small_font
from kxen_desktop.ui.usage.chart import UsageChart
from kxen_desktop.ui.usage.costs import CostsPanel
from kxen_desktop.ui.usage.legend import Legend
from kxen_desktop.ui.usage.ranking import Ranking
from kxen_desktop.ui.usage.series import days_spanned, last_days, stacks_of
from kxen_desktop.ui.usage.summary import TotalsPanel, budget_row
from kxen_desktop.ui.usage.table import UsageTable
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import Card, titled
from kxen_desktop.ui.widgets.fields import Segments
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, column, frame, row
from kxen_desktop.ui.widgets.notice import Notice
from kxen_desktop.ui.widgets.page import lay_out_page, scrolling
from kxen_desktop.ui.window.export import Exporter

_RANGES = (14, 30, 90)


class UsagePage(QWidget):
    def __init__(
        self, context: AppContext, sessions: SessionListModel, trouble: Trouble, exporter: Exporter
    ) -> None:
        super().__init__()
        self.report = SpendingReport()
        self._trouble = trouble
        self._exporter = exporter
        self._provider_name = context.engine.models.provider_name

        self.warning, self.unknown = Notice(), Notice()
        self.carry_on = RemedyButtons(trouble)
        self.unknown.add_buttons(self.carry_on)
        self.totals = TotalsPanel()
        self.costs = CostsPanel(context)
        self.budgets = Card()
        self._budget_box = QWidget()
        self._budget_box.setLayout(
            titled(self.tr("Today's budgets"), "", self.unknown, self.budgets)
        )
        self._budget_box.hide()
        self.range = Segments(
            self.tr("Days"),
            *(self.tr("{count} days").format(count=it) for it in _RANGES),
            self.tr("All"),
        )
        self.range.setCurrentIndex(1)
        self.grouping = Segments(self.tr("Group by"), self.tr("Provider"), self.tr("Model"))
        self.view = Segments(self.tr("View"), self.tr("Chart"), self.tr("Table"))
        self.chart, self.table = UsageChart(), UsageTable()
        self.legend = Legend(self.chart)
        key = self.tr(
            "? marks a day with an UNKNOWN call. An estimate is from a table of prices, "
            "or from an agent's report."
        )
        card = frame("card")
        views = row(self.grouping, Stretch, self.view)
        column(
            views,
            self.chart,
            self.table,
            self.legend,
            Label(key, "muted", small_font(), wrap=True),
            on=card,
            margins=14,
        )
        self.ranking = Ranking(sessions, self._provider_name)
        self.export_button = Button(self.tr("Export CSV…"))
        daily = titled(self.tr("By day"), "", card, tools=(self.range,))
        content = column(
            self.warning, self.totals, self._budget_box, self.costs, daily, self.ranking, gap=6
        )
        lay_out_page(self, self.tr("Usage"), [self.export_button], scrolling(content, 860))

        def read() -> tuple[SpendingReport, CostReport]:
            return (report := usage_report(context.root)), cost_report(context.root, report)

        self._read = AutoRefresh(context, self, DocumentChanged, lambda: read, self._show)
        for segments in (self.range, self.grouping, self.view):
            segments.currentChanged.connect(self._show_days)
        self.export_button.clicked.connect(self._export)
        trouble.changed.connect(self._read.request)
        sessions.completed.connect(lambda: self.ranking.show_report(self.report))
        self._show_days()

    def _show(self, reports: tuple[SpendingReport, CostReport]) -> None:
        report, costs = reports
        self.costs.show_costs(costs)
        self._show_warnings(report)
        if report == self.report and report.by_scope is not None:
            return
        self.report = report
        self.totals.show_report(report)
        today = (it for it in report.cells if [it.day] == last_days(1) and not it.imported_from)
        cut_short = any(it.spent.cut_short for it in today)
        self.budgets.set_rows(
            [budget_row(it, self._provider_name, cut_short=cut_short) for it in report.budgets]
        )
        self._budget_box.setVisible(bool(report.budgets))
        self.ranking.show_report(report)
        self.export_button.setEnabled(bool(report.cells))
        self._show_days()

    def _show_warnings(self, report: SpendingReport) -> None:
        advice = self.tr("Recovery says why, and what can be done.")
        if report.by_scope is None:
            self.warning.show_text("danger", self.tr("The usage ledger cannot be read"), advice)
        elif report.is_behind:
            self.warning.show_text(
                "warning",
                self.tr("The ledger could not be saved in full, so the totals may be too low"),
                advice,
            )
        elif report.trend_is_unreadable:
            self.warning.show_text(
                "warning", self.tr("The daily figures may be incomplete"), advice
            )
        else:
            self.warning.hide()
        closed = any(budget.unacknowledged for budget in report.budgets)
        ours = (
            it
            for it in self._trouble.pressing
            if it.kind is FindingKind.UNKNOWN and not it.session_id
        )
        if closed and (finding := next(ours, None)):
            self.carry_on.offer(finding)
            self.unknown.show_text("warning", finding.headline, finding.reason)
        else:
            self.unknown.hide()

    def _show_days(self) -> None:
        cells = self.report.cells
        count = (*_RANGES, max(days_spanned(cells), _RANGES[0]))[self.range.currentIndex()]
        stacks = stacks_of(cells, last_days(count), self._series_name)
        as_table = bool(self.view.currentIndex())
        self.chart.show_stacks(stacks)
        if as_table:
            self.table.show_stacks(stacks, self.grouping.tabText(self.grouping.currentIndex()))
        self.table.setVisible(as_table)
        for widget in (self.chart, self.legend):
            widget.setVisible(not as_table)

    def _series_name(self, cell: Cell) -> str:
        name = cell.imported_from or self._provider_name(cell.provider)
        if self.grouping.currentIndex():
            name = cell.model or self.tr("{provider}, model UNKNOWN").format(provider=name)
        return self.tr("{name} (imported)").format(name=name) if cell.imported_from else name

    def _export(self) -> None:
        cells = self.report.cells
        self._exporter.save(self.tr("Export usage"), "kxen-usage.csv", lambda: [usage_csv(cells)])
