"""Build this system's installer into dist/. The program in it must pass the smoke test first."""

import hashlib
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

import for_linux
import for_macos
import for_windows
from product import BUILD, DIST, NAME, PACKAGING, SLUG

_WRAPPERS = {"linux": for_linux.wrap, "win32": for_windows.wrap, "darwin": for_macos.wrap}


def program_for(system: str) -> Path:
    return BUILD / system / (f"{NAME}.app" if system == "darwin" else SLUG)


def freeze() -> None:
    program = program_for(sys.platform)
    options = ["--noconfirm", "--clean", "--log-level=WARN", f"--distpath={program.parent}"]
    options.append(f"--workpath={BUILD / 'work'}")
    _python("-m", "PyInstaller", *options, PACKAGING / "frozen/app.spec")
    if sys.platform == "linux":
        for_linux.finish(program)
    commands = program / "Contents/MacOS" if sys.platform == "darwin" else program
    _python(PACKAGING / "smoke.py", commands)


def wrap(system: str) -> None:
    DIST.mkdir(exist_ok=True)
    for path in _WRAPPERS[system](program_for(system)):
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        Path(f"{path}.sha256").write_bytes(f"{digest}  {path.name}\n".encode())
        print(f"dist/{path.name}: {path.stat().st_size / 1e6:.1f} MB")


def _python(*arguments: str | Path) -> None:
    if status := subprocess.call([sys.executable, *arguments]):
        raise SystemExit(status)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    step = parser.add_mutually_exclusive_group()
    step.add_argument("--freeze", action="store_true", help="only build and test the program")
    step.add_argument("--wrap", choices=_WRAPPERS, help="only pack that system's program")
    arguments = parser.parse_args()
    if not arguments.wrap:
        freeze()
    if not arguments.freeze:
        wrap(arguments.wrap or sys.platform)


if __name__ == "__main__":
    main()
