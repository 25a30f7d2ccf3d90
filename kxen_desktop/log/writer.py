"""One thread writes the log, so that no other ever waits for it."""

import logging
import platform
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from logging.handlers import QueueHandler, QueueListener
from queue import SimpleQueue

from kxen_desktop import __version__
from kxen_desktop.log.files import LogFile, log_path
from kxen_desktop.log.lines import LineFormatter, chain_of

DEBUG_HELP = "also log requests and replies, with keys and tokens masked"
_FLUSH_SECONDS = 5

_log = logging.getLogger(__name__)
# Libraries' own loggers stay out: they quote addresses and headers.
_ours = logging.getLogger("kxen_desktop")


class LogQueue(QueueHandler):
    def prepare(self, record: logging.LogRecord) -> logging.LogRecord:
        queued = copy(record)
        queued.errors = chain_of(record.exc_info[1] if record.exc_info else None)
        queued.msg, queued.args, queued.exc_info = record.getMessage(), None, None
        return queued


class LogWriter(QueueListener):
    def __init__(self, *, debug: bool) -> None:
        self._waiting = SimpleQueue[logging.LogRecord]()  # A finaliser may log: this one allows it.
        self._file = LogFile(log_path())
        self._file.setFormatter(LineFormatter(debug=debug))
        super().__init__(self._waiting, self._file)

    def handle(self, record: logging.LogRecord) -> None:
        if reached := vars(record).get("reached"):
            reached.set()
        else:
            super().handle(record)

    def flush(self) -> bool:
        reached = threading.Event()
        self._waiting.put(logging.makeLogRecord({"reached": reached}))
        return reached.wait(_FLUSH_SECONDS) and self._file.is_writable


_writers: list[LogWriter] = []


@contextmanager
def keeping_log(program: str, *, debug: bool = False) -> Iterator[None]:
    """Write the log within the block, and have it take the errors that nothing else caught."""
    writer = LogWriter(debug=debug)
    handler = LogQueue(writer.queue)
    hooks = threading.excepthook, sys.unraisablehook

    def on_thread_error(caught: threading.ExceptHookArgs) -> None:
        if caught.exc_value and not isinstance(caught.exc_value, SystemExit):
            print(f"{program}: {log_unexpected(caught.exc_value)}", file=sys.stderr)

    threading.excepthook = on_thread_error
    sys.unraisablehook = lambda it: _log.warning("A finaliser failed", exc_info=it.exc_value)
    _ours.setLevel(logging.DEBUG if debug else logging.INFO)
    _ours.addHandler(handler)
    _writers.append(writer)
    writer.start()
    system = platform.python_version(), sys.platform, platform.release(), platform.machine()
    _log.info("Started %s %s with Python %s on %s %s %s", program, __version__, *system)
    try:
        yield
    except Exception:
        _log.exception("Unexpected error")
        raise
    finally:
        _log.info("Ended")
        threading.excepthook, sys.unraisablehook = hooks
        _ours.removeHandler(handler)
        _ours.setLevel(logging.NOTSET)
        _writers.remove(writer)
        writer.stop()


def flush_log() -> bool:
    """Wait for what has been logged so far, and say whether it reached the file."""
    return any(writer.flush() for writer in _writers)


def log_unexpected(error: BaseException, cause: str = "") -> str:
    """Log an error, and return the words that tell a terminal's user of it.

    This waits for the log.
    """
    _log.error("Unexpected error", exc_info=error)
    where = f" The details are in {log_path()}." if flush_log() else ""
    return f"Unexpected error: {cause or type(error).__name__}.{where}"
