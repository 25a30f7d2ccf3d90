"""This module reads the common options for the state root, the policy and the keys."""

import os
import stat
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from kxen_desktop.disk.durable import remove_file
from kxen_desktop.store.agent.definition import KEY_PROVIDERS, Policy
from kxen_desktop.store.agent.root import AgentRoot, agent_layout
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_read import parse_as, parse_record, validate_record
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.base.text import decode_text
from kxen_desktop.store.settings.credentials import KEY_VARIABLES, Accounts, ApiKey

T = TypeVar("T")


def read_file(root: AgentRoot, path: Path, parse: Callable[[str], T]) -> T:
    found = root.storage.load(path, lambda data: parse(decode_text(data)))
    if found is None:
        raise Invalid(f"There is no file {path}.")
    return found


def open_root(arguments: Namespace) -> AgentRoot:
    named = {"config.toml": arguments.config, "auth.json": arguments.auth_file}
    given = {name: path for name, path in named.items() if path}
    return AgentRoot(agent_layout(Layout.locate(os.environ), arguments.state_dir, given))


def policy_of(root: AgentRoot, arguments: Namespace) -> Policy:
    policy = Policy()
    if arguments.policy:
        parse = partial(parse_record, Policy)
        policy = read_file(root, arguments.policy, lambda text: parse(text.encode()))
    merged = {
        "allowShell": policy.allowShell or arguments.allow_shell,
        "allowMcp": policy.allowMcp or arguments.allow_mcp,
        "passEnv": sorted({*policy.passEnv, *arguments.pass_env}),
    }
    return validate_record(Policy, dict(policy) | merged)


def take_keys(root: AgentRoot, arguments: Namespace, policy: Policy) -> None:
    """Take the API keys.

    A command can read whatever this process can, so no key may lie about if commands are allowed.
    """
    credentials = root.settings.credentials
    names = {f"{it.upper()}_API_KEY": it for it in KEY_PROVIDERS} | KEY_VARIABLES
    in_variables = {
        provider: ApiKey(key=key)
        for name, provider in names.items()
        if (key := os.environ.get(name))
    }
    for path in filter(None, (arguments.config, arguments.auth_file)):
        if root.fs.stamp(path) is None:
            raise Invalid(f"There is no file {path}.")
    if not arguments.consume_auth_file:
        credentials.lent = dict(in_variables)
        if (policy.allowShell or policy.allowMcp) and credentials.read():
            raise Invalid(
                "A command or an MCP server could read your keys. Give them in a private copy "
                "with --auth-file and --consume-auth-file, and set no key variable."
            )
        return
    if arguments.auth_file is None or in_variables:
        raise Invalid("--consume-auth-file needs --auth-file, and no key variable may be set.")
    _check_private(root, path := arguments.auth_file)
    credentials.lent = read_file(
        root, path, lambda it: parse_as(TypeAdapter(Accounts), it.encode())
    )
    remove_file(root.fs, path)


def _check_private(root: AgentRoot, path: Path) -> None:
    about = path.lstat()
    is_own = sys.platform == "win32" or (about.st_uid == os.getuid() and not about.st_mode & 0o077)
    if not (stat.S_ISREG(about.st_mode) and about.st_nlink == 1 and is_own):
        raise Invalid(f"{path} must be a regular file of your own, with one link and mode 0600.")
    if root.fs.resolve(path) == root.fs.resolve(Layout.locate(os.environ) / "auth.json"):
        raise Invalid("That is the app's own auth.json, which would be deleted. Give a copy.")
