"""JSON as vector stores write it."""

import json

import numpy as np
import pytest

from shapescope.core import api

X = np.random.default_rng(0).normal(size=(12, 5)).astype(np.float32)
IDS = [f"c{n}" for n in range(12)]


def columns(table):
    return {column.name: column.values.tolist() for column in table.metadata}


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


def test_a_list_of_fractions_that_are_stored_as_text_is_a_vector(tmp_path):
    (tmp_path / "t.json").write_text('[{"e": ["0.5", "2"], "years": ["1999", "2001"]}]')
    table = api.read_table(tmp_path / "t.json")
    assert table.vectors.tolist() == [[0.5, 2]] and not table.others
