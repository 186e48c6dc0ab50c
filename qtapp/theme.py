"""The light and dark themes."""

from importlib import resources
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QWidget

from shapescope.core.present.colours import DARK, LIGHT

THEMES = ("System", "Light", "Dark")
GAP = 8  # every margin and spacing is this, half of it, or a multiple
_FILES = resources.files("shapescope.resources")
_ROLES = {
    "ground": ("Window", "AlternateBase"),
    "paper": ("Base", "Button", "ToolTipBase"),
    "ink": ("WindowText", "Text", "ButtonText", "ToolTipText", "HighlightedText"),
    "muted": ("PlaceholderText",),
    "soft": ("Highlight",),
    "accent": ("Accent", "Link"),
    "line": ("Mid", "Midlight", "Light", "Dark"),
}
colours = dict(LIGHT)


def colour(role: str) -> QColor:
    """A role of the theme in use, or `#rrggbb`."""
    return QColor(colours.get(role, role))


def icon() -> QIcon:
    return QIcon(str(_FILES / "icon.svg"))


def apply_theme(window: QWidget, name: str) -> None:
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    colours.update(DARK if name == "Dark" or (name == "System" and system_is_dark) else LIGHT)
    palette = QPalette()
    for role, targets in _ROLES.items():
        for target in targets:
            palette.setColor(QPalette.ColorRole[target], colour(role))
    QGuiApplication.setPalette(palette)
    sheet = Template((_FILES / "theme.qss").read_text("utf-8"))
    window.setStyleSheet(sheet.substitute(colours, files=str(_FILES).replace("\\", "/")))
