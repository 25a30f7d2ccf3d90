import random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.store.search import query
from kxen_desktop.store.search.query import SearchQuery
from kxen_desktop.store.sessions.fork import fork
from kxen_desktop.store.sessions.records import ContextPart, ToolCallPart, new_message
from tests.support.data import files_in, say, text_message
from tests.support.processes import kxenctl, kxenctl_json

TEXTS = [
    "你好，世界",
    'if (a->b != "c") { x%_y; }',
    "Straße ÉCOLE",
    "git push --force",
    "NOT a OR b*",
    "😀",
]


@pytest.fixture(params=["newest first", "by trigram"])
def find(request, root, monkeypatch):
    if request.param == "by trigram":
        monkeypatch.setattr(query, "_READ_DIRECTLY", 0)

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
        return b"".join(files_in(root.layout / "cache").values())

    first = say(root, session, "kept words")
    assert not find("secret")
    say(root, session, "secret words 机密词")
    assert (len(find("secret")), b"secret words" in cached()) == (1, True)
    root.sessions.rewrite(session, [first])
    assert (find("secret"), b"secret words" in cached()) == ([], False)
    assert "密词".encode() not in cached()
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
