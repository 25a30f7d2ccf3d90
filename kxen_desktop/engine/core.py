"""Everything the window and the command line work through, built on one data root."""

from collections.abc import Iterable

from kxen_desktop.engine.approvals import Approvals
from kxen_desktop.engine.attachments import Attachments
from kxen_desktop.engine.chat import Chat
from kxen_desktop.engine.compaction import Compactor
from kxen_desktop.engine.connect import Connector
from kxen_desktop.engine.consent import Consent
from kxen_desktop.engine.files import Files
from kxen_desktop.engine.metering import Meter
from kxen_desktop.engine.models import Models
from kxen_desktop.engine.queue import Outbox
from kxen_desktop.engine.run import Services
from kxen_desktop.engine.trust import Trusting
from kxen_desktop.providers.builtin import BUILTIN_PROVIDERS, BuiltinProvider
from kxen_desktop.providers.catalog import CATALOG_URL, fetch_catalog
from kxen_desktop.store.root import DataRoot
from kxen_desktop.tools.processes import Commands


class Engine:
    def __init__(
        self,
        root: DataRoot,
        builtin: Iterable[BuiltinProvider] = BUILTIN_PROVIDERS,
        catalog_url: str = CATALOG_URL,
    ) -> None:
        self.root = root
        self.models = Models(root.settings, builtin)
        meter = Meter(root)
        self.approvals, self.commands = Approvals(root), Commands(root)
        compactor = Compactor(root, self.models, meter)
        services = Services(root, self.models, meter, compactor, self.approvals, self.commands)
        self.attachments = Attachments(root)
        self.chat = Chat(services)
        self.outbox = Outbox(services, self.attachments)
        self.consent = Consent(root)
        self.connector = Connector(root.settings, self.models, meter, self.consent)
        self.files = Files(root, self.chat)
        self.trusting = Trusting(root)
        self.catalog_url = catalog_url

    def refresh_catalog(self) -> None:
        settings, providers = self.root.settings, list(self.models.builtin.values())
        settings.catalog.replace(
            *fetch_catalog(self.catalog_url, settings.network.read(), providers)
        )
