"""This module installs a known agent with npm, into a folder of the app's own."""

import re
import shutil
import subprocess
import threading

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.children import children
from kxen_desktop.disk.errors import describe
from kxen_desktop.engine.hosting.known import KnownAgent, install_folder
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.root import DataRoot
from kxen_desktop.tools.environment import environment_without_keys, without_secrets
from kxen_desktop.tools.processes import as_plain_output

_ONE_AT_A_TIME = threading.Lock()  # They share the folder.
_SHOWN_CHARACTERS = 800


def install(root: DataRoot, agent: KnownAgent, cancel: CancelToken) -> str:
    """Install or update the agent, and return the command that starts it. This blocks."""
    node, npm = shutil.which("node"), shutil.which("npm")
    version = re.search(r"\d+", _run(root, [node, "--version"], cancel)) if node else None
    if not (npm and version and int(version[0]) >= agent.node):
        raise Invalid(
            tr(
                "{name} needs Node.js {version} or later, with npm. Install that first.",
                name=agent.name,
                version=agent.node,
            )
        )
    quietly = "--no-fund", "--no-audit", "--loglevel=error"
    with _ONE_AT_A_TIME:
        where = "--prefix", str(install_folder())
        _run(root, [npm, "install", *quietly, *where, f"{agent.package}@latest"], cancel)
    if (command := agent.installed_command()) is None:
        raise Invalid(tr("The program {name} was not found.", name=agent.program))
    return command


def _run(root: DataRoot, command: list[str], cancel: CancelToken) -> str:
    cancel.check()
    try:
        install_folder().mkdir(parents=True, exist_ok=True)
        process = children.start(
            command,
            environment_without_keys(root),
            cwd=install_folder(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    except OSError as error:
        raise Invalid(
            tr("{name} could not be started: {cause}", name=command[0], cause=describe(error))
        ) from error
    with cancel.interrupting(process.terminate):
        said = without_secrets(root, as_plain_output(process.communicate()[0])).strip()
    children.release(process)
    cancel.check()
    if process.returncode:
        raise Invalid(f"{tr('The installation failed.')}\n{said[-_SHOWN_CHARACTERS:]}")
    return said
