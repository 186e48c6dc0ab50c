"""Metadata, label sets and filters."""

import numpy as np
import pytest
from samples import ok, run, study_of, views_of_one_world

from shapescope.core import api

SPACES, LABELS = views_of_one_world({"a": 0.3, "b": 0.6}, count=60)
HEADER = "id,kind,year,price,sold,made,code,Unit name\n"
ROWS = [
    f"item{n},{['Oak', 'elm', 'red fir'][n % 3]},{2000 + n % 10},{'' if n == 4 else n / 4},"
    f"{n % 2 == 0},2024-{1 + n % 12:02}-15,{n:03},u{n % 2}\n"
    for n in range(60)
]


@pytest.fixture
def table(tmp_path):
    (tmp_path / "meta.csv").write_text(HEADER + "".join(reversed(ROWS)))
    return tmp_path / "meta.csv"


@pytest.fixture
def study(table):
    return api.add_table(api.fuse(study_of(SPACES, LABELS)), api.read_table(table)).study


def test_a_table_without_vectors_attaches_typed_columns_that_survive_saving(study, tmp_path):
    api.save_study(study, tmp_path / "s")
    opened = api.open_study(tmp_path / "s")
    assert opened.names == ["a", "b", "fused"] and opened.collection.labels == "class"
    assert {c.name: (c.kind, c.value(5)) for c in opened.collection.columns} == {
        "class": ("text", "kind5"),
        "kind": ("text", "red fir"),
        "year": ("integer", 2005),
        "price": ("number", 1.25),
        "sold": ("flag", False),
        "made": ("date", "2024-06-15"),
        "code": ("text", "005"),
        "Unit name": ("text", "u1"),
    }
    assert opened.collection.column("price").value(4) is None


@pytest.mark.parametrize(
    ("expression", "passes"),
    [
        ("kind == oak", lambda n: n % 3 == 0),
        ("KIND = 'red fir' && year>=2005", lambda n: n % 3 == 2 and n % 10 >= 5),
        ('kind not in ["elm", Oak]', lambda n: n % 3 == 2),
        (
            "sold or year < 2002 and not kind contains FIR",
            lambda n: n % 2 == 0 or (n % 10 < 2 and n % 3 < 2),
        ),
        (
            "(sold or year < 2002) and kind != elm",
            lambda n: (n % 2 == 0 or n % 10 < 2) and n % 3 != 1,
        ),
        ("price is missing", lambda n: n == 4),
        ("price <= 1.5", lambda n: n <= 6 and n != 4),
        ("made > 2024-10", lambda n: n % 12 >= 10),
        ("`Unit name` == u1 and id contains m1", lambda n: n % 2 and str(n)[0] == "1"),
        ("label == kind3", lambda n: n % 15 == 3),
    ],
)
def test_a_filter_passes_what_it_says(study, expression, passes):
    assert study.where(expression).collection.mask.tolist() == [bool(passes(n)) for n in range(60)]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("colour == red", "no column 'colour'"),
        ("year == soon", "needs a number"),
        ("kind > elm", "has no order"),
        ("kind == red fir", "put quotes"),
        ("kind == teak", "No item passes"),
        ("(year > 3", r"needs '\)'"),
        ("__import__('os').system('exit')", "no column '__import__'"),
        ("not " * 500 + "sold", "nested"),
    ],
)
def test_a_bad_filter_is_explained(study, expression, message):
    with pytest.raises(api.ShapescopeError, match=message):
        study.where(expression)


def test_a_filter_gives_what_a_study_of_those_items_gives(study):
    rows = np.arange(0, 60, 3)
    alone = study_of({"a": SPACES["a"][rows]}, LABELS[rows], metric="l2", scale="none")
    study = api.regauge(study, "a", "l2", "none")
    assert api.evaluate(study, "a", where="kind = oak") == pytest.approx(api.evaluate(alone, "a"))
    whole = [pair for pair in api.query(study, "item1", top=59) if int(pair[0][4:]) % 2 == 0]
    assert api.query(study, "item1", where="sold") == whole[:10]


def test_every_command_takes_the_filter(study, tmp_path):
    path, where = tmp_path / "s", ("--where", "kind == elm")
    api.save_study(study, path)
    wanted = [f"item{n}" for n in range(1, 60, 3)]
    ok("export", path, "a", tmp_path / "v.npz", *where)
    ok("export", path, "fused", tmp_path / "d.npz", "--distances", *where)
    assert np.load(tmp_path / "v.npz")["vectors"].tolist() == SPACES["a"][1::3].tolist()
    assert np.load(tmp_path / "d.npz")["ids"].tolist() == wanted
    results = ok("query", path, "item0", "--json", "--top", 99, *where)["results"]
    assert (
        sorted(r["id"] for r in results) == sorted(wanted)
        and results[0]["columns"]["kind"] == "elm"
    )
    assert ok("evaluate", path, "--json", *where)["spaces"][0]["queries"] == 20
    ok("compare", path, "--seeds", 1, "--cells", tmp_path / "c.csv", *where)
    assert len((tmp_path / "c.csv").read_text().splitlines()) == 21
    ok("report", path, tmp_path / "r.html", *where)
    assert "20 of 60 items" in (tmp_path / "r.html").read_text()


def test_label_sets_are_switched_for_good_or_for_one_command(study, tmp_path):
    api.save_study(study, tmp_path / "s")
    by_kind = api.evaluate(api.relabel(study, "kind").study, "a")["map"]
    assert by_kind != api.evaluate(study, "a")["map"]
    once = ok("evaluate", tmp_path / "s", "--space", "a", "--labels", "kind", "--json")
    assert once["spaces"][0]["map"] == by_kind
    assert "3 classes" in ok("relabel", tmp_path / "s", "kind").stdout
    assert "no labels" in ok("relabel", tmp_path / "s", "none").stdout
    assert "15 classes" in ok("relabel", tmp_path / "s", "class").stdout
    assert "does not sort" in run("relabel", tmp_path / "s", "price").stderr


def test_a_classification_brings_its_coarser_levels(tmp_path):
    for level, text in {
        "base": "PSB 1 6 4 seat 0 0 chair seat 1 0 stool seat 1 1 top 0 0 desk top 1 2 bar top 1 3",
        "coarse": "PSB 1 2 4 wood 0 3 0 1 2 steel 0 1 3",
    }.items():
        (tmp_path / level).mkdir()
        (tmp_path / level / "a.cla").write_text(text)
    np.save(tmp_path / "v.npy", np.eye(4))
    study = api.add_table(api.Study(), api.read_table(tmp_path / "v.npy")).study
    columns = api.relabel(study, tmp_path / "base/a.cla").study.collection.columns
    assert {c.name: " ".join(c.values) for c in columns} == {
        "class": "chair stool desk bar",
        "top_class": "seat seat top top",
        "coarse": "wood wood wood steel",
    }


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-03-05", "2024-12-31"),
        ("05.03.2024", "31.12.2024"),
        ("3/5/2024", "12/31/2024"),
        ("05/03/2024", "31/12/2024"),
        ("5 Mar 2024", "31 Dec 2024"),
        ("March 5, 2024", "December 31, 2024"),
    ],
)
def test_dates_are_read_in_any_unambiguous_spelling(tmp_path, dates):
    (tmp_path / "t.csv").write_text('id,made\na,"{}"\nb,"{}"\n'.format(*dates))
    (column,) = api.read_table(tmp_path / "t.csv").metadata
    assert [column.value(0), column.value(1)] == ["2024-03-05", "2024-12-31"]


def test_ambiguous_dates_stay_text_and_say_why(tmp_path):
    (tmp_path / "t.csv").write_text("id,made\na,01/02/2024\nb,03/04/2024\n")
    table = api.read_table(tmp_path / "t.csv")
    assert table.metadata[0].kind == "text" and "whether the day comes first" in table.notes[0]


def test_judgements_are_saved_and_score_as_the_labels_that_they_repeat(tmp_path):
    study = study_of(SPACES, LABELS)
    for row in range(15, 60):
        study = api.judge(study, f"item{row % 15}", f"item{row}")
    study = api.judge(api.judge(study, "item0", "item1"), "item1", "item0", "unlike")
    api.save_study(study, tmp_path / "s")
    opened = api.open_study(tmp_path / "s")
    assert len(opened.judgements) == 46
    assert api.evaluate(opened, "b", judged=True) == pytest.approx(api.evaluate(study, "b"))


def test_pictures_in_many_folders_follow_a_project_that_moves(tmp_path):
    (home := tmp_path / "project").mkdir()
    (home / "t.csv").write_text(
        "id,image,x\n" + "".join(f"i{n},p/{n}/a.png,{n}.5\n" for n in range(40))
    )
    ok("import", home / "s", home / "t.csv")
    moved = home.rename(tmp_path / "moved")
    assert api.open_study(moved / "s").collection.column("image").value(7) == str(
        moved / "p/7/a.png"
    )
