"""What every part of the build needs to know."""

import platform
import tomllib
from pathlib import Path

from kxen_desktop import __version__

PACKAGING = Path(__file__).resolve().parent
CHECKOUT = PACKAGING.parent
BUILD, DIST = CHECKOUT / "build", CHECKOUT / "dist"

NAME, SLUG, IDENTIFIER = "Kxen Desktop", "kxen-desktop", "app.kxen.KxenDesktop"
VERSION = __version__
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
COMMANDS: list[str] = [*PROJECT["gui-scripts"], *PROJECT["scripts"]]  # The window's is first.
NOTICES = "THIRD-PARTY-NOTICES.txt"


def download(system: str, ending: str) -> Path:
    machine = platform.machine().lower().replace("amd64", "x86_64").replace("aarch64", "arm64")
    return DIST / f"{SLUG}-{VERSION}-{system}-{machine}{ending}"
