"""An imported session whose folder is not here can go on, but nothing works in that folder."""

import pytest

from tests.support.foreign import Claude, run_import
from tests.support.model_server import Call


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "elsewhere" / "shop"


@pytest.fixture
def session(root, folder, tmp_path):
    path = Claude(cwd=folder).user("One").reply("First").save(tmp_path / "a.jsonl")
    return run_import(root, "claude-code", path).sessions[0]


def test_its_tools_work_only_while_its_folder_exists(folder, use, answers):
    outputs = use(
        Call("write", path="a", content="1"),
        Call("exec", command="echo 1 > a"),
        Call("glob", pattern="*"),
    )
    assert (folder.parent.exists(), answers.asked) == (False, [])
    assert all("no longer exists" in it for it in outputs)
    folder.mkdir(parents=True)
    use(Call("write", path="a", content="1"))
    assert (folder / "a").read_text() == "1"
