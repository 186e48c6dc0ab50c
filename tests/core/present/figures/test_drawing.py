import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from samples import clusters, study_of

from shapescope.core import api
from shapescope.core.algorithms.maps.grid import Grid
from shapescope.core.present.charts.map_charts import u_matrix_chart
from shapescope.core.present.charts.plane_charts import plane_array
from shapescope.core.present.charts.score_charts import ranking_chart, scores
from shapescope.core.present.colours import class_colours
from shapescope.core.present.figures.drawing import WIDTHS, save_figure
from shapescope.core.present.figures.drawing import Page as Sheet
from shapescope.core.tables.writing import Table, latex, save_table

NAMES = ["<b>x</b>", r"$\nosuch$", "=1+1"]


@pytest.fixture(scope="module")
def hostile():
    labels = [f"<script>{label}</script>" for label in clusters(80)[1]]
    return study_of({name: clusters(80, seed=seed)[0] for seed, name in enumerate(NAMES)}, labels)


def test_figures_come_in_three_formats_with_names_as_text(hostile, tmp_path):
    comparison = api.compare(hostile)
    chart = ranking_chart(scores(comparison, "Estimate"), comparison.ranking)
    for kind in ("png", "svg", "pdf"):
        save_figure([chart], tmp_path / f"f.{kind}")
    assert set(NAMES) <= set(ElementTree.parse(tmp_path / "f.svg").getroot().itertext())
    assert Image.open(tmp_path / "f.png").width >= 1500
    assert (tmp_path / "f.pdf").read_bytes().startswith(b"%PDF")


def test_in_the_u_matrix_bright_is_near(hostile):
    trained = api.compare(hostile).maps[NAMES[0]]
    x, y = trained.som.grid.positions[trained.som.grid.edges].sum(axis=1).astype(int).T
    brightness = u_matrix_chart("", trained).layers[0].rgba[y, x, :3] @ [0.3, 0.6, 0.1]
    assert np.corrcoef(brightness, trained.distances)[0, 1] < -0.98


def test_a_plane_is_found_where_it_is_drawn():
    prototypes = np.zeros((108, 50), np.float32)
    prototypes[0, 17] = 1
    array = plane_array("", Grid(), prototypes, np.arange(50)[::-1])
    rgba = array.chart.layers[0].rgba
    y, x = np.unravel_index(rgba[..., 1].argmax(), rgba.shape[:2])
    assert array.components_in(x, y, x, y).tolist() == [17]
    framed = array.frames([17]).rgba[..., 3]
    assert framed[y - 1, x] == framed[y, x - 1] == 255  # and the plane itself stays clear
    assert not framed[y : y + 9, x : x + 12].any() and np.count_nonzero(framed) == 2 * (13 + 10)


def test_ninety_classes_get_different_colours():
    assert len(np.unique(class_colours()[:90], axis=0)) == 90


def test_tables_keep_names_as_text(tmp_path):
    table = Table("T", ["Name", "Score"], [["=1+1", -0.5], ["a_b & $c", 2]])
    save_table(table, tmp_path / "t.csv")
    with (tmp_path / "t.csv").open() as file:
        assert list(csv.reader(file))[1:] == [["'=1+1", "-0.5"], ["a_b & $c", "2"]]
    assert r"a\_b \& \$c & 2 \\" in latex(table)


@pytest.mark.parametrize("kind", ["atlas", "histograms", "patterns"])
@pytest.mark.slow
def test_a_sheet_has_its_spaces_in_order_with_their_scores(built, tmp_path, kind):
    api.write_figure(built, kind, tmp_path / "f.svg", width=3.4)
    root = ElementTree.parse(tmp_path / "f.svg").getroot()
    text, tiers = " ".join(" ".join(root.itertext()).split()), api.compare(built).first_tiers
    joint = ", " if kind == "atlas" else " "
    tiers["fused"] = tiers.pop("fused")  # it comes last
    places = [text.index(f"{name}{joint}first tier {tier:.2f}") for name, tier in tiers.items()]
    assert places == sorted(places) and root.get("width") == "244.8pt"


def test_nineteen_maps_fit_a_page(hostile):
    chart = u_matrix_chart("name\nscore", api.compare(hostile).maps[NAMES[0]])
    assert all(Sheet(width).arrange([chart] * 19)[1] <= 8.5 for width in WIDTHS.values())


def test_a_figure_names_every_dot_and_marks_each_result(built, tmp_path):
    api.write_figure(built, "ranking", tmp_path / "r.svg")
    texts = [text.strip() for text in ElementTree.parse(tmp_path / "r.svg").getroot().itertext()]
    assert [texts.count(name) for name in built.names] == [3] * len(built.names)
    api.write_figure(built, "results", tmp_path / "q.svg", example="mug-01", names=["d2"])
    marks = [
        t[0] for t in ElementTree.parse(tmp_path / "q.svg").getroot().itertext() if t[0] in "✓✗"
    ]
    found = api.query(built, "mug-01", space="d2", top=8)
    assert marks == ["✓" if name.startswith("mug/") else "✗" for name, _ in found]
