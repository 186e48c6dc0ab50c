"""Why two items match, and what a descriptor sees, in the window."""

from driving import choose, click, controls_in_view, pick_space, settle


def test_a_match_is_explained_in_two_spaces_and_a_component_is_placed(opened):
    def spaces():
        settle(opened)
        return [panel.caption.partition(":")[0] for panel in opened.inspector.viewer.panels]

    click(opened.tabs["retrieve"])
    pick_space(opened, "d2")
    settle(opened)
    choose(opened.inspector.mode, "Why they match")
    choose(opened.inspector.explanation.second, "Beside depth")
    assert spaces() == ["d2", "depth"] * 2 and controls_in_view(opened) <= 20
    choose(opened.inspector.explanation.second, "One space")
    assert spaces() == ["d2"] * 2

    opened.bench.selection.inspect("depth", 0)
    settle(opened)
    words = opened.compare.components.seen_words.text()
    assert words.startswith("Depth images") and "marked part" in words
    assert not opened.failures
