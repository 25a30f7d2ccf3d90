"""Starts the app as `kxen-desktop` does, acts in its window, and prints one line of JSON.

A scenario is a generator, which yields what to wait for: a condition, or seconds.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Generator
from itertools import count, takewhile
from pathlib import Path

from kxen_desktop.ui.main import load_the_app

load_the_app()

from PySide6.QtCore import QEvent, QObject, Qt, QTimer  # noqa: E402
from PySide6.QtWidgets import QWidget  # noqa: E402

from kxen_desktop.cancel import CancelToken  # noqa: E402
from kxen_desktop.store.base.layout import Layout  # noqa: E402
from kxen_desktop.store.sessions.prompt import Prompt  # noqa: E402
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


def streams(window: MainWindow, context: AppContext) -> Steps:
    """Eight sessions each get 2,000 tokens at 200 a second, and one of them is open."""
    import subprocess

    server = subprocess.Popen(
        [sys.executable, Path(__file__).with_name("streaming_model.py")],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    assert server.stdout
    server.stdout.readline()
    yield from _at_long_session(window, context)
    others = [it.id for it in window.sessions.metas.values() if it.message_revision < 50]
    pauses, ids = watch_pauses(window), ["ses_long", *others[:7]]
    for session_id in ids:
        context.driver.submit(session_id, lambda: Prompt("Go on"))
    yield lambda: all(map(context.driver.is_running, ids))
    yield lambda: not any(map(context.driver.is_running, ids))
    longest = max(pauses)
    for session_id in ids:
        assert context.root.sessions.last_message(session_id).stats.output_tokens == 2000  # type: ignore[union-attr]
    return {"pause": longest * 1000}


def scrolling(window: MainWindow, context: AppContext) -> Steps:
    """Turn the wheel, and drag the bar from one end of the long session to the other."""
    yield from _at_long_session(window, context)
    assert window.chat.messages
    pauses, rows = watch_pauses(window), window.chat.messages.rowCount()
    for row in range(rows - 1, 0, -rows // 200):
        window.chat.transcript.scroll_to_row(row)
        yield 0.016
    yield from _wheel(window, lambda frame: frame < 300, 90)
    return {"pause": max(pauses) * 1000}


def backup(window: MainWindow, context: AppContext) -> Steps:
    yield from _at_long_session(window, context)
    with tempfile.TemporaryDirectory(dir=Path.home()) as target:
        pauses, taken = watch_pauses(window), list[object]()
        context.tasks.run(lambda: taken.append(context.root.backups.create(Path(target))))
        yield from _wheel(window, lambda _: not taken)
        return {"pause": max(pauses) * 1000}


def index(window: MainWindow, context: AppContext) -> Steps:
    """From the first rows of the session list until the new index is whole."""
    yield lambda: window.chat.is_sound
    yield 0.1
    pauses = watch_pauses(window)
    yield from _wheel(window, lambda _: not window.indexer.is_current)
    return {"pause": max(pauses) * 1000}


def _at_long_session(window: MainWindow, context: AppContext) -> Steps:
    yield lambda: window.chat.session_id
    window.open_session("ses_long")
    yield lambda: window.chat.is_sound
    return (yield from settled(window, context))


def _wheel(window: MainWindow, goes_on: Callable[[int], bool], step: int = -90) -> Steps:
    """Scroll for a third of each second, as a reader does."""
    for frame in takewhile(goes_on, count()):
        if frame % 60 < 20:
            window.chat.transcript.scroll_by(step)
        yield 0.016
    return {}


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
    scenarios = {"start": start, "open": open_, "scroll": scroll, "idle": idle}
    scenarios |= {it.__name__: it for it in (streams, scrolling, backup, index)} | {
        "diff": long_diff
    }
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
