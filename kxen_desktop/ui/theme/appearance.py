"""This module makes the app light, dark, or whichever the system uses."""

from dataclasses import asdict
from string import Template

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QColor, QFontInfo, QPalette
from PySide6.QtWidgets import QApplication

from kxen_desktop.assets import resource
from kxen_desktop.store.settings.preferences import Appearance
from kxen_desktop.ui.theme.tokens import DARK, LIGHT, RADIUS, Colours, colours, with_chinese

_SMALLEST_POINTS = 10.0  # Windows and bare X11 default to 9, which is cramped for reading.
_SCHEMES = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}


class Theme(QObject):
    def __init__(self, app: QApplication) -> None:
        super().__init__(app)
        self.appearance: Appearance = "system"
        self._app = app
        self._sheet = Template(resource("style.qss").read_text("utf-8"))
        self._applied: Colours | None = None
        app.setStyle("Fusion")
        base = app.font()
        base.setPointSizeF(max(base.pointSizeF(), _SMALLEST_POINTS))
        base.setFamilies(with_chinese(QFontInfo(base).family()))
        app.setFont(base)
        app.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    def set_appearance(self, appearance: Appearance) -> None:
        self.appearance = appearance
        # The title bar and the native dialogs follow this.
        self._app.styleHints().setColorScheme(_SCHEMES.get(appearance, Qt.ColorScheme.Unknown))
        self._apply()

    def _apply(self) -> None:
        scheme = _SCHEMES.get(self.appearance, self._app.styleHints().colorScheme())
        wanted = DARK if scheme == Qt.ColorScheme.Dark else LIGHT
        if wanted is not self._applied:
            self._applied = wanted
            self._app.setPalette(_palette(wanted))
            colours.cache_clear()
            others = {"radius": f"{RADIUS}px", "check": resource("check.svg").as_posix()}
            self._app.setStyleSheet(self._sheet.substitute(asdict(wanted) | others))


def _palette(theme: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.raised), QColor(theme.page))
    for colour, roles in (
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.raised, (role.Base, role.ToolTipBase)),
        (theme.surface, (role.AlternateBase,)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Link, role.LinkVisited)),
        (theme.accent_fill, (role.Highlight, role.Accent)),
        (theme.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.muted))
    return palette
