import os
import random
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.disk.own_child import OwnChild
from kxen_desktop.store.search import blocks, indexing, packer, sieve
from kxen_desktop.store.search import text as texts
from kxen_desktop.store.search.query import SearchQuery
from kxen_desktop.store.sessions.fork import fork
from kxen_desktop.store.sessions.records import ContextPart, ToolCallPart, new_message
from tests.support.data import files_in, say, text_message, write
from tests.support.processes import kxenctl, kxenctl_json

TEXTS = [
    "你好，世界",
    'if (a->b != "c") { x%_y; }',
    "Straße ÉCOLE",
    "git push --force",
    "NOT a OR b*",
    "😀",
]


def in_index(root, statement):
    with closing(sqlite3.connect(root.layout / "cache/search.sqlite", isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def packed_blocks(root):
    return [it for (it,) in in_index(root, "SELECT packed FROM blocks ORDER BY key")]


@pytest.fixture(params=["usual blocks", "tiny blocks"])
def find(request, root, monkeypatch):
    if request.param == "tiny blocks":
        monkeypatch.setattr(blocks, "_FULL_BYTES", 20)

    def refresh_and_find(text, **filters):
        root.search.refresh(CancelToken())
        return [it for it in root.search.find(SearchQuery(text, **filters)) if it.message_id]

    return refresh_and_find


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("世界", 0),
        ("界", 0),
        ("，", 0),
        ('b != "c', 1),
        ("%_", 1),
        ("}", 1),
        ('"', 1),
        ("STRASSE", 2),
        ("éc", 2),
        ("--FORCE", 3),
        ("not a or", 4),
        ("*", 4),
        ("😀", 5),
    ],
)
def test_any_text_is_found_as_it_is_in_any_case(root, session, find, text, place):
    messages = [say(root, session, it) for it in TEXTS]
    (hit,) = find(text)
    ((start, end), *_) = hit.spans
    assert (hit.message_id, hit.snippet[start:end].casefold()) == (
        messages[place].id,
        text.casefold(),
    )


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text('abA世"%*', min_size=1, max_size=5))
def test_it_finds_what_a_plain_scan_finds(root, session, find, text):
    if not root.sessions.revision(session):
        chance = random.Random(0)
        words = ("".join(chance.choices('abB世"%*', k=chance.randint(1, 12))) for _ in range(200))
        root.sessions.rewrite(session, (text_message(session, it) for it in words))
    scanned = {
        it.id for it in root.sessions.messages(session) if text.lower() in it.parts[0].text.lower()
    }
    assert {it.message_id for it in find(text)} == scanned


def test_titles_and_tool_calls_are_found_but_no_hidden_context(root, session, find):
    call = ToolCallPart(name="exec", input="make", args={"cwd": ["deep"]}, output="built")
    root.sessions.append(new_message(session, "assistant", [call, ContextPart(text="hidden")]))
    root.sessions.rename(session, "Release")
    assert [len(find(it)) for it in ("make", "deep", "built", "hidden", "tool_call")] == [
        1,
        1,
        1,
        0,
        0,
    ]
    assert [(it.session_id, it.message_id) for it in root.search.find(SearchQuery("lease"))] == [
        (session, None)
    ]


def test_filters(root, session, find):
    other = root.sessions.create("/elsewhere").id
    old = text_message(other, "needle", "assistant").model_copy(update={"created_at": 5})
    root.sessions.append(old)
    new = say(root, session, "needle")
    assert [it.message_id for it in find("needle")] == [new.id, old.id]
    for filters in ({"directory": "/elsewhere"}, {"role": "assistant"}, {"until": 9}):
        assert [it.message_id for it in find("needle", **filters)] == [old.id]
    assert [it.message_id for it in find("needle", since=9)] == [new.id]


def test_a_family_shows_a_shared_message_once(root, session, find, trash):
    shared = say(root, session, "shared")
    branch = fork(root.sessions, session, shared.id).id
    fork(root.sessions, branch, root.sessions.last_message(branch).id)
    assert len(find("shared")) == 1
    root.deletions.delete(session)
    assert len(find("shared")) == 1


def test_it_follows_appends_and_what_is_rewound_or_deleted_leaves_the_cache(
    root, session, find, trash
):
    def cached():
        unpacked = [blocks.TextBlock.unpacked(it).text for it in packed_blocks(root)]
        return b"".join([*files_in(root.layout / "cache").values(), *unpacked])

    first = say(root, session, "kept words")
    assert not find("secret")
    say(root, session, "secret words 机密词")
    assert (len(find("secret")), b"secret words" in cached()) == (1, True)
    packed = packed_blocks(root)[-1]
    root.sessions.rewrite(session, [first])
    assert (find("secret"), b"secret words" in cached()) == ([], False)
    assert ("密词".encode() in cached(), packed in cached()) == (False, False)
    root.deletions.delete(session)
    assert (find("kept"), b"kept words" in cached()) == ([], False)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda _: b"",
        lambda data: random.Random(0).randbytes(len(data)),
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"needle", b"noodle"),
        lambda data: data[:8192] + bytes(len(data) - 8192),
    ],
)
def test_a_damaged_index_is_built_again(root, session, find, spoil):
    say(root, session, "a needle")
    assert find("needle")
    path = root.layout / "cache" / "search.sqlite"
    path.write_bytes(spoil(path.read_bytes()))
    assert (len(find("needle")), find("noodle")) == (1, [])


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE sieves SET bitmap = zeroblob(length(bitmap))",
        "UPDATE sieves SET alphabet = 5",
        "UPDATE sieves SET roles = 0",
        "UPDATE blocks SET packed = x'00'",
        "DELETE FROM blocks",
        "PRAGMA user_version = 1",
    ],
)
def test_an_altered_or_older_index_is_built_again(root, session, find, statement):
    say(root, session, "a needle")
    assert find("needle")
    in_index(root, statement)
    assert len(find("needle")) == 1


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.binary(min_size=1, max_size=400), st.integers(0), st.integers(1, 90), st.integers(1, 99))
def test_a_sieve_lets_every_part_of_its_text_pass(monkeypatch, text, start, length, half_piece):
    monkeypatch.setattr(sieve, "_PIECE_BYTES", 2 * half_piece)
    monkeypatch.setattr(sieve, "_DRAWN_AT_ONCE", 1 + half_piece // 3)
    needle = text[start % len(text) :][:length]
    assert sieve.SieveProbe(needle).passes(*sieve.sieve_of(text, lambda: None))


@pytest.mark.parametrize("size", [300, 9_000, 48_000])
def test_a_sieve_stops_most_words_that_its_text_lacks(size):
    chance, letters = random.Random(0), b"abcdefghijklmnopqrstuvwxyz"
    known = [bytes(chance.choices(letters, k=6)) for _ in range(2_000)]
    text = b" ".join(chance.choices(known, k=size // 7 + 1))[:size]
    made = sieve.sieve_of(text, lambda: None)
    assert all(sieve.SieveProbe(text[at : at + 9]).passes(*made) for at in range(0, size, 7))
    words = [bytes(chance.choices(letters, k=12)) for _ in range(200)]
    assert sum(sieve.SieveProbe(it).passes(*made) for it in words) < 10


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("aB \n\0\x1c\xa0ßΣ世") | st.text(st.characters(codec="ascii")), st.integers(1, 20))
def test_text_is_folded_alike_whole_and_in_pieces(monkeypatch, text, piece):
    monkeypatch.setattr(texts, "_PIECE", piece)
    assert texts.folded_bytes(text, lambda: None) == texts.folded(text).encode()


def test_hits_come_newest_first_however_the_sessions_overlap(root, find):
    times = random.Random(0).sample(range(1, 1000), 60)
    for share in range(3):
        its_id = root.sessions.create("/elsewhere").id
        messages = [text_message(its_id, "needle") for _ in range(20)]
        dated = zip(messages, times[share::3], strict=True)
        root.sessions.rewrite(
            its_id, (it.model_copy(update={"created_at": at}) for it, at in dated)
        )
    assert [it.at for it in find("needle")] == sorted(times, reverse=True)


def test_appends_share_a_block(root, session):
    for number in range(5):
        say(root, session, f"needle {number}")
        root.search.refresh(CancelToken())
    hits = root.search.find(SearchQuery("needle", role="user"))
    assert (len(hits), len(packed_blocks(root))) == (5, 1)


def test_the_most_recent_session_is_searchable_first_whatever_its_files_say(root):
    older, newer = (root.sessions.create("/elsewhere").id for _ in range(2))
    for its_id in (older, newer):
        root.sessions.rewrite(its_id, [text_message(its_id, "x" * 2**20 + " needle")])
    assert root.sessions.meta(newer).updated_at > root.sessions.meta(older).updated_at
    os.utime(root.sessions.paths(newer).log, (5, 5))
    cancel = CancelToken()
    with pytest.raises(Cancelled):
        root.search.refresh(cancel, progress=lambda *_: cancel.cancel())
    assert [it.session_id for it in root.search.find(SearchQuery("needle"))] == [newer]


def test_indexing_goes_on_where_it_was_cancelled(root, session, find):
    root.sessions.rewrite(
        session, (text_message(session, f"<{n}>" + "x" * 9000) for n in range(300))
    )
    cancel, shares = CancelToken(), []
    with pytest.raises(Cancelled):
        root.search.refresh(
            cancel, progress=lambda done, total: (shares.append(done / total), cancel.cancel())
        )
    assert 0 < shares[0] < 1
    assert len(find(">x")) == 300


def test_the_command_reads_beside_the_app_and_takes_any_text(root, session):
    say(root, session, "first")
    message = say(root, session, "git push --force\x1b[2J")
    with root.sessions.paths(session).log.open("ab") as log:
        log.write(b"damage\n")
    found = kxenctl_json("search", "--FORCE")
    assert found == [
        {"session_id": session, "message_id": message.id, "snippet": message.parts[0].text}
    ]
    assert "\x1b" not in kxenctl("search", "push").stdout
    assert kxenctl_json("search", "push", "--role", "assistant") == []
    assert "nothing to search" in kxenctl("search", " ", status=1).stderr


def test_a_snippet_shows_a_tools_arguments_without_their_json(root, session, find):
    call = ToolCallPart(
        name="todo", input='{"items": ["mend"]}', args={"items": ["mend"]}, output=""
    )
    root.sessions.append(new_message(session, "assistant", [call]))
    assert [it.snippet for it in find("mend")] == ["todo mend"]


@pytest.mark.skipif(os.cpu_count() == 1, reason="one core gets no helper")
@pytest.mark.parametrize("helper", ["works", "dies", "hangs", "prints", "is missing"])
def test_a_large_build_gives_the_same_index_whatever_its_helper_does(
    root, session, monkeypatch, caplog, helper
):
    chance = random.Random(25)
    for _ in range(12):
        say(root, session, chance.randbytes(30_000).hex(" ", 3))
    monkeypatch.setattr(indexing, "_BATCH_BYTES", 200_000)
    root.search.refresh(CancelToken())
    alone = packed_blocks(root), in_index(root, "SELECT * FROM sieves")
    shutil.rmtree(root.layout / "cache")

    started, start = [], OwnChild.start
    monkeypatch.setattr(indexing, "_WORTH_A_HELPER_BYTES", 0)
    monkeypatch.setattr(OwnChild, "start", lambda *it: started.append(start(*it)) or started[0])
    if helper == "is missing":
        monkeypatch.setattr(sys, "executable", str(root.layout / "no-such-program"))
    if script := {
        "hangs": "import time; time.sleep(600)",
        "prints": "print('Note', flush=True)",
    }.get(helper):
        write(root.layout / "custom/sitecustomize.py", script)
        monkeypatch.setenv("PYTHONPATH", str(root.layout / "custom"), prepend=os.pathsep)
        monkeypatch.setattr(packer, "_BATCH_SECONDS", 1 if helper == "hangs" else 600)
    root.search.refresh(CancelToken(), None, lambda *_: helper == "dies" and started[0].kill())
    assert (packed_blocks(root), in_index(root, "SELECT * FROM sieves")) == alone
    assert ("without its helper" in caplog.text) == (helper != "works")
    assert [it.poll() is not None for it in started] == [True] * (helper != "is missing")
