"""The licences of all that an installer holds besides our own code."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

from product import NAME, PACKAGING, SLUG, VERSION
from PySide6 import __version__ as qt_version

_QT = ("pyside6_essentials", "shiboken6")
_LICENCE_FILE = re.compile(
    r"\.dist-info/(licenses/.+|(.*/)?(licen[cs]e|copying|notice)[^/]*)$", re.IGNORECASE
)
_QT_NOTE = """\
Qt and Qt for Python (PySide6, Shiboken6) are Copyright The Qt Company Ltd. and other contributors.
They are used unmodified under the GNU Lesser General Public License, version 3, as separate shared
libraries, which you may replace with your own builds.

Source: https://download.qt.io/archive/qt/ and https://download.qt.io/official_releases/QtForPython/
Others' code within Qt, such as ICU, HarfBuzz, FreeType, PCRE2 and the Independent JPEG Group's:
https://doc.qt.io/qt-6/licenses-used-in-qt.html
"""


def notices(bundled: Iterable[Path]) -> str:
    """`bundled` is where each file in the bundle came from."""
    files = set(bundled)
    own = {path.stem: path.read_text("utf-8") for path in (PACKAGING / "licences").iterdir()}
    sections = {
        f"Qt and Qt for Python {qt_version}": "\n".join(
            [_QT_NOTE, own["LGPL-3.0"], own["GPL-3.0"]]
        ),
        f"Python {platform.python_version()}": _python_licence(),
        "Lucide icons": own["Lucide"],
        "Mermaid": own["Mermaid"],
        "DejaVu fonts": own["DejaVu"],
        "ripgrep": own["ripgrep"],
    }
    for package in sorted(distributions(), key=lambda it: it.name.lower()):
        is_held = any(Path(str(it.locate())) in files for it in package.files or [])
        if is_held and package.name.lower().replace("-", "_") not in (*_QT, SLUG.replace("-", "_")):
            sections[f"{package.name} {package.version}"] = _licence_of(package)
    sections |= dict(_system_licences(files))
    return f"{NAME} {VERSION} includes the following software.\n" + "".join(
        f"\n\n{'=' * 80}\n{title}\n{'=' * 80}\n\n{text.strip()}\n"
        for title, text in sections.items()
    )


def _licence_of(package: Distribution) -> str:
    found = [it for it in package.files or [] if _LICENCE_FILE.search(it.as_posix())]
    if not found:
        raise SystemExit(f"{package.name} has no licence file. Add one to packaging/licences.")
    return "\n\n".join(it.read_binary().decode(errors="replace") for it in found)


def _python_licence() -> str:
    folders = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    return next(it for folder in folders for it in folder.glob("LICENSE*.txt")).read_text("utf-8")


def _system_licences(files: set[Path]) -> Iterator[tuple[str, str]]:
    """Of libraries that came from Debian's packages. Elsewhere Python's licence file has them."""
    for path in sorted(files) if shutil.which("dpkg-query") else []:
        if path.as_posix().startswith(("/lib", "/usr/lib")) and ".so" in path.name:
            query = ["dpkg-query", "--search", f"*/{path.parent.name}/{path.name}"]
            package = subprocess.run(query, capture_output=True, text=True).stdout.split(":")[0]
            if (copyright_ := Path("/usr/share/doc", package, "copyright")).is_file():
                yield package, copyright_.read_text("utf-8")
