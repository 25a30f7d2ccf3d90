"""This module refuses a misspelt role, which would go to the session's own, dearer model."""

import re

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.settings.config import CHAT_ROLE, WORKING_ROLES, Config

_TEXT = "|".join(rf"{it}(?:[^{it}\\]|\\.)*+{it}" for it in "\"'`")
_ROLE = r"""["'](\w+)["']"""
_WRITTEN = re.compile(
    rf"(?<![\w.$])agent\(\s*(?:{_ROLE}\s*,\s*(?=[\"'`])"
    rf"|(?:{_TEXT}|[\w.]+)\s*,\s*\{{\s*(?:role|agentType)\s*:\s*{_ROLE}\s*[,}}])"
    rf"|//[^\n]*|/\*.*?\*/|{_TEXT}",  # Comments and strings are passed over.
    re.DOTALL,
)


def roles_written_in(script: str) -> list[str]:
    """Return the roles that plain calls of `agent` spell out. Others show only when it runs."""
    return [role for it in _WRITTEN.finditer(script) if (role := it[1] or it[2])]


def check_roles(asked: list[str], config: Config) -> None:
    known = dict.fromkeys([*WORKING_ROLES, CHAT_ROLE, *config.roles])
    if wrong := next((it for it in asked if it and it not in known), None):
        raise Invalid(
            tr(
                "There is no role “{role}”. The roles are: {roles}.",
                role=wrong[:64],
                roles=", ".join(known),
            )
        )
