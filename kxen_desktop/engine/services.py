"""Services are what every kind of turn works with."""

from kxen_desktop.engine.models.choice import Models
from kxen_desktop.engine.models.metering import Meter
from kxen_desktop.engine.turn.approvals import Approvals
from kxen_desktop.engine.turn.compaction import Compactor
from kxen_desktop.engine.turn.parts import PluginMaker
from kxen_desktop.engine.workspace.mcp_servers import McpServers
from kxen_desktop.frozen import frozen
from kxen_desktop.store.root import DataRoot
from kxen_desktop.tools.lsp.servers import LanguageServers
from kxen_desktop.tools.processes import ShellCommands


@frozen
class Services:
    root: DataRoot
    models: Models
    meter: Meter
    compactor: Compactor
    approvals: Approvals
    commands: ShellCommands
    mcp: McpServers
    language_servers: LanguageServers
    side_plugins: list[PluginMaker]  # These take part in all work beside a session.
