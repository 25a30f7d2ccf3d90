"""The write protocols of knowledge and MCP, for the crash sweep."""

import json
from unittest import mock

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.core import Engine
from kxen_desktop.providers.events import TextDelta, UsageReport
from kxen_desktop.store.knowledge.concepts import parse_concept
from kxen_desktop.store.knowledge.consolidation import Distillation
from tests.support.crash_fs import OTHER_DISK
from tests.support.data import connect, in_trend, say, spent
from tests.support.sweep import LAYOUT, WORKSPACE, Protocol


def entries(root, directory=None):
    return [(it.scope, it.body) for it in root.knowledge.library.scan(directory).concepts]


class SaveNote(Protocol):
    def act(self, root):
        root.knowledge.editor.create(None, "personal", "note", "About", "text")

    def check(self, root, done):
        assert entries(root) == [("personal", "text")] or (not done and not entries(root))


class SaveDeletedNoteAgain(SaveNote):
    def act(self, root):
        path = root.knowledge.library.root_of("personal", None) / "notes/a.md"
        deleted = parse_concept("personal", "notes/a", path, "old")
        root.knowledge.editor.save_again(None, deleted, "text")


class MoveKnowledge(Protocol):
    """A skill's folder, out of the project's scope."""

    spare_syncs = 4
    scopes = "project", "personal"
    directory = WORKSPACE

    def arrange(self, root):
        root.storage.save(self.directory / "file", b"")
        self.skill = root.knowledge.editor.create(
            str(self.directory), self.scopes[0], "skill", "a", "text"
        )
        root.storage.save(self.skill.whole / "more", b"more")

    def act(self, root):
        root.knowledge.moves.move(str(self.directory), self.skill)

    def check(self, root, done):
        (skill,) = root.knowledge.library.scan(str(self.directory)).concepts
        assert skill.scope in self.scopes[done:]
        assert (skill.body, root.fs.read(skill.whole / "more")) == ("text", b"more")
        assert not root.findings()
        assert not [it for it in root.fs.content() if it.name.endswith(".kxen-move")]


class MoveKnowledgeToAnotherDisk(MoveKnowledge):
    spare_syncs = 3
    scopes = "personal", "project"
    directory = OTHER_DISK / "project"


class Distil(Protocol):
    """One paid call that gives two notes. Whatever is left is then resolved, as a user would."""

    spare_syncs = 9

    def arrange(self, root):
        connect(root, "http://127.0.0.1:1")
        self.id = root.sessions.create(str(WORKSPACE)).id
        say(root, self.id, "first")

    def act(self, root):
        def stream(_):
            self.has_left = True
            yield TextDelta(json.dumps([{"description": it, "content": it} for it in "ab"]))
            yield UsageReport(10, 5, final=True)

        self.has_left = False
        with mock.patch("kxen_desktop.engine.models.metering.ModelClient") as client:
            client.return_value.stream = stream
            Engine(root).distiller.distil(self.id, CancelToken())

    def state(self):
        return self.has_left

    def check(self, root, done):
        for finding in root.findings():
            finding.remedies[0].run()
        notes = [body for _, body in entries(root)]
        outcomes = [((10, 5, 0), ["a", "b"])] + [((0, 0, 1), [])] * (not done)
        assert (spent(root), notes) in outcomes + [((0, 0, 0), [])] * (not self.has_left)
        is_marked = root.knowledge.consolidation.marks.read().message_cursors.get(
            self.id
        ) == root.sessions.cursor(self.id)
        assert is_marked == any(spent(root)), "what was paid for is never sent again"
        assert in_trend(root) == spent(root)
        assert not root.findings()


class AcknowledgeDistillation(Distil):
    spare_syncs = 2
    has_left = True

    def arrange(self, root):
        super().arrange(root)
        snapshot = {"message_revision": 1, "message_cursor": root.sessions.cursor(self.id)}
        attempt = Distillation(
            session_id=self.id, updated_at=1, workdir="", operation_id="meter_de5c70", **snapshot
        )
        root.knowledge.consolidation.save(attempt)

    def act(self, root):
        (finding,) = root.findings()
        finding.remedies[0].run()

    def check(self, root, done):
        assert not (done and root.findings())
        super().check(root, False)
        assert spent(root) == in_trend(root) == (0, 0, 1)


class AddMcpServer(Protocol):
    def act(self, root):
        root.mcp.add({"a": {"command": "run", "env": {"KEY": "secret"}}})

    def check(self, root, done):
        found = [it.spec.env for it in root.mcp.servers(str(LAYOUT.root))]
        assert found == [{"KEY": "secret"}] or (not done and not found)
        assert not root.findings()


class EditMcpServer(Protocol):
    name = "a"
    spare_syncs = 2  # The next write of the secrets' file syncs the same folder, or only tidies up.

    def arrange(self, root):
        root.mcp.add({"a": {"command": "old", "env": {"KEY": "secret"}}})

    def act(self, root):
        draft = root.mcp.draft_of(*root.mcp.servers(str(LAYOUT.root)))
        root.mcp.rewrite(draft, self.name, json.loads(draft.text) | {"command": "new"})

    def check(self, root, done):
        found = root.mcp.servers(str(LAYOUT.root))
        assert found
        assert all(it.spec.env == {"KEY": "secret"} for it in found)
        assert not done or [(it.name, it.spec.command) for it in found] == [(self.name, "new")]
        assert not root.findings()


class RenameMcpServer(EditMcpServer):
    name = "b"
    spare_syncs = 4  # The same holds for two writes of `mcp.json`.


PROTOCOLS = [
    SaveNote,
    SaveDeletedNoteAgain,
    MoveKnowledge,
    MoveKnowledgeToAnotherDisk,
    Distil,
    AcknowledgeDistillation,
    AddMcpServer,
    EditMcpServer,
    RenameMcpServer,
]
