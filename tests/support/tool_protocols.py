"""These are the write protocols of the file tools, and of a rewind's files."""

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.batch import replace_files, sync_folders
from kxen_desktop.store.sessions.seen import FilesRead
from kxen_desktop.tools.interface import ToolContext
from kxen_desktop.tools.toolbox import TOOLS
from kxen_desktop.tools.workspace import Workspace
from tests.support.crash_fs import HARD_LINKED
from tests.support.sweep import WORKSPACE, Protocol


class EditInPlace(Protocol):
    """A file with a second hard link cannot be replaced, so a crash may tear it."""

    spare_syncs = 1  # The backup's own sync of the folder covers that of the `.gitignore`.

    PATH, BACKUPS = WORKSPACE / HARD_LINKED, WORKSPACE / ".agents/kxen/backups"

    def arrange(self, root):
        root.storage.save(self.PATH, b"old text")

    def act(self, root):
        workspace = Workspace(root, str(WORKSPACE))
        context = ToolContext(
            root, "", workspace, None, CancelToken(), print, print, FilesRead(), print
        )
        (edit,) = (it for it in TOOLS if it.name == "edit")
        arguments = edit.parse({"path": HARD_LINKED, "old_string": "old", "new_string": "new"})
        edit.prepare(arguments, context).run()

    def check(self, root, done):
        content = root.fs.read(self.PATH)
        assert content == b"new text" or not done
        names = [it for it in root.fs.names(self.BACKUPS) if not it.endswith(".tmp")]
        assert b"old text" in [content, *(root.fs.read(self.BACKUPS / it) for it in names)]
        assert not done or root.fs.read(self.BACKUPS / ".gitignore") == b"*\n"


class ReplaceManyFiles(Protocol):
    PATHS = (WORKSPACE / "a", WORKSPACE / "b", WORKSPACE / "inner/c")

    def arrange(self, root):
        for path in self.PATHS:
            root.storage.save(path, b"old text")

    def act(self, root):
        replace_files(root.fs, dict.fromkeys(self.PATHS, (b"new text", 0o644)))
        sync_folders(root.fs, [WORKSPACE, WORKSPACE / "inner"])

    def check(self, root, done):
        allowed = {b"new text"} if done else {b"old text", b"new text"}
        assert {root.fs.read(it) for it in self.PATHS} <= allowed


PROTOCOLS = [EditInPlace, ReplaceManyFiles]
