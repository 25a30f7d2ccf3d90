"""A teammate's turn may begin and end while the lead's changed files are still being noted."""

import threading
from concurrent.futures import ThreadPoolExecutor

from kxen_desktop.store.checkpoints import authors
from tests.support.data import needs_git, write
from tests.support.model_server import Call


def test_the_later_turn_keeps_its_changes(use, root, session, workspace, monkeypatch):
    needs_git()
    root.options.set(session, mode="accept")
    use(Call("write", path="first.txt", content="1"))
    directory, compare = root.sessions.meta(session).directory, authors.compare
    reached, go_on = ([threading.Event(), threading.Event()] for _ in range(2))

    def held_compare(*args, **options):
        number = int(reached[0].is_set())
        reached[number].set()
        assert go_on[number].wait(30)
        return compare(*args, **options)

    def turn(name):
        with root.authors.turn_of(session, directory):
            write(workspace / name, "x")
            root.authors.note_named(session, name)

    monkeypatch.setattr(authors, "compare", held_compare)
    with ThreadPoolExecutor(2) as pool:
        turns = []
        for name, is_noting in zip(("lead.txt", "mate.txt"), reached, strict=True):
            turns.append(pool.submit(turn, name))
            assert is_noting.wait(30)
        for each, gate in zip(turns, go_on, strict=True):
            gate.set()
            each.result()
    assert [it.path for it in root.authors.of(session)[-1].files] == ["lead.txt", "mate.txt"]
    assert root.authors.under_way(directory, []) == {}
