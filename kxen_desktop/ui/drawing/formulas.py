"""This module typesets TeX as outlines. It runs on a worker.

Outlines have no size or colour, so a change of theme, zoom or screen needs no new work.
"""

import re
from collections.abc import Iterator
from dataclasses import field
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPainterPathStroker, QTransform

from kxen_desktop.frozen import frozen
from kxen_desktop.ui.theme.tokens import DARK, colours, font

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_EM = 1000  # The typesetter's units.
_MOST_CHARACTERS, _MOST_SHAPES = 4_000, 3_000
_WIDEST, _TALLEST = 150, 60  # In ems.
_SVG = "{http://www.w3.org/2000/svg}"
_STEP = re.compile(r"([A-Za-z])([^A-Za-z]*)")
_CALL = re.compile(r"(\w+)\(([^)]*)\)")
# The maths font has no Chinese. A circled letter holds each such character's place in the layout.
_WIDE = r"[\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]"  # It is slow to compile.
_STAND_INS = "".join(map(chr, range(ord("Ⓐ"), ord("ⓩ") + 1)))
_STAND_IN_WIDTH = 855

Shape = tuple[str, QPainterPath]  # A colour that the source names, or none, and what it fills.


@frozen
class Formula:
    source: str  # As it was written, with its delimiters.
    box: QRectF = field(compare=False)  # In ems, from the start of its baseline.
    shapes: tuple[Shape, ...] = field(compare=False, repr=False)

    def paint(self, painter: QPainter, baseline: QPointF, em: float, ink: QColor) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(baseline.x() - self.box.left() * em, baseline.y())
        painter.scale(em / _EM, em / _EM)
        for name, outline in self.shapes:
            painter.fillPath(outline, _readable(name) if name else ink)
        painter.restore()


@lru_cache(maxsize=512)  # A streaming reply is rendered again many times a second.
def typeset(tex: str, source: str, *, is_display: bool) -> Formula | None:
    """Return None for TeX that is wrong, unknown or too large."""
    wide = dict.fromkeys(re.findall(_WIDE, tex))
    if len(tex) > _MOST_CHARACTERS or len(wide) > len(_STAND_INS):
        return None
    free = (it for it in _STAND_INS if it not in tex)
    stand_ins = dict(zip(wide, free, strict=False))
    try:
        drawing = _drawing(tex.translate(str.maketrans(stand_ins)), is_display=is_display)
        box = QRectF(*(it / _EM for it in _numbers(drawing.attrib["viewBox"])))
        if not (0 < box.width() <= _WIDEST and 0 < box.height() <= _TALLEST):
            return None
        borrowed = {_glyph_id(stand_in): _wide_glyph(it) for it, stand_in in stand_ins.items()}
        return Formula(source, box, _shapes(drawing, borrowed))
    except (ValueError, KeyError):
        return None


def _drawing(tex: str, *, is_display: bool) -> "Element":
    from xml.etree.ElementTree import ParseError, fromstring

    import mathra  # Late, for a quick start.

    try:
        result = mathra.render(tex, display=is_display)
        if not result["warnings"]:
            return fromstring(result["svg"])
    except ParseError as error:
        raise ValueError(tex) from error
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # Rust's failures are no `Exception`.
            raise
    raise ValueError(tex)


def _shapes(drawing: "Element", borrowed: dict[str, QPainterPath]) -> tuple[Shape, ...]:
    glyphs = {
        _short(it.attrib["id"]): _outline(it.attrib["d"])
        for it in drawing.iterfind(f"{_SVG}defs/{_SVG}path")
    }
    shapes = [
        shape
        for group in drawing.iterfind(f"{_SVG}g")
        for shape in _within(group, QTransform(), "", glyphs | borrowed)
    ]
    if len(shapes) > _MOST_SHAPES:
        raise ValueError(len(shapes))
    return tuple(shapes)


def _within(
    element: "Element", outer: QTransform, colour: str, glyphs: dict[str, QPainterPath]
) -> Iterator[Shape]:
    place = _transform(element.get("transform", "")) * outer
    named = element.get("stroke" if element.tag == f"{_SVG}line" else "fill", colour)
    colour = "" if named == "currentColor" else named
    if element.tag == f"{_SVG}g":
        for child in element:
            yield from _within(child, place, colour, glyphs)
    else:
        yield colour, place.map(_figure(element, glyphs))


def _figure(element: "Element", glyphs: dict[str, QPainterPath]) -> QPainterPath:
    def lengths(*names: str) -> list[float]:
        return [float(element.get(it, 0)) for it in names]

    kind, path = element.tag.removeprefix(_SVG), QPainterPath()
    if kind == "use":
        return glyphs[_short(element.attrib["href"])].translated(*lengths("x", "y"))
    if kind == "rect":
        path.addRect(QRectF(*lengths("x", "y", "width", "height")))
        return path
    if kind == "line":
        path.moveTo(*lengths("x1", "y1"))
        path.lineTo(*lengths("x2", "y2"))
        pen = QPainterPathStroker()
        pen.setWidth(*lengths("stroke-width"))
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        return pen.createStroke(path)
    return _outline(element.attrib["d"])


@lru_cache(maxsize=1024)
def _outline(steps: str) -> QPainterPath:
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    for step, numbers in _STEP.findall(steps):
        match step, _numbers(numbers):
            case "M", [x, y]:
                path.moveTo(x, y)
            case "L", [x, y]:
                path.lineTo(x, y)
            case "C", [x1, y1, x2, y2, x, y]:
                path.cubicTo(x1, y1, x2, y2, x, y)
            case "Z", []:
                path.closeSubpath()
            case _:
                raise ValueError(step)
    return path


def _transform(calls: str) -> QTransform:
    result = QTransform()
    for name, numbers in _CALL.findall(calls):
        match name, _numbers(numbers):
            case "translate", [x, y]:
                result.translate(x, y)
            case "scale", [x, *y]:
                result.scale(x, y[0] if y else x)
            case _:
                raise ValueError(name)
    return result


def _numbers(text: str) -> list[float]:
    return [float(it) for it in text.replace(",", " ").split()]


def _short(glyph_id: str) -> str:
    """Return the glyph's own name, without the part that differs for each formula."""
    return glyph_id.rpartition("-")[2]


@cache
def _glyph_id(stand_in: str) -> str:
    (use,) = _drawing(rf"\text{{{stand_in}}}", is_display=False).iter(f"{_SVG}use")
    return _short(use.attrib["href"])


def _wide_glyph(character: str) -> QPainterPath:
    face, path = font(), QPainterPath()
    face.setPixelSize(_STAND_IN_WIDTH)
    path.setFillRule(Qt.FillRule.WindingFill)
    path.addText(0, 0, face, character)
    return QTransform.fromScale(1, -1).map(path)


def _readable(name: str) -> QColor:
    """Return the named colour, made light enough for a dark page."""
    colour = QColor(name)
    if not colour.isValid():
        return QColor(colours().text)
    if colours() is DARK:
        lightness = max(colour.lightnessF(), 0.72)
        return QColor.fromHslF(colour.hslHueF(), colour.hslSaturationF(), lightness)
    return colour
