"""A bot's toolbox holds what its revision grants, and asks the owner where that says so."""

from dataclasses import replace
from functools import partial
from typing import Any

from kxen_desktop.engine.bots.grants import GIT_LOG, GrantedWorkspace
from kxen_desktop.engine.bots.journal import StreamJournal, Suspended, noted
from kxen_desktop.engine.bots.tools import OwnTools
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.turn.equipment import named
from kxen_desktop.engine.turn.parts import Tools
from kxen_desktop.engine.workspace.plugins import McpTools
from kxen_desktop.store.base.json_write import pretty
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.bots.definition import CAPABILITIES, FILE_TOOLS
from kxen_desktop.store.bots.run import SEEN, ApprovalAsked, ApprovalRequest, Permission
from kxen_desktop.store.bots.values import derived
from kxen_desktop.tools.file_text import digest_of
from kxen_desktop.tools.interface import Effect, Question, Step, Tool, ToolContext, bounded
from kxen_desktop.tools.toolbox import tools_for
from kxen_desktop.tools.websearch import search_tools

_CONTROLLED = (Effect.EDIT, Effect.SERVER_CALL)


class BotToolbox:
    def __init__(
        self,
        services: Services,
        permission: Permission,
        folder: str | None,
        own: OwnTools,
        servers: McpTools,
        journal: StreamJournal,
    ) -> None:
        self._root, self._models = services.root, services.models
        self._permission, self._folder = permission, folder
        self._own, self._servers, self._journal = own, servers, journal
        self._tools: Tools | None = None  # Those of the latest request.

    def offered(self, model: ModelRef) -> Tools:
        self._tools = self._gathered()
        return self._tools if self._models.takes_tools(model) else []

    def find(self, name: str) -> Tool[Any]:
        return named(name, self._gathered() if self._tools is None else self._tools)

    def _gathered(self) -> Tools:
        permission = self._permission
        names = [it for it in permission.capabilities if self._folder or it not in FILE_TOOLS]
        known = tools_for(None, search_tools(self._root))
        tools = [it for it in known if it.name in names and it.name in CAPABILITIES]
        tools += [GIT_LOG] * ("read" in names) + self._own.granted()
        if permission.resources.connectors:
            tools += self._servers.tools(None)
        if permission.approval == "deny_controlled_effects":
            tools = [it for it in tools if it.effect not in _CONTROLLED]
        return [replace(it, prepare=partial(self._prepare, it)) for it in tools]

    def _prepare(self, tool: Tool[Any], arguments: Any, context: ToolContext) -> Step:
        # A language server reads and runs more of the project than a bot is granted.
        context = replace(context, language_servers=None)
        if self._folder and (grants := self._permission.resources.workspaces):
            to_write = tool.effect is Effect.EDIT
            granted = GrantedWorkspace(self._root, self._folder, grants[0].paths, to_write=to_write)
            context = replace(context, workspace=granted)
        step, operation = tool.prepare(arguments, context), self._journal.current
        asks = tool.effect in _CONTROLLED or self._permission.approval == "always_manual"
        asks = asks or bool(step.question and step.question.caution)
        assert operation is not None
        if asks and tool.name != "ask_owner" and operation.id not in self._journal.run.approved:
            question = step.question or Question(tool.effect, tool.name, "")
            detail = question.diff or pretty(arguments.model_dump(exclude_defaults=True)).decode()
            request = ApprovalRequest(
                approval_id=derived("approval", operation.id),
                operation_id=operation.id,
                summary=well_formed(
                    "\n".join(
                        filter(None, (question.subject, question.caution, bounded(detail, 200_000)))
                    )
                ),
            )
            # What it had seen is kept, so that only the change that was shown can be made.
            if tool.effect is Effect.EDIT:
                self._remember_target(question, context)
            seen = noted(SEEN, dict(context.seen.digests))
            self._journal.write([seen, ApprovalAsked(request=request)])
            raise Suspended
        return Step(step.run)

    def _remember_target(self, question: Question, context: ToolContext) -> None:
        name = question.subject.partition(" ")[2]
        if data := self._root.storage.load(context.workspace.folder / name, bytes):
            context.seen.note(name, digest_of(data))
