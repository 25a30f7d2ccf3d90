"""This module builds all that the window and the command line use, on one data root."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.background import BackgroundWork
from kxen_desktop.engine.edits.features import Edits
from kxen_desktop.engine.events import TurnNote
from kxen_desktop.engine.goals.grading import Grader
from kxen_desktop.engine.goals.pursuit import GoalWork
from kxen_desktop.engine.hosting.host import Host
from kxen_desktop.engine.knowledge.briefing import Briefer
from kxen_desktop.engine.knowledge.distilling import Distiller
from kxen_desktop.engine.knowledge.embeddings import Embeddings
from kxen_desktop.engine.knowledge.plugin import KnowledgePlugin
from kxen_desktop.engine.knowledge.suggestions import Suggester
from kxen_desktop.engine.models.choice import Models
from kxen_desktop.engine.models.connect import Connector
from kxen_desktop.engine.models.key_consent import Consent
from kxen_desktop.engine.models.metering import Meter
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.sessions.asking_user import AskingUser
from kxen_desktop.engine.sessions.attachments import Attachments
from kxen_desktop.engine.sessions.built_in import BuiltInResponder
from kxen_desktop.engine.sessions.chat import Chat
from kxen_desktop.engine.sessions.queue import Outbox, Steering
from kxen_desktop.engine.sessions.responder import Responder
from kxen_desktop.engine.sessions.schedules import Scheduler
from kxen_desktop.engine.sessions.sub_agents import Delegating
from kxen_desktop.engine.sessions.taken_back import RevertedBeforeRetry
from kxen_desktop.engine.turn.approvals import Approvals
from kxen_desktop.engine.turn.compaction import Compactor
from kxen_desktop.engine.turn.parts import PluginMaker
from kxen_desktop.engine.workspace.files import WorkspaceFiles
from kxen_desktop.engine.workspace.mcp_servers import McpServers
from kxen_desktop.engine.workspace.plugins import (
    CheckpointFirst,
    McpTools,
    WebSearchIfSetUp,
    WorkspaceInUse,
)
from kxen_desktop.engine.workspace.review import Review
from kxen_desktop.engine.workspace.trust import TrustReview
from kxen_desktop.language import tr
from kxen_desktop.providers.builtin import BUILTIN_PROVIDERS, BuiltinProvider
from kxen_desktop.providers.catalog import CATALOG_URL, fetch_catalog
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.lazy import Once
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.tools.lsp.servers import LanguageServers
from kxen_desktop.tools.processes import SettingsFileChanged, ShellCommands

if TYPE_CHECKING:
    from kxen_desktop.engine.bots.runtime import BotRuntime
    from kxen_desktop.engine.teams.crew import Crew
    from kxen_desktop.engine.workflows.tool import Workflows


class Engine:
    def __init__(
        self,
        root: DataRoot,
        builtin: Iterable[BuiltinProvider] = BUILTIN_PROVIDERS,
        catalog_url: str = CATALOG_URL,
        make_responder: Callable[[Services], Responder] | None = None,
    ) -> None:
        self.root = root
        self.models = Models(root.settings, builtin)
        meter = Meter(root)
        self.approvals, self.commands = Approvals(root), ShellCommands(root)
        root.feed.subscribe(self._point_out_changed_settings)
        compactor = Compactor(root, self.models, meter)
        self.background = BackgroundWork()
        self.embeddings = Embeddings(root, self.models, meter, self.background)
        self.distiller = Distiller(root, self.models, meter)
        self.suggester = Suggester(root, self.embeddings)
        self.mcp = McpServers(root, self.approvals)
        self.language_servers = LanguageServers(root, self.commands.launcher)
        self.briefer = Briefer(root, self.embeddings)
        self.services = services = Services(
            root,
            self.models,
            meter,
            compactor,
            self.approvals,
            self.commands,
            self.mcp,
            self.language_servers,
            self._side_plugins(),
        )
        self.goals = GoalWork(root, Grader(services))
        self.attachments = Attachments(root)
        self._built_in = BuiltInResponder(services, self._session_plugins())
        self.host = Host(services, self._built_in, self.background, self._queue_text)
        self.responder = make_responder(services) if make_responder else self.host
        self.chat = Chat(
            root, self.responder, self.goals, lambda it: self.crew().take_in_lead_mail(it)
        )
        self.outbox = Outbox(root, self.attachments, self.responder, self.goals)
        self.scheduler = Scheduler(root, self.outbox)
        self.consent = Consent(root)
        self.edits = Edits(root, self.consent)
        self.connector = Connector(services, self.consent)
        self.files = WorkspaceFiles(root, self.chat, self._end_programs_in)
        self.review = Review(services, self.files)
        self.trusting = TrustReview(root)
        self.catalog_url = catalog_url
        self.crew, self.workflows = Once(self._make_crew), Once(self._make_workflows)
        self.bots = Once(self._make_bots)

    def _session_plugins(self) -> list[PluginMaker]:
        """Return the features that take part in a session's own turn, in their order."""
        return [
            lambda session, _: Steering(self.outbox, session.id),
            lambda session, cancel: AskingUser(partial(self.approvals.ask, session, cancel=cancel)),
            lambda session, _: KnowledgePlugin(self.root, self.briefer, session),
            lambda session, _: RevertedBeforeRetry(self.root, session.id),
            lambda session, _: self.crew().plugin_for(session),
            partial(Delegating.in_session, self.services),
            lambda *_: self.workflows().plugin,
            lambda *_: WebSearchIfSetUp(self.root),
            partial(McpTools, self.mcp),
            lambda session, _: self.goals.plugin_for(session),
            partial(CheckpointFirst, self.root, self.approvals),
        ]

    def _side_plugins(self) -> list[PluginMaker]:
        return [
            lambda session, _: KnowledgePlugin(self.root, self.briefer, session, is_beside=True),
            lambda *_: WebSearchIfSetUp(self.root),
            partial(McpTools, self.mcp),
            lambda session, _: WorkspaceInUse(self.root, session),
        ]

    def _end_programs_in(self, session: SessionMeta) -> None:
        self.commands.stop_all(session.id)
        self.language_servers.stop_in(session.directory)
        with suppress(KxenError):  # Settings that cannot be read have started nothing.
            for server in self.root.mcp.servers(session.directory):
                self.mcp.stop(server)

    def _queue_text(self, session_id: str, text: str) -> None:
        self.outbox.add(session_id, Prompt(text), "queue")

    def _point_out_changed_settings(self, change: Change) -> None:
        if isinstance(change, SettingsFileChanged):
            note = tr("{path} changed while a background command ran. Check it.", path=change.names)
            if change.was_undone:
                note = tr(
                    "{path} changed while a command ran, which was undone. If the change was "
                    "yours, it is beside the file, ending in .not-allowed.",
                    path=change.names,
                )
            self.root.feed.publish(TurnNote(change.session_id, note))

    def _make_bots(self) -> "BotRuntime":
        from kxen_desktop.engine.bots.runtime import BotRuntime

        return BotRuntime(self.services, self.background)

    def _make_crew(self) -> "Crew":
        from kxen_desktop.engine.teams.crew import Crew

        return Crew(self.services, self.background, self.responder)

    def _make_workflows(self) -> "Workflows":
        from kxen_desktop.engine.workflows.tool import Workflows

        return Workflows(self.services, self._built_in)

    def close(self, patience_seconds: float = 0) -> None:
        """End all that it has started. Blocks."""
        if crew := self.crew.made:
            crew.end_all()
        self.host.end_all()
        self.commands.stop_all()
        self.mcp.stop_all()
        self.language_servers.stop_all()
        self.background.finish(patience_seconds)

    def refresh_catalog(self) -> None:
        settings, providers = self.root.settings, list(self.models.builtin.values())
        settings.catalog.replace(
            *fetch_catalog(self.catalog_url, settings.network.read(), providers)
        )
