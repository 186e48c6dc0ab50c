import numpy as np
import pytest
import trimesh
from samples import clusters, study_of

from shapescope.core import api
from shapescope.core.search.encoding import encode
from shapescope.core.search.queries.vector import VectorQuery


def test_a_vector_reaches_only_its_own_space_and_those_made_from_it():
    vectors = clusters(40)[0]
    study = api.prune(study_of({"a": vectors, "z": -vectors}), "a", name="p", keep=0.5)
    query = VectorQuery(vector=tuple(vectors[3]), space="a")
    for space in (study.space("a"), study.space("p")):
        assert encode(study, space, query) == pytest.approx(space.vectors[[3]], abs=1e-5)
    with pytest.raises(api.ShapescopeError, match="is not made"):
        encode(study, study.space("z"), query)
    for wrong in (query.vector[1:], (np.inf, *query.vector[1:])):
        with pytest.raises(api.ShapescopeError, match="does not fit"):
            encode(study, study.space("a"), VectorQuery(vector=wrong, space="a"))


def test_the_same_size_is_within_a_quarter_either_way(tmp_path):
    for size in (78, 82, 100, 123, 127):
        trimesh.creation.box(size * np.array([1, 2, 3])).export(tmp_path / f"{size}.ply")
    study = api.build(api.Study(), tmp_path, descriptors=["d2"]).study

    def found(example, **options):
        return {name for name, _ in api.query(study, example, same_size=True, **options)}

    assert found("100.ply") == {"82.ply", "123.ply"}
    assert found("100.ply", where="id != 82.ply") == {"123.ply"}
    outside = tmp_path / "outside.stl"
    trimesh.creation.box([150, 300, 450]).export(outside)
    assert found(outside) == {"123.ply", "127.ply"}
