"""This module keeps each session's place with its agent in `sessions/<id>/desktop/hosted.json`.

The conversation itself is in the session's log, so losing this file costs only a new start.
"""

from contextlib import suppress

from pydantic import Field, StrictBool

from kxen_desktop.disk.durable import sweep_temp_files
from kxen_desktop.language import marked
from kxen_desktop.store.base.record_log import RecordLog
from kxen_desktop.store.base.records import OmitEmpty, OmitNone, OwnRecord, Record, UInt
from kxen_desktop.store.base.session_files import SessionFiles
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.sessions.store import Sessions

MODE, MODEL = "mode", "model"  # These are the protocol's categories.


class OptionChoice(Record):
    value: str
    name: str
    about: OmitEmpty[str] = ""


class AgentOption(Record):
    """An AgentOption is one of the agent's own settings for a session, such as its mode."""

    id: str
    name: str
    category: OmitEmpty[str] = ""
    current: str
    choices: list[OptionChoice]
    is_legacy: OmitEmpty[StrictBool] = False  # It has a request of its own.

    @property
    def chosen(self) -> OptionChoice:
        unlisted = OptionChoice(value=self.current, name=self.current)
        return next((it for it in self.choices if it.value == self.current), unlisted)


class AgentCommand(Record):
    name: str
    about: OmitEmpty[str] = ""
    hint: OmitEmpty[str] = ""


class Place(OwnRecord):
    agent: str = ""
    agent_session: OmitEmpty[str] = ""  # It is set once the agent has been sent a message.
    directory: OmitEmpty[str] = ""
    knows_upto: OmitNone[str] = None  # The agent has seen the log as far as this message.
    told_at: UInt = 0  # When it was last sent a message.
    awaits_answer: StrictBool = False  # After a turn, this means that the agent was cut off.
    is_spoiled: StrictBool = False  # Being cut off has left its own session unusable.
    dollars: float = Field(0, ge=0)  # The agent's own running total.
    dollars_at_start: float = Field(0, ge=0)  # The total from which its last process went on.
    context_used: UInt = 0
    context_size: UInt = 0
    wanted: dict[str, str] = Field(default_factory=dict)  # The user's choices, by option.
    options: list[AgentOption] = Field(default_factory=list)
    commands: list[AgentCommand] = Field(default_factory=list)

    def option(self, category: str) -> AgentOption | None:
        return next((it for it in self.options if it.category == category), None)


class HostedSession(OwnRecord):
    id: str  # The agent's own.


class Places(SessionFiles[Place]):
    file_name = "hosted.json"
    cost_of_setting_aside = marked("The agent starts anew from the saved conversation.")

    def __init__(self, storage: Storage, sessions: Sessions) -> None:
        super().__init__(storage, sessions, Place())
        path = storage.layout.desktop / "hosted-sessions.jsonl"
        self._ever_hosted = RecordLog(storage, path, HostedSession, "id")

    def of(self, session_id: str, agent: str) -> Place:
        """Return the session's place with that agent, which is empty if it was with another."""
        place = self.file(session_id).read()
        return place if place.agent == agent else Place(agent=agent)

    def set(self, session_id: str, agent: str, **values: object) -> None:
        def change(before: Place) -> Place:
            own = before if before.agent == agent else Place(agent=agent)
            return own.model_copy(update=values)

        self.change(session_id, change)

    def note_hosted(self, agent_session: str) -> None:
        """Remember for good that the agent's own copy of this session is already here."""
        self._ever_hosted.add_once(HostedSession(id=agent_session))

    def ever_hosted(self) -> frozenset[str]:
        with suppress(OSError):
            return frozenset(it.id for it in self._ever_hosted.all())
        return frozenset()

    def recover(self) -> None:
        log = self._ever_hosted.path
        sweep_temp_files(self._storage.fs, log.parent, of=log.name)
