from tests.support.processes import kxenctl, kxenctl_json


def test_paths_are_canonical_and_a_folder_that_has_gone_can_be_removed(root, workspace):
    canonical = root.workspaces.canonical(workspace)
    root.close()
    assert kxenctl_json("trust", "add", workspace / ".." / "project") == [canonical]
    assert kxenctl_json("trust", "add", workspace) == kxenctl_json("trust", "list") == [canonical]
    workspace.rmdir()
    assert "does not exist" in kxenctl("trust", "add", workspace, status=1).stderr
    assert kxenctl_json("trust", "remove", workspace) == []
