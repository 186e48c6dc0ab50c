"""Choosing which way up meshes stand, among pictures."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QToolButton, QWidget

from shapescope.core.build.annotations.orientation import set_up_at
from shapescope.core.media.mesh.mesh import Direction
from shapescope.core.model.ups import EVERYWHERE, is_folder, places_of
from shapescope.core.present.scenes.up_choices import UpChoice, up_choices
from shapescope.core.wording import counted

from ...model.pictures import to_image
from ...model.workbench import Workbench
from ...widgets.controls import Choice, WrappedName, button, column, form, row, styled
from ...widgets.dialogs import Sheet

_SIDE = 128
_PICTURES = 6
_ACROSS = 3


class UpDialog(Sheet):
    """Shows the mesh `item` in six ways. The choice may hold for other meshes too."""

    def __init__(
        self, window: QWidget, bench: Workbench, item: int, *, for_selection: bool = False
    ) -> None:
        self._bench, self._item = bench, item
        self._choices: list[UpChoice] = []
        self._scopes = _scopes(bench, item, for_selection)
        self.scope = Choice(list(self._scopes), self._draw)
        self.pictures = [_picture_button(place) for place in range(_PICTURES)]
        self._hint = WrappedName(role="muted")
        self.automatic = button(
            "Back to automatic", self._reset, "Let the shapes decide again.", "link"
        )
        grid = QGridLayout()
        for place, picture in enumerate(self.pictures):
            grid.addWidget(picture, *divmod(place, _ACROSS))
        scope = row((form({"Set it for": self.scope}), 1), self.automatic)
        super().__init__(window, "Which way is up?", column(self._hint, grid, scope), "Set")
        self._group = QButtonGroup(self)
        for place, picture in enumerate(self.pictures):
            self._group.addButton(picture, place)
        self._group.idToggled.connect(self._enable)
        self.accepted.connect(lambda: self._set(self._choices[self._group.checkedId()].up))
        self.finished.connect(lambda: bench.tasks.cancel("ups"))
        bench.document.changed.connect(self.reject)  # its rows may mean other items now
        self._draw()

    def _draw(self) -> None:
        collection, places = self._bench.study.collection, self._scopes[self.scope.value]
        self._choices = []
        self._enable()
        self._hint.setText(f"Choose the picture in which {collection.name(self._item)} stands up.")
        pixels = round(_SIDE * self.devicePixelRatio())
        shared = places != [collection.ids[self._item]]
        choices = partial(up_choices, collection, self._item, pixels, shared=shared)
        self._bench.compute(
            "ups", lambda p: choices(progress=p), self._show, self._hint.setText, lane="scene"
        )

    def _show(self, choices: list[UpChoice]) -> None:
        present = self._bench.study.collection.up(self._item)
        self._choices = choices
        self._group.setExclusive(False)  # or else one must stay checked
        for picture, choice in zip(self.pictures, choices):
            picture.setIcon(QIcon(QPixmap.fromImage(to_image(choice.picture))))
            picture.setText(f"{choice.axis} up" if choice.axis else " ")
            picture.setChecked(choice.up == present)
        self._group.setExclusive(True)
        self._enable()

    def _enable(self) -> None:
        self.go.setEnabled(bool(self._choices) and self._group.checkedId() >= 0)

    def _reset(self) -> None:
        self.reject()
        self._set(None)

    def _set(self, up: Direction | None) -> None:
        places = self._scopes[self.scope.value]
        self._bench.edits.run("Setting the up", lambda study, _: set_up_at(study, places, up))


def _picture_button(place: int) -> QToolButton:
    picture = styled(QToolButton(), "picture")
    picture.setCheckable(True)
    picture.setIconSize(QSize(_SIDE, _SIDE))
    picture.setMinimumSize(_SIDE + 16, _SIDE + 32)
    picture.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    picture.setAccessibleName(f"Way {place + 1} to stand")
    return picture


def _scopes(bench: Workbench, item: int, for_selection: bool) -> dict[str, list[str]]:
    """Return the places for which the up can be set, by their titles; the likeliest comes first."""
    ids, selected = bench.study.collection.ids, bench.selection.rows
    scopes = {} if for_selection else {"This mesh": [ids[item]]}
    if for_selection or (len(selected) > 1 and item in selected):
        scopes[f"The selection of {counted(len(selected), 'mesh')}"] = [ids[r] for r in selected]
    for place in filter(is_folder, places_of(ids[item])):
        scopes["All meshes" if place == EVERYWHERE else f"The folder {place[:-1]}"] = [place]
    return scopes
