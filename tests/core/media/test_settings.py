import numpy as np
import pytest

from shapescope.core import api
from shapescope.core.media.extractor import Fittable
from shapescope.core.media.plugins import find_extractor
from shapescope.core.media.registry import MEDIA, MESH
from shapescope.core.media.settings import spelled

WORDS = np.array([a + b + c for a in "bdfgklmnp" for b in "aeiou" for c in "bdfgklmnprtvz"])
TEXTS = [" ".join(np.random.default_rng(n).choice(WORDS, 40 + 3 * n)) for n in range(24)]


def described(medium, name, item):
    extractor = find_extractor(medium, name)
    if isinstance(extractor, Fittable):
        return extractor.fitted(extractor.fit(TEXTS)).describe(TEXTS[:1])
    return extractor.describe([item])


@pytest.mark.parametrize("medium", MEDIA.values(), ids=MEDIA)
def test_every_setting_of_every_descriptor_changes_its_vectors(medium):
    item = medium.example()
    for name, extractor in medium.built_in.items():
        assert 1 <= len(extractor.settings) <= 3, name
        usual = described(medium, name, item)
        for setting in extractor.settings:
            assert [*map(setting.checked, setting.suggested)] == list(setting.suggested)
            assert setting.default not in setting.suggested
            least = f"{name}:{setting.name}={spelled(setting.checked(setting.limits[0]))}"
            if setting.limits[0] == setting.default:
                least = f"{name}:{setting.name}={setting.suggested[0]}"
            assert not np.array_equal(described(medium, least, item), usual), least


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("voxel:cells=400", "a whole number from 2 to 27"),
        ("d2:bins=2.5", "a whole number"),
        ("d2:bins=nan", "a whole number"),
        ("pooled-views:patterns=33", "a multiple of 2"),
        ("d2:cells=3", "no setting 'cells'; choose from bins"),
        ("depth-gradients:cells=16:directions=72", "110,592 components"),
    ],
)
def test_a_value_that_cannot_work_is_refused(name, words):
    with pytest.raises(api.ShapescopeError, match=words):
        find_extractor(MESH, name)
