import pytest

from kxen_desktop.cli.main import main


@pytest.mark.parametrize(
    ("given", "mode"),
    [
        ("chat", "chat"),
        ("plan", "plan"),
        ("ask", "ask"),
        ("accept-edits", "accept"),
        ("auto", "auto"),
    ],
)
def test_a_new_session_keeps_its_mode(stored, workspace, capsys, given, mode):
    assert main(["session", "new", "--workspace", str(workspace), "--mode", given]) == 0
    assert stored.options.own(capsys.readouterr().out.strip()).mode == mode
