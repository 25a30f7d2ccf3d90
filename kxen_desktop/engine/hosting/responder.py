"""This responder answers a session with the agent that the user chose for it."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.events import TurnNote
from kxen_desktop.engine.hosting.catching_up import FILES_REWOUND, NO_COMMAND, telling_for
from kxen_desktop.engine.hosting.errors import AgentRefused
from kxen_desktop.engine.hosting.guest import Guest
from kxen_desktop.engine.hosting.guests import Guests
from kxen_desktop.engine.hosting.link import Json
from kxen_desktop.engine.hosting.permissions import answer_permission
from kxen_desktop.engine.hosting.recorder import Recorder
from kxen_desktop.engine.hosting.tally import Tally
from kxen_desktop.engine.hosting.turn import converse
from kxen_desktop.engine.models.metering import Spending
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.turn.journal import RoundNotKept
from kxen_desktop.engine.turn.reply import run_stats
from kxen_desktop.engine.workspace.plugins import CheckpointFirst
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.checkpoints.git import GitFailed
from kxen_desktop.store.checkpoints.shadow import some_of
from kxen_desktop.store.hosting.agents import agent_in, as_model
from kxen_desktop.store.hosting.places import Place
from kxen_desktop.store.sessions.endings import Ending, Outcome
from kxen_desktop.store.sessions.prompt import COMPACT_COMMAND, Prompt
from kxen_desktop.store.sessions.records import Message, SessionMeta, TextPart, new_message
from kxen_desktop.store.sessions.results import unknown_outcome

_NO_RESULT = unknown_outcome("The agent's turn ended")  # English


class HostedResponder:
    def __init__(self, services: Services, pass_on: Callable[[str, str], None]) -> None:
        """`pass_on` gets a session and a text, which is to be its next message."""
        self.guests = Guests(services.root, services.mcp)
        self._services, self._pass_on = services, pass_on

    def answer(self, session_id: str, cancel: CancelToken) -> Message:
        return self._turn(session_id, cancel).run()

    def compact(self, session_id: str, cancel: CancelToken, message_id: str) -> Message:
        """Hand the command to the agent, which keeps its own context."""
        return self._turn(session_id, cancel).run(COMPACT_COMMAND)

    def prepare(self, session_id: str, cancel: CancelToken) -> None:
        """Start the session's agent, so that it names its options, and set them as chosen."""
        session = self._services.root.sessions.meta(session_id)
        if guest := self.guests.at_work(session_id):  # A new mode must count at once.
            guest.apply_choices(cancel)
        elif name := agent_in(session.model):
            with self.guests.seated(session, name, cancel) as guest:
                guest.apply_choices(cancel)

    def _turn(self, session_id: str, cancel: CancelToken) -> "_HostedTurn":
        session = self._services.root.sessions.meta(session_id)
        return _HostedTurn(
            self._services, self.guests, session, partial(self._pass_on, session_id), cancel
        )


class _HostedTurn:
    def __init__(
        self,
        services: Services,
        guests: Guests,
        session: SessionMeta,
        pass_on: Callable[[str], None],
        cancel: CancelToken,
    ) -> None:
        self._services, self._root, self._guests = services, services.root, guests
        self._session, self._pass_on, self._cancel = session, pass_on, cancel
        self._name = agent_in(session.model) or ""
        folder = display_path(session.directory)
        self._recorder = Recorder(self._root, session.id, folder, as_model(self._name))
        self._spending: Spending | None = None
        self._began = time.monotonic()
        self._learnt: dict[str, object] = {}
        self._is_caught_up = False

    def run(self, command: str = "") -> Message:
        with ExitStack() as held:  # The changed files are noted last, beside the closing message.
            return self._run(command, held)

    def _run(self, command: str, held: ExitStack) -> Message:
        try:
            ending = self._converse(command, held)
        except RoundNotKept as failure:
            raise failure.cause from None
        except Cancelled:
            ending = Ending(Outcome.INTERRUPTED)
        except KxenError as error:
            ending = Ending(Outcome.FAILED, str(error))
        try:
            return self._close(Ending(Outcome.COMPACTED) if command and ending.answered else ending)
        except RoundNotKept as failure:
            raise failure.cause from None

    def _converse(self, command: str, held: ExitStack) -> Ending:
        session, recorder = self._session, self._recorder
        recorder.begin()
        self._services.meter.check_budgets(session.id, session.directory, recorder.model.provider)
        with self._guests.seated(session, self._name, self._cancel) as guest:
            guest.apply_choices(self._cancel)
            if command and not guest.has_command(command):
                raise Invalid(
                    tr("{name} has no command {command}.", name=self._name, command=command)
                )
            recorder.model, recorder.redact = (
                as_model(self._name, guest.model),
                guest.link.without_secrets,
            )
            recorder.left_open = guest.left_open
            self._keep_files(held)
            try:
                return self._prompt(guest, command)
            except AgentRefused as refusal:
                if recorder.first_word_at or not refusal.has_lost_session:
                    raise
            # Codex says that it has resumed a pruned session, and then takes no prompt for it.
            guest.begin(self._cancel)
            guest.apply_choices(self._cancel)
            return self._prompt(guest, command)

    def _prompt(self, guest: Guest, command: str) -> Ending:
        root, session, recorder = self._root, self._session, self._recorder
        was_cut_off = root.places.of(session.id, self._name).awaits_answer
        blocks, is_whole = self._blocks(guest, command)
        self._cancel.check()
        ask = partial(
            answer_permission,
            approvals=self._services.approvals,
            session=session,
            recorder=recorder,
            cancel=self._cancel,
            pass_on=self._pass_on,
        )
        tally, self._began = Tally(root, session.id, guest, recorder.model), time.monotonic()
        try:
            ending = converse(guest, blocks, recorder, tally, ask, self._cancel)
        except AgentRefused as refusal:
            is_explained = refusal.needs_sign_in or refusal.has_lost_session
            if was_cut_off and not (is_explained or recorder.first_word_at):
                self._learnt["is_spoiled"] = True
                advice = tr("Retry starts its session anew from the saved conversation.")
                raise Invalid(f"{refusal}\n{advice}") from None
            raise
        finally:
            self._spending = tally.settle()
            self._learnt["awaits_answer"] = guest.link.has_ended
            self._learnt |= tally.context
        # An agent may forget a prompt that it refused, or that was stopped.
        self._is_caught_up = is_whole and ending.answered
        return ending

    def _keep_files(self, held: ExitStack) -> None:
        """Take the checkpoint. The whole turn counts as one command, whatever the agent uses."""
        root, session = self._root, self._session
        first = CheckpointFirst(
            root, self._services.approvals, session, self._cancel, in_any_mode=True
        )
        held.enter_context(first.during_turn())
        root.authors.begin_command(session.id)
        with suppress(GitFailed):  # The checkpoint has failed too, and said so.
            watch = root.checkpoints.watch(session.directory)
            held.callback(watch.begin_command())
            if names := some_of([it.name for it in watch.too_large()]):
                note = tr("Too large for a rewind to put back: {names}", names=names)
                root.feed.publish(TurnNote(session.id, note))

    def _blocks(self, guest: Guest, command: str) -> tuple[list[Json], bool]:
        """Return what to send and whether that is all the agent lacks, and note that it is sent."""
        root, session = self._root, self._session
        place = root.places.of(session.id, self._name)
        is_new = guest.id != place.agent_session
        telling = telling_for(root, session.id, None if is_new else place.knows_upto, command)
        is_rewound = any(
            it.files and it.at >= place.told_at for it in root.rewinds.points(session.id)
        )
        told = [telling.missed, FILES_REWOUND * (is_rewound and not is_new)]
        first_word = next(iter(telling.prompt.text.split(maxsplit=1)), "")
        is_command = bool(command) or guest.has_command(first_word)
        if first_word.startswith("/") and guest.known.drops_unknown_commands:
            told.append(NO_COMMAND)
        if is_new:
            root.places.note_hosted(guest.id)
            self._say_why_anew(place, has_missed=bool(telling.missed))
        begun = {"agent_session": guest.id, "directory": session.directory}
        afresh = begun | {"knows_upto": None, "dollars": 0, "dollars_at_start": 0}
        sent = {"told_at": now_ms(), "awaits_answer": True, "is_spoiled": False}
        root.places.set(session.id, self._name, **sent, **afresh if is_new else {})
        blocks = [{"type": "text", "text": it} for it in told if it and not is_command]
        return blocks + self._prompt_blocks(guest, telling.prompt), not (
            is_command and telling.missed
        )

    def _prompt_blocks(self, guest: Guest, prompt: Prompt) -> list[Json]:
        blocks = [
            {"type": "text", "text": it} for it in (prompt.text, prompt.context) if it.strip()
        ]
        if prompt.images and not getattr(guest.can.prompt_capabilities, "image", False):
            raise Invalid(tr("{name} does not take images.", name=self._name))
        images = [
            {"type": "image", "mimeType": it.media_type, "data": it.data} for it in prompt.images
        ]
        return blocks + images

    def _say_why_anew(self, place: Place, *, has_missed: bool) -> None:
        if not has_missed:
            return
        text = tr("{name} starts here, and is given the saved conversation.", name=self._name)
        if self._guests.is_in_step(self._session, place):
            text = tr(
                "{name} no longer has its own copy of this session. It starts a new one from "
                "the saved conversation.",
                name=self._name,
            )
        self._recorder.keep_aside(new_message(self._session.id, "system", [TextPart(text=text)]))

    def _close(self, ending: Ending) -> Message:
        recorder, spending = self._recorder, self._spending
        stats = run_stats(spending, self._began, recorder.first_word_at) if spending else None
        closing = recorder.close(ending, _NO_RESULT, stats)
        known = {"knows_upto": closing.id} if self._is_caught_up else {}
        with suppress(KxenError):  # Then the agent is told of this turn again.
            if self._learnt:
                self._root.places.set(self._session.id, self._name, **self._learnt, **known)
        return closing
