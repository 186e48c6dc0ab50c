"""The map and the score of a plug-in's new version on a sample, while the whole is computed."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...comparison.comparing import Comparison
from ...comparison.where_it_works import WhereItWorks, where_it_works
from ...evaluation.relevance import choose_basis, choose_queries
from ...evaluation.verdict.rank_spaces import rank
from ...mapping.maps import MapSettings, map_space
from ...model.recipes import one_of_each
from ...model.space import Space
from ...model.study import Study
from ...progress import Progress
from ..charts.chart import Chart
from .score_maps import works_chart


class FirstLook(NamedTuple):
    """The `chart` of the space `name`, and a `headline` with its score."""

    name: str
    chart: Chart
    headline: str


def first_look(
    study: Study,
    new: Space,
    settings: MapSettings,
    basis: tuple[bool, str | None],
    like: WhereItWorks | None,
    progress: Progress,
) -> FirstLook:
    """Score `new`, and the version that it replaces, on the sample of the items that it has.

    The `basis` says whether labels count, and names any query set. Classes get the hues that they
    have in the maps that this one is to be `like`.
    """
    use_labels, queries = basis
    spaces = [new]
    if new.name in study.names:
        spaces.append(replace(study.space(new.name), name=study.free_name(new.name)))
    voters = [each for each in one_of_each(study.originals) if each.name != new.name]
    asked = choose_queries(study, queries, use_labels=use_labels)
    if choose_basis(study, new.rows, use_labels=use_labels, asked=asked) in ("labels", "answers"):
        voters = []
    sample = replace(study, spaces=(*spaces, *voters)).only(new.rows)
    names, rows = [space.name for space in spaces], sample.shared_rows(spaces)
    ranking = rank(sample, names, use_labels=use_labels, queries=queries, progress=progress)
    trained = map_space(new, replace(settings, seeds=1), rows, progress)
    led = replace(ranking, decision=replace(ranking.decision, contenders=(new.name,)))
    works = where_it_works(sample, Comparison(led, {new.name: trained}, {}, {}), progress)
    if like and set(works.names) <= set(like.names):
        turns = np.array([like.turns[like.names.index(name)] for name in works.names])
        works = replace(works, turns=turns, low=like.low, high=like.high)
    now, *before = (ranking.figure(ranking.scores[name][0]) for name in names)
    headline = f"On a sample of {len(rows)} items, {new.name} scores {now}"
    if before:
        headline += f", and its last version {before[0]}"
    return FirstLook(new.name, works_chart(new.name, trained, works, ranking), f"{headline}.")
