from collections import UserList

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.sessions.seen import FilesRead
from kxen_desktop.tools.interface import ToolContext
from kxen_desktop.tools.processes import ShellCommands
from kxen_desktop.tools.toolbox import TOOLS
from kxen_desktop.tools.workspace import Workspace


def text_of(result):
    """Every result of `Step.run` is read here."""
    return result if isinstance(result, str) else result.text


@pytest.fixture
def answers():
    """Each question gets the next of these (True, False, or a function for either), then yes."""
    given = UserList()
    given.asked = []
    return given


@pytest.fixture
def context(root, workspace, answers):
    def require(question):
        answers.asked.append(question)
        answer = answers.pop(0) if answers else True
        if not (answer() if callable(answer) else answer):
            raise Invalid("The user denied this.")

    session = root.sessions.create(root.workspaces.canonical(workspace))
    commands = ShellCommands(root)
    yield ToolContext(
        root=root,
        session_id=session.id,
        workspace=Workspace(root, session.directory),
        commands=commands,
        cancel=CancelToken(),
        require=require,
        show_output=lambda text: None,
        seen=FilesRead(),
        keep_approval=lambda message: None,
    )
    commands.stop_all()


@pytest.fixture
def call(context):
    """Call a tool by its name, ask its question, and return the text of its result."""

    def run(name, /, **arguments):
        (tool,) = [it for it in TOOLS if it.name == name]
        step = tool.prepare(tool.parse(arguments), context)
        if step.question:
            context.require(step.question)
        return text_of(step.run())

    return run


@pytest.fixture
def refusal(call):
    """Make a call that must be refused, and return the reason that the model would be told."""

    def run(name, /, **arguments):
        with pytest.raises(KxenError) as refused:
            call(name, **arguments)
        return str(refused.value)

    return run
