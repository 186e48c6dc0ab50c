"""The Python API: everything that the commands do, as functions of a study.

A `study` never changes: a function that edits one returns a new one, which `save_study` writes.
`where` is a filter on the items, and `progress` follows and cancels the work. Wherever a list of
names or ids is taken, so is a single one.
"""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .algorithms.compression.pruning import Plan
from .algorithms.manifold.learning import Settings
from .algorithms.maps.grid import Grid
from .build.annotations.labelling import relabel
from .build.annotations.orientation import set_up
from .build.annotations.tagging import tag
from .build.building import build
from .build.demo import write_demo
from .build.importing import arrays as in_memory
from .build.importing.tables import add_table
from .build.items import linking
from .build.query_sets.adding import queries, remove_queries
from .comparison import comparing
from .comparison.comparing import Comparison
from .comparison.head_to_head import head_to_head
from .deploy import exporting
from .deploy.applying import apply
from .deploy.exporting import export_judgements
from .duplicates import grouping
from .duplicates.finding import copies_of
from .errors import ShapescopeError
from .evaluation.answer_measures import score_pieces, score_set
from .evaluation.judging import item_judging, question_judging
from .evaluation.judging.item_judging import Question
from .evaluation.relevance import choose_queries
from .evaluation.scoring import score, score_by_judgements
from .evaluation.verdict.default_space import default_notes, space_to_search
from .evaluation.verdict.ranking import Ranking
from .explanation.explaining import Explanation, can_explain, explain_in
from .mapping.components import contrasts
from .mapping.maps import MapSettings
from .media.image.picture import Picture
from .media.mesh.reading import read_mesh
from .media.mesh.shape import Shape
from .media.models.consent import allow_service, withdraw_service
from .media.models.devices import use_device
from .media.models.plugins import register
from .media.sound.recording import Recording
from .model.judgements import RELATIONS, Judgement, Relation
from .model.queries.answer import PIECE_INDEX, Passage
from .model.queries.query_set import QuerySet
from .model.space import Space
from .model.study import FUSED, Study
from .model.table_options import TableOptions
from .present.figures import sheets
from .present.figures.drawing import Page, figure_kind
from .present.notebook import ShownComparison
from .present.report import page
from .present.scenes.match_pictures import save_match_figure
from .present.tables.duplicate_tables import (
    DuplicateList,
    DuplicatePair,
    duplicate_list,
    groups_table,
    pair_of,
)
from .present.tables.robustness_tables import export_changed
from .present.tables.summaries import answer_notes
from .progress import SILENT, Progress
from .robustness.measuring import Robustness, robustness
from .search import answering
from .search.pieces.results import PieceResult, piece_list
from .search.queries.parsing import file_query, named_query
from .search.word_search import checked_vocabulary
from .storage.folder import StudyFolder, as_study
from .storage.outputs import check_output
from .tables.reading import read_table
from .tables.writing import save_table
from .transforms.fuse.fusing import refit_to_judgements, with_spaces
from .transforms.fuse.tuning import fuse_and_tune
from .transforms.learn import learning, sweeping
from .transforms.learn.learning import Tuning
from .transforms.learn.sweeping import Sweep
from .transforms.metric_change import regauge
from .transforms.refresh import remove
from .transforms.registry import TRANSFORMS
from .transforms.shrink import shrinking
from .transforms.shrink.size_curve import trade_off
from .wording import as_list

__all__ = [
    "Grid",
    "MapSettings",
    "Picture",
    "Progress",
    "QuerySet",
    "Question",
    "Ranking",
    "Recording",
    "Robustness",
    "Settings",
    "Shape",
    "ShapescopeError",
    "Space",
    "Study",
    "TableOptions",
    "add_table",
    "allow_service",
    "answer",
    "apply",
    "bookmark",
    "build",
    "compare",
    "copies_of_file",
    "count_once",
    "demo",
    "derive",
    "duplicates",
    "evaluate",
    "explain",
    "export",
    "export_changed",
    "export_judgements",
    "find_piece",
    "from_arrays",
    "fuse",
    "head_to_head",
    "judge",
    "learn",
    "next_question",
    "open_study",
    "passage",
    "prune",
    "queries",
    "query",
    "read_mesh",
    "read_table",
    "regauge",
    "register",
    "relabel",
    "relink",
    "remove",
    "remove_queries",
    "robustness",
    "save_study",
    "set_apart",
    "set_up",
    "sweep",
    "tag",
    "trade_off",
    "tune",
    "use_device",
    "use_vocabulary",
    "withdraw_service",
    "write_figure",
    "write_report",
]

_SCREENS_A_FIT = 5  # fitting more often slows the answers, and changes the weights little
_QUICK_FIT_ITEMS = 5000  # above this, fitting `fused` would hold up an answer for seconds


def _warn(notes: Iterable[str]) -> None:
    """What a command prints to stderr, a script gets as warnings."""
    for note in notes:
        warnings.warn(note, stacklevel=3)


def open_study(path: str | Path) -> Study:
    """Read the study in the folder `path`, and warn of each space that is damaged."""
    study = StudyFolder(path).load()
    _warn(study.damage_notes)
    return study


def save_study(study: Study, path: str | Path) -> None:
    """Write `study` to the folder `path`, which is new, empty or holds a study.

    If it was opened from there, what another writer has saved there since is not overwritten.
    """
    folder = StudyFolder(path)
    folder.save(study, overwrite=folder.path not in study.revisions)


def demo(path: str | Path) -> Study:
    """Write the synthetic demo study, with its meshes, to `path`, and return it."""
    return write_demo(StudyFolder(path))


def from_arrays(
    arrays: Mapping[str, Any],
    *,
    ids: Sequence[Any] | None = None,
    labels: Sequence[Any] | None = None,
    fuse: bool = True,
) -> Study:
    """Return a study with one space for each of the named `arrays`, whose rows are the items.

    `ids` and `labels` have one value a row. With `fuse`, several spaces also give `fused`.
    """
    study = in_memory.from_arrays(arrays, ids=ids, labels=labels, fuse=fuse).study
    for space in study.originals:
        if lacking := len(study.collection) - len(space.rows):
            _warn([f"'{space.name}' has no complete row for {lacking:,} items."])
    return study


def relink(study: Study, folder: str | Path) -> Study:
    """Return `study` with its files read from `folder`, and warn of those that differ there."""
    study = linking.relink(study, folder)
    _warn(linking.link_notes(study.collection))
    return study


def compare(
    study: Study | Mapping[str, Any],
    names: Iterable[str] | None = None,
    settings: MapSettings | None = None,
    *,
    where: str | None = None,
    use_labels: bool = True,
    queries: str | None = None,
    labels: Sequence[Any] | None = None,
    steps: bool = False,
    progress: Progress = SILENT,
) -> Comparison:
    """Rank the spaces called `names`, or all, and map them with `settings`.

    It ranks for the set `queries`, or for like items by labels, judgements or the estimate. Labels
    and given answers count only if `use_labels`. In place of a `study` it takes matrices by name,
    with their rows' `labels` if there are any. With `steps`, the labels also score each space
    whitened and re-ranked, as `fused` would take it.
    """
    if not isinstance(study, Study):
        study = from_arrays(study, labels=labels, fuse=False)
    elif labels is not None:
        raise ShapescopeError("A study has its own labels; change them with relabel.")
    view = with_spaces(study, names := as_list(names), progress).where(where)
    found = comparing.compare(
        view,
        names,
        settings,
        use_labels=use_labels,
        queries=queries,
        steps=steps,
        progress=progress,
    )
    return ShownComparison(**vars(found))


def prune(
    study: Study,
    space: str,
    *,
    name: str | None = None,
    keep: float | None = None,
    plan: Plan | None = None,
    bytes: int | None = None,
    method: str | None = None,
    precision: str | None = None,
    queries: str | None = None,
    classes_only: bool = False,
    progress: Progress = SILENT,
) -> Study:
    """Return `study` with a smaller version of `space`, called `name`.

    It has the share `keep` of the components, by default a quarter; or the sums of the groups in
    `plan`; or at most so many `bytes` an item, by the best `method` and `precision` or those given.
    The best is for the set `queries`, for `classes_only`, or else safe for classes and questions.
    """
    return shrinking.reduce_space(
        study,
        space,
        name=name,
        keep=keep,
        plan=plan,
        budget=bytes,
        method=method,
        precision=precision,
        queries=queries,
        classes_only=classes_only,
        progress=progress,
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
    """Return `study` with a distance learned from `space` by those `settings`, called `name`.

    It learns without labels, from its own items or from the study or study folder `corpus`.
    """
    return learning.learn(
        study, space, name=name, corpus=as_study(corpus), settings=settings, progress=progress
    ).study


def tune(
    study: Study,
    space: str,
    *,
    corpus: Study | str | Path | None = None,
    settings: Settings | None = None,
    progress: Progress = SILENT,
) -> Tuning:
    """Search for the `settings` with which `learn` does best on `space` and `corpus`.

    Neighbours, dimensions and bandwidth are chosen on half of the classes, and scored on the rest.
    """
    return learning.tune(
        study, space, corpus=as_study(corpus), settings=settings, progress=progress
    )


def sweep(
    study: Study,
    space: str,
    *,
    corpus: Study | str | Path | None = None,
    sizes: Sequence[int] | None = None,
    trials: int = 5,
    settings: Settings | None = None,
    progress: Progress = SILENT,
) -> Sweep:
    """Run the sample-reduction experiment of Endoh, Yanagimachi and Ohbuchi on `space`.

    It learns from `corpus` with `settings`, `trials` times for each reduction and the `sizes`.
    """
    return sweeping.sweep(
        study,
        space,
        corpus=as_study(corpus),
        sizes=sizes,
        trials=trials,
        settings=settings,
        progress=progress,
    )


def derive(
    study: Study,
    kind: str,
    spaces: Iterable[str],
    *,
    name: str,
    progress: Progress = SILENT,
    **parameters: Any,
) -> Study:
    """Return `study` with the space `name`, which a transform of that `kind` makes of `spaces`.

    Copy as Python writes this call, with the transform's own `parameters`, where no other function
    would make exactly the same space.
    """
    kinds = {each.kind: each for each in TRANSFORMS}
    if kind not in kinds:
        raise ShapescopeError(f"There is no transform '{kind}'; choose {', '.join(kinds)}.")
    study.check_new_name(name)
    transform = kinds[kind](parents=tuple(as_list(spaces)), **parameters)
    return study.adding(transform.derive(study, name, progress))


def fuse(
    study: Study,
    spaces: Iterable[str] | None = None,
    *,
    name: str = FUSED,
    weights: Mapping[str, float] | None = None,
    rerank: bool = True,
    use_judgements: bool = True,
    queries: str | None = None,
    progress: Progress = SILENT,
) -> Study:
    """Return `study` with a fusion of `spaces` called `name`, in place of any such fusion.

    Members are by default chosen from all extracted and imported spaces, without labels but with
    any judgements if `use_judgements`. `weights` fixes them instead. `rerank` adds diffusion. The
    answers of the set `queries` tune it for outside queries.
    """
    choices = {"weights": weights, "rerank": rerank, "use_judgements": use_judgements}
    return fuse_and_tune(study, spaces, name, queries, progress, **choices).study


def judge(study: Study, first: str, second: str, relation: Relation = "alike") -> Study:
    """Return `study` with the `relation` of the items `first` and `second` recorded.

    That is "alike" or "unlike" or, for duplicates, "copy" or "distinct".
    """
    pair = [study.collection.ids[row] for row in study.collection.rows([first, second])]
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
    """Find the duplicates that were not rejected, and write their groups to any `table` file."""
    found = grouping.duplicate_groups(study.where(where), progress)
    if table:
        check_output(Path(table), study)
        save_table(groups_table(study.collection, found), Path(table))
    return duplicate_list(study.collection, found)


def count_once(study: Study, *, where: str | None = None, progress: Progress = SILENT) -> Study:
    """Return a view of `study` in which items that are the same, or were confirmed, count as one.

    Analyses and exports keep to that view. Saving, building and importing take all items again.
    """
    return grouping.once(study.where(where), progress)


def copies_of_file(study: Study, path: str | Path) -> list[DuplicatePair]:
    """Return the items that the file at `path` is a copy or a revision of, the closest first."""
    matches = copies_of(study, file_query(study.collection, Path(path))) or {}
    return [pair_of(study.collection.ids[row], str(path), each) for row, each in matches.items()]


def bookmark(
    study: Study, example: str | Path | None = None, *, text: str | None = None, part: bool = False
) -> Study:
    """Return `study` with a query at the end of its talk: an `example`, a `text`, or both.

    A file that is a `part` is searched as a piece. The study keeps a file of up to 32 MiB.
    """
    notes: list[str] = []
    asked = named_query(study, example, text=text, part=part).as_bookmark(notes)
    _warn(notes)
    return replace(study, bookmarks=(*study.bookmarks, asked))


def use_vocabulary(study: Study, terms: Iterable[str] | None) -> Study:
    """Return `study` with the `terms` by which a network names regions; None for the usual ones."""
    return replace(study, vocabulary=() if terms is None else checked_vocabulary(as_list(terms)))


def next_question(
    study: Study,
    seed: int = 0,
    *,
    names: Iterable[str] | None = None,
    skip: Iterable[str] = (),
    queries: str | None = None,
    where: str | None = None,
) -> Question:
    """Return the screen of blind judging that best tells the spaces called `names` apart.

    `seed` draws its query, which is none of the ids in `skip`, from the items or the set `queries`.
    """
    view = study.where(where)
    return question_judging.ask(
        view, question_judging.assess_singles(view, names, queries), seed, as_list(skip)
    )


def answer(study: Study, question: Question, alike: Iterable[str] = ()) -> Study:
    """Return `study` with the candidates `alike` to the query of `question`, and the rest unlike.

    For a question, those are its answers. Otherwise, up to 5,000 items, a choice between camps and
    every fifth answer also fit `fused` anew. `fuse` does so at any time.
    """
    study = item_judging.answered(study, question, as_list(alike))
    if question.queries:
        return study
    screens = {each.first for each in study.judgements if each.source == item_judging.SCREEN}
    is_due = question.choices or len(screens) % _SCREENS_A_FIT == 0
    return (
        refit_to_judgements(study)
        if is_due and len(study.collection) <= _QUICK_FIT_ITEMS
        else study
    )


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
    part: bool = False,
    any_scale: bool = False,
    where: str | None = None,
) -> list[tuple[str, float]]:
    """Return the ids and distances of the `top` nearest items in `space`.

    By default that is `fused`, or a single space that clearly beats it by labels or judgements.
    The query is an `example` (an id or a file), a `text` or a `vector`. Among meshes and photos a
    text is words, which may also qualify an example. `good` and `bad` mark results by id.
    `same_size` keeps to meshes of about the example's size. With `part` the results are those of
    `find_piece`, also at `any_scale`, and an exact one has the distance 0. Among meshes with
    `multiview`, the file may be a sketch or a photo.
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
        part=part,
        any_scale=any_scale,
    )
    study = with_spaces(study, space or asked.space or FUSED)
    searched = space_to_search(study, space, asked)
    found = answering.answer(study.where(where), asked, searched, top)
    _warn([*default_notes(study, space, asked, searched), *answer_notes(found)])
    ids = (study.collection.ids[row] for row in found.rows)
    return list(zip(ids, found.distances.tolist()))


def find_piece(
    study: Study,
    file: str | Path,
    *,
    any_scale: bool = False,
    where: str | None = None,
    progress: Progress = SILENT,
) -> list[PieceResult]:
    """Return the meshes that hold the piece of surface in `file`, the exact matches first.

    With `any_scale` it may be larger or smaller there. The index is made on first use.
    """
    asked = named_query(study, file, part=True, any_scale=any_scale)
    found = answering.answer(study.where(where), asked, study.chosen(None)[0], progress=progress)
    _warn(found.notes)
    return piece_list(study.collection, found.places) if found.places else []


def passage(study: Study, item: str, text: str, *, space: str | None = None) -> Passage | None:
    """Return the passage of `item` that answers the question `text` best in `space`.

    It has its `text`, `start`, `end` and any `page`. It is None unless the items are texts.
    """
    asked, study = named_query(study, None, text=text), with_spaces(study, space or FUSED)
    searched = space_to_search(study, space, asked)
    return asked.passage(study, searched, study.collection.row(item))


def explain(
    study: Study,
    example: str | Path | None,
    item: str,
    *,
    text: str | None = None,
    spaces: Iterable[str] | None = None,
    figure: str | Path | None = None,
    progress: Progress = SILENT,
) -> list[Explanation]:
    """Return why a query matches `item` in each of the `spaces`, and draw it to any `figure` file.

    The query is an `example` (an id or a file) or, among texts, a `text`. The space is by default
    that of `query`. An explanation's `query.strongest()` and `item.strongest()` list the regions of
    each, with how far their removal moves the two apart.
    """
    if figure:
        check_output(Path(figure), study, [Path(example)] if example else [])
        figure_kind(Path(figure))
    asked, names = named_query(study, example, text=text), as_list(spaces)
    study = with_spaces(study, names or FUSED, progress)
    chosen = [study.space(name) for name in names] or [space_to_search(study, None, asked)]
    if not (names or can_explain(study, chosen[0])) and FUSED in study.names:
        chosen = [study.space(FUSED)]
    found = explain_in(study, chosen, asked, study.collection.row(item), progress)
    if figure:
        save_match_figure(found, Path(figure))
    return found


def evaluate(
    study: Study,
    space: str | None = None,
    *,
    by_class: bool = False,
    where: str | None = None,
    judged: bool = False,
    queries: str | None = None,
) -> dict[str, float]:
    """Return the measures of `space`, by default `fused`, under the keys of `evaluate --json`.

    Hits follow the labels, the judgements if `judged`, or the answers of the set `queries`.
    `by_class` gives each class one vote. For a set of pieces the default is the piece index.
    """
    asked = None if judged else choose_queries(study.where(where), queries)
    if (
        asked
        and space in (None, PIECE_INDEX)
        and (scored := score_pieces(study.where(where), asked))
    ):
        _warn(scored.notes)
        return scored.means()
    study = with_spaces(study, space or FUSED)
    view, chosen = study.where(where), space_to_search(study, space)
    if asked:
        scored = score_set(view, chosen, asked)
        _warn(scored.notes)
        return scored.means()
    found = score_by_judgements(view, chosen) if judged else score(view, chosen)
    _warn(found.notes)
    return found.means(by_class)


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
    where: str | None = None,
    progress: Progress = SILENT,
) -> list[Path]:
    """Write `space` in the form that the ending of `path` asks for, and return the files written.

    Vectors and recipes are `ready` to index if asked, and by default in Parquet: for the `use`
    "questions", as texts are by default, or "items". The recipe is then written beside the vectors.
    `distances` replaces the vectors. A `.matrix` follows the order of the `.cla` file `labels`,
    a `.cod` map is trained with `settings`, and a `.run` has the results of the set `queries`.
    """
    view = with_spaces(study, space, progress).where(where)
    written = exporting.export(
        view,
        space,
        path,
        ready=ready,
        use=use,
        distances=distances,
        labels=labels,
        queries=queries,
        settings=settings,
        progress=progress,
    )
    _warn(written.notes)
    return written.paths


def write_report(
    study: Study,
    path: str | Path,
    *,
    title: str = "Shapescope report",
    settings: MapSettings | None = None,
    where: str | None = None,
    experiments: Mapping[str, Sweep] | None = None,
    queries: str | None = None,
    progress: Progress = SILENT,
) -> None:
    """Write one offline page with that `title` to `path`, its maps trained with `settings`.

    `experiments` gives, by space, the results of `sweep` to include. `queries` names a query set.
    """
    view = study.where(where)
    page.write_report(
        view,
        path,
        title=title,
        settings=settings,
        experiments=experiments,
        queries=queries,
        progress=progress,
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
    """Draw a figure of that `kind` to `path`, with a panel for each of the spaces called `names`.

    It is `width` inches wide, with so many panels `across`. "results" needs an `example`.
    """
    view = with_spaces(study, names := as_list(names), progress).where(where)
    sheets.write_figure(view, kind, Path(path), names, example, Page(width, across), progress)


def set_apart(study: Study, space: str, items: Iterable[str]) -> dict[str, float]:
    """Return how far each component of `space` sets the `items` apart, from the strongest down."""
    chosen = with_spaces(study, space).space(space)
    found = contrasts(study.collection, chosen, study.collection.rows(items))
    order = np.argsort(-np.abs(found), kind="stable")
    return {chosen.components[place]: float(found[place]) for place in order}
