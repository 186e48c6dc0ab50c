"""Working the window as a user does: with the mouse, the keyboard and dropped files."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QMenuBar,
    QPushButton,
    QSlider,
    QTabBar,
    QWidget,
)

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
KEY, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def pause(milliseconds):
    """Unlike `QTest.qWait`, a real event loop lets worker threads run meanwhile."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the window never got there"
        pause(10)


def finish_jobs(bench):
    """Wait until no job has run for a few turns of the event loop, as one may start another."""
    idle = []

    def stays_idle():
        idle.append(not bench.tasks.busy)
        return idle[-4:] == [True] * 4

    until(stays_idle)


def settle(window):
    finish_jobs(window.bench)
    if window.presenting:
        until(lambda: not window.talks.presenter.is_busy)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def emissions(signal):
    """Return a list that grows by the arguments of each emission."""
    seen = []
    signal.connect(lambda *arguments: seen.append(arguments))
    return seen


def click(widget, at=None, modifier=PLAIN):
    assert widget.isVisible() and widget.isEnabled()
    if at is None:
        at = QPoint(8, widget.height() // 2)
    QTest.mouseClick(widget, LEFT, modifier, at)


def drag(widget, start, end):
    QTest.mousePress(widget, LEFT, PLAIN, start)
    for share in (0.3, 0.6, 1.0):
        pause(15)  # pyqtgraph drops moves that come faster
        QTest.mouseMove(widget, start + (end - start) * share)
    QTest.mouseRelease(widget, LEFT, PLAIN, end)


def press(window, key, modifier=PLAIN):
    QTest.keyClick(window.windowHandle(), key, modifier)


def choose(choice, text):
    """Step through a combo box with the arrow keys."""
    wanted = choice.findText(text)
    assert wanted >= 0, text
    while choice.currentIndex() != wanted:
        before = choice.currentIndex()
        QTest.keyClick(choice, Qt.Key.Key_Down if before < wanted else Qt.Key.Key_Up)
        assert choice.currentIndex() != before


def click_tab(tabs, text):
    bar = tabs.tabBar() if hasattr(tabs, "tabBar") else tabs
    number = [bar.tabText(i) for i in range(bar.count())].index(text)
    click(bar, bar.tabRect(number).center())


def point_in(view, x, y):
    """The pixel of a chart's place (x, y)."""
    return view.plot.mapFromScene(view.plot.box.mapViewToScene(QPointF(x, y)))


def click_chart(view, x, y, modifier=PLAIN):
    click(view.plot.viewport(), point_in(view, x, y), modifier)


def drag_chart(view, start, end):
    drag(view.plot.viewport(), point_in(view, *start), point_in(view, *end))


def click_line(view, line, twice=False):
    """A card of a list, or a row of a table."""
    at = view.visualRect(view.model().index(line, 0)).center()
    click(view.viewport(), at)
    if twice:
        QTest.mouseDClick(view.viewport(), LEFT, PLAIN, at)


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(
            window, kind(QPoint(300, 300), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
        )
    pause(10)


def menu(window, text):
    action = window.menus.named[text]
    assert action.isEnabled(), text
    action.trigger()


def dialog(window):
    (shown,) = [each for each in window.findChildren(QDialog) if each.isVisible()]
    return shown


def accept(window):
    click(dialog(window).go)
    window.activateWindow()
    until(window.isActiveWindow)
    settle(window)


def pick_space(window, name):
    tree = window.spaces.tree
    click(tree.viewport(), tree.visualItemRect(window.spaces.items[name]).center())
    settle(window)


def pixels(widget):
    """What the screen shows of `widget`, as rows of RGB."""
    pause(100)
    corner = widget.mapToGlobal(QPoint())
    shot = widget.screen().grabWindow(0, corner.x(), corner.y(), widget.width(), widget.height())
    image = shot.toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    return np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, :3].astype(int)


def result_row(window, space="fused"):
    """Every space's results are called up, if that one's are not in view."""
    rows = window.retrieve.rows
    if not any(row.isVisible() and row.name == space for row in rows.rows):
        click(window.retrieve.every)
    (row,) = [row for row in rows.rows if row.isVisible() and row.name == space]
    return row


def shown_rows(window, space="fused"):
    return result_row(window, space).strip.cards.rows.tolist()


def show_chart(window, title):
    """In Compare › Scores."""
    click(window.tabs["compare"])
    click_tab(window.compare.tabs, "Scores")
    settle(window)
    window.compare.scores.chart.setCurrentText(title)
    assert window.compare.scores.chart.value == title
    settle(window)
    return window.compare.scores


def button_called(window, text):
    (found,) = [b for b in window.findChildren(QPushButton) if b.isVisible() and b.text() == text]
    return found


def figure_entries(window):
    """Those of File › Export Figure or Table, by their texts."""
    window.menus.figures.aboutToShow.emit()
    return {action.text(): action for action in window.menus.figures.actions() if action.text()}


def data_offers(window):
    """The choices that the open Export dialog shows, by their texts."""
    return {each.text(): each for each in dialog(window).buttons.buttons() if each.isVisible()}


def export_data(window, user, title, path):
    """By Ctrl+E, from the selected space."""
    press(window, KEY.Key_E, CTRL)
    click(data_offers(window)[title])
    user.paths = [path]
    accept(window)


def export_shown(window, user, title, path):
    """By File › Export Figure or Table, taking a figure's preview as it comes."""
    user.paths = [path]
    next(action for text, action in figure_entries(window).items() if title in text).trigger()
    settle(window)
    if user.paths:
        accept(window)


def controls_in_view(window):
    """Buttons, tabs and fields; lists and the menu bar do not count."""
    kinds = QAbstractButton, QAbstractSpinBox, QComboBox, QLineEdit, QSlider, QTabBar
    seen = [each for each in window.findChildren(QWidget) if not each.visibleRegion().isEmpty()]
    own = [
        w for w in seen if isinstance(w, kinds) and not isinstance(w.parent(), (*kinds, QMenuBar))
    ]
    return sum(each.count() if isinstance(each, QTabBar) else 1 for each in own)


def visit_everything(window):
    for view in window.workspaces:
        menu(window, view.capitalize())
        settle(window)
        yield view
