"""The real file system, with faults that a test turns on and a watch on the GUI thread."""

import errno
import os
import threading

from kxen_desktop.disk.local import LocalFileSystem


class FaultyFS:
    def __init__(self, forbid_main_thread=False):
        self.calls = []
        self.main_thread_calls = []
        self._real = LocalFileSystem()
        self._forbid_main_thread = forbid_main_thread
        self._hooks = []

    def before(self, call, ending, hook):
        """Run `hook` before each `call` on a path whose text ends with `ending`."""
        self._hooks.append((call, ending, hook))

    def fail(self, call, ending, number=errno.EIO):
        def hook():
            raise OSError(number, os.strerror(number))

        self.before(call, ending, hook)

    def mend(self):
        self._hooks = []

    def __getattr__(self, call):
        def watched(*arguments):
            path = arguments[1] if call == "rename" else arguments[0]
            self.calls.append((call, path))
            if self._forbid_main_thread and threading.current_thread() is threading.main_thread():
                self.main_thread_calls.append((call, path))
            for hooked, ending, hook in self._hooks:
                if hooked == call and path.as_posix().endswith(ending):
                    hook()
            return getattr(self._real, call)(*arguments)

        return watched
