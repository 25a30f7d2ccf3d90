"""The program as one folder: Python, Qt as shared libraries, and nothing that is not used."""

import re
import sys
from pathlib import Path
from typing import Any

import for_macos
import for_windows
import icons
from notices import notices
from product import BUILD, CHECKOUT, COMMANDS, IDENTIFIER, NAME, NOTICES, PACKAGING, SLUG, VERSION
from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_data_files, copy_metadata

from kxen_desktop.engine.reports.diagnostics import LIBRARIES
from kxen_desktop.tools.ripgrep import find_ripgrep

Entry = tuple[str, str, str]  # Its place in the bundle, where it came from, and its kind.

_PROGRAMS = "kxen_desktop/resources/programs"
# The development tools are installed too, and some libraries import them if they can.
_UNUSED_MODULES = [
    *("_pytest", "pytest", "hypothesis", "mypy", "pydantic.mypy", "pydantic.v1.mypy"),
    *("setuptools", "pkg_resources", "rich", "click", "tkinter", "readline", "curses"),
    # Pillow does without these, which bring megabytes of codecs and of font code.
    *("PIL._avif", "PIL._imagingft", "PIL._imagingcms", "PIL._imagingtk", "PIL.ImageQt", "numpy"),
]
_PLUGINS = re.compile(
    r"platforms/(lib)?q(xcb|wayland|offscreen|windows|cocoa)\.|platformthemes/|iconengines/"
    r"|imageformats/(lib)?q(gif|ico|jpeg|svg|tiff|webp|macheif)\.|wayland-decoration|xdg-shell"
    r"|platforminputcontexts/lib(compose|ibus)"
)
# Graphics, fonts and input must be the system's own. These are what Python needs, and the helpers
# of Qt's that many systems lack.
_FROM_LINUX = re.compile(
    r"lib(python|ssl|crypto|ffi|sqlite3|lzma|bz2|uuid|expat|mpdec"
    r"|xcb-(cursor|icccm|image|keysyms|render-util|util))[\d.]*\.so"
)


def assemble() -> None:
    if (ripgrep := find_ripgrep()) is None:
        raise SystemExit("An installer holds ripgrep. Put `rg` on the PATH, then try again.")
    analysis = Analysis(
        [str(PACKAGING / "frozen/entry.py")],
        pathex=[str(CHECKOUT)],
        binaries=[(ripgrep, _PROGRAMS)],
        datas=[
            (str(CHECKOUT / "resources"), "kxen_desktop/resources"),
            *collect_data_files("lucide"),
            *collect_data_files("mermaidx"),
            *(it for library in LIBRARIES for it in copy_metadata(library)),
        ],
        hiddenimports=["lucide.data", "tzdata"],
        excludes=_UNUSED_MODULES,
        runtime_hooks=[str(PACKAGING / "frozen/before_hooks.py")],
    )
    files = _used([*analysis.binaries, *analysis.datas])
    origins = [Path(it[1]) for it in (*files, *analysis.pure, *analysis.scripts) if it[1]]
    (BUILD / NOTICES).write_text(notices(origins), "utf-8")
    files.append((f"kxen_desktop/resources/{NOTICES}", str(BUILD / NOTICES), "DATA"))

    code = PYZ(analysis.pure)
    # Linux gets its further commands as links, since each program holds all the Python code.
    programs = [
        EXE(code, analysis.scripts, name=name, exclude_binaries=True, **_options(name))
        for name in (COMMANDS[:1] if sys.platform == "linux" else COMMANDS)
    ]
    folder = COLLECT(*programs, files, name=SLUG)
    if sys.platform == "darwin":
        (BUILD / "icon.icns").write_bytes(icons.icns())
        BUNDLE(
            folder,
            name=f"{NAME}.app",
            icon=str(BUILD / "icon.icns"),
            bundle_identifier=IDENTIFIER,
            version=VERSION,
            info_plist=for_macos.INFO,
        )


def _options(name: str) -> dict[str, Any]:
    options: dict[str, Any] = {"console": name != SLUG}
    if sys.platform == "win32":
        (BUILD / "icon.ico").write_bytes(icons.ico())
        options |= {"icon": str(BUILD / "icon.ico"), "version": for_windows.version_resource(name)}
    elif sys.platform == "darwin":
        options |= for_macos.signing_options()
    return options


def _used(entries: list[Entry]) -> list[Entry]:
    kept = [it for it in entries if _may_be_used(it[0].replace("\\", "/"), Path(it[1]), it[2])]
    # Qt libraries that only a plugin which was left out would load.
    spare = {Path(it[0]).name for it in kept if re.match(r"(lib)?Qt", Path(it[0]).name)}
    spare -= {Path(it[0]).name for it in kept if it[2] != "BINARY" and it[2] != "SYMLINK"}
    binaries = [it for it in kept if it[2] in ("BINARY", "EXTENSION")]
    waiting = [it for it in binaries if Path(it[0]).name not in spare]
    while waiting:
        needed = spare & {Path(name).name for name, _ in get_imports(waiting.pop()[1])}
        spare -= needed
        waiting += [it for it in binaries if Path(it[0]).name in needed]
    # On macOS each is a folder, `<name>.framework`.
    return [
        it
        for it in kept
        if not spare & {part.removesuffix(".framework") for part in Path(it[0]).parts}
    ]


def _may_be_used(place: str, origin: Path, kind: str) -> bool:
    if "PySide6" in place and "/plugins/" in place:
        return bool(_PLUGINS.search(place))
    if "PySide6" in place and "/translations/" in place:
        language = Path(place).stem.removeprefix("qtbase_")
        return (CHECKOUT / f"resources/translations/kxen_{language}.qm").exists()
    if sys.platform == "linux" and kind == "BINARY" and "site-packages" not in origin.parts:
        return place.startswith(_PROGRAMS) or bool(_FROM_LINUX.match(origin.name))
    return not (place.endswith((".ts", "opengl32sw.dll")) or "/sboms/" in place)
