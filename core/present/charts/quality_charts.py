"""Where one space retrieves well or badly, as tables and charts."""

from typing import NamedTuple

import numpy as np

from ...arrays import IntArray
from ...evaluation.scoring import quick_score, score, tiers
from ...model.collection import UNLABELLED
from ...model.space import Space
from ...model.study import Study
from ...progress import Progress
from ...tables.writing import Table
from ..tables.summaries import classes_table, queries_table
from .chart import Chart
from .retrieval_charts import precision_recall_chart, tier_chart


class Finding(NamedTuple):
    """A table or a chart, the item behind each of its rows, and any sample's size."""

    shown: Table | Chart
    items: IntArray
    sample: int | None


def by_class(study: Study, space: Space, progress: Progress) -> Finding:
    collection = study.collection
    found = score(study, space, progress=progress)
    first = np.unique(found.classes, return_index=True)[1]
    sample = len(found.queries) if found.sampled else None
    return Finding(classes_table(collection, found), found.queries[first], sample)


def worst_queries(study: Study, space: Space, progress: Progress) -> Finding:
    collection = study.collection
    found = score(study, space, progress=progress)
    worst = np.argsort(found.values[:, -1], kind="stable")[:100]
    sample = len(found.queries) if found.sampled else None
    return Finding(queries_table(collection, found, worst), found.queries[worst], sample)


def tier_image(study: Study, space: Space, progress: Progress) -> Finding:
    collection = study.collection
    image, rows = tiers(collection, space)
    labelled = (collection.classes[collection.kept(space.rows)] != UNLABELLED).sum()
    chart = tier_chart(space.name, image, [collection.label(row) for row in rows])
    return Finding(chart, rows, len(rows) if len(rows) < labelled else None)


def curves(study: Study, space: Space, progress: Progress) -> Finding:
    """The space's mean curve, beside those of the three best others."""
    usable = [each for each in study.spaces if study.collection.can_score(each.rows)]
    found = {
        each.name: quick_score(study, each, progress=part) for each, part in progress.split(usable)
    }
    names = sorted(found, key=lambda name: (name != space.name, -found[name].means()["map"]))
    drawn = {name: found[name].precisions.mean(axis=0) for name in names[:4]}
    own = found[space.name]
    sample = len(own.queries) if own.sampled else None
    return Finding(precision_recall_chart("Precision and recall", drawn), own.queries[:0], sample)


FINDINGS = {
    "Precision and recall": (curves, "and the best other spaces. A higher curve is better."),
    "Measures by class": (by_class, "for each class. Click one to query by a member."),
    "Tier image": (tier_image, "retrieves full blocks well. Click a row to query by it."),
    "Worst queries": (worst_queries, "does worst on these queries. Click one to see why."),
}
