"""This module puts a scan's files into the shadow's git, which reads only those that changed."""

from stat import S_IMODE

from kxen_desktop.cancel import CancelToken
from kxen_desktop.language import tr
from kxen_desktop.store.checkpoints.git import FOLDER, LINK, Git, GitFailed, listing_of, names_in
from kxen_desktop.store.checkpoints.scan import Scan
from kxen_desktop.store.checkpoints.states import Entry

MOST_FILES = 50_000
_MOST_NEW_BYTES = 2**30


class TooLarge(GitFailed):
    def __init__(self, cause: str) -> None:
        super().__init__(
            tr(
                "This workspace {cause}, so no checkpoint is taken and its files cannot be "
                "rewound. Add what is generated to .gitignore.",
                cause=cause,
            )
        )


def stage(
    git: Git, scan: Scan, cancel: CancelToken | None = None, *, is_whole: bool = True
) -> dict[str, Entry]:
    """Make the index of `git` hold the scan's files, and return them with their folders.

    After a scan of the whole workspace, it holds no others.
    """
    before = set(names_in(git("ls-files", "-z", "--cached")))
    new = scan.files.keys() - before
    if len(new) > MOST_FILES:
        raise TooLarge(tr("has more than {most_files:,} new files", most_files=MOST_FILES))
    if sum(scan.files[it].st_size for it in new) > _MOST_NEW_BYTES:
        raise TooLarge(tr("has more than 1 GB of new files"))
    for names, how in (
        (before - scan.files.keys() if is_whole else (), ["--force-remove"]),
        (scan.files.keys(), ["--add", "--remove", "--replace"]),
    ):
        if names:
            git(
                "update-index",
                *how,
                "-z",
                "--stdin",
                stdin=listing_of(sorted(names)),
                cancel=cancel,
            )
    entries = {name: Entry(FOLDER, "", mode) for name, mode in scan.folders.items()}
    for line in names_in(git("ls-files", "-z", "--stage")):
        facts, _, name = line.partition("\t")
        if not (is_whole or name in scan.files):
            continue
        kind, blob, _ = facts.split()
        status = None if kind == LINK else scan.files.get(name)
        entries[name] = Entry(kind, blob, S_IMODE(status.st_mode) if status else None)
    return entries
