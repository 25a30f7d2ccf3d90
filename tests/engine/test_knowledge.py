import hashlib
import json

import pytest

from kxen_desktop.cancel import CancelToken
from kxen_desktop.store.usage.records import EMBEDDING_SCOPE
from tests.support.data import connect, read_json, write
from tests.support.model_server import Call, Hold, Refuse


@pytest.fixture
def personal(scratch_home):
    return scratch_home / ".agents"


@pytest.fixture
def trusted(root, session):
    root.settings.trust.add(root.sessions.meta(session).directory)


@pytest.fixture
def sent(root, server, send):
    """The whole of the last request of a turn."""
    connect(root, server.url)

    def turn(text="question"):
        assert send(text).answered
        return json.dumps(server.chats[-1].body, ensure_ascii=False)

    return turn


@pytest.fixture(params=["openai", "ollama"])
def embedding(request, root, server, engine):
    root.settings.set_values(("embedding",), provider=request.param, model="e", base_url=server.url)
    server.meanings = [("car", "vehicle"), ("soup",)]
    return request.param


def test_a_project_says_nothing_until_it_is_trusted(root, session, workspace, personal, sent):
    write(personal / "rules/tone.md", "MINE")
    for name in (
        "AGENTS.md",
        ".agents/rules/tone.md",
        ".agents/notes/n.md",
        ".agents/commands/go.md",
    ):
        write(workspace / name, "THEIRS question")
    assert ("THEIRS" in (text := sent("/go question")), "MINE" in text) == (False, True)
    root.settings.trust.add(directory := root.sessions.meta(session).directory)
    assert ((text := sent()).count("THEIRS"), "MINE" in text) == (5, False)
    root.settings.trust.remove(directory)
    assert "THEIRS" not in sent()


def test_notes_go_by_relevance_and_the_turn_records_them(root, session, personal, sent, server):
    write(personal / "rules/a.md", "RULE")
    write(personal / "notes/index-lock.md", "生产环境建索引会锁表")
    write(personal / "notes/uv.md", "Install with uv")
    write(personal / "notes/off.md", "---\nenabled: false\n---\n索引 OFF")
    text = sent("怎么建索引？")
    assert ["锁表" in text, "uv" in text, "OFF" in text] == [True, False, False]
    pieces = root.knowledge.sent.of(session, next(root.sessions.messages(session)).id)
    assert [(it.id, it.why) for it in pieces] == [
        ("rules/a", "always"),
        ("notes/index-lock", "relevant"),
    ]
    assert "with uv" in sent("install it")
    assert server.chats[0].body["messages"][0] == server.chats[1].body["messages"][0]


def test_rules_for_files_come_once_such_a_file_is_in_play(workspace, trusted, use, server):
    write(workspace / ".agents/rules/ts.md", "---\nglobs: '*.{ts,tsx}'\nneeds: style\n---\nTYPES")
    write(workspace / ".agents/references/style.md", "STYLE")
    write(workspace / "web/AGENTS.md", "NESTED")
    write(workspace / "web/a.tsx", "x")
    use(Call("read", path="web/a.tsx"))
    before, after = (
        [word in str(it.body) for word in ("TYPES", "STYLE", "NESTED")] for it in server.chats
    )
    assert (before, after) == ([False] * 3, [True] * 3)


def test_commands_expand_and_skills_load(personal, sent, use):
    write(
        personal / "commands/fix.md",
        "---\narguments: [file]\ndisable-model-invocation: true\n---\n"
        "Mend $file, $2, $HOME: $ARGUMENTS",
    )
    write(personal / "skills/ship/SKILL.md", "---\ndescription: Release it\n---\nSTEPS")
    write(personal / "skills/ship/list.txt", "LIST")
    text = sent('/fix a.py "b c"')
    assert (
        'Mend a.py, b c, $HOME: a.py \\"b c\\"' in text,
        "Release it" in text,
        "STEPS" in text,
    ) == (True, True, False)
    assert "Mend a.py" in sent("and now?")
    asked = [
        {"id": "ship"},
        {"id": "ship", "file": "list.txt"},
        {"id": "ship", "file": "../../commands/fix.md"},
        {"id": "fix"},
    ]
    outputs = use(*(Call("knowledge", **it) for it in asked))
    assert [it[:5] for it in outputs] == ["STEPS", "LIST", "ERROR", "ERROR"]


def test_a_typed_skill_names_its_folder_and_the_request_only_grows(personal, sent, server):
    deploy, build = personal / "skills/deploy", personal / "skills/build"
    write(deploy / "SKILL.md", "---\ndescription: Ship\nneeds: [build]\n---\nRun scripts/go.sh")
    write(build / "SKILL.md", "---\ndescription: Build\n---\nRun make.sh")
    sent("/deploy shipping")
    first = server.chats[0].body["messages"]
    assert f"Run scripts/go.sh\n\nIts folder is {deploy}\n" in first[-1]["content"]
    assert f"Run make.sh\n\nIts folder is {build}\n" in first[-1]["content"]
    write(deploy / "last-run.log", "done")
    sent("and now?")
    assert server.chats[1].body["messages"][: len(first)] == first


def test_embeddings_are_paid_once_and_never_waited_for(
    root, engine, personal, sent, server, embedding
):
    write(personal / "notes/a.md", "Wash the car")
    write(personal / "notes/b.md", "Salt the soup")
    root.settings.set_values(("limits",), global_concurrent=1)
    server.before_embedding = hold = Hold()
    assert "Wash" not in sent("my vehicle")
    hold.release()
    engine.background.finish(60)
    assert ("Wash" in (text := sent("my vehicle")), "Salt" in text) == (True, False)
    engine.background.finish(60)
    assert (len(server.embedded), root.usage.ledger.entry(EMBEDDING_SCOPE).input) == (3, 3)
    url = server.url + ("/api/embed" if embedding == "ollama" else "/embeddings")
    key = hashlib.sha256("\0".join((embedding, "e", url, "Wash the car\nWash the car")).encode())
    assert read_json(root.layout / "embedding-cache.json")[key.hexdigest()]["v"][:2] == [1, 0]


def test_after_a_failure_keywords_serve_and_nothing_is_repeated(
    root, engine, personal, sent, server, embedding
):
    write(personal / "notes/a.md", "Wash the car")
    server.before_embedding = Refuse(500, "broken")
    for _ in range(2):
        assert "Wash" in sent("my car")
        engine.background.finish(60)
    assert (len(server.embedded), root.usage.ledger.entry(EMBEDDING_SCOPE).unmetered_calls) == (
        2,
        1,
    )
    assert "HTTP 500, broken" in engine.embeddings.failure()


def test_files_are_suggested_by_name_and_by_meaning_only_if_that_is_on(
    root, engine, session, workspace, server, embedding
):
    for name, text in {
        "src/cart_total.py": "soup",
        "src/garage.py": "car",
        "ignored/cart.py": "",
        ".env": "car",
        "secrets.txt": "car",
        ".gitignore": "ignored",
    }.items():
        write(workspace / name, text)
    meta = root.sessions.meta(session)

    def suggest(draft):
        return engine.suggester.suggest(meta, draft, CancelToken())

    server.meanings = [("garage", "vehicle"), ("soup",)]
    assert (suggest("the cartTotal is off"), suggest("my vehicle")) == (["src/cart_total.py"], [])
    root.settings.set_values(("composer_suggestions",), semantic=True)
    assert (suggest("my vehicle"), server.embedded) == ([], [])
    root.settings.trust.add(meta.directory)
    assert suggest("my vehicle") == ["src/garage.py"]
    assert server.embedded == ["my vehicle", "src/cart_total.py\nsoup", "src/garage.py\ncar"]
    folder = hashlib.sha256(meta.directory.encode()).hexdigest()
    assert (
        len(read_json(root.layout / "composer-suggestions" / folder / "embedding-cache.json")) == 3
    )


@pytest.mark.parametrize("between", ["Read this first", "# NEVER deploy"])
def test_a_rule_file_that_opens_with_a_line_is_sent_whole_and_can_be_switched(
    root, session, workspace, trusted, sent, between
):
    text = f"---\n{between}\n---\nTHEIRS\n"
    write(workspace / "AGENTS.md", text)
    directory = root.sessions.meta(session).directory
    for enabled in (True, False, True):
        rule = root.knowledge.library.find(directory, "project", "AGENTS.md")
        root.knowledge.editor.set_enabled(rule, enabled)
        assert (between in (request := sent()), "THEIRS" in request) == (enabled, enabled)
    assert (workspace / "AGENTS.md").read_text() == text


def test_front_matter_as_other_tools_write_it_is_read(root, personal, sent):
    write(personal / "rules/py.md", "---\nglobs: *.py\nalwaysApply: true\n---\nRULE")
    write(personal / "commands/pr.md", "---\nargument-hint: [n] [why]\ndescription: A: b\n---\nGO")
    command = root.knowledge.library.find(None, "personal", "commands/pr")
    assert (command.argument_hint, command.description) == ("[n] [why]", "A: b")
    assert "RULE" in sent()
