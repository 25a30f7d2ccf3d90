"""ripgrep makes a search faster, and changes nothing in its answer."""

import os
import sys

import pytest

from kxen_desktop.cancel import Cancelled
from kxen_desktop.tools import ripgrep, searching
from kxen_desktop.tools.regexes import for_ripgrep
from tests.support.data import write

posix = pytest.mark.skipif(sys.platform == "win32", reason="POSIX links, pipes and scripts")
needs_ripgrep = pytest.mark.skipif(not ripgrep.find_ripgrep(), reason="ripgrep is not installed")

FILES = {
    "plain.txt": b"one word\n<div>\na+b\n\ttabbed\n\nx&y\n",
    "crlf.txt": b"one word\r\ntwo\r\n\r\n",
    "lone-cr.txt": b"one\rword",
    "marked.txt": "\ufeffone word\n".encode(),
    "wide.txt": "one word 中文\n".encode("utf-16"),
    "wider.txt": "one word\n".encode("utf-32"),
    "old.txt": "né word\n".encode("cp1252"),
    "case.txt": "WORD É 中文\n".encode(),
    "early.bin": b"\0word",
    "late.bin": b"x\n" * 5000 + b"\0word",
    "empty.txt": b"",
    "-": b"word",
    "--pre=x": b"word",
    ".env": b"nothing",
    "host": b"-----BEGIN OPENSSH PRIVATE KEY-----\nword",
    ".ssh/config": b"word",
    ".agents/kxen/private.txt": b"word",
    ".gitignore": b"build/\n*.log\n",
    ".ignore": b"plain.txt\n",
    "build/out.txt": b"word",
    "a.log": b"word",
    "sub/.gitignore": "\ufeffhidden.txt\n[[:digit:]].txt\n".encode(),
    "sub/hidden.txt": b"word",
    "sub/1.txt": b"word",
    "sub/名字.txt": b"word",
}
PATTERNS = [
    *("word", "absent", "word$", "^one", "^$", "(?i)word", "wo(?i)RD", "(?i)é", "né", "n. word"),
    *("one.word", r"\bword\b", r"\<div\>", r"\<two\>", r"two\|absent", "a+b", r"a\+b", "中文"),
    *(r"one(?= word)", r"(o).*\1", r"\Aone", r"word\Z", r"word\ntwo", r"\ttab", r"\w{3}\s\w{4}$"),
    *("[x&&y]", "[[:upper:]]{4}", r"[^\n]+two", "tw{,2}o", "(?:wxrd){e<=1}", "-----", "o++n", ""),
]


@pytest.fixture
def project(workspace):
    for name, data in FILES.items():
        (workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace / name).write_bytes(data)
    if sys.platform != "win32":
        write(workspace.parent / "outside/a.txt", "word")
        links = {"in": "plain.txt", "out": "../outside/a.txt", "dir": "../outside", "key": ".env"}
        for name, target in (links | {"broken": "nowhere"}).items():
            (workspace / name).symlink_to(target)
        os.mkfifo(workspace / "pipe")


@pytest.fixture
def stand_in(monkeypatch, tmp_path):
    """Put a shell script in ripgrep's place."""

    def put(script):
        write(program := tmp_path / "rg", f"#!/bin/sh\n{script}\n")
        program.chmod(0o700)
        monkeypatch.setattr(ripgrep, "find_ripgrep", lambda: str(program))

    return put


@needs_ripgrep
@pytest.mark.usefixtures("project")
@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        *(("grep", {"pattern": it}) for it in PATTERNS),
        ("grep", {"pattern": "word", "path": "sub"}),
        ("grep", {"pattern": "word", "path": "build"}),
        ("grep", {"pattern": "word", "glob": "*.txt"}),
        *(("glob", {"pattern": it}) for it in ("*", "*.log", "sub/**")),
    ],
)
def test_the_answer_is_the_same_without_it(call, monkeypatch, tool, arguments):
    with_it = call(tool, **arguments)
    monkeypatch.setattr(ripgrep, "find_ripgrep", lambda: None)
    assert with_it == call(tool, **arguments)


@needs_ripgrep
def test_only_files_that_match_are_opened_whatever_the_users_settings(
    call, workspace, tmp_path, monkeypatch
):
    write(tmp_path / "rgrc", "--invert-match")
    monkeypatch.setenv("RIPGREP_CONFIG_PATH", str(tmp_path / "rgrc"))
    monkeypatch.setattr(ripgrep, "_COMMAND_CHARACTERS", 100)
    for number in range(30):
        write(workspace / f"src/{number}.py", f"value = {number}")
    opened = []
    monkeypatch.setattr(searching, "holds_secrets", lambda _, path: opened.append(path.name))
    said = call("grep", pattern=r"(?i)VALUE\s= 2?9$")
    assert said == "src/29.py:1: value = 29\nsrc/9.py:1: value = 9"
    assert opened == ["29.py", "9.py"]


def test_a_search_that_ends_early_still_names_a_secret_file(call, workspace):
    write(workspace / "a.txt", "word\n" * 300)
    write(workspace / "z.pem", "word")
    assert call("grep", pattern="word").endswith("ask the user: z.pem)")


@pytest.mark.parametrize("pattern", [r"\Aa", "a(?i)b", "[a&&b]", "a{,2}", r"a\nb", r"\p{Han}"])
def test_an_expression_that_it_may_read_differently_is_not_given_to_it(pattern):
    assert for_ripgrep(pattern) is None


@posix
@pytest.mark.parametrize("script", ["exit 2", "printf ./a.txt; kill -9 $$"])
def test_a_broken_one_loses_no_match(call, workspace, stand_in, script):
    write(workspace / "a.txt", "word")
    stand_in(script)
    assert call("grep", pattern="word") == "a.txt:1: word"


@posix
def test_it_is_given_no_secret_or_private_file(call, workspace, tmp_path, stand_in):
    for name in ("a.txt", ".env", ".ssh/config", ".agents/kxen/a.txt"):
        write(workspace / name, "word")
    stand_in(f'echo "$@" >> {tmp_path}/given')
    call("grep", pattern="word")
    assert [it for it in (tmp_path / "given").read_text().split() if "./" in it] == ["./a.txt"]


@posix
def test_one_in_the_workspace_is_never_run(call, workspace, tmp_path, monkeypatch):
    write(program := workspace / "bin/rg", f"#!/bin/sh\necho > {tmp_path}/ran\n")
    program.chmod(0o700)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    assert (call("glob", pattern="*"), (tmp_path / "ran").exists()) == ("bin/rg", False)


@posix
def test_stop_ends_it(call, context, stand_in, monkeypatch):
    stand_in("exec /bin/sleep 600")
    started, start = [], ripgrep.children.start

    def start_and_stop(*arguments, **options):
        started.append(start(*arguments, **options))
        context.cancel.cancel()
        return started[0]

    monkeypatch.setattr(ripgrep.children, "start", start_and_stop)
    with pytest.raises(Cancelled):
        call("grep", pattern="word")
    assert started[0].returncode == -9
