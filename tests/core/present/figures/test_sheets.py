from xml.etree import ElementTree

import pytest
from samples import clusters, ok, study_of

from shapescope.core import api
from shapescope.core.errors import ShapescopeError
from shapescope.core.present.colours import LIGHT


def texts_of(path):
    root = ElementTree.parse(path).getroot()
    return [each.text for each in root.iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize("kind", ["atlas", "histograms", "patterns", "maps", "planes", "works"])
@pytest.mark.slow
def test_a_sheet_has_its_spaces_in_order_with_their_scores(built, tmp_path, kind):
    api.write_figure(built, kind, tmp_path / "f.svg", width=3.4)
    text, tiers = " ".join(texts_of(tmp_path / "f.svg")), api.compare(built).first_tiers
    tiers["fused"] = tiers.pop("fused")  # it comes last
    places = [text.index(f"{name} First tier {tier:.0%}") for name, tier in tiers.items()]
    assert places == sorted(places)
    assert ElementTree.parse(tmp_path / "f.svg").getroot().get("width") == "244.8pt"


def test_side_by_side_has_four_rows_of_contrasting_or_named_spaces(built, tmp_path):
    contrasting = api.compare(built).ranking.contrasting(3)
    for names, expected in ((None, contrasting), (contrasting[:0:-1],) * 2):
        api.write_figure(built, "side-by-side", tmp_path / "f.svg", names=names)
        texts = texts_of(tmp_path / "f.svg")
        assert [t.split(":")[0] for t in texts if t.endswith(": U-matrix")] == expected
        assert texts.count("Where it works") == texts.count("Component planes") == len(expected)
        assert texts.count("redundant") == texts.count("mug") == 1


def test_without_labels_only_the_regression_is_refused(tmp_path):
    study = study_of({name: clusters(60, seed=seed)[0] for seed, name in enumerate("xyz")})
    with pytest.raises(ShapescopeError, match="needs labels"):
        api.write_figure(study, "uniformity", tmp_path / "f.svg")
    api.write_figure(study, "side-by-side", tmp_path / "f.svg", names="x")
    assert "x: U-matrix" in texts_of(tmp_path / "f.svg")


def test_a_figure_names_every_dot_and_marks_each_result(built, tmp_path):
    api.write_figure(built, "ranking", tmp_path / "r.svg")
    texts = [text.strip() for text in ElementTree.parse(tmp_path / "r.svg").getroot().itertext()]
    assert [texts.count(name) for name in built.names] == [3] * len(built.names)
    api.write_figure(built, "results", tmp_path / "q.svg", example="mug-01", names=["d2"])
    marks = [
        t[0] for t in ElementTree.parse(tmp_path / "q.svg").getroot().itertext() if t[0] in "✓✗"
    ]
    found = api.query(built, "mug-01", space="d2", top=8)
    assert marks == ["✓" if name.startswith("mug/") else "✗" for name, _ in found]


def test_the_command_takes_letters_titles_and_grey(saved, tmp_path):
    path = tmp_path / "f.svg"
    ok("figure", saved, "histograms", path)
    assert "a" in texts_of(path) and LIGHT["accent"] in path.read_text()
    ok("figure", saved, "histograms", path, "--no-letters", "--title", "Ours", "--grey")
    assert "Ours" in texts_of(path) and "a" not in texts_of(path)
    assert LIGHT["accent"] not in path.read_text()
