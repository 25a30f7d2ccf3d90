"""These helpers take and restore backups, at chosen times."""

from contextlib import contextmanager
from types import SimpleNamespace
from unittest import mock

from kxen_desktop.engine.backups.restoring import restore
from kxen_desktop.store.backups.listing import DAY_MS
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot


@contextmanager
def days_ago(days):
    then = int(now_ms() - days * DAY_MS) * 10**6
    with mock.patch("kxen_desktop.store.base.ids.time", SimpleNamespace(time_ns=lambda: then)):
        yield


def restored(root, backup, into, personal=None, **options):
    """Return the restored root, only for reading."""
    restore(root.fs, backup, into, personal, lambda: None, **options)
    return DataRoot(Layout(into), root.fs)


def flip(path, at):
    data = bytearray(path.read_bytes())
    data[data.index(at) if isinstance(at, bytes) else at] ^= 1
    path.write_bytes(data)
