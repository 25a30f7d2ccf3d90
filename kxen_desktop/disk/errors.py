"""Errors that are meant for the user: what happened, what is safe, and what to do."""

import errno
from pathlib import Path


class KxenError(Exception):
    """An expected failure. Its text can be shown as it is and holds no secret."""


def describe(cause: OSError) -> str:
    return cause.strerror or str(cause)


class NotSaved(KxenError):
    """PreCommit: the write failed before its commit point, so trying again is safe."""

    def __init__(self, path: Path, cause: OSError) -> None:
        full = cause.errno in (errno.ENOSPC, errno.EDQUOT)
        fix = "Free some disk space" if full else f"Check that {path.parent} is writable"
        super().__init__(
            f"Could not save {path.name}: {describe(cause)}. "
            f"What was saved before is unchanged. {fix}, then try again."
        )
        self.path = path
        self.cause = cause


class SaveUnconfirmed(KxenError):
    """PostCommit: the change may be visible, but the disk did not confirm that it will last."""

    def __init__(self, path: Path, cause: OSError) -> None:
        super().__init__(
            f"The disk did not confirm the last change to {path.name}: {describe(cause)}. "
            "To keep it safe, nothing more is written there. "
            "Check the disk and its free space, then choose Repair."
        )
        self.path = path
        self.cause = cause


class LockBusy(KxenError):
    """Another holder has the lock."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"Another program holds {path}. Try again in a moment.")
        self.path = path
