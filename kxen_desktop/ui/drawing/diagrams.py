"""This module has a child process draw a Mermaid diagram. It runs on a worker."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

from PySide6.QtCore import QSizeF, Qt
from PySide6.QtGui import QImage

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.children import children
from kxen_desktop.ui.drawing.diagram_look import mermaid_config, with_readable_labels
from kxen_desktop.ui.theme.tokens import CHINESE_FONTS, READING_WIDTH, Colours

CHILD_FLAG = "--draw-diagram"  # An installed program is its own child.
DIAGRAM_SECONDS = 20.0
_MOST_CHARACTERS = 12_000
_MOST_PIXELS, _LONGEST_SIDE = 8_000_000, 12_000
_FONTS = (*CHINESE_FONTS, "Microsoft YaHei", "Hiragino Sans GB", "Heiti SC", "Arial Unicode MS")
# The child needs these to start and to find the system's fonts, and gets nothing else.
_PASSED = ("PATH", "PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH", "HOME", "SYSTEMROOT", "WINDIR")


@dataclass(frozen=True)
class DiagramOrder:
    source: str
    theme: Colours
    scale: float  # Of Mermaid's units to the window's.
    density: float  # Of the window's units to the screen's pixels.


@dataclass(frozen=True)
class DrawnDiagram:
    size: QSizeF  # In the window's units.
    whole: QImage
    fitted: QImage  # No wider than the transcript.


def draw_diagram(order: DiagramOrder, cancel: CancelToken) -> DrawnDiagram | None:
    """Return None for a diagram that is wrong, names a file, or is too large or too slow."""
    if len(order.source) > _MOST_CHARACTERS:
        return None
    wanted = {
        "source": with_readable_labels(order.source),
        "config": mermaid_config(order.theme),
        "fonts": _FONTS,
        "scale": order.scale * order.density,
        "pixels": _MOST_PIXELS,
        "side": _LONGEST_SIDE,
    }
    scale, _, png = _ask_child(json.dumps(wanted).encode(), cancel).partition(b"\n")
    whole = QImage.fromData(png).convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
    if whole.isNull():
        return None
    widest = min(whole.width(), round(READING_WIDTH * order.density))
    fitted = whole.scaledToWidth(widest, Qt.TransformationMode.SmoothTransformation)
    return DrawnDiagram(QSizeF(whole.size()) * (order.scale / float(scale)), whole, fitted)


def _ask_child(question: bytes, cancel: CancelToken) -> bytes:
    is_frozen = getattr(sys, "frozen", False)
    arguments = [CHILD_FLAG] if is_frozen else ["-P", "-m", "kxen_desktop.ui.drawing.diagram_child"]
    child = children.start(
        [sys.executable, *arguments],
        {name: os.environ[name] for name in _PASSED if name in os.environ},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    try:
        with cancel.interrupting(child.kill):
            cancel.check()
            output = child.communicate(question, DIAGRAM_SECONDS)[0]
    except subprocess.TimeoutExpired:
        return b""
    finally:
        with child:  # Leaving closes its pipes and waits for it.
            child.kill()
        children.release(child)
    cancel.check()
    return b"" if child.returncode else output
