"""This module finds and reads the file that a link names. It never leaves the workspace."""

from pathlib import Path

from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.workspace.patches import Patch, as_patch
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import encoding_of
from kxen_desktop.store.root import DataRoot
from kxen_desktop.tools.listing import list_files

_MOST_BYTES = 8 * 2**20


@frozen
class FileAt:
    path: Path
    name: str  # Relative to the workspace.
    line: int  # 0 for none.


def find_file(root: DataRoot, directory: str, name: str, line: int) -> FileAt:
    """Models often leave folders out, so the end of a path will do if only one file has it."""
    folder = root.fs.resolve(Path(display_path(directory)))
    path = root.fs.resolve(folder / (name := name.replace("\\", "/")))
    if not path.is_relative_to(folder):
        raise Invalid(tr("{name} is outside the workspace.", name=name))
    if not path.is_file():
        matches = [it for it in list_files(root, folder).paths if it.endswith(f"/{name}")]
        if len(matches) > 1:
            raise Invalid(tr("Several files are named {name}.", name=name))
        if not matches:
            raise Invalid(tr("There is no file {name} in the workspace.", name=name))
        return find_file(root, directory, matches[0], line)
    return FileAt(path, path.relative_to(folder).as_posix(), line)


def text_to_view(root: DataRoot, file: FileAt) -> Patch:
    if (stamp := root.fs.stamp(file.path)) and stamp.size > _MOST_BYTES:
        raise Invalid(tr("{name} is larger than 8 MB, so it is not shown here.", name=file.name))
    data = root.storage.load(file.path, bytes) or b""
    if "\0" in (text := data.decode(encoding_of(data), "replace")):
        raise Invalid(tr("{name} is not text.", name=file.name))
    return as_patch(text)
