"""The data that the page's script shows: items, results, and where the items lie on the maps."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...arrays import IntArray, sample_rows
from ...comparison.comparing import Comparison
from ...comparison.where_it_works import WhereItWorks
from ...mapping.maps import SpaceMap
from ...model.study import Study
from ...parallel import spread
from ...progress import Progress
from ...search.queries.item import ItemQuery
from ...wording import counted
from ..scenes.previews import display_of
from .cards import Card, query_card
from .contents import ITEM_PIXELS, MESH_PIXELS, MOST_QUESTIONS, most_items, searchable_rows
from .examples import Example, Examples
from .results import Held, across_the_map, all_results, within

_MOST_POINTS = 10_000  # on the maps; more would hardly change the dots
# Each space more costs a sample some of its queries, and questions the time to find passages.
_SAMPLED_SPACES = 5


@dataclass(frozen=True)
class Items:
    """What is `held`, with a card for each row; the `questions`; and a `note` if it is a sample."""

    held: Held = field(default_factory=lambda: Held([], [], {}))
    cards: Sequence[Card] = ()
    questions: Sequence[Example] = ()
    note: str = ""


def held_items(
    study: Study,
    comparison: Comparison,
    shown: Sequence[Example],
    *,
    has_media: bool,
    progress: Progress,
) -> Items:
    """Return all items, or a sample that starts with those `shown` elsewhere on the page."""
    collection, ranking = study.collection, comparison.ranking
    rows, most = searchable_rows(study), most_items(collection)
    names = [*ranking.contrasting(3), *list(ranking.fusions)[:1], *comparison.maps]
    few = [study.space(name) for name in dict.fromkeys(names)][:_SAMPLED_SPACES]
    leading = comparison.maps[ranking.best]
    questions, note = [], ""
    if ranking.asked:
        asking = Examples(study, ranking.asked)
        places = asking.typical(leading.rows, MOST_QUESTIONS)
        questions = asking.search(places, few, progress.part(0, 0.1, "Answering questions"))
    searching = progress.part(0.1, 0.2, "Finding each item's results")
    if len(rows) <= most:
        held = all_results(study, study.chosen(comparison.maps), rows, searching)
    else:
        asked = [each.query.row for each in shown if each.query.row is not None]
        wanted = np.array(list(dict.fromkeys([*asked, *across_the_map(leading).tolist()])))
        strips = (strip for each in (*questions, *shown) for strip in each.results)
        results = [card.row for strip in strips for card in strip.cards if card.row is not None]
        held = within(all_results(study, few, wanted, searching), most, results)
        note = (
            f"This page holds a sample: {len(held.queries):,} of the {len(rows):,} items, and "
            f"the items that they find among all, in {counted(len(few), 'space')}."
        )

    can_turn = has_media and display_of(collection).form == "surface"
    pixels = MESH_PIXELS if can_turn else ITEM_PIXELS

    def card(row: int) -> Card:
        return query_card(study, ItemQuery(collection.ids[row]), pixels, has_media=has_media)

    cards = spread(card, held.rows, progress.part(0.2, 1, "Drawing the items"))
    return Items(held, cards, questions, note)


def _record(card: Card) -> dict[str, Any]:
    return {name: value for name, value in vars(replace(card, row=None)).items() if value}


def _cells(trained: SpaceMap, rows: IntArray) -> list[int]:
    """Return each row's cell, or -1 if it is not on the map."""
    cells, is_mapped = np.full(len(rows), -1), np.isin(rows, trained.rows)
    cells[is_mapped] = trained.cells_of(rows[is_mapped])
    return cells.tolist()


def _cell_words(comparison: Comparison, works: WhereItWorks, name: str) -> list[str]:
    ranking, trained = comparison.ranking, comparison.maps[name]
    words = [counted(count, "item") for count in trained.som.hits.tolist()]
    if name in works.scores.values:
        for cell, (count, mean, group) in enumerate(zip(*works.cells(trained, name))):
            if group >= 0:
                words[cell] += f", most often {works.names[group]}"
            if count:
                words[cell] += f"\n{ranking.measure} here: {ranking.figure(mean)}"
    return words


def page_data(comparison: Comparison, works: WhereItWorks | None, items: Items) -> dict[str, Any]:
    """Return the script's data. An item is known by its place among those that are held.

    Those come first among the points on the maps, and the other points have no name. Without
    `works`, the page has no maps.
    """
    held, leading = items.held, comparison.maps[comparison.ranking.best]
    numbers = {row: number for number, row in enumerate(held.rows)}
    others = np.setdiff1d(leading.rows[sample_rows(len(leading.rows), _MOST_POINTS)], held.rows)
    points = np.concatenate([np.array(held.rows, np.int64), others])
    spaces = []
    gradings: dict[tuple[str, str], int] = {}  # few differ, so each is stored once
    for name, trained in comparison.maps.items():
        space: dict[str, Any] = {"name": name}
        space["results"] = {
            numbers[query]: [
                gradings.setdefault((found.grades, found.tally), len(gradings)),
                *(numbers[row] for row in found.rows),
            ]
            for query, found in held.results.get(name, {}).items()
        }
        if works:
            space |= {
                "cells": _cells(trained, points),
                "words": _cell_words(comparison, works, name),
            }
        spaces.append(space)
    queries = sorted(numbers[row] for row in held.queries)
    typical = works and works.typical_row(comparison.ranking.contrasting(3))
    return {
        "items": [_record(card) for card in items.cards],
        "queries": queries,
        "first": numbers[typical] if typical in held.queries else next(iter(queries), None),
        "spaces": spaces,
        "gradings": list(gradings),
        "positions": leading.som.grid.positions.astype(float).round(3).tolist(),
    }
