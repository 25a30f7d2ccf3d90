"""The baseline: a window with nothing in it, until it has painted."""

import json
import sys

from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QApplication, QLabel, QMainWindow


class Content(QLabel):
    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        weighs = sys.argv[1] == "bare:memory"
        print(json.dumps({"megabytes": megabytes()} if weighs else {}), flush=True)


def megabytes() -> float:
    import psutil  # Late, so that the start is not timed with it.

    return psutil.Process().memory_info().rss / 2**20


app, window = QApplication([]), QMainWindow()
window.setCentralWidget(Content("Hello"))
window.resize(1180, 780)
window.show()
app.exec()
