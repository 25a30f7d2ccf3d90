"""This module makes room in a session by trimming old results, and then by summarising.

Only what the model is shown changes. The log keeps every message whole.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.events import Compacting
from kxen_desktop.engine.models.choice import Models
from kxen_desktop.engine.models.metering import Meter, Spending
from kxen_desktop.engine.models.paid_query import PaidQuery
from kxen_desktop.engine.models.tokens import MESSAGE_TOKENS, estimate_tokens
from kxen_desktop.engine.turn.context_size import ContextUse, context_use, estimated
from kxen_desktop.engine.turn.history import as_plain_text, shown_messages, with_results_trimmed
from kxen_desktop.language import tr
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.endings import awaits_reply, split_ending
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.records import (
    Compaction,
    Message,
    SessionMeta,
    Trim,
    calls_in,
)
from kxen_desktop.store.settings.config import CHAT_ROLE, COMPACTION_ROLE

_SHARE_OF_CONTEXT = 0.6  # The rest is for the summary so far, the answer and a poor estimate.
_SHARE_OF_TASK, _SHARE_OF_WORDS = 0.45, 0.08  # For the prompts of this task, and of earlier ones.
_RECENT_SHARE, _WORTH_TRIMMING = 0.25, 0.3
_MOST_CALLS, _MOST_LOOKED_BACK, _SHORTEST_STRETCH = 8, 20_000, 200
_TOO_LONG = (Problem.TOO_LONG, Problem.CONTEXT_TOO_SMALL)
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
        """Call before each request."""
        if not self._is_full(session_id):
            return
        if self._looked_at_context(session_id, cancel) and not self._is_full(session_id):
            return
        if self._take_parents_summary(session_id) and not self._is_full(session_id):
            return
        self._trim(session_id)
        if self._use(session_id).far_too_long:  # Many paid calls are for the user to ask for.
            raise ModelError(Problem.TOO_LONG)
        for summarise in (
            self._summarise_earlier_turns,
            self._summarise_earlier_rounds,
            self._summarise_this_turn,
        ):
            if self._is_full(session_id):
                summarise(session_id, cancel)

    def make_room(self, session_id: str, cancel: CancelToken) -> bool:
        """Shorten the history by one step, whatever the count says. Return whether it was."""
        if self._is_full(session_id):  # The refusal has named the model's real size.
            before = self._use(session_id).tokens
            self.compact_if_needed(session_id, cancel)
            if self._use(session_id).tokens < before:
                return True
        return (
            self._trim(session_id)
            or self._summarise_earlier_turns(session_id, cancel)
            or self._summarise_earlier_rounds(session_id, cancel)
            or self._summarise_this_turn(session_id, cancel)
            or self._shorten_user_words(session_id)
        )

    def compact(self, session_id: str, cancel: CancelToken, spending: Spending) -> ModelRef:
        """Compact the whole session, and return the model that wrote the summary."""
        model = self._compact(session_id, None, cancel, spending, is_asked_for=True)
        if model is None:
            raise Invalid(tr("There is nothing new to compact."))
        return model

    def _use(self, session_id: str) -> ContextUse:
        return context_use(self._root.sessions, self._models, session_id)

    def _is_full(self, session_id: str) -> bool:
        use = self._use(session_id)
        return use.tokens >= use.compacts_at

    def _trim(self, session_id: str) -> bool:
        """It costs the provider's cache, so it is done only where it frees a good part."""
        history, use = self._root.sessions.history(session_id), self._use(session_id)
        sizes = [
            (it.id, estimated(it), estimated(with_results_trimmed(it)))
            for it in shown_messages(history)
        ]
        whole = sum(size for _, size, _ in sizes)
        recent = 0
        while sizes and (
            not recent or recent + sizes[-1][1] < min(whole, use.working_limit) * _RECENT_SHARE
        ):
            recent += sizes.pop()[1]
        if sum(size - trimmed for _, size, trimmed in sizes) <= whole * _WORTH_TRIMMING:
            return False
        self._root.sessions.save_trim(
            session_id, Trim(upto_message_id=sizes[-1][0], created_at=now_ms())
        )
        return True

    def _summarise_earlier_turns(self, session_id: str, cancel: CancelToken) -> bool:
        sessions = self._root.sessions
        prompts = [it.id for it in sessions.history(session_id).messages if it.role == "user"]
        return bool(prompts and self._compact(session_id, prompts[-1], cancel, Spending()))

    def _summarise_earlier_rounds(self, session_id: str, cancel: CancelToken) -> bool:
        """Summarise the earlier rounds.

        The newest results stay, since the model has not seen them yet.
        """
        rounds = [it.id for it in self._root.sessions.history(session_id).messages if calls_in(it)]
        return bool(rounds and self._compact(session_id, rounds[-1], cancel, Spending()))

    def _summarise_this_turn(self, session_id: str, cancel: CancelToken) -> bool:
        has_calls = any(map(calls_in, self._root.sessions.history(session_id).messages))
        return has_calls and bool(self._compact(session_id, None, cancel, Spending()))

    def _user_words(
        self, session_id: str, upto: str, limit: int, *, of_earlier_tasks: bool
    ) -> list[str]:
        """Return the unfinished task with its corrections, and what fits of earlier prompts."""
        words: list[str] = []
        room, is_compacted, is_this_task = int(limit * _SHARE_OF_TASK), False, True
        for message in islice(self._root.sessions.backwards(session_id), _MOST_LOOKED_BACK):
            is_compacted = is_compacted or message.id == upto
            if is_this_task and _ends_a_task(message):
                is_this_task, room = (
                    False,
                    min(room, int(limit * _SHARE_OF_WORDS) * of_earlier_tasks),
                )
            text = (
                Prompt.of(message).text.strip() if message.role == "user" and is_compacted else ""
            )
            if is_this_task:
                text = _cut_to(text, room)  # Only one that would leave no room for the work.
            if (
                text
                and text not in words
                and (size := estimate_tokens(text)) <= room + MESSAGE_TOKENS
            ):
                words.append(text)
                room -= size + MESSAGE_TOKENS
            if room <= MESSAGE_TOKENS:
                break
        return words[::-1]

    def _shorten_user_words(self, session_id: str) -> bool:
        """Shorten the user's words, as the last resort for a model whose real size is not known."""
        sessions = self._root.sessions
        if not (
            (old := sessions.compaction(session_id)) and sessions.history(session_id).user_words
        ):
            return False
        most = max(map(estimate_tokens, old.user_words)) // 4
        if most < _SHORTEST_STRETCH:
            return False
        shorter = {
            "user_words": [_cut_to(it, most) for it in old.user_words],
            "created_at": now_ms(),
        }
        sessions.save_compaction(session_id, old.model_copy(update=shorter))
        return True

    def _looked_at_context(self, session_id: str, cancel: CancelToken) -> bool:
        """Look at a local model's context again.

        The user may have given it more since its size was noted.
        """
        model = self._models.for_role(CHAT_ROLE, self._root.sessions.meta(session_id))
        with suppress(ModelError):
            if model:
                endpoint = self._models.endpoint(model)
                return bool(self._meter.local_contexts.refresh(model, endpoint, cancel))
        return False

    def _take_parents_summary(self, session_id: str) -> bool:
        """Take the parent's summary, so that a branch does not pay for it again."""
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
        ours = theirs.model_copy(update={"upto_message_id": copy.id, "created_at": now_ms()})
        sessions.save_compaction(session_id, ours)
        return True

    def _compact(
        self,
        session_id: str,
        stop_at: str | None,
        cancel: CancelToken,
        spending: Spending,
        *,
        is_asked_for: bool = False,
    ) -> ModelRef | None:
        sessions = self._root.sessions
        session = sessions.meta(session_id)
        models = self._models.with_fallbacks(COMPACTION_ROLE, session)
        if not models:
            raise ModelError(Problem.NO_MODEL)
        model = models[0]
        limit = ContextUse(0, self._models.context_limit(model)).working_limit
        calls, room = 0, int(limit * _SHARE_OF_CONTEXT)
        while True:
            history = sessions.history(session_id)
            older = takewhile(lambda message: message.id != stop_at, shown_messages(history))
            text, last_id = _first_stretch(older, room)
            if not text:
                return model if calls else None
            if calls == _MOST_CALLS:
                raise Invalid(
                    tr(
                        "{calls} calls compacted only a part. Send /compact again for more.",
                        calls=calls,
                    )
                )
            self._root.feed.publish(Compacting(session_id, active=True))
            heading = "[earlier summary]"  # English
            earlier = f"{heading}\n{history.summary}\n\n" if history.summary else ""
            try:
                model, summary = self._summary(session, models, earlier + text, cancel, spending)
            except ModelError as error:
                room = estimate_tokens(text) // 2
                if error.problem not in _TOO_LONG or room < _SHORTEST_STRETCH:
                    raise
                limit = min(limit, room * 2)
                continue
            calls += 1
            words = self._user_words(session_id, last_id, limit, of_earlier_tasks=not is_asked_for)
            # It is saved after each call, so that what was paid for is never asked for again.
            compaction = Compaction(
                upto_message_id=last_id, summary=summary, created_at=now_ms(), user_words=words
            )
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
        answer = query.ask_first_of(models, spending, self._root.feed)
        if not answer.is_whole:
            cancel.check()
            raise ModelError(Problem.DROPPED, tr("The summary was cut short, so it is not used."))
        if not (summary := answer.text.strip()):
            raise ModelError(Problem.EMPTY)
        return answer.model, summary


def _ends_a_task(message: Message) -> bool:
    """Say whether a message ends a task.

    A task ends with its answer, or with the refusal of a prompt that could never fit.
    """
    is_refused = split_ending(message)[1].error.startswith(tuple(it.value for it in _TOO_LONG))
    return message.role == "assistant" and (is_refused or not awaits_reply(message))


def _cut_to(text: str, most_tokens: int) -> str:
    if (size := estimate_tokens(text)) <= most_tokens:
        return text
    kept = len(text) * most_tokens // size * 9 // 20
    return f"{text[:kept]}\n[…]\n{text[len(text) - kept :]}"


def _first_stretch(messages: Iterator[Message], most_tokens: int) -> tuple[str, str]:
    """Return as many messages as fit, as text, and the id of the last of them."""
    pieces: list[str] = []
    tokens, last_id = 0, ""
    for message in messages:
        text = as_plain_text(message)
        size = estimate_tokens(text)
        if pieces and tokens + size > most_tokens:
            break
        if text := _cut_to(text, most_tokens):
            pieces.append(text)
        tokens, last_id = tokens + size, message.id
    return "\n\n".join(pieces), last_id
