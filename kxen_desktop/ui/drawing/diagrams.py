"""This module has a child process draw a Mermaid diagram. It runs on a worker."""

import json

from PySide6.QtCore import QSizeF, Qt
from PySide6.QtGui import QImage

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.own_child import OwnChild
from kxen_desktop.frozen import frozen
from kxen_desktop.ui.drawing.diagram_look import mermaid_config, with_readable_labels
from kxen_desktop.ui.theme.tokens import CHINESE_FONTS, READING_WIDTH, Colours

_CHILD = OwnChild("kxen_desktop.ui.drawing.diagram_child", "--draw-diagram")
DIAGRAM_SECONDS = 20.0
_MOST_CHARACTERS = 12_000
_MOST_PIXELS, _LONGEST_SIDE = 8_000_000, 12_000
_FONTS = (*CHINESE_FONTS, "Microsoft YaHei", "Hiragino Sans GB", "Heiti SC", "Arial Unicode MS")


@frozen
class DiagramOrder:
    source: str
    theme: Colours
    scale: float  # Of Mermaid's units to the window's.
    density: float  # Of the window's units to the screen's pixels.


@frozen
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
    try:
        answer = _CHILD.ask(json.dumps(wanted).encode(), DIAGRAM_SECONDS, cancel) or b""
    except TimeoutError:
        return None
    scale, _, png = answer.partition(b"\n")
    whole = QImage.fromData(png).convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
    if whole.isNull():
        return None
    widest = min(whole.width(), round(READING_WIDTH * order.density))
    fitted = whole.scaledToWidth(widest, Qt.TransformationMode.SmoothTransformation)
    return DrawnDiagram(QSizeF(whole.size()) * (order.scale / float(scale)), whole, fitted)
