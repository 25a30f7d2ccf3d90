"""An export is a file that the user saves outside the app's own data."""

from collections.abc import Iterable
from pathlib import Path

from kxen_desktop.disk.durable import replace_file
from kxen_desktop.store.root import DataRoot

_SHAREABLE = 0o644


def export_file(root: DataRoot, path: Path, content: Iterable[str | bytes]) -> None:
    pieces = (it if isinstance(it, bytes) else it.encode(errors="replace") for it in content)
    replace_file(root.fs, root.fs.resolve(path), pieces, _SHAREABLE)
