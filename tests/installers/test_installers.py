"""What can be checked of the installers without building one."""

import json
import plistlib
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImageReader

CHECKOUT = Path(__file__).parents[2]
APPLE = {
    "APPLE_SIGNING_IDENTITY": "Me",
    "APPLE_ID": "a",
    "APPLE_TEAM_ID": "t",
    "APPLE_PASSWORD": "p",
}


@pytest.fixture
def load(monkeypatch):
    for folder in ("packaging", "scripts"):
        monkeypatch.syspath_prepend(CHECKOUT / folder)
    return import_module


@pytest.fixture
def make_dmg(load, tmp_path, monkeypatch):
    """Apple's tools are stand-ins. Returns how they were called."""

    def make(credentials, verdict="Accepted"):
        called = []

        def run(command, **_):
            called.append(" ".join(map(str, command[:2])))
            if "-srcfolder" in command:
                folder = Path(command[command.index("-srcfolder") + 1])
                assert sorted(it.name for it in folder.iterdir()) == ["A.app", "Applications"]
            return subprocess.CompletedProcess(command, 0, json.dumps({"status": verdict}))

        for name in APPLE:
            monkeypatch.setenv(name, credentials.get(name, ""))
        monkeypatch.setattr(subprocess, "run", run)
        (tmp_path / "A.app").mkdir(exist_ok=True)
        load("for_macos").wrap(tmp_path / "A.app")
        return called

    return make


@pytest.mark.skipif(sys.platform == "win32", reason="it makes a link")
def test_the_dmg_is_signed_and_notarised_only_with_credentials(make_dmg):
    unsigned = ["codesign --verify", "hdiutil create"]
    assert make_dmg({}) == unsigned
    assert make_dmg(APPLE) == [*unsigned, "codesign --sign", "xcrun notarytool", "xcrun stapler"]
    with pytest.raises(SystemExit, match="refused"):
        make_dmg(APPLE, "Invalid")
    with pytest.raises(SystemExit, match="also set APPLE_PASSWORD"):
        make_dmg(APPLE | {"APPLE_PASSWORD": ""})


def test_the_plists_are_valid(load):
    info = plistlib.loads(plistlib.dumps(load("for_macos").INFO))
    assert info["CFBundleExecutable"] == load("product").COMMANDS[0]
    assert plistlib.loads((CHECKOUT / "packaging/macos/entitlements.plist").read_bytes())


@pytest.mark.parametrize(("kind", "largest"), [("ico", 256), ("icns", 1024)])
def test_another_reader_takes_our_icons(qapp, load, kind, largest):
    buffer = QBuffer()
    buffer.setData(getattr(load("icons"), kind)())
    reader = QImageReader(buffer, kind.encode())
    images = [reader.read() for it in range(reader.imageCount()) if reader.jumpToImage(it)]
    assert (len(images), max(it.width() for it in images)) == (6, largest)


def test_the_translation_check_finds_what_is_unmarked_unfinished_or_garbled(load, tmp_path):
    check = load("translations")
    source = 'Button("Stop")\nInvalid(f"It has {n} faults")\nInvalid(tr("It is fine"))\nf("name")'
    assert {it.lineno for it in check.unmarked(check.ast.parse(source))} == {1, 2}
    messages = [("a", ' type="unfinished">甲'), ("{n} b", ">{m} 乙"), ("{n} c", ">{n} 丙")]
    body = "".join(
        f"<message><source>{text}</source><translation{rest}</translation></message>"
        for text, rest in messages
    )
    (tmp_path / "a.ts").write_text(f"<TS>{body}</TS>", "utf-8")
    assert len(list(check.translation_problems(tmp_path / "a.ts"))) == 2
