"""This module puts the theme into Mermaid's settings."""

from typing import Any

from kxen_desktop.ui.theme.tokens import DARK, Colours

TEXT_PIXELS = 16  # The size of a label, which Mermaid's spacing is made for.
# A diagram's own settings may not change these.
_FIXED = (
    *("secure", "securityLevel", "startOnLoad", "maxTextSize", "maxEdges"),
    *("suppressErrorRendering", "theme", "themeVariables", "themeCSS", "fontFamily", "darkMode"),
)


def mermaid_config(theme: Colours) -> dict[str, Any]:
    roles = {
        theme.surface: "background edgeLabelBackground relationLabelBackground pieStrokeColor "
        "pieOuterStrokeColor labelBackgroundColor",
        theme.accent_wash: "primaryColor mainBkg actorBkg taskBkgColor",
        theme.accent: "primaryBorderColor nodeBorder actorBorder taskBorderColor",
        theme.text: "primaryTextColor secondaryTextColor tertiaryTextColor textColor titleColor "
        "noteTextColor signalTextColor taskTextColor taskTextDarkColor pieSectionTextColor",
        theme.muted: "lineColor signalColor",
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
        "flowchart": {"htmlLabels": True, "nodeSpacing": 36, "rankSpacing": 40, "padding": 10},
        "sequence": {"mirrorActors": False, "height": 44, "width": 120},
        "gantt": {"useWidth": 840, "fontSize": 14, "sectionFontSize": 14, "barHeight": 24},
    }


def _mixed(one: str, other: str) -> str:
    """Return the colour half-way between two, on which the theme's text can be read."""
    pairs = zip(bytes.fromhex(one[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes((a + b) // 2 for a, b in pairs).hex()
