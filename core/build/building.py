"""Bringing a study up to date with a folder of files, or a table of texts or images."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter

import numpy as np

from ..errors import ShapescopeError
from ..journal import open_journal
from ..media.extractor import Extractor, Fittable
from ..media.registry import medium_named
from ..model.collection import Collection, ItemFile, Skipped
from ..model.columns import MISSING
from ..model.space import Space
from ..model.study import Outcome, Study
from ..model.table_options import TableOptions
from ..model.ups import Ups
from ..parallel import at_most
from ..progress import SILENT, Progress
from ..transforms.refresh import outdated_recipes, refresh_derived
from ..wording import as_list, counted, listed, plural
from ..workers import workers
from .annotations.labelling import renew_labels, select_files, with_labels
from .extraction.costs import TIMING_SHARE, new_costs, warm_up, with_costs
from .extraction.extractor_selection import choose_extractors, fit_extractors
from .extraction.languages import language_notes
from .extraction.model_spaces import GivenPrompts
from .extraction.plugin_versions import plugin_notes, with_earlier_versions, without_equal_versions
from .extraction.running import Examiner
from .extraction.term_indexes import with_term_index
from .extraction.vector_cache import VectorCache
from .importing.joining import attach
from .importing.tables import add_table
from .items.changes import change_notes, present_files
from .items.folder_metadata import with_metadata
from .items.id_map import IdMap, followed_ups, is_from_item_table, match_items
from .items.reader_upgrades import with_new_readings
from .items.sources import Items, find_items
from .items.unreadable import out_of_reach, postpone_renewals
from .items.user_work import remap
from .query_sets.adding import with_beir_sets
from .query_sets.beir import answer_files
from .query_sets.vectors import with_described_sets, without_outdated_levels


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

    Later builds remember how the items are read and labelled. A folder in BEIR's layout also gives
    a query set for each file of answers.

    - `folder` may also be a table. It is then read with `options`, and `text_column` names its
      column of texts.
    - `medium` is "mesh", "image", "text" or "sound". By default it is recognised from the files.
    - `labels` is a label file, "folders", "names" or "none".
    - `descriptors` names the extractors to add to those that the study has.
    - `query_prompt` and `document_prompt` replace the prompts of the text networks and services
      among the `descriptors`. An empty string gives them no prompt.
    - `jobs` limits the number of cores, and `scheduler` is the address of a Dask cluster to use.
    - `cache` is a folder in which finished work is kept, so that an interrupted build can resume.
    - `fuse` makes or renews the space `fused` at the end.
    """
    started = perf_counter()
    study = study.whole()
    path = Path(folder).expanduser().resolve()
    wanted = medium_named(medium) if medium else None
    finding = progress.part(0, 0.01, "Finding the items")
    items = find_items(path, study.collection, wanted, text_column, options, finding)
    names, notes = select_files(study.collection, list(items.sources), labels)
    prompts = GivenPrompts(query_prompt, document_prompt)
    with open_journal(cache) as journal, at_most(jobs):
        loading = progress.part(0.01, 0.02)
        chosen = choose_extractors(
            study, items.medium, as_list(descriptors), prompts, journal, notes, loading
        )
        study, copies = with_earlier_versions(study, chosen)
        vectors = VectorCache(study, items, journal)
        stages = _Stages(study, items, chosen, vectors, notes, progress)
        with workers(jobs, scheduler, progress) as found:
            pool = Examiner(found)
            names, digests = stages.identify(names, pool, has_new_labels=bool(labels))
            extractors = stages.fit(digests)
            ups = followed_ups(stages.before.collection, digests)
            files = stages.describe(names, extractors, ups, pool)
            budget = TIMING_SHARE * (perf_counter() - started)
            costs = new_costs(stages.before, extractors, items, vectors, budget, progress.quiet())
        ids = stages.match(files, ups)
        originals = stages.collect_spaces(ids)
    ids = replace(ids, new=stages.label(ids.new, labels))
    with at_most(jobs):
        built = with_costs(stages.derive(ids, originals, fuse=fuse), costs)
        built = without_equal_versions(built, copies, notes)
        built = stages.describe_queries(built, jobs)
    return Outcome(built, stages.report(built, ids, len(files)))


@dataclass
class _Stages:
    """The stages of one build, in their order. Each adds to the `notes`.

    `before` is the study that is being rebuilt, and keeps its items' old ids and rows throughout.
    """

    before: Study
    items: Items
    chosen: dict[str, Extractor | Fittable]
    vectors: VectorCache
    notes: list[str]
    progress: Progress

    @property
    def unread(self) -> dict[str, ItemFile]:
        """The study's files that have been out of reach so far."""
        return out_of_reach(self.before.collection, self.items, self.vectors.refused)

    def identify(
        self, names: list[str], pool: Examiner, *, has_new_labels: bool
    ) -> tuple[list[str], dict[str, str]]:
        """Return the ids of the items to describe, and those of their digests that are known."""
        # A selected file may have been renamed, and is then known only by its content.
        lost = not has_new_labels and not present_files(self.before.collection).keys() <= set(names)
        self.vectors.identify(
            list(self.items.sources) if lost else names,
            pool,
            self.progress.part(0.02, 0.07, "Checking the items"),
            every=any(isinstance(each, Fittable) for each in self.chosen.values()),
        )
        digests = self.vectors.digests
        self.before = with_new_readings(self.before, self.items, digests)
        old = self.before.collection
        _check_same_collection(old, self.items.path, digests)
        names = _with_renamed(old, names, digests)
        return names, {name: digests[name] for name in names if digests.get(name)}

    def fit(self, digests: Mapping[str, str]) -> dict[str, Extractor]:
        """Return the extractors that can run now, fitted to the items."""
        unread = [file.digest for file in self.unread.values()]
        self.chosen = postpone_renewals(self.before, self.chosen, len(unread), self.notes)
        fitting = self.progress.part(0.07, 0.1, "Fitting the extractors")
        return fit_extractors(
            self.before, self.chosen, self.items, digests, self.notes, fitting, unread=unread
        )

    def describe(
        self, names: list[str], extractors: dict[str, Extractor], ups: Ups, pool: Examiner
    ) -> dict[str, ItemFile]:
        """Compute the missing vectors, and return the files that could be read."""
        describing = self.progress.part(0.1, 0.9, f"Describing {plural(self.items.medium.name)}")
        self.progress.wait_for(warm_up, self.before, extractors, self.items.medium)
        return self.vectors.describe(names, extractors, ups, pool, describing)

    def match(self, files: dict[str, ItemFile], ups: Ups) -> IdMap:
        """Return the new collection, and which of its items each old one has become."""
        unreadable = (Skipped(*each) for each in self.items.unreadable.items())
        skipped = sorted([*self.vectors.skipped, *unreadable])
        ids = match_items(
            self.before, self.items, files | self.unread, {entry.id for entry in skipped}
        )
        self.before = _without_lost_vectors(self.before, ids, self.items, self.notes)
        collection = replace(ids.new, ups=ups, skipped=tuple(skipped))
        return replace(ids, new=_with_source(collection, self.items, self.notes))

    def collect_spaces(self, ids: IdMap) -> dict[str, Space]:
        """Return the imported and the extracted spaces, in the rows of the new items."""
        spaces = {space.name: ids.follow(space) for space in self.before.imported}
        spaces |= self.vectors.spaces(ids.new, self.progress.part(0.9, 0.92, "Collecting vectors"))
        for name, extractor in self.chosen.items():
            if isinstance(extractor, Fittable) and name in spaces:
                indexing = self.progress.part(0.92, 0.92, "Indexing the texts")
                spaces[name] = with_term_index(
                    spaces[name], extractor, self.before, ids.new, self.items, indexing
                )
        return {name: spaces[name] for name in [*self.before.names, *spaces] if name in spaces}

    def label(self, collection: Collection, labels: str | Path | None) -> Collection:
        """Return the collection with its folder's metadata, and new or remembered labels."""
        notes = self.notes
        if self.unread and any(source.kind == "metadata" for source in collection.label_sources):
            notes.append("The folder's metadata stays as it was, until all the files can be read.")
        else:
            files = self.items.metadata_files
            collection = with_metadata(collection, files, notes, self.progress.quiet())
        if labels is None:
            return renew_labels(collection, notes)
        return with_labels(collection, labels, notes, selecting=True)

    def derive(self, ids: IdMap, originals: dict[str, Space], *, fuse: bool) -> Study:
        """Return the new study, with the user's work and with its derived spaces made again."""
        new = remap(self.before, ids, self.notes)
        deriving = self.progress.part(0.92, 0.97)
        new = refresh_derived(self.before, new, originals, deriving, fuse=fuse)
        self.notes += outdated_recipes(self.before, new)
        if (table := self.items.table) and table.components:
            new, notes = add_table(new, replace(table, notes=[]), progress=self.progress.quiet())
            self.notes += notes
        # A damaged space's rows mean the old items, so it is only kept while they stay in place.
        if new.damaged and ids.new.ids[: len(ids.old)] != ids.old.ids:
            names = listed(entry.name for entry in new.damaged)
            raise ShapescopeError(
                f"The study has damaged spaces ({names}); restore or remove them first."
            )
        return without_outdated_levels(self.before, new)

    def describe_queries(self, study: Study, jobs: int | None) -> Study:
        """Add a BEIR folder's sets, and describe every set. Faulty queries do not undo a build."""
        progress = self.progress.part(0.97, 1, "Describing queries")
        if folder := self.items.beir_folder:
            try:
                files = answer_files(folder, self.items.path)
                study = with_beir_sets(study, folder, files, self.notes, progress.quiet())
            except ShapescopeError as error:
                self.notes.append(f"No query set was added. {error}")
        return with_described_sets(study, self.notes, progress, jobs)

    def report(self, built: Study, ids: IdMap, readable: int) -> list[str]:
        """Return all the notes of the build, in the order in which the user reads them."""
        computed = self.vectors.computed
        done = f"Described {counted(computed, self.items.medium.name)}"
        if readable > computed:
            done += f"; {readable - computed:,} needed no work"
        return [
            f"{done}.",
            *self.items.notes,
            *self.vectors.reading_notes(),
            *self.notes,
            *change_notes(self.before, ids, self.items, self.unread),
            *plugin_notes(self.before, built),
            *language_notes(built),
            *(f"Skipped {entry.id}: {entry.cause}" for entry in ids.new.skipped),
        ]


def _without_lost_vectors(study: Study, ids: IdMap, items: Items, notes: list[str]) -> Study:
    """Return the study without the spaces of which the items' table no longer holds a vector."""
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


def _with_source(collection: Collection, items: Items, notes: list[str]) -> Collection:
    """Return the collection with its items' folder or table, and with that table's columns."""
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


def _check_same_collection(old: Collection, path: Path, digests: Mapping[str, str]) -> None:
    """Another folder or table must hold most of the old content. Names alone prove nothing."""
    known = present_files(old)
    found = set(digests.values())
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
    """Return `names`, and the other files that hold an old item which is not among them."""
    wanted = {file.digest for file in present_files(old).values()} - {digests.get(n) for n in names}
    renamed = {digest: name for name, digest in digests.items() if digest in wanted}
    return [*names, *renamed.values()]
