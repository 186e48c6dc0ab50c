"""The files that analysts have, written by each format's own library."""

import io
import json
import pickle
import zipfile
from datetime import date

import arff
import h5py
import ml_dtypes
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from safetensors.numpy import save_file
from samples import CASES, ok, run
from scipy import io as scipy_io
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from shapescope.core import api
from shapescope.core.present.scenes.previews import preview

MORE = CASES / "more-tables"
ALONE = {
    "named.npz": 3,
    "embedding_with_metadata.csv": 0,
    "tags.parquet": 0,
    "embeddings.jsonl": 0,
    "features.safetensors": 0,
    "bytes_repr.csv": 0,
    "nested.parquet": 0,
    "spark.parquet": 0,
    "no_dimension.xlsx": 0,
    "features.mat": 3,
    "weka.arff": 3,
    "libsvm.txt": 3,
    "r_write_table.txt": 3,
    "glove_punct.txt": 0,
    "node2vec.emb": 0,
    "esom.lrn": 0,
    "pd_set_index.parquet": 0,
    "pd_named_index.parquet": 0,
    "hf_image.parquet": None,
    "hf_image_dup.parquet": None,
}


def imported(*paths):
    study = api.Study()
    for path in paths:
        study = api.add_table(study, api.read_table(path), fuse=False).study
    return study


@pytest.mark.parametrize("name", ALONE)
def test_each_case_gives_twelve_vectors_of_four(name):
    study = imported(MORE / name)
    assert [space.vectors.shape for space in study.spaces] == [(12, 4)]
    assert ALONE[name] in (None, len(study.collection.class_names))


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("glove_punct.txt", ["of", ".", ",", '"', "-", "2", "#"]),
        ("node2vec.emb", ["7", "12", "3"]),
        ("esom.lrn", ["1", "2"]),
        ("r_write_table.txt", ["q0x", "q1x"]),
        ("pd_set_index.parquet", ["100", "101"]),
        ("pd_named_index.parquet", ["735"]),
    ],
)
def test_the_ids_are_the_formats_own(name, first):
    assert api.read_table(MORE / name).ids[: len(first)] == first


def test_numbers_beside_a_vector_column_are_metadata():
    table = api.read_table(MORE / "embedding_with_metadata.csv")
    kinds = {column.name: column.kind for column in table.metadata}
    assert kinds == {"Rating": "integer", "n_tokens": "integer", "text": "text"}
    assert api.read_table(MORE / "tags.parquet").metadata[0].value(0) == "u, v"


@pytest.mark.parametrize("name", ["hf_image.parquet", "hf_image_dup.parquet"])
def test_image_bytes_are_previews_and_never_ids(name):
    table = api.read_table(MORE / name)
    assert table.roles["image"] == "preview" and all(len(each) < 30 for each in table.ids or [])


def test_tensorboards_two_files_are_one_labelled_space(tmp_path):
    done = ok("import", tmp_path, MORE / "metadata.tsv", MORE / "vectors.tsv")
    assert "12 items, 3 classes, 1 space" in done.stdout


@pytest.mark.parametrize(
    ("first", "second", "sizes"),
    [
        ("join_first.npz", "join_shuffled.npz", [10, 10]),
        ("r_full.csv", "r_filtered.csv", [4, 3]),
        ("r_filtered.csv", "r_full.csv", [3, 4]),
        ("pandas_sorted.csv", "pandas_plain.csv", [4, 4]),
        ("pandas_plain.csv", "pandas_sorted.csv", [4, 4]),
    ],
)
def test_rows_join_by_their_names_and_numbers(first, second, sizes):
    study = imported(MORE / first, MORE / second)
    rows = study.shared_rows(study.spaces)
    assert [len(space.rows) for space in study.spaces] == sizes and len(rows) == min(sizes)
    assert np.array_equal(*(space.vectors_of(rows) for space in study.spaces))


@pytest.mark.parametrize("header", ["file,category,a,b\n", ""])
@pytest.mark.parametrize("gap", ["nan", "", "NA"])
def test_a_first_row_without_values_is_listed_as_left_out(tmp_path, header, gap):
    body = (MORE / "first_row_nan.csv").read_text().partition("\n")[2].replace("nan", gap)
    (tmp_path / "t.csv").write_text(header + body)
    table = api.read_table(tmp_path / "t.csv")
    assert table.ids == ["x.stl", "y.stl", "z.stl", "w.stl"] and "Left out x.stl" in table.notes[-1]
    assert table.vectors[1:, -2:].tolist() == [[1.5, 2], [3, 4], [3, 5]]


def wide(frame):
    vectors = pd.DataFrame(frame.vector.tolist()).add_prefix("f")
    return pd.concat([frame.drop(columns="vector"), vectors], axis=1)


def arrays(frame, text=str):
    columns = {name: np.array(frame[name].tolist()) for name in frame}
    return {n: a.astype(text) if a.dtype.kind == "U" else a for n, a in columns.items()}


def write_hdf5(frame, path):
    with h5py.File(path, "w") as file:
        for name, array in arrays(frame, h5py.string_dtype()).items():
            file[name] = array


def write_arff(frame, path):
    table = wide(frame)
    kinds = {"id": "STRING", "class": sorted(set(frame["class"])), "remark": "STRING"}
    attributes = [(name, kinds.get(name, "NUMERIC")) for name in table]
    content = {"relation": "t", "attributes": attributes, "data": table.to_numpy().tolist()}
    path.write_text(arff.dumps(content), "utf-8")


WRITERS = {
    "wide.csv": lambda frame, path: wide(frame).to_csv(path),
    "german.csv": lambda frame, path: wide(frame).to_csv(path, sep=";", decimal=",", index=False),
    "lists.tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "t.xlsx": lambda frame, path: wide(frame).to_excel(path, index=False),
    "lists.parquet": lambda frame, path: frame.set_index("id").to_parquet(path),
    "wide.parquet": lambda frame, path: wide(frame).to_parquet(path),
    "t.feather": lambda frame, path: frame.to_feather(path),
    "t.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    **{
        f"{orient}.json": lambda frame, path, orient=orient: frame.to_json(path, orient=orient)
        for orient in ("records", "columns", "index", "split", "table")
    },
    "t.npz": lambda frame, path: np.savez(path, **arrays(frame)),
    "t.h5": write_hdf5,
    "t.mat": lambda frame, path: scipy_io.savemat(path, arrays(frame, object)),
    "t.arff": write_arff,
}
WORDS = st.text("abcé日 ,-", min_size=1, max_size=6).map(lambda text: f"x{text}z")


@st.composite
def frames(draw):
    ids = draw(
        st.lists(
            WORDS | st.sampled_from(["007", "-12", "1e3"]), min_size=3, max_size=9, unique=True
        )
    )
    rng, count = np.random.default_rng(draw(st.integers(0, 99))), len(ids)
    vectors = (rng.normal(size=(count, draw(st.integers(2, 6)))) * 10).round(4) + 0.00001
    classes = draw(st.sampled_from([["oak", "red fir"], ["1", "-1"], ["Größe", "猫"]]))
    return pd.DataFrame(
        {
            "id": ids,
            "class": [classes[row % 2] for row in range(count)],
            "remark": draw(st.lists(WORDS, min_size=count, max_size=count)),
            "vector": vectors.round(5).tolist(),
        }
    )


@pytest.mark.parametrize("name", WRITERS)
@given(frame=frames())
def test_a_table_reads_back_as_it_was_written(tmp_path_factory, name, frame):
    path = tmp_path_factory.getbasetemp() / name
    WRITERS[name](frame, path)
    table = api.read_table(path)
    assert (table.ids, table.labels) == (frame["id"].tolist(), frame["class"].tolist())
    assert [c.values.tolist() for c in table.metadata if c.name == "remark"] == [
        frame.remark.tolist()
    ]
    assert table.vectors == pytest.approx(np.array(frame.vector.tolist()), rel=1e-6)


@given(seed=st.integers(0, 99))
def test_formats_without_metadata_read_back_too(tmp_path_factory, seed):
    rng, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("plain")
    vectors = rng.integers(-8, 9, (rng.integers(3, 9), rng.integers(2, 6))) / 4
    vectors[0] = 0.25
    labels, words = np.arange(len(vectors)) % 2 * 2 - 1, [f"w{n}" for n in range(len(vectors))]
    rows = [" ".join(map(str, row)) for row in vectors]
    sparse.save_npz(folder / "sparse.npz", sparse.csr_array(vectors))
    scipy_io.savemat(folder / "turned.mat", {"X": sparse.csc_array(vectors), "y": labels})
    dump_svmlight_file(vectors, labels, str(folder / "t.libsvm"), zero_based=bool(seed % 2))
    save_file({"e": vectors.astype(ml_dtypes.bfloat16), "labels": labels}, folder / "t.safetensors")
    glove = "".join(f"{word} {row}\n" for word, row in zip(words, rows))
    (folder / "glove.txt").write_text(glove)
    (folder / "words.vec").write_text("{} {}\n".format(*vectors.shape) + glove)
    (folder / "by-id.json").write_text(json.dumps(dict(zip(words, vectors.tolist()))))
    pak = "".join(f"{row} {label}\n" for row, label in zip(rows, labels))
    (folder / "som.dat").write_text(f"{vectors.shape[1]}\n# a remark\n{pak}")
    for path in folder.iterdir():
        table = api.read_table(path)
        assert table.vectors.tolist() == vectors.tolist(), path.name
        assert table.ids == words or table.labels == list(map(str, labels)) or path.stem == "sparse"


def test_two_vector_columns_are_two_spaces_and_nothing_goes_unnamed(tmp_path):
    images = np.full((3, 4, 4, 3), 200, np.uint8)
    np.savez(
        tmp_path / "t.npz",
        text=np.eye(3),
        image=np.eye(3, 5),
        names=[*"abc"],
        pixels=images,
        seed=7,
    )
    study, notes = api.add_table(api.Study(), api.read_table(tmp_path / "t.npz"), fuse=False)
    assert {space.name: space.dimensions for space in study.spaces} == {"t-text": 3, "t-image": 5}
    assert "Not used: the array 'seed'" in " ".join(notes)
    api.save_study(study, tmp_path / "s")
    assert preview(api.open_study(tmp_path / "s").collection, 1, 8)[4, 4].tolist() == [
        200,
        200,
        200,
        255,
    ]
    assert (
        api.add_table(study, api.read_table(tmp_path / "t.npz"), fuse=False).study.names
        == study.names
    )


def test_parquet_keeps_types_and_pictures(tmp_path):
    png = io.BytesIO()
    Image.new("RGB", (3, 3), "red").save(png, "png")
    Image.new("RGB", (3, 3), "blue").save(tmp_path / "b.png")
    columns = {
        "made": [date(2024, 1, 2), None],
        "ok": [True, False],
        "n": pd.array([None, 3], "Int64"),
    }
    pd.DataFrame({"e": [[1.0, 2], [3, 4]], "picture": [png.getvalue(), None]} | columns).to_parquet(
        tmp_path / "t.pq"
    )
    collection = imported(tmp_path / "t.pq").collection
    assert [[c.value(0), c.value(1)] for c in collection.metadata] == [
        ["2024-01-02", None],
        [True, False],
        [None, 3],
    ]
    assert preview(collection, 0, 4)[1, 1].tolist() == [255, 0, 0, 255]
    np.savez(tmp_path / "t.npz", vectors=np.eye(2), paths=["b.png", "gone.png"])
    assert preview(imported(tmp_path / "t.npz").collection, 0, 4)[1, 1].tolist() == [0, 0, 255, 255]


@pytest.mark.parametrize(
    ("encoding", "words", "named"),
    [
        ("shift_jis", ["椅子", "机", "ランプ"], "Shift-JIS"),
        ("cp1251", ["стул", "стол", "лампа"], "Windows-1251"),
        ("cp1252", ["Stühle", "Größe", "café"], "Windows-125"),  # 1250 has these letters too
        ("utf-16", ["椅子", "стол", "café"], "UTF-16"),
    ],
)
def test_text_in_another_encoding_is_read_and_named(tmp_path, encoding, words, named):
    rows = [f"m{n},{words[n % 3]}," + ",".join(f"0.{n}{i}" for i in range(50)) for n in range(30)]
    header = "id,class," + ",".join(f"f{i}" for i in range(50))
    (tmp_path / "t.csv").write_bytes("\n".join([header, *rows]).encode(encoding))
    table = api.read_table(tmp_path / "t.csv")
    assert table.labels[:3] == words and named in table.notes[0]


def torch_file():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("t/data.pkl", b"")
    return content.getvalue()


FAR = "id;a;b\n" + "".join(f"m{n};{n};{{0}}\n" for n in range(3000)) + "last;1,234;{0}\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.pkl", pickle.dumps([[1.0]]), "pickle.load(open('t.pkl', 'rb'))"),
        ("t.csv", pickle.dumps([[1.0]]), "a pickle"),
        ("t.bin", torch_file(), "torch.load('t.bin', weights_only=True)"),
        ("t.csv", b"\x1f\x8b\x08\0", "compressed"),
        ("t.csv", b"<!DOCTYPE html>\n<p>1,2</p>", "a web page"),
        ("t.txt", b"\x89PNG\r\n", "an image"),
        ("t.off", b"OFF\n3 1 0\n0 0 0\n", "a mesh"),
        ("t.parquet", b"PAR1 and no more", "damaged"),
        ("t.json", b'{"a": [1, 2', "not valid JSON"),
        ("t.txt", b"Dear all,\nsee you soon.\n", "not to be a table"),
        ("t.csv", b"id,a,b\nw,0.5,1\nx,low,2\ny,low,3\nz,high,4\n", "'low' is not a number"),
        (
            "t.csv",
            FAR.format("2").encode(),
            "'1,234' could be a fraction or thousands; say which (--decimal",
        ),
        ("t.csv", FAR.format("2.5").encode(), "'1,234' could be"),
        ("t.csv", b"id,a,b\nw,0.5,1\nx\0,1.5,2\n", "line 3 has a NUL"),
        ("t.npy", b"", "an empty file"),
        ("t.json", b'{"ids": ["a"], "embeddings": null}', "include=['embeddings']"),
        ("t.jsonl", b'{"e": [1, 2]}\n{"e": [1, 2, 3]}\n', "3 values, not 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_fits_no_format_is_refused_for_what_it_seems_to_be(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    done = run("import", tmp_path / "s", tmp_path / name)
    assert done.returncode == 1 and message in done.stderr


def test_a_decimal_comma_far_down_is_read_as_the_others_are(tmp_path):
    (tmp_path / "t.csv").write_text(FAR.format("2,5"))
    assert api.read_table(tmp_path / "t.csv").vectors[-1] == pytest.approx([1.234, 2.5])


def test_vectors_that_numpy_printed_over_many_lines_are_one_cell_each(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(3, 900))
    pd.DataFrame({"id": [*"abc"], "e": list(map(str, vectors))}).to_csv(
        tmp_path / "t.csv", index=False
    )
    assert api.read_table(tmp_path / "t.csv").vectors == pytest.approx(vectors, abs=1e-6)


def test_token_ids_and_a_y_are_not_features(tmp_path):
    columns = {"tokens_in": [[1], [2, 3], [4]], "e": np.eye(3).tolist(), "y": [0, 1, 1]}
    pd.DataFrame(columns).to_json(tmp_path / "t.json", orient="records")
    assert api.read_table(tmp_path / "t.json").roles == {
        "tokens_in": "metadata",
        "e": "feature",
        "y": "label",
    }


def test_one_flipped_bit_in_an_npz_is_noticed(tmp_path):
    np.savez(path := tmp_path / "t.npz", vectors=np.ones((50, 50)))
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    with pytest.raises(api.ShapescopeError, match="damaged"):
        api.read_table(path)
