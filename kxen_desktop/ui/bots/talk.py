"""This module shows a conversation with one bot or several.

It also lets the user choose who is in one.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QFont
from PySide6.QtWidgets import QCheckBox, QWidget

from kxen_desktop.engine.bots.dispatch import unanswered
from kxen_desktop.store.bots.conversation import Conversation, Post
from kxen_desktop.store.bots.run import BotRun, InputRequest
from kxen_desktop.store.bots.values import RUNTIME, AsBot, Attached, in_words
from kxen_desktop.store.sessions.records import Message, TextPart
from kxen_desktop.store.usage.records import BOTS_SCOPE
from kxen_desktop.ui import display
from kxen_desktop.ui.bots.desk import Desk
from kxen_desktop.ui.bots.run_view import open_run
from kxen_desktop.ui.bots.wording import DOT, run_look
from kxen_desktop.ui.theme.tokens import font
from kxen_desktop.ui.transcript.entries import Remark, TranscriptEntry
from kxen_desktop.ui.transcript.present import present
from kxen_desktop.ui.transcript.side_transcript import SideTranscript
from kxen_desktop.ui.widgets.cards import Act, ActionCard, Line
from kxen_desktop.ui.widgets.fields import ChoiceField
from kxen_desktop.ui.widgets.form_dialog import FormDialog
from kxen_desktop.ui.widgets.labels import Label
from kxen_desktop.ui.widgets.layouts import Stretch, centred, column, row
from kxen_desktop.ui.widgets.message_bar import MessageBar

translate = display.translate
_MOST_POSTS, _MOST_RUNS = 500, 3
_QUESTION_CHARACTERS = 300
_Question = tuple[str, str]  # The ids of the run and of its request.


class TalkView(QWidget):
    """This widget shows the conversation that `find` gives.

    `make` gives its id once there must be one. Both run on a worker. Unsent text is kept
    under `key`.
    """

    def __init__(
        self,
        desk: Desk,
        key: str,
        find: Callable[[], Conversation | None],
        make: Callable[[], str],
        hint: str,
    ) -> None:
        super().__init__()
        self._desk, self._find, self._make, self._hint = desk, find, make, hint
        self._question: _Question | None = None
        self._entries: dict[str, TranscriptEntry] = {}
        self.transcript, self.runs = SideTranscript(desk.tasks, self._rows), ActionCard()
        self.bar = MessageBar(desk.context, key, hint, self._say)
        below = column(self.runs, self.bar, gap=8, margins=(0, 4, 0, 18))
        column((self.transcript, 1), centred(below), on=self, gap=0)
        self.runs.hide()
        self.setFocusProxy(self.bar)
        desk.follow(self, self._open_runs, self._show)

    def _say(self, text: str) -> None:
        if question := self._question:
            self._desk.bots.answer(*question, text)
        else:
            self._desk.change(lambda: self._desk.bots.talks.say(self._make(), text))()

    def _rows(self) -> list[TranscriptEntry]:
        if (talk := self._find()) is None:
            return []
        for post in (posts := list(talk.messages.values())[-_MOST_POSTS:]):
            if post.message_id not in self._entries:
                self._entries[post.message_id] = self._entry(talk, post)
        return [self._entries[it.message_id] for it in posts]

    def _entry(self, talk: Conversation, post: Post) -> TranscriptEntry:
        store, speaker = self._desk.store, post.actor.id if isinstance(post.actor, AsBot) else ""
        text, run = in_words(post.parts), store.runs.find(post.origin_run_id or "")
        if (
            run
            and not run.is_open
            and run.status != "completed"
            and text.startswith(f"[{run.status}]")
        ):
            text = DOT.join(filter(None, (run_look(run, is_stopped=False)[1], run.error_message)))
        message = Message(
            id=post.message_id,
            session_id=BOTS_SCOPE,
            role="assistant" if speaker else "system" if post.actor == RUNTIME else "user",
            parts=[TextPart(text=text)],
            created_at=post.created_at_ms,
        )
        names = " → ".join(store.name_of(it) for it in (speaker, post.target_bot_id) if it)
        task = talk.tasks.get(post.task_id or "")
        above = [Remark("bot", names + (f"{DOT}{task.title}" if task else ""), "accent")]
        files = [
            Remark("paperclip", it.artifact.display_name)
            for it in post.parts
            if isinstance(it, Attached)
        ]
        entry, is_named = present(message), bool(speaker) and talk.kind != "human_bot"
        return replace(entry, blocks=(*above * is_named, *entry.blocks, *files))

    def _open_runs(self) -> tuple[list[Line], _Question | None]:
        """Return their lines, and the question that the box answers. In a group there is none."""
        if (talk := self._find()) is None:
            return [], None
        runs = [it for it in map(self._desk.store.runs.find, unanswered(talk)) if it and it.is_open]
        runs.sort(key=lambda it: it.status != "input_required")
        is_own = talk.kind == "human_bot"
        asked = [(it.id, question.request_id) for it in runs if (question := _question_of(it))]
        count = len(talk.deliveries.waiting)
        waiting = translate("Bots", "Messages that wait their turn: {count}").format(count=count)
        lines = [self._line(it, is_own) for it in runs[:_MOST_RUNS]] + [Line(waiting)] * bool(count)
        return lines, asked[0] if asked and is_own else None

    def _line(self, run: BotRun, is_own: bool) -> Line:
        desk, open_it = self._desk, partial(open_run, self._desk, run.id, self)
        state = run_look(run, is_stopped=desk.bots.waits_for_resume(run))[1]
        about = f"{desk.store.name_of(run.spec.bot_id)}{DOT}{state}"
        show = Act(translate("Bots", "Open the run"), open_it, "chevron-right")
        if (question := _question_of(run)) is None:
            return Line(about, "", [show])
        text = display.one_line(question.prompt, _QUESTION_CHARACTERS + 1)
        text = text[:_QUESTION_CHARACTERS] + "…" * (len(text) > _QUESTION_CHARACTERS)
        return Line(text, about, [show if is_own else Act(translate("Bots", "Answer…"), open_it)])

    def _show(self, found: tuple[list[Line], _Question | None]) -> None:
        lines, self._question = found
        self.runs.show_lines(lines)
        self.runs.setVisible(bool(lines))
        answer = translate("RunView", "Your answer…")
        self.bar.edit.setPlaceholderText(answer if self._question else self._hint)
        self.transcript.refresh()


def _question_of(run: BotRun) -> InputRequest | None:
    return run.question if run.status == "input_required" else None


def choose_members(
    desk: Desk, talk: Conversation | None, parent: QWidget, then: Callable[[str], object]
) -> None:
    def read() -> dict[str, str]:
        present = talk.bots if talk else []
        return {
            it.id: it.name
            for it in desk.store.bots.all()
            if it.status == "active" or it.id in present
        }

    desk.tasks.read(
        read,
        owner=parent,
        done=lambda it: MembersDialog(desk, talk, it, then, parent.window()).open(),
    )


class MembersDialog(FormDialog):
    def __init__(
        self,
        desk: Desk,
        talk: Conversation | None,
        names: dict[str, str],
        then: Callable[[str], object],
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Who takes part"))
        self._desk, self._talk, self._names, self._then = desk, talk, names, then
        self.boxes = {
            key: QCheckBox(display.one_line(it, 40).replace("&", "&&")) for key, it in names.items()
        }
        self.moderator = ChoiceField(self.tr("Moderator"))
        self.direct = QCheckBox(self.tr("Use the direct conversation of these two"))
        note = self.tr("Two to six bots. A message that names none with @ goes to the moderator.")
        form = column(
            Label(self.windowTitle(), font=font(1.2, QFont.Weight.DemiBold)),
            Label(note, "muted", wrap=True),
            *self.boxes.values(),
            row(Label(self.moderator.accessibleName()), self.moderator, Stretch, gap=8),
            self.direct,
            gap=12,
        )
        self._lay_out(form, self.tr("Save"), 560)
        for bot_id, box in self.boxes.items():
            box.setChecked(talk is not None and bot_id in talk.bots)
            box.toggled.connect(self._update)
        self._update()
        if talk:
            self.moderator.show_choice(talk.moderator)

    def _chosen(self) -> list[str]:
        return [key for key, it in self.boxes.items() if it.isChecked()]

    def _update(self) -> None:
        before, chosen = self.moderator.value, self._chosen()
        self.moderator.offer([(self._names[it], it) for it in chosen])
        self.moderator.show_choice(before if before in chosen else next(iter(chosen), None))
        self.moderator.setEnabled(bool(chosen))
        self.direct.setVisible(len(chosen) == 2 and self._talk is None)

    def _submit(self) -> None:
        chosen = sorted(self._chosen(), key=lambda it: it != self.moderator.value)
        is_direct, talks, talk = (
            self.direct.isVisible() and self.direct.isChecked(),
            self._desk.bots.talks,
            self._talk,
        )

        def save() -> str:
            if talk is None:
                return talks.start("bot_direct" if is_direct else "bot_group", chosen)
            talks.regroup(talk.id, chosen)
            return talk.id

        def saved(talk_id: str) -> None:
            self.accept()
            self._then(talk_id)

        self._desk.tasks.save(self._desk.change(save), owner=self, done=saved, failed=self.fail)
