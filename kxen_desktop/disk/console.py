"""This module makes standard output take any text, whatever the system's code page."""

import io
import signal
import sys


def use_utf8_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")


def stop_signals() -> list[signal.Signals]:
    """Return the signals that ask the program to end. One that `nohup` ignores stays ignored."""
    if sys.platform == "win32":
        hang_up = signal.SIGBREAK
    else:
        hang_up = signal.SIGHUP
    is_heeded = signal.getsignal(hang_up) != signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM] + [hang_up] * is_heeded
