"""Starts the app as `kxen-desktop` does, acts in its window, and prints one line of JSON.

A scenario is a generator, which yields what to wait for: a condition, or seconds.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Generator
from pathlib import Path

from kxen_desktop.ui.main import load_the_app

load_the_app()

from PySide6.QtCore import QEvent, QObject, Qt, QTimer  # noqa: E402
from PySide6.QtWidgets import QWidget  # noqa: E402

from kxen_desktop.cancel import CancelToken  # noqa: E402
from kxen_desktop.store.base.layout import Layout  # noqa: E402
from kxen_desktop.ui.application import run_application  # noqa: E402
from kxen_desktop.ui.context import AppContext  # noqa: E402
from kxen_desktop.ui.window.main_window import MainWindow  # noqa: E402

Steps = Generator[Callable[[], object] | float, None, dict[str, float]]


class Painted(QObject):
    """When a widget has first been painted with something to show, since this was made."""

    def __init__(self, widget: QWidget, has_content: Callable[[], object]) -> None:
        super().__init__(widget)
        self.at = 0.0
        self._has_content = has_content
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and self._has_content():
            watched.removeEventFilter(self)
            QTimer.singleShot(0, lambda: setattr(self, "at", time.perf_counter()))
        return False


def watch_pauses(window: MainWindow) -> list[float]:
    """The gaps of a 1 ms timer from now on, in seconds."""
    pauses, last = [0.0], [time.perf_counter()]

    def beat() -> None:
        pauses.append((now := time.perf_counter()) - last[0])
        last[0] = now

    heart = QTimer(window, interval=1, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(beat)
    heart.start()
    return pauses


def settled(window: MainWindow, context: AppContext) -> Steps:
    yield lambda: context.tasks.idle and window.indexer.is_current
    return {}


def start(window: MainWindow, context: AppContext) -> Steps:
    painted = Painted(window.chat.composer, lambda: window.chat.meta)
    yield lambda: painted.at
    return {}


def open_(window: MainWindow, context: AppContext) -> Steps:
    yield lambda: window.chat.session_id
    others = (it for it in window.sessions.metas if it not in ("ses_long", "ses_short"))
    window.open_session(next(others))
    yield from settled(window, context)
    began = time.perf_counter()
    window.open_session(sys.argv[1].partition(":")[2])
    painted = Painted(window.chat.transcript.viewport(), window.chat.transcript.visible_widgets)
    yield lambda: painted.at
    return {"open": (painted.at - began) * 1000}


def scroll(window: MainWindow, context: AppContext) -> Steps:
    import psutil

    yield lambda: window.chat.session_id
    window.open_session("ses_long")
    yield from settled(window, context)
    assert window.chat.messages
    rows = window.chat.messages.rowCount()
    for row in range(rows - 1, 0, -rows // 1000):
        window.chat.transcript.scroll_to_row(row)
        yield lambda: context.tasks.idle
    return {"megabytes": psutil.Process().memory_info().rss / 2**20}


def idle(window: MainWindow, context: AppContext) -> Steps:
    yield lambda: window.chat.session_id
    window.open_session("ses_short")
    yield from settled(window, context)
    yield 2.0
    before = time.process_time()
    yield 10.0
    return {"cpu": (time.process_time() - before) * 10}


def busy(window: MainWindow, context: AppContext) -> Steps:
    """All at once, for ten seconds, with no index yet."""
    import subprocess

    server = subprocess.Popen(
        [sys.executable, Path(__file__).with_name("streaming_model.py")],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    assert server.stdout
    server.stdout.readline()
    yield lambda: window.chat.session_id
    window.open_session("ses_long")
    yield lambda: window.chat.is_sound

    pauses = watch_pauses(window)
    context.tasks.run(lambda: context.root.check_everything(CancelToken(), lambda *_: None))
    window.chat.composer.edit.setPlainText("Go on")
    window.chat.composer.send_button.click()
    yield lambda: window.chat.is_running
    for frame in range(10**6):
        if not window.chat.is_running:
            break
        if frame % 200 < 100:
            window.chat.transcript.scroll_by(-90)
        elif frame % 200 == 100:
            window.chat.transcript.scroll_to_end()
        yield 0.016
    assert context.root.sessions.last_message("ses_long").stats.output_tokens == 2000  # type: ignore[union-attr]
    return {"pause": max(pauses) * 1000}


def long_diff(window: MainWindow, context: AppContext) -> Steps:
    """Open the review of a file in which 10,000 lines were replaced, and scroll through it."""
    from kxen_desktop.store.sessions.records import TextPart, new_message

    root, folder = context.root, Path(tempfile.mkdtemp(dir=Path.home()))
    (file := folder / "long.py").write_text(
        "".join(f"v{it} = f({it}, 'a')\n" for it in range(10_000))
    )
    session = root.sessions.create(str(folder))
    root.sessions.append(prompt := new_message(session.id, "user", [TextPart(text="Change it")]))
    root.checkpoints.of(session.directory).checkpoint(prompt.id, 0, CancelToken())
    file.write_text(file.read_text().replace("'a'", "'b'"))
    yield lambda: session.id in window.sessions.metas
    window.open_session(session.id)
    yield from settled(window, context)
    pauses, view = watch_pauses(window), window.changes.diff
    window.side_panel.open("changes")
    yield lambda: len(view.rows) > 20_000
    for row in range(0, 20_000, 100):
        view.verticalScrollBar().setValue(row)
        yield 0.016
    yield lambda: context.tasks.idle
    window.side_panel.toggle("changes")
    return {"pause": max(pauses) * 1000}


def play(window: MainWindow, context: AppContext) -> None:
    scenarios = {"start": start, "open": open_, "scroll": scroll, "idle": idle, "busy": busy}
    scenarios["diff"] = long_diff
    steps = scenarios[sys.argv[1].partition(":")[0]](window, context)

    def advance(awaited: Callable[[], object] | float = 0.0) -> None:
        if callable(awaited) and not awaited():
            QTimer.singleShot(2, lambda: advance(awaited))
            return
        try:
            following = next(steps)
        except StopIteration as end:
            print(json.dumps(end.value), flush=True)
        except Exception as error:  # noqa: BLE001 (the app would show it in a dialog, and wait)
            sys.__excepthook__(type(error), error, error.__traceback__)
            os._exit(1)
        else:
            seconds = 0 if callable(following) else following
            QTimer.singleShot(round(seconds * 1000), lambda: advance(following))

    advance()


run_application(Layout.locate(os.environ), None, on_open=play)
