"""This module knows the common agents: how each is found and installed, and how it differs."""

import os
import re
import shlex
import shutil
import tomllib
from functools import cache
from pathlib import Path

import platformdirs
from pydantic import Field

from kxen_desktop.assets import resource
from kxen_desktop.store.base.records import Record


class KnownAgent(Record):
    """The fields of a KnownAgent are explained in `resources/agents.toml`."""

    name: str = ""
    program: str = ""
    adapts: str = ""
    arguments: list[str] = Field(default_factory=list)
    package: str = ""
    reports_as: str = ""
    variables: str = ""
    node: int = 20
    env: dict[str, str] = Field(default_factory=dict)
    mode_notice: str = ""
    stops_its_commands: bool = False
    unlisted_commands: list[str] = Field(default_factory=list)
    drops_unknown_commands: bool = False
    cost_restarts_before: list[int] = Field(default_factory=list)
    counts_in_part: bool = False
    counts_thinking_apart: bool = False
    uncounted_work: str = ""

    def cost_restarts_in(self, version: str) -> bool:
        return [int(it) for it in re.findall(r"\d{1,9}", version)] < self.cost_restarts_before

    def installed_command(self) -> str | None:
        """Return the command that starts it, preferring the user's own copy to ours."""
        if shutil.which(self.program):
            return shlex.join([self.program, *self.arguments])
        ours = shutil.which(self.program, path=install_folder() / "node_modules/.bin")
        return ours and shlex.join([Path(ours).as_posix(), *self.arguments])


@cache
def known_agents() -> list[KnownAgent]:
    table = tomllib.loads(resource("agents.toml").read_text("utf-8"))
    return [KnownAgent(**it) for it in table["agent"]]


def install_folder() -> Path:
    return platformdirs.user_data_path("kxen-desktop", appauthor=False) / "agents"


def known_by_greeting(name: str) -> KnownAgent:
    """Return an agent's peculiarities. One that is not known is taken at the protocol's word."""
    return next((it for it in known_agents() if name.endswith(it.reports_as)), KnownAgent())


def own_variables(words: list[str]) -> dict[str, str]:
    """Return the variables that belong to the agent which these words start. The user's win."""
    parts = {part for word in words for part in re.split(r"[/\\@]|\.(?:cmd|exe)$", word)}
    agents = [it for it in known_agents() if parts & {it.program, it.package.rpartition("/")[2]}]
    ours = {name: value for it in agents for name, value in it.env.items()}
    return ours | {
        name: value
        for name, value in os.environ.items()
        if any(re.fullmatch(it.variables, name) for it in agents)
    }
