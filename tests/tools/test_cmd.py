"""Commands on Windows. What is handed to cmd.exe is checked on every system."""

import os
import sys
import threading
from pathlib import Path

import pytest

from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.tools.cmd.launch import Launch
from kxen_desktop.tools.cmd.lines import batch_files, statements
from kxen_desktop.tools.processes import ShellCommand
from kxen_desktop.tools.server_process import ServerProcess
from tests.support.processes import UNDER_WINE

windows = pytest.mark.skipif(sys.platform != "win32", reason="it needs cmd.exe")
PYTHON = f'"{sys.executable}" -c'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\r\n\r\nb\rc\n", ["a", "b", "c"]),
        ('rem 5" (\n:: note\na', ["a"]),
        ("a ^\n b\nc", ["a ^\n b", "c"]),
        ("if x (\n a\n) else (\n b\n)\nc", ["if x (\n a\n) else (\n b\n)", "c"]),
        ('echo :(\nif x echo "(" ^(\nc', ["echo :(", 'if x echo "(" ^(', "c"]),
        ('echo 5" <<', ['echo 5" <<']),
    ],
)
def test_lines_are_grouped_as_cmd_reads_them(text, expected):
    assert statements(text) == expected


@pytest.mark.parametrize(
    "text", ['git commit -m "a\n\ndel b"', "cat <<END\ndel b\nEND", "goto a\nb\n:a", "if x (\nb"]
)
def test_text_that_would_be_run_by_mistake_is_refused(text):
    with pytest.raises(Invalid, match="Nothing was run"):
        statements(text)


def test_a_step_means_in_a_batch_file_what_it_means_at_the_prompt():
    steps = ["set A=模型", "x %h%n %a% %Path:a=b% 5%", 'echo exit /b>a & x "exit /b" & exit /B 2']
    files, variables = batch_files(steps, ["PATH"])
    assert [files[f"{it}.bat"] for it in range(3)] == [
        "set A=%KXEN_TEXT_0%\n",
        "x %%h%%n %a% %Path:a=b% 5%%\n",
        'echo exit /b>a & x "exit /b" & exit 2\n',
    ]
    assert variables == {"KXEN_TEXT_0": "模型"}


def test_one_line_in_a_local_folder_is_left_alone():
    launch = Launch("\nnpm test\n", Path(r"\\?\C:\work"), {})
    assert (launch.line, str(launch.folder), launch.environment) == ("npm test", r"C:\work", {})


@pytest.mark.parametrize("start", ["\\\\", "\\\\?\\UNC\\"])
def test_cmd_is_never_started_in_a_share(start):
    launch = Launch("npm test", Path(start + r"wsl$\Ubuntu\work"), {})
    assert (launch.folder / "share.bat").is_file()
    assert launch.environment["KXEN_SHARE"] == r"\\wsl$\Ubuntu\work"
    launch.clear()
    assert not launch.folder.exists()


@pytest.fixture
def share(tmp_path):
    share = Path(rf"\\localhost\{tmp_path.drive[0]}$", *tmp_path.parts[1:])
    if not share.exists():
        pytest.skip("this drive is not shared")
    return share


def run(text, folder):
    ended = threading.Event()
    command = ShellCommand(text, folder, dict(os.environ), ended.set)
    assert ended.wait(60)
    return command.status, command.output().split()


@windows
@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ("echo a\necho b", 0, "a b"),
        # Wine's `call` turns every failure into 1.
        (f'echo a\n{PYTHON} "exit(3)"\necho b\n{PYTHON} "exit(0)"', 1 if UNDER_WINE else 3, "a b"),
        (f'{PYTHON} "exit(3)"\nif errorlevel 1 exit /b 4\necho b', 4, ""),
        ("tool\necho b", 0, "tool b"),
        ("set A=1\necho %A% %h%n 5%", 0, "1 %h%n 5%"),
        ("for %i in (1 2) do (\n  echo %i\n)\necho b", 0, "1 2 b"),
        (f"echo a\n{PYTHON} \"print(ascii('模'))\"", 0, r"a '\u6a21'"),
    ],
    ids=["two", "failure", "exit", "batch file", "percent", "block", "Chinese"],
)
def test_every_line_runs_and_a_failure_is_reported(tmp_path, text, status, words):
    (tmp_path / "tool.cmd").write_text("@echo tool\n")
    assert run(text, tmp_path) == (status, words.split())


@windows
@pytest.mark.parametrize("between", [" & ", "\n"])
def test_a_command_runs_in_a_share(tmp_path, share, between):
    (tmp_path / "here").write_text("found\n")
    assert run(f'type here{between}echo "a!&"{between}exit 3', share) == (3, ["found", '"a!&"'])


@windows
def test_nothing_runs_when_the_share_is_gone():
    status, words = run("echo ran", Path(r"\\localhost\no-such-share\work"))
    assert (status, "ran" in words) == (1, False)


@windows
def test_a_server_that_is_a_batch_file_starts_in_its_share(tmp_path, share):
    (tmp_path / "here").write_text("found\n")
    (tmp_path / "npx.cmd").write_text("@type %1\n")
    server = ServerProcess([str(tmp_path / "npx.cmd"), "here"], share, dict(os.environ), print)
    line = server.next_line()
    server.stop()
    assert line.strip() == b"found"
