"""The `.app` in a `.dmg`, signed and notarised when the environment holds the credentials."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from product import NAME, PACKAGING, SLUG, VERSION, download

INFO = {
    "CFBundleExecutable": SLUG,
    "CFBundleDisplayName": NAME,
    "CFBundleVersion": VERSION,
    "CFBundleLocalizations": ["en", "zh-Hans"],
    "LSApplicationCategoryType": "public.app-category.developer-tools",
    "LSBackgroundOnly": False,  # PyInstaller would set it, because `kxenctl` uses a console.
    "LSMinimumSystemVersion": "14.0",
    "NSHighResolutionCapable": True,
    "NSLocalNetworkUsageDescription": "To reach a model server on your network, if you add one.",
    "NSPrincipalClass": "NSApplication",
}
_NOTARY = {"--apple-id": "APPLE_ID", "--team-id": "APPLE_TEAM_ID", "--password": "APPLE_PASSWORD"}


def signing_options() -> dict[str, str]:
    """For PyInstaller, which signs each binary with the hardened runtime, or else ad hoc."""
    if identity := os.environ.get("APPLE_SIGNING_IDENTITY"):
        entitlements = PACKAGING / "macos/entitlements.plist"
        return {"codesign_identity": identity, "entitlements_file": str(entitlements)}
    return {}


def wrap(app: Path) -> list[Path]:
    target, identity = download("macos", ".dmg"), signing_options().get("codesign_identity")
    missing = [it for it in ("APPLE_SIGNING_IDENTITY", *_NOTARY.values()) if not os.environ.get(it)]
    if missing and set(_NOTARY.values()) - set(missing):
        raise SystemExit(f"To notarise, also set {', '.join(missing)}.")
    _run("codesign", "--verify", "--deep", "--strict", app)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(app, Path(folder, app.name), symlinks=True)
        Path(folder, "Applications").symlink_to("/Applications")
        Path(folder).chmod(0o755)
        layout = ("-volname", NAME, "-fs", "HFS+", "-format", "ULMO")
        _run("hdiutil", "create", "-ov", "-srcfolder", folder, *layout, target)
    if identity:
        _run("codesign", "--sign", identity, "--timestamp", target)
    if missing:
        print(f"Not notarised: that needs {', '.join(missing)}.")
    else:
        _notarise(target)
    return [target]


def _notarise(image: Path) -> None:
    account = [word for flag, name in _NOTARY.items() for word in (flag, os.environ[name])]
    submit = ("notarytool", "submit", str(image), "--wait", "--output-format", "json", *account)
    verdict = json.loads(_run("xcrun", *submit))
    if verdict.get("status") != "Accepted":  # It exits 0 even then.
        raise SystemExit(f"Apple refused it. See: xcrun notarytool log {verdict.get('id')}")
    _run("xcrun", "stapler", "staple", image)


def _run(*command: str | Path) -> bytes:
    result = subprocess.run(command, stdout=subprocess.PIPE)
    if result.returncode:  # Not `check`, whose traceback would print the password.
        raise SystemExit(f"{command[0]} {command[1]} failed.")
    return result.stdout
