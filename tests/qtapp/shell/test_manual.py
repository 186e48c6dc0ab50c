import re

import pytest
from driving import KEY, click, menu, press, settle, until
from PySide6.QtCore import QPoint, QUrl
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest

from shapescope.qtapp.shell.manual import FOLDER, Manual, page_for, to_html


def top_line(manual):
    pages = manual.pages
    cursor = pages.cursorForPosition(QPoint(40, 12))
    return cursor.block().text()


def click_link(manual, text):
    cursor = manual.pages.document().find(text)
    cursor.movePosition(QTextCursor.MoveOperation.Left)
    cursor.movePosition(QTextCursor.MoveOperation.Right)
    manual.pages.setTextCursor(cursor)
    click(manual.pages.viewport(), manual.pages.cursorRect().center())


def test_f1_opens_the_manual_at_the_view_in_sight(opened):
    for view in ("prune", "retrieve"):
        click(opened.tabs[view])
        settle(opened)
        opened.activateWindow()
        until(opened.isActiveWindow)
        press(opened, KEY.Key_F1)
        (manual,) = opened.findChildren(Manual)
        assert top_line(manual) == view.capitalize()


@pytest.mark.parametrize(
    "view", ["compare", "extract", "prune", "learn", "retrieve", "duplicates", "judge", "stage"]
)
def test_each_view_has_its_heading(view):
    page, anchor = page_for(view).split("#")
    assert f'id="{anchor}"' in to_html((FOLDER / page).read_text("utf-8"))


def test_links_lead_on_and_back_and_pictures_fit(window):
    menu(window, "Manual")
    manual = window.findChild(Manual)
    assert not manual.back.isEnabled()
    click_link(manual, "Compare extractors")
    assert manual.pages.source().fileName() == "compare.md"
    document = manual.pages.document()
    pictures = re.findall(r'<img src="([^"]+)"', document.toHtml())
    assert pictures
    for name in pictures:
        picture = document.resource(document.ResourceType.ImageResource.value, QUrl(name))
        assert 0 < picture.width() <= manual.pages.viewport().width()
    assert not manual.pages.horizontalScrollBar().maximum()
    click(manual.back)
    assert manual.pages.toPlainText().startswith("The Shapescope manual")


def test_finding_starts_again_at_the_top(window):
    menu(window, "Manual")
    manual = window.findChild(Manual)
    QTest.keyClicks(manual.wanted, "the shapescope manual")
    for _ in range(2):
        QTest.keyClick(manual.wanted, KEY.Key_Return)
        assert manual.pages.textCursor().selectedText() == "The Shapescope manual"
