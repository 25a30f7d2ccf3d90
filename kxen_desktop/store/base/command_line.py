"""This module splits a typed command as a shell would."""

import re
import shlex
import sys
from itertools import takewhile

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid


def split_command(line: str) -> tuple[dict[str, str], list[str]]:
    """Return the variables that the line begins with, and the words after them."""
    try:
        words = shlex.split(line.replace("\\", "\\\\") if sys.platform == "win32" else line)
    except ValueError:
        raise Invalid(tr("The command has a quote that is not closed.")) from None
    variables = list(takewhile(re.compile(r"\w+=").match, words))
    return dict(it.split("=", 1) for it in variables), words[len(variables) :]
