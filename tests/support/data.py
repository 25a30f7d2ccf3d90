"""Short ways to make and read test data."""

import hashlib
import json
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

import pytest

from kxen_desktop.disk.local import LocalFileSystem
from kxen_desktop.engine.models.pricing import tariff_of, with_tariff
from kxen_desktop.store.base.json_write import compact
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.sessions.records import TextPart, new_message
from kxen_desktop.store.settings.config import CustomProvider
from tests.support.bots import BLOCKED_RUN

SAMPLES = Path(__file__).parent.parent / "samples"
EXPECTED = json.loads((SAMPLES / "kxen-root.expected.json").read_text("utf-8"))
LABELS = EXPECTED["labels"]
BLOCKED, RECORDED = EXPECTED["consolidation_attempts"]  # The sample's two findings.
MODEL = ModelRef(provider="custom:test", model="test-model")
KEY = "sk-test-0123456789abcdef"
# One grey pixel.
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg=="


def copy_sample(name, target):
    shutil.copytree(SAMPLES / name, target, dirs_exist_ok=True, copy_function=shutil.copyfile)
    if (target / "auth.json").exists():
        LocalFileSystem().chmod(target / "auth.json", 0o600)  # git keeps no modes.
    return target


def text_message(session_id, text, role="user"):
    return new_message(session_id, role, [TextPart(text=text)])


def say(root, session_id, text, role="user"):
    message = text_message(session_id, text, role)
    root.sessions.append(message)
    return message


def texts(root, session_id):
    """Each message's text parts, joined by |."""
    return [
        "|".join(part.text for part in message.parts if isinstance(part, TextPart))
        for message in root.sessions.messages(session_id)
    ]


def connect(root, url, protocol="openai", retries=0):
    """Retries are off unless a test is about them, so that a scripted failure ends its turn."""
    provider = CustomProvider(base_url=url, models=[MODEL.model, "other-model"])
    root.settings.save_custom_provider("test", provider.speaking(protocol), KEY)
    root.settings.set_role("chat", MODEL)
    root.preferences.set(retries=retries)
    if sys.platform == "win32":  # Its sandbox needs a person, so kxen-agent would run no command.
        root.settings.set_values(("commands",), sandbox=False)


def spent(root):
    totals = root.usage.totals()
    return totals.input, totals.output, totals.unmetered_calls


def read_json(path):
    return json.loads(path.read_text("utf-8"))


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.suffix != ".lock"
    }


def pay(root, scope, model=MODEL, tokens=(100, 10), days_ago=0, **detail):
    """Count a call. With no `tokens` it is UNKNOWN."""
    limits, now = root.settings.config().limits, datetime.now(UTC)
    tariff = tariff_of(model, limits, root.settings, now)
    attempt = root.usage.start(with_tariff(root.usage.prepare(scope, model), tariff))
    if tokens:
        attempt = root.usage.report(attempt, *tokens, **detail)
    noon = datetime.combine(date.today() - timedelta(days=days_ago), time(12))
    root.usage.settle(attempt, int(noon.timestamp() * 1000))


def write_project_config(workspace, text):
    (workspace / ".agents/kxen").mkdir(parents=True, exist_ok=True)
    (workspace / ".agents/kxen/config.toml").write_text(text)


def calls(root, session_id):
    return [
        it
        for message in root.sessions.messages(session_id)
        for it in message.parts
        if it.type == "tool_call"
    ]


def decisions(root, session_id):
    return [
        it.decision
        for message in root.sessions.messages(session_id)
        for it in message.parts
        if it.type == "approval"
    ]


def git(folder, *arguments):
    needs_git()
    identity = [
        "-c",
        "user.name=a",
        "-c",
        "user.email=a@example.com",
        "-c",
        "protocol.file.allow=always",
    ]
    return subprocess.run(
        ["git", *identity, *map(str, arguments)],
        cwd=folder,
        check=True,
        capture_output=True,
        text=True,
    ).stdout


def commit_all(folder):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", "start")


def needs_git():
    if not shutil.which("git"):
        pytest.skip("git is not installed")


@contextmanager
def made_read_only(folder):
    """Modes do not stop an administrator, so this also checks that nothing was changed."""
    modes = {path: path.stat().st_mode for path in (folder, *folder.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    before = {path: path.stat().st_ctime_ns for path in modes}
    try:
        yield
        assert {path: path.stat().st_ctime_ns for path in (folder, *folder.rglob("*"))} == before
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


def make_link(path, target):
    with suppress(OSError):
        path.symlink_to(target)
    if not path.is_symlink():
        pytest.skip("links cannot be made here")


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


# What the sample root has UNKNOWN or unfinished, by each finding's subject.
CUT_OFF_GOAL = "goal_e494604597694af2b67fd75dd47a11fc"
CUT_OFF_CALL = "op_d79a1465512f45f9a43a30a9ac74e261"
SAMPLE_FINDINGS = [CUT_OFF_GOAL, BLOCKED_RUN, BLOCKED, CUT_OFF_CALL, RECORDED]


def content_of(message):
    """What stays the same when a rewind moves it to a branch, where it has another id."""
    return f"{message.created_at}-{hashlib.sha256(compact(message.parts)).hexdigest()}"


def in_trend(root):
    """What `spent` gives, but by the daily trend as it is on disk."""
    shares = [
        it for day in root.usage.trend.read().days.values() for it in day.by_provider.values()
    ]
    names = "input", "output", "unmetered_calls"
    return tuple(sum(getattr(it, name) for it in shares) for name in names)
