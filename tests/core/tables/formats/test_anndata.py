"""AnnData's cells, embeddings and annotations."""

import h5py
import numpy as np
import pytest
from scipy import sparse

from shapescope.core import api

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
