"""This module puts the app's questions to the editor's user. Only a chosen yes is a yes."""

import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import partial

from acp import Client, schema

from kxen_desktop.cancel import CancelToken
from kxen_desktop.cli.acp.content import text_block, tool_content
from kxen_desktop.cli.acp.editor import EditorLink
from kxen_desktop.cli.acp.tool_calls import EditorCall, ToolContent, split_diff, verbatim
from kxen_desktop.cli.acp.transcript import EditorTranscript
from kxen_desktop.engine.turn.approvals import Decision, PendingApproval, suggested_prefix
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.base.text import well_formed, with_visible_controls
from kxen_desktop.tools.interface import Effect, Question
from kxen_desktop.tools.sandbox.wording import sandbox_in_words

_Answers = list[tuple[schema.PermissionOption, Decision]]

_ANSWER_FIELD = "answer"
_TITLES = {
    Effect.READ_SECRET: "Let the model read {}?",
    Effect.SERVER_START: "Start this project's MCP server {}?",
}

_log = logging.getLogger(__name__)


class EditorApprover:
    def __init__(self, editor: EditorLink, transcript: EditorTranscript, session_id: str) -> None:
        self._editor, self._transcript, self._session_id = editor, transcript, session_id

    def __call__(self, pending: PendingApproval, cancel: CancelToken) -> Decision:
        question = pending.question
        if shown := self._call_of(question):
            if question.effect is Effect.EDIT and shown.path:
                shown.asked_diff = split_diff(shown.path, with_visible_controls(question.diff))[0]
            return self._ask(pending, cancel, shown.id, shown.asked_diff)
        # A permission belongs to a tool call, so a question that has none is shown as one.
        call_id = new_id("question")
        self._transcript.send(
            schema.ToolCallStart(
                tool_call_id=call_id, title=_title(question), kind="other", status="pending"
            )
        )
        decision = self._ask(pending, cancel, call_id, [])
        self._transcript.send(
            schema.ToolCallProgress(
                tool_call_id=call_id, status="completed" if decision.allows else "failed"
            )
        )
        return decision

    def _call_of(self, question: Question) -> EditorCall | None:
        shown = self._transcript.waiting_call()
        if shown is None or question.asker:
            return None
        # A page that is being fetched may ask about its redirect while the next call waits.
        is_other = (
            question.effect is Effect.FETCH and question.where not in shown.arguments.values()
        )
        return None if is_other else shown

    def _ask(
        self, pending: PendingApproval, cancel: CancelToken, call_id: str, diff: ToolContent
    ) -> Decision:
        question = pending.question
        request: Callable[[Client], Awaitable[Decision]]
        if question.effect is Effect.CHOICE and self._editor.shows_forms:
            request = partial(self._by_form, question, call_id)
        else:
            call = schema.ToolCallUpdate(
                tool_call_id=call_id, title=_title(question), content=_details(question, diff)
            )
            request = partial(self._by_buttons, call, _answers(question))

        def take(answer: Future[Decision]) -> None:
            if answer.cancelled():
                pending.answer(Decision("cancel"))
            elif error := answer.exception():
                _log.warning("The editor did not take a question", exc_info=error)
                pending.answer(Decision("deny", "The editor could not ask."))  # English
            else:
                pending.answer(answer.result())

        asked = self._editor.ask(request)
        asked.add_done_callback(take)
        decision = pending.wait(cancel)
        asked.cancel()
        if decision.verdict == "cancel":
            cancel.cancel()  # The editor withdraws a question only when it stops the turn.
        return decision

    async def _by_buttons(
        self, call: schema.ToolCallUpdate, answers: _Answers, client: Client
    ) -> Decision:
        options = [option for option, _ in answers]
        response = await client.request_permission(self._session_id, call, options)
        if not isinstance(response.outcome, schema.AllowedOutcome):
            return Decision("cancel")
        decisions = {option.option_id: decision for option, decision in answers}
        return decisions.get(response.outcome.option_id, Decision("deny"))

    async def _by_form(self, question: Question, call_id: str, client: Client) -> Decision:
        numbered = {str(number): it for number, it in enumerate(question.choices, 1)}
        listing = "".join(f"\n{number}. {it}" for number, it in numbered.items())
        field = schema.ElicitationStringPropertySchema(
            title="A number, or your own answer" if numbered else "Your answer"
        )
        form = schema.ElicitationFormSessionMode(
            session_id=self._session_id,
            tool_call_id=call_id,
            requested_schema=schema.ElicitationSchema(
                type="object", properties={_ANSWER_FIELD: field}, required=[_ANSWER_FIELD]
            ),
        )
        response = await client.create_elicitation(question.subject + listing, form)
        if not isinstance(response, schema.AcceptElicitationResponse):
            return Decision("deny")
        typed = well_formed(str((response.content or {}).get(_ANSWER_FIELD, ""))).strip()
        return Decision("allow", numbered.get(typed, typed))


def _title(question: Question) -> str:
    title = question.subject
    if question.effect in _TITLES:
        title = _TITLES[question.effect].format(question.subject.partition(" ")[2])
    return with_visible_controls(f"{question.asker} asks: " * bool(question.asker) + title)


def _details(question: Question, diff: ToolContent) -> ToolContent:
    warnings = [question.caution, sandbox_in_words(question.sandbox) if question.sandbox else ""]
    if question.effect is Effect.SERVER_START:
        warnings.append("It runs with your rights, in no sandbox.")
    warning = with_visible_controls(" ".join(filter(None, warnings)))
    facts = [question.where * (question.effect is not Effect.EDIT), "" if diff else question.diff]
    return [
        *([tool_content(text_block(warning))] if warning else []),
        *diff,
        *verbatim(with_visible_controls("\n".join(filter(None, facts)))),
    ]


def _answers(question: Question) -> _Answers:
    option = schema.PermissionOption
    if question.effect is Effect.CHOICE:
        choices = [
            (option(option_id=f"choice-{at}", name=it, kind="allow_once"), Decision("allow", it))
            for at, it in enumerate(question.choices, 1)
        ]
        skip = option(option_id="reject", name="Do not answer", kind="reject_once")
        return [*choices, (skip, Decision("deny"))]
    answers = [(option(option_id="allow", name="Allow once", kind="allow_once"), Decision("allow"))]
    if name := _name_of_always(question):
        always = Decision("allow", remember="session", prefix=suggested_prefix(question) or "")
        answers.append((option(option_id="always", name=name, kind="allow_always"), always))
    return [
        *answers,
        (option(option_id="reject", name="Deny", kind="reject_once"), Decision("deny")),
    ]


def _name_of_always(question: Question) -> str | None:
    """Return what "always" would allow. It is never more than the session: rules are the app's."""
    if question.caution or question.effect in (Effect.NONE, Effect.SERVER_START):
        return None
    if question.effect is Effect.EDIT:
        return "Accept edits in this session"
    if not (prefix := suggested_prefix(question)):
        return None
    named = {Effect.FETCH: "this host", Effect.SERVER_CALL: "this tool"}
    what = named.get(question.effect, f"“{with_visible_controls(prefix)} …”")
    if question.sandbox and question.sandbox.asks_for_more:
        what = "this for exactly this command"
    return f"Allow {what} in this session"
