from driving import CTRL, KEY, accept, button_called, click, dialog, press, settle
from PySide6.QtTest import QTest


def ask_for_a_report(window):
    press(window, KEY.Key_P, CTRL)
    settle(window)
    return dialog(window)


def test_the_dialog_tells_what_the_chosen_sections_hold_and_writes_those(opened, user, tmp_path):
    sheet = ask_for_a_report(opened)
    assert "talk" not in sheet.boxes and all(box.isChecked() for box in sheet.boxes.values())
    assert "all 60 items" in sheet.contents.text() and "coarse mesh" in sheet.contents.text()
    for name in ("media", "examples", "maps", "costs", "details"):
        click(sheet.boxes[name])
    assert not sheet.go.isEnabled()
    settle(opened)
    assert "all 60 items" in sheet.contents.text() and "mesh" not in sheet.contents.text()
    user.paths = [tmp_path / "r.html"]
    accept(opened)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert page.count('"picture":') == 60 and '"mesh":' not in page
    assert "Why is one better?" not in page and not opened.failures


def test_the_windows_filter_holds_for_the_page(opened, user, tmp_path):
    press(opened, KEY.Key_L, CTRL)
    QTest.keyClicks(opened.filter_bar.expression, "folder != teapot")
    press(opened, KEY.Key_Return)
    settle(opened)
    sheet = ask_for_a_report(opened)
    assert "all 57 items" in sheet.contents.text() and "nothing of the 3" in sheet.contents.text()
    for name in ("examples", "costs", "details"):
        click(sheet.boxes[name])
    settle(opened)
    user.paths = [tmp_path / "r.html"]
    accept(opened)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "mug-01" in page and "teapot" not in page


def test_cancelling_asks_for_no_file(opened, user, tmp_path):
    user.paths = [tmp_path / "r.html"]
    click(ask_for_a_report(opened).boxes["items"])
    click(button_called(opened, "Cancel"))
    settle(opened)
    assert user.paths and not opened.failures
