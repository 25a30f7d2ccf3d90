"""This module starts `kxen-desktop`.

Qt is imported only once the arguments are known to need it.
"""

import builtins
import os
import sys
import tempfile
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from kxen_desktop import __version__
from kxen_desktop.bulk_work import long_lived
from kxen_desktop.disk.console import use_utf8_output
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.log.writer import DEBUG_HELP, keeping_log
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.ui.system_libraries import what_to_install


def main(argv: Sequence[str] | None = None) -> int:
    use_utf8_output()
    parser = ArgumentParser(
        prog="kxen-desktop", description="Work with AI models on local projects."
    )
    parser.add_argument(
        "workspace", nargs="?", metavar="WORKSPACE", help="a folder to start a session in"
    )
    parser.add_argument(
        "--data-dir", metavar="DIR", help="the data folder (KXEN_DATA_DIR, else ~/.agents/kxen)"
    )
    parser.add_argument(
        "--demo", action="store_true", help="open a throwaway root with sample data"
    )
    parser.add_argument("--debug", action="store_true", help=DEBUG_HELP)
    parser.add_argument("--self-test", action="store_true", help=SUPPRESS)
    parser.add_argument("--version", action="version", version=f"kxen-desktop {__version__}")
    arguments = parser.parse_args(argv)

    workspace = Path(arguments.workspace).absolute() if arguments.workspace else None
    if workspace and not workspace.is_dir():
        parser.error(f"{arguments.workspace} is not a folder")
    if _has_no_screen():
        print(
            "kxen-desktop: there is no screen: DISPLAY and WAYLAND_DISPLAY are not set.",
            file=sys.stderr,
        )
        return 1
    if advice := what_to_install():
        print(f"kxen-desktop: {advice}", file=sys.stderr)
        return 1
    with keeping_log("kxen-desktop", debug=arguments.debug):
        return _open_window(parser, arguments, workspace)


def _open_window(parser: ArgumentParser, arguments: Namespace, workspace: Path | None) -> int:
    load_the_app()
    from kxen_desktop.ui.application import run_application
    from kxen_desktop.ui.self_test import open_late_screens

    if arguments.demo or arguments.self_test:
        with tempfile.TemporaryDirectory(prefix="kxen-demo-", ignore_cleanup_errors=True) as folder:
            on_open = open_late_screens if arguments.self_test else lambda *_: None
            layout = Layout(Path(folder) / "root", personal=Path(folder) / ".agents")
            return run_application(layout, workspace, demo=True, on_open=on_open)
    try:
        layout = Layout.locate(os.environ, arguments.data_dir)
    except KxenError as error:
        parser.error(str(error))
    return run_application(layout, workspace)


def load_the_app() -> None:
    with long_lived():
        import_module("PySide6.QtCore")
        # PySide's hook reads the source of every module, to look for features that we do not use.
        builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
        import_module("kxen_desktop.ui.application")


def _has_no_screen() -> bool:
    """Qt would abort with a message about plugins."""
    ways = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform == "linux" and not any(map(os.environ.get, ways))
