"""This module builds what `cmd /c` needs so that a whole command runs, and in its folder."""

import re
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from kxen_desktop.disk.paths import display_path
from kxen_desktop.disk.programs import apart
from kxen_desktop.tools.cmd.lines import FIRST, FOLDER, batch_files, statements

_UNMAP_SECONDS = 10
# pushd gives the folder a drive letter. The lines have a cmd of their own, so that popd follows
# even an `exit`.
_IN_SHARE = f"""\
@echo off
pushd "%KXEN_SHARE%"
if errorlevel 1 exit 1
cd >"%{FOLDER}%\\drive"
"%ComSpec%" /d /c call "%{FOLDER}%\\{FIRST}"
set "KXEN_STATUS=%errorlevel%"
del "%{FOLDER}%\\drive"
popd
exit %KXEN_STATUS%
"""


def is_share(folder: Path) -> bool:
    """Say whether `folder` is a network share, as WSL's folders are too.

    Started in one, cmd.exe moves to the Windows folder and carries on.
    """
    return display_path(str(folder)).startswith("\\\\")


class Launch:
    """A Launch prepares a command for cmd.exe. One line in a local folder is left as it is."""

    def __init__(self, text: str, folder: Path, environment: dict[str, str]) -> None:
        self.line, self.environment = text.strip(), dict(environment)
        self.folder = Path(display_path(str(folder)))
        self._scratch: Path | None = None
        if not (is_share(folder) or re.search(r"[\r\n]", self.line)):
            return
        files, variables = batch_files(statements(text), environment)
        self._scratch, first = Path(tempfile.mkdtemp(prefix="kxen-command-")), FIRST
        if is_share(folder):
            variables["KXEN_SHARE"], self.folder = str(self.folder), self._scratch
            files[first := "share.bat"] = _IN_SHARE
        for name, content in files.items():
            (self._scratch / name).write_text(content, "ascii", newline="\r\n")
        self.environment |= variables | {FOLDER: str(self._scratch)}
        self.line = f'"%{FOLDER}%\\{first}"'

    def clear(self) -> None:
        """Clean up once the command has ended.

        One that was stopped has not given its drive letter back.
        """
        scratch, self._scratch = self._scratch, None
        if scratch is None:
            return
        with suppress(OSError, subprocess.SubprocessError):
            if drive := re.match(rb"[A-Z]:", (scratch / "drive").read_bytes()):
                subprocess.run(
                    ["net", "use", drive[0].decode(), "/delete", "/y"],
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=_UNMAP_SECONDS,
                    **apart(),
                )
        shutil.rmtree(scratch, ignore_errors=True)
