"""Test connection: the two requests of a turn with one tool call, made as a turn makes them."""

import secrets
from dataclasses import dataclass, field

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.models.metering import Meter, PaidCall
from kxen_desktop.engine.turn.prompt import Guidance, system_passages
from kxen_desktop.engine.turn.reply import Reply
from kxen_desktop.engine.turn.request_context import context_for
from kxen_desktop.engine.turn.tool_round import NoJournal
from kxen_desktop.language import marked, tr
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.local_servers import LoadedContext
from kxen_desktop.providers.request import Endpoint, Request, ToolSpec
from kxen_desktop.store.base.feed import Feed
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.sessions.endings import Outcome, text_of
from kxen_desktop.store.sessions.reader import History
from kxen_desktop.store.sessions.records import Message, TextPart, ToolCallPart, new_message
from kxen_desktop.store.settings.endpoints import is_local
from kxen_desktop.store.settings.options import ReplyOptions
from kxen_desktop.store.settings.own import Option
from kxen_desktop.store.usage.records import CONNECTION_TEST_SCOPE
from kxen_desktop.tools.toolbox import tools_for

SMALLEST_USEFUL_CONTEXT = 16_000
_OUTPUT_TOKENS = 4_096  # A model that thinks needs room for that.
_FIRST_LOCAL_OUTPUT_TOKENS = 160  # A small model may ramble, for minutes on a slow computer.
_MOST_REQUESTS = 4  # It may well look for the file first.
_TASK = "Read the file word.txt with your read tool, then tell me the word in it."  # English
_NOT_JSON = "ERROR: The arguments are not JSON."  # English
_CHAT_ONLY = marked("Choose a larger model that supports tools, or use this one in Chat only mode.")
_LARGER = marked("Give it more on its server (-c in llama.cpp), or choose another model.")


@dataclass(frozen=True)
class Shortcoming:
    """Why a model that answers would still do a day's work badly."""

    what: str
    remedy: str


@dataclass
class CheckResult:
    shortcomings: list[Shortcoming] = field(default_factory=list)
    context: int | None = None


class ConnectionCheck:
    """No tool is run: the file, and its word, are made up. Each request is metered."""

    def __init__(
        self,
        meter: Meter,
        model: ModelRef,
        endpoint: Endpoint,
        options: ReplyOptions,
        cancel: CancelToken,
    ) -> None:
        self._meter, self._model, self._endpoint = meter, model, endpoint
        self._options, self._cancel = ReplyOptions(effort=options.effort), cancel
        self._refused: frozenset[Option] = frozenset()
        self._output = _FIRST_LOCAL_OUTPUT_TOKENS if is_local(endpoint.base_url) else _OUTPUT_TOKENS

    def run(self, context: int | None) -> CheckResult:
        """`context` is the size that is known so far. Raises what a turn would meet."""
        try:
            lack = self._try_tools()
        except ModelError as error:
            if error.problem is Problem.NO_TOOLS:
                lack = tr("The server says that this model cannot use tools.")
            elif error.problem in (Problem.CONTEXT_TOO_SMALL, Problem.TOO_LONG):
                lack, context = "", error.context_limit or context
                if not (context or self._loaded()):
                    raise
            else:
                raise
        loaded = self._loaded()
        verdict = CheckResult(context=(loaded and loaded.tokens) or context)
        if lack:
            verdict.shortcomings.append(Shortcoming(lack, tr(_CHAT_ONLY)))
        if verdict.context and verdict.context < SMALLEST_USEFUL_CONTEXT:
            what = tr(
                "Its context is {tokens:,} tokens, and work on a project needs {least:,} or more.",
                tokens=verdict.context,
                least=SMALLEST_USEFUL_CONTEXT,
            )
            remedy = tr(loaded.server.value if loaded else _LARGER)
            verdict.shortcomings.append(Shortcoming(what, remedy))
        return verdict

    def _loaded(self) -> LoadedContext | None:
        return self._meter.local_contexts.look(self._model, self._endpoint, self._cancel)

    def _try_tools(self) -> str:
        """What the model got wrong, if anything."""
        word = f"kx{secrets.randbelow(9000) + 1000}"
        messages = [new_message(CONNECTION_TEST_SCOPE, "user", [TextPart(text=_TASK)])]
        for _ in range(_MOST_REQUESTS):
            reply = self._answer(messages)
            ending = reply.ending_of_stream()
            if ending.outcome is Outcome.POSSIBLY_INCOMPLETE:
                self._cancel.check()
                raise ModelError(Problem.DROPPED)
            if not reply.has_calls or ending.outcome is not Outcome.COMPLETE:
                if len(messages) == 1:
                    return tr("It did not call a tool when asked to, so it cannot work on files.")
                if word in text_of(reply.as_message(ending)).lower():
                    return ""
                break
            messages.append(_with_results(reply.as_round(reply.message_id), word))
        return tr("It called a tool, but its answer did not use the result.")

    def _answer(self, messages: list[Message]) -> Reply:
        tools = [ToolSpec(it.name, it.description, it.schema()) for it in tools_for(None)]
        guidance = Guidance(system_passages("project", self._options, has_tools=True))
        context = context_for(
            History(None, iter(messages)), guidance, tools, self._model, self._endpoint
        )
        request = Request(
            self._model.model,
            context.system,
            context.turns,
            self._output,
            self._options.effort,
            tools,
            CONNECTION_TEST_SCOPE,
            self._refused,
        )
        reply = Reply(CONNECTION_TEST_SCOPE, Feed())
        reply.model, reply.journal = self._model, NoJournal()
        reply.answers(context, self._endpoint.protocol)
        reply.start_clock()
        call = PaidCall(CONNECTION_TEST_SCOPE, self._model, self._endpoint, request)
        try:
            self._meter.call(call, reply.take, self._cancel, reply.spending)
        except ModelError as error:
            if error.refused_option is None or error.refused_option in self._refused:
                raise
            self._refused |= {error.refused_option}  # The meter has noted it for later turns.
            return self._answer(messages)
        ending = reply.ending_of_stream()
        was_thinking = (
            reply.has_calls or reply.has_reasoning or not text_of(reply.as_message(ending))
        )
        if (
            ending.outcome is Outcome.OUTPUT_LIMIT
            and was_thinking
            and self._output < _OUTPUT_TOKENS
        ):
            self._output = _OUTPUT_TOKENS
            return self._answer(messages)
        return reply


def _with_results(round_: Message, word: str) -> Message:
    def answered(call: ToolCallPart) -> ToolCallPart:
        if not isinstance(call.args, dict):
            return call.model_copy(update={"output": _NOT_JSON})
        return call.model_copy(update={"output": word if call.name == "read" else "word.txt"})

    parts = [answered(it) if isinstance(it, ToolCallPart) else it for it in round_.parts]
    return round_.model_copy(update={"parts": parts})
