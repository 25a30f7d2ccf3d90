import os
import stat
import sys

import pytest

posix = pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes")
LEGACY = [("안녕하세요", "euc-kr"), ("Привет", "cp1251"), ("总计", "gbk"), ("表示", "shift_jis")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"old_string": "limit = 10", "new_text": "limit = 20"}, "no argument new_text"),
        ({"old_string": "limit = 10"}, "new_string is missing"),
        ({"old_string": "limit = 10", "new_string": None}, "new_string is missing"),
        ({"old_string": "1", "new_string": "2", "replace_all": True}, "no argument replace_all"),
        ({"edits": [{"anchor": "1#0", "new_string": "x"}]}, "new_text: is missing"),
    ],
)
def test_a_missing_or_misnamed_argument_is_refused(refusal, workspace, arguments, cause):
    (workspace / "a.py").write_text("limit = 10")
    assert cause in refusal("edit", path="a.py", **arguments)
    assert (workspace / "a.py").read_text() == "limit = 10"


def test_no_tool_drops_a_misnamed_argument(call, refusal):
    assert "exec takes command, path" in refusal("exec", command="echo hi", cwd="sub")
    assert "no argument include" in refusal("grep", pattern="a", include="*.py")
    assert "hi" in call("exec", command="echo hi", type="bash", description="Greets")


def test_write_replaces_only_what_the_model_has_seen(call, refusal, workspace):
    (workspace / "a").write_text("".join(f"{it}\n" for it in range(3000)))
    call("read", path="a", limit=20)
    assert "not seen all" in refusal("write", path="a", content="x")
    call("edit", path="a", old_string="2999", new_string="end")
    assert "not seen all" in refusal("write", path="a", content="x")
    for offset in (2001, 1):
        call("read", path="a", offset=offset, limit=1000)
    assert "not seen all" in refusal("write", path="a", content="x")
    call("read", path="a", offset=900, limit=1200)
    call("edit", path="a", old_string="end", new_string="last")
    assert call("write", path="a", content="x") == "wrote 1 bytes"


def test_a_line_that_was_shown_in_part_is_not_replaced_whole(call, refusal, workspace):
    (workspace / "a").write_text("x" * 5000)
    anchor = (shown := call("read", path="a")).split()[0]
    assert "3,000 more characters" in shown
    assert "not seen all" in refusal("write", path="a", content="x")
    assert "not seen all" in refusal("edit", path="a", edits=[{"anchor": anchor, "new_text": "x"}])


@posix
@pytest.mark.parametrize(("umask", "modes"), [(0o077, [0o600, 0o700]), (0o002, [0o664, 0o775])])
def test_new_files_and_folders_follow_the_umask(call, workspace, umask, modes):
    before = os.umask(umask)
    try:
        call("write", path="new/a", content="x")
    finally:
        os.umask(before)
    assert [stat.S_IMODE((workspace / it).stat().st_mode) for it in ("new/a", "new")] == modes


def test_an_edit_shows_under_both_names_of_a_file(call, workspace):
    (workspace / "a").write_text("a long old text")
    os.link(workspace / "a", workspace / "b")
    call("edit", path="a", old_string="a long old", new_string="new")
    assert [(workspace / it).read_text() for it in "ab"] == ["new text"] * 2


@pytest.mark.parametrize(("word", "encoding"), LEGACY)
def test_an_unknown_encoding_is_named_and_its_bytes_are_kept(
    call, refusal, workspace, word, encoding
):
    (path := workspace / "a.py").write_bytes(f"# {word}\r\nlimit = 10\r\n".encode(encoding))
    shown = call("read", path="a.py")
    assert "not UTF-8" in shown
    call("edit", path="a.py", old_string="10", new_string="20")
    after = f"# {word}\r\nlimit = 20\r\n".encode(encoding)
    assert path.read_bytes() == after
    for arguments in (
        {"old_string": "20", "new_string": f"'{word}'"},
        {"edits": [{"anchor": shown.split()[0], "new_text": "# \ufffd"}]},
    ):
        assert "only its ASCII parts" in refusal("edit", path="a.py", **arguments)
    assert "only its ASCII parts" in refusal("write", path="a.py", content="limit = 30")
    assert path.read_bytes() == after


def test_half_of_a_character_is_not_taken_for_ascii(refusal, workspace):
    (workspace / "a").write_bytes("表".encode("shift_jis"))  # Its second byte is a backslash.
    assert "only its ASCII parts" in refusal("edit", path="a", old_string="\\", new_string="/")


def test_a_match_that_overlaps_itself_is_ambiguous(refusal, workspace):
    (workspace / "a").write_text("aaa")
    assert "found 2 times" in refusal("edit", path="a", old_string="aa", new_string="b")
