from driving import CTRL, KEY, click, drop, pick_space, press, settle, shown_rows, until
from PySide6.QtTest import QTest


def test_a_plain_start_returns_to_the_last_study_as_it_was_left(new_window, saved):
    window = new_window()
    drop(window, saved)
    settle(window)
    pick_space(window, "d2")
    QTest.keyClick(window.spaces.tree, KEY.Key_Space)
    click(window.tabs["retrieve"])
    press(window, KEY.Key_R)
    settle(window)
    results = shown_rows(window)
    press(window, KEY.Key_Q, CTRL)
    until(window.isHidden)
    window = new_window()
    window.files.open_last()
    settle(window)
    assert window.bench.selection.hidden == {"d2"} and shown_rows(window) == results
