import errno
import hashlib
import json
import os
import shutil
import tempfile
import threading
from pathlib import Path

import pytest

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.knowledge import vectors
from kxen_desktop.store.knowledge.concepts import parse_concept, slug_of
from kxen_desktop.store.knowledge.ranking import bm25
from kxen_desktop.store.knowledge.watcher import KnowledgeWatcher
from kxen_desktop.store.root import DataRoot
from tests.support.data import files_in, make_link, read_json, write
from tests.support.processes import UNDER_WINE, kxenctl, kxenctl_json, wait_until

SKILL = "---\nname: ship\ndescription: Release it\n---\nSteps"


@pytest.fixture
def directory(root, workspace):
    return root.workspaces.open(workspace)


@pytest.fixture
def find(root, directory):
    return lambda name, scope="project": root.knowledge.library.find(directory, scope, name)


@pytest.fixture
def personal(scratch_home):
    return scratch_home.resolve() / ".agents"


def test_the_scan(root, directory, workspace, personal):
    for name in (
        "CLAUDE.md",
        ".agents/rules/a.md",
        ".agents/.hidden/b.md",
        ".agents/index.md",
        ".agents/x.txt",
        ".agents/kxen/no.md",
        ".agents/skills/s/more.md",
        ".agents/deep/.agents/kxen/no.md",
    ):
        write(workspace / name, "# Heading\ntext")
    write(workspace / ".agents/skills/s/SKILL.md", SKILL)
    write(workspace / ".agents/big.md", "x" * 300_000)
    write(workspace / ".agents/bad.md", "---\na: [\n---\n")
    write(personal / "notes/n.md", "---\nkind: Memory\n---\n")
    write(personal / "kxen/no.md", "private")
    shelf = root.knowledge.library.scan(directory)
    assert [(it.scope[:2], it.id, it.type) for it in shelf.concepts] == [
        ("pr", "CLAUDE.md", "rule"),
        ("pr", ".hidden/b", "concept"),
        ("pr", "bad", "invalid"),
        ("pr", "index", "index"),
        ("pr", "rules/a", "rule"),
        ("pr", "skills/s", "skill"),
        ("pe", "notes/n", "memory"),
    ]
    assert (shelf.concepts[0].description, list(shelf.skipped.values())) == (
        "Heading",
        ["it is larger than 256 KB"],
    )


def test_no_link_is_followed_and_a_root_inside_the_scope_stays_private(
    workspace, personal, tmp_path
):
    secret = write(tmp_path / "outside/secret.md", "secret")
    write(personal / "data/sessions/x.md", "private")
    (workspace / ".agents").mkdir()
    for name, target in (
        ("AGENTS.md", secret),
        (".agents/a.md", secret),
        (".agents/notes", secret.parent),
    ):
        make_link(workspace / name, target)
    knowledge = DataRoot(Layout(personal / "data")).knowledge
    assert knowledge.library.scan(str(workspace)).concepts == []
    with pytest.raises(Invalid, match="link"):
        knowledge.editor.create(str(workspace), "project", "note", "a", "b")


def test_front_matter_in_its_many_spellings():
    text = (
        "---\nalways_apply: yes\nglob: '*.{ts,tsx}, src/**'\n"
        "user-invocable: 0\ndate: 2026-03-01\nargument-hint: [file]\ndescription: 12\n---\nbody"
    )
    it = parse_concept("project", "x", Path("x.md"), text)
    assert (it.always, it.globs, it.for_user, it.date, it.argument_hint, it.description) == (
        True,
        ("*.{ts,tsx}", "src/**"),
        False,
        "2026-03-01",
        "[file]",
        "12",
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text", ["---\r\n# why\r\ndescription: 规则\r\n---\r\n正文\r\n", "规则\n正文"]
)
def test_switching_off_and_on_gives_the_same_bytes(root, workspace, find, encoding, text):
    path = write(workspace / ".agents/rules/a.md", text.encode(encoding))
    root.knowledge.editor.set_enabled(find("a"), False)
    assert (find("a").enabled, find("a").description) == (False, "规则")
    root.knowledge.editor.set_enabled(find("a"), True)
    assert path.read_bytes() == text.encode(encoding)


def test_a_note_overwrites_nothing(root, personal, find):
    def note(body):
        return root.knowledge.editor.create(
            None, "personal", "note", "Use uv for installs", body, note_type="convention"
        )

    assert [note(it).id[6:] for it in "aba"] == [
        "use-uv-for-installs",
        "use-uv-for-installs-2",
        "use-uv-for-installs",
    ]
    first = find("use-uv-for-installs", "personal")
    assert first.text.startswith(
        '---\ntype: note\nnote-type: convention\ndescription: "Use uv for installs"\ndate: 2'
    )
    first.path.write_text("from an editor")
    with pytest.raises(Invalid, match="changed by something else"):
        root.knowledge.editor.save(first, "mine")
    digest = hashlib.sha256("建索引".encode()).hexdigest()[:8]
    assert [slug_of(it) for it in ("!!", "建索引")] == ["note", f"建索引-{digest}"]


def test_bm25_reads_english_code_and_chinese():
    documents = [
        "Install packages with uv",
        "生产环境建索引会锁表",
        "parseCartTotal rounds down",
        "the a of",
    ]
    for query, best in (("installing a package", 0), ("怎么建索引", 1), ("cart_total", 2)):
        assert [at for at, it in enumerate(bm25(query, documents)) if it] == [best]


def test_the_vector_cache_drops_the_least_used_and_a_damaged_one_is_left(root, monkeypatch, stored):
    monkeypatch.setattr(vectors, "MOST_VECTORS", 2)
    monkeypatch.setattr(vectors, "_DROPPED", 1)
    cache = root.knowledge.vectors
    cache.path.write_text('{"a":{"v":[1],"t":1},"b":{"v":[0.5],"t":2}}')
    cache.get(["a"])
    cache.add({"c": [0.25, -1e-9]})
    assert list(read_json(cache.path)) == ["a", "c"]
    assert stored.knowledge.vectors.get(["c"]) == cache.get(["c"])
    cache.path.write_text("[")
    with pytest.raises(Damaged):
        cache.get(["a"])
    assert ([it.subject for it in root.findings()], cache.path.read_text()) == (
        ["embedding-cache.json"],
        "[",
    )


def test_the_commands(workspace, personal):
    write(workspace / ".agents/skills/s/SKILL.md", SKILL)
    write(workspace / "AGENTS.md", "Be brief")
    write(workspace / ".agents/notes/n.md", "ours")
    write(personal / "notes/n.md", "mine")
    here = "--workspace", workspace
    moved = kxenctl_json("knowledge", "move", "ship", *here, "--to", "personal")
    assert moved == {
        "id": "skills/s",
        "scope": "personal",
        "type": "skill",
        "description": "Release it",
        "enabled": True,
    }
    assert kxenctl_json("knowledge", "list", *here)[-1] == moved
    for name, cause in (
        ("AGENTS.md", "cannot be moved"),
        ("notes/n", "there already"),
        ("../x", "no project entry"),
    ):
        assert (
            cause in kxenctl("knowledge", "move", name, *here, "--to", "personal", status=1).stderr
        )
    assert kxenctl_json("recovery", "list") == []


def test_a_move_from_one_real_disk_to_another(tmp_path, workspace, trash):
    if not Path("/dev/shm").is_dir() or Path("/dev/shm").stat().st_dev == tmp_path.stat().st_dev:
        pytest.skip("there is no second disk")
    write(workspace / ".agents/skills/s/SKILL.md", SKILL)
    write(workspace / ".agents/skills/s/bin/run", "#!/bin/sh").chmod(0o755)
    before = files_in(workspace / ".agents/skills")
    with (
        tempfile.TemporaryDirectory(dir="/dev/shm") as other,
        DataRoot(Layout(tmp_path / "root", personal=Path(other))) as root,
    ):
        root.knowledge.moves.move(
            str(workspace), root.knowledge.library.find(str(workspace), "project", "ship")
        )
        assert files_in(Path(other, "skills")) == files_in(trash) == before
        assert os.access(Path(other, "skills/s/bin/run"), os.X_OK)
    assert not (workspace / ".agents/skills/s").exists()


@pytest.fixture
def claim(root, directory, workspace, find, fs):
    """Of a move that failed."""
    write(workspace / ".agents/notes/n.md", "text")
    fs.fail("rename", "notes/n.md", errno.EIO)
    with pytest.raises(KxenError):
        root.knowledge.moves.move(directory, find("n"))
    fs.mend()
    (path,) = (root.layout / "knowledge-moves").iterdir()
    return path


def test_a_move_is_finished_at_start_up(claim, restart, personal):
    assert (restart().findings(), files_in(personal), claim.exists()) == (
        [],
        {"notes/n.md": b"text"},
        False,
    )


def test_two_copies_that_differ_are_both_kept(claim, restart, personal, workspace):
    write(personal / "notes/n.md", "other")
    (finding,) = restart().findings()
    assert "differ" in finding.reason
    finding.remedies[1].run()
    assert ((workspace / ".agents/notes/n.md").read_text(), claim.exists()) == ("text", False)


@pytest.mark.parametrize("field", ["source", "destination", "staging", "relative"])
def test_a_claim_that_names_other_paths_moves_nothing(claim, restart, tmp_path, personal, field):
    victim = write(tmp_path / "victim.md", "mine")
    claim.write_text(json.dumps(read_json(claim) | {field: str(victim)}))
    assert (len(restart().findings()), victim.read_text(), files_in(personal)) == (1, "mine", {})


def test_a_claim_in_the_project_is_not_read(claim, restart, workspace, personal):
    for folder in (".agents/kxen/knowledge-moves", ".agents/knowledge-moves"):
        write(workspace / folder / claim.name, claim.read_bytes())
    claim.unlink()
    assert (restart().findings(), files_in(personal)) == ([], {})


@pytest.mark.skipif(UNDER_WINE, reason="Wine removes no folder while it is watched")
def test_a_folder_that_was_made_again_is_still_watched(root, personal):
    woken = threading.Event()
    watcher = KnowledgeWatcher(root, woken.set)
    write(personal / "notes/a.md", "a")
    watcher.follow(None)
    try:
        shutil.rmtree(personal / "notes")
        wait_until(lambda: not any(personal.glob("note*")))  # Windows waits for the watch.
        (personal / "notes").mkdir()

        def hears_an_edit():
            watcher.follow(None)
            woken.wait(0.2)
            woken.clear()
            write(personal / "notes/b.md", "b")
            return woken.wait(0.5)

        wait_until(hears_an_edit)
        assert hears_an_edit()
    finally:
        watcher.stop()


def test_a_singular_folder_gives_the_type_and_null_is_no_value(personal, find):
    write(personal / "rule/a.md", "---\nglobs: null\ndescription: ~\n---\nBe brief")
    concept = find("a", "personal")
    assert (concept.type, concept.globs, concept.description) == ("rule", (), "Be brief")
