import pytest
from samples import ok

from shapescope.core import api


def test_exported_fused_vectors_come_with_a_word_on_how_they_rank(saved, tmp_path):
    assert "do not rank as 'fused' does" in ok("export", saved, "fused", tmp_path / "f.npz").stderr
    with pytest.warns(UserWarning, match="do not rank"):
        api.export(api.open_study(saved), "fused", tmp_path / "f.npz")
