"""The table in `resources/language-servers.toml` says which server checks which files."""

import shutil
import tomllib
from dataclasses import field, replace
from functools import cache
from pathlib import Path
from typing import Any

from kxen_desktop.assets import resource
from kxen_desktop.frozen import frozen


@frozen
class ServerKind:
    command: list[str]
    languages: dict[str, str]
    options: dict[str, Any] = field(default_factory=dict)
    asks_tsserver: bool = False

    @property
    def name(self) -> str:
        return Path(self.command[0]).stem.removesuffix("-langserver")


def installed_for(path: Path) -> ServerKind | None:
    for kind in _kinds():
        program = shutil.which(kind.command[0]) if path.suffix in kind.languages else None
        # A relative find is in the current folder, where a model may have written it.
        if program and Path(program).is_absolute():
            return replace(kind, command=[program, *kind.command[1:]])
    return None


@cache
def _kinds() -> list[ServerKind]:
    table = tomllib.loads(resource("language-servers.toml").read_text("utf-8"))
    return [ServerKind(**it) for it in table["server"]]
