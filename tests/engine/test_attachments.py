import codecs
import subprocess

import pytest

from kxen_desktop.engine.core import Engine
from kxen_desktop.engine.sessions.attachments import NotAttached
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from kxen_desktop.tools.listing import best_matches, list_files
from tests.support.data import git, make_link

TEXT = "订单服务: total = 3\n"


def write(workspace, *names, content=b"x"):
    for name in names:
        (workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace / name).write_bytes(content)


@pytest.mark.parametrize(
    "content",
    [
        *(TEXT.encode(it) for it in ("utf-8", "utf-8-sig", "utf-16")),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
    ],
)
def test_text_is_read_as_it_was_saved(engine, session, workspace, content):
    write(workspace, "a.txt", content=content)
    attached = engine.attachments.reference(str(workspace), workspace / "a.txt")
    context = engine.attachments.prompt(session, "", [attached]).context
    assert context == f'\n<file_content path="a.txt">\n{TEXT}</file_content>\n'


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (bytes(range(256)), "binary"),
        ("café crème à côté".encode("cp1252"), "not UTF-8"),
        (b"x" * 600_000, "586 KB, and the limit is 512 KB"),
    ],
    ids=["empty", "binary", "western", "large"],
)
def test_what_is_not_text_or_too_large_is_refused(engine, workspace, content, reason):
    write(workspace, "a.txt", content=content)
    with pytest.raises(NotAttached, match=f"a.txt cannot be attached: .*{reason}"):
        engine.attachments.reference(str(workspace), workspace / "a.txt")


def test_the_listing_is_what_git_sees(root, workspace):
    git(workspace, "init", "-q")
    write(
        workspace,
        "a.py",
        "a.log",
        "keep.log",
        "build/out",
        "src/b.py",
        "src/gen.py",
        "src/build",
        "own",
    )
    write(workspace, ".gitignore", content=b"\xef\xbb\xbf*.log\r\n!keep.log\nbuild/\n")
    write(workspace, "src/.gitignore", content=b"/gen.py\n")
    write(workspace, ".git/info/exclude", content=b"own\n")
    command = ["git", "ls-files", "--others", "--exclude-standard"]
    by_git = subprocess.check_output(command, cwd=workspace, text=True).split()
    assert sorted(it for it in list_files(root, workspace).paths if not it.endswith("/")) == by_git


def test_private_state_is_out_of_reach_wherever_it_lies(workspace):
    with DataRoot(Layout(workspace / "data", moved={"agent": workspace / "agent"})) as root:
        private = ["data/auth.json", "agent/state", ".agents/kxen/a", "sub/.agents/kxen/a"]
        write(workspace, *private, ".agents/rule.md")
        make_link(workspace / "link", workspace / "data/auth.json")
        files = [it for it in list_files(root, workspace).paths if not it.endswith("/")]
        assert files == [".agents/rule.md"]
        for name in (*private, "link", "data", "sub/../data/auth.json"):
            with pytest.raises(NotAttached, match="private"):
                Engine(root).attachments.reference(str(workspace), workspace / name)


def test_a_match_in_the_name_comes_first():
    paths = ["cart/readme.md", "src/scart.py", "src/cart.py", "c/a/r/t.py", "other.py"]
    assert best_matches(paths, "CART", 9) == [
        "src/cart.py",
        "src/scart.py",
        "cart/readme.md",
        "c/a/r/t.py",
    ]
