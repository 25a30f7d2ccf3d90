"""This module holds the design's few values. Every colour pair that carries text meets WCAG AA."""

from functools import cache
from typing import Literal

from PySide6.QtCore import QLocale
from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF, QGuiApplication, QPalette

from kxen_desktop.frozen import frozen

READING_WIDTH = 760
PAGE_MARGIN = 24
HEADER_HEIGHT = 46
GAP = 10
RADIUS = 8
ICON_SIZE = 16

# Left to itself, a system may draw Chinese in a Japanese font, or in a serif one.
CHINESE_FONTS = (
    "PingFang SC",
    "Microsoft YaHei UI",
    "Noto Sans CJK SC",
    "Source Han Sans SC",
    "WenQuanYi Micro Hei",
)

Tone = Literal["text", "muted", "accent", "danger", "warning", "success", "on_accent", "page"]


@frozen
class Colours:
    page: str
    sidebar: str
    surface: str  # Cards and code.
    raised: str  # Inputs, menus and buttons.
    hover: str
    selected: str
    border: str
    strong_border: str
    text: str
    muted: str
    faint: str  # Disabled icons.
    accent: str
    accent_fill: str
    accent_hover: str
    accent_wash: str
    on_accent: str
    danger: str
    danger_wash: str
    warning: str
    warning_wash: str
    success: str
    success_wash: str
    found: str  # Behind text that a search has matched.
    found_here: str
    keyword: str
    string: str
    number: str
    function: str
    series: tuple[str, ...]  # For charts. Neighbours differ in lightness as well as hue.

    def of(self, tone: Tone) -> str:
        colour: str = getattr(self, tone)
        return colour


LIGHT = Colours(
    page="#ffffff",
    sidebar="#f6f6f8",
    surface="#f6f6f9",
    raised="#ffffff",
    hover="#ececf1",
    selected="#e4e4ee",
    border="#e5e5eb",
    strong_border="#cfcfd9",
    text="#1d1d24",
    muted="#61616e",
    faint="#adadb9",
    accent="#4a4bcb",
    accent_fill="#5254d8",
    accent_hover="#4446c2",
    accent_wash="#eeeefc",
    on_accent="#ffffff",
    danger="#b8282f",
    danger_wash="#fdf0f0",
    warning="#8a5600",
    warning_wash="#fdf6e6",
    success="#1a7541",
    success_wash="#eaf7ef",
    found="#fdeeb3",
    found_here="#fbd15b",
    keyword="#8a35b8",
    string="#1a7541",
    number="#a8480b",
    function="#1f5fbf",
    series=(
        "#5254d8",
        "#e8a33d",
        "#16857a",
        "#e58bb5",
        "#8a4a22",
        "#6db5ea",
        "#b8282f",
        "#94c25a",
        "#7b3aa8",
        "#c9b79c",
        "#1f4f7a",
        "#f07b4f",
    ),
)

DARK = Colours(
    page="#19191e",
    sidebar="#131317",
    surface="#212128",
    raised="#24242c",
    hover="#292932",
    selected="#2d2d3a",
    border="#2c2c35",
    strong_border="#41414d",
    text="#e7e7ec",
    muted="#9e9eac",
    faint="#5c5c69",
    accent="#9fa2ff",
    accent_fill="#5c5fe0",
    accent_hover="#5053d2",
    accent_wash="#292a45",
    on_accent="#ffffff",
    danger="#ff9094",
    danger_wash="#33201f",
    warning="#e9bb63",
    warning_wash="#2f291b",
    success="#6fd39a",
    success_wash="#1b2d23",
    found="#4a3f1a",
    found_here="#765a0c",
    keyword="#cf9bf5",
    string="#8fd6a4",
    number="#f3ab76",
    function="#85b8ff",
    series=(
        "#7477f0",
        "#efb95e",
        "#239c8f",
        "#efa3c6",
        "#ad6a3d",
        "#86c6f2",
        "#d9484f",
        "#a8d371",
        "#9a5cc9",
        "#d8c9b1",
        "#3b7cb3",
        "#f58f68",
    ),
)


@cache
def colours() -> Colours:
    """Return the colours in force, told from the application's palette.

    The theme clears the cache.
    """
    dark = QGuiApplication.palette().color(QPalette.ColorRole.Window).lightness() < 128
    return DARK if dark else LIGHT


def font(scale: float = 1.0, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    """Sizes are relative to the system's font, so that a large one enlarges everything."""
    result = QFont(QGuiApplication.font())
    result.setPointSizeF(result.pointSizeF() * scale)
    result.setWeight(weight)
    return result


def letters(count: int) -> int:
    """Return the width of `count` Latin letters.

    A Chinese font's own average would be twice that.
    """
    return round(QFontMetricsF(font()).horizontalAdvance("an-example") * count / 10)


def reading_font() -> QFont:
    return font(1.06)


def small_font() -> QFont:
    return font(0.9)


def code_font() -> QFont:
    result = font(0.95)
    result.setFamilies(_code_families())
    result.setStyleHint(QFont.StyleHint.Monospace)
    return result


@cache
def _code_families() -> list[str]:
    system = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    preferred = ("SF Mono", "Menlo", "Cascadia Mono", "Consolas", "DejaVu Sans Mono")
    return with_chinese(next(filter(QFontDatabase.hasFamily, preferred), system))


def with_chinese(family: str) -> list[str]:
    if QLocale.system().language() in (QLocale.Language.Japanese, QLocale.Language.Korean):
        return [family]  # They share those characters, and draw them in their own way.
    return [family, *filter(QFontDatabase.hasFamily, CHINESE_FONTS)]
