"""This module implements `kxenctl provider`."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import asdict
from getpass import getpass
from typing import get_args

from kxen_desktop.cli.command import (
    DONE,
    FAILED,
    Command,
    json_text,
    say,
    stopped_by_signals,
    warn,
)
from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.models.connect import Connection, RiskyEndpoint
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.settings.config import CHAT_ROLE, LARGEST_CONTEXT, WireProtocol
from kxen_desktop.store.settings.endpoints import kxens_objection

_LONGEST_KEY = 64_000


def add(root: DataRoot, arguments: Namespace) -> int:
    connection = Connection(
        None,
        arguments.model,
        _key(),
        name=arguments.name,
        base_url=arguments.base_url,
        protocol=arguments.protocol,
        changes_saved=True,
        risk_accepted=True,
        workspace=arguments.workspace_id,
        context_window=arguments.context_window,
    )
    connector = Engine(root).connector
    model = connector.save(connection, {}, as_default=False)
    if arguments.use:
        root.settings.use_for_every_role(model)
    if kxens_objection(address := connector.address_of(model)):
        warn(RiskyEndpoint(address))
    if arguments.json:
        print(json_text(model))
    else:
        say(f"Saved {model.model} as {model.provider}." + " Every role uses it." * arguments.use)
    return DONE


def check(root: DataRoot, arguments: Namespace) -> int:
    if (role := root.settings.config().roles.get(arguments.role)) is None:
        raise ModelError(Problem.NO_MODEL, f"The role {arguments.role} has no model.")
    with stopped_by_signals() as cancel:
        verdict = Engine(root).connector.test_saved(role.ref, cancel)
    if arguments.json:
        print(json_text({"model": role.ref} | asdict(verdict)))
    elif not verdict.shortcomings:
        say(f"{role.model} called a tool and used its result.")
    for it in verdict.shortcomings:
        warn(f"{role.model}: {it.what} {it.remedy}")
    return FAILED if verdict.shortcomings else DONE


def _key() -> str:
    if sys.stdin is None:
        return ""
    if sys.stdin.isatty():
        return getpass("API key (Enter for none): ")
    return sys.stdin.buffer.read(_LONGEST_KEY).decode("utf-8-sig", errors="replace")


def _tokens(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= LARGEST_CONTEXT):
        raise ArgumentTypeError(f"must be a number of tokens from 1 to {LARGEST_CONTEXT}")
    return int(text)


def _add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="your name for the server")
    parser.add_argument("--protocol", required=True, choices=get_args(WireProtocol))
    parser.add_argument("--base-url", required=True, metavar="URL")
    parser.add_argument("--model", required=True, metavar="M")
    parser.add_argument("--context-window", type=_tokens, metavar="N", help="its size in tokens")
    parser.add_argument("--workspace-id", default="", metavar="ID", help="for an Anthropic key")
    parser.add_argument("--use", action="store_true", help="make it the model of every role")


COMMANDS = (
    Command(
        "provider add",
        "save a model server; its key comes on standard input",
        add,
        _add_arguments,
        writes=True,
    ),
    Command(
        "provider test",
        "have a role's model call a tool, which costs a few thousand tokens",
        check,
        lambda parser: parser.add_argument("--role", default=CHAT_ROLE),
        writes=True,
    ),
)
