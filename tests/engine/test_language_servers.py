import json

import pytest

from kxen_desktop.tools.lsp import servers
from tests.support.language_server import install
from tests.support.model_server import Call
from tests.support.processes import is_running, wait_until


@pytest.fixture
def programs(tmp_path):
    return tmp_path / "programs"


@pytest.fixture
def installed(root, session, programs, monkeypatch):
    def set_up(how="pushing", *, trusted=True):
        monkeypatch.setenv("PATH", install(programs, how))
        monkeypatch.setattr(servers, "WAIT_SECONDS", 60)
        root.settings.set_values(("commands",), writable=[str(programs)])  # It keeps a log there.
        if trusted:
            root.settings.trust.add(root.sessions.meta(session).directory)

    return set_up


def starts(programs):
    return [json.loads(it) for it in (programs / "started").read_text().splitlines()]


def write(content, path="a.go"):
    return Call("write", path=path, content=content)


def edit(old, new):
    return Call("edit", path="a.go", old_string=old, new_string=new)


@pytest.mark.parametrize("how", ["pushing", "pulled"])
def test_only_the_errors_that_a_change_brought_are_listed(use, installed, programs, how):
    installed(how)
    assert use(write("fine\nodd one\n")) == "wrote 13 bytes"
    assert use(edit("fine", "a bad x")).endswith(
        "1 new error(s) after this change:\na.go:1:1: no x"
    )
    moved = use(edit("a bad x", "another bad x\nfine\na bad x"))
    assert moved.endswith("change:\na.go:1:1: no x\n(1 older error(s) are not listed.)")
    assert use(edit("another", "the")).endswith("but 2 older:\na.go:1:1: no x\na.go:3:1: no x")
    assert use(write("fine\n")) == "wrote 5 bytes"
    assert len(starts(programs)) == 1


def test_a_report_is_bounded(use, installed):
    installed()
    report = use(write(f"bad {'x' * 1000}\n" * 500))
    assert (report.count("a.go:"), len(report) < 4000) == (10, True)
    assert report.endswith("(and 490 more)")


@pytest.mark.parametrize("how", ["stale", "deaf"])
def test_a_change_without_a_current_answer_is_called_unchecked(
    use, installed, workspace, monkeypatch, how
):
    installed(how)
    monkeypatch.setattr(servers, "WAIT_SECONDS", 1)
    said = use(write(text := "bad x\n" * 50_000))  # It is more than a pipe holds.
    assert said.endswith("bytes\n(gopls gave no answer in time, so this change is not checked.)")
    assert (workspace / "a.go").read_text() == text


def test_a_server_that_keeps_failing_is_given_up(use, installed, programs):
    installed("dying")
    said = use(write("a"), write("b"), write("c"))
    assert ["gopls failed" in it for it in said] == [True, True, False]
    assert len(starts(programs)) == 2


def test_no_server_starts_unless_it_may_and_is_needed(root, session, use, installed, programs):
    installed(trusted=False)
    assert use(write("bad a")) == "wrote 5 bytes"
    installed()
    assert use(write("bad a", "a.txt")) == "wrote 5 bytes"
    root.preferences.set(language_servers=False)
    assert use(write("bad b")) == "wrote 5 bytes"
    assert not (programs / "started").exists()


@pytest.mark.parametrize("ending", ["quit", "setting"])
def test_a_server_gets_no_key_and_ends(root, engine, use, installed, programs, monkeypatch, ending):
    installed()
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789abcdef")
    use(write("fine"))
    (started,) = starts(programs)
    assert "OPENAI_API_KEY" not in started["variables"]
    assert is_running(str(programs / "started"))
    if ending == "quit":
        engine.close()
    else:
        root.preferences.set(language_servers=False)
        engine.language_servers.drop_forbidden()
    wait_until(lambda: not is_running(str(programs / "started")))


def test_a_server_hears_of_changes_that_no_tool_made(use, installed, programs, workspace):
    installed()
    (workspace / "old.go").write_text("old")
    use(write("one"))
    (workspace / "old.go").rename(workspace / "new.go")
    use(write("three"))
    changes = json.loads((programs / "changes").read_text())
    named = {it["uri"].rpartition("/")[2]: it["type"] for it in changes}
    assert named == {"new.go": 1, "a.go": 2, "old.go": 3}
