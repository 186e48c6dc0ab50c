"""Ranking and scoring spaces."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..algorithms.som.grid import Grid, suggested_grid
from ..comparison import comparing
from ..comparison.comparing import Comparison
from ..comparison.head_to_head import HeadToHead, head_to_head
from ..errors import ItemError, ShapescopeError
from ..evaluation.answer_measures import score_pieces, score_set
from ..evaluation.class_measures import Evaluation
from ..evaluation.matrices import score_matrix
from ..evaluation.relevance import choose_queries
from ..evaluation.scoring import score, score_by_judgements
from ..evaluation.verdict.default_space import space_to_search
from ..evaluation.verdict.ranking import Ranking
from ..mapping.components import contrasts
from ..mapping.maps import MapSettings
from ..model.queries.answer import PIECE_INDEX
from ..model.queries.query_set import QuerySet
from ..model.study import FUSED, Study
from ..present import json_records
from ..present.charts.pair_charts import leads_table
from ..present.charts.robustness_charts import robustness_chart
from ..present.notebook import ShownComparison
from ..present.tables import robustness_tables
from ..present.tables.answer_tables import answers_record, answers_table
from ..present.tables.robustness_tables import export_changed
from ..present.tables.summaries import cells_table, comparison_table, measures_table
from ..progress import SILENT, Progress
from ..robustness.measuring import Robustness, robustness
from ..search.encoding import can_encode, out_of_reach
from ..storage.outputs import check_output
from ..tables.writing import as_lines, save_table
from ..transforms.fuse.fusing import with_spaces
from ..wording import as_list
from .listings import Listing, listing_of
from .notes import issue_notes

__all__ = [
    "Grid",
    "MapSettings",
    "Ranking",
    "Robustness",
    "compare",
    "evaluate",
    "evaluate_matrix",
    "evaluate_spaces",
    "export_cells",
    "export_changed",
    "head_to_head",
    "robustness",
    "set_apart",
    "suggested_grid",
]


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
    """Rank the spaces of `study`, and train a map of each.

    - `study` may also be a dict of matrices by name, whose rows are the same items. `labels` then
      gives a class for each row, if you have any.
    - `names` chooses the spaces. By default all are compared.
    - `settings` says how the maps are trained.
    - `use_labels` lets labels and given answers decide. Otherwise judgements or the estimate do.
    - `queries` names the query set to rank for, or is "none" to rank for finding like items. By
      default it is the latest set of at least ten queries, unless labels decide.
    - `steps` also scores each space by the labels once it is whitened and re-ranked, as `fused`
      would take it.
    """
    if not isinstance(study, Study):
        from .building import from_arrays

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


def evaluate(
    study: Study,
    space: str | None = None,
    *,
    by_class: bool = False,
    where: str | None = None,
    judged: bool = False,
    queries: str | None = None,
) -> dict[str, float]:
    """Return the retrieval measures of one space, under the keys of `evaluate --json`.

    - `space` is by default the one that a query would search. For a set of pieces, the default is
      the piece index.
    - `queries` names a query set whose answers are the hits. With "none", the labels give the hits.
    - `judged` takes the judgements as the hits instead.
    - `by_class` averages over the classes, and not over the queries.
    """
    asked = None if judged else choose_queries(study.where(where), queries)
    if (
        asked
        and space in (None, PIECE_INDEX)
        and (scored := score_pieces(study.where(where), asked))
    ):
        issue_notes(scored.notes)
        return scored.means()
    study = with_spaces(study, space or FUSED)
    view, chosen = study.where(where), space_to_search(study, space)
    if asked:
        scored = score_set(view, chosen, asked)
        issue_notes(scored.notes)
        return scored.means()
    found = score_by_judgements(view, chosen) if judged else score(view, chosen)
    issue_notes(found.notes)
    return found.means(by_class)


def set_apart(study: Study, space: str, items: Iterable[str]) -> dict[str, float]:
    """Return how far each component of `space` sets the `items` apart, from the strongest down."""
    chosen = with_spaces(study, space).space(space)
    found = contrasts(study.collection, chosen, study.collection.rows(items))
    order = np.argsort(-np.abs(found), kind="stable")
    return {chosen.components[place]: float(found[place]) for place in order}


def evaluate_spaces(
    study: Study,
    names: Iterable[str] | None = None,
    *,
    by_class: bool = False,
    queries: str | None = None,
    items: int | None = None,
    progress: Progress = SILENT,
) -> Listing:
    """Return the measures of the spaces called `names`, or of all, as `evaluate` lists them.

    The hits are the answers of the query set called `queries`, or else follow the labels. With
    labels, `items` limits how many items serve as queries, and `by_class` averages over the
    classes.
    """
    if query_set := choose_queries(study, "none" if items else queries):
        return _answers_listing(study, as_list(names), query_set, progress)
    evaluations = {
        space.name: score(study, space, queries=items, progress=part)
        for space, part in progress.split(study.chosen(names), "Scoring spaces")
    }
    return replace(_measures_listing(evaluations, by_class), study=study)


def evaluate_matrix(
    matrix: str | Path,
    labels: str | Path | None = None,
    *,
    by_class: bool = False,
    progress: Progress = SILENT,
) -> Listing:
    """Return the measures of a `matrix` file in the format of the Princeton Shape Benchmark.

    `labels` is its .cla file, by default the one beside it. `by_class` averages over the classes.
    """
    matrix = Path(matrix)
    labels = Path(labels or matrix.with_suffix(".cla"))
    evaluations = {matrix.stem: score_matrix(matrix, labels, progress)}
    return replace(_measures_listing(evaluations, by_class), inputs=[matrix, labels])


def export_cells(study: Study, comparison: Comparison, path: str | Path) -> None:
    """Write each item's cell on every map of a `comparison` to `path` (.csv or .tex)."""
    check_output(Path(path), study)
    save_table(cells_table(study.collection, comparison.maps), Path(path))


def _measures_listing(evaluations: Mapping[str, Evaluation], by_class: bool) -> Listing:
    table = measures_table(evaluations, by_class)
    entries = [
        {"name": name, **each.means(by_class), "queries": len(each.queries)}
        for name, each in evaluations.items()
    ]
    notes = [note for each in evaluations.values() for note in each.notes]
    return Listing(table, {"spaces": entries}, as_lines(table), notes[:1])


def _answers_listing(
    study: Study, names: list[str], query_set: QuerySet, progress: Progress
) -> Listing:
    chosen, notes = study.chosen(names), []
    spaces = [space for space in chosen if names or can_encode(study, space, query_set)] or chosen
    found = {
        space.name: score_set(study, space, query_set, None, part)
        for space, part in progress.split(spaces, "Scoring spaces")
    }
    try:
        if not names and (pieces := score_pieces(study, query_set, None, progress)):
            found[PIECE_INDEX] = pieces
    except ItemError as error:
        notes.append(str(error))
    notes += dict.fromkeys(note for each in found.values() for note in each.notes)
    notes += [out_of_reach(study, space, query_set) for space in chosen if space not in spaces]
    table = answers_table(found)
    return Listing(table, answers_record(found), as_lines(table), notes, study=study)


@listing_of.register
def _comparison_listing(comparison: Comparison, study: Study, top: int) -> Listing:
    table, ranking = comparison_table(comparison), comparison.ranking
    hidden = ["Interval", "Spread", "Heterogeneity", "Quantisation error", "Topographic error"]
    if ranking.asked:
        hidden += ["Estimate", "Structure", "Breadth", "Consensus"]
    lines = [*as_lines(table, hidden), ranking.verdict]
    return Listing(table, json_records.comparison_record(comparison), lines, comparison.notes)


@listing_of.register
def _head_to_head_listing(pair: HeadToHead, study: Study, top: int) -> Listing:
    table, record = leads_table(pair), json_records.head_to_head_record(study.collection, pair, top)
    disputed = ", ".join(record["disputed"])
    if pair.asked:
        disputed = "; ".join(map(pair.asked.title, record["disputed"]))
    lines = as_lines(table) if pair.overall else []
    return Listing(table, record, [*lines, pair.summary, f"Most disputed: {disputed}."])


@listing_of.register
def _robustness_listing(found: Robustness, study: Study, top: int) -> Listing:
    table = robustness_tables.robustness_table(found)
    tried = "; ".join(change.words(change.usual) for change in found.changes)
    lines = [
        *as_lines(table),
        robustness_tables.robustness_verdict(study, found),
        f"Tried: {tried}.",
    ]
    record = robustness_tables.robustness_record(study, found)
    return Listing(table, record, lines, found.notes, [robustness_chart(found)])
