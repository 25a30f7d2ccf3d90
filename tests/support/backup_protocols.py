"""These are the write protocols of backups."""

from kxen_desktop.disk.trees import erase_folder
from kxen_desktop.engine.backups.browsing import bring_back
from kxen_desktop.engine.backups.moving import repoint
from kxen_desktop.engine.backups.restoring import restore
from kxen_desktop.store.backups.chain import Chain
from kxen_desktop.store.backups.sessions import messages_in_backup
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.checkpoints.shadow import shadow_name
from kxen_desktop.store.root import DataRoot
from tests.support.backups import days_ago
from tests.support.crash_fs import OTHER_DISK, TOP
from tests.support.data import pay, say, spent, texts
from tests.support.sweep import WORKSPACE, Protocol, repeatable


def lengths(root, session_id):
    """Return the number of messages in each backup, newest first, once all prove sound."""
    backups, found = root.backups.all(), []
    assert root.backups.verify(backups) == []
    for backup in backups:
        with Chain(root.fs, backup.path) as chain:
            found.append(len([*messages_in_backup(chain, session_id)]))
    return found


class FirstBackup(Protocol):
    spare_syncs = 7  # The guide and the notes of how it went can be done without.

    def arrange(self, root):
        self.id = root.sessions.create(str(WORKSPACE)).id
        say(root, self.id, "first")

    def act(self, root):
        root.backups.choose_folder(OTHER_DISK)
        root.backups.create()

    def check(self, root, done):
        assert lengths(root, self.id) in [[1]] + [[]] * (not done)
        root.backups.create()
        assert lengths(root, self.id)[0] == 1


class BackUpAndThin(Protocol):
    """Two backups in the middle of an old day go, and the one after them takes in their bytes."""

    spare_syncs = 4  # Two are for the note of how it went, and a later one covers two.

    def arrange(self, root):
        self.id = root.sessions.create(str(WORKSPACE)).id
        root.backups.choose_folder(OTHER_DISK)
        with days_ago(9):
            for text in "abcd":
                say(root, self.id, text)
                root.backups.create()
        say(root, self.id, "e")

    def act(self, root):
        root.backups.create()

    def check(self, root, done):
        found = set(lengths(root, self.id))
        assert found >= ({5, 4, 1} if done else {4, 1})
        with repeatable(3):
            root.backups.create()
        assert set(lengths(root, self.id)) == {5, 4, 1}


class RestoreEverything(Protocol):
    spare_syncs = 9  # These are for the new root's lock, cache and notes.
    INTO, PERSONAL = TOP / "new" / "root", TOP / "new" / ".agents"

    def arrange(self, root):
        self.id = root.sessions.create(str(WORKSPACE)).id
        say(root, self.id, "first")
        root.storage.save(root.layout.personal / "note.md", b"A note")
        root.backups.create(OTHER_DISK)

    def act(self, root):
        restore(root.fs, root.backups.all(OTHER_DISK)[0], self.INTO, self.PERSONAL, lambda: None)

    def check(self, root, done):
        if not (done or root.fs.stamp(self.INTO)):
            self.act(root)
        new = DataRoot(Layout(self.INTO), root.fs)
        assert texts(new, self.id) == ["first"]
        assert root.fs.stamp(self.PERSONAL / "note.md")
        assert root.fs.read(self.PERSONAL / "note.md") == b"A note"


class BringBackSession(Protocol):
    spare_syncs = 10  # Seven are for the bundle in the scratch folder.

    def arrange(self, root):
        self.id = root.sessions.create(str(WORKSPACE)).id
        say(root, self.id, "first")
        pay(root, self.id)
        root.backups.create(OTHER_DISK)
        pay(root, self.id)
        root.deletions.delete(self.id)
        erase_folder(root.fs, root.deletions.in_trash()[0].item.path)

    def act(self, root):
        bring_back(root, root.backups.all(OTHER_DISK)[0], self.id)

    def check(self, root, done):
        if not done:
            self.act(root)
        assert (texts(root, self.id), spent(root)) == (["first"], (200, 20, 0))
        assert root.sessions.ids_with(".json") == [self.id]


class RepointWorkspace(Protocol):
    spare_syncs = 1

    def arrange(self, root):
        self.ids = [root.sessions.create("/old").id for _ in range(2)]
        root.storage.save(root.layout / "shadow" / shadow_name("/old") / "HEAD", b"checkpoints")

    def act(self, root):
        repoint(root, "/old", WORKSPACE)

    def check(self, root, done):
        if not done and any(root.sessions.meta(it).directory == "/old" for it in self.ids):
            self.act(root)
        new = root.workspaces.canonical(WORKSPACE)
        assert {root.sessions.meta(it).directory for it in self.ids} == {new}
        assert root.fs.names(root.layout / "shadow") == [shadow_name(new)]


PROTOCOLS = [FirstBackup, BackUpAndThin, RestoreEverything, BringBackSession, RepointWorkspace]
