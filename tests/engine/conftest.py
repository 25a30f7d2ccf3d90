from collections import UserList
from concurrent.futures import ThreadPoolExecutor

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.store.sessions.endings import split_ending
from kxen_desktop.store.sessions.prompt import Prompt
from tests.support.data import calls, connect, needs_git, say
from tests.support.model_server import Finish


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


@pytest.fixture
def answers(engine):
    """The user's answer to each approval in turn, then yes. `asked` holds the questions."""
    given = UserList()
    given.asked = []

    def approve(pending, cancel):
        given.asked.append(pending.question)
        answer = given.pop(0) if given else Decision("allow")
        return answer() if callable(answer) else answer

    engine.approvals.approver = approve
    yield given
    engine.commands.stop_all()


@pytest.fixture
def use(root, server, session, send, answers):
    """Have the model make these calls in one round, and return their outputs."""
    connect(root, server.url)

    def run(*steps):
        server.script(*steps, Finish())
        assert send().answered
        outputs = [call.output for call in calls(root, session)[-len(steps) :]]
        return outputs if len(steps) > 1 else outputs[0]

    return run


@pytest.fixture
def shadow(root, session):
    needs_git()
    return root.checkpoints.of(root.sessions.meta(session).directory)


@pytest.fixture
def turn(root, session, shadow):
    """A prompt with its checkpoint, and a reply. Returns the prompt's id."""

    def take(text="prompt", session=session):
        prompt = say(root, session, text).id
        watch = root.checkpoints.watch(root.sessions.meta(session).directory)
        watch.checkpoint(lambda: shadow.checkpoint(prompt, 0, CancelToken()))
        say(root, session, "reply", "assistant")
        return prompt

    return take


@pytest.fixture
def rewind(root, engine, session):
    def run(prompt=None):
        prompt = prompt or next(root.sessions.messages(session)).id
        return engine.files.rewind(session, None, engine.files.preview(session, prompt).files)

    return run
