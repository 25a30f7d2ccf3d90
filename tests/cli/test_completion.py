"""The completion scripts work in real shells."""

import shutil
import subprocess

import pytest

ASK = {
    "bash": """eval "$(kxenctl completion bash)"
        COMP_WORDS=($0); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); COMP_LINE=$0; COMP_POINT=${#0}
        $(complete -p kxenctl | sed 's/.*-F //; s/ .*//'); printf '%s\\n' "${COMPREPLY[@]}"
        """,
    "fish": "kxenctl completion fish | source; complete --do-complete $argv[1]",
}


@pytest.mark.parametrize("shell", ASK)
@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("kxenctl ses", "session"),
        ("kxenctl backup bri", "bring-back"),
        ("kxenctl session new --work", "--workspace"),
        ("kxenctl session new --workspace pro", "project"),
    ],
)
def test_tab_completes(shell, typed, expected, workspace, data_dir):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    (workspace.parent / "proposal.txt").touch()
    said = subprocess.check_output(
        [shell, "-c", ASK[shell], typed], cwd=workspace.parent, text=True
    )
    assert [it.split("\t")[0].rstrip("/") for it in said.splitlines()] == [expected]
    assert not data_dir.exists()
