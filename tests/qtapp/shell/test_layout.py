from driving import click, drag, drop, menu, settle, until
from PySide6.QtCore import QPoint


def test_a_dragged_pane_keeps_its_width_across_views_and_runs(opened, new_window, saved):
    before = opened.spaces.width()
    handle = opened.spaces.parent().handle(1)
    drag(handle, QPoint(2, 50), QPoint(22, 50))
    dragged = opened.spaces.width()
    assert dragged > before
    menu(opened, "Duplicates")
    click(opened.tabs["compare"])
    settle(opened)
    assert abs(opened.spaces.width() - dragged) <= 2
    opened.leave()
    until(opened.isHidden)
    again = new_window()
    drop(again, saved)
    settle(again)
    assert abs(again.spaces.width() - dragged) <= 2
