"""This module starts conversations, branches and turns."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.goals.pursuit import GoalWork
from kxen_desktop.engine.sessions.responder import Responder
from kxen_desktop.engine.sessions.run import SessionRun, starting_run
from kxen_desktop.engine.sessions.taken_back import with_what_was_taken_back
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.base.layout import main_workspace, worktree_around
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.checkpoints.authors import begins_turn
from kxen_desktop.store.hosting.agents import agent_in, as_model
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.endings import awaits_reply
from kxen_desktop.store.sessions.errors import NoSuchMessage
from kxen_desktop.store.sessions.fork import fork
from kxen_desktop.store.sessions.prompt import Prompt, toward_goal
from kxen_desktop.store.sessions.records import (
    ForkKind,
    ForkPosition,
    Message,
    Part,
    SessionMeta,
    new_message,
)


class Chat:
    def __init__(
        self,
        root: DataRoot,
        responder: Responder,
        goals: GoalWork,
        take_in_mail: Callable[[SessionMeta], None],
    ) -> None:
        self._root, self._sessions = root, root.sessions
        self._responder, self._goals, self._take_in_mail = responder, goals, take_in_mail

    def new_session(self, folder: Path, reusable: Iterable[SessionMeta] = ()) -> SessionMeta:
        """Return an empty session: one of `reusable` if that is still empty, else a new one."""
        if worktree_around(folder) and not self._root.fs.stamp(folder):  # It has been removed.
            folder = main_workspace(folder)
        directory = self._root.workspaces.open(folder)
        untouched = (
            it for it in reusable if it.directory == directory and self._is_untouched(it.id)
        )
        agent = self._root.hosted_agents.default
        model = as_model(agent) if agent else None
        return next(untouched, None) or self._sessions.create(directory, model)

    def send(
        self, session_id: str, prompt: Prompt, cancel: CancelToken, goal_id: str | None = None
    ) -> SessionRun:
        """Save the prompt. Nothing leaves the machine until the run is executed."""
        if prompt.is_empty:
            raise Invalid(tr("The message is empty."))
        with starting_run(self._root, session_id, needs_tools=bool(goal_id)) as lock:
            if prompt.asks_to_compact:
                return SessionRun(
                    partial(self._responder.compact, session_id, cancel, new_id("msg")), lock
                )
            prompt = with_what_was_taken_back(self._root, session_id, prompt)
            self._take_in_mail(self._sessions.meta(session_id))  # Older mail goes in first.
            message = new_message(session_id, "user", prompt.parts())
            marked = toward_goal(message, goal_id) if goal_id else self._goals.noted_in(message)
            self._sessions.append(marked)
            return SessionRun(partial(self._responder.answer, session_id, cancel), lock)

    def pursue_goal(self, session_id: str, cancel: CancelToken) -> SessionRun | None:
        """Return the next turn toward the session's goal, if there is to be one."""
        text = self._goals.next_prompt(session_id)
        if text and (name := agent_in(self._sessions.meta(session_id).model)):
            raise Invalid(tr("{name} cannot work toward a goal. Choose a model first.", name=name))
        goal_id = self._goals.pursued_in(session_id)
        return None if text is None else self.send(session_id, Prompt(text), cancel, goal_id)

    def retry(self, session_id: str, cancel: CancelToken) -> SessionRun:
        """Ask for a reply that is missing or broke off. What there was of it stays."""
        with starting_run(self._root, session_id) as lock:
            if (last := self._sessions.last_message(session_id)) is None or not awaits_reply(last):
                raise Invalid(tr("The last message has its reply, so there is nothing to retry."))
            earlier = self._sessions.backwards(session_id)
            if prompt := next((it for it in earlier if begins_turn(it, {})), None):
                self._goals.resume_for(prompt)
            return SessionRun(partial(self._responder.answer, session_id, cancel), lock)

    def branch(
        self,
        session_id: str,
        message_id: str,
        position: ForkPosition = "after",
        kind: ForkKind = "manual",
        directory: str | None = None,
    ) -> SessionMeta:
        branch = fork(self._sessions, session_id, message_id, position, kind, directory=directory)
        self._root.options.copy(session_id, branch.id)
        return branch

    def branch_to_edit(self, session_id: str, message_id: str, text: str) -> SessionMeta:
        """Make a branch that ends with the reworded prompt and its attachments.

        The branch awaits a reply.
        """
        original = self._sessions.find(session_id, message_id)
        if original is None or original.role != "user":
            raise NoSuchMessage(message_id)
        prompt = replace(Prompt.of(original), text=well_formed(text))
        if prompt.is_empty:
            raise Invalid(tr("The message is empty."))
        return self._branch_with(original, "edit", prompt.parts())

    def branch_to_regenerate(self, session_id: str, reply_id: str) -> SessionMeta:
        """Make a branch that ends with the prompt of that reply, and awaits another reply."""
        row = self._sessions.sound_index(session_id).rows.get(reply_id)
        if row is None:
            raise NoSuchMessage(reply_id)
        earlier = self._sessions.backwards(session_id, before=row)
        prompt = next((message for message in earlier if message.role == "user"), None)
        if prompt is None:
            raise Invalid(tr("No message of yours comes before this reply."))
        return self._branch_with(prompt, "rerun", prompt.parts)

    def _branch_with(self, replaced: Message, kind: ForkKind, parts: list[Part]) -> SessionMeta:
        branch = self.branch(replaced.session_id, replaced.id, "before", kind)
        return self._sessions.append(new_message(branch.id, "user", parts))

    def _is_untouched(self, session_id: str) -> bool:
        drafts = self._root.drafts
        if self._sessions.trouble(session_id) or self._sessions.revision(session_id):
            return False
        return not (drafts.load(session_id) or drafts.load_attachments(session_id))
