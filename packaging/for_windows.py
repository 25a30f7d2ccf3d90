"""A per-user NSIS installer."""

import os
import shutil
import subprocess
from pathlib import Path

import icons
from product import BUILD, CHECKOUT, NAME, PACKAGING, SLUG, VERSION, download

_NUMBERS = tuple(int(it) for it in f"{VERSION}.0".split("."))


def version_resource(command: str) -> object:
    """What Explorer and the Task Manager show of a program."""
    from PyInstaller.utils.win32 import versioninfo as info  # It imports on Windows only.

    fields = {
        "ProductName": NAME,
        "ProductVersion": VERSION,
        "FileVersion": VERSION,
        "FileDescription": NAME if command == SLUG else command,
        "OriginalFilename": f"{command}.exe",
    }
    table = info.StringTable("040904B0", [info.StringStruct(*it) for it in fields.items()])
    translation = info.VarStruct("Translation", [0x0409, 0x04B0])
    return info.VSVersionInfo(
        info.FixedFileInfo(_NUMBERS, _NUMBERS),
        [info.StringFileInfo([table]), info.VarFileInfo([translation])],
    )


def wrap(program: Path) -> list[Path]:
    usual_place = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    makensis = shutil.which("makensis") or shutil.which("makensis", path=usual_place)
    if makensis is None:
        raise SystemExit("The installer needs NSIS: winget install NSIS.NSIS")
    target = download("windows", "-setup.exe")
    (BUILD / "icon.ico").write_bytes(icons.ico())
    icons.installer_panel(BUILD / "panel.bmp")
    values = {
        "PANEL": BUILD / "panel.bmp",
        "VERSION": VERSION,
        "PROGRAM": program,
        "KILOBYTES": sum(it.stat().st_size for it in program.rglob("*")) // 1024,
        "ICON": BUILD / "icon.ico",
        "LICENCE": CHECKOUT / "LICENSE",
        "TARGET": target,
    }
    options = ["-V2", "-INPUTCHARSET", "UTF8", *(f"-D{name}={it}" for name, it in values.items())]
    subprocess.run([makensis, *options, PACKAGING / "windows/installer.nsi"], check=True)
    return [target]
