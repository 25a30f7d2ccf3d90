"""These edits say whose history is followed."""

from collections.abc import Iterable
from pathlib import Path

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.mirrors import MirroredSource
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.usage.imports import Tool


class MirrorEdits:
    def __init__(self, root: DataRoot) -> None:
        self._root = root

    def follow(self, tool: Tool, path: Path, left_out: Iterable[str] = ()) -> None:
        if well_formed(str(path)) != str(path):
            raise Invalid(
                tr("The name of {path} is not valid Unicode.", path=well_formed(str(path)))
            )
        self._root.mirrors.follow(tool, MirroredSource(path=str(path), left_out=sorted(left_out)))

    def stop_following(self, tool: Tool) -> None:
        self._root.mirrors.follow(tool, None)
