#!/usr/bin/env python3
"""Run, test and check Kxen Desktop from a checkout. Needs only Python 3.11 or later.

  run [ARGS]    open the app; ARGS go to kxen-desktop
  ctl [ARGS]    run kxenctl
  test [ARGS]   run the tests; ARGS go to pytest. --quick leaves out those marked slow, ui or crash
  live PROVIDER MODEL [MODEL]
                try real turns with a real provider, which costs a few cents
  agents [ARGS] install Claude Code, Codex and opencode, and host each against a scripted model
  sweep         run the crash sweep and count the states that it checks
  bench         measure speed against its targets; --json for scripts
  check         ruff, mypy, import-linter and the translations
  translate     bring the Qt Linguist files up to date, and compile them
  package       build this system's installer into dist/, and smoke-test the program in it
  smoke         build a wheel, install it outside the checkout and try every command
  lock [ARGS]   write requirements.lock anew; needs uv, and ARGS go to `uv pip compile`

Each command first brings .venv in line with requirements.lock.
"""

from __future__ import annotations

import ctypes
import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
ENVIRONMENT = CHECKOUT / ".venv"
LOCK = CHECKOUT / "requirements.lock"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
PIP = (PYTHON, "-m", "pip", "--disable-pip-version-check", "--quiet")
INSTALL_COMMANDS = {
    "apt-get": ["apt-get", "install", "-y", "--no-install-recommends"],
    "dnf": ["dnf", "install", "-y"],
    "pacman": ["pacman", "-S", "--needed", "--noconfirm"],
}


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def call(*command: str | Path, cwd: Path | None = CHECKOUT) -> None:
    status = subprocess.call(command, cwd=cwd)
    if status:
        raise SystemExit(status)


def prepare(*command: str | Path) -> None:
    """Run a set-up step with its output on stderr, so that stdout is the command's alone."""
    if subprocess.call(command, cwd=CHECKOUT, stdout=sys.stderr):
        raise SystemExit(f"Setting up failed at: {shlex.join(map(str, command))}")


def become(*command: str | Path, cwd: Path | None = None) -> None:
    """Replace this process where the system can, so that signals reach the program itself."""
    if os.name == "nt":
        call(*command, cwd=cwd)
        return
    if cwd:
        os.chdir(cwd)
    os.execv(command[0], [str(word) for word in command])


def package_manager() -> str | None:
    return next((name for name in INSTALL_COMMANDS if shutil.which(name)), None)


def administrator_prefix() -> list[str] | None:
    """What to put before a command to run it as root without a prompt; None if nothing will."""
    if sys.platform == "win32" or os.geteuid() == 0:
        return []
    if shutil.which("sudo"):
        allowed = subprocess.call(["sudo", "-n", "true"], stderr=subprocess.DEVNULL) == 0
        return ["sudo", "-n"] if allowed else None
    return None


def install_system_packages(manager: str, packages: list[str]) -> None:
    command = INSTALL_COMMANDS[manager] + packages
    prefix = administrator_prefix()
    if prefix is None:
        raise SystemExit(
            "Some system packages are missing. Install them, then try again:\n\n"
            f"    sudo {shlex.join(command)}\n"
        )
    say(f"Installing system packages: {' '.join(packages)}")
    if manager == "apt-get":
        # One unreachable source fails the update but need not stop the install.
        subprocess.call([*prefix, "apt-get", "update", "-qq"], stdout=sys.stderr)
    prepare(*prefix, "env", "DEBIAN_FRONTEND=noninteractive", *command)


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def ensure_qt_libraries(*groups: str) -> None:
    if not sys.platform.startswith("linux"):
        return
    import tomllib  # Late, so that an older Python gets as far as the version check.

    table = tomllib.loads((CHECKOUT / "resources/linux-libraries.toml").read_text("utf-8"))
    missing = {
        library: packages
        for group in groups
        for library, packages in table[group].items()
        if not can_load(library)
    }
    if not missing:
        return
    manager = package_manager()
    if manager is None:
        raise SystemExit(f"Qt needs these libraries; install them first: {' '.join(missing)}")
    install_system_packages(manager, sorted({names[manager] for names in missing.values()}))


def offer_helpers() -> None:
    """Install what the app works better with, where that needs no password."""
    wanted = {"rg": "ripgrep"} | ({"bwrap": "bubblewrap"} if sys.platform == "linux" else {})
    if not (missing := [package for it, package in wanted.items() if not shutil.which(it)]):
        return
    if (manager := package_manager()) and administrator_prefix() is not None:
        with suppress(SystemExit):
            install_system_packages(manager, missing)
            return
    say(f"The app works better if you install {' and '.join(missing)} too.")


def ensure_environment() -> None:
    inputs = [LOCK, CHECKOUT / "pyproject.toml", CHECKOUT / "kxen_desktop/__init__.py"]
    wanted = hashlib.sha256(os.fsencode(CHECKOUT) + b"".join(map(Path.read_bytes, inputs)))
    stamp = ENVIRONMENT / "installed.sha256"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted.hexdigest():
        return
    # Debian and Ubuntu ship Python without the part that puts pip into an environment.
    if importlib.util.find_spec("ensurepip") is None and package_manager() == "apt-get":
        install_system_packages("apt-get", [f"python3.{sys.version_info.minor}-venv"])
    offer_helpers()
    say("Installing the locked dependencies into .venv. This takes a minute or two, once.")
    prepare(sys.executable, "-m", "venv", "--clear", ENVIRONMENT)
    prepare(*PIP, "install", "--no-deps", "--require-hashes", "-r", LOCK)
    prepare(*PIP, "install", "--no-deps", "--no-build-isolation", "--editable", CHECKOUT)
    prepare(PYTHON, "-m", "compileall", "-q", "kxen_desktop")
    stamp.write_text(wanted.hexdigest())


def run(arguments: list[str]) -> None:
    headless = os.environ.get("QT_QPA_PLATFORM") == "offscreen"
    ensure_qt_libraries(*(["always"] if headless else ["always", "x11"]))
    ensure_environment()
    become(PYTHON, "-m", "kxen_desktop", *arguments)


def ctl(arguments: list[str]) -> None:
    ensure_environment()
    become(PROGRAMS / "kxenctl", *arguments)


def test(arguments: list[str]) -> None:
    ensure_qt_libraries("always")
    ensure_environment()
    offer_helpers()
    if "--quick" in arguments:
        others = [it for it in arguments if it != "--quick"]
        arguments = ["-n", "auto", "-m", "not (slow or ui or crash)", *others]
    become(PYTHON, "-m", "pytest", *arguments, cwd=CHECKOUT)


def live(arguments: list[str]) -> None:
    if len(arguments) < 2:
        raise SystemExit("Name a provider, or PROTOCOL=URL, and a model: live openai gpt-5.6-luna")
    os.environ["KXEN_TEST_LIVE"] = " ".join(arguments)
    test(["tests/live", "-v", "--tb=line"])  # A long traceback would print the key.


def agents(arguments: list[str]) -> None:
    if (npm := shutil.which("npm")) is None:
        raise SystemExit("The real agents need Node.js 22 or later, with npm.")
    ensure_environment()
    (folder := ENVIRONMENT / "agents").mkdir(exist_ok=True)
    shutil.copy(CHECKOUT / "tests/agents/package.json", folder)
    call(npm, "install", "--no-fund", "--no-audit", "--prefix", folder)
    os.environ["KXEN_TEST_AGENTS"] = str(folder)
    test(["tests/agents", *arguments])


def sweep(_: list[str]) -> None:
    ensure_environment()
    call(PYTHON, "-m", "tests.support.count_states")


def bench(arguments: list[str]) -> None:
    ensure_environment()
    call(PYTHON, "benchmarks/run.py", *arguments)


def check(_: list[str]) -> None:
    ensure_environment()
    call(PYTHON, "-m", "ruff", "check")
    call(PYTHON, "-m", "ruff", "format", "--check")
    for system in ("linux", "win32", "darwin"):
        call(PYTHON, "-m", "mypy", f"--platform={system}", f"--cache-dir=.mypy_cache/{system}")
    call(PROGRAMS / "lint-imports")
    call(PYTHON, "scripts/translations.py", "--check")


def translate(_: list[str]) -> None:
    ensure_environment()
    call(PYTHON, "scripts/translations.py")


def package(arguments: list[str]) -> None:
    ensure_qt_libraries("always", "x11", "wayland")
    # The first brings the second too, with which PyInstaller reads libraries.
    for manager, program, its_package in (
        ("apt-get", "dpkg-shlibdeps", "dpkg-dev"),
        (package_manager(), "objdump", "binutils"),
        (package_manager(), "rg", "ripgrep"),
    ):
        if manager and manager == package_manager() and not shutil.which(program):
            install_system_packages(manager, [its_package])
    ensure_environment()
    call(PYTHON, "packaging/build.py", *arguments)


def smoke(_: list[str]) -> None:
    ensure_qt_libraries("always")
    ensure_environment()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        programs = folder / "env" / PROGRAMS.name
        install = (*PIP, "--python", programs / PYTHON.name, "install", "--no-compile")
        prepare(*PIP, "wheel", "--no-deps", "--no-build-isolation", "-w", folder, CHECKOUT)
        prepare(PYTHON, "-m", "venv", "--without-pip", folder / "env")
        # The wheel's own requirements decide what is installed; the lock only picks versions.
        pins = [line.rstrip(" \\") for line in LOCK.read_text().splitlines() if "==" in line]
        (folder / "pins.txt").write_text("\n".join(pins))
        prepare(*install, "--constraint", folder / "pins.txt", *folder.glob("*.whl"))
        call(PYTHON, CHECKOUT / "packaging/smoke.py", programs, cwd=folder)


def lock(arguments: list[str]) -> None:
    if not shutil.which("uv"):
        raise SystemExit("Locking needs uv: python3 -m pip install uv")
    options = "--universal --python-version 3.11 --generate-hashes --no-annotate --quiet"
    call(
        *f"uv pip compile pyproject.toml --group dev {options} -o {LOCK.name}".split(),
        "--custom-compile-command=python3 scripts/dev.py lock",
        *arguments,
    )


COMMANDS: dict[str, Callable[[list[str]], None]] = {
    command.__name__: command
    for command in (
        run,
        ctl,
        test,
        live,
        agents,
        sweep,
        bench,
        check,
        translate,
        package,
        smoke,
        lock,
    )
}


def main(arguments: list[str]) -> int:
    if sys.version_info[:2] < (3, 11):  # noqa: UP036
        raise SystemExit(f"Kxen Desktop needs Python 3.11 or later, not {sys.version.split()[0]}.")
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    if not arguments or arguments[0] not in COMMANDS:
        say(__doc__)
        return 2
    COMMANDS[arguments[0]](arguments[1:])
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
