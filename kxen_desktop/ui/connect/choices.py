"""This module decides what the Provider list offers."""

from collections.abc import Iterable

from PySide6.QtCore import QCoreApplication

from kxen_desktop.engine.models.connect import Connection, SavedConnections
from kxen_desktop.engine.models.local_servers import LOCAL_SERVERS
from kxen_desktop.frozen import frozen
from kxen_desktop.providers.builtin import BuiltinProvider
from kxen_desktop.store.settings.config import CUSTOM_PREFIX


@frozen
class Choice:
    label: str
    start: Connection  # What the form begins with.
    regions: tuple[str, ...] = ()
    needs_key: bool = False
    asks_name: bool = False

    @property
    def provider(self) -> str:
        return self.start.builtin or CUSTOM_PREFIX + self.start.name


def choice_groups(
    builtin: Iterable[BuiltinProvider], saved: SavedConnections
) -> list[list[Choice]]:
    """Return hosted providers, servers on this computer, then the user's own endpoints."""
    known = [
        Choice(
            provider.name,
            Connection(provider.id),
            regions=tuple(region for region in provider.regions if region),
            needs_key=provider.needs_key,
        )
        for provider in builtin
    ]
    own = {
        name: Connection(
            None,
            name=name,
            base_url=custom.base_url,
            protocol=custom.wire_protocol,
            changes_saved=True,
        )
        for name, custom in saved.custom.items()
    }
    local = [
        Choice(it.name, own.pop(it.connection.name, it.connection))
        for it in LOCAL_SERVERS
        if not it.connection.builtin
    ]
    other = QCoreApplication.translate("Connect", "Another server…")
    return [
        [choice for choice in known if choice.needs_key],
        [choice for choice in known if not choice.needs_key] + local,
        [Choice(name, start) for name, start in own.items()]
        + [Choice(other, Connection(None), asks_name=True)],
    ]
