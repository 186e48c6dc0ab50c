import pytest
from driving import CTRL, KEY, click, click_chart, click_line, drop, press, settle, show_chart
from PySide6.QtTest import QTest
from samples import clusters, study_of

from shapescope.core import api


def test_the_browser_and_the_quality_views_lead_to_queries(opened):
    press(opened, KEY.Key_F, CTRL)
    QTest.keyClicks(opened.retrieve.words.text, "TEAPOT 02")
    settle(opened)
    click_line(opened.inspector.cards, 0, twice=True)
    assert opened.retrieve.card.name.text() == "teapot-02"
    quality = show_chart(opened, "Worst queries").quality
    worst = quality.table.table.rows[0][0]
    click_line(quality.table, 0)
    assert opened.view == "retrieve" and opened.retrieve.card.name.text() == worst
    click_line(show_chart(opened, "Measures by class").quality.table, 2)
    assert opened.retrieve.card.name.text().startswith("bench")
    click_chart(show_chart(opened, "Tier image").quality.chart, 30, 58.5)
    assert opened.retrieve.card.name.text().startswith("wheel")
    click(opened.retrieve.more)
    click(opened.retrieve.explain)
    settle(opened)
    evidence = opened.retrieve.curve_and_maps
    assert [len(view.as_shown().layers) for _, view in evidence.views] == [3] * 5
    assert evidence.curves.chart.title == "This query"


@pytest.mark.parametrize(("count", "sampled"), [(60, False), (5200, True)])
def test_quality_views_say_when_they_use_a_sample(window, tmp_path, count, sampled):
    vectors, labels = clusters(count, width=4)
    api.save_study(study_of({"s": vectors}, labels), tmp_path / "s")
    drop(window, tmp_path / "s")
    settle(window)
    for title in ("Precision and recall", "Measures by class", "Tier image", "Worst queries"):
        assert show_chart(window, title).quality.caption.text().count("a sample of") == sampled
