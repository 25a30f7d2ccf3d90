"""The top of the Usage page shows the totals, and today's budgets."""

from collections.abc import Callable

from PySide6.QtGui import QFont
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from kxen_desktop.engine.reports.usage import SpendingReport, total
from kxen_desktop.store.usage.budgets import DailyBudget
from kxen_desktop.ui import display
from kxen_desktop.ui.theme.tokens import font, small_font
from kxen_desktop.ui.widgets.cards import CardRow
from kxen_desktop.ui.widgets.labels import ElidedLabel, Label
from kxen_desktop.ui.widgets.layouts import column, row


class Tile(QFrame):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName("card")
        self.figure = ElidedLabel("…", font=font(1.45, QFont.Weight.DemiBold))
        column(
            ElidedLabel(name, "muted", small_font()),
            self.figure,
            on=self,
            gap=2,
            margins=(14, 12, 8, 12),
        )


class TotalsPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        names = (
            self.tr("Input tokens"),
            self.tr("Output tokens"),
            self.tr("Sessions"),
            self.tr("UNKNOWN calls"),
        )
        self.tiles = [Tile(name) for name in names]
        self.note = Label("", "muted", small_font(), wrap=True)
        shares = zip(self.tiles, (4, 4, 3, 4), strict=True)
        column(row(*shares), self.note, on=self, gap=8, margins=(0, 0, 0, 14))

    def show_report(self, report: SpendingReport) -> None:
        spent = report.total
        at_least = spent.is_lower_bound or report.is_behind
        figures = [
            display.at_least(spent.input, at_least),
            display.at_least(spent.output, at_least),
        ]
        figures += [display.count(report.sessions), display.count(spent.unknown_calls)]
        for tile, figure in zip(self.tiles, figures, strict=True):
            tile.figure.setText(self.tr("UNKNOWN") if report.by_scope is None else figure)
        notes = [self.tr("All time.")]
        if gone := total(
            it for scope, it in (report.by_scope or {}).items() if scope in report.deleted
        ).tokens:
            notes.append(
                self.tr("Of these tokens, deleted sessions spent {count}.").format(
                    count=display.count(gone)
                )
            )
        if spent.unknown_calls:
            notes.append(self.tr("An UNKNOWN call may have been billed but gave no count."))
        if spent.cut_short:
            notes.append(
                self.tr("Calls whose count was cut short: {count}.").format(count=spent.cut_short)
            )
        if imported := report.imported.tokens:
            more = self.tr("Below are also {count} tokens of other programs' history.")
            count = display.at_least(imported, report.imports_are_incomplete)
            notes.append(more.format(count=count))
        if report.imports_are_incomplete:
            notes.append(self.tr("Part of the imported history's count is lost, and is UNKNOWN."))
        self.note.setText(" ".join(notes))


def budget_row(
    budget: DailyBudget, provider_name: Callable[[str], str], *, cut_short: bool
) -> CardRow:
    translate = display.translate
    if budget.provider is None:
        name, used, limit = (
            translate("Usage", "Tokens"),
            display.count(int(budget.used or 0)),
            display.count(int(budget.limit)),
        )
    else:
        name, used, limit = (
            provider_name(budget.provider),
            display.dollars(budget.used or 0),
            display.dollars(budget.limit),
        )
    used = (
        translate("Usage", "UNKNOWN")
        if budget.used is None
        else "≥ " * bool(budget.unknown_calls or cut_short) + used
    )
    bar = QProgressBar(textVisible=False, maximum=1000)
    bar.setAccessibleName(name)
    bar.setValue(round(1000 * min((budget.used or 0) / budget.limit, 1)) if budget.limit else 1000)
    bar.setProperty("tone", "danger" if budget.refusal else "warning" if budget.is_near else "")
    figure = Label(translate("Usage", "{used} of {limit}").format(used=used, limit=limit))
    return CardRow(
        " · ".join(filter(None, (name, budget.workspace))),
        "" if budget.unacknowledged else budget.refusal or "",
        figure,
        below=bar,
    )
