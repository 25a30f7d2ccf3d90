"""Whatever is wrong, the offered actions lead to a healthy root, and the evidence is kept."""

import errno
import re
import shutil
from contextlib import suppress

import pytest

from kxen_desktop.disk.errors import KxenError, SaveUnconfirmed
from kxen_desktop.disk.filesystem import Lack
from kxen_desktop.engine.reports.costs import cost_report
from kxen_desktop.engine.reports.usage import usage_report
from kxen_desktop.store.base.file_words import file_in_words
from kxen_desktop.store.base.findings import FindingKind
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.log import encode_line
from tests.support.data import (
    KEY,
    MODEL,
    SAMPLES,
    connect,
    copy_sample,
    files_in,
    in_trend,
    pay,
    say,
    spent,
    text_message,
    texts,
    write,
    write_project_config,
)
from tests.support.faulty_fs import FaultyFS
from tests.support.protocols import take, troubles

GARBAGE = b"<<<<<<< conflicted copy\n"


def check_headlines(root):
    """A headline names a file only if users edit it by that name. Any other has its own words."""
    for it in root.findings():
        words = re.sub(r"config\.toml|\bmcp\.json", "", it.headline)
        assert not re.search(r"\.(json|toml)", words), it.subject
        assert "the app's data" not in words or not it.needs_attention, it.subject


def walk(root):
    """Take the offered actions in their order until nothing is left. Return the kinds met."""
    kinds, tried, fewest = set(), set(), float("inf")
    while found := troubles(root):
        check_headlines(root)
        if len(found) < fewest:  # What was refused may have waited for that.
            tried, fewest = set(), len(found)
        kinds |= {it.kind for it in found}
        left = [
            (it.id, way) for it in found for way in it.remedies if (it.id, way.name) not in tried
        ]
        assert left, f"A dead end: {[(it.subject, it.headline, it.reason) for it in found]}"
        its_id, remedy = left[0]
        tried.add((its_id, remedy.name))
        with suppress(KxenError):
            remedy.run()
    check_headlines(root)
    return kinds | {it.kind for it in root.findings()}


def is_usable(root, workspace):
    session = root.sessions.create(str(workspace)).id
    before = spent(root)
    connect(root, "http://127.0.0.1:9")
    say(root, session, "Hello")
    pay(root, session)
    return texts(root, session) == ["Hello"] and spent(root)[0] == before[0] + 100


def one_file_of_each_kind(folder):
    def kind(path):
        parts = path.relative_to(folder).parts
        return parts[:-1][:1], parts[1:-1][:1] * (parts[0] == "bots"), len(parts), path.suffixes

    paths = sorted(it for it in folder.rglob("*") if it.suffix in (".json", ".jsonl", ".toml"))
    return {
        str((kind(it), it.name * (it.parent.name in (folder.name, "desktop")))): it for it in paths
    }.values()


@pytest.fixture
def used_root(tmp_path, workspace):
    """kxen's sample, in which this app has worked too."""
    folder = copy_sample("kxen-root", tmp_path / "used")
    with DataRoot(Layout(folder)) as root:
        walk(root)
        assert is_usable(root, workspace)
        root.deletions.delete(root.sessions.catalog().sessions[0].id)
        root.workspaces.path.write_text("[]")
    write(folder / "custom-provider.transaction.json", "")
    for name in ("imports.jsonl", "mirrors.json", "agents.json", "mcp.json", "budgets.json"):
        write(folder / "desktop" / name, "")
    empty = [it for it in one_file_of_each_kind(folder) if not it.stat().st_size]
    paths = [it.relative_to(folder) for it in one_file_of_each_kind(folder)]
    for path in empty:
        path.unlink()
    return folder, paths


@pytest.mark.parametrize("harm", ["garbled", "halved", "a folder"])
def test_any_file_may_be_damaged(used_root, tmp_path, workspace, trash, harm):
    folder, paths = used_root
    assert len(paths) > 20
    for number, name in enumerate(paths):
        path = shutil.copytree(folder, tmp_path / str(number)) / name
        before = path.read_bytes() if path.exists() else b"{}"
        path.unlink(missing_ok=True)
        if harm == "a folder":
            path.mkdir(parents=True)
        else:
            write(path, GARBAGE + before if harm == "garbled" else before[: len(before) // 2])
        with DataRoot(Layout(tmp_path / str(number))) as root:
            walk(root)
            assert is_usable(root, workspace), name
        if harm == "garbled":
            kept = files_in(tmp_path / str(number)) | files_in(trash)
            assert any(GARBAGE in it for it in kept.values()), name


@pytest.mark.parametrize("name", [it.name for it in (SAMPLES / "damaged").glob("*/")])
def test_each_damaged_sample(name, data_dir, workspace, trash):
    with DataRoot(Layout(copy_sample(f"damaged/{name}", data_dir))) as root:
        for session_id in root.recovery.all_ids():
            root.recovery.finding(session_id)
        walk(root)
        assert is_usable(root, workspace)


def test_every_kind_of_finding_leads_to_a_healthy_root(data_dir, workspace, trash):
    fs = FaultyFS()
    fs.lacks = lambda _: {Lack.LOCKS}
    with DataRoot(Layout(copy_sample("kxen-root", data_dir)), fs) as root:
        session = root.sessions.create(str(workspace)).id
        say(root, session, "One")
        root.deletions.delete(session)
        bundle = shutil.copytree(trash / f"{session}.kxen-session", data_dir.parent / "bundle")
        root.deletions.restore(session)
        say(root, session, "Two")
    shutil.copytree(bundle, root.deletions.folder / f"{session}.kxen-session")
    write(data_dir / "custom-provider.transaction.json", GARBAGE)
    write(data_dir / "usage-trend.json", GARBAGE)
    write(root.imports.path, GARBAGE)
    write(move := data_dir / f"knowledge-moves/{'a' * 64}.json", GARBAGE)
    with DataRoot(Layout(data_dir), fs) as root:
        (data_dir / "auth.json").chmod(0o644)
        root.settings.trust.add(str(workspace))
        write_project_config(workspace, "[broken")
        fs.fail("sync_folder", data_dir.name)
        with pytest.raises(SaveUnconfirmed):
            root.settings.trust.add("/other")
        fs.mend()
        write(root.settings.trust.path, f'["{workspace.as_posix()}"]')
        fs.fail("sync_file", f"{session}.jsonl", errno.EIO)
        with pytest.raises(SaveUnconfirmed):
            say(root, session, "Three")
        fs.mend()
        write(root.sessions.paths(session).log, GARBAGE)
        assert {it.headline for it in troubles(root)} >= {
            "The usage chart cannot be read",
            "Part of the record of imported history is lost",
        }
        assert (walk(root), move.exists()) == (set(FindingKind), False)
        assert is_usable(root, workspace)


def test_a_ledger_is_rebuilt_from_what_is_whole_and_from_the_calls(root, workspace):
    whole, cut = sorted(root.sessions.create(str(workspace)).id for _ in range(2))
    for scope in (whole, cut, cut):
        pay(root, scope)
    ledger = root.usage.ledger
    write(ledger.path, damaged := ledger.path.read_bytes().partition(cut.encode())[0])
    pay(root, whole)
    (finding,) = (it for it in troubles(root) if it.kind is FindingKind.DAMAGED)
    assert ("JSON" in finding.reason, "JSON" in finding.evidence.cause) == (False, True)
    assert finding.remedies[0].run().path.read_bytes() == damaged
    figures = [(it.input, it.unmetered_calls) for it in map(ledger.entry, (whole, cut))]
    assert (figures, troubles(root)) == ([(200, 0), (200, 1)], [])
    assert not root.usage.totals().usage_complete


def test_a_trend_is_rebuilt_and_what_is_left_of_the_day_is_unknown(root):
    pay(root, "ses_a", days_ago=1)
    pay(root, "ses_a")
    write(path := root.usage.trend.path, path.read_bytes()[:-40])
    pay(root, "ses_a")
    take(root, "rebuild")
    assert in_trend(root) == (300, 30, 1)


def test_what_a_rebuild_cannot_know_is_one_line_of_the_costs(root):
    pay(root, "ses_a")
    for damaged in (root.usage.ledger, root.usage.trend):
        write(damaged.path, GARBAGE)
        take(root, "rebuild")
    costs = cost_report(root, report := usage_report(root))
    (nameless,) = (it for it in costs.models if not it.model.model)
    assert nameless.spent.unknown_calls == report.total.unknown_calls


@pytest.mark.parametrize(
    "name", ["custom-provider.transaction.json", f"knowledge-moves/{'a' * 64}.json"]
)
def test_the_advice_for_a_garbled_journal_is_one_that_can_work(data_dir, name):
    write(data_dir / name, GARBAGE)
    with DataRoot(Layout(data_dir)) as root:
        (finding,) = troubles(root)
        assert finding.reason.startswith("Its record cannot be read")
        finding.remedies[0].run()
        assert troubles(root) == []


def test_giving_up_a_provider_change_takes_its_keys_out_of_use(root):
    connect(root, "http://127.0.0.1:9")
    write(root.layout / "custom-provider.transaction.json", GARBAGE)
    take(root, "set-aside")
    assert MODEL.provider not in root.settings.accounts()
    assert any(KEY in it.evidence.path.read_text() for it in root.findings())


@pytest.mark.parametrize(
    ("role", "kept"), [("user", "A long 回"), ("assistant", "A long 回|(possibly incomplete)")]
)
def test_the_text_of_a_torn_record_can_be_kept(root, session, role, kept):
    say(root, session, "One")
    line = encode_line(text_message(session, "A long 回答", role))
    root.fs.append(root.sessions.paths(session).log, line[: line.index("答".encode()) + 1])
    assert "8 characters" in troubles(root)[0].safe
    take(root, "keep-text")
    assert (texts(root, session), troubles(root)) == (["One", kept], [])


def test_every_file_of_the_root_in_the_manual_has_words_of_its_own(root):
    rows = re.findall(
        r"^\| (`.*?) \|", (SAMPLES.parents[1] / "docs/data.md").read_text("utf-8"), re.M
    )
    names = re.findall(r"`([\w/.-]+\.(?:json|toml))`", " ".join(rows))
    unnamed = {it for it in names if "app's data" in file_in_words(root.layout, root.layout / it)}
    # These two stand in their rows without their session's folder.
    assert (len(names) > 30, unnamed) == (True, {"attachments.json", "files-read.json"})
