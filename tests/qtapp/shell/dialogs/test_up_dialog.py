import numpy as np
from driving import accept, choose, click, dialog, menu, settle
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication


def test_an_up_chosen_from_the_viewer_shows_at_once_and_can_be_undone(opened):
    opened.go("retrieve")
    settle(opened)
    bench, viewer = opened.bench, opened.inspector.viewer
    row = bench.study.collection.row(bench.selection.query.item)

    def shown():
        bench.pictures.get(bench.study.collection, row, 100)
        settle(opened)
        card = bench.pictures.get(bench.study.collection, row, 100)
        return card, viewer.panels[0].bodies[0].vertices.tolist()

    bench.selection.look_at(row)
    before = shown()
    at, reason = viewer.mapTo(opened, viewer.rect().center()), QContextMenuEvent.Reason.Mouse
    QApplication.sendEvent(opened, QContextMenuEvent(reason, at, opened.mapToGlobal(at)))
    offered = QApplication.activePopupWidget()
    click(offered, offered.actionGeometry(offered.actions()[0]).center())
    choose(dialog(opened).scope, "The folder aircraft")
    settle(opened)
    assert not dialog(opened).go.isEnabled()
    click(dialog(opened).pictures[2])
    accept(opened)
    assert bench.study.collection.ups == {"aircraft/": (0, 0, 1)}
    assert all(was != now for was, now in zip(before, shown()))
    bench.history.undo()
    assert shown() == before

    bench.selection.select(np.array([4, 7]))
    menu(opened, "Set the Up…")
    settle(opened)
    click(dialog(opened).pictures[0])
    accept(opened)
    assert list(bench.study.collection.ups) == [bench.study.collection.ids[r] for r in (4, 7)]
    menu(opened, "Set the Up…")
    click(dialog(opened).automatic)
    settle(opened)
    assert not bench.study.collection.ups
