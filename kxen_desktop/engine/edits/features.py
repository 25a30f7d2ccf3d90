"""The engine hands out its edits by feature."""

from kxen_desktop.engine.edits.backups import BackupEdits
from kxen_desktop.engine.edits.hosting import HostingEdits
from kxen_desktop.engine.edits.knowledge import KnowledgeEdits
from kxen_desktop.engine.edits.mcp import McpEdits
from kxen_desktop.engine.edits.mirrors import MirrorEdits
from kxen_desktop.engine.edits.notifications import NotificationEdits
from kxen_desktop.engine.edits.queue import QueueEdits
from kxen_desktop.engine.edits.sessions import SessionEdits
from kxen_desktop.engine.edits.settings import SettingsEdits
from kxen_desktop.engine.edits.unattended import UnattendedEdits
from kxen_desktop.engine.models.key_consent import Consent
from kxen_desktop.store.root import DataRoot


class Edits:
    """This class holds all edits but the bots', so that start-up does not import the bots."""

    def __init__(self, root: DataRoot, consent: Consent) -> None:
        self.sessions = SessionEdits(root)
        self.queue = QueueEdits(root.queues)
        self.unattended = UnattendedEdits(root)
        self.settings = SettingsEdits(root, consent)
        self.knowledge = KnowledgeEdits(root.knowledge)
        self.backups = BackupEdits(root)
        self.hosting = HostingEdits(root)
        self.mcp = McpEdits(root.mcp)
        self.mirrors = MirrorEdits(root)
        self.notifications = NotificationEdits(root)
