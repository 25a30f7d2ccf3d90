"""Commands and MCP servers get the user's environment without its secrets."""

import os
import re
from collections.abc import Iterator

from kxen_desktop.store.base.secret_values import is_secret_variable, passwords_in
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.settings.credentials import redact

# Without these no build could download anything, so their passwords are only hidden from output.
_ROUTES = re.compile(r"(?:https?|all)_proxy|\w*(?:index_url|registry|goproxy)", re.IGNORECASE)
_SHORTEST_HIDDEN = 12  # A shorter value, such as `postgres`, is also an ordinary word.


def environment_without_keys(root: DataRoot) -> dict[str, str]:
    everything = "\0".join((variables := os.environ.copy()).values())
    has_saved_key = root.settings.credentials.redact(everything) != everything
    hide = root.settings.credentials.redact if has_saved_key else str
    passed = root.passed_to_tools()
    return root.for_tools(
        {
            name: value
            for name, value in variables.items()
            if name.upper() in passed
            or _ROUTES.fullmatch(name)
            or not (is_secret_variable(name, value) or hide(value) != value)
        }
    )


def without_secrets(root: DataRoot, text: str) -> str:
    """Hide the saved keys and the environment's secrets, however a tool came by them."""
    return redact(root.settings.credentials.redact(text), _secrets_in_environment(root))


def _secrets_in_environment(root: DataRoot) -> Iterator[str]:
    passed = root.passed_to_tools()
    for name, value in os.environ.items():
        if name.upper() in passed:
            continue
        if _ROUTES.fullmatch(name):
            yield from passwords_in(value)
        elif len(value) >= _SHORTEST_HIDDEN and is_secret_variable(name, value):
            yield value
