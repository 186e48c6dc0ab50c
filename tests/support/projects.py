"""Tables beside a saved study, and damage to it."""

import json


def write(path, ids, vectors, **columns):
    names = [f"f{i}" for i in range(vectors.shape[1])]
    rows = zip(ids, *columns.values(), *vectors.T)
    lines = [",".join(map(str, row)) for row in [("id", *columns, *names), *rows]]
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
    return path


def vectors_by_id(study, name):
    space = study.space(name)
    return {study.collection.ids[row]: v.tolist() for row, v in zip(space.rows, space.vectors)}


def damage(study, name):
    entries = json.loads((study / "study.json").read_text())["spaces"]
    file = next(entry["vectors"] for entry in entries if entry["name"] == name)
    (study / "arrays" / file).write_bytes(b"")
