"""Summarising older messages for the model. The log itself keeps every one."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.events import Compacting
from kxen_desktop.engine.models.choice import Models
from kxen_desktop.engine.models.metering import Meter, Spending
from kxen_desktop.engine.models.paid_query import PaidQuery
from kxen_desktop.engine.models.tokens import estimate_tokens
from kxen_desktop.engine.turn.context_size import ContextUse, context_use
from kxen_desktop.engine.turn.history import as_plain_text
from kxen_desktop.language import tr
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.records import Compaction, Message, SessionMeta, ToolCallPart
from kxen_desktop.store.settings.config import CHAT_ROLE, COMPACTION_ROLE

_SHARE_OF_CONTEXT = 0.6  # The rest is for the summary so far, the answer and a poor estimate.
_MOST_CALLS = 8
_INSTRUCTIONS = (  # English
    "Summarise the conversation below, so that an assistant who sees only your summary can carry "
    "on. Keep the user's goals and preferences, decisions and their reasons, names of files and "
    "functions, exact values, errors met, and what is still open. Leave out greetings and dead "
    "ends. Write in the conversation's language, and reply with the summary alone."
)


class Compactor:
    def __init__(self, root: DataRoot, models: Models, meter: Meter) -> None:
        self._root = root
        self._models = models
        self._meter = meter

    def compact_if_needed(self, session_id: str, cancel: CancelToken) -> None:
        """Before a turn. The prompt that it answers, and what follows, stay word for word."""
        sessions = self._root.sessions
        use = context_use(sessions, self._models, session_id)
        if use.tokens >= use.compacts_at and self._looked_at_context(session_id, cancel):
            use = context_use(sessions, self._models, session_id)
        if use.tokens >= use.compacts_at and self._take_parents_summary(session_id):
            use = context_use(sessions, self._models, session_id)
        if use.tokens < use.compacts_at:
            return
        if use.far_too_long:  # Many paid calls are for the user to ask for.
            raise ModelError(Problem.TOO_LONG)
        prompt = next((it for it in sessions.backwards(session_id) if it.role == "user"), None)
        if prompt and any(it.id == prompt.id for it in sessions.history(session_id).messages):
            self._compact(session_id, prompt.id, cancel, Spending())
        last, use = (
            sessions.last_message(session_id),
            context_use(sessions, self._models, session_id),
        )
        if (
            use.tokens >= use.compacts_at
            and last
            and any(isinstance(it, ToolCallPart) for it in last.parts)
        ):
            self._compact(session_id, None, cancel, Spending())  # The turn alone has filled it.

    def compact(self, session_id: str, cancel: CancelToken, spending: Spending) -> ModelRef:
        """All of it. Returns the model that wrote the summary."""
        model = self._compact(session_id, None, cancel, spending)
        if model is None:
            raise Invalid(tr("There is nothing new to compact."))
        return model

    def _looked_at_context(self, session_id: str, cancel: CancelToken) -> bool:
        """The user may have given a local model more since its size was noted."""
        model = self._models.for_role(CHAT_ROLE, self._root.sessions.meta(session_id))
        with suppress(ModelError):
            if model:
                endpoint = self._models.endpoint(model)
                return bool(self._meter.local_contexts.refresh(model, endpoint, cancel))
        return False

    def _take_parents_summary(self, session_id: str) -> bool:
        """A branch does not pay for a summary of messages that its parent has summarised."""
        sessions = self._root.sessions
        branch = sessions.meta(session_id)
        if not (branch.parent_id and branch.fork_point) or sessions.compaction(session_id):
            return False
        try:
            theirs = sessions.compaction(branch.parent_id)
            rows = sessions.sound_index(branch.parent_id).rows
            row = rows.get(theirs.upto_message_id) if theirs else None
            if theirs is None or row is None or row >= branch.fork_point.shared_messages:
                return False
            original, copy = (
                next(sessions.backwards(it, row + 1)) for it in (branch.parent_id, session_id)
            )
        except KxenError:
            return False
        if original.parts != copy.parts:
            return False
        ours = Compaction(upto_message_id=copy.id, summary=theirs.summary, created_at=now_ms())
        sessions.save_compaction(session_id, ours)
        return True

    def _compact(
        self, session_id: str, stop_at: str | None, cancel: CancelToken, spending: Spending
    ) -> ModelRef | None:
        sessions = self._root.sessions
        session = sessions.meta(session_id)
        models = self._models.with_fallbacks(COMPACTION_ROLE, session)
        if not models:
            raise ModelError(Problem.NO_MODEL)
        model = models[0]
        limit = ContextUse(0, self._models.context_limit(model)).working_limit
        calls = 0
        while True:
            history = sessions.history(session_id)
            older = takewhile(lambda message: message.id != stop_at, history.messages)
            text, last_id = _first_stretch(older, int(limit * _SHARE_OF_CONTEXT))
            if not text:
                return model if calls else None
            if calls == _MOST_CALLS:
                raise Invalid(
                    tr(
                        "{calls} calls compacted only a part. Send /compact again for more.",
                        calls=calls,
                    )
                )
            calls += 1
            self._root.feed.publish(Compacting(session_id, active=True))
            heading = "[earlier summary]"  # English
            earlier = f"{heading}\n{history.summary}\n\n" if history.summary else ""
            model, summary = self._summary(session, models, earlier + text, cancel, spending)
            # Saved after each call, so that what was paid for is never asked for again.
            compaction = Compaction(upto_message_id=last_id, summary=summary, created_at=now_ms())
            sessions.save_compaction(session_id, compaction)
            self._root.feed.publish(Compacting(session_id, active=False))

    def _summary(
        self,
        session: SessionMeta,
        models: list[ModelRef],
        text: str,
        cancel: CancelToken,
        spending: Spending,
    ) -> tuple[ModelRef, str]:
        query = PaidQuery(self._meter, self._models, session, _INSTRUCTIONS, text, cancel)
        answer = query.ask_first_of(models, spending)
        if not answer.is_whole:
            cancel.check()
            raise ModelError(Problem.DROPPED, tr("The summary was cut short, so it is not used."))
        if not (summary := answer.text.strip()):
            raise ModelError(Problem.EMPTY)
        return answer.model, summary


def _first_stretch(messages: Iterator[Message], most_tokens: int) -> tuple[str, str]:
    """As many messages as fit, as text, and the id of the last of them."""
    pieces: list[str] = []
    tokens, last_id = 0, ""
    for message in messages:
        text = as_plain_text(message)
        size = estimate_tokens(text)
        if pieces and tokens + size > most_tokens:
            break
        if size > most_tokens:
            kept = len(text) * most_tokens // size // 2
            text = f"{text[:kept]}\n[…]\n{text[len(text) - kept :]}"
        if text:
            pieces.append(text)
        tokens, last_id = tokens + size, message.id
    return "\n\n".join(pieces), last_id
