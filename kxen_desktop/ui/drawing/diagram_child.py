"""This child draws one Mermaid diagram, since the layout can take any time and memory.

It imports nothing of ours, so it starts quickly. Its input is JSON, and its output is a PNG.
"""

import json
import math
import os
import re
import sys
from typing import Any
from xml.etree import ElementTree

import mermaidx
import novasvg
from mermaidx.font_metrics import get_font
from mermaidx.raster import render_png

_OWN_FONT = "DejaVu Sans"
_LOADERS = ("image", "img", "feimage", "script", "link", "iframe", "object", "embed")
_OUTSIDE = re.compile(r"@import|@font-face|url\(\s*+['\"]?+(?!#)", re.IGNORECASE)


def _choose_font(source: str, families: list[str]) -> tuple[str, str]:
    """Return a font that has the source's letters, and the source without the signs it lacks.

    The painter uses one font for all, and would draw a box for a missing character.
    """
    for family in (_OWN_FONT, *families):
        face = novasvg.fonts.get_font_face_for_family_stack(family)
        missing = {it for it in source if not it.isascii()} - set(map(chr, face.codepoints()))
        if not any(it.isalnum() for it in missing):
            if family != _OWN_FONT:  # mermaidx has no setting for the font that it measures with.
                get_font("normal")._face = get_font("bold")._face = face
            return family, "".join(it for it in source if it not in missing)
    raise LookupError(families)


def _self_contained(svg: str) -> tuple[str, float, float]:
    """Return the drawing and its size. One that names a file or an address is refused."""
    drawing = ElementTree.fromstring(svg)
    for element in drawing.iter():
        tag = element.tag.rpartition("}")[2].lower()
        texts = [*element.attrib.values(), "".join(element.itertext()) * (tag == "style")]
        targets = [it for name, it in element.attrib.items() if name.endswith(("href", "src"))]
        leads_out = tag != "a" and not all(it.startswith("#") for it in targets)
        if tag in _LOADERS or leads_out or any(map(_OUTSIDE.search, texts)):
            raise PermissionError(tag)
    _, _, width, height = map(float, drawing.attrib["viewBox"].split())
    return svg, width, height


def _draw(wanted: dict[str, Any]) -> bytes:
    family, source = _choose_font(wanted["source"], wanted["fonts"])
    config = wanted["config"] | {"fontFamily": f'"{family}"'}
    config["themeVariables"]["fontFamily"] = config["fontFamily"]
    svg, width, height = _self_contained(mermaidx.render(source, theme="base", config=config).svg())
    scale = min(
        wanted["scale"],
        math.sqrt(wanted["pixels"] / (width * height)),
        wanted["side"] / max(width, height),
    )
    png: bytes = render_png(svg, width=width * scale, height=height * scale)
    return f"{scale}\n".encode() + png


def main() -> int:
    with open(0, "rb") as parent, open(1, "wb") as answer:
        try:
            answer.write(_draw(json.load(parent)))
        except (RuntimeError, LookupError, PermissionError, ValueError, ElementTree.ParseError):
            answer.write(b"\n")
    os._exit(0)  # mermaidx has begun to prepare for another diagram, and would be waited for.


if __name__ == "__main__":
    sys.exit(main())
