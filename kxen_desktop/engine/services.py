"""What every kind of run works with, and how a feature joins a session's turn."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from kxen_desktop.engine.goals.pursuit import GoalWork
from kxen_desktop.engine.knowledge.briefing import Briefer
from kxen_desktop.engine.models.choice import Models
from kxen_desktop.engine.models.metering import Meter
from kxen_desktop.engine.turn.approvals import Approvals
from kxen_desktop.engine.turn.compaction import Compactor
from kxen_desktop.engine.workspace.mcp_servers import McpServers
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.tools.interface import Tool
from kxen_desktop.tools.processes import ShellCommands


@dataclass(frozen=True)
class Services:
    root: DataRoot
    models: Models
    meter: Meter
    compactor: Compactor
    approvals: Approvals
    commands: ShellCommands
    briefer: Briefer
    mcp: McpServers
    goals: GoalWork
    # What starts other runs. Each is built on the rest, when a turn first needs it.
    extensions: list[Callable[[], "Extension"]] = field(default_factory=list)


class Extension:
    """A feature's part in a session's own turn."""

    def before_request(self, session: SessionMeta) -> None:
        """No journal is open, so it may add to the conversation."""

    def tools(self, session: SessionMeta) -> list[Tool[Any]]:
        return []
