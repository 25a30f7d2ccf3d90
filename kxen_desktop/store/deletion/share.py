"""This module defines how a store takes part in deleting and restoring a session."""

from pathlib import Path
from typing import Any, Literal

from kxen_desktop.store.base.records import Id, OmitNone, OwnRecord, Record, UInt


class Contents(OwnRecord):
    """This record, which we add, tells a whole bundle from one still being copied back."""

    sizes: dict[str, UInt]


class BundleManifest(Record):
    """A BundleManifest's other fields belong to the shares."""

    version: Literal[1]
    session_id: Id
    created_at: UInt
    desktop: OmitNone[Contents] = None

    def share(self, name: str) -> Any:
        return (self.model_extra or {}).get(name)


class SessionShare:
    """A SessionShare is a store's part of a session.

    Override what applies, and register the store in `DataRoot`.

    Shares are restored in the order of registration and removed in the reverse. A crash repeats
    `restore` and `remove`, so doing either twice must change nothing.
    """

    def bundled_paths(self, session_id: str) -> dict[str, Path]:
        """Return the files and folders that travel as they are, by their name in the bundle."""
        return {}

    def settle(self, session_id: str) -> None:
        """Finish open business before any share is captured. Raising refuses the deletion."""

    def capture(self, session_id: str) -> dict[str, Any]:
        """Return fields for the manifest. Raising refuses the deletion."""
        return {}

    def check_restore(self, manifest: BundleManifest) -> None:
        """Raise, before anything has changed, if `restore` could not work."""

    def restore(self, manifest: BundleManifest) -> None:
        """Add what is missing. What is there may be newer than the bundle."""

    def resume(self, session_id: str) -> None:
        """Undo `settle` for a session that is live again, and of which no bundle is left."""

    def remove(self, session_id: str) -> None:
        """Drop what is left of a session whose bundle is safe in the trash."""
