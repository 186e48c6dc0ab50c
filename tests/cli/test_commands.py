import csv
import os
import subprocess

import numpy as np
import pytest
from PIL import Image
from samples import CASES, COMMAND, QUICK, ok, run

from shapescope.cli.main import app
from shapescope.core import api


@pytest.mark.parametrize("command", [command.name for command in app.registered_commands])
def test_each_commands_help_has_an_example(command):
    assert f"shapescope {command} " in ok(command, "--help").stdout.partition("Example")[2]


def test_inspect_speaks_in_the_files_units():
    assert ok("inspect", CASES / "meshes/off_plain.off", "--json") == {
        "faces": 12,
        "area": pytest.approx(22),
        "extents": [1, 2, 3],
    }


def test_compare_lists_the_best_first_and_writes_each_items_cell(saved, tmp_path):
    spaces = ok(
        "compare", saved, "--size", "5x4", "--hexagonal", "--cells", tmp_path / "c.csv", "--json"
    )["spaces"]
    assert {space["name"] for space in spaces} == {*QUICK, "fused"}
    assert spaces == sorted(spaces, key=lambda space: -space["first_tier"])
    blind = ok("compare", saved, "--no-labels", "--seeds", 1, "--json")
    assert blind["spaces"] == sorted(blind["spaces"], key=lambda space: -space["estimate"])
    assert blind["basis"] == "estimate" and blind["best"] == blind["contenders"][0] != "fused"
    assert all(0 < space["uniformity"] < 1.75 and space["dimensions"] > 0 for space in spaces)
    with (tmp_path / "c.csv").open() as file:
        cells = list(csv.DictReader(file))
    assert len(cells) == 60 and max(int(cell["d2 column"]) for cell in cells) == 4


@pytest.mark.parametrize("space", ["fused", "sprh"])
def test_exported_distances_rank_as_queries_do(saved, tmp_path, space):
    ok("export", saved, space, tmp_path / "d.npz", "--distances")
    exported = np.load(tmp_path / "d.npz")
    for row in (0, 17, 59):
        results = ok("query", saved, exported["ids"][row], "--space", space, "--top", 59, "--json")[
            "results"
        ]
        order = [i for i in np.argsort(exported["distances"][row], kind="stable") if i != row]
        assert [result["id"] for result in results] == list(exported["ids"][order])


@pytest.mark.parametrize("average", ["query", "class"])
def test_an_exported_matrix_scores_as_its_space_does(saved, tmp_path, average):
    ok("export", saved, "fused", tmp_path / "fused.matrix")
    assert (tmp_path / "fused.matrix").stat().st_size == 4 * 60 * 60
    outside = ok(
        "evaluate",
        tmp_path / "fused.matrix",
        "--labels",
        tmp_path / "fused.cla",
        "--average",
        average,
        "--json",
    )
    assert outside == ok("evaluate", saved, "--space", "fused", "--average", average, "--json")
    assert set(outside["spaces"][0]) >= {
        "name",
        "nn",
        "first_tier",
        "second_tier",
        "e_measure",
        "dcg",
        "map",
    }


@pytest.mark.parametrize("kind", ["npz", "csv"])
def test_exported_vectors_come_back_unchanged(saved, tmp_path, kind):
    ok("export", saved, "ray", tmp_path / f"again.{kind}")
    ok("import", saved, tmp_path / f"again.{kind}")
    study = api.open_study(saved)
    assert np.array_equal(study.space("again").vectors, study.space("ray").vectors)


def test_spaces_are_learned_fused_changed_and_removed(saved, meshes, tmp_path):
    ok("build", tmp_path / "corpus", meshes, "--labels", "none", "--descriptors", "sprh")
    said = ok(
        "learn",
        saved,
        "sprh",
        "--name",
        "l",
        "--corpus",
        tmp_path / "corpus",
        "--reduce",
        "kmeans",
        "--samples",
        40,
    ).stdout
    assert "40 samples" in said and "its parent" in said
    assert (
        ok("fuse", saved, "l", "depth", "--name", "mix", "--weight", 3, "--weight", 1).stdout
        == "mix: l 75%, depth 25%.\n"
    )
    ok("measure", saved, "d2", "--metric", "cosine")
    assert "remove that first" in run("remove", saved, "l").stderr
    ok("remove", saved, "mix")
    study = api.open_study(saved)
    assert study.names[-1] == "l" and study.space("d2").metric.name == "cosine"


@pytest.mark.slow
def test_sweep_draws_two_figures(saved, tmp_path):
    found = ok(
        "sweep",
        saved,
        "sprh",
        "--trials",
        2,
        "--samples",
        20,
        "--samples",
        40,
        "--out",
        tmp_path / "f",
        "--json",
    )
    assert len(found["runs"]) == 6
    assert list(found["baselines"]) == ["as it is", "raw L2", "raw L1", "square root, L2"]
    assert [Image.open(path).format for path in (tmp_path / "f").iterdir()] == ["PNG"] * 2
    assert [each.sizes for each in api.open_study(saved).experiments] == [[20, 40]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["query", "{}", "nobody"], "no item 'nobody'"),
        (["query", "{}", "gone.stl"], "gone.stl"),
        (["prune", "{}", "nothing", "--name", "p"], "choose from"),
        (["prune", "{}", "d2", "--name", "ray"], "already"),
        (["prune", "{}", "d2", "--name", "p", "--keep", "25"], "at most 1"),
        (["learn", "{}", "d2", "--name", "p", "--reduce", "magic"], "erc"),
        (["export", "{}", "d2", "{}/no/such/folder.npz"], "could not be written"),
        (["import", "{}", CASES / "tables/repeated_id.csv"], "repeated"),
        (["compare", "{}/arrays"], "not a study"),
        (["build", "{}", "{}/arrays"], "no mesh file"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(saved, arguments, message):
    before = (saved / "study.json").read_bytes()
    done = run(*(str(argument).replace("{}", str(saved)) for argument in arguments))
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert message in done.stderr and (saved / "study.json").read_bytes() == before


@pytest.mark.skipif(not os.environ.get("DISPLAY"), reason="needs an X display")
@pytest.mark.slow
def test_the_demo_works_with_and_without_a_display(tmp_path):
    headless = {
        k: v
        for k, v in os.environ.items()
        if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    done = subprocess.run(COMMAND, env=headless, capture_output=True, text=True, check=True)
    assert (
        "no display" in done.stderr
        and "400 synthetic items" in done.stdout
        and "Estimate" in done.stdout
    )
    subprocess.run(
        [*COMMAND, "open", "--view", "retrieve", "--screenshot", tmp_path / "demo.png"], check=True
    )
    assert len(Image.open(tmp_path / "demo.png").getcolors(2**24)) > 2000
