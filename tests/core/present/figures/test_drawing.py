import csv
import io
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from samples import clusters, study_of

from shapescope.core import api
from shapescope.core.algorithms.som.grid import Grid
from shapescope.core.comparison.where_it_works import where_it_works
from shapescope.core.errors import ShapescopeError
from shapescope.core.present.charts.chart import Chart, ColourBar, Line, Raster, picture_chart
from shapescope.core.present.charts.score_charts import ranking_chart, scores
from shapescope.core.present.colours import SERIES, class_colour, class_colours, colour_map, paint
from shapescope.core.present.figures.drawing import WIDTHS, Page, render, save_figure
from shapescope.core.present.figures.inks import Inks
from shapescope.core.present.figures.layout import lay_out
from shapescope.core.present.maps.map_charts import histogram_chart, u_matrix_chart
from shapescope.core.present.maps.panels import DIFFERENCE, PanelStyle, panel
from shapescope.core.present.maps.plane_charts import plane_array
from shapescope.core.present.tokens import FONT_FILES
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


def drawn(charts, **options):
    """The figure's texts, and its height in inches."""
    root = ElementTree.fromstring(render(charts, "svg", Page(**options)))
    texts = [each.text for each in root.iter("{http://www.w3.org/2000/svg}text")]
    return texts, float(root.get("height").removesuffix("pt")) / 72


def pixels(charts, **options):
    png = render(charts, "png", Page(**options), dpi=100)
    return np.array(Image.open(io.BytesIO(png)).convert("RGB"), int)


def tile(title="", high="most", legend=()):
    bar = ColourBar(colour_map("viridis"), "least", high)
    picture = Raster(paint(np.linspace(0, 1, 12).reshape(3, 4), "viridis"), (0, 0, 4, 3))
    return replace(picture_chart(title, picture, bar), legend=legend)


@pytest.mark.parametrize("width", WIDTHS.values())
def test_a_wall_of_thirty_fits_a_page_with_a_letter_on_each(width):
    texts, height = drawn(
        [tile("name\nscore", str(n)) for n in range(30)], width=width, letters=True
    )
    assert height <= 8.5 and {"a", "z", "aa", "ad"} <= set(texts) and "ae" not in texts


def test_a_lone_panel_has_no_letter_and_titles_replace_the_first():
    assert "a" not in drawn([tile()], letters=True)[0]
    texts, _ = drawn([tile("one"), tile("two")], titles=["$first$\nline"])
    assert {"$first$", "line", "two"} <= set(texts) and "one" not in texts
    with pytest.raises(ShapescopeError, match="1 panel, but there are 2 titles"):
        drawn([tile()], titles=["a", "b"])


def test_a_missing_panel_keeps_its_place_and_draws_only_its_title():
    texts, height = drawn([Chart("missing", []), tile("there")], across=2)
    assert sorted(filter(None, texts)) == ["least", "missing", "most", "there"]
    assert height == drawn([tile("there")] * 2, across=2)[1]


def test_equal_colour_bars_and_legends_are_drawn_once():
    legend = [(f"class {code}", class_colour(code)) for code in range(100)]
    own = [tile(high=high) for high in ("x", "y", "z")]
    texts, _ = drawn([*own, *[tile(legend=legend)] * 6], across=3)
    assert [texts.count(each) for each in ("x", "y", "z", "most", "class 0")] == [1] * 5
    named = sum(text.startswith("class") for text in texts)
    assert 20 < named < 60 and f"+{100 - named} more" in texts
    assert any(f"class {code}" in texts for code in range(90, 100))  # of every hue


def test_a_row_of_histograms_is_low_and_no_words_leave_the_page(hostile):
    trained = api.compare(hostile).maps[NAMES[0]]
    maps = [u_matrix_chart("a_long_name_without_spaces" * 3, trained)] * 3
    charts = [*maps, *[histogram_chart("", trained)] * 3]
    boxes = lay_out(charts, 7, 3, letters=True).plots
    assert boxes[3].height < boxes[0].height / 2
    image = pixels(charts, width=3.4, across=3, letters=True)
    assert all(edge.min() > 240 for edge in (image[0], image[-1], image[:, 0], image[:, -1]))


def test_in_grey_no_colour_is_left_and_series_stay_apart():
    lines = [Line([0, 1], [0, n], colour, colour) for n, colour in enumerate(SERIES)]
    charts = [Chart("", lines), tile(legend=[("flat", "#ff0000")])]
    assert np.ptp(pixels(charts), axis=2).max() > 100
    assert np.ptp(pixels(charts, grey=True), axis=2).max() == 0
    inks = [Inks(charts, grey=True).of(colour) for colour in SERIES]
    assert len({(ink.colour, ink.dashes) for ink in inks}) == len(SERIES)
    assert b"dasharray" in render(charts, "svg", Page(grey=True))
    assert b"dasharray" not in render(charts, "svg")


def test_in_grey_a_difference_runs_from_light_to_dark(hostile):
    comparison = api.compare(hostile)
    works, style = where_it_works(hostile, comparison), PanelStyle(reference=NAMES[0])
    chart = panel(DIFFERENCE, hostile, comparison, works, NAMES[1], style).chart
    bar = Inks([chart], grey=True).printed(chart).colour_bar.colours.astype(int)
    on_white = 255 - (255 - bar[:, 0]) * bar[:, 3] / 255
    assert np.corrcoef(on_white, np.arange(256))[0, 1] < -0.99


def test_a_pdf_keeps_its_text_in_the_typeface_with_a_fallback():
    pdf = render([tile("first ש")], "pdf")
    assert b"+Inter-Regular" in pdf and b"+DejaVuSans" in pdf and b"/Type3" not in pdf
    assert "first" in pypdfium2.PdfDocument(pdf)[0].get_textpage().get_text_range()
    # matplotlib declares every font as TrueType, which strict readers check.
    assert all(Path(font).read_bytes()[:4] == b"\0\1\0\0" for font in FONT_FILES)
