"""The Python API: everything that the commands do, as functions of a study.

A study never changes. Functions that edit one return a new one, which `save_study` writes.
"""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .analysis import comparing, grouping, judging
from .analysis.comparing import Comparison
from .analysis.components import contrasts
from .analysis.duplicates import copies_of
from .analysis.head_to_head import head_to_head
from .analysis.judging import Question
from .analysis.mapping import MapSettings
from .analysis.ranking import space_to_search
from .derive import learning, pruning, shrinking
from .derive.fusing import fuse, refitted
from .derive.learning import tune
from .derive.measuring import regauge
from .derive.query_input import named_query
from .derive.shrinking import trade_off
from .derive.sweeping import Sweep, sweep
from .derive.tagging import tag
from .errors import ShapescopeError
from .ingest import arrays as in_memory
from .ingest.building import build
from .ingest.demo import write_demo
from .ingest.importing import add_table
from .ingest.labelling import relabel
from .ingest.linking import relink
from .manifold.learning import Settings
from .maps.grid import Grid
from .media.image.picture import Picture
from .media.mesh.reading import read_mesh
from .media.mesh.shape import Shape
from .media.plugins import register
from .media.sound.recording import Recording
from .model.judgements import RELATIONS, Judgement, Relation
from .model.queries import Query
from .model.study import Study
from .model.table_options import TableOptions
from .progress import SILENT, Progress
from .quality.pruning import Plan
from .reporting import exporting, report, sheets
from .reporting.applying import apply
from .reporting.duplicate_tables import (
    DuplicateList,
    DuplicatePair,
    duplicate_list,
    groups_table,
    pair_of,
)
from .reporting.exporting import export_judgements
from .reporting.figures import Page
from .reporting.notebook import ShownComparison
from .reporting.summaries import query_notes
from .reporting.tables import save_table
from .search.results import retrieve
from .search.scoring import score, score_by_judgements
from .search.words import checked_vocabulary
from .storage.folder import StudyFolder
from .storage.outputs import check_output
from .tables.reading import read_table

__all__ = [
    "Grid",
    "MapSettings",
    "Picture",
    "Progress",
    "Question",
    "Recording",
    "Settings",
    "Shape",
    "ShapescopeError",
    "Study",
    "TableOptions",
    "add_table",
    "answer",
    "apply",
    "bookmark",
    "build",
    "compare",
    "copies_of_file",
    "count_once",
    "demo",
    "duplicates",
    "evaluate",
    "export",
    "export_judgements",
    "from_arrays",
    "fuse",
    "head_to_head",
    "judge",
    "learn",
    "next_question",
    "open_study",
    "prune",
    "query",
    "read_mesh",
    "read_table",
    "regauge",
    "register",
    "relabel",
    "relink",
    "remove",
    "save_study",
    "set_apart",
    "sweep",
    "tag",
    "trade_off",
    "tune",
    "use_vocabulary",
    "write_figure",
    "write_report",
]

_SCREENS_A_FIT, _QUICK_FIT_ITEMS = 5, 5000


def open_study(path: str | Path) -> Study:
    return StudyFolder(path).load()


def save_study(study: Study, path: str | Path) -> None:
    """Write to a new or empty folder, or over the study that is there.

    If this study was opened from or saved to that folder, what another writer has saved there
    since is not overwritten.
    """
    folder = StudyFolder(path)
    folder.save(study, overwrite=folder.path not in study.revisions)


def demo(path: str | Path) -> Study:
    """Write the synthetic demo study, with its meshes, to `path`."""
    return write_demo(StudyFolder(path))


def from_arrays(
    arrays: Mapping[str, Any],
    *,
    ids: Sequence[Any] | None = None,
    labels: Sequence[Any] | None = None,
    fuse: bool = True,
) -> Study:
    """A study with one space for each matrix, whose rows are the same items in the same order."""
    study = in_memory.from_arrays(arrays, ids=ids, labels=labels, fuse=fuse).study
    for space in study.originals:
        if lacking := len(study.collection) - len(space.rows):
            warnings.warn(
                f"'{space.name}' has no complete row for {lacking:,} items.", stacklevel=2
            )
    return study


def compare(
    study: Study | Mapping[str, Any],
    names: Iterable[str] | None = None,
    settings: MapSettings | None = None,
    *,
    where: str | None = None,
    use_labels: bool = True,
    labels: Sequence[Any] | None = None,
    progress: Progress = SILENT,
) -> Comparison:
    """Rank and map the spaces called `names`, or all. Labels decide, unless told not to.

    In place of a study it takes matrices by name, with their rows' `labels` if there are any.
    """
    if not isinstance(study, Study):
        study = from_arrays(study, labels=labels, fuse=False)
    elif labels is not None:
        raise ShapescopeError("A study has its own labels; change them with relabel.")
    view = study.where(where)
    found = comparing.compare(view, names, settings, use_labels=use_labels, progress=progress)
    return ShownComparison(found.ranking, found.maps)


def prune(
    study: Study,
    space: str,
    *,
    name: str,
    keep: float | None = None,
    plan: Plan | None = None,
    bytes: int | None = None,
    method: str | None = None,
    precision: str | None = None,
    progress: Progress = SILENT,
) -> Study:
    """Add a space with the share `keep` of the components, by default a quarter; with exactly the
    groups in `plan`; or of at most so many `bytes` an item, by the best method unless one is
    named."""
    if bytes is None and not (method or precision):
        share = 0.25 if keep is None else keep
        return pruning.prune(study, space, name=name, keep=share, plan=plan, progress=progress)
    if bytes is None or keep is not None or plan:
        raise ShapescopeError(
            "Give either a share or a plan, or bytes with any method and precision."
        )
    return shrinking.shrink(
        study, space, name=name, budget=bytes, method=method, precision=precision, progress=progress
    ).study


def learn(
    study: Study,
    space: str,
    *,
    name: str,
    corpus: Study | str | Path | None = None,
    settings: Settings | None = None,
    progress: Progress = SILENT,
) -> Study:
    """Add a space learned, without labels, from the study or folder `corpus`, or its own items."""
    return learning.learn(
        study, space, name=name, corpus=corpus, settings=settings, progress=progress
    ).study


def remove(study: Study, space: str) -> Study:
    """Without that space, whole or damaged, and what was made from it."""
    return study.without(space)


def judge(study: Study, first: str, second: str, relation: Relation = "alike") -> Study:
    """Record that two items are `alike` or `unlike`; or a `copy` of each other, or `distinct`."""
    collection = study.collection
    pair = [collection.ids[collection.row(name)] for name in (first, second)]
    if relation not in RELATIONS or pair[0] == pair[1]:
        raise ShapescopeError(f"Name two different items, and one of {', '.join(RELATIONS)}.")
    return study.judging(Judgement(pair[0], pair[1], relation, source="script"))


def duplicates(
    study: Study,
    *,
    where: str | None = None,
    table: str | Path | None = None,
    progress: Progress = SILENT,
) -> DuplicateList:
    """The pairs and groups of duplicates, less the rejected. The groups also go to a `table`."""
    found = grouping.duplicate_groups(study.where(where), progress)
    if table:
        check_output(Path(table), study)
        save_table(groups_table(study.collection, found), Path(table))
    return duplicate_list(study.collection, found)


def count_once(study: Study, *, where: str | None = None, progress: Progress = SILENT) -> Study:
    """For analyses in which only the first item of each group of duplicates takes part."""
    return grouping.once(study.where(where), progress)


def copies_of_file(study: Study, path: str | Path) -> list[DuplicatePair]:
    """The items that a file is a copy or a revision of, the closest first."""
    matches = copies_of(study, Query(file=Path(path))) or {}
    return [pair_of(study.collection.ids[row], str(path), each) for row, each in matches.items()]


def bookmark(study: Study, example: str | None = None, *, text: str | None = None) -> Study:
    """Add a query to the end of the study's talk: an item's id, a text, or both."""
    return replace(study, bookmarks=(*study.bookmarks, named_query(study, example, text=text)))


def use_vocabulary(study: Study, terms: Iterable[str] | None) -> Study:
    """With the terms by which a network names the regions of maps; None for the usual ones."""
    return replace(study, vocabulary=() if terms is None else checked_vocabulary(list(terms)))


def next_question(
    study: Study,
    seed: int = 0,
    *,
    names: Iterable[str] | None = None,
    skip: Iterable[str] = (),
    where: str | None = None,
) -> Question:
    """The screen that best tells the spaces called `names` apart, about no query in `skip`."""
    view = study.where(where)
    return judging.ask(view, judging.assess_singles(view, names), seed, skip)


def answer(study: Study, question: Question, alike: Iterable[str] = ()) -> Study:
    """Record which candidates are alike to the query; the others count as unlike.

    Where that is quick, every fifth answer also fits `fused` anew. `fuse` does so at any time.
    """
    study = judging.answered(study, question, alike)
    screens = {each.first for each in study.judgements if each.source == judging.SCREEN}
    due = len(screens) % _SCREENS_A_FIT == 0 and len(study.collection) <= _QUICK_FIT_ITEMS
    return refitted(study) if due else study


def query(
    study: Study,
    example: str | Path | None = None,
    *,
    text: str | None = None,
    vector: ArrayLike | Path | None = None,
    space: str | None = None,
    top: int = 10,
    good: Iterable[str] = (),
    bad: Iterable[str] = (),
    same_size: bool = False,
    where: str | None = None,
) -> list[tuple[str, float]]:
    """The ids and distances nearest to an item's id, a file, a `text` or a `vector`.

    Among meshes and photos a `text` is words, which may also qualify an example. `good` and `bad`
    give feedback by id. `same_size` keeps to meshes of about the example's size.
    """
    asked = named_query(
        study,
        example,
        text=text,
        vector=vector,
        space=space,
        good=good,
        bad=bad,
        same_size=same_size,
    )
    found = retrieve(study.where(where), space_to_search(study, space, asked), asked, top)
    for note in query_notes(study, asked, found):
        warnings.warn(note, stacklevel=2)
    ids = [study.collection.ids[row] for row in found.rows]
    return list(zip(ids, found.distances.tolist()))


def evaluate(
    study: Study,
    space: str | None = None,
    *,
    by_class: bool = False,
    where: str | None = None,
    judged: bool = False,
) -> dict[str, float]:
    """The six PSB measures of a space, against the labels or, if `judged`, the judgements."""
    view = study.where(where)
    chosen = space_to_search(study, space)
    found = score_by_judgements(view, chosen) if judged else score(view.collection, chosen)
    return found.means(by_class)


def export(
    study: Study,
    space: str,
    path: str | Path,
    *,
    distances: bool = False,
    labels: Path | None = None,
    settings: MapSettings | None = None,
    where: str | None = None,
    progress: Progress = SILENT,
) -> list[Path]:
    """Write vectors, distances, a recipe or a map, by `path`'s ending, and give the files
    written."""
    written = exporting.export(
        study.where(where),
        space,
        path,
        distances=distances,
        labels=labels,
        settings=settings,
        progress=progress,
    )
    for note in written.notes if study.space(space).fusion else ():
        warnings.warn(note, stacklevel=2)
    return written.paths


def write_report(
    study: Study,
    path: str | Path,
    *,
    title: str = "Shapescope report",
    settings: MapSettings | None = None,
    where: str | None = None,
    experiments: Mapping[str, Sweep] | None = None,
    progress: Progress = SILENT,
) -> None:
    """`experiments` gives, by space, the results of `sweep` to include."""
    view = study.where(where)
    report.write_report(
        view, path, title=title, settings=settings, experiments=experiments, progress=progress
    )


def write_figure(
    study: Study,
    kind: str,
    path: str | Path,
    *,
    names: Iterable[str] | None = None,
    example: str | Path | None = None,
    width: float = Page().width,
    across: int = 0,
    where: str | None = None,
    progress: Progress = SILENT,
) -> None:
    """One panel for each of the spaces called `names`, `width` inches in all.

    The kind `results` shows what they retrieve for the `example`.
    """
    page = Page(width, across)
    sheets.write_figure(study.where(where), kind, Path(path), names, example, page, progress)


def set_apart(study: Study, space: str, items: Iterable[str]) -> dict[str, float]:
    """Each component's contrast between those items and the others, from the strongest down."""
    chosen, collection = study.space(space), study.collection
    found = contrasts(collection, chosen, np.array([collection.row(each) for each in items], int))
    order = np.argsort(-np.abs(found), kind="stable")
    return {chosen.components[place]: float(found[place]) for place in order}
