from driving import accept, click, dialog
from PySide6.QtGui import QContextMenuEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox


def test_an_item_has_a_menu(opened):
    cards = opened.inspector.results.blocks[0].faces

    def pick(text):
        at = cards.mapTo(opened, cards.areas()[1].center())
        reason = QContextMenuEvent.Reason.Mouse
        QApplication.sendEvent(opened, QContextMenuEvent(reason, at, opened.mapToGlobal(at)))
        shown = QApplication.activePopupWidget()
        (action,) = [each for each in shown.actions() if each.text() == text]
        click(shown, shown.actionGeometry(action).center())

    collection, row = opened.bench.study.collection, int(cards.cards.rows[1])
    pick("Copy Path")
    assert QGuiApplication.clipboard().text() == str(collection.folder / collection.ids[row])
    pick("Tag…")
    QTest.keyClicks(dialog(opened).findChild(QComboBox), "odd")
    accept(opened)
    assert opened.bench.study.collection.column("odd").values.nonzero()[0].tolist() == [row]
