from concurrent.futures import ThreadPoolExecutor

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.store.sessions.endings import split_ending
from kxen_desktop.store.sessions.prompt import Prompt
from tests.support.data import connect


@pytest.fixture
def connected(root, server, protocol):
    connect(root, server.url, protocol)


@pytest.fixture
def send(engine, session):
    """Run one turn, and return how it ended."""

    def run(text="question"):
        return split_ending(engine.chat.send(session, Prompt(text), CancelToken()).execute())[1]

    return run


@pytest.fixture
def send_and_stop(engine, session):
    """Start a turn, press Stop once `moment` is set, and return how the turn ended."""

    def run(moment, text="question"):
        cancel = CancelToken()
        with ThreadPoolExecutor() as pool:
            ending = pool.submit(engine.chat.send(session, Prompt(text), cancel).execute)
            assert moment.wait(60)
            cancel.cancel()
            return split_ending(ending.result(30))[1]

    return run
