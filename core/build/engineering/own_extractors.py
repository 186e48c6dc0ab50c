"""Bringing a study up to date with a user's file of extractors, which they have just saved."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...arrays import IntArray, sample_rows
from ...errors import Cancelled, ShapescopeError
from ...media.extractor import Extractor
from ...media.plugin_files import PluginError, interrupt
from ...media.plugins import load_plugin, registered_by
from ...media.pretrained.chunking import base_name, find_in_passages
from ...model.collection import UNLABELLED, Collection
from ...model.space import Space
from ...model.study import Outcome, Study
from ...progress import SILENT, Progress
from ...transforms.refresh import outdated_recipes, refresh_derived
from ...wording import counted, listed, plural
from ..extraction.plugin_versions import (
    is_equal,
    plugin_notes,
    with_earlier_versions,
    without_equal_versions,
)
from ..items.changes import present_files
from ..query_sets.vectors import with_described_sets
from .new_spaces import Faults, Means, medium_to_describe, new_spaces

SAMPLE = 160  # items: more give a steadier first score, and a later one
_PER_CLASS = 20


def run_plugin(
    study: Study,
    path: Path,
    progress: Progress = SILENT,
    means: Means = Means(),
    on_sample: Callable[[list[Space]], object] | None = None,
) -> Outcome:
    """Run the file, and add or renew the spaces of its extractors. Their last versions stay.

    `on_sample` is first given the spaces for a sample of the items, if there are many.
    """
    old, path = study.whole(), path.expanduser().resolve()
    notes: list[str] = []
    try:
        chosen = progress.wait_for(_edited_extractors, old, path, notes)
        if not chosen:
            return Outcome(old, [f"{path.name} has not changed.", *notes])
        if on_sample and len(rows := first_sample(study.collection)):
            on_sample(new_spaces(old, chosen, progress.part(0, 0.15), means, rows=rows))
        spaces = new_spaces(old, chosen, progress.part(0.15, 0.8), means)
    except Faults as faults:
        raise progress.wait_for(_located, faults, old.collection, chosen) from faults
    except Cancelled:
        interrupt(path)
        raise
    renewed = [s.name for s in spaces if s.name in old.names and not is_equal(s, old.space(s.name))]
    old, copies = with_earlier_versions(old, {name: chosen[name] for name in renewed})
    new = old = _with_children_kept(old, copies)
    for space in spaces:
        new = new.replacing(space) if space.name in new.names else new.adding(space)
    new = without_equal_versions(new, copies, notes)
    if any(old.family(name)[1:] for name in renewed):
        originals = {space.name: space for space in new.originals}
        new = refresh_derived(old, new, originals, progress.part(0.8, 0.95), fuse=False)
        notes += outdated_recipes(old, new) + plugin_notes(old, new)
    if added := [name for name in chosen if name not in old.names]:
        notes.insert(0, f"Added {listed(added)}.")
    elif not renewed:
        notes.insert(0, f"{path.name} gives the same vectors as before.")
    return Outcome(with_described_sets(new, notes, progress.part(0.95, 1), means.jobs), notes)


def _with_children_kept(study: Study, copies: dict[str, str]) -> Study:
    """Leave what was fitted to a space's components with the version that has those."""
    derived = []
    for space in (each for each in study.spaces if each.parents):
        if space.reduction and copies.keys() & space.parents:
            parents = tuple(copies.get(name, name) for name in space.parents)
            space = replace(space, recipe=replace(space.reduction, parents=parents))
        derived.append(space)
    return replace(study, spaces=(*study.originals, *derived)) if copies else study


def _edited_extractors(study: Study, path: Path, notes: list[str]) -> dict[str, Extractor]:
    """Return the file's extractors and their variants, by the name of each space to be made."""
    medium = medium_to_describe(study)
    load_plugin(path)
    if not (descriptors := registered_by(path, medium)):
        raise ShapescopeError(
            f"{path.name} registers no extractor of {plural(medium.name)}; put "
            f'@api.register(medium="{medium.name}") above a function.'
        )
    present = {
        space.name: recipe
        for space, recipe in study.extracted.items()
        if base_name(medium, recipe.extractor) in descriptors and not recipe.is_earlier
    }
    ids = {name: recipe.extractor for name, recipe in present.items()}
    ids = {study.free_name(each): each for each in descriptors if each not in ids.values()} | ids
    chosen = {}
    for name, wanted in ids.items():
        try:
            extractor = find_in_passages(medium, wanted)
        except ShapescopeError as error:  # a variant's setting may be gone
            notes.append(f"'{name}' keeps its vectors. {error}")
            continue
        assert isinstance(extractor, Extractor)
        made = (present[name].version, present[name].plugin) if name in present else None
        if made != (extractor.key, extractor.plugin):
            chosen[name] = extractor
    return chosen


def first_sample(collection: Collection) -> IntArray:
    """Return the rows to try first, or none if all are few. It takes several of each class."""
    present = present_files(collection)
    rows = collection.kept(np.flatnonzero([name in present for name in collection.ids]))
    if len(rows) < 2 * SAMPLE:
        return rows[:0]
    rng = np.random.default_rng(0)
    classes, taken = collection.classes[rows], []
    for kind in rng.permutation(np.unique(classes[classes != UNLABELLED]))[:SAMPLE]:
        taken += rng.permutation(rows[classes == kind])[:_PER_CLASS].tolist()
    return (
        np.sort(taken[:SAMPLE])
        if len(taken) >= 2 * _PER_CLASS
        else rows[sample_rows(len(rows), SAMPLE)]
    )


def _located(
    faults: Faults, collection: Collection, chosen: dict[str, Extractor]
) -> ShapescopeError:
    """Return the error with its line, which one more run on the first failed item shows."""
    item, medium = faults.skipped[0].id, collection.medium
    assert medium
    others = len({each.id for each in faults.skipped}) - 1
    where = f"On {item}" + (f" and {counted(others, 'other item')}" if others else "")
    for extractor in chosen.values():
        assert extractor.plugin
        try:
            extractor.describe([medium.prepare(collection.load(collection.row(item)))])
        except PluginError as error:
            return PluginError(f"{where}, {error}", error.file, error.cause, error.line, item)
        except ShapescopeError as error:
            return PluginError(f"{where}, {error}.", extractor.plugin, f"The {error}.", item=item)
    return faults
