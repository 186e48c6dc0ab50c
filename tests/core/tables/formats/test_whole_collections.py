"""Files that hold a whole collection: AnnData, stores' dumps, benchmarks' vectors and views."""

import json

import h5py
import numpy as np
import pyarrow
import pytest
from pyarrow import ipc, parquet
from scipy import io as scipy_io
from scipy import sparse

from shapescope.core import api
from shapescope.core.algorithms.compression.shrinking import CodeSize
from shapescope.core.transforms.shrink.shrinking import shrunk

X = np.random.default_rng(0).normal(size=(12, 5)).astype(np.float32)
IDS = [f"c{n}" for n in range(12)]


def columns(table):
    return {column.name: column.values.tolist() for column in table.metadata}


def write_frame(file, name, index):
    group = file.create_group(name)
    group.attrs["_index"] = "barcode"
    group["barcode"] = index
    return group


@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_anndata_gives_its_cells_embeddings_and_annotations(tmp_path, layout):
    with h5py.File(path := tmp_path / "t.h5ad", "w") as file:
        matrix = sparse.coo_array(X).asformat(layout)
        for part in ("data", "indices", "indptr"):
            file[f"X/{part}"] = getattr(matrix, part)
        file["X"].attrs.update({"encoding-type": f"{layout}_matrix", "shape": X.shape})
        obs = write_frame(file, "obs", IDS)
        obs["kind/codes"], obs["kind/categories"] = [1, 0, -1] * 4, ["B", "T"]
        obs["genes/values"], obs["genes/mask"] = np.arange(12), np.arange(12) == 1
        write_frame(file, "var", [*"abcde"])
        file["obsm/X_pca"], file["layers/counts"] = X[:, :3], 2 * X
        file["obsp/distances"], file["varm/PCs"] = np.eye(12), np.eye(5)
    table = api.read_table(path)
    assert table.ids == IDS and table.components == (*"abcde",)
    assert [part.vectors.tolist() for part in table.parts] == [X.tolist(), X[:, :3].tolist()]
    assert columns(table)["kind"][:3] == ["T", "B", ""]
    assert columns(table)["genes"][:3] == pytest.approx([0, np.nan, 2], nan_ok=True)
    assert (api.read_table(path, api.TableOptions(sheet="layers/counts")).vectors == 2 * X).all()


def test_each_group_of_an_hdf5_file_is_an_item(tmp_path):
    with h5py.File(path := tmp_path / "t.h5", "w") as file:
        for row in range(9):
            group = file.create_group(f"db/{row}.jpg")
            group["descriptor"], group["image_size"] = X[row : row + 1], [640, 480]
            group["keypoints"] = np.ones((row + 2, 2))
            group.attrs["label"] = "ab"[row % 2]
    table = api.read_table(path)
    assert table.ids[8] == "db/8.jpg" and table.labels[:2] == ["a", "b"]
    assert (table.vectors == X[:9]).all() and not table.others


@pytest.mark.parametrize("suffix", [".fvecs", ".bvecs", ".fbin", ".i8bin"])
def test_bare_vectors_are_read_whole_or_not_at_all(tmp_path, suffix):
    values = X if "f" in suffix else np.arange(60, dtype=np.uint8).reshape(12, 5)
    data = b"".join(np.int32(5).tobytes() + row.tobytes() for row in values)
    if suffix.endswith("bin"):
        data = np.int32([12, 5]).tobytes() + values.tobytes()
    (path := tmp_path / f"t{suffix}").write_bytes(data)
    assert (api.read_table(path).vectors == values).all()
    (path := tmp_path / f"cut{suffix}").write_bytes(data[:-3])
    with pytest.raises(api.ShapescopeError, match="cut off"):
        api.read_table(path)


@pytest.mark.parametrize("count", [3, 12])
def test_chromas_dump_keeps_its_documents_and_metadata(tmp_path, count):
    dump = {
        "ids": IDS[:count],
        "embeddings": X[:count].tolist(),
        "documents": IDS[:count],
        "metadatas": [None] + [{"label": "a"}] * (count - 1),
        "uris": None,
        "included": ["embeddings", "documents", "metadatas"],
    }
    (tmp_path / "t.json").write_text(json.dumps(dump))
    table = api.read_table(tmp_path / "t.json")
    assert table.ids == IDS[:count] and (table.vectors == X[:count]).all()
    assert columns(table) == {"label": [""] + ["a"] * (count - 1), "documents": IDS[:count]}


@pytest.mark.parametrize("name", ["t.arrow", "t.parquet"])
def test_hugging_faces_classes_have_their_names(tmp_path, name):
    features = {"topic": {"names": ["cat", "dog"], "_type": "ClassLabel"}}
    recorded = {"huggingface": json.dumps({"info": {"features": features}})}
    table = pyarrow.table({"e": X.tolist(), "topic": [1, 0, -1] * 4}, metadata=recorded)
    parquet.write_table(table, tmp_path / "t.parquet")
    with ipc.new_stream(str(tmp_path / "t.arrow"), table.schema) as stream:
        stream.write_table(table)
    assert api.read_table(tmp_path / name).labels == ["dog", "cat", ""] * 4


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
@pytest.mark.parametrize("version", [5, 7.3])
def test_each_view_in_a_matlab_cell_array_is_a_space(tmp_path, turn, version):
    views, labels, path = [turn(X), turn(X[:, :3])], np.arange(12.0) % 3, tmp_path / "t.mat"
    if version == 5:
        cells = np.fromiter([views[0], sparse.csc_array(views[1])], object)
        scipy_io.savemat(path, {"X": cells, "truelabel": np.fromiter([labels, labels], object)})
    else:
        with h5py.File(path, "w", userblock_size=512) as file:
            for name, values in {"#refs#/a": views[0], "#refs#/b": views[1], "Y": labels}.items():
                file[name] = values.T
                file[name].attrs["MATLAB_class"] = np.bytes_("double")
            file["X"] = np.array([[file[f"#refs#/{n}"].ref] for n in "ab"], h5py.ref_dtype)
    table = api.read_table(path)
    assert [part.vectors.tolist() for part in table.parts] == [X.tolist(), X[:, :3].tolist()]
    assert table.labels == [*"012"] * 4


@pytest.mark.parametrize("header", ["name\tlabel", "word\tcount", ""])
@pytest.mark.parametrize("names", [IDS, [*IDS[:11], "c0"]])
def test_tensorboards_metadata_goes_with_its_vectors_by_order(tmp_path, header, names):
    names = [f"word-{chr(97 + int(name[1:]))}" for name in names]
    np.savetxt(tmp_path / "vectors.tsv", X, delimiter="\t")
    lines = [header, *(f"{name}\t{n % 2}" for n, name in enumerate(names))] if header else names
    (tmp_path / "metadata.tsv").write_text("\n".join(lines))
    study = api.Study()
    for name in ("vectors.tsv", "metadata.tsv", "metadata.tsv"):
        study = api.add_table(study, api.read_table(tmp_path / name)).study
    assert len(study.collection) == 12 and len(study.names) == 1
    assert names in [column.values.tolist() for column in study.collection.columns]


@pytest.mark.parametrize(
    ("values", "last"),
    [("DE FR NA", "NA"), ("de en na", "na"), ("cat dog NA", ""), ("YES NO NA", "")],
)
def test_na_is_a_value_among_codes_like_it(tmp_path, values, last):
    rows = [f"m{n},{value},{value},0.{n}" for n, value in enumerate(values.split())]
    (tmp_path / "t.csv").write_text("\n".join(["id,class,country,f1", *rows]))
    table = api.read_table(tmp_path / "t.csv")
    assert table.labels[2] == last and table.metadata[1].present[2] == bool(last)


@pytest.mark.parametrize("name", ["bits.npz", "bits.csv"])
def test_exported_bits_come_back_as_bits(tmp_path, name):
    np.save(tmp_path / "t.npy", np.random.default_rng(0).normal(size=(60, 32)))
    study = api.add_table(api.Study(), api.read_table(tmp_path / "t.npy")).study
    bits = shrunk(study, study.space("t"), CodeSize("truncation", "bits", 16), "small")
    with pytest.warns(UserWarning, match="eight bits"):
        api.export(study.adding(bits), bits.name, tmp_path / name)
    back = api.Study()
    for append in (False, False, True):
        back = api.add_table(back, api.read_table(tmp_path / name), append=append).study
    api.save_study(back, tmp_path / "s")
    space = api.open_study(tmp_path / "s").space("bits")
    assert space.metric.name == "hamming" and np.array_equal(space.vectors, bits.vectors)


def test_a_list_of_fractions_that_are_stored_as_text_is_a_vector(tmp_path):
    (tmp_path / "t.json").write_text('[{"e": ["0.5", "2"], "years": ["1999", "2001"]}]')
    table = api.read_table(tmp_path / "t.json")
    assert table.vectors.tolist() == [[0.5, 2]] and not table.others
