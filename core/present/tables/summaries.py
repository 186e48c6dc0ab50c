"""The tables that the commands, the window and the report all show."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...arrays import IntArray
from ...build.items.linking import link_notes
from ...comparison.comparing import Comparison
from ...evaluation.class_measures import Evaluation
from ...mapping.maps import SpaceMap
from ...media.mesh.pieces.matches import PieceMatches
from ...model.collection import Collection
from ...model.queries.answer import PIECE_INDEX, Answer, Passage
from ...model.study import Study
from ...search.word_search import find_text_encoder, what_a_network_adds
from ...tables.table import FeatureTable
from ...tables.writing import Table
from ...transforms.learn.sweeping import Sweep
from ...transforms.learn.transform import REDUCTION_TITLES
from ..glossary import MEASURE_NAMES
from ..scenes.previews import passage_words
from .answer_tables import answers_table

_HIGHER = (
    "nDCG@10",
    "Forecast",
    "First tier",
    "Whitened",
    "Re-ranked",
    "Raw vectors",
    "Judged",
    "Chance",
    "Estimate",
    "Structure",
    "Breadth",
    "Consensus",
)
_BETTER = dict.fromkeys((*_HIGHER, "Heterogeneity"), max) | {"Uniformity": min}


def spaces_table(study: Study) -> Table:
    rows: list[list[str | int]] = [
        [
            s.name,
            len(s.rows),
            s.dimensions,
            s.bytes_an_item,
            "fused" if s.fusion else s.metric.name,
            s.metric.scaling,
            f"{s.recipe.kind} {', '.join(s.parents)}",
        ]
        for s in study.spaces
    ]
    return Table(
        "Spaces", ["Space", "Items", "Dimensions", "Bytes", "Metric", "Scaling", "Made by"], rows
    )


def items_table(collection: Collection, rows: IntArray) -> Table:
    columns = collection.metadata
    cells = [
        [
            collection.ids[row],
            *(c.text(row) if c.kind in ("text", "flag") else c.value(row) for c in columns),
        ]
        for row in rows.tolist()
    ]
    return Table("Items", ["id", *(column.name for column in columns)], cells)


def comparison_table(comparison: Comparison, *, all_measures: bool = False) -> Table:
    """With `all_measures`, it also has the other measures by a query set's answers."""
    ranking, rows = comparison.ranking, []
    unused = _unused_columns(comparison)
    answered = ranking.answered | ({PIECE_INDEX: comparison.pieces} if comparison.pieces else {})
    measures = answers_table(answered) if all_measures and answered else None
    for name, estimate in ranking.estimates.items():
        trained, cost = comparison.maps[name], comparison.costs[name]
        steps = comparison.steps.get(name)
        row = {
            "Space": name,
            "Verdict": "combined" if name in ranking.fusions else ranking.standing(name),
            ranking.measure: ranking.scores.get(name, [None])[0],
            "Whitened": float(steps.whitened.mean()) if steps else None,
            "Re-ranked": float(steps.reranked.mean()) if steps else None,
            "Raw vectors": comparison.raw[name].mean if name in comparison.raw else None,
            "Item ms": _milliseconds(cost.item),
            "Query ms": _milliseconds(cost.query),
            "Bytes": cost.bytes,
            **(_other_measures(measures, name) if measures else {}),
            "Chance": ranking.judged and ranking.judged.stated_chances.get(name),
            "Estimate": estimate.value,
            "Interval": "{:.3f}–{:.3f}".format(*estimate.interval),
            "Structure": estimate.structure,
            "Breadth": None if estimate.breadth is None else round(estimate.breadth),
            "Consensus": estimate.consensus,
            "Dimensions": trained.som.prototypes.shape[1],
            "Uniformity": float(trained.uniformities.mean()),
            "Spread": float(trained.uniformities.std()),
            "Heterogeneity": trained.heterogeneity,
            "Quantisation error": trained.som.quantisation_error,
            "Topographic error": trained.som.topographic_error,
        }
        rows.append({header: cell for header, cell in row.items() if header not in unused})
    if comparison.pieces:
        known = {"Space": PIECE_INDEX, "Verdict": "by alignment"}
        scores = {ranking.measure: comparison.pieces.means()["ndcg10"]}
        others = _other_measures(measures, PIECE_INDEX) if measures else {}
        rows.append({**dict.fromkeys(rows[0]), **known, **scores, **others})
    table = Table("Scores", list(rows[0]), [list(row.values()) for row in rows])
    singles = [
        line for line, name in enumerate(ranking.estimates) if ranking.standing(name) != "left out"
    ]
    return _with_best(table, singles)


def _other_measures(measures: Table, name: str) -> dict[str, str | int | float | None]:
    """A space's cells after its name and its nDCG@10; empty ones if the queries miss it."""
    missed = [None] * len(measures.headers)
    row = next((row for row in measures.rows if row[0] == name), missed)
    return dict(zip(measures.headers[2:], row[2:]))


def _unused_columns(comparison: Comparison) -> set[str]:
    costs = comparison.costs.values()
    used = {
        "Whitened": len(comparison.steps) > 1,
        "Re-ranked": len(comparison.steps) > 1,
        "Raw vectors": comparison.raw,
        "Item ms": any(cost.item is not None for cost in costs),
        "Query ms": any(cost.query != cost.item for cost in costs),
        "Chance": comparison.ranking.judged,
    }
    return {header for header, is_used in used.items() if not is_used}


def _milliseconds(seconds: float | None) -> float | None:
    """To two digits, as timing is no more exact."""
    return None if seconds is None else float(f"{1000 * seconds:.2g}")


def _with_best(table: Table, among: Sequence[int]) -> Table:
    """With each score's best value `among` those rows marked, if they differ."""
    best = set()
    for place, header in enumerate(table.headers):
        cells = ((line, table.rows[line][place]) for line in among)
        values = {line: cell for line, cell in cells if isinstance(cell, int | float)}
        if header in _BETTER and len(set(values.values())) > 1:
            top = _BETTER[header](values.values())
            best |= {(line, place) for line, value in values.items() if value == top}
    return replace(table, best=frozenset(best))


def cells_table(collection: Collection, maps: Mapping[str, SpaceMap]) -> Table:
    """Each item's column and row on every map, counted from 0 at the top left."""
    rows = next(iter(maps.values())).rows
    places = np.hstack(
        [np.stack(np.divmod(m.som.cells, m.som.grid.columns)[::-1], axis=1) for m in maps.values()]
    )
    headers = [f"{name} {axis}" for name in maps for axis in ("column", "row")]
    return Table(
        "Cells",
        ["id", *headers],
        [[collection.ids[row], *place] for row, place in zip(rows, places.tolist())],
    )


def measures_table(evaluations: Mapping[str, Evaluation], by_class: bool = False) -> Table:
    rows: list[list[str | float]] = [
        [name, *e.means(by_class).values()] for name, e in evaluations.items()
    ]
    return Table("Measures", ["Space", *MEASURE_NAMES], rows)


def classes_table(collection: Collection, evaluation: Evaluation) -> Table:
    rows = [
        [collection.class_names[kind], int(count), *values.tolist()]
        for kind, count, values in zip(*evaluation.class_means())
    ]
    return Table("Classes", ["Class", "Queries", *MEASURE_NAMES], rows)


def results_table(
    answers: Sequence[Answer], passages: Mapping[int, Passage] | None = None
) -> Table:
    collection = answers[0].study.collection
    rows: list[list[str | float]] = [
        [found.name, rank, collection.ids[row], collection.label(row), distance]
        for found in answers
        for rank, (row, distance) in enumerate(
            zip(found.rows.tolist(), found.distances.tolist()), 1
        )
    ]
    headers = ["Space", "Rank", "Id", "Class", "Distance"]
    found_rows = (row for found in answers for row in found.rows.tolist())
    if passages:
        for cells, row in zip(rows, found_rows):
            passage = passages.get(row) or answers[0].passage(row)  # a short text is its own
            cells.append(passage_words(passage, 80) if passage else "")
        headers.append("Passage")
    elif collection.table and (texts := collection.content_column) and texts.kind == "text":
        rows = [
            [*cells, " ".join(texts.text(row).split())[:80]] for cells, row in zip(rows, found_rows)
        ]
        headers.append("Text")
    return Table("Results", headers, rows)


def piece_table(collection: Collection, found: PieceMatches, top: int) -> Table:
    rows: list[list[str | float]] = [
        [
            rank,
            collection.ids[match.row],
            "exact" if match.is_exact else "similar",
            match.fit,
            len(match.places),
            match.scale,
        ]
        for rank, match in enumerate(found.matches[:top], 1)
    ]
    return Table("Results", ["Rank", "Id", "Match", "Fit", "Occurrences", "Scale"], rows)


def sweep_table(sweep: Sweep) -> Table:
    rows: list[list[str | float]] = []
    for method, name in enumerate(REDUCTION_TITLES.values()):
        for place, size in enumerate(sweep.sizes):
            quality, reduction, total = (
                a[method, place]
                for a in (sweep.quality, sweep.reduction_seconds, sweep.total_seconds)
            )
            rows.append(
                [
                    name,
                    size,
                    *map(float, (quality.mean(), quality.std(), reduction.mean(), total.mean())),
                ]
            )
    measure = "MAP" if sweep.labelled else "Neighbours kept"
    return Table("Sweep", ["Reduction", "L", measure, "±", "Reduction (s)", "Total (s)"], rows)


def queries_table(collection: Collection, evaluation: Evaluation, places: IntArray) -> Table:
    """The measures of the evaluation's queries at `places`."""
    items = evaluation.queries[places]
    rows = [
        [collection.name(item), collection.label(item), *values]
        for item, values in zip(items, evaluation.values[places].tolist())
    ]
    return Table("Worst queries", ["Query", "Class", *MEASURE_NAMES], rows)


def columns_table(collection: Collection) -> Table:
    rows: list[list[str | int]] = []
    for column in collection.columns:
        use = "label set" if column.name in collection.label_sets else ""
        count = int(np.count_nonzero(column.present))
        rows.append(
            [column.name, column.kind, count, "labels" if column.name == collection.labels else use]
        )
    return Table("Columns", ["Column", "Type", "Items", "Use"], rows)


def preview_table(table: FeatureTable, most: int = 30) -> Table:
    """The first rows as they were understood, with the first features and the last."""
    rows, width = range(min(most, len(table.vectors))), len(table.components)
    cells = {"Id": table.ids[:most]} if table.ids else {}
    for column in table.metadata[:most]:
        heading = f"{column.name} ({table.roles.get(column.name, 'preview')})"
        cells[heading] = [
            ("a sound" if column.medium.display.plays else "a picture")
            if column.kind == "image"
            else column.text(row)
            for row in rows
        ]
    for place in sorted({*range(min(most, width)), *range(width)[-1:]}):
        cells[f"{table.components[place]} "] = [
            f"{value:g}" for value in table.vectors[:most, place]
        ]
    return Table(table.path.name, [name.strip() for name in cells], list(zip(*cells.values())))


def answer_notes(answer: Answer) -> list[str]:
    """Warnings that words were only looked for in names, or that the results' files changed."""
    study, query, collection = answer.study, answer.query, answer.study.collection
    notes = list(answer.notes)
    if answer.places:
        return notes
    has_words = (query.words or query.text) and not collection.takes_texts
    if has_words and not find_text_encoder(study):
        notes.append(what_a_network_adds(study))
    if not len(answer.rows):
        notes.append("Nothing matches the query in this space.")
    rows = answer.rows[:100].tolist()
    if (own := query.row(collection)) is not None:
        rows.append(own)
    return notes + link_notes(collection, rows)
