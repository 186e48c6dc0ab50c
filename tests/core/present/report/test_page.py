import re
from dataclasses import replace

import numpy as np
import pytest
from pages import Page
from samples import clusters, study_of

from shapescope.core import api
from shapescope.core.evaluation.verdict.rank_spaces import rank
from shapescope.core.mapping.maps import MapSettings
from shapescope.core.model.queries.query_set import QuerySet
from shapescope.core.present.recipe_words import recipe_in_words
from shapescope.core.present.report.examples import Examples, worst_queries
from shapescope.core.present.report.summary import bars, facts
from shapescope.core.progress import SILENT
from shapescope.core.search.queries.vector import VectorRow

NAMES = ["<b>x</b>", r"$\nosuch$"]
ROWS = np.arange(60)
VECTORS, CLASSES = clusters(60, classes=4, width=6, noise=0.1)
NOISY = clusters(60, classes=4, width=6, noise=2)[0]


@pytest.fixture(scope="module")
def study():
    return study_of(dict(zip(NAMES, (VECTORS, NOISY))), [f"<script>{each}" for each in CLASSES])


@pytest.fixture(scope="module")
def swept(study):
    return api.sweep(study, NAMES[0], sizes=[20], trials=1)


@pytest.fixture(scope="module")
def page(study, swept, tmp_path_factory):
    return Page(study, tmp_path_factory.mktemp("report"), experiments={NAMES[0]: swept})


def test_the_report_is_one_offline_page_with_names_as_text(page):
    assert page.tags.count("script") == 2, "the data and the page's own script"
    assert all(name in page.text for name in (*NAMES, "<script>"))
    inside = {f"#{name}" for name in page.ids}
    assert all(link.startswith("data:image/") or link in inside for link in page.links)
    assert not re.search(r"https?:|url\((?!data:)|@import", page.source)


def test_the_answer_comes_first_and_the_tables_are_folded(study, swept, page):
    parts = [rank(study).decision.headline, "How sure", "24 bytes", "Queries drawn at random"]
    places = [
        page.unfolded.index(each) for each in (*parts, "Head to head", "quality cost", "How small")
    ]
    assert places == sorted(places)
    folded = page.text.removeprefix(page.unfolded)
    figures = api.evaluate(study, NAMES[1])["map"], swept.quality[1, 0, 0]
    assert all(f"{each:.3f}" in folded for each in figures) and np.__version__ in folded
    assert "Topographic error" not in page.unfolded and '{"' not in page.text


def test_one_space_without_labels_gets_no_score_and_no_rival(tmp_path):
    text = Page(study_of({"only": VECTORS[:12, :2]}), tmp_path).unfolded
    assert "nothing to rank only against" in text and "8 bytes" in text
    assert not any(each in text for each in ("How good", "How sure", "Head to", "worst", "✓"))


def test_equal_spaces_are_not_settled_and_a_fusion_stands_last(study):
    assert (
        facts(study, api.compare(study, settings=MapSettings(seeds=1)), None)[1].answer == "Settled"
    )
    twins = api.fuse(study_of({"a": NOISY, "b": NOISY + 1}, CLASSES))
    found = api.compare(twins, settings=MapSettings(seeds=1))
    assert facts(twins, found, None)[1].answer == "Not settled"
    assert [bar.standing for bar in bars(found)] == ["contender", "contender", "combined"]


def test_the_worst_query_is_the_mislabelled_item():
    study = study_of({"a": VECTORS}, np.where(ROWS == 7, 0, CLASSES))
    worst = worst_queries(study, rank(study), ROWS, 1, SILENT)[0]
    (example,) = Examples(study, None).search(worst, study.spaces, SILENT)
    assert example.query.name == "item7"
    assert [card.grade for card in example.results[0].cards] == ["miss"] * 4


def test_without_labels_the_worst_query_is_the_one_that_spaces_disagree_on():
    moved = np.where(ROWS[:, None] == 7, VECTORS[8], VECTORS)
    study = study_of({"a": VECTORS, "b": moved})
    assert worst_queries(study, rank(study), ROWS, 1, SILENT)[0].tolist() == [7]


def test_a_query_set_shows_its_own_queries_and_the_one_that_fails():
    answers = {f"q{row}": {f"item{row + (row == 3)}": 1.0} for row in range(12)}
    asked = QuerySet("q", dict.fromkeys(answers, VectorRow()), answers, vectors={"a": VECTORS[:12]})
    study = replace(study_of({"a": VECTORS}), query_sets=(asked,))
    worst, words = worst_queries(study, rank(study), ROWS, 4, SILENT)
    assert worst.tolist() == [3] and "1 of 12 queries" in words
    examples = Examples(study, asked).search(np.array([2, 3]), study.spaces, SILENT)
    assert [each.query.name for each in examples] == ["q2", "q3"]
    assert [each.results[0].cards[0].grade for each in examples] == ["hit", ""]


def test_a_recipe_is_told_in_words(study):
    learned = api.learn(study, NAMES[0], name="l", settings=api.Settings(samples=40))
    words = recipe_in_words(learned, learned.space("l"))
    assert "locally linear embedding of 40 samples (ERC tree, seed 0)" in words


@pytest.mark.slow
def test_the_report_has_the_experiments_that_the_study_keeps(study, swept, tmp_path):
    text = Page(study.with_experiment(swept), tmp_path).text
    assert f"Sample reduction for {NAMES[0]} (LLE of its own items)" in text
    assert "in 1 trial on" in text and "out of date" not in text
