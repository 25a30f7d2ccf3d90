"""A connection check is a real turn, in which the model is asked to call a tool.

No file is read: each tool only says a made-up word, or where to find it.
"""

import secrets
from dataclasses import replace
from typing import Any

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.scope import SystemScope
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.turn.equipment import named
from kxen_desktop.engine.turn.in_memory import MemoryConversation
from kxen_desktop.engine.turn.limits import RoundLimit
from kxen_desktop.engine.turn.loop import TurnResult, run_turn
from kxen_desktop.engine.turn.parts import ToolAccess, Tools, TurnParts, TurnProgress
from kxen_desktop.engine.turn.prompt import Guidance, system_passages
from kxen_desktop.frozen import frozen
from kxen_desktop.language import marked, tr
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.request import Endpoint
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.sessions.endings import Outcome, text_of
from kxen_desktop.store.sessions.records import ReasoningPart, TextPart, new_message
from kxen_desktop.store.settings.endpoints import is_local
from kxen_desktop.store.settings.options import ReplyOptions
from kxen_desktop.store.usage.records import CONNECTION_TEST_SCOPE
from kxen_desktop.tools.interface import Step, Tool
from kxen_desktop.tools.toolbox import tools_for

SMALLEST_USEFUL_CONTEXT = 16_000
_OUTPUT_TOKENS = 4_096  # A model that thinks needs room for that.
_FIRST_LOCAL_OUTPUT_TOKENS = 160  # A small model may ramble, for minutes on a slow computer.
_MOST_ROUNDS = 4  # It may well look for the file first.
_TASK = "Read the file word.txt with your read tool, then tell me the word in it."  # English
_CHAT_ONLY = marked("Choose a larger model that supports tools, or use this one in Chat only mode.")
_LARGER = marked("Give it more on its server (-c in llama.cpp), or choose another model.")


@frozen
class Shortcoming:
    """A shortcoming is why a model that answers would still do a day's work badly."""

    what: str
    remedy: str


@frozen
class CheckResult:
    shortcomings: list[Shortcoming]
    context: int | None


class _PretendToolbox:
    def __init__(self) -> None:
        self.word = f"kx{secrets.randbelow(9000) + 1000}"

    def offered(self, model: ModelRef) -> Tools:
        return tools_for(None)

    def find(self, name: str) -> Tool[Any]:
        step = Step(lambda: self.word if name == "read" else "word.txt")
        return replace(named(name, tools_for(None)), prepare=lambda *_: step)


class ConnectionCheck:
    def __init__(
        self, services: Services, model: ModelRef, endpoint: Endpoint, cancel: CancelToken
    ) -> None:
        self._services, self._model, self._endpoint, self._cancel = (
            services,
            model,
            endpoint,
            cancel,
        )
        self._toolbox = _PretendToolbox()

    def run(self, context: int | None) -> CheckResult:
        """Run the check, and raise what a turn would meet.

        `context` is the size that is known so far.
        """
        lack, too_long = "", None
        try:
            lack = self._try_tools()
        except ModelError as error:
            if error.problem is Problem.NO_TOOLS:
                lack = tr("The server says that this model cannot use tools.")
            elif error.problem in (Problem.CONTEXT_TOO_SMALL, Problem.TOO_LONG):
                too_long, context = error, error.context_limit or context
            else:
                raise
        shortcomings = [Shortcoming(lack, tr(_CHAT_ONLY))] if lack else []
        loaded = self._services.meter.local_contexts.look(self._model, self._endpoint, self._cancel)
        context = (loaded and loaded.tokens) or context
        if context and context < SMALLEST_USEFUL_CONTEXT:
            what = tr(
                "Its context is {tokens:,} tokens, and work on a project needs {least:,} or more.",
                tokens=context,
                least=SMALLEST_USEFUL_CONTEXT,
            )
            shortcomings.append(Shortcoming(what, tr(loaded.server.value if loaded else _LARGER)))
        elif too_long:
            raise too_long
        return CheckResult(shortcomings, context)

    def _try_tools(self) -> str:
        """Return what the model got wrong, if anything."""
        is_near = is_local(self._endpoint.base_url)
        output_limit = _FIRST_LOCAL_OUTPUT_TOKENS if is_near else _OUTPUT_TOKENS
        while True:
            refused = self._services.models.refused_options(self._model)
            result = self._turn(output_limit, progress := TurnProgress())
            self._cancel.check()
            if output_limit < _OUTPUT_TOKENS and _needed_more_room(result):
                output_limit = _OUTPUT_TOKENS
            elif self._services.models.refused_options(self._model) == refused:
                break  # Else it asks again without what was refused, as a turn's Retry would.
        if result.error and progress.rounds < _MOST_ROUNDS:
            raise result.error
        if result.ending.outcome is Outcome.POSSIBLY_INCOMPLETE:
            raise ModelError(Problem.DROPPED)
        if not progress.rounds:
            return tr("It did not call a tool when asked to, so it cannot work on files.")
        if self._toolbox.word not in text_of(result.closing).lower():
            return tr("It called a tool, but its answer did not use the result.")
        return ""

    def _turn(self, output_limit: int, progress: TurnProgress) -> TurnResult:
        services, root = self._services, self._services.root
        options = ReplyOptions(effort=root.options.default.read().effort, output_limit=output_limit)
        task = new_message(CONNECTION_TEST_SCOPE, "user", [TextPart(text=_TASK)])
        parts = TurnParts(
            scope=SystemScope(CONNECTION_TEST_SCOPE, str(root.layout.root)),
            models=lambda: [self._model],
            conversation=MemoryConversation(services.models, [task]),
            guidance=lambda _: Guidance(system_passages("project", options, has_tools=True)),
            options=lambda: options,
            access=ToolAccess(self._toolbox),
            limits=[RoundLimit(_MOST_ROUNDS)],
            progress=progress,
            endpoint=self._endpoint,
        )
        return run_turn(services, parts, self._cancel)


def _needed_more_room(result: TurnResult) -> bool:
    """Say whether a reply needed more room.

    One that spent its tokens on thinking, or on a call, has not had its chance.
    """
    has_thought = any(isinstance(it, ReasoningPart) for it in result.closing.parts)
    is_cut = result.ending.outcome is Outcome.OUTPUT_LIMIT
    return is_cut and (has_thought or not text_of(result.closing))
