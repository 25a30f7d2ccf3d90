"""This module runs one wake-up of a teammate, from its mail to its report."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.events import MemberSaid
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.sessions.side_turn import SideWorker, side_turn
from kxen_desktop.engine.turn.equipment import OwnPart
from kxen_desktop.engine.turn.in_memory import SlidingWindow
from kxen_desktop.engine.turn.journal import NoJournal, TurnJournal, hand_over
from kxen_desktop.engine.turn.parts import TurnParts
from kxen_desktop.engine.workspace.plugins import CheckpointForTeammate
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.sessions.endings import Ending
from kxen_desktop.store.sessions.reader import History
from kxen_desktop.store.sessions.records import Message
from kxen_desktop.store.sessions.seen import FilesRead
from kxen_desktop.store.teams.records import Member
from kxen_desktop.store.teams.team import Team
from kxen_desktop.tools.interface import Tool

_BEFORE_APPROVAL = ("read", "glob", "grep", "team")
_BRIEF = """\
You are {name}, a teammate with the role “{role}”. The lead gave you this brief:

{prompt}

Mail comes as “[sender] text”. Only [user] is the user. Others work in the same files, so keep \
to your part. With the `team` tool, mark each task of yours complete or failed. Your closing reply \
goes to the lead by itself: keep it under 3,000 characters. Do not wait or poll: mail wakes you."""
_PLAN_FIRST = "Your plan is not approved yet, so you can only read. Close with your plan."


def latest_wake(history: Sequence[Message], role: str | None = None) -> int:
    ids = (it.id for it in history if role in (None, it.role))
    return max((int(found[1]) for it in ids if (found := re.search(r":w(\d+):", it))), default=0)


class MemberHistory:
    """This conversation is a teammate's own history, for one of its wake-ups."""

    def __init__(self, services: Services, team: Team, name: str) -> None:
        self._services, self._team, self._name = services, team, name
        self._messages = history = list(team.history(name).read())
        wake = max(latest_wake(history), latest_wake(history, "assistant") + 1)
        self._round_ids = (f"{name}:w{wake}:t{it}" for it in count(1))
        self._closing_id = f"{name}:w{wake}:final"
        self._journal: TurnJournal = NoJournal()
        self._window = SlidingWindow(services.models)

    def begin_reply(self, model: ModelRef) -> TurnJournal:
        teams = self._services.root.teams()
        self._journal = teams.begin_reply(self._team, self._name, self._closing_id, model)
        return self._journal

    def history(self, model: ModelRef) -> History:
        return self._window.over(self._messages, model)

    def make_room(self, model: ModelRef) -> bool:
        return self._window.narrow()

    def plan(self, round_: Message) -> Message:
        return round_.model_copy(update={"id": next(self._round_ids)})

    def add_round(self, round_: Message) -> None:
        journal, self._journal = self._journal, NoJournal()
        hand_over(journal, round_, partial(self._team.remember, self._name))
        self._messages.append(round_)

    def close(self, closing: Message, ending: Ending) -> Message:
        closing = closing.model_copy(update={"id": self._closing_id})
        hand_over(self._journal, closing, partial(self._team.finish, self._name))
        return closing

    def keep_approval(self, approval: Message) -> None:
        self._journal.approving(approval)
        self._team.remember(self._name, approval)


def member_turn(
    services: Services,
    team: Team,
    member: Member,
    tool: Tool[Any],
    files_read: FilesRead,
    goal_id: str | None,
    cancel: CancelToken,
) -> TurnParts:
    root, name = services.root, member.name
    session, history = root.sessions.meta(team.session_id), MemberHistory(services, team, name)
    chain = services.models.with_fallbacks(member.role, session)
    models = chain if chain[:1] == [member.model] else [member.model]
    brief = _BRIEF.format(name=name, role=member.role, prompt=member.prompt)
    job = OwnPart(brief + f"\n\n{_PLAN_FIRST}" * (not member.approved), [tool])
    worker = SideWorker(
        name,
        history.keep_approval,
        files_read,
        lambda it: member.approved or it in _BEFORE_APPROVAL,
    )
    parts = side_turn(services, session, worker, job, models, history, goal_id, cancel)
    parts.feed.subscribe(lambda it: root.feed.publish(MemberSaid(session.id, name, it)))
    return replace(
        parts,
        plugins=[*parts.plugins, CheckpointForTeammate(root, session, cancel)],
        keep_partial=lambda it: history.add_round(history.plan(it)),
    )
