import numpy as np
import openpyxl
import pyarrow
import pytest
from pyarrow import parquet
from samples import CASES

from shapescope.core.errors import TableError
from shapescope.core.tables.labels.files import read_labels
from shapescope.core.tables.reading import TableOptions, read_table

TABLES = CASES / "tables"
CLEAN = (TABLES / "clean.csv").read_text()
IDS, LABELS = ["m1", "m2", "m3", "m4"], ["chair", "chair", "table", "table"]
VECTORS = [[0.5, 1.25, -2, 10], [0.75, 1.5, -1, 12], [2, 0.25, 3, 40], [2.5, 0.125, 4, 44]]
SPECIAL = {"README.md", "empty_cell.csv", "numpy_print_elided.csv", "repeated_id.csv"}
CLA = "PSB 1\n3 4\n\nfurniture 0 0\n\nchair furniture 2\n1\n2\n\ntable furniture 2\n3\n4\n"


def written(folder, text, name="table.csv"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


@pytest.mark.parametrize("name", sorted({path.name for path in TABLES.iterdir()} - SPECIAL))
def test_each_case_gives_the_clean_vectors(name):
    assert read_table(TABLES / name).vectors.tolist() == VECTORS


def test_an_empty_cell_leaves_its_row_out_and_names_the_remedy():
    table = read_table(TABLES / "empty_cell.csv")
    assert table.complete_rows().tolist() == [True, False, True, True]
    assert all(word in table.notes[-1] for word in ("m2", "column b"))
    assert table.notes[-1].option == "fill"
    assert read_table(TABLES / "empty_cell.csv", TableOptions(fill="median")).vectors[1, 1] == 0.25


@pytest.mark.parametrize(
    ("name", "message"),
    [("numpy_print_elided.csv", "cut off"), ("repeated_id.csv", "m1 is repeated")],
)
def test_the_bad_cases_are_refused(name, message):
    with pytest.raises(TableError, match=message):
        read_table(TABLES / name)


HABITS = {
    "semicolons": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "pipes": lambda text: text.replace(",", "|"),
    "spaces": lambda text: text.replace(",", "   "),
    "padding": lambda text: text.replace(",", " , "),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "title": lambda text: f"Export of 2024, März\n\n{text}".encode("cp1252"),
    "empty rows": lambda text: text.replace("\n", "\n,,\n\n"),
    "trailing separator": lambda text: text.replace("\n", ",\n"),
    "upper-case header": lambda text: text.replace("id,class", "ID,CLASS"),
    "quotes": lambda text: "\n".join(
        '"' + line.replace(",", '","') + '"' for line in text.splitlines()
    ),
    "typographic minus": lambda text: text.replace("-", "−"),
    "accounting": lambda text: text.replace("-2", "(2)").replace("-1", "1-"),
    "full-width digits": lambda text: text.replace("0.5", "\uff10\uff0e\uff15"),
    "header repeated": lambda text: text.replace("m3", text.splitlines()[0] + "\nm3"),
}


@pytest.mark.parametrize("habit", HABITS)
def test_a_table_as_people_save_it_reads_as_the_clean_one(tmp_path, habit):
    table = read_table(written(tmp_path, HABITS[habit](CLEAN)))
    assert (table.vectors.tolist(), table.ids, table.labels) == (VECTORS, IDS, LABELS)


@pytest.mark.parametrize("habit", HABITS)
def test_a_label_table_as_people_save_it_reads_as_the_clean_one(tmp_path, habit):
    text = "id,class\n" + "".join(f"{name},{label}\n" for name, label in zip(IDS, LABELS))
    found = read_labels(written(tmp_path, HABITS[habit](text)))
    assert (found.ids, found.labels) == (IDS, LABELS)


def test_binary_formats_read_as_the_clean_table(tmp_path):
    book = openpyxl.Workbook()
    for row in [
        ["Features"],
        [],
        ["id", "class", *"abcd"],
        *([i, k, *v] for i, k, v in zip(IDS, LABELS, VECTORS)),
    ]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    parquet.write_table(
        pyarrow.table({"id": IDS, "class": LABELS, "embedding": VECTORS}), tmp_path / "t.parquet"
    )
    np.savez(tmp_path / "t.npz", ids=IDS, labels=LABELS, vectors=VECTORS)
    for path in tmp_path.iterdir():
        table = read_table(path)
        assert (table.vectors.tolist(), table.ids, table.labels) == (VECTORS, IDS, LABELS)
    np.save(tmp_path / "t.npy", VECTORS)
    assert read_table(tmp_path / "t.npy").vectors.tolist() == VECTORS


def test_the_last_column_can_be_named_as_the_label(tmp_path):
    table = read_table(
        written(tmp_path, "0,1,2\n.5,.25,7\n.75,.5,8\n"), TableOptions(label_column="-1")
    )
    assert (table.vectors.tolist(), table.labels) == ([[0.5, 0.25], [0.75, 0.5]], ["7", "8"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("1.5", "high"), "line 3, column b: 'high'"),
        (CLEAN.replace("44", "44,45"), "line 5 has 7 cells"),
        ('id,a,b\nx,"1,234",1\ny,"2,500",2\n', "fraction or thousands"),
        ("", "empty"),
    ],
)
def test_what_would_take_a_guess_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(TableError, match=message):
        read_table(written(tmp_path, text))


def test_pickles_are_never_loaded(tmp_path):
    np.savez(tmp_path / "t.npz", ids=np.array(IDS, object), vectors=VECTORS)
    with pytest.raises(TableError, match="pickled"):
        read_table(tmp_path / "t.npz")


@pytest.mark.parametrize(
    "retype",
    [
        str,
        str.lower,
        lambda text: text.replace("\n", " "),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    ],
)
def test_a_classification_is_read_by_words(tmp_path, retype):
    found = read_labels(written(tmp_path, retype(CLA), "a.cla"))
    assert (found.ids, found.labels) == (["1", "2", "3", "4"], LABELS)


def test_a_classification_that_was_cut_off_is_refused(tmp_path):
    with pytest.raises(TableError, match="count does not fit"):
        read_labels(written(tmp_path, CLA[:-3], "a.cla"))


def test_one_class_in_several_spellings_is_one_class(tmp_path):
    text = "id,class\na,Stühle\nb,Stühle\nc, STÜHLE\nd,Stühle.\ne,\uff33tühle\n"
    assert read_labels(written(tmp_path, text)).labels == ["Stühle"] * 5


@pytest.mark.parametrize(
    ("header", "last", "role"),
    [
        ("f1,f2,f3,digit", lambda n: n % 10, "label"),
        ("f1,f2,f3,Ziffer", lambda n: n % 10, "label"),
        ("length,width,height,species", lambda n: n % 3, "label"),
        ("f1,f2,f3,fold", lambda n: n % 5, "metadata"),
        ("f1,f2,class,digit", lambda n: n % 10, "metadata"),
        ("length,width,height,rooms", lambda n: n % 3, "feature"),
        ("f1,f2,f3,f4", lambda n: n % 3, "feature"),
        ("f1,f2,f3,weight", lambda n: 70 + n % 9, "feature"),
    ],
)
def test_the_numbers_of_classes_are_no_feature(header, last, role, tmp_path):
    rows = (f"{n}.5,0.{n},{n % 4}.25,{last(n)}" for n in range(40))
    (path := tmp_path / "t.csv").write_text("\n".join([header, *rows]))
    name = header.rpartition(",")[2]
    assert read_table(path).roles[name] == role
    assert name in read_table(path, TableOptions(roles={"*": "feature"})).components


@pytest.mark.parametrize("words", ["red;blue", "1;2;3;4 cm", "&lt;b&gt; and so on", "a|b|c|d|e"])
def test_a_header_decides_the_separator_where_every_cell_holds_another(tmp_path, words):
    rows = [f"m{number},{words},{words},{number}.5\n" for number in range(40)]
    table = read_table(written(tmp_path, "".join(["id,tags,note,x\n", *rows])))
    assert table.ids[:2] == ["m0", "m1"]
    assert table.vectors.ravel().tolist() == [number + 0.5 for number in range(40)]


def test_a_title_with_a_comma_is_no_header_over_decimal_commas(tmp_path):
    rows = [f"m{number};{number},5;7\n" for number in range(40)]
    table = read_table(written(tmp_path, "".join(["Results, March\n", *rows])))
    assert table.vectors[:2].tolist() == [[0.5, 7], [1.5, 7]]
