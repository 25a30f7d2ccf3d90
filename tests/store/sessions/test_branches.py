import pytest

from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.sessions.errors import NoSuchMessage
from kxen_desktop.store.sessions.fork import fork
from kxen_desktop.store.sessions.lineage import Lineage
from kxen_desktop.store.sessions.records import ForkPoint, SessionMeta
from tests.support.data import LABELS, files_in, say, texts


@pytest.fixture
def said(root, session):
    return [
        say(root, session, text, role)
        for text, role in (("a", "user"), ("b", "assistant"), ("c", "user"))
    ]


@pytest.mark.parametrize(("position", "copied"), [("after", ["a", "b"]), ("before", ["a"])])
def test_a_branch_copies_the_start_under_new_ids_and_leaves_its_parent(
    root, session, said, position, copied
):
    before = files_in(root.sessions.folder)
    branch = fork(root.sessions, session, said[1].id, position)
    assert texts(root, branch.id) == copied
    assert not {it.id for it in root.sessions.messages(branch.id)} & {it.id for it in said}
    assert (branch.title, branch.message_revision) == ("分支: a", len(copied))
    assert (branch.parent_id, branch.branch_root_id, branch.fork_kind) == (
        session,
        session,
        "manual",
    )
    assert branch.fork_point == ForkPoint(
        message_id=said[1].id,
        message_index=2,
        message_created_at=said[1].created_at,
        position=position,
    )
    assert before.items() < files_in(root.sessions.folder).items()


def test_a_branch_of_an_orphan_keeps_the_missing_root(kxen_data, root):
    orphan = LABELS["orphan_branch"]
    branch = fork(root.sessions, orphan, root.sessions.last_message(orphan).id)
    assert branch.branch_root_id == LABELS["deleted_parent"]


def test_no_branch_is_made_from_damage_or_an_unknown_message(root, session, said):
    with pytest.raises(NoSuchMessage):
        fork(root.sessions, session, "msg_none")
    with root.sessions.paths(session).log.open("ab") as log:
        log.write(b"broken\n")
    with pytest.raises(Damaged, match="line 4"):
        fork(root.sessions, session, said[0].id)
    assert len(root.sessions.catalog().sessions) == 1


def family(*rows):
    """Each row is (id, parent, messages shared with it, kind), oldest first."""
    metas = {}
    for when, (name, parent, shared, kind) in enumerate(rows):
        point = ForkPoint(
            message_id="m", message_index=shared or 0, message_created_at=0, position="after"
        )
        times = {"created_at": when, "updated_at": when, "message_revision": 6}
        lineage = {
            "parent_id": parent,
            "fork_kind": kind,
            "fork_point": None if shared is None else point,
        }
        metas[name] = SessionMeta(id=name, title=name, directory="/p", **lineage, **times)
    return Lineage(metas)


def drawn(lineage, session_id):
    return [
        " " * len(it.rails) + it.session_id + "?" * (it.meta is None)
        for it in lineage.family(session_id)
    ]


def test_a_family_is_whole_from_any_member_even_without_its_parent():
    lineage = family(("a", "gone", 2, "edit"), ("b", "gone", None, None), ("c", "a", 4, "manual"))
    assert drawn(lineage, "c") == drawn(lineage, "b") == ["gone?", " a", "  c", " b"]


def test_a_loop_is_cut_above_its_oldest_session():
    lineage = family(
        ("a", "c", 1, None), ("b", "a", 1, None), ("c", "b", 1, None), ("own", "own", 1, None)
    )
    assert drawn(lineage, "b") == ["a", " b", "  c"]
    assert [it.closes_loop for it in lineage.family("b")] == [True, False, False]
    assert drawn(lineage, "own") == ["own"]
    assert lineage.alternatives("c")[1].session_ids == ("a", "b", "c")


def test_alternatives_sit_on_the_first_message_that_differs():
    lineage = family(
        ("root", None, None, None),
        ("edit", "root", 2, "edit"),
        ("again", "edit", 2, "edit"),
        ("rerun", "edit", 4, "rerun"),
    )

    def marks(session_id):
        return {
            row: (it.session_ids, it.position)
            for row, it in lineage.alternatives(session_id).items()
        }

    edits = ("root", "edit", "again")
    assert marks("root") == {2: (edits, 0)}
    assert marks("again") == {2: (edits, 2)}
    assert marks("rerun") == {2: (edits, 1), 5: (("edit", "rerun"), 1)}
