"""The built-in responder answers a session with the app's own turn loop."""

from collections.abc import Sequence
from functools import partial
from itertools import count
from uuid import uuid4

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.events import ReplyStarted
from kxen_desktop.engine.models.metering import Spending
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.turn.equipment import WorkspaceToolbox, workspace_guidance
from kxen_desktop.engine.turn.journal import NoJournal, TurnJournal, hand_over
from kxen_desktop.engine.turn.loop import run_turn
from kxen_desktop.engine.turn.parts import PluginMaker, ToolAccess, TurnParts
from kxen_desktop.engine.turn.repeats import RepeatWatch
from kxen_desktop.engine.turn.reply import Reply
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.sessions.endings import Ending, Outcome
from kxen_desktop.store.sessions.reader import History, KnownMessages
from kxen_desktop.store.sessions.records import Message, ToolCallPart, new_message
from kxen_desktop.store.sessions.seen import FilesReadInSession
from kxen_desktop.store.settings.config import CHAT_ROLE


class SessionLog:
    """This conversation is a session's own log, with a journal beside it for each reply."""

    def __init__(self, services: Services, session_id: str, cancel: CancelToken) -> None:
        self._root, self._compactor = services.root, services.compactor
        self._session_id, self._cancel = session_id, cancel
        run_id = f"run-{now_ms()}-{uuid4().hex[:4]}"
        self._round_ids = (f"{run_id}:t{number}" for number in count(1))
        self._journal: TurnJournal = NoJournal()
        self._known = KnownMessages()

    def begin_reply(self, model: ModelRef) -> TurnJournal:
        self._journal = self._root.replies.begin(self._session_id, model)
        return self._journal

    def history(self, model: ModelRef) -> History:
        self._compactor.compact_if_needed(self._session_id, self._cancel)
        return self._root.sessions.history(self._session_id, self._known)

    def make_room(self, model: ModelRef) -> bool:
        return self._compactor.make_room(self._session_id, self._cancel)

    def plan(self, round_: Message) -> Message:
        return round_.model_copy(update={"id": next(self._round_ids)})

    def add_round(self, round_: Message) -> None:
        journal, self._journal = self._journal, NoJournal()
        hand_over(journal, round_, self._root.sessions.append)

    def close(self, closing: Message, ending: Ending) -> Message:
        self.add_round(closing)
        return closing

    def keep_approval(self, approval: Message) -> None:
        with self._root.sessions.alive(self._session_id):  # A workflow's calls ask side by side.
            self._journal.approving(approval)
            self._root.sessions.append(approval)


class BuiltInResponder:
    def __init__(self, services: Services, plugins: Sequence[PluginMaker]) -> None:
        self._services, self._root, self._plugins = services, services.root, plugins

    def answer(
        self, session_id: str, cancel: CancelToken, first_call: ToolCallPart | None = None
    ) -> Message:
        """Answer the session.

        If the user made a `first_call`, the model is asked once that has run.
        """
        services, root = self._services, self._root
        session, log = root.sessions.meta(session_id), SessionLog(services, session_id, cancel)
        plugins = [make(session, cancel) for make in self._plugins]
        options = partial(root.options.in_force, session_id)
        parts = TurnParts(
            scope=session,
            models=partial(services.models.with_fallbacks, CHAT_ROLE, session),
            conversation=log,
            guidance=partial(workspace_guidance, session.directory, options, plugins),
            options=options,
            access=ToolAccess(
                WorkspaceToolbox(services.models, options, plugins),
                partial(services.approvals.decide, session, cancel=cancel),
                log.keep_approval,
                FilesReadInSession(root.storage, root.sessions, session_id),
            ),
            limits=[RepeatWatch(partial(services.approvals.ask, session, cancel=cancel))],
            plugins=plugins,
            feed=root.feed,
            keep_partial=log.add_round,
            first_round=log.plan(new_message(session_id, "assistant", [first_call]))
            if first_call
            else None,
        )
        return run_turn(services, parts, cancel).closing

    def compact(self, session_id: str, cancel: CancelToken, message_id: str) -> Message:
        root, reply = self._root, Reply(session_id, self._root.feed, spending := Spending())
        reply.message_id = message_id
        reply.start_clock()
        if model := self._services.models.for_role(CHAT_ROLE, root.sessions.meta(session_id)):
            root.feed.publish(ReplyStarted(session_id, message_id, model))
        reply.model = self._services.compactor.compact(session_id, cancel, spending)
        message = reply.as_message(Ending(Outcome.COMPACTED))
        root.sessions.append(message)
        return message
