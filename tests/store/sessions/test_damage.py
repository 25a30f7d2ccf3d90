import json

import pytest

from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.sessions import log
from kxen_desktop.store.sessions.log import Gap
from tests.support.data import SAMPLES, copy_sample, files_in, read_json, say

CASES = read_json(SAMPLES / "damaged" / "expected.json")["cases"]
SESSION = "ses_a0c463c6a466499fb5a85b3193104c69"
READ_AS_KXEN_DOES = [
    "crlf-line-ends",
    "unknown-extra-fields",
    "revision-below-line-count",
    "broken-queue",
]
REFUSED = {
    "no-final-newline": "only partly saved",
    "torn-tail": "only partly saved",
    "torn-inside-utf8": "only partly saved",
    "nul-filled-tail": "only partly saved",
    "torn-tail-with-newline": "line 4",
    "corrupt-middle-line": "line 2",
    "duplicate-id": "line 4 .* used twice",
    "foreign-session-id": "line 3 .* belongs to session",
    "blank-line": "line 3",
    "bom": "line 1",
    "unknown-part-type": "line 3 .*audio",
    "null-tool-input": "line 2 .* may not be null",
    "missing-jsonl": "missing",
    "broken-meta": "not valid JSON",
}


@pytest.mark.parametrize("case", READ_AS_KXEN_DOES)
def test_a_sound_log_has_kxens_cursor_and_takes_an_append(root, data_dir, case):
    copy_sample(f"damaged/{case}", data_dir)
    expected = CASES[case]["strict_load"]
    assert root.sessions.cursor(SESSION) == expected["cursor"]
    assert root.sessions.revision(SESSION) == expected["revision"]
    say(root, SESSION, "more")
    assert root.sessions.meta(SESSION).message_revision == 5


@pytest.mark.parametrize("case", REFUSED)
def test_damage_is_named_and_nothing_is_written(root, data_dir, case):
    copy_sample(f"damaged/{case}", data_dir)
    before = files_in(data_dir)
    for action in (lambda: root.sessions.messages(SESSION), lambda: say(root, SESSION, "refused")):
        with pytest.raises(Damaged, match=REFUSED[case]):
            action()
    assert files_in(data_dir) == before
    assert [(it.kind, it.subject) for it in root.findings()] == [("damaged", SESSION)]


def test_the_readable_messages_of_a_damaged_log_show_around_its_gap(root, data_dir):
    copy_sample("damaged/corrupt-middle-line", data_dir)
    rows = root.sessions.rows(SESSION, 0, 99)
    assert [row.line if isinstance(row, Gap) else row.role for row in rows] == [
        "user",
        2,
        "user",
        "assistant",
    ]


def test_a_broken_compaction_stops_runs_but_not_reading(root, data_dir):
    copy_sample("damaged/broken-compaction", data_dir)
    assert len(list(root.sessions.messages(SESSION))) == 4
    assert "compact.json" in str(root.sessions.trouble(SESSION))


def test_unknown_fields_survive_an_edit(root, data_dir):
    copy_sample("damaged/unknown-extra-fields", data_dir)
    root.sessions.rename(SESSION, "Renamed")
    root.sessions.rewrite(SESSION, list(root.sessions.messages(SESSION)))
    paths = root.sessions.paths(SESSION)
    third = json.loads(paths.log.read_bytes().split(b"\n")[2])
    assert (read_json(paths.meta)["color"], third["starred"], third["parts"][0]["lang"]) == (
        "blue",
        True,
        "en",
    )


def test_stray_files_are_passed_by_and_a_meta_with_another_id_is_damage(root, session):
    folder = root.sessions.folder
    meta = root.sessions.paths(session).meta.read_bytes()
    for name in (".DS_Store", f"{session} (conflicted copy).json", "notes.json", "ses_other.json"):
        (folder / name).write_bytes(meta)
    (folder / "ses_folder.json").mkdir()
    catalog = root.sessions.catalog()
    assert [meta.id for meta in catalog.sessions] == [session]
    assert sorted(catalog.damaged) == ["ses_folder", "ses_other"]


def test_a_line_over_the_limit_is_refused_and_one_in_the_log_is_a_gap(root, session, monkeypatch):
    big = say(root, session, "x" * 5000)
    last = say(root, session, "after")
    monkeypatch.setattr(log, "MOST_LINE_BYTES", 1000)
    with pytest.raises(Invalid, match="limit of 128 MB"):
        root.sessions.append(big.model_copy(update={"id": "msg_again"}))
    index = log.scan(root.fs, root.sessions.paths(session).log, session)
    assert ("limit of 128 MB" in index.gaps[0].reason, index.rows) == (True, {last.id: 1})
