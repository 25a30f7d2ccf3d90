import sys

import pytest

from kxen_desktop.tools.diffs import diff_of
from tests.support.data import files_in

posix = pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes and links")


def test_read_glob_and_grep(call, refusal, workspace, answers):
    (workspace / "src").mkdir()
    (workspace / "src/a.py").write_bytes("one\r\n总计\r\nthree".encode("utf-16"))
    (workspace / "b.ts").write_text("one")
    (workspace / "c.log").write_text("one")
    (workspace / ".gitignore").write_text("*.log")
    read = call("read", path="src/a.py", offset=2, limit="1")
    globbed, found = call("glob", pattern="*.{py,ts,log}"), call("grep", pattern="(?i)ONE$")
    assert (read[:6], read[10:]) == ("    2#", "  总计\n(lines 2 to 2 of 3)")
    assert (globbed, found) == ("b.ts\nsrc/a.py", "b.ts:1: one\nsrc/a.py:1: one")
    refusal("grep", pattern="(")
    assert answers.asked == []


def test_a_pattern_that_backtracks_for_ever_is_stopped(call, workspace):
    (workspace / "a").write_text("a" * 60 + "!")
    assert "took too long" in call("grep", pattern=r"^(a|aa)+\1$")


def kept_copies(workspace):
    files = files_in(workspace / ".agents/kxen/backups")
    assert files.pop(".gitignore") == b"*\n"
    return list(files.values())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_edit_keeps_encoding_line_ends_and_mode_and_leaves_a_backup(
    call, workspace, answers, encoding
):
    path, before = workspace / "a.py", "总计 = 1\r\ny = 2\r\nz = 3\n".encode(encoding)
    path.write_bytes(before)
    path.chmod(0o750)
    mode = path.stat().st_mode
    output = call("edit", path="a.py", mode="match", old_string="1\ny = 2", new_string="1\n新 = 5")
    assert (path.read_bytes(), path.stat().st_mode) == (
        "总计 = 1\r\n新 = 5\r\nz = 3\n".encode(encoding),
        mode,
    )
    assert output == f"1 edit(s) applied to a.py\n{answers.asked[0].diff}"
    assert "-y = 2\n+新 = 5" in output
    assert kept_copies(workspace) == [before]


def test_write_edit_by_anchor_and_delete(call, workspace, trash):
    assert call("write", path="new/a.txt", content="one\ntwo\n") == "wrote 8 bytes"
    anchor = call("read", path="new/a.txt").split("\n")[1].split()[0]
    call("edit", path="new/a.txt", mode="anchors", edits=[{"anchor": anchor, "new_text": "2"}])
    assert call("delete", path="new/a.txt") == "moved to Trash"
    assert (files_in(trash), files_in(workspace / "new")) == ({"a.txt": b"one\n2\n"}, {})


def test_a_file_that_changed_since_it_was_read_or_approved_is_refused(
    call, refusal, workspace, answers
):
    path = workspace / "a.txt"
    path.write_text("old old")
    call("read", path="a.txt")
    assert "found 2 times" in refusal("edit", path="a.txt", old_string="old", new_string="x")
    path.write_text("the user's")
    assert "since you read it" in refusal("write", path="a.txt", content="the model's")
    answers.append(lambda: path.write_text("the user's again"))
    call("read", path="a.txt")
    assert "waited for approval" in refusal("write", path="a.txt", content="x")
    assert path.read_text() == "the user's again"


def test_backups_are_bounded(call, workspace):
    for number in range(55):
        call("write", path="a", content=str(number))
    assert len(kept_copies(workspace)) == 50


@posix
def test_file_tools_stay_inside_and_away_from_what_is_private(
    call, refusal, workspace, tmp_path, answers
):
    for name in ("../outside", ".git/config", "sub/.GIT/config", ".agents/kxen/config", ".ssh/id"):
        (workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace / name).write_text("SECRET")
    (workspace / "link").symlink_to(tmp_path / "outside")
    (workspace / "up").symlink_to(tmp_path)
    (workspace / "inner").symlink_to(workspace / ".git")
    paths = [
        "../outside",
        str(tmp_path / "outside"),
        "link",
        "up/outside",
        "up/new",
        "inner/config",
        ".git/config",
        "sub/.GIT/config",
        ".agents/kxen/config",
        ".ssh/id",
        "a\0",
    ]
    for path in paths:
        for tool in ("read", "write", "delete"):
            said = refusal(tool, path=path, **{"content": "x"} if tool == "write" else {})
            assert any(
                it in said for it in ("outside the workspace", "off limits", "valid", "link")
            )
    assert (call("grep", pattern="SECRET").split("\n")[0], answers.asked) == ("(no matches)", [])


def test_a_long_files_diff_has_the_right_line_numbers():
    before = "".join(f"{number}\n" for number in range(1, 9001))
    assert diff_of(before, before.replace("\n7000\n", "\nx\n")).split("\n")[::4] == [
        "@@ -6997,7 +6997,7 @@",
        "-7000",
        " 7003",
    ]


def test_write_replaces_neither_an_unread_file_nor_a_secret(call, refusal, workspace, answers):
    (workspace / ".env").write_text("K=secret")
    refusal("write", path=".env", content="K=")
    call("read", path=".env")
    refusal("write", path=".env", content="K=[key hidden]")
    refusal("exec", command=" ")
    refusal("grep", pattern="(?a)(?u)x")
    assert (workspace / ".env").read_text() == "K=secret"
    assert [it.subject for it in answers.asked] == ["read .env"]
