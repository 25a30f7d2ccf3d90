import os
import sys

import pytest
from hypothesis import settings

from kxen_desktop.engine.core import Engine
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from tests.support.data import copy_sample
from tests.support.faulty_fs import FaultyFS
from tests.support.hosted_agent import ScriptedAgent
from tests.support.markers import markers_of
from tests.support.model_server import ModelServer
from tests.support.processes import path_with_checkout

# Set KXEN_TEST_PLATFORM to xcb, cocoa or windows to watch the tests in real windows.
os.environ["QT_QPA_PLATFORM"] = os.environ.get("KXEN_TEST_PLATFORM", "offscreen")
if sys.platform == "win32":  # Offscreen, Qt would have no font there.
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%WINDIR%\Fonts"))
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


def pytest_itemcollected(item):
    for marker in markers_of(item.nodeid):
        item.add_marker(marker)


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, tmp_path_factory, monkeypatch):
    """No test can reach the user's data, log, trash or proxy."""
    home = tmp_path / "home"
    home.mkdir()
    for name in list(os.environ):
        if name.startswith(("KXEN_", "CLAUDE_", "CODEX_")) or name.lower().endswith(
            ("_proxy", "_api_key")
        ):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("XDG_CACHE_HOME", cache := str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", cache)
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "share"))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path_factory.mktemp("run")))
    monkeypatch.setenv("KXEN_DATA_DIR", str(tmp_path / "root"))
    monkeypatch.setenv("KXEN_LOG_DIR", str(tmp_path_factory.mktemp("log") / "kxen"))
    monkeypatch.setenv("PATH", path_with_checkout())
    # It reads the environment once, on import.
    for name in [name for name in sys.modules if name.startswith("send2trash")]:
        monkeypatch.delitem(sys.modules, name)
    return home


@pytest.fixture
def trash(scratch_home):
    """The system trash. Only on Linux can it be moved out of the user's own."""
    if sys.platform != "linux":
        pytest.skip("it would fill the user's real trash")
    return scratch_home / "share" / "Trash" / "files"


@pytest.fixture
def data_dir(tmp_path):
    return tmp_path / "root"


@pytest.fixture
def workspace(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    return folder


@pytest.fixture
def fs():
    return FaultyFS()


@pytest.fixture
def root(data_dir, fs):
    with DataRoot(Layout(data_dir), fs) as opened:
        yield opened


@pytest.fixture
def restart(root, data_dir):
    """Call it for what the next start makes of the root."""
    opened = [root]

    def start_again():
        opened[-1].close()
        opened.append(DataRoot(Layout(data_dir)).__enter__())
        return opened[-1]

    yield start_again
    opened[-1].close()


@pytest.fixture
def stored(data_dir):
    """A second view of the root that only reads, as another process would."""
    return DataRoot(Layout(data_dir))


@pytest.fixture
def kxen_data(data_dir):
    return copy_sample("kxen-root", data_dir)


@pytest.fixture
def engine(root):
    made = Engine(root)
    yield made
    made.close()


@pytest.fixture
def session(engine, workspace):
    return engine.chat.new_session(workspace).id


@pytest.fixture
def guest(tmp_path):
    """Another agent, which is not added yet."""
    return ScriptedAgent(tmp_path / "guest")


@pytest.fixture
def hosted(root, engine, session, guest):
    """The same, answering `session` in a trusted workspace."""
    root.hosted_agents.add("Guest", guest.command, {})
    root.settings.trust.add(root.sessions.meta(session).directory)
    engine.edits.hosting.choose_agent(session, "Guest")
    return guest


@pytest.fixture
def server():
    running = ModelServer()
    yield running
    running.close()


@pytest.fixture(params=["openai", "openai-responses", "anthropic"])
def protocol(request):
    return request.param
