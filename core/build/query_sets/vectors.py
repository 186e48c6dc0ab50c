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
from ...workers import Workers
from ..extraction.running import Examiner

_COMPARED_ITEMS = 2000
_ROUNDING = 0.005  # of a vector's length: enough for 16-bit floats, and far less than a new model
_MOST_EDITED = 0.1  # of the items: a new model changes nearly all, and a correction only a few


def described(
    study: Study, query_set: QuerySet, notes: list[str], progress: Progress, jobs: int | None = None
) -> tuple[QuerySet, dict[str, str]]:
    """Return the set with vectors for the extracted spaces, and the causes of unreadable files."""
    keys = {vectors_key(space) for space in study.originals if not space.index}
    recipes = study.recipes(Extracted)
    keys |= {recipes[d.name].version if d.name in recipes else d.name for d in study.damaged}
    query_set = replace(
        query_set, vectors={k: each for k, each in query_set.vectors.items() if k in keys}
    )
    extracted = [space for space in study.extracted if not space.index]
    spaces = [space for space in extracted if _lacking(query_set, vectors_key(space))]
    if spaces and query_set.files:
        return _describe_files(study, query_set, spaces, notes, progress, jobs)
    vectors = dict(query_set.vectors)
    for space, part in progress.split(spaces if query_set.first.text else []):
        try:
            vectors[vectors_key(space)] = encode(study, space, query_set, part)
        except ShapescopeError as error:
            notes.append(_unavailable(query_set, space, error))
    return replace(query_set, vectors=vectors), {}


def with_described_sets(
    study: Study, notes: list[str], progress: Progress, jobs: int | None = None
) -> Study:
    """Return the study with the vectors of all its query sets brought up to date."""
    for before, part in progress.split(study.query_sets):
        query_set, faults = described(study, before, notes, part, jobs)
        if faults:
            notes.append(
                f"The queries '{query_set.name}' lack new vectors, as these files cannot be read: "
                f"{listed(faults)}. Restore them, or add the set again."
            )
        study = study.with_query_set(query_set)
    return study


def without_outdated_levels(old: Study, new: Study) -> Study:
    """Return `new` without the vectors of query files, if the intensity window has changed."""
    if old.collection.levels == new.collection.levels:
        return new
    keys = set(map(vectors_key, new.extracted))
    for query_set in new.query_sets:
        if query_set.files:
            kept = {key: each for key, each in query_set.vectors.items() if key not in keys}
            new = new.with_query_set(replace(query_set, vectors=kept))
    return new


def without_outdated_imports(old: Study, new: Study, notes: list[str]) -> Study:
    """Return `new` without query vectors for the imported spaces that now hold other vectors.

    The items of `old` must have the same rows in `new`.
    """
    before = {space.name: space for space in old.spaces}
    needed = {key for query_set in new.query_sets for key in query_set.vectors}
    imported = (space for space in new.imported if space.name in needed)
    changed = {
        s.name for s in imported if s.name not in before or _has_other_vectors(before[s.name], s)
    }
    for query_set in new.query_sets:
        if gone := sorted(changed & query_set.vectors.keys()):
            text = (
                f"The queries '{query_set.name}' lose their vectors for {listed(gone)}, as the "
                "items' vectors were replaced and may be another model's; add the queries' "
                "vectors again."
            )
            notes.append(Note(text, "space"))
            kept = {key: each for key, each in query_set.vectors.items() if key not in gone}
            new = new.with_query_set(replace(query_set, vectors=kept))
    return new


def _has_other_vectors(old: Space, new: Space) -> bool:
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


def _lacking(query_set: QuerySet, key: str) -> list[int]:
    """Return the places of the queries that have no vector under `key`."""
    if key not in query_set.vectors:
        return list(range(len(query_set)))
    return np.flatnonzero(np.isnan(query_set.vectors[key][:, 0])).tolist()


def _unavailable(query_set: QuerySet, space: Space, error: ShapescopeError) -> Note:
    text = f"The queries '{query_set.name}' have no vectors for '{space.name}' yet. {error}"
    return Note(text, error.option)


def _describe_files(
    study: Study,
    query_set: QuerySet,
    spaces: list[Space],
    notes: list[str],
    progress: Progress,
    jobs: int | None,
) -> tuple[QuerySet, dict[str, str]]:
    """Do what `described` does for a set of files, and read each once for all the extractors."""
    medium = study.collection.medium
    vectors = dict(query_set.vectors)
    assert medium
    files = query_set.files
    tasks: dict[str, list[Extractor]] = {name: [] for name in files}
    keys = {}
    for space in spaces:
        try:
            extractor = progress.wait_for(study.extracted[space].find, medium)
        except ShapescopeError as error:
            notes.append(_unavailable(query_set, space, error))
            continue
        key = keys[extractor.name] = vectors_key(space)
        for place in _lacking(query_set, key):
            tasks.get(query_set.ids[place], []).append(extractor)
        blank = np.full((len(query_set), space.dimensions), np.nan, np.float32)
        vectors[key] = np.array(vectors.get(key, blank))
    places = {name: place for place, name in enumerate(query_set.ids)}
    faults = {}
    pool = Examiner(Workers.local(jobs))
    for name, result in pool.examine_all(medium, files, tasks, progress, study.collection.levels):
        for by, vector in result.vectors.items():
            vectors[keys[by]][places[name]] = vector
        if result.faults:
            faults[name] = next(iter(result.faults.values()))
    return replace(query_set, vectors=vectors), dict(sorted(faults.items()))
