import sys

import pytest

from kxen_desktop.tools.listing import list_files
from tests.support.data import git, needs_git, write

FILES = [
    "README.md",
    "app/(shop)/cart.tsx",
    "app/[...rest].tsx",
    "app/[id]/page.tsx",
    "src/a.py",
    "src/a.test.ts",
    "src/deep/b.py",
    "src/deep/c.ts",
]


@pytest.fixture
def project(workspace):
    for name in FILES:
        write(workspace / name, "word")


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize(
    ("pattern", "path", "found"),
    [
        ("app/[id]/page.tsx", None, [3]),
        (r"app/\[id\]/*.tsx", None, [3]),
        ("**/[...rest].tsx", None, [2]),
        ("app/(shop)/**", None, [1]),
        ("src/[ab].py", None, [4]),
        ("./src/*.py", None, [4]),
        ("src/*.py", "src", [4]),
        ("src/**.py", None, [4, 6]),
        (r"src\**\*.py", None, [4, 6]),
        ("{workspace}/src/**/*.py", None, [4, 6]),
        ("*.md, *.py", None, [0, 4, 6]),
        ("*.md|*.py", None, [0, 4, 6]),
        ("**/*.@(md|py)", None, [0, 4, 6]),
        ("*.{py}", None, [4, 6]),
        ("*.ts !*.test.ts", None, [7]),
        ("src/deep/", None, [6, 7]),
        ("deep/*.py", None, [6]),
        ("readme*", None, [0]),
    ],
)
def test_patterns_as_models_write_them(call, workspace, pattern, path, found):
    said = call("glob", pattern=pattern.replace("{workspace}", str(workspace)), path=path)
    assert [it for it in said.split("\n") if it[0] != "("] == [FILES[it] for it in found]


def test_a_match_is_shown_in_a_large_file_and_far_along_a_line(call, workspace):
    (workspace / "big.txt").write_bytes((b"x" * 999 + b"\n") * 12_000 + b"needle\n")
    (workspace / "wide.txt").write_text("x" * 4999 + "needle" + "y" * 999)
    big, wide = call("grep", pattern="needle").split("\n")
    assert big == "big.txt:12001: needle"
    assert wide == f"wide.txt:1: (column 5000) …{'x' * 100}needle{'y' * 194}…"


@pytest.mark.parametrize(
    ("pattern", "line", "note"),
    [
        (r"zero\|three", 3, "plain grep"),
        (r"\<three\>", 3, "plain grep"),
        ("call(a[0])", 2, "plain text"),
        (r"one\ncall", 1, ""),
        (r"^[^\n]*three$", 3, ""),
    ],
)
def test_an_expression_is_read_as_it_was_meant(call, workspace, pattern, line, note):
    (workspace / "a").write_bytes(b"one\r\ncall(a[0])\r\nthree\r\n")
    said = call("grep", pattern=pattern)
    assert (said.startswith(f"a:{line}: "), note in said, "\n" in said) == (True, True, bool(note))


def test_whatever_was_not_searched_is_named(call, workspace):
    write(workspace / ".gitignore", "build/")
    write(workspace / "build/out.txt", "né")
    write(workspace / ".env", "né")
    (workspace / "a.bin").write_bytes("\0né".encode())
    (workspace / "old.txt").write_bytes("né".encode("cp1252"))
    first, *notes = call("grep", pattern="né").split("\n")
    assert first == "(no matches)"
    assert [it.rpartition(": ")[2] for it in notes] == ["build/)", ".env)", "a.bin)", "old.txt)"]
    assert call("grep", pattern="né", path="build") == "build/out.txt:1: né"


def test_no_pattern_takes_long_or_much_memory(call, refusal, workspace):
    write(workspace / ("a" * 60), "a")
    write(workspace / ".gitignore", "*a" * 14 + "b")
    assert call("glob", pattern="*a" * 14 + "b") == "(no matches)"
    assert call("glob", pattern="**/a*/" * 100 + "b") == "(no matches)"
    assert "at most 256" in refusal("glob", pattern="{a,b}" * 40)
    for pattern in (
        "((a{1000}){1000}){100}",
        "(?x)((a{999}) {999})(?#)  {99}",
        "(" * 40 + "a" + ")+" * 40,
    ):
        assert "too large" in refusal("grep", pattern=pattern)
    uuids = r"([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12} ){1,9}"
    assert call("grep", pattern=uuids) == "(no matches)"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no * in a name")
def test_the_listing_ignores_what_git_ignores(root, workspace):
    needs_git()
    rules = (
        "*.log\n!keep.log\n/top\nout/\ndoc/**/*.pdf\na/**\n!a/kept\n\\#x\n[^a-m].c\n\\*\nend  \n"
    )
    names = (
        "x.log s/keep.log s/y.log top s/top out/f s/out doc/a.pdf doc/b/c.pdf s/doc/a.pdf a/f "
        "a/kept #x b.c z.c * end s/mine mine s/t/mine"
    )
    for name in names.split():
        write(workspace / name, "x")
    write(workspace / ".gitignore", rules)
    write(workspace / "s/.gitignore", "/mine\n!y.log")
    git(workspace, "init", "-q")
    theirs = git(workspace, "ls-files", "--others", "--exclude-standard").split()
    assert sorted(it for it in list_files(root, workspace).paths if it[-1] != "/") == sorted(theirs)
