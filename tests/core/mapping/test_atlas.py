from itertools import combinations

import numpy as np
import pytest
from samples import clusters, study_of

from shapescope.core import api
from shapescope.core.algorithms.compression.pruning import keep_all, merge_with_partners
from shapescope.core.algorithms.som.grid import Grid
from shapescope.core.algorithms.som.planes import plane_groups
from shapescope.core.algorithms.som.regions import outline, pieces
from shapescope.core.mapping.atlas import explore
from shapescope.core.mapping.components import profile
from shapescope.core.mapping.maps import map_space
from shapescope.core.model.columns import Column


def explored(study, by=None, grid=Grid(6, 4)):
    space = study.spaces[0]
    trained = map_space(space, api.MapSettings(grid, seeds=1))
    return explore(study, space, trained, by)


@pytest.mark.parametrize("grid", [Grid(6, 4), Grid(5, 4, True), Grid(2, 1)])
def test_zooming_in_ends_with_every_item_once_inside_its_own_cell(grid):
    found = explored(study_of({"s": clusters(300)[0]}), grid=grid)
    atlas, counts = found.atlas, []
    for side in (3, 2, 1, 1 / 2, 1 / 3, 1 / atlas.finest - 1e-9):
        tiles = atlas.tiles(side)
        gaps = np.abs(tiles.centres[:, None] - tiles.centres).max(axis=2) + 9 * np.eye(
            len(tiles.items)
        )
        assert (gaps >= (tiles.sides[:, None] + tiles.sides) / 2 - 1e-6).all()
        counts.append(len(tiles.items))
    assert counts == sorted(counts) and sorted(tiles.items) == list(range(300))
    assert tiles.centres == pytest.approx(atlas.places[tiles.items])
    assert np.abs(atlas.places - grid.positions[atlas.som.cells]).max() < 0.5


def test_inside_a_cell_items_lie_towards_their_like():
    points = np.random.default_rng(0).uniform(size=(600, 2)) * [3, 2]
    atlas = explored(study_of({"s": points})).atlas
    coarse = atlas.som.grid.positions[atlas.som.cells]

    def misfit(places):
        return np.linalg.lstsq(np.column_stack([places, np.ones(600)]), points)[1].sum()

    assert misfit(atlas.places) < 0.7 * misfit(coarse)


def test_purity_is_the_share_of_cell_mates_of_one_class():
    vectors, labels = clusters(120)
    noisy = vectors + np.random.default_rng(0).normal(size=vectors.shape) * 3 * vectors.std()
    study = study_of({"s": noisy}, labels)
    found = explored(study, study.collection.labels)
    cells, labels, shares = found.trained.som.cells, np.array(labels), []
    for item in range(120):
        mates = np.flatnonzero((cells == cells[item]) & (np.arange(120) != item))
        shares += [(labels[mates] == labels[item]).mean()] if len(mates) else []
    assert found.purity == pytest.approx(np.mean(shares)) and found.purity < 0.95
    for region in found.regions:
        for cell in region.cells:
            assert found.codes[found.atlas.members[cell][0]] == region.code


def test_regions_by_the_ridges_read_no_label():
    vectors, labels = clusters(200)
    first, second = (explored(study_of({"s": vectors}, each)) for each in (labels, None))
    assert first.names == second.names and (first.codes == second.codes).all()
    assert first.purity is None and len(first.regions) == len(first.names) == 12


def test_texts_name_their_regions(tmp_path):
    topics = [
        "the goalkeeper saved a penalty",
        "the bank raised its interest",
        "a comet passed the sun",
    ]
    lines = [f"t{i},{topics[i % 3]} again {'x' * (2 + i % 7)}" for i in range(24)]
    (tmp_path / "t.csv").write_text("\n".join(["id,text", *lines]))
    found = explored(api.build(api.Study(), tmp_path / "t.csv", descriptors=["words"]).study)
    for code, name in enumerate(found.names):
        assert set(name.split(", ")) <= set(topics[found.rows_of(code)[0] % 3].split()) - {"the"}


def test_many_numbers_become_ranges():
    study = study_of({"s": clusters(100)[0]})
    collection = study.collection.with_column(Column.of("year", "integer", 1900 + np.arange(100)))
    found = explored(api.Study(collection, study.spaces), "year")
    assert found.names[0] == "1900 to 1919" and np.bincount(found.codes).tolist() == [20] * 5


@pytest.mark.parametrize(("hexagonal", "sides"), [(False, 6), (True, 10)])
def test_an_outline_leaves_out_the_shared_side(hexagonal, sides):
    grid, codes = Grid(4, 3, hexagonal), np.full(12, -1)
    codes[[0, 1, 11]] = 0
    assert [piece.tolist() for piece in pieces(grid, codes)] == [[0, 1], [11]]
    assert len(outline(grid, np.array([0, 1]))) == sides


def test_like_planes_form_one_group_and_flat_ones_none():
    rng = np.random.default_rng(0)
    patterns, which = rng.normal(size=(108, 3)), rng.permutation([0] * 9 + [1] * 5 + [2] * 2)
    planes = patterns[:, which] * rng.choice([-2, 1], 16) + 0.1 * rng.normal(size=(108, 16))
    groups = plane_groups(np.column_stack([planes, np.full(108, 7.0)]))
    assert [which[group].tolist() for group in groups] == [[0] * 9, [1] * 5, [2] * 2]
    assert plane_groups(np.ones((108, 4))) == []


def test_a_profile_and_a_contrast_agree_with_numpy():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(90, 6))
    vectors[:, 4] = -vectors[:, 1] + 0.2 * vectors[:, 4]
    vectors[:30, 2] += 4
    study = api.regauge(study_of({"s": vectors}, list("aabbcc" * 15)), "s", "l2", "none")
    space = study.space("s")
    found = profile(study.collection, space, 1)
    assert found.rows.tolist() == np.argsort(vectors[:, 1]).tolist() and found.partners[0] == 4
    assert found.correlations[0] == pytest.approx(np.corrcoef(vectors.T)[1, 4], abs=1e-4)
    (name, contrast), *_ = api.set_apart(study, "s", study.collection.ids[:30]).items()
    expected = (vectors[:30, 2].mean() - vectors[30:, 2].mean()) / vectors[:, 2].std()
    assert name == space.components[2] and contrast == pytest.approx(expected, rel=1e-4)
    with pytest.raises(api.ShapescopeError, match="not all"):
        api.set_apart(study, "s", study.collection.ids)


def test_correlated_components_each_join_their_own_partner():
    plan = merge_with_partners(keep_all(6), {1, 2, 4}, np.array([0, 0, 1, 0, 3, 0]))
    assert plan == ((0, 1, 2), (3, 4), (5,))
    assert all(not set(a) & set(b) for a, b in combinations(plan, 2))
