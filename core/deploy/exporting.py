"""Vectors and distances as files for other programs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..algorithms.distances.pairwise import HAMMING
from ..algorithms.som.regions import commonest
from ..arrays import FloatArray, IntArray, blocks, stack_rows
from ..errors import ShapescopeError
from ..files import replacing, write_text
from ..mapping.maps import MapSettings, map_space
from ..model.space import Space
from ..model.study import Study
from ..progress import SILENT, Progress
from ..storage.outputs import check_output
from ..tables.labels.files import read_labels, write_cla
from ..tables.writing import Table, save_table
from ..wording import Note, listed
from .index_files import how_to_index, recipe_beside, write_ready
from .indexing import index_form
from .recipe_files import Chain, chain_of, stored_columns, write_chain
from .runs import write_run
from .vector_tables import PARQUET, Rows, write_rows
from .vocabularies import without_excluded_words, word_notes

MAX_DISTANCE_ITEMS = 20_000
_NEVER_READY = (".matrix", ".run", ".cod", ".dat")


class Exported(NamedTuple):
    """The files that were written, and what their user should know."""

    paths: list[Path]
    notes: list[str]


def export(
    study: Study,
    space: str,
    path: str | Path,
    *,
    ready: bool | None = None,
    use: str | None = None,
    distances: bool = False,
    labels: Path | None = None,
    queries: str | None = None,
    settings: MapSettings | None = None,
    progress: Progress = SILENT,
) -> Exported:
    """Write the items that pass the study's filter, in the form that `path`'s ending asks for.

    `.npz` and `.csv` hold vectors or `distances`, `.parquet` vectors, and `.json` a recipe. `.cod`
    and `.dat` hold the map with those `settings` and its items for SOM_PAK, and `.matrix` PSB
    distances: in the order of the `.cla` file `labels`, or of a new one that is written beside.
    `.run` is a TREC run of `queries`.

    Vectors and recipes are `ready` to index if that is asked for, and by default in Parquet or
    with a `use`. Ready vectors get their recipe beside them.
    """
    path, chosen = Path(path), study.space(space)
    check_output(path, study, [labels] if labels else [])
    rows, suffix = study.collection.kept(chosen.rows), path.suffix.lower()
    ids = [study.collection.ids[row] for row in rows]
    if not ids:
        raise ShapescopeError(f"'{space}' has no item that passes the filter; widen it.")
    if (ready or use) and (ready is False or distances or suffix in _NEVER_READY):
        raise ShapescopeError(
            "Only vectors and recipes can be ready to index, and then they are not raw; ask for "
            "one form."
        )
    if ready is None:
        ready = bool(use) or (suffix == PARQUET and not distances)
    form = index_form(study, chosen, use, queries) if ready else None
    told = []
    if not (distances or suffix in (".matrix", ".run")):
        study = without_excluded_words(study, chosen, progress.quiet())
        chosen = study.space(space)
        has_recipe = ready or suffix == ".json"
        told = word_notes(study, chosen, has_recipe=has_recipe)
        told += _plugin_notes(study, chosen) if has_recipe else []
    if form:
        paths, notes = _export_ready(study, chosen, chain_of(study, chosen, form), path, progress)
        return Exported(paths, [*notes, *told])
    if (distances or suffix == ".matrix") and len(ids) > MAX_DISTANCE_ITEMS:
        raise ShapescopeError(
            f"A distance matrix is limited to {MAX_DISTANCE_ITEMS:,} items, and '{space}' has "
            f"{len(ids):,}; export its vectors instead."
        )
    if suffix == ".matrix":
        return Exported(_write_matrix(study, chosen, path, labels, progress), [])
    notes = []
    if suffix == ".run":
        notes = write_run(study, chosen, queries, path, progress)
    elif suffix == ".json":
        write_chain(chain_of(study, chosen), path)
        if not chosen.parents:
            notes = [Note("This recipe gives raw vectors; for an index, export it ready.", "ready")]
    elif suffix == ".cod":
        som = map_space(chosen, settings or MapSettings(), rows, progress).som
        shape = f"{'hexa' if som.grid.hexagonal else 'rect'} {som.grid.columns} {som.grid.rows}"
        names = np.array([*study.collection.class_names, ""], object)
        classes = names[commonest(som, study.collection.classes[rows])[0]]
        _write_som_pak(path, chosen, zip(som.prototypes, classes), f" {shape} gaussian")
        notes = ["The prototypes are scaled; a .dat file has the items to match."]
    elif suffix == ".dat":
        points = (chosen.points[place] for place in progress.over(chosen.places(rows).tolist()))
        _write_som_pak(path, chosen, zip(points, ids))
    elif distances:
        _write_distances(path, chosen, rows, ids, progress)
    else:
        _write_raw(path, chosen, rows, ids, progress)
        notes = _how_to_measure(chosen)
    return Exported([path], [*notes, *told])


def _export_ready(
    study: Study, space: Space, chain: Chain, path: Path, progress: Progress
) -> Exported:
    if path.suffix.lower() == ".json":
        write_chain(chain, path)
        return Exported([path], how_to_index(chain, chain.gives_passages))
    beside = recipe_beside(path)
    check_output(beside, study)
    notes = write_ready(study, space, chain, path, progress)
    write_chain(chain, beside)
    return Exported([path, beside], [*how_to_index(chain, chain.gives_passages), *notes])


def _write_raw(
    path: Path, space: Space, rows: IntArray, ids: Sequence[str], progress: Progress
) -> None:
    vectors = space.vectors_of(rows)
    parts: Iterable[Rows]
    if path.suffix.lower() == ".npz":  # NumPy writes a whole array without copying it
        parts = [Rows(ids, vectors)]
    else:
        each = blocks(len(ids), vectors.shape[1], progress)
        parts = (Rows(ids[block], vectors[block]) for block in each)
    write_rows(path, parts, stored_columns(space))


def _write_som_pak(
    path: Path, space: Space, rows: Iterable[tuple[FloatArray, str]], topology: str = ""
) -> None:
    """Write labelled vectors in SOM_PAK's text format. Only a codebook has a `topology`."""
    names = " ".join(re.sub(r"\s+", "_", name) for name in space.components)
    with replacing(path) as file:
        file.write(f"{space.dimensions}{topology}\n#n {names}\n".encode(errors="replace"))
        for values, label in rows:
            cells = [*(f"{value:.8g}" for value in values.tolist()), re.sub(r"\s+", "_", label)]
            file.write(f"{' '.join(cells).rstrip()}\n".encode(errors="replace"))


def export_judgements(study: Study, path: str | Path) -> None:
    """Write each judged pair of `study`, with relation and source, to `path` (.csv or .tex)."""
    check_output(Path(path), study)
    save_table(judgements_table(study), Path(path))


def _how_to_measure(space: Space) -> list[str]:
    if space.index:
        return [
            f"These hashed vectors find like items; '{space.name}' answers questions by an index."
        ]
    if space.fusion:
        return [
            f"These vectors do not rank as '{space.name}' does, and retrieve less well: its "
            "distance also scales by each item's neighbourhood, and re-ranks. Export its distances "
            "to keep that."
        ]
    ranked = f"'{space.name}' ranks them by {space.metric.describe()}"
    if space.metric.codebook:
        raw = f"The vectors are packed codes; the recipe of '{space.name}' has their codebook."
    elif space.metric.name == HAMMING:
        raw = f"The vectors are eight bits to a byte, the first the highest; {ranked}."
    elif space.is_coded:
        raw = f"The vectors are int8; {ranked}."
    elif space.metric.scaling != "none":
        raw = f"The vectors are as they were before scaling; {ranked}."
    elif space.parts:
        raw = "These vectors are of whole documents, but questions search their passages."
    else:
        return []
    return [Note(f"{raw} For an index that ranks as it does, export it ready.", "ready")]


def _write_distances(
    path: Path, space: Space, rows: IntArray, ids: Sequence[str], progress: Progress
) -> None:
    if path.suffix.lower() not in (".npz", ".csv"):
        raise ShapescopeError(
            f"{path}: this format cannot be written; end the name in .npz or .csv."
        )
    parts = _distance_rows(space, space.places(rows), progress)
    matrix = stack_rows(parts, (len(ids), len(ids)))
    if path.suffix.lower() == ".csv":
        each = blocks(len(ids), len(ids), progress)
        write_rows(path, (Rows(ids[block], matrix[block]) for block in each), ids)
    else:
        with replacing(path) as file:
            np.savez(file, ids=np.array(ids), distances=matrix)


def _distance_rows(space: Space, places: IntArray, progress: Progress) -> Iterator[FloatArray]:
    """Yield the distances among `places` in blocks of rows. A place of -1 is infinitely far."""
    for block in blocks(len(places), len(space.rows), progress):
        rows = space.distances_from(np.maximum(places[block], 0))[:, places]
        rows[places[block] < 0] = rows[:, places < 0] = np.inf
        yield rows


def _write_matrix(
    study: Study, space: Space, path: Path, labels: Path | None, progress: Progress
) -> list[Path]:
    collection, written = study.collection, [path]
    if labels:
        ids = read_labels(labels).ids
        matched = collection.index.match(ids)[0]
        if not matched or len(ids) > MAX_DISTANCE_ITEMS:
            raise ShapescopeError(
                f"{labels} ({listed(ids, 2)}) does not fit the study; give its own classification."
            )
        rows = np.array([matched.get(place, -1) for place in range(len(ids))])
        places = space.places(np.where(np.isin(rows, collection.kept(space.rows)), rows, -1))
    else:
        rows = collection.kept(space.rows)
        _, first, run = np.unique(collection.classes[rows], return_index=True, return_inverse=True)
        rows = rows[np.argsort(first[run], kind="stable")]
        places = space.places(rows)
        ids = [re.sub(r"^[m#](?=\d+$)", "", collection.name(row)) for row in rows]
        if len(set(ids)) < len(ids) or not all(name.isdigit() for name in ids):
            ids = list(map(str, rows))
        text, beside = write_cla(ids, list(map(collection.label, rows))), path.with_suffix(".cla")
        if beside.exists() and beside.read_bytes() != text.encode():
            raise ShapescopeError(
                f"{beside} is another classification; use another name, or write in its order.",
                option="labels",
            )
        write_text(beside, text)
        written.append(beside)
    with replacing(path) as file:
        for block in _distance_rows(space, places, progress):
            file.write(block.astype("<f4").tobytes())
    return written


def judgements_table(study: Study) -> Table:
    if not study.judgements:
        raise ShapescopeError("The study has no judgements yet; judge some items first.")
    rows = [[each.first, each.second, each.relation, each.source] for each in study.judgements]
    return Table("Judgements", ["First", "Second", "Relation", "Source"], rows)


def _plugin_notes(study: Study, space: Space) -> list[str]:
    recipes = (origin.extracted for origin in study.origins(space))
    files = sorted({each.plugin.path.name for each in recipes if each and each.plugin})
    if not files:
        return []
    return [f"The recipe holds no code. To apply it to files, also load {listed(files)}."]
