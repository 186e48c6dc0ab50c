"""The sizes of the window and its panes, which the user's settings keep between runs."""

from functools import partial

from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QSplitter, QWidget

from shapescope.core.present.tokens import GAP

from ..widgets.controls import split, styled

# The inspector's share of the width. Retrieve needs room for the query beside a result.
_INSPECTOR_SHARES = {"compare": 0.2, "retrieve": 0.28}
_SPACES, _NARROW_INSPECTOR = 25 * GAP, 27 * GAP
_FOUR_COLUMNS = 1600  # from this width of the window on, Compare has room for four spaces


class Panes:
    """The list of spaces, the workspace and the inspector, whose width is kept for each view."""

    def __init__(
        self, settings: QSettings, spaces: QWidget, workspace: QWidget, inspector: QWidget
    ) -> None:
        self._settings = settings
        self._spaces = spaces
        self._inspector = inspector
        self._view = ""
        self._width = 1
        self.splitter = split("", {spaces: 1, workspace: 4, inspector: 1})
        self.splitter.setHandleWidth(1)
        styled(self.splitter, "panes").setStretchFactor(1, 1)
        self.splitter.splitterMoved.connect(self._remember)

    def fit(self, view: str, window_width: int) -> None:
        self._view = view
        self._width = window_width - 2
        left = right = 0
        if not self._spaces.isHidden():
            left = min(int(str(self._settings.value("panes/spaces", _SPACES))), self._width // 4)
        if not self._inspector.isHidden():
            share = self._settings.value(f"panes/{view}", self._usual_share(view))
            right = round(self._width * float(str(share)))
        self.splitter.setSizes([left, self._width - left - right, right])

    def _usual_share(self, view: str) -> float:
        share = _INSPECTOR_SHARES.get(view, 0)
        spare = self._width + 2 - _FOUR_COLUMNS
        if view == "compare" and spare >= 0:
            return min(share, (_NARROW_INSPECTOR + spare) / self._width)
        return share

    def _remember(self) -> None:
        left, _, right = self.splitter.sizes()
        if right:
            self._settings.setValue(f"panes/{self._view}", right / self._width)
        if left:
            self._settings.setValue("panes/spaces", left)


def restore_layout(window: QWidget, settings: QSettings) -> None:
    """Restore the window's geometry and its named splitters, and save those whenever they move."""

    def remember(splitter: QSplitter, *_: int) -> None:
        settings.setValue(f"splits/{splitter.objectName()}", splitter.saveState())

    screen = window.screen().availableSize()
    window.resize(min(screen.width(), 1920), min(screen.height(), 1080))
    if isinstance(geometry := settings.value("geometry"), QByteArray):
        window.restoreGeometry(geometry)
        window.resize(window.size().boundedTo(screen))  # it may have been saved on a larger one
    for splitter in window.findChildren(QSplitter):
        if name := splitter.objectName():
            if isinstance(state := settings.value(f"splits/{name}"), QByteArray):
                splitter.restoreState(state)
            splitter.splitterMoved.connect(partial(remember, splitter))
