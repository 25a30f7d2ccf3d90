"""These errors are meant for the user. They say what happened, what is safe, and what to do."""

import errno
from pathlib import Path

from kxen_desktop.language import tr


class KxenError(Exception):
    """A KxenError is an expected failure. Its text can be shown as it is and holds no secret."""


def describe(cause: OSError) -> str:
    usual = {
        errno.ENOSPC: tr("No space left on device"),
        errno.EACCES: tr("Permission denied"),
        errno.EROFS: tr("Read-only file system"),
        errno.ENOENT: tr("No such file or directory"),
        errno.EIO: tr("Input/output error"),
    }
    # Windows has finer words of its own, in the user's language.
    ours = None if getattr(cause, "winerror", None) else usual.get(cause.errno or 0)
    return (ours or cause.strerror or str(cause)).rstrip(".。")


class NotSaved(KxenError):
    """This error means that a write failed before its commit point (PreCommit).

    Trying again is therefore safe.
    """

    def __init__(self, path: Path, cause: OSError) -> None:
        full = cause.errno in (errno.ENOSPC, errno.EDQUOT)
        fix = (
            tr("Free some disk space")
            if full
            else tr("Check that {parent} is writable", parent=path.parent)
        )
        super().__init__(
            tr(
                "Could not save {name}: {cause}. What was saved before is unchanged. {fix}, "
                "then try again.",
                name=path.name,
                cause=describe(cause),
                fix=fix,
            )
        )
        self.path = path
        self.cause = cause


class SaveUnconfirmed(KxenError):
    """This error means that the disk did not confirm that a change will last (PostCommit).

    The change may be visible.
    """

    def __init__(self, path: Path, cause: OSError) -> None:
        super().__init__(
            tr(
                "The disk did not confirm the last change to {name}: {cause}. To keep it safe, "
                "nothing more is written there. Check the disk and its free space, "
                "then choose Repair.",
                name=path.name,
                cause=describe(cause),
            )
        )
        self.path = path
        self.cause = cause


class LockBusy(KxenError):
    """This error means that another holder has the lock."""

    def __init__(self, path: Path) -> None:
        super().__init__(tr("Another program holds {path}. Try again in a moment.", path=path))
        self.path = path
