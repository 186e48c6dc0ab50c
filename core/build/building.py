"""Bringing a study up to date with a folder of files, or a table of texts or images."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import numpy as np

from ..errors import ShapescopeError
from ..journal import open_journal
from ..media.extractor import Fittable
from ..media.registry import medium_named
from ..model.collection import Collection, ItemFile, Skipped
from ..model.columns import MISSING
from ..model.study import Outcome, Study
from ..model.table_options import TableOptions
from ..parallel import blas_threads
from ..progress import SILENT, Progress
from ..transforms.refresh import outdated_recipes, refresh_derived
from ..wording import as_list, counted, listed, plural
from .annotations.labelling import renew_labels, select_files, with_labels
from .extraction.costs import TIMING_SHARE, new_costs, warm_up, with_costs
from .extraction.extractor_selection import choose_extractors, fitted
from .extraction.languages import language_notes
from .extraction.model_spaces import GivenPrompts
from .extraction.running import workers
from .extraction.term_indexes import indexed
from .extraction.vector_cache import VectorCache
from .importing.joining import attach
from .importing.tables import add_table
from .items.folder_metadata import with_metadata
from .items.renames import IdMap, followed_ups, is_from_item_table, track
from .items.rereading import with_new_readings
from .items.sources import Items, find_items
from .items.unreadable import out_of_reach, without_renewals
from .items.user_work import remap
from .query_sets.adding import with_beir_sets
from .query_sets.beir import answer_files
from .query_sets.vectors import with_described_sets, without_rescaled

_MOST_GROUPS = 20


def build(
    study: Study,
    folder: str | Path,
    *,
    labels: str | Path | None = None,
    descriptors: Iterable[str] | None = None,
    query_prompt: str | None = None,
    document_prompt: str | None = None,
    medium: str | None = None,
    text_column: str | None = None,
    options: TableOptions | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: Path | None = None,
    fuse: bool = True,
    progress: Progress = SILENT,
) -> Outcome:
    """Bring `study` up to date with the items in `folder`, and return it with notes.

    `folder` may be a table, which is read with `options` and has its texts in `text_column`. The
    `medium` is recognised if it is not given. `labels` is a label file, "folders", "names" or
    "none". `descriptors` are added to those that the study has. Later builds remember all this. The
    work runs on `jobs` threads or a Dask `scheduler`, resumes from a `cache` folder, and ends in a
    new `fused` if `fuse` is set. A folder in BEIR's layout also gives a query set for each file of
    answers.

    A `query_prompt` or a `document_prompt` replaces that of the text networks and services among
    the `descriptors`, and "" gives them none.
    """
    started = perf_counter()
    study = study.whole()
    path, old = Path(folder).expanduser().resolve(), study.collection
    wanted = medium_named(medium) if medium else None
    finding = progress.part(0, 0.01, "Finding the items")
    items = find_items(path, old, wanted, text_column, options, finding)
    names, notes = select_files(old, list(items.sources), labels)
    prompts = GivenPrompts(query_prompt, document_prompt)
    with open_journal(cache) as journal:
        loading = progress.part(0.01, 0.02)
        chosen = choose_extractors(
            study, items.medium, as_list(descriptors), prompts, journal, notes, loading
        )
        vectors = VectorCache(study, items, journal)
        with workers(jobs, scheduler, progress) as pool:
            # A selected file may have been renamed, and is then known only by its content.
            lost = not labels and not _present(old).keys() <= set(names)
            vectors.identify(
                list(items.sources) if lost else names,
                pool,
                progress.part(0.02, 0.07, "Checking the items"),
                every=any(isinstance(each, Fittable) for each in chosen.values()),
            )
            study = with_new_readings(study, items, vectors.digests)
            old = study.collection
            _check_same_collection(old, items.path, vectors.digests)
            names = _with_renamed(old, names, vectors.digests)
            known = {name: digest for name in names if (digest := vectors.digests.get(name))}
            fitting = progress.part(0.07, 0.1, "Fitting the extractors")
            away = [file.digest for file in out_of_reach(old, items, vectors.refused).values()]
            chosen = without_renewals(study, chosen, len(away), notes)
            extractors = fitted(study, chosen, items, known, notes, fitting, away=away)
            describing = progress.part(0.1, 0.9, f"Describing {plural(items.medium.name)}")
            progress.wait_for(warm_up, study, extractors, items.medium)
            ups = followed_ups(old, known)
            found = vectors.describe(names, extractors, ups, pool, describing)
            budget = TIMING_SHARE * (perf_counter() - started)
            costs = new_costs(study, extractors, items, vectors, budget, progress.quiet())
        unread = out_of_reach(old, items, vectors.refused)
        skipped = sorted([*vectors.skipped, *(Skipped(*each) for each in items.unreadable.items())])
        ids = track(study, items, found | unread, {entry.id for entry in skipped})
        study = _without_lost_vectors(study, ids, items, notes)
        collection = _placed(replace(ids.new, ups=ups), items, skipped, notes)
        originals = {space.name: ids.follow(space) for space in study.imported}
        originals |= vectors.spaces(collection, progress.part(0.9, 0.92, "Collecting vectors"))
    for name, extractor in chosen.items():
        if isinstance(extractor, Fittable) and name in originals:
            indexing = progress.part(0.92, 0.92, "Indexing the texts")
            originals[name] = indexed(
                originals[name], extractor, study, collection, items, indexing
            )
    if unread and any(source.kind == "metadata" for source in collection.label_sources):
        notes.append("The folder's metadata stays as it was, until all the files can be read.")
    else:
        collection = with_metadata(collection, items.metadata_files, notes, progress.quiet())
    if labels is None:
        collection = renew_labels(collection, notes)
    else:
        collection = with_labels(collection, labels, notes, selecting=True)
    originals = {name: originals[name] for name in [*study.names, *originals] if name in originals}
    with blas_threads(jobs) if jobs else nullcontext():
        new = remap(study, replace(ids, new=collection), notes)
        built = refresh_derived(study, new, originals, progress.part(0.92, 0.97), fuse=fuse)
        notes += outdated_recipes(study, built)
        if items.table and items.table.components:
            built, told = add_table(
                built, replace(items.table, notes=[]), progress=progress.quiet()
            )
            notes += told
    # A damaged space's rows mean the old items, so it can only be kept while they stay in place.
    if built.damaged and collection.ids[: len(old)] != old.ids:
        lost_spaces = listed(entry.name for entry in built.damaged)
        raise ShapescopeError(
            f"The study has damaged spaces ({lost_spaces}); restore or remove them first."
        )
    built = with_costs(without_rescaled(study, built), costs)
    built = _with_queries(built, items, notes, jobs, progress.part(0.97, 1, "Describing queries"))
    done = f"Described {counted(vectors.computed, items.medium.name)}"
    if len(found) > vectors.computed:
        done += f"; {len(found) - vectors.computed:,} needed no work"
    notes = [
        f"{done}.",
        *items.notes,
        *vectors.reading_notes(),
        *notes,
        *_changes(study, ids, items, unread),
    ]
    notes += language_notes(built)
    notes += [f"Skipped {entry.id}: {entry.cause}" for entry in collection.skipped]
    return Outcome(built, notes)


def _with_queries(
    study: Study, items: Items, notes: list[str], jobs: int | None, progress: Progress
) -> Study:
    """With a BEIR folder's sets, and every set described. Faulty queries do not undo a build."""
    if folder := items.beir_folder:
        try:
            files = answer_files(folder, items.path)
            study = with_beir_sets(study, folder, files, notes, progress.quiet())
        except ShapescopeError as error:
            notes.append(f"No query set was added. {error}")
    with blas_threads(jobs) if jobs else nullcontext():
        return with_described_sets(study, notes, progress, jobs)


def _without_lost_vectors(study: Study, ids: IdMap, items: Items, notes: list[str]) -> Study:
    """Without the spaces of which the items' table no longer holds a vector."""
    if not (table := items.table):
        return study
    for space in study.originals:
        if is_from_item_table(space, study.collection, items):
            has_columns = table.components or space.components[0] in table.roles
            if not has_columns or (ids.moves[space.rows] == MISSING).all():
                gone = listed(study.family(space.name))
                notes.append(f"Removed, as {items.path.name} no longer has those vectors: {gone}.")
                study = study.without(space.name)
    return study


def _placed(
    collection: Collection, items: Items, skipped: list[Skipped], notes: list[str]
) -> Collection:
    """Knowing where its items came from, and with their table's columns."""
    former = collection.table and collection.table.path
    collection = replace(
        collection,
        columns=tuple(
            replace(column, source=items.path) if former and column.source == former else column
            for column in collection.columns
        ),
        medium=items.medium,
        folder=None if items.table else items.path,
        table=items.item_table and replace(items.item_table, numbered=items.numbered),
        encoding=items.encoding,
        skipped=tuple(skipped),
    )
    if not items.table:
        return collection
    places = {name: row for row, name in enumerate(collection.ids)}
    rows = np.array([places.get(name, MISSING) for name in items.table.ids or ()])
    columns_only = replace(items.table, components=())
    attached = attach(collection, columns_only, rows, notes, whole=True)
    # The label set that the user has chosen, or none, stays in use.
    if collection.guesses_labels or (
        collection.labels and not attached.find_column(collection.labels)
    ):
        return attached
    return replace(attached, labels=collection.labels)


def _present(collection: Collection) -> dict[str, ItemFile]:
    return {name: file for name, file in collection.files.items() if not file.gone}


def _check_same_collection(old: Collection, path: Path, digests: Mapping[str, str]) -> None:
    """Another folder or table must hold most of the old content. Names alone prove nothing."""
    known, found = _present(old), set(digests.values())
    held = sum(file.digest in found for file in known.values())
    if old.origin not in (None, path) and known and 2 * held <= len(known):
        remedy = (
            "the folder that they are in now, relink the study first," if old.folder else "that"
        )
        raise ShapescopeError(
            f"{path} holds {held or 'none'} of the study's {len(known):,} items, which came from "
            f"{old.origin}; give {remedy} or start a new study."
        )


def _with_renamed(old: Collection, names: list[str], digests: Mapping[str, str]) -> list[str]:
    """`names`, and the other files that hold an old item which is not among them."""
    wanted = {file.digest for file in _present(old).values()} - {digests.get(n) for n in names}
    renamed = {digest: name for name, digest in digests.items() if digest in wanted}
    return [*names, *renamed.values()]


def _changes(study: Study, ids: IdMap, items: Items, unread: Mapping[str, ItemFile]) -> list[str]:
    old, new = study.collection, ids.new
    imported = {row for space in study.imported for row in space.rows.tolist()}
    events = defaultdict(list)
    for row, (name, moved) in enumerate(zip(old.ids, ids.moves)):
        before, now = old.file(row), None if moved == MISSING else new.file(moved)
        if before is None:
            continue
        if name in unread:
            events["Kept as they were, as they could not be read"].append(name)
        elif now is None and moved != MISSING:
            events["Without a file now, but kept for their vectors or columns"].append(name)
        elif now is None:
            left_out = name in items.sources and not ids.renumbered
            events["Left out now" if left_out else "Dropped, as they were removed"].append(name)
        elif now.digest != before.digest and row in imported:
            events["Changed, but still with their old imported vectors"].append(new.ids[moved])
        elif new.ids[moved] != name and not ids.renumbered:
            events["Moved or renamed"].append(f"{name} to {new.ids[moved]}")
    copies = defaultdict(list)
    for name, file in _present(new).items():
        copies[file.digest].append(name)
    notes = [f"{event}: {listed(names)}." for event, names in events.items()]
    groups = [names for names in copies.values() if len(names) > 1]
    kind = plural(items.medium.name)
    notes += [f"Identical {kind}: {listed(names)}." for names in groups[:_MOST_GROUPS]]
    if len(groups) > _MOST_GROUPS:
        notes.append(
            f"And {counted(len(groups) - _MOST_GROUPS, 'more group')} of identical {kind}."
        )
    return notes
