"""Every command in the bundle. The name that it was started by says which."""

import ctypes
import os
import sys
from pathlib import Path


def restore_environment() -> None:
    """So that git, the shell and the browser load their own libraries, and not the bundle's."""
    users = {
        name: value
        for name, value in vars(sys)["users_environment"].items()
        if not name.startswith("_PYI_")
    }
    if sys.platform == "linux":  # The loader has read it already, for this process.
        users.pop("LD_LIBRARY_PATH", None)
        if original := users.pop("LD_LIBRARY_PATH_ORIG", None):
            users["LD_LIBRARY_PATH"] = original
    elif sys.platform == "win32":
        os.add_dll_directory(bundle := vars(sys)["_MEIPASS"])
        folders = users.get("PATH", "").split(os.pathsep)  # pywin32's is added before any hook.
        users["PATH"] = os.pathsep.join(it for it in folders if not it.startswith(bundle))
        ctypes.windll.kernel32.SetDllDirectoryW(None)
    for name in os.environ.keys() - users.keys():
        del os.environ[name]
    os.environ.update(users)


def find_a_console() -> None:
    """A windowed program on Windows has none, but `--version` should reach the one it came from."""
    if sys.platform == "win32" and not (sys.stdout and sys.stderr):
        has_one = ctypes.windll.kernel32.AttachConsole(-1)
        stream = Path("CONOUT$" if has_one else os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
        sys.stdout, sys.stderr = sys.stdout or stream, sys.stderr or stream


def main() -> int:
    if sys.argv[1:] == ["--run-workflow-script"]:
        from kxen_desktop.tools.javascript.child import main as run_script

        return run_script()
    if sys.argv[1:] == ["--read-pdf"]:
        from kxen_desktop.tools.media.pdf_child import main as read_pdf

        return read_pdf()
    if sys.argv[1:] == ["--draw-diagram"]:
        from kxen_desktop.ui.drawing.diagram_child import main as draw_diagram

        return draw_diagram()
    if sys.argv[1:] == ["--pack-search-blocks"]:
        from kxen_desktop.store.search.packing import main as pack_blocks

        return pack_blocks()
    restore_environment()
    find_a_console()
    if (name := Path(sys.argv[0]).stem.lower()) == "kxenctl":
        from kxen_desktop.cli.main import main as command
    elif name == "kxen-agent":
        from kxen_desktop.cli.agent.main import main as command
    else:
        from kxen_desktop.ui.main import main as command
    return command()


sys.exit(main())
