"""This module runs the server on standard input and output, until the editor goes."""

import asyncio
import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import cast

from acp import Agent, run_agent

from kxen_desktop.cancel import CancelToken
from kxen_desktop.cli.acp.agent import ServedAgent
from kxen_desktop.cli.command import DONE, FAILED, stopped_by_signals, warn
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.log.masking import MASK
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.secrets import secrets_of

_THREADS = 1024  # Each turn holds one, so a request must never wait for a free one.


def serve() -> int:
    try:
        user = DataRoot(Layout.locate(os.environ))
        _check_streams()
    except KxenError as error:
        warn(error, "kxen-agent")
        return FAILED
    MASK.saved = partial(secrets_of, user)
    _keep_output_from_children()
    with stopped_by_signals() as stop:
        asyncio.run(_serve(user, stop))
    return DONE


async def _serve(user: DataRoot, stop: CancelToken) -> None:
    loop = asyncio.get_running_loop()
    loop.set_default_executor(ThreadPoolExecutor(_THREADS, "acp"))
    agent = ServedAgent(user)
    # The SDK answers "method not found" for the parts of the protocol that the agent leaves out.
    listening = asyncio.create_task(run_agent(cast(Agent, agent)))

    def stop_listening() -> None:
        loop.call_soon_threadsafe(listening.cancel)

    try:
        with stop.interrupting(stop_listening), suppress(asyncio.CancelledError, ConnectionError):
            if stop.cancelled:
                stop_listening()
            await listening
    finally:
        await agent.close_all()


def _check_streams() -> None:
    """Refuse a file or a device, on which the event loop would wait for ever."""
    for stream in (sys.stdin, sys.stdout) if sys.platform != "win32" else ():
        mode = os.fstat(stream.fileno()).st_mode if stream else 0
        if not (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) or (stream and stream.isatty())):
            raise Invalid("`acp` is for an editor to start, with pipes for its input and output.")


def _keep_output_from_children() -> None:
    """Send what a child process or a C library prints to the error output, not to the editor."""
    usual = sys.stdout.fileno()
    sys.stdout = os.fdopen(os.dup(usual), "w", encoding="utf-8")
    os.dup2(sys.stderr.fileno(), usual)
