import numpy as np
import pytest
from media_samples import text_rows, write_rows
from samples import clusters, study_of
from scipy.spatial.distance import cdist
from two_meanings import judged, two_meanings

from shapescope.core import api
from shapescope.core.comparison.where_it_works import where_it_works

SETTINGS = api.MapSettings(api.Grid(6, 5), seeds=1)


def works_of(study, **options):
    comparison = api.compare(study, settings=SETTINGS, **options)
    return comparison, where_it_works(study, comparison)


@pytest.fixture(scope="module")
def blind_spot():
    """`broad` is better on the whole, but mixes the classes 0 and 1, which `narrow` tells apart."""
    broad, labels = clusters(240, classes=8, width=12, noise=0.2)
    broad[labels == 1] += broad[labels == 0].mean(axis=0) - broad[labels == 1].mean(axis=0)
    narrow = np.random.default_rng(1).normal(size=(240, 12))
    narrow[labels == 0, 0] += 30
    narrow[labels == 1, 1] += 30
    return study_of({"broad": broad, "narrow": narrow}, labels, metric="l2"), labels


def asked_texts(folder, *, answered):
    rows = [[name, text] for name, _, text in text_rows()]
    items = write_rows(folder / "items.csv", rows, ("id", "text"))
    study = api.build(api.Study(), items, descriptors=["words", "characters"]).study
    questions = [[" ".join(text.split()[1:4]), name][: 1 + answered] for name, text in rows[::2]]
    header = ("question", "item")[: 1 + answered]
    return api.queries(study, write_rows(folder / "asked.csv", questions, header)).study


@pytest.mark.parametrize("measure", ["First tier", "Estimate", "Judged", "nDCG@10", "Forecast"])
def test_on_every_basis_the_cells_add_up_to_the_verdict(measure, blind_spot, tmp_path):
    study = {
        "First tier": lambda: blind_spot[0],
        "Estimate": two_meanings,
        "Judged": lambda: judged(two_meanings(), "shape", screens=6),
        "nDCG@10": lambda: asked_texts(tmp_path, answered=True),
        "Forecast": lambda: asked_texts(tmp_path, answered=False),
    }[measure]()
    comparison, works = works_of(study)
    assert comparison.ranking.measure == measure
    for name, (score, *_) in comparison.ranking.scores.items():
        counts, means, _ = works.cells(comparison.maps[name], name)
        assert np.average(means, weights=counts) == pytest.approx(score, abs=1e-3)
    assert np.ptp(works.scores.values[works.leader]) > 0


def test_a_cell_has_the_first_tier_of_its_items(blind_spot):
    study, labels = blind_spot
    comparison, works = works_of(study)
    vectors, cells = study.space("broad").vectors, comparison.maps["broad"].som.cells
    nearest = cdist(vectors, vectors).argsort(axis=1)[:, 1:30]
    tiers = (labels[nearest] == labels[:, None]).mean(axis=1)
    means = works.cells(comparison.maps["broad"], "broad").means
    for cell in np.unique(cells):
        assert means[cell] == pytest.approx(tiers[cells == cell].mean(), abs=0.01)


def test_the_weaker_space_wins_just_where_the_better_is_blind(blind_spot):
    study, labels = blind_spot
    comparison, works = works_of(study)
    assert works.leader == "broad"
    assert {lead.group for lead in works.wins("narrow", "broad")} == {"kind0", "kind1"}

    trained = comparison.maps["broad"]
    region = works.losing_region(trained, "broad", "narrow", trained.som.cells[0])
    rows = works.worst_first(trained.rows_in(region), "broad", "narrow")
    assert set(labels[rows]) == {0, 1}
    behind, ahead = works.results(study, rows[0], ["broad", "narrow"], 29)
    assert ahead.hits.all() and behind.hits.mean() < 0.5


def test_two_spaces_that_differ_only_by_chance_seldom_win():
    vectors, labels = clusters(400, classes=20, noise=1.2)
    jitter = np.random.default_rng(1).normal(size=(2, *vectors.shape))
    spaces = {"a": vectors + 0.05 * jitter[0], "b": vectors + 0.05 * jitter[1]}
    works = works_of(study_of(spaces, labels))[1]
    assert len(works.wins("a", "b")) + len(works.wins("b", "a")) <= 1


def test_without_labels_nothing_depends_on_them():
    plain, labelled = (
        works_of(two_meanings(labels), use_labels=False)[1] for labels in (None, np.arange(300) % 7)
    )
    assert plain.names == labelled.names and np.array_equal(plain.codes, labelled.codes)
    for name, values in plain.scores.values.items():
        assert np.array_equal(values, labelled.scores.values[name])


def test_a_question_lies_at_its_answer_and_is_what_the_results_are_for(tmp_path):
    study = asked_texts(tmp_path, answered=True)
    works = works_of(study)[1]
    assert works.scores.rows.tolist() == list(range(0, len(study.collection), 2))
    (found,) = works.results(study, 2, ["words"], 5)
    assert found.query.text in text_rows()[2][2] and 2 in found.known
