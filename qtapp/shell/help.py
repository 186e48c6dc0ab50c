"""The pages of the Help menu."""

from collections.abc import Mapping
from importlib import metadata

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from shapescope.core.present.glossary import GLOSSARY
from shapescope.core.present.tokens import GAP

from ..log import read_log
from ..widgets import dialogs
from ..widgets.controls import column, label, scrolling

_KEYS = {
    "Everywhere": {
        "Ctrl+1 to Ctrl+6": "Compare, Extract, Prune, Learn, Retrieve, Duplicates",
        "Esc": "Go back from a map, the judging or the stage; else offer to stop running jobs",
        "F5": "Present the talk; with Shift, or without a talk, what is in view",
        "Ctrl+D": "Add what is in view to the talk; with Shift, show the talk's steps",
        "F1": "Open the manual at this view",
        "Ctrl+L": "Filter the items",
        "Ctrl+E": "Export data",
        "Right click": "Export a chart or a table; open, reveal or tag an item",
    },
    "Maps and planes": {
        "Click, drag": "Select a cell, or all within a lasso; with Ctrl, add to the selection",
        "Wheel": "Zoom; the middle button pans, and a double click resets",
        "Double click": "Open a map in the explorer",
        "Ctrl+wheel": "In All maps, make the tiles larger or smaller",
    },
    "The explorer": {
        "Drag, arrows": "Pan",
        "Wheel, + and −": "Zoom, down to single items; 0 shows all",
        "Click, Shift+drag": "Select; with Ctrl, add to the selection",
        "Double click": "Query by an item",
    },
    "Compare": {
        "Ctrl+click": "Set a second space head to head with the selected one",
        "Ctrl+M": "Open the selected space's map in the explorer",
        "Ctrl+J": "Judge: 1 to 8 mark, Enter goes on, S skips, Backspace undoes",
    },
    "Prune": {
        "Click": "Remove a plane or a group, or put it back",
        "Drag, Ctrl+click": "Select planes",
        "Delete, M": "Remove or merge the selected components",
    },
    "Retrieve": {
        "Arrows": "Move through the results",
        "Enter": "Query by the current result",
        "G, B": "Mark it good or bad",
        "R": "A random query",
        "W": "Draw a sketch; Ctrl+Z takes back a stroke, and Delete clears the pad",
        "Backspace": "Back; with Shift, forward",
        "Page Up, Page Down": "Earlier or later results",
        "D": "Re-ranking on or off",
        "X": "Change the query in the next way; comma and full stop set the strength",
        "V": "Side by side, what changed, or the gallery",
        "P": "Play the current sound; with Shift, the query",
        "Ctrl+V": "Query by a copied file, image, text or vector",
        "Ctrl+F": "Browse the collection, and search its names",
    },
    "Duplicates": {
        "Arrows": "Move through the groups, and through a group's items",
        "Y, N": "Confirm or reject the group",
        "X": "Take the chosen item out of it",
        "V": "What changed, or side by side at true scale",
    },
    "Presenting": {
        "Left, Right": "Step through the talk or, without one, the results",
        "Up, Down": "Move through the results; Enter, G, B, R, D and X act as in Retrieve",
        "T, W, O": "Type words, draw, or open a file to query by",
        "C, S": "Set two spaces against each other; show the next space",
        "E, K": "The explorer, the ranking",
        "H": "Show or hide these keys",
    },
}
_ABOUT = """Shapescope {}

It compares feature spaces, prunes them, learns a distance, and retrieves meshes, photos, texts \
and sounds.

Its maps follow Schreck, Keim and Panse, and its learned distance Endoh, Yanagimachi and Ohbuchi."""


def _show_terms(parent: QWidget, title: str, sections: Mapping[str, Mapping[str, str]]) -> None:
    grid = QGridLayout()
    grid.setHorizontalSpacing(2 * GAP)
    grid.setVerticalSpacing(GAP // 2)
    grid.setColumnStretch(1, 1)
    for section, terms in sections.items():
        heading = label(section, "verdict")
        heading.setContentsMargins(0, GAP, 0, 0)
        grid.addWidget(heading, grid.rowCount(), 0, 1, 2)
        for term, meaning in terms.items():
            line = grid.rowCount()
            grid.addWidget(label(term, "heading"), line, 0, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(label(meaning, wrap=True), line, 1)
    sheet = dialogs.Sheet(parent, title, column(scrolling(grid)))
    sheet.resize(700, 600)
    sheet.open()


def show_keys(parent: QWidget) -> None:
    _show_terms(parent, "Keys", _KEYS)


def show_scores(parent: QWidget) -> None:
    _show_terms(parent, "What the scores mean", {"Scores": GLOSSARY})


def show_log(parent: QWidget) -> None:
    dialogs.show_text(parent, "The log", read_log())


def show_about(parent: QWidget) -> None:
    dialogs.show_text(parent, "About", [_ABOUT.format(metadata.version("shapescope"))])
