"""Sessions that kxen wrote and a byte edit damaged get kxen's verdict and kxen's repair."""

import hashlib

import pytest

from kxen_desktop.store.base.errors import Damaged
from kxen_desktop.store.recovery.repair import NotProvable
from tests.support.data import SAMPLES, copy_sample, files_in, read_json, say

CASES = read_json(SAMPLES / "damaged" / "expected.json")["cases"]
SESSION = "ses_a0c463c6a466499fb5a85b3193104c69"
# kxen calls these healthy, or cannot inspect them at all.
STRICTER = {
    "missing-jsonl": "missing",
    "null-tool-input": "may not be null",
    "broken-meta": f"{SESSION}.json",
    "broken-compaction": "compact.json",
}
REPAIRED = [name for name, case in CASES.items() if case["repair"]["ok"] and name not in STRICTER]


@pytest.fixture
def case(request, root, data_dir):
    copy_sample(f"damaged/{request.param}", data_dir)
    return CASES[request.param] | {"name": request.param}


def without_wording(report):
    report["session"]["messages"].pop("error", None)
    report["queue"]["integrity"].pop("error", None)
    report["queue"]["blocked"] = bool(report["queue"]["blocked"])
    return report


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize("case", CASES, indirect=True)
def test_the_verdict(root, data_dir, case):
    before = files_in(data_dir)
    report = root.recovery.inspect(SESSION).as_json()
    if cause := STRICTER.get(case["name"]):
        messages = report["session"]["messages"]
        assert (messages["status"], report["session"]["repairable"]) == ("corrupt", False)
        assert cause in messages["error"]
    else:
        assert without_wording(report) == without_wording(case["inspect"])
    assert files_in(data_dir) == before


@pytest.mark.parametrize("case", REPAIRED, indirect=True)
def test_the_repaired_bytes(root, case):
    paths, expected = root.sessions.paths(SESSION), case["repair"]
    before = paths.log.read_bytes()
    report = root.recovery.repair(SESSION)
    assert report.log.as_json() == expected["messages"]
    assert (digest(paths.log), digest(paths.meta)) == (
        expected["jsonl_sha256"],
        expected["meta_sha256"],
    )
    assert (report.evidence_path is not None) == expected["backup_written"]
    if backup := report.evidence_path:
        assert (backup.read_bytes(), backup.parent.name) == (before, ".recovery")
    say(root, SESSION, "and on it goes")


@pytest.mark.parametrize("case", [name for name in CASES if name not in REPAIRED], indirect=True)
def test_what_cannot_be_proved_fails_closed(root, data_dir, case):
    before = files_in(data_dir)
    for recover in (root.recovery.repair, root.recovery.clear):
        with pytest.raises(NotProvable):
            recover(SESSION)
    assert files_in(data_dir) == before


@pytest.mark.parametrize(
    ("case", "shape"),
    [
        ("bom", "mmmm"),
        ("blank-line", "mmmm"),
        ("broken-meta", "mmmm"),
        ("null-tool-input", "mmmm"),
        ("corrupt-middle-line", "m-mm"),
        ("torn-inside-utf8", "mmm-"),
        ("foreign-session-id", "mm-mm"),
        ("unknown-part-type", "mmm-m"),
    ],
    indirect=["case"],
)
def test_salvage_copies_what_is_readable_and_marks_the_gaps(root, data_dir, case, shape):
    before = files_in(data_dir)
    made = root.recovery.salvage(SESSION)
    roles = [message.role for message in root.sessions.messages(made.id)]
    assert "".join("-" if role == "system" else "m" for role in roles) == shape
    assert made.message_revision == len(shape)
    assert before.items() < files_in(data_dir).items()


@pytest.mark.parametrize("case", ["missing-jsonl"], indirect=True)
def test_with_nothing_to_salvage_no_session_is_made(root, case):
    with pytest.raises(Damaged, match=r"No such file|cannot find|not found"):
        root.recovery.salvage(SESSION)
    assert len(root.sessions.catalog().sessions) == 1
