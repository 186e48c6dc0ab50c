from dataclasses import replace

import pytest
from media_samples import write_rows
from samples import ok, study_of, views_of_one_world
from talks import bookmarks_of, steps

from shapescope.core import api
from shapescope.core.search.queries.vector import VectorQuery

pytestmark = pytest.mark.filterwarnings("ignore::shapescope.core.api.NoteWarning")


@pytest.fixture(scope="module")
def study():
    spaces, labels = views_of_one_world({"a": 0.3, "b": 0.5}, count=90)
    study = api.fuse(study_of(spaces, labels), weights={"a": 2, "b": 1})
    study = api.join(api.prune(study, "a", name="small"), ["small", "b"], name="one")
    study = api.queries(study, spaces["a"][:4], space="a", name="mine").study
    return replace(
        study,
        talk=steps(
            VectorQuery(tuple(spaces["a"][5].tolist()), "a"),
        ),
    )


def test_everything_that_referred_to_the_space_follows(study, tmp_path):
    api.save_study(study, tmp_path / "s")
    ok("rename", tmp_path / "s", "a", "first")
    after = api.open_study(tmp_path / "s")
    assert after.names == ["first", *study.names[1:]] and not after.damaged
    assert after.space("fused").recipe.weights == {"first": 2, "b": 1}
    assert after.space("fused").components[0] == "first, axis 1"
    assert bookmarks_of(after)[0].space == "first" and set(after.query_sets[0].vectors) == {"first"}
    for name in ("fused", "small", "one"):
        assert api.query(after, "item3", space=name) == api.query(study, "item3", space=name)


@pytest.mark.parametrize("name", ["b", " ", "fused"])
def test_a_name_that_is_taken_or_empty_is_refused(study, name):
    with pytest.raises(api.ShapescopeError):
        api.rename(study, "a", name)


def test_a_table_that_is_imported_again_renews_the_renamed_space(tmp_path):
    def written(count):
        rows = [[f"item{row}", row, row % 3, row % 5] for row in range(count)]
        return api.read_table(write_rows(tmp_path / "t.csv", rows, ("id", "x", "y", "z")))

    study = api.rename(api.add_table(api.Study(), written(8)).study, "t", "mine")
    after = api.add_table(study, written(10)).study
    assert after.names == ["mine"] and len(after.space("mine").rows) == 10
