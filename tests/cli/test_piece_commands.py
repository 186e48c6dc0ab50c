"""Pieces as queries and as query sets, from the commands and the API."""

import numpy as np
import pytest
import trimesh
from parts import as_mesh, bracket
from samples import ok, run

from shapescope.core import api
from shapescope.core.media.mesh.pieces.brushing import split
from shapescope.core.present.tables.summaries import comparison_table


@pytest.fixture
def study(parts, tmp_path):
    api.save_study(parts, tmp_path / "parts.study")
    return tmp_path / "parts.study"


def write_piece(path, centre=(5, 20, 4), scale=1):
    triangles = split(as_mesh(bracket()).triangles, np.array([centre]), 14)[0] * scale
    path.parent.mkdir(exist_ok=True)
    trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles)).export(path)
    return path


def test_a_piece_lists_the_parts_that_hold_it(study, parts, tmp_path):
    piece = write_piece(tmp_path / "piece.stl")
    results = ok("query", study, piece, "--part", "--json")["results"]
    own = next(each for each in results if each["id"] == "bracket.stl")
    assert own["exact"] and (own["distance"], own["occurrences"]) == (0, 1)
    assert all(each["id"].startswith("bracket") for each in results)
    assert api.query(parts, piece, part=True) == [(e["id"], e["distance"]) for e in results]
    others = "query", study, piece, "--part", "--where", "id contains flange"
    assert ok(*others, "--json")["results"] == []
    assert "No mesh was found" in ok(*others).stdout
    assert "searched alone" in run("query", study, piece, "--part", "--space", "d2").stderr


def test_a_larger_piece_is_exact_only_at_any_scale(parts, tmp_path):
    piece = write_piece(tmp_path / "piece.stl", scale=2)
    assert not any(each.exact for each in api.find_piece(parts, piece))
    found = {each.id: each for each in api.find_piece(parts, piece, any_scale=True)}
    assert found["bracket.stl"].scale == pytest.approx(0.5, rel=0.01)


@pytest.mark.slow
def test_a_set_of_pieces_scores_the_index_beside_the_spaces(study, tmp_path):
    write_piece(tmp_path / "pieces/corner.stl")
    write_piece(tmp_path / "pieces/flat.stl", centre=(40, 15, 17.9))
    answers = tmp_path / "answers.csv"
    answers.write_text("question,item\ncorner.stl,bracket.stl\nflat.stl,bracket.stl\n")
    ok("queries", study, tmp_path / "pieces", "--part", "--answers", answers)
    scores = {
        e["name"]: e for e in ok("evaluate", study, "--queries", "pieces", "--json")["spaces"]
    }
    assert scores["piece index"]["recall10"] == 0.5 and "d2" in scores
    assert api.evaluate(api.open_study(study), queries="pieces")["recall10"] == 0.5
    compared = api.compare(api.open_study(study), ["d2"], queries="pieces")
    assert "piece index" in compared.ranking.verdict
    assert comparison_table(compared, all_measures=True).rows[-1][0] == "piece index"
