import json
import logging
import subprocess
import sys
import threading

import pytest
from filelock import FileLock

from kxen_desktop.cancel import CancelToken
from kxen_desktop.log import files
from kxen_desktop.log.files import log_path, logged_lines
from kxen_desktop.log.writer import flush_log, keeping_log
from kxen_desktop.providers.client import list_models
from kxen_desktop.providers.request import Endpoint
from kxen_desktop.store.settings.own import Network
from tests.support.data import KEY, connect, files_in
from tests.support.model_server import Finish
from tests.support.processes import kxenctl

log = logging.getLogger("kxen_desktop.test")
WRITER = """
import logging, sys
from kxen_desktop.log import files, writer
files.MOST_BYTES = 30_000
with writer.keeping_log("test"):
    for number in range(300):
        logging.getLogger("kxen_desktop.test").warning("line %s.%d", sys.argv[1], number)
"""


def written():
    return log_path().read_text("utf-8")


def test_a_call_is_logged_without_its_text(root, session, server):
    connect(root, server.url)
    root.close()
    server.script("CONFIDENTIAL reply", Finish())
    kxenctl("session", "send", session, "--text", "CONFIDENTIAL question")
    server.close()
    kxenctl("session", "send", session, "--text", "CONFIDENTIAL again", status=1)
    wanted = ("Started kxenctl", f"for {session} answered after", "failed (NOT_RUNNING)", "with 1")
    assert [it for it in wanted if it not in written()] == []
    assert [it for it in ("CONFIDENTIAL", KEY) if it in written()] == []


def test_debug_adds_requests_and_replies_without_secrets(root, session, server, monkeypatch):
    connect(root, server.url)
    root.mcp.add({"a": {"url": "https://a.example", "headers": {"X-Token": "mcp-secret-1"}}})
    root.settings.network.set(proxy_url="http://me:proxy%40word@proxy.example")
    root.close()
    monkeypatch.setenv("GROQ_API_KEY", "lent-key-1")
    secrets = (KEY, "mcp-secret-1", "proxy@word", "lent-key-1")
    server.script(f"the reply {KEY}", Finish())
    kxenctl("--debug", "session", "send", session, "--text", f"the question {' '.join(secrets)}")
    assert "the question" + " [key hidden]" * 4 in written()
    assert "the reply [key hidden]" in written()
    assert [it for it in secrets if it in written()] == []
    assert "the question" not in kxenctl("doctor").stdout


def test_what_was_only_typed_is_masked(server):
    network = Network(proxy_url="http://me:typed-word@proxy.example")
    endpoint = Endpoint("a", "openai", server.url, 'typed"key', {"code": "abc"}, network)
    with keeping_log("test", debug=True):
        list_models(endpoint, CancelToken())
        log.debug(json.dumps(['typed"key', "typed-word"]))
    assert "/models?code=[key hidden]\n" in written()
    assert "typed" not in written()


@pytest.mark.parametrize("debug", [False, True])
def test_an_error_on_a_thread_is_logged_and_its_words_only_for_debugging(debug, capsys):
    def fault():
        raise ValueError("CONFIDENTIAL\n2026 ERROR CONFIDENTIAL")

    with keeping_log("test", debug=debug):
        (thread := threading.Thread(target=fault)).start()
        thread.join()
    errors = "\n".join(logged_lines("ERROR"))
    assert [it in errors for it in ("ValueError", "in fault", "CONFID")] == [True, True, False]
    assert ("CONFIDENTIAL" in written()) == debug
    assert str(log_path()) in capsys.readouterr().err


def test_a_command_that_only_reads_logs_findings_outside_the_root(root, data_dir):
    root.settings.config_file.path.write_text("[roles")
    before = files_in(data_dir)
    kxenctl("recovery", "list", "--debug")
    assert "damaged config.toml" in written()
    assert files_in(data_dir) == before


def test_debug_does_not_change_what_is_searched_for(root):
    assert kxenctl("--debug", "search", "--force", "--json").stdout.strip() == "[]"


def test_processes_share_and_rotate_the_log_without_losing_a_line():
    processes = [subprocess.Popen([sys.executable, "-c", WRITER, it]) for it in "abc"]
    assert [it.wait() for it in processes] == [0, 0, 0]
    texts = [it.read_text() for it in log_path().parent.glob("kxen.log*")]
    lines = [it.split()[-1] for text in texts for it in text.splitlines() if "WARNING" in it]
    assert len(texts) > 1
    assert sorted(lines) == sorted(f"{it}.{number}" for it in "abc" for number in range(300))


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes")
def test_the_log_is_private_and_bounded(monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 100)
    with keeping_log("test"):
        for _ in range(20):
            log.info("x" * 100)
    folder = log_path().parent
    assert folder.stat().st_mode & 0o777 == 0o700
    assert [it.stat().st_mode & 0o777 for it in folder.glob("kxen.log*")] == [0o600] * 5


def test_logging_does_not_wait_for_the_file():
    with keeping_log("test"):
        assert flush_log()
        with FileLock(log_path().with_suffix(".lock")):
            log.info("held up")
            assert "held up" not in written()
    assert "held up" in written()


def test_a_log_that_cannot_be_written_stops_nothing(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("KXEN_LOG_DIR", str(tmp_path / "file"))
    assert kxenctl("session", "list").stderr == ""
    with keeping_log("test"):
        assert not flush_log()
