"""A guest is one agent's process with its own session, on behalf of one session of ours."""

import logging
import re
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from acp import schema
from acp.meta import AGENT_METHODS

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.events import TurnNote
from kxen_desktop.engine.hosting.calls import AgentCall, text_of
from kxen_desktop.engine.hosting.errors import AgentRefused
from kxen_desktop.engine.hosting.greeting import greet
from kxen_desktop.engine.hosting.known import KnownAgent, known_by_greeting
from kxen_desktop.engine.hosting.lent_servers import lent_servers
from kxen_desktop.engine.hosting.link import AgentLink, Json
from kxen_desktop.engine.hosting.offers import commands_of, options_in, options_of
from kxen_desktop.engine.hosting.running_cost import RunningCost
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.hosting.agents import HostedAgent
from kxen_desktop.store.hosting.places import MODE, MODEL, AgentCommand, AgentOption, Place
from kxen_desktop.store.mcp.servers import Server
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.records import SessionMeta

_log = logging.getLogger(__name__)
_COMMAND = re.compile(r"/[^/]+")


class Guest:
    def __init__(
        self,
        root: DataRoot,
        session: SessionMeta,
        agent: HostedAgent,
        servers: list[Server],
        cancel: CancelToken,
    ) -> None:
        """Start the agent. Call `resume` or `begin` next."""
        self.basis = agent, session.directory, servers  # If this changes, the guest is outdated.
        self.id, self.known = "", KnownAgent()
        self.options: list[AgentOption] = []
        self.commands: list[AgentCommand] = []
        self._cost = RunningCost()
        self.left_open: dict[str, AgentCall] = {}  # These calls outlasted their turn.
        self.worked_unasked = False  # It did so since its last turn, and no turn's counts have it.
        self.is_chosen = True  # Once the session has another agent, nothing more is saved for it.
        self._root, self._session_id, self._name = root, session.id, agent.name
        self._folder = display_path(session.directory)
        self._is_replaying, self._was_prompted, self._guard = False, False, threading.Lock()
        self.link = AgentLink(root, agent, Path(self._folder), self._takes)
        try:
            greeting = greet(self.link, cancel)
        except BaseException:
            self.link.stop()
            raise
        self.can = greeting.agent_capabilities or schema.AgentCapabilities()
        about = greeting.agent_info
        self.known = known_by_greeting(about.name if about else "")
        self._cost_restarts = self.known.cost_restarts_in(about.version if about else "")
        self._servers, left_out = lent_servers(servers, self.can)
        for note in left_out:
            root.feed.publish(TurnNote(session.id, note))

    @property
    def model(self) -> str:
        """The model is empty where the agent does not name one."""
        chosen = next((it.current for it in self.options if it.category == MODEL), "")
        return "" if chosen == "default" else chosen

    def has_command(self, word: str) -> bool:
        """Until the agent has listed its commands, any word that looks like one counts."""
        names = [*(it.name for it in self.commands), *self.known.unlisted_commands]
        return bool(_COMMAND.fullmatch(word)) and (word[1:] in names or not self.commands)

    def begin(self, cancel: CancelToken) -> None:
        request = schema.NewSessionRequest(cwd=self._folder, mcp_servers=self._servers)
        answer = self.link.ask(AGENT_METHODS["session_new"], request, cancel)
        if not (
            isinstance(made := answer.get("sessionId"), str) and made == well_formed(made) != ""
        ):
            raise Invalid(tr("{name} opened no session.", name=self._name))
        self._cost = RunningCost()
        self._opened(made, answer)

    def resume(self, place: Place, cancel: CancelToken) -> bool:
        """Say whether the agent still has the place's session, which is then open."""
        may_resume = self.can.session_capabilities and self.can.session_capabilities.resume
        if not (may_resume or self.can.load_session):
            return False
        request = schema.LoadSessionRequest(
            cwd=self._folder, session_id=place.agent_session, mcp_servers=self._servers
        )
        self._is_replaying = True
        try:
            method = AGENT_METHODS["session_resume" if may_resume else "session_load"]
            answer = self.link.ask(method, request, cancel)
        except AgentRefused as refusal:
            if refusal.needs_sign_in:
                raise
            _log.info("%s could not resume its session", self._name)
            return False
        if not self._cost_restarts:
            self._cost = RunningCost(place.dollars, place.dollars_at_start, is_resumed=True)
        self._opened(place.agent_session, answer)
        return True

    def advance_cost(self, total: float) -> float:
        """Return what is new in a total, and save that at once, lest a crash count it again."""
        spent = self._cost.advance(total)
        self._save(dollars=total, dollars_at_start=self._cost.at_start)
        return spent

    def expect_reply(self) -> None:
        """Call before a prompt. Some agents go on replaying after they have said they are done."""
        self._is_replaying, self._was_prompted, self.worked_unasked = False, True, False

    def apply_choices(self, cancel: CancelToken) -> None:
        """Set each option as the user wants it. A turn must not run in another mode in silence."""
        for option_id, value in self._root.places.of(self._session_id, self._name).wanted.items():
            option = next((it for it in self.options if it.id == option_id), None)
            if option is None or value not in (it.value for it in option.choices):
                self._forget_choice(option_id)
                raise Invalid(
                    tr(
                        "{name} has no {option} “{value}”, so nothing was sent. Retry goes on "
                        "without that choice.",
                        name=self._name,
                        option=option_id,
                        value=value,
                    )
                )
            if option.current != value:
                self._choose(option, value, cancel)

    def _choose(self, option: AgentOption, value: str, cancel: CancelToken) -> None:
        if option.is_legacy:
            request: Json = {"sessionId": self.id, f"{option.category}Id": value}
            answer = self.link.ask(f"session/set_{option.category}", request, cancel)
        else:
            request = {"sessionId": self.id, "configId": option.id, "value": value}
            answer = self.link.ask(AGENT_METHODS["session_set_config_option"], request, cancel)
        self._show([option.model_copy(update={"current": value})])
        self._show(options_in(answer), is_whole=True)

    def _opened(self, agent_session: str, answer: Json) -> None:
        self.id = agent_session
        self._show(options_in(answer), is_whole=True)

    def _takes(self, update: Any) -> bool:
        if isinstance(update, schema.AvailableCommandsUpdate):
            self.commands = commands_of(update)
            self._save(commands=self.commands)
        elif isinstance(update, schema.ConfigOptionUpdate):
            self._follow(options_of(update.config_options))
        elif mode := self._mode_named_in(update):
            current = {"current": well_formed(mode)}
            self._follow(
                [it.model_copy(update=current) for it in self.options if it.category == MODE]
            )
        else:
            if isinstance(update, schema.AgentMessageChunk | schema.ToolCallStart):
                self.worked_unasked |= self._was_prompted and not self.link.may_ask
            return self._is_replaying
        return True

    def _mode_named_in(self, update: Any) -> str:
        if isinstance(update, schema.CurrentModeUpdate):
            return update.current_mode_id
        if isinstance(update, schema.AgentMessageChunk) and (notice := self.known.mode_notice):
            text = text_of(update.content)
            return text.removeprefix(notice) if text.startswith(notice) else ""
        return ""

    def _follow(self, options: list[AgentOption]) -> None:
        """Take in a change that the agent made, such as leaving its plan mode."""
        before = {it.id: it.current for it in self.options}
        self._show(options)
        if self.link.may_ask:
            changed = {it.id: it.current for it in options if before.get(it.id) != it.current}
            with suppress(KxenError):
                wanted = self._root.places.of(self._session_id, self._name).wanted
                self._save(wanted={key: changed.get(key, it) for key, it in wanted.items()})

    def _show(self, options: list[AgentOption], *, is_whole: bool = False) -> None:
        with self._guard:
            kept = [it for it in self.options if it.is_legacy or not (is_whole and options)]
            self.options = list({it.id: it for it in (*kept, *options)}.values())
            self._save(options=self.options)

    def _forget_choice(self, option_id: str) -> None:
        wanted = self._root.places.of(self._session_id, self._name).wanted
        self._save(wanted={key: it for key, it in wanted.items() if key != option_id})

    def _save(self, **values: object) -> None:
        with suppress(KxenError):  # The agent sends them again.
            if self.is_chosen:
                self._root.places.set(self._session_id, self._name, **values)
