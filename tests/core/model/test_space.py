import pytest
from samples import clusters, study_of

from shapescope.core import api


def test_no_array_of_a_space_can_be_written_to():
    study = api.prune(study_of({"a": clusters()[0]}), "a", name="p")
    space = study.space("p")
    for array in (space.vectors, space.rows, space.points, space.recipe.state.weights):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
