"""This module lets the user choose when something recurs, with the next times in sight."""

import re
from collections.abc import Callable
from datetime import tzinfo

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.schedules.crontab import as_crontab, from_crontab, upcoming
from kxen_desktop.ui import display
from kxen_desktop.ui.schedules.wording import parts_in_words, weekday_and_time
from kxen_desktop.ui.theme.tokens import code_font, letters, small_font
from kxen_desktop.ui.widgets.captions import captioned
from kxen_desktop.ui.widgets.fields import ChoiceField
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import column, row
from kxen_desktop.ui.widgets.text_input import LineEdit

translate = display.translate


class WhenFields(QWidget):
    def __init__(
        self, cron: str, *, once: bool, zone: Callable[[], tzinfo | None] = lambda: None
    ) -> None:
        """`cron` is given as it is stored. `zone` may raise Invalid."""
        super().__init__()
        self._zone = zone
        self._presets = [  # M and H stand for the time.
            (translate("Schedule", "Every day"), "M H * * *"),
            (translate("Schedule", "On weekdays"), "M H * * MON-FRI"),
            (translate("Schedule", "Every Monday"), "M H * * MON"),
            (translate("Schedule", "Every month"), "M H 1 * *"),
            (translate("Schedule", "Every hour"), "0 * * * *"),
            (translate("Schedule", "Custom"), ""),
        ]
        self.preset = ChoiceField(translate("Schedule", "When"), self._presets, 20)
        self.time = LineEdit(translate("Schedule", "Time of day"), "09:00")
        self.time.setFixedWidth(letters(13))
        self.expression = LineEdit(translate("Schedule", "Cron expression"), "0 9 * * MON")
        self.expression.setFont(code_font())
        self.once = QCheckBox(translate("Schedule", "Only once"))
        self.preview = Label("", "muted", small_font(), wrap=True)
        top = row(
            captioned(self.preset), captioned(self.time), (captioned(self.expression), 1), gap=8
        )
        below = row((self.preview, 1), self.once, gap=8)
        below.setAlignment(self.once, Qt.AlignmentFlag.AlignTop)
        column(top, below, on=self, gap=10)
        self.time.setText("09:00")
        self.once.setChecked(once)
        self.expression.setText(as_crontab(cron))
        self._follow_expression()
        self.preset.committed.connect(self._follow_preset)
        self.time.textEdited.connect(self._follow_preset)
        self.expression.textEdited.connect(self._follow_expression)
        self.once.toggled.connect(self.show_preview)

    def _follow_preset(self) -> None:
        if pattern := str(self.preset.value):
            typed = re.fullmatch(r"(\d\d?)(?:[:.：](\d\d))?", self.time.text().strip())
            time = f"{int(typed[2] or 0)} {int(typed[1])}" if typed else "M H"
            self.expression.setText(pattern.replace("M H", time))
        self.show_preview()

    def _follow_expression(self) -> None:
        text = " ".join(self.expression.text().upper().split())
        if (timed := re.match(r"(\d\d?) (\d\d?)(?= )", text)) and text.count(" ") == 4:
            self.time.setText(f"{int(timed[2]):02}:{int(timed[1]):02}")
            text = f"M H{text[timed.end() :]}"
        self.preset.show_choice(text if any(text == it for _, it in self._presets) else "")
        self.show_preview()

    def show_preview(self) -> None:
        self.time.setEnabled(str(self.preset.value).startswith("M H"))
        try:
            parts = from_crontab(self.expression.text(), self._zone())
        except Invalid as error:
            self.preview.setText(str(error))
            self.preview.set_tone("danger")
            return
        times = upcoming(parts, now_ms(), 1 if self.once.isChecked() else 3)
        following = translate("Schedule", "Next: {times}").format(
            times="  ·  ".join(map(weekday_and_time, times))
        )
        never = translate("Schedule", "That time never comes again.")
        lines = [*parts_in_words(parts), following if times else never]
        if len(parts) > 1 and not self.once.isChecked():
            lines.append(translate("Schedule", "The day and the weekday are saved as two entries."))
        self.preview.setText("\n".join(lines))
        self.preview.set_tone("muted" if times else "danger")
