"""A `.deb`, and a `.tar.gz` that runs from wherever it is unpacked."""

import shutil
import subprocess
import tarfile
import tempfile
import textwrap
from datetime import date
from pathlib import Path
from string import Template

import icons
from product import (
    CHECKOUT,
    COMMANDS,
    IDENTIFIER,
    NAME,
    NOTICES,
    PACKAGING,
    PROJECT,
    SLUG,
    VERSION,
    download,
)

_ICON_SIZES = (16, 24, 32, 48, 64, 128, 256, 512)
_EXECUTABLES = (*COMMANDS, "rg")
_OPTIONAL_PLUGINS = ("libqgtk3.so",)  # Qt does without it where there is no GTK.
_COMPLETIONS = {
    "bash": "bash-completion/completions/kxenctl",
    "zsh": "zsh/vendor-completions/_kxenctl",
    "fish": "fish/vendor_completions.d/kxenctl.fish",
}


def finish(program: Path) -> None:
    for command in COMMANDS[1:]:
        (program / command).symlink_to(SLUG)
    # A Python that was built from source comes with 25 MB of debugging symbols.
    pythons = [*program.glob("*/libpython*"), *program.glob("*/python3*/lib-dynload/*.so")]
    if pythons:
        subprocess.run(["strip", "--strip-debug", *pythons], check=True)


def wrap(program: Path) -> list[Path]:
    made = [_portable(program)]
    if shutil.which("dpkg-deb") and shutil.which("dpkg-shlibdeps"):
        return [_deb(program), *made]
    print("No .deb was made: that needs Debian's dpkg-dev.")
    return made


def _portable(program: Path) -> Path:
    def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)

    target = download("linux", ".tar.gz")
    extras = (CHECKOUT / "LICENSE", PACKAGING / f"linux/{SLUG}.desktop", icons.SVG)
    with tarfile.open(target, "w:gz") as archive:
        archive.add(program, SLUG, filter=anonymous)
        for path in (*extras, next(program.rglob(NOTICES))):
            archive.add(path, f"{SLUG}/{path.name}", filter=anonymous)
    return target


def _deb(program: Path) -> Path:
    target = download("linux", ".deb")
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch, "debian", SLUG)
        shutil.copytree(program, tree / "usr/lib" / SLUG, symlinks=True)
        (tree / "usr/bin").mkdir()
        for command in COMMANDS:
            (tree / "usr/bin" / command).symlink_to(f"../lib/{SLUG}/{command}")
        for name, content in _shared_files(program).items():
            _write(tree / "usr/share" / name, content)
        _write(tree / "DEBIAN/control", _control(tree).encode())
        for path in (tree, *tree.rglob("*")):  # Whatever the builder's umask.
            if not path.is_symlink():
                path.chmod(0o755 if path.is_dir() or _is_program(path) else 0o644)
        subprocess.run(["dpkg-deb", "--root-owner-group", "-Zxz", "-b", tree, target], check=True)
    return target


def _shared_files(program: Path) -> dict[str, bytes]:
    metainfo = Template((PACKAGING / "linux/metainfo.xml").read_text("utf-8")).substitute(
        identifier=IDENTIFIER,
        version=VERSION,
        date=date.today(),
        binaries="".join(f"<binary>{it}</binary>" for it in COMMANDS),
    )
    return {
        **{
            name: subprocess.check_output([program / "kxenctl", "completion", shell])
            for shell, name in _COMPLETIONS.items()
        },
        f"applications/{SLUG}.desktop": (PACKAGING / f"linux/{SLUG}.desktop").read_bytes(),
        f"metainfo/{IDENTIFIER}.metainfo.xml": metainfo.encode(),
        f"icons/hicolor/scalable/apps/{SLUG}.svg": icons.SVG.read_bytes(),
        **{f"icons/hicolor/{it}x{it}/apps/{SLUG}.png": icons.png(it) for it in _ICON_SIZES},
        f"doc/{SLUG}/copyright": (CHECKOUT / "LICENSE").read_bytes(),
        f"doc/{SLUG}/{NOTICES}": next(program.rglob(NOTICES)).read_bytes(),
    }


def _control(tree: Path) -> str:
    files = [it for it in tree.rglob("*") if it.is_file() and not it.is_symlink()]
    fields = {
        "Package": SLUG,
        "Version": VERSION,
        "Architecture": _output("dpkg", "--print-architecture"),
        "Maintainer": f"{NAME} project <{SLUG}@example.invalid>",
        "Installed-Size": sum(it.stat().st_size for it in files) // 1024,
        "Depends": f"{_libraries_needed(tree, files)}, bubblewrap, ca-certificates",
        "Recommends": "git, xdg-utils",
        "Suggests": "fonts-noto-cjk, libnotify-bin",
        "Section": "devel",
        "Priority": "optional",
        "Description": "work with AI models on your local projects\n"
        + textwrap.fill(PROJECT["description"], initial_indent=" ", subsequent_indent=" "),
    }
    return "".join(f"{name}: {value}\n" for name, value in fields.items())


def _libraries_needed(tree: Path, files: list[Path]) -> str:
    """As Debian's own tool reads them from the binaries, each with its least version."""
    _write(
        tree.parent / "control", f"Source: {SLUG}\n\nPackage: {SLUG}\nArchitecture: any\n".encode()
    )
    (tree / "DEBIAN").mkdir()
    binaries = [
        it
        for it in files
        if (".so" in it.name or _is_program(it)) and it.name not in _OPTIONAL_PLUGINS
    ]
    folders = {f"-l{it.parent}" for it in binaries if it.name.startswith("lib")}
    options = ("-O", "--warnings=0", "--ignore-missing-info", *folders)
    found = _output("dpkg-shlibdeps", *options, *binaries, cwd=tree.parent.parent)
    return found.removeprefix("shlibs:Depends=")


def _is_program(path: Path) -> bool:
    return path.name in _EXECUTABLES and "bash-completion" not in path.parts


def _output(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.check_output(command, cwd=cwd, text=True).strip()


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
