"""One wake-up of a teammate: from its mail to its report."""

import re
from collections.abc import Sequence
from typing import Any

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.events import MemberSaid
from kxen_desktop.engine.services import Services
from kxen_desktop.engine.turn.loop import MOST_ROUNDS
from kxen_desktop.engine.turn.reply import RunJournal
from kxen_desktop.engine.turn.side_run import SideRun
from kxen_desktop.engine.turn.tool_round import Aside
from kxen_desktop.store.base.feed import Feed
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.sessions.endings import Ending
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


class MemberRun(SideRun):
    def __init__(
        self,
        services: Services,
        team: Team,
        member: Member,
        tool: Tool[Any],
        seen: FilesRead,
        cancel: CancelToken,
        goal_id: str | None,
    ) -> None:
        root, name = services.root, member.name
        session, history = root.sessions.meta(team.session_id), list(team.history(name).read())
        chain = services.models.with_fallbacks(member.role, session)
        models = chain if chain[:1] == [member.model] else [member.model]
        brief = _BRIEF.format(name=name, role=member.role, prompt=member.prompt)
        brief += f"\n\n{_PLAN_FIRST}" * (not member.approved)
        (feed := Feed()).subscribe(lambda it: root.feed.publish(MemberSaid(session.id, name, it)))
        aside = Aside(name, self._keep_approval, feed, seen)
        super().__init__(services, session, cancel, models, brief, history, aside, goal_id)
        self._team, self._member, self._tool = team, member, tool
        wake = max(latest_wake(history), latest_wake(history, "assistant") + 1)
        self._id_start = f"{name}:w{wake}"

    def _round_ids(self) -> list[str]:
        return [f"{self._id_start}:t{it}" for it in range(1, MOST_ROUNDS + 1)]

    def _begin_journal(self, model: ModelRef) -> RunJournal:
        closing_id = f"{self._id_start}:final"
        return self._root.teams().begin_reply(self._team, self._member.name, closing_id, model)

    def _own_tools(self) -> list[Tool[Any]]:
        return [self._tool]

    def _offered(self) -> Sequence[Tool[Any]]:
        tools = super()._offered()
        return [it for it in tools if self._member.approved or it.name in _BEFORE_APPROVAL]

    def _keep_approval(self, approval: Message) -> None:
        assert self._reply.journal is not None
        self._reply.journal.approving(approval)
        self._team.remember(self._member.name, approval)

    def _save(self, message: Message) -> None:
        is_closing = message.id == f"{self._id_start}:final"
        (self._team.finish if is_closing else self._team.remember)(self._member.name, message)
        super()._save(message)

    def _close(self, ending: Ending) -> Message:
        self._reply.message_id = f"{self._id_start}:final"
        return super()._close(ending)
