from driving import click, controls_in_view, pick_space, settle


def test_a_learned_space_is_shown_beside_its_parent(opened):
    click(opened.tabs["learn"])
    pick_space(opened, "sprh")
    click(opened.learn.learn)
    settle(opened)
    result = opened.learn.result
    assert [row[0] for row in result.measures.table.rows] == ["sprh", "sprh-learned"]
    assert result.verdict.text().startswith("sprh-learned finds like items")
    assert "its parent" in result.detail.text() and result.after.chart and result.curves.chart
    assert opened.learn.stages.text().count(" s\n") == 4
    assert opened.bench.selection.space == "sprh-learned" and controls_in_view(opened) <= 15
    assert all(len(strip.cards.rows) for strip in result.results.strips)


def test_the_result_does_not_make_a_low_window_grow(opened):
    click(opened.tabs["learn"])
    opened.resize(1280, 640)
    click(opened.learn.learn)
    settle(opened)
    assert opened.learn.result.results.isVisible() and opened.height() == 640
