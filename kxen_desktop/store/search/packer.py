"""A packer packs the blocks of an index, with a helper process on another core if they are many."""

import logging
import marshal
import os
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.own_child import OwnChild
from kxen_desktop.store.search.packing import HEADING, Packed, Unpacked, pack

_HELPER = OwnChild("kxen_desktop.store.search.packing", "--pack-search-blocks")
_BATCH_SECONDS = 30

_log = logging.getLogger(__name__)


class Packer(ExitStack):
    """If its helper fails or hangs, a Packer does the work itself."""

    def __init__(self, step: Callable[[], None], cancel: CancelToken) -> None:
        super().__init__()
        self._step, self._cancel = step, cancel
        self._waiting: list[Unpacked] = []
        self._helper: subprocess.Popen[bytes] | None = None
        self._has_asked = False
        self._alarm: threading.Timer | None = None
        self.callback(self._stop_alarm)

    def get_help(self) -> None:
        if not self._has_asked and (os.cpu_count() or 1) > 1:
            self._has_asked = True
            with self._unless_it_fails():
                self._helper = self.enter_context(_HELPER.running(self._cancel))

    def add(self, block: Unpacked) -> None:
        if self._helper and not self._alarm:
            self._alarm = threading.Timer(_BATCH_SECONDS, self._helper.kill)
            self._alarm.start()
        self._waiting.append(block)
        self._send(block)

    def take(self) -> list[Packed]:
        """Return the blocks that were added since the last call, in their order."""
        waiting, self._waiting = self._waiting, []
        self._send(None)
        packed = None
        if self._helper and (pipe := self._helper.stdout):
            with self._unless_it_fails():
                if pipe.readline(len(HEADING)) != HEADING:  # Something else has printed.
                    raise EOFError
                packed = marshal.load(pipe)
        self._stop_alarm()
        return packed or [pack(it, self._step) for it in waiting]

    def _stop_alarm(self) -> None:
        if alarm := self._alarm:
            self._alarm = None
            alarm.cancel()

    def _send(self, block: Unpacked | None) -> None:
        if self._helper and (pipe := self._helper.stdin):
            with self._unless_it_fails():
                marshal.dump(block, pipe)
                pipe.flush()

    @contextmanager
    def _unless_it_fails(self) -> Iterator[None]:
        try:
            yield
        except (OSError, EOFError, ValueError) as error:
            self._helper = None
            self._cancel.check()
            _log.warning("The search index is built without its helper", exc_info=error)
