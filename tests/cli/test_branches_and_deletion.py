from kxen_desktop.store.sessions.export import export_markdown
from tests.support.data import LABELS, SAMPLES
from tests.support.processes import kxenctl, kxenctl_json

FAMILY = LABELS["family_root"]


def test_fork_and_export(kxen_data, stored):
    expected = "".join(export_markdown(stored.sessions, FAMILY))
    assert kxenctl("session", "export", FAMILY, "--json").stdout == expected
    second = kxenctl_json("session", "show", FAMILY)["messages"][1]["id"]
    branch = kxenctl_json("session", "fork", FAMILY, "--at", second, "--before")
    assert (branch["parent_id"], branch["message_revision"]) == (FAMILY, 1)
    assert (
        "- workspace-state: shared-current\n" in kxenctl("session", "export", branch["id"]).stdout
    )
    assert "no message" in kxenctl("session", "fork", FAMILY, "--at", "msg_x", status=1).stderr


def test_delete_and_restore(kxen_data, trash):
    before = kxenctl_json("session", "show", FAMILY)
    kxenctl("session", "delete", FAMILY)
    assert kxenctl_json("usage")["deleted"]["sessions"] == 1
    assert "no session" in kxenctl("session", "delete", FAMILY, status=1).stderr
    kxenctl("session", "restore", FAMILY)
    assert kxenctl_json("session", "show", FAMILY) == before
    assert "not in the trash" in kxenctl("session", "restore", "ses_x", status=1).stderr


def test_restore_from_a_folder():
    session = LABELS["deleted_parent"]
    kxenctl(
        "session", "restore", session, "--from", SAMPLES / "deleted" / f"{session}.kxen-session"
    )
    assert [meta["id"] for meta in kxenctl_json("session", "list")] == [session]
