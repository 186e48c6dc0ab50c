"""Keeping a query set's vectors in step with the spaces, so that scoring needs no model or file."""

from dataclasses import replace

import numpy as np

from ...errors import ShapescopeError
from ...media.extractor import Extractor
from ...model.queries.query_set import QuerySet
from ...model.recipes import Extracted
from ...model.space import Space
from ...model.study import Study
from ...progress import Progress
from ...search.encoding import encode, vectors_key
from ...wording import Note, listed
from ..extraction.running import workers

_COMPARED_ITEMS = 2000
_ROUNDING = 0.005  # of a vector's length: enough for 16-bit floats, and far less than a new model
_MOST_EDITED = 0.1  # of the items: a new model changes nearly all, and a correction only a few


def described(
    study: Study, asked: QuerySet, notes: list[str], progress: Progress, jobs: int | None = None
) -> tuple[QuerySet, dict[str, str]]:
    """Return the set with vectors for the extracted spaces, and the causes of unreadable files."""
    keys = {vectors_key(space) for space in study.originals if not space.index}
    recipes = study.recipes(Extracted)
    keys |= {recipes[d.name].version if d.name in recipes else d.name for d in study.damaged}
    asked = replace(asked, vectors={k: each for k, each in asked.vectors.items() if k in keys})
    extracted = [space for space in study.extracted if not space.index]
    spaces = [space for space in extracted if _lacking(asked, vectors_key(space))]
    if spaces and asked.files:
        return _files_described(study, asked, spaces, notes, progress, jobs)
    vectors = dict(asked.vectors)
    for space, part in progress.split(spaces if asked.first.text else []):
        try:
            vectors[vectors_key(space)] = encode(study, space, asked, part)
        except ShapescopeError as error:
            notes.append(_unavailable(asked, space, error))
    return replace(asked, vectors=vectors), {}


def with_described_sets(
    study: Study, notes: list[str], progress: Progress, jobs: int | None = None
) -> Study:
    """Return the study with the vectors of all its query sets brought up to date."""
    for before, part in progress.split(study.query_sets):
        asked, faults = described(study, before, notes, part, jobs)
        if faults:
            notes.append(
                f"The queries '{asked.name}' lack new vectors, as these files cannot be read: "
                f"{listed(faults)}. Restore them, or add the set again."
            )
        study = study.with_query_set(asked)
    return study


def without_rescaled(old: Study, new: Study) -> Study:
    """Return `new` without the vectors of query files, if black and white have moved."""
    if old.collection.levels == new.collection.levels:
        return new
    keys = set(map(vectors_key, new.extracted))
    for asked in new.query_sets:
        if asked.files:
            kept = {key: each for key, each in asked.vectors.items() if key not in keys}
            new = new.with_query_set(replace(asked, vectors=kept))
    return new


def without_outdated(old: Study, new: Study, notes: list[str]) -> Study:
    """Return `new` without query vectors for the imported spaces that now hold other vectors.

    The items of `old` must have the same rows in `new`.
    """
    before = {space.name: space for space in old.spaces}
    needed = {key for asked in new.query_sets for key in asked.vectors}
    imported = (space for space in new.imported if space.name in needed)
    changed = {s.name for s in imported if s.name not in before or _is_other(before[s.name], s)}
    for asked in new.query_sets:
        if gone := sorted(changed & asked.vectors.keys()):
            text = (
                f"The queries '{asked.name}' lose their vectors for {listed(gone)}, as the items' "
                "vectors were replaced and may be another model's; add the queries' vectors again."
            )
            notes.append(Note(text, "space"))
            kept = {key: each for key, each in asked.vectors.items() if key not in gone}
            new = new.with_query_set(replace(asked, vectors=kept))
    return new


def _is_other(old: Space, new: Space) -> bool:
    """Return whether more has changed than a few items, or the last digits of their values."""
    if old is new:
        return False
    _, ours, theirs = np.intersect1d(old.rows, new.rows, True, return_indices=True)
    if old.components != new.components or old.is_coded != new.is_coded or not len(ours):
        return True
    step = max(1, len(ours) // _COMPARED_ITEMS)
    was, now = old.vectors[ours[::step]].astype(float), new.vectors[theirs[::step]].astype(float)
    lengths = np.linalg.norm(was, axis=1)
    moved = np.linalg.norm(now - was, axis=1) > _ROUNDING * lengths
    return bool(moved.sum() > _MOST_EDITED * np.count_nonzero(lengths))


def _lacking(asked: QuerySet, key: str) -> list[int]:
    """Return the places of the queries that have no vector under `key`."""
    if key not in asked.vectors:
        return list(range(len(asked)))
    return np.flatnonzero(np.isnan(asked.vectors[key][:, 0])).tolist()


def _unavailable(asked: QuerySet, space: Space, error: ShapescopeError) -> Note:
    text = f"The queries '{asked.name}' have no vectors for '{space.name}' yet. {error}"
    return Note(text, error.option)


def _files_described(
    study: Study,
    asked: QuerySet,
    spaces: list[Space],
    notes: list[str],
    progress: Progress,
    jobs: int | None,
) -> tuple[QuerySet, dict[str, str]]:
    """Each file is read once for all the extractors."""
    medium, vectors = study.collection.medium, dict(asked.vectors)
    assert medium
    files = asked.files
    tasks: dict[str, list[Extractor]] = {name: [] for name in files}
    keys = {}
    for space in spaces:
        try:
            extractor = progress.wait_for(study.extracted[space].find, medium)
        except ShapescopeError as error:
            notes.append(_unavailable(asked, space, error))
            continue
        key = keys[extractor.name] = vectors_key(space)
        for place in _lacking(asked, key):
            tasks.get(asked.ids[place], []).append(extractor)
        blank = np.full((len(asked), space.dimensions), np.nan, np.float32)
        vectors[key] = np.array(vectors.get(key, blank))
    places, faults = {name: place for place, name in enumerate(asked.ids)}, {}
    with workers(jobs, None, progress) as pool:
        for name, result in pool.examine_all(
            medium, files, tasks, progress, study.collection.levels
        ):
            for by, vector in result.vectors.items():
                vectors[keys[by]][places[name]] = vector
            if result.faults:
                faults[name] = next(iter(result.faults.values()))
    return replace(asked, vectors=vectors), dict(sorted(faults.items()))
