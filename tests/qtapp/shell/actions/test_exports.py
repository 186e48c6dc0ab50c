from xml.etree import ElementTree

import numpy as np
from driving import (
    CTRL,
    KEY,
    accept,
    choose,
    click,
    click_line,
    data_offers,
    dialog,
    export_data,
    figure_entries,
    pick_space,
    press,
    settle,
)
from PIL import Image
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from shapescope.core.present.charts.chart import Chart, Line
from shapescope.qtapp.widgets.charts.chart_view import ChartView
from shapescope.qtapp.widgets.exportable import ShownFigure


def test_the_dialog_offers_what_applies_to_the_chosen_space(opened, user, tmp_path):
    pick_space(opened, "d2")
    press(opened, KEY.Key_E, CTRL)
    offers = data_offers(opened)
    assert list(offers)[:5] == ["Ready to index", "Raw vectors", "Distances", "Recipe", "SOM map"]
    assert not {"TREC run", "Judgements"} & offers.keys()
    click(offers["Recipe"])
    choose(dialog(opened).space, "fused")
    assert not {"Ready to index", "Recipe"} & data_offers(opened).keys()
    assert offers["Raw vectors"].isChecked()
    user.paths = [tmp_path / "v.npz"]
    accept(opened)
    vectors = np.load(tmp_path / "v.npz")["vectors"]
    assert vectors.shape[1] == opened.bench.study.space("fused").dimensions


def test_each_offer_writes_its_own_file(opened, user, tmp_path):
    pick_space(opened, "d2")
    for title, name, start in (
        ("Recipe", "r.json", "{"),
        ("SOM map", "m.cod", f"{opened.bench.study.space('d2').dimensions} rect"),
        ("Distances", "d.csv", f"id,{opened.bench.study.collection.ids[0]}"),
        ("Each item's cell", "c.csv", "id,fused column"),
    ):
        export_data(opened, user, title, tmp_path / name)
        assert (tmp_path / name).read_text("utf-8-sig").startswith(start)


def test_a_figure_takes_the_chosen_width_panels_titles_and_greys(opened, user, tmp_path):
    figure_entries(opened)["All Spaces: U-Matrices…"].trigger()
    settle(opened)
    sheet = dialog(opened)
    whole, first = sheet.preview.image, sheet.list.item(0).text()
    QTest.keyClick(sheet.list, KEY.Key_Space)
    click_line(sheet.list, 1)
    QTest.keyClick(sheet.title, KEY.Key_A, CTRL)
    QTest.keyClicks(sheet.title, "Ours")
    choose(sheet.wide, "One column, 3.4 in")
    click(sheet.grey)
    settle(opened)
    assert not whole.allGray() and sheet.preview.image.allGray()
    user.paths = [tmp_path / "maps.svg"]
    accept(opened)
    texts = [text.strip() for text in ElementTree.parse(tmp_path / "maps.svg").getroot().itertext()]
    assert {"a", "Ours"} <= set(texts) and first not in texts

    figure_entries(opened)["All Spaces: Histograms…"].trigger()  # the choices are remembered
    settle(opened)
    user.paths = [tmp_path / "next.png"]
    accept(opened)
    image = np.array(Image.open(tmp_path / "next.png").convert("RGB"))
    assert image.shape[1] == 1020 and np.ptp(image, axis=2).max() == 0


class Grid(QWidget):
    charts = tuple(Chart(f"part {n}", [Line([0, 1], [0, n])]) for n in range(4))

    def as_figure(self):
        return ShownFigure("Grid", list(self.charts), 2)


def test_a_view_of_several_charts_is_offered_whole_while_it_is_in_sight(opened):
    grid = Grid(opened)
    grid.resize(300, 300)
    part = ChartView()
    part.setParent(grid)
    part.show_chart(grid.charts[0])
    assert "Export Figure: Grid…" not in figure_entries(opened)
    grid.show()
    entries = figure_entries(opened)
    assert "Export Figure: part 0…" not in entries
    entries["Export Figure: Grid…"].trigger()
    settle(opened)
    assert dialog(opened).page.across == 2 and len(dialog(opened).panels) == 4
