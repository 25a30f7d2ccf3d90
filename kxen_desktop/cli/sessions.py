"""This module implements `kxenctl session`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from typing import cast

from kxen_desktop.cli import hosting
from kxen_desktop.cli.client import run_once
from kxen_desktop.cli.command import (
    DONE,
    FAILED,
    Command,
    id_argument,
    json_text,
    local_time,
    say,
    stopped_by_signals,
    warn,
)
from kxen_desktop.cli.message_input import message_from, numbered_lines
from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.events import ReplyGrew
from kxen_desktop.engine.sessions.attachments import check_room
from kxen_desktop.engine.sessions.driver_events import TurnClosed
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.base.json_write import Fields
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.drafts import Attachment
from kxen_desktop.store.sessions.endings import Ending, Outcome, split_ending
from kxen_desktop.store.sessions.errors import IdCollision
from kxen_desktop.store.sessions.events import MessageAppended
from kxen_desktop.store.sessions.log import cursor_of
from kxen_desktop.store.sessions.prompt import Prompt
from kxen_desktop.store.sessions.records import (
    ApprovalPart,
    ImagePart,
    Message,
    SessionMeta,
    TextPart,
    ToolCallPart,
)
from kxen_desktop.store.sessions.titles import readable

ENDINGS = {
    Outcome.COMPACTED: "The conversation so far is summarised for the model.",
    Outcome.INTERRUPTED: "The reply was interrupted.",
    Outcome.POSSIBLY_INCOMPLETE: "The reply is possibly incomplete: the server did not end it.",
    Outcome.OUTPUT_LIMIT: "The reply stopped at the model's output limit.",
}

_MODES = {"chat": "chat", "plan": "plan", "ask": "ask", "accept-edits": "accept", "auto": "auto"}
_EMBEDDING_SECONDS = 5  # After the turn, so that what is being paid for is kept.


def list_sessions(root: DataRoot, arguments: Namespace) -> int:
    catalog = root.sessions.catalog()
    if arguments.json:
        print(json_text(catalog.sessions, Fields.AS_READ))
    else:
        for meta in catalog.sessions:
            folder = display_path(meta.directory)
            say(f"{meta.id}  {local_time(meta.updated_at)}  {_title(meta)}  ({folder})")
        if not catalog.sessions:
            say("No sessions.")
    for session_id, damage in catalog.damaged.items():
        warn(f"Session {session_id} is damaged. {damage}")
    return DONE


def show(root: DataRoot, arguments: Namespace) -> int:
    meta = root.sessions.meta(arguments.id)
    messages = root.sessions.messages(meta.id)
    if not arguments.json:
        say(f"{_title(meta)}\n{meta.id} in {display_path(meta.directory)}")
        for message in messages:
            say(f"\n{message.role} · {local_time(message.created_at)}")
            say("\n".join(_readable(message)))
        return DONE

    def printed() -> Iterator[Message]:
        for position, message in enumerate(messages):
            sys.stdout.write(("," if position else "") + json_text(message, Fields.AS_READ))
            yield message

    # One pass prints and hashes, so the cursor is that of these very messages.
    sys.stdout.write(f'{{"meta":{json_text(meta, Fields.AS_READ)},"messages":[')
    print(f'],"cursor":"{cursor_of(printed())}"}}')
    return DONE


def new(root: DataRoot, arguments: Namespace) -> int:
    if not arguments.workspace:
        raise Invalid("--workspace is empty. Give it a folder.")
    hosting.check_choice(root, arguments)
    if arguments.agent and arguments.mode:
        raise Invalid("An agent has its own modes. Choose one with --option mode=VALUE.")
    meta = Engine(root).chat.new_session(Path(arguments.workspace))
    if arguments.agent or meta.model:  # A script gets the built-in agent unless it names another.
        hosting.choose(root, meta.id, arguments)
        meta = root.sessions.meta(meta.id)
    if arguments.mode:
        root.options.set(meta.id, mode=_MODES[arguments.mode])
    print(json_text(meta) if arguments.json else meta.id)
    return DONE


def append(root: DataRoot, arguments: Namespace) -> int:
    root.sessions.check_writable(arguments.id)
    for number, line in numbered_lines(cast(BufferedReader, sys.stdin.buffer)):
        try:
            message = message_from(line, arguments.id, root.sessions)
            root.sessions.append(message)
        except (Invalid, IdCollision) as error:
            raise Invalid(f"Input line {number} was not saved: {error}") from None
        say(message.id)
    return DONE


def send(root: DataRoot, arguments: Namespace) -> int:

    def follow(change: Change) -> None:
        if isinstance(change, MessageAppended) and change.message.role == "system":
            warn(" ".join(_readable(change.message)))
        elif isinstance(change, MessageAppended) and not arguments.json:
            steps = [
                it for it in change.message.parts if isinstance(it, ToolCallPart | ApprovalPart)
            ]
            with suppress(OSError):
                for line in _readable(change.message.model_copy(update={"parts": steps})):
                    say(f"\n{line}")
        elif isinstance(change, ReplyGrew) and not arguments.json:
            with suppress(OSError):  # The reply is paid for, so it is still saved.
                say(change.text, end="")

    root.feed.subscribe(follow)
    engine = Engine(root)
    with stopped_by_signals() as cancel:
        try:
            prompt = _prompt(engine, arguments)
            message = run_once(
                engine,
                arguments.id,
                lambda driver: driver.submit(arguments.id, lambda: prompt),
                TurnClosed,
                cancel,
                yes=arguments.yes,
            ).message
        finally:
            if engine.crew.made and engine.crew.made.is_at_work():
                warn("The turn is over, so its teammates are stopped. They can be resumed.")
            engine.close(_EMBEDDING_SECONDS)
    print(json_text(message) if arguments.json else "", flush=True)
    ending = split_ending(message)[1]
    if ending.outcome is not Outcome.COMPLETE:
        warn(_ending_text(ending))
    for finding in root.usage.findings():
        warn(f"{finding.headline}. {finding.reason}")
    return DONE if ending.answered else FAILED


def _prompt(engine: Engine, arguments: Namespace) -> Prompt:
    directory, attached = engine.root.sessions.meta(arguments.id).directory, list[Attachment]()
    for path in dict.fromkeys(Path(it).absolute() for it in arguments.attach):
        # To name a file that holds secrets is to approve it.
        attachment = engine.attachments.reference(directory, path, approved=True)
        check_room(attached, attachment)
        attached.append(attachment)
        if attachment.content and attachment.name != path.name:
            warn(f"Only part of {path.name} fits in a message.")
    return engine.attachments.prompt(arguments.id, arguments.text, attached)


def _title(meta: SessionMeta) -> str:
    return readable(meta.title)


def _ending_text(ending: Ending) -> str:
    return ENDINGS.get(ending.outcome, ending.error)


def _readable(message: Message) -> Iterator[str]:
    parts, ending = split_ending(message)
    for part in parts:
        if isinstance(part, TextPart):
            yield part.text
        elif isinstance(part, ToolCallPart):
            yield f"[tool {part.name}: {json_text(part.input)}]"
        elif isinstance(part, ApprovalPart):
            yield f"[approval {part.decision}: {part.command}]"
        elif isinstance(part, ImagePart):
            yield f"[image {part.media_type}]"
    if ending.outcome is not Outcome.COMPLETE:
        yield f"[{_ending_text(ending)}]"


def _new_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--workspace", metavar="DIR", required=True, help="the project's folder")
    parser.add_argument("--mode", choices=_MODES, help="what the model may do without asking")
    hosting.choice_arguments(parser)


def _send_arguments(parser: ArgumentParser) -> None:
    id_argument(parser)
    parser.add_argument("--text", required=True, help="the message")
    parser.add_argument(
        "--attach",
        metavar="FILE",
        action="append",
        default=[],
        help="a text file, image, PDF or folder to send with it; may be repeated",
    )
    parser.add_argument("--yes", action="store_true", help="approve what would be asked")


COMMANDS = (
    Command("session list", "list the sessions, newest first", list_sessions),
    Command("session show", "print a session; fails if any of it is damaged", show, id_argument),
    Command("session new", "start a session", new, _new_arguments, writes=True),
    Command(
        "session append",
        'save messages from JSON lines {"role", "parts"} on stdin, printing each id once durable',
        append,
        id_argument,
        writes=True,
    ),
    Command("session send", "run one turn with the model", send, _send_arguments, writes=True),
)
