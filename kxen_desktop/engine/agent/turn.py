"""The one loop, with an agent's journal and permissions, and nobody to ask."""

import json
from dataclasses import replace
from pathlib import Path

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.agent.journal import OperationJournal
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.turn.approvals import Approvals, Decision
from kxen_desktop.engine.turn.loop import TurnRun
from kxen_desktop.engine.turn.prompt import Guidance, passages
from kxen_desktop.engine.turn.tool_round import ToolRound
from kxen_desktop.engine.workspace.mcp_servers import McpServers
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.request import Request
from kxen_desktop.store.agent.definition import AgentSpec
from kxen_desktop.store.agent.records import RunState
from kxen_desktop.store.agent.root import AgentRoot
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.layout import project_root
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.mcp.servers import Server
from kxen_desktop.store.sessions.endings import Ending, Outcome
from kxen_desktop.store.sessions.records import Message, SessionMeta
from kxen_desktop.store.settings.options import ReplyOptions
from kxen_desktop.tools.interface import Effect, Question
from kxen_desktop.tools.knowledge import knowledge_tools
from kxen_desktop.tools.toolbox import tools_for


class PolicyApprovals(Approvals):
    """A tool that the lock offers is allowed."""

    def __init__(self, root: AgentRoot, run: RunState) -> None:
        super().__init__(root)
        self._store = root.agent
        self._log = root.agent.run_folder(run.sessionId, run.runId) / "shell-audit.jsonl"

    def decide(self, session: SessionMeta, question: Question, cancel: CancelToken) -> None:
        if question.effect is Effect.COMMAND:
            self._store.audit(self._log, "shell_command", question.subject)
        elif question.effect is Effect.EDIT:  # Its backup must not end up in a commit.
            ignore = project_root(Path(display_path(session.directory))) / ".gitignore"
            if not (self._root.fs.stamp(ignore) or self._root.fs.resolve(ignore) != ignore):
                self._root.storage.save(ignore, b"*\n")

    def ask(self, session: SessionMeta, question: Question, cancel: CancelToken) -> Decision:
        return Decision("allow")


class AuditedServers(McpServers):
    """Only servers whose tools the lock names are started."""

    def __init__(self, root: AgentRoot, approvals: Approvals, capabilities: list[str]) -> None:
        super().__init__(root, approvals)
        self._store, self._capabilities = root.agent, capabilities

    def may_start(self, server: Server) -> bool:
        is_named = any(it.startswith(f"mcp__{server.name}__") for it in self._capabilities)
        return is_named and super().may_start(server)

    def start(self, server: Server) -> None:
        if spec := server.spec.command and server.spec:
            launch = {"args": spec.args, "command": spec.command, "cwd": server.directory}
            text = json.dumps(launch | {"env": spec.env}, indent=2, ensure_ascii=False)
            log = self._root.layout / "mcp-launch-audit.jsonl"
            self._store.audit(log, "mcp_stdio_launch", self._root.mcp.redact(server, text))
        super().start(server)


class AgentTurn(TurnRun):
    """Its closing message is returned unsaved: the run's status is written first."""

    def __init__(
        self,
        services: Services,
        root: AgentRoot,
        run: RunState,
        spec: AgentSpec,
        capabilities: list[str],
        journal: OperationJournal,
        cancel: CancelToken,
    ) -> None:
        approvals = PolicyApprovals(root, run)
        servers = AuditedServers(root, approvals, capabilities)
        services = replace(services, approvals=approvals, mcp=servers, extensions=[])
        super().__init__(services, run.sessionId, cancel, None)
        self.run, self.spending = run, self._reply.spending
        self._agent_store, self._journal = root.agent, journal
        self._earlier = run.turns
        self._spec, self._capabilities = spec, capabilities

    def _converse(self) -> Ending:
        session, execution = self._root.sessions.meta(self.session_id), self._spec.execution
        models = self._services.models.with_fallbacks(execution.modelRole, session)
        if not models:
            raise ModelError(Problem.NO_MODEL)
        ids = (
            f"{self.run.runId}_turn_{it + 1}" for it in range(self.run.turns, execution.maxTurns)
        )
        try:
            ending = self._loop(
                session, models, [it for it in ids if not self._root.sessions.find(session.id, it)]
            )
        finally:
            self._services.mcp.stop_all()
        limit = f"It reached its limit of {execution.maxTurns} turns."
        return ending or Ending(Outcome.FAILED, limit)

    def _begin_journal(self, model: ModelRef) -> OperationJournal:
        """A turn is counted once it is over, so that a crash uses up none."""
        self.run = self._agent_store.save_run(
            self.run, status="running", model=model, error=None, turns=self._earlier + self._rounds
        )
        return self._journal

    @property
    def turns(self) -> int:
        return self._earlier + self._rounds + (self._reply.journal is not None)

    def _request(self, session: SessionMeta, model: ModelRef) -> Request:
        services, history = self._services, self._root.sessions.history(session.id)
        if any(it.startswith("mcp__") for it in self._capabilities):
            services.mcp.prepare(session, self._cancel)
        more, knowledge = services.mcp.tools(session.directory), Guidance([])
        if "knowledge" in self._capabilities:
            briefing = services.briefer.brief(session, has_tools=True)
            more += knowledge_tools(briefing.concepts)
            knowledge = briefing.guidance
        self._more_tools = more
        tools = [it for it in tools_for(None, more) if it.name in self._capabilities]
        for name in self._spec.capabilities.required:
            if name.startswith("mcp__") and all(it.name != name for it in tools):
                raise Invalid(f"The required capability {name} is not offered.")
        own = passages(brief=_brief(self._spec))
        guidance = self._guidance(session, ReplyOptions(), knowledge, tools, own)
        return self._as_request(model, guidance, history, tools, ReplyOptions())

    def _tool_round(self, session: SessionMeta) -> ToolRound:
        tools = super()._tool_round(session)
        tools.only, tools.replay = self._capabilities, self._journal.replay
        return tools

    def _run_tools(self, session: SessionMeta, planned: Message) -> None:
        super()._run_tools(session, self._journal.planned(planned))

    def _store(self, message: Message) -> Message:
        if self._journal.failure:  # The run stays open, and resuming goes by the journal.
            raise self._journal.failure
        return super()._store(message)

    def _close(self, ending: Ending) -> Message:
        return self._reply.as_message(ending)


def _brief(spec: AgentSpec) -> str:
    fields = ", ".join(spec.output.requiredFields)
    lines = [
        "You run unattended, so nobody can answer a question. The user has allowed what follows.",
        f"Objective: {spec.objective}",
        *(f"- {it}" for it in spec.instructions),
        *(f"- You have succeeded when: {it}" for it in spec.successCriteria),
        f"Your last reply must be one bare JSON object, with no Markdown, and the keys: {fields}"
        * (spec.output.format == "json"),
    ]
    return "\n".join(filter(None, lines))
