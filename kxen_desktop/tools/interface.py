"""This module defines what a tool is.

A tool first says what a call would do, and acts only once that is allowed.
"""

from collections.abc import Callable
from dataclasses import field
from enum import Enum, auto
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from kxen_desktop.cancel import CancelToken
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_read import validate_record
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.records import Message
from kxen_desktop.store.sessions.results import UNCONFINED, WRITES_ONLY, CallResult
from kxen_desktop.store.sessions.seen import FilesRead
from kxen_desktop.tools.workspace import Workspace

if TYPE_CHECKING:
    from kxen_desktop.tools.lsp.servers import LanguageServers
    from kxen_desktop.tools.processes import ShellCommands


class Arguments(BaseModel):
    model_config = ConfigDict(defer_build=True)


A = TypeVar("A", bound=Arguments)

MOST_OUTPUT = 30_000  # Characters.


class Denied(Invalid):
    """This error means that the user, or a policy of theirs, does not allow the call."""


class Effect(Enum):
    NONE = auto()
    READ_SECRET = auto()
    EDIT = auto()
    COMMAND = auto()
    FETCH = auto()
    SERVER_CALL = auto()
    SERVER_START = auto()
    AGENT_CALL = auto()  # A hosted agent's call that is no command and no edit.
    GO_ON = auto()  # These two are no calls, and only a person can answer them.
    CHOICE = auto()


@frozen
class Sandboxing:
    """This record says how a command would be confined, and what it asks for beyond that."""

    mechanism: str = ""  # Empty if it would not be confined.
    network: bool = False
    folder: str = ""
    outside: bool = False
    beyond_rewind: str = ""  # It can change these files, which are too large to copy.
    is_weak: bool = False  # It is confined too loosely to run unasked.
    is_writes_only: bool = False  # It can read secrets and reach the network.
    missing: str = ""  # Why there is no sandbox.
    is_off: bool = False  # By the user's choice.

    @property
    def asks_for_more(self) -> bool:
        return bool(self.network or self.folder or self.outside)

    @property
    def label(self) -> str:
        """The label is kept with the call, and with a rule that allows the same again."""
        more = ["network"] * self.network + [f"folder {self.folder}"] * bool(self.folder)
        mechanism = self.mechanism + WRITES_ONLY * self.is_writes_only
        return " + ".join([mechanism or UNCONFINED, *more])


@frozen
class Question:
    effect: Effect
    subject: str  # The exact command, or the tool and its file or host. Rules match this.
    where: str  # A folder, or a whole address.
    diff: str = ""  # Or a call's arguments.
    asker: str = ""  # Who wants it, unless that is the session's own model.
    caution: str = ""  # Why a person must answer, whatever the mode and the rules say.
    choices: tuple[str, ...] = ()
    sandbox: Sandboxing | None = None  # Of a command.
    # A hosted agent's own answers beside yes and no. The one chosen is the decision's prefix.
    lasting: tuple[str, ...] | None = None


@frozen
class ToolContext:
    """A ToolContext says where a call takes place."""

    root: DataRoot
    session_id: str
    workspace: Workspace
    commands: "ShellCommands"
    cancel: CancelToken
    require: Callable[[Question], None]  # Raises unless it is allowed.
    show_output: Callable[[str], None]
    seen: FilesRead
    keep_approval: Callable[[Message], object]  # For a tool that makes calls of its own.
    most_output: int = MOST_OUTPUT  # It is less for a model with a small context.
    language_servers: "LanguageServers | None" = field(default=None, kw_only=True)


@frozen
class Step:
    run: Callable[[], CallResult | str]  # A bare text is the result of a call that worked.
    question: Question | None = None
    runs_alone: bool = False  # This call changes things, though others of its tool only read.
    sub_agent_id: str = ""  # The call's record leads to that sub-agent's steps.


@frozen
class Tool(Generic[A]):
    """A Tool's `prepare` changes nothing.

    A KxenError from it, or from `run`, is told to the model.
    """

    name: str
    description: str
    arguments: type[A]
    prepare: Callable[[A, ToolContext], Step]
    summary_field: str = ""
    effect: Effect = Effect.NONE
    # kxen's tools take these, and a model copies them from a conversation that kxen began.
    ignores: tuple[str, ...] = field(default=(), kw_only=True)
    only_reads: bool = field(default=False, kw_only=True)

    @property
    def may_overlap(self) -> bool:
        """Calls that only read or fetch run side by side."""
        return self.only_reads or self.effect is Effect.FETCH

    def parse(self, given: dict[str, Any]) -> A:
        """Refuse a misnamed argument. Models often write null for what they mean to leave out."""
        given = {key: it for key, it in given.items() if it is not None}
        names = [it.alias or name for name, it in self.arguments.model_fields.items()]
        if unknown := sorted(given.keys() - {*names, *self.ignores, "description"}):
            raise Invalid(
                f"There is no argument {unknown[0][:80]}, so nothing was done. "
                f"{self.name} takes {', '.join(names) or 'none'}."
            )
        return validate_record(self.arguments, given)

    def schema(self) -> dict[str, Any]:
        """Plain enough for every provider: no titles, references or unions."""
        return _schema_of(self.arguments)


@lru_cache(256)
def _schema_of(arguments: type[Arguments]) -> dict[str, Any]:
    whole = arguments.model_json_schema()
    return _plain(whole, whole.get("$defs", {}))


def bounded(text: str, most: int = MOST_OUTPUT) -> str:
    if len(text) <= most:
        return text
    gap = f"[… {len(text) - most:,} characters left out …]"
    return f"{text[: most // 3]}\n{gap}\n{text[most // 3 - most :]}"


def _plain(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in schema:
        return _plain(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        return _plain(
            schema["anyOf"][0] | {key: it for key, it in schema.items() if key != "anyOf"},
            definitions,
        )
    plain: dict[str, Any] = {
        key: schema[key] for key in ("type", "description", "enum", "required") if key in schema
    }
    if "items" in schema:
        plain["items"] = _plain(schema["items"], definitions)
    if "properties" in schema:
        plain["properties"] = {
            name: _plain(it, definitions) for name, it in schema["properties"].items()
        }
    return plain
