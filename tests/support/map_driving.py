"""Working the maps of Compare as a user does."""

import numpy as np
from driving import LEFT, PLAIN, click, settle, until
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from shapescope.core.present.maps.panels import U_MATRIX


def canvases(window, kind=U_MATRIX):
    return [column.pictures[kind].canvas for column in window.compare.side_by_side.columns]


def pixel_of(canvas, x, y):
    return canvas.to_pixels.map(QPointF(x, y)).toPoint()


def cell_pixel(canvas, cell):
    return pixel_of(canvas, *canvas.trained.som.grid.positions[cell])


def fullest_cell(canvas):
    return int(np.argmax(canvas.trained.som.hits))


def lasso(canvas, *places):
    points = [pixel_of(canvas, *place) for place in places]
    QTest.mousePress(canvas, LEFT, PLAIN, points[0])
    for point in points[1:]:
        QTest.mouseMove(canvas, point)
    QTest.mouseRelease(canvas, LEFT, PLAIN, points[-1])


def roll(widget, at, notches, modifier=PLAIN):
    places = QPointF(at), QPointF(widget.mapToGlobal(at))
    turn = QPoint(), QPoint(0, 120 * notches), Qt.MouseButton.NoButton, modifier
    QApplication.sendEvent(widget, QWheelEvent(*places, *turn, Qt.ScrollPhase.NoScrollPhase, False))


def pick(window, menu, *path):
    """Click the entry at the end of that path of submenus, in a menu that is open."""
    for text in path:
        (action,) = [each for each in menu.actions() if each.text().split(",")[0] == text]
        until(menu.isVisible)
        click(menu, menu.actionGeometry(action).center())
        menu = action.menu()
    settle(window)


def show(window, *path):
    """Choose from the switch of the view of maps that is open."""
    switch = window.compare.maps.switch
    switch.options.popup(switch.mapToGlobal(QPoint()))  # a click would wait for the menu to close
    pick(window, switch.options, *path)
