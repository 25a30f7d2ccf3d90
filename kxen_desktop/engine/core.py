"""Everything the window and the command line work through, built on one data root."""

from collections.abc import Iterable

from kxen_desktop.engine.chat import Chat
from kxen_desktop.engine.connect import Connector
from kxen_desktop.engine.metering import Meter
from kxen_desktop.engine.models import Models
from kxen_desktop.providers.builtin import BUILTIN_PROVIDERS, BuiltinProvider
from kxen_desktop.store.root import DataRoot


class Engine:
    def __init__(
        self, root: DataRoot, builtin: Iterable[BuiltinProvider] = BUILTIN_PROVIDERS
    ) -> None:
        self.root = root
        self.models = Models(root.settings, builtin)
        meter = Meter(root.usage, root.preferences)
        self.chat = Chat(root, self.models, meter)
        self.connector = Connector(root.settings, self.models, meter)
