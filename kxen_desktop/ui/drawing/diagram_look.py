"""This module puts the theme into Mermaid's settings."""

import re
from typing import Any

from PySide6.QtGui import QColor

from kxen_desktop.ui.theme.tokens import DARK, LIGHT, Colours

TEXT_PIXELS = 16  # The size of a label, which Mermaid's spacing is made for.
# A diagram's own settings may not change these.
_FIXED = (
    *("secure", "securityLevel", "startOnLoad", "maxTextSize", "maxEdges"),
    *("suppressErrorRendering", "theme", "themeVariables", "themeCSS", "fontFamily", "darkMode"),
)
_FILLED = re.compile(
    r"^([ \t]*(?:style|classDef)\s(?!.*[\s,]color:).*?fill: ?(#?\w+))", re.MULTILINE
)


def with_readable_labels(source: str) -> str:
    """Give a text colour to each style that has only a fill, which may not suit the theme's."""

    def completed(style: re.Match[str]) -> str:
        fill = QColor(style[2])
        if not fill.isValid() or not fill.alpha():
            return style[1]
        is_light = 0.3 * fill.red() + 0.59 * fill.green() + 0.11 * fill.blue() > 128
        return f"{style[1]},color:{(LIGHT if is_light else DARK).text}"

    return _FILLED.sub(completed, source)


def mermaid_config(theme: Colours) -> dict[str, Any]:
    roles = {
        theme.surface: "background edgeLabelBackground relationLabelBackground pieStrokeColor "
        "pieOuterStrokeColor labelBackgroundColor",
        theme.accent_wash: "primaryColor mainBkg actorBkg taskBkgColor",
        theme.accent: "primaryBorderColor nodeBorder actorBorder taskBorderColor "
        "activeTaskBorderColor",
        theme.text: "primaryTextColor secondaryTextColor tertiaryTextColor textColor titleColor "
        "noteTextColor signalTextColor taskTextColor taskTextDarkColor pieSectionTextColor",
        theme.muted: "lineColor signalColor",
        theme.selected: "activeTaskBkgColor",
        theme.hover: "secondaryColor activationBkgColor labelBoxBkgColor rowEven doneTaskBkgColor",
        theme.page: "tertiaryColor clusterBkg rowOdd sequenceNumberColor",
        theme.strong_border: "secondaryBorderColor tertiaryBorderColor clusterBorder gridColor "
        "actorLineColor",
        theme.faint: "labelBoxBorderColor activationBorderColor",
        theme.warning_wash: "noteBkgColor",
        theme.warning: "noteBorderColor",
    }
    variables: dict[str, Any] = {
        name: colour for colour, names in roles.items() for name in names.split()
    }
    for number, colour in enumerate(theme.series):
        wash = _mixed(colour, theme.surface)
        variables |= {f"pie{number + 1}": wash, f"cScale{number}": wash, f"git{number}": wash}
        variables |= {f"cScaleLabel{number}": theme.text, f"gitBranchLabel{number}": theme.text}
    variables |= {"darkMode": theme is DARK, "pieOpacity": "1"}
    variables["xyChart"] = {
        "backgroundColor": theme.surface,
        "plotColorPalette": ",".join(theme.series),
    }
    return {
        "securityLevel": "strict",
        "secure": _FIXED,
        "suppressErrorRendering": True,
        "themeVariables": variables,
        "themeCSS": f".labelBkg {{ background-color: {theme.surface}; }} "
        f".nodeLabel, .edgeLabel {{ color: {theme.text}; }}",
        "flowchart": {"htmlLabels": True, "nodeSpacing": 36, "rankSpacing": 40, "padding": 10},
        "sequence": {"mirrorActors": False, "height": 44, "width": 120},
        "gantt": {"useWidth": 1080, "fontSize": 16, "sectionFontSize": 16, "barHeight": 28},
    }


def _mixed(one: str, other: str) -> str:
    """Return the colour half-way between two, on which the theme's text can be read."""
    pairs = zip(bytes.fromhex(one[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes((a + b) // 2 for a, b in pairs).hex()
