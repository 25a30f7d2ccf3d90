"""This module shows a session to the editor, as it happens or from its log.

The feed announces a piece only once it is in the reply's journal, so what is shown is saved.
"""

import threading
from pathlib import Path

from acp import schema

from kxen_desktop.cli.acp.content import image_block, text_block
from kxen_desktop.cli.acp.editor import EditorLink, SessionUpdate
from kxen_desktop.cli.acp.tool_calls import EditorCall, title_of, verbatim
from kxen_desktop.cli.sessions import ENDINGS
from kxen_desktop.engine.events import (
    BudgetWarning,
    CallOutput,
    CallsChanged,
    Compacting,
    ReplyGrew,
    ReplyStarted,
    RetryChanged,
    SubAgentSaid,
    Throttled,
    TurnNote,
)
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.sessions.endings import Ending, Outcome, split_ending
from kxen_desktop.store.sessions.events import MessageAppended
from kxen_desktop.store.sessions.records import (
    ImagePart,
    Message,
    ReasoningPart,
    TextPart,
    ToolCallPart,
    calls_in,
)
from kxen_desktop.tools.todo import checklist_in

_LIVE_OUTPUT_CHARACTERS = 8_000
_LIVE_STEPS = 20


class EditorTranscript:
    def __init__(self, editor: EditorLink, session_id: str, workspace: Path) -> None:
        self._editor, self._session_id, self._workspace = editor, session_id, workspace
        self._guard = threading.RLock()  # A round's calls run side by side.
        self._reply_id: str | None = None
        self._round: dict[str, EditorCall] = {}
        self._steps: dict[str, dict[str, str]] = {}  # Of each sub-agent in the round.
        self._noted: set[str] = set()

    def waiting_call(self) -> EditorCall | None:
        """Return the call that is next to start, which is the one that a question is about."""
        with self._guard:
            return next((it for it in self._round.values() if it.status == "pending"), None)

    def send(self, update: SessionUpdate) -> None:
        self._editor.send(self._session_id, update)

    def say(self, text: str) -> None:
        """Show the app's own words, in a paragraph apart from the model's."""
        content = text_block(f"\n\n{well_formed(text)}\n\n")
        self.send(schema.AgentMessageChunk(content=content, message_id=new_id("note")))

    def note(self, text: str) -> None:
        """Show a warning beside the conversation, or in it if the editor has no other place."""
        if self._editor.shows_notices:
            self.send(schema.SessionUpdateNotice(severity="warning", title=well_formed(text)))
        else:
            self.say(_quoted(text))

    def show_ending(self, ending: Ending) -> None:
        if ending.outcome is not Outcome.COMPLETE:
            self.say(_quoted(ENDINGS.get(ending.outcome) or ending.in_words))

    def follow(self, change: Change) -> None:
        """Show what the feed announces."""
        with self._guard:
            match change:
                case ReplyStarted():
                    self._reply_id = change.message_id
                case ReplyGrew():
                    self._show_words(self._reply_id, change.reasoning, change.text)
                case CallsChanged():
                    self._show_calls(change.message_id, list(change.calls))
                case MessageAppended(message=message) if calls_in(message):
                    self._close_round(message)
                case CallOutput():
                    self._show_output(change.text)
                case SubAgentSaid(change=CallsChanged() as steps):
                    self._show_steps(change.agent_id, steps)
                case TurnNote(text=text) | BudgetWarning(text=text) if text not in self._noted:
                    self._noted.add(text)
                    self.note(text)
                case RetryChanged(pending=retry) if retry:
                    count = f"{retry.number} of {retry.of}" if retry.of else "no network"
                    cause = retry.cause.rpartition("\n")[2]
                    self.note(f"Asking again in {retry.seconds:.0f} s ({count}): {cause}")
                case Compacting(active=True):
                    self.note("Summarising the conversation to make room.")
                case Throttled(active=True):
                    self.note("Waiting for one of your limits.")

    def replay(self, message: Message) -> None:
        parts, ending = split_ending(message)
        with self._guard:
            for part in parts:
                if message.role == "user" and isinstance(part, TextPart) and part.text:
                    words = text_block(part.text)
                    self.send(schema.UserMessageChunk(content=words, message_id=message.id))
                elif message.role == "user" and isinstance(part, ImagePart):
                    image = image_block(part.data, part.media_type)
                    self.send(schema.UserMessageChunk(content=image, message_id=message.id))
                elif isinstance(part, ReasoningPart):
                    self._show_words(message.id, part.text, "")
                elif isinstance(part, TextPart):
                    self._show_words(message.id, "", part.text)
            self._close_round(message)
            self.show_ending(ending)

    def _show_words(self, message_id: str | None, reasoning: str, text: str) -> None:
        if reasoning:
            self.send(
                schema.AgentThoughtChunk(content=text_block(reasoning), message_id=message_id)
            )
        if text:
            self.send(schema.AgentMessageChunk(content=text_block(text), message_id=message_id))

    def _close_round(self, round_: Message) -> None:
        self._show_calls(round_.id, calls_in(round_), is_over=True)
        self._round, self._steps = {}, {}

    def _show_calls(
        self, round_id: str, calls: list[ToolCallPart], *, is_over: bool = False
    ) -> None:
        for number, call in enumerate(calls):
            # Servers repeat the ids of their calls, and an editor needs each to be the only one.
            now = EditorCall(f"{round_id}:{number}", call, self._workspace, is_over)
            if before := self._round.get(now.id):
                if before.status == now.status:
                    continue
                now.asked_diff = before.asked_diff
            self._round[now.id] = now
            self.send(now.progress() if before else now.start())
            if (checklist := checklist_in(call)) is not None:
                entries = [
                    schema.PlanEntry(content=it.content, priority="medium", status=it.status)
                    for it in checklist
                ]
                self.send(schema.AgentPlanUpdate(entries=entries))

    def _show_output(self, text: str) -> None:
        if running := [it for it in self._round.values() if it.status == "in_progress"]:
            self._show_under(running[-1], text[-_LIVE_OUTPUT_CHARACTERS:])

    def _show_steps(self, agent_id: str, change: CallsChanged) -> None:
        steps = self._steps.setdefault(agent_id, {})
        new = {f"{change.message_id}:{at}": title_of(it) for at, it in enumerate(change.calls)}
        if new.keys() - steps.keys():
            steps |= new
            for shown in self._round.values():
                if shown.call.sub_agent_id == agent_id:
                    self._show_under(shown, "\n".join(list(steps.values())[-_LIVE_STEPS:]))

    def _show_under(self, shown: EditorCall, text: str) -> None:
        content = verbatim(well_formed(text))
        self.send(schema.ToolCallProgress(tool_call_id=shown.id, content=content))


def _quoted(text: str) -> str:
    return "> " + text.replace("\n", "\n> ")
