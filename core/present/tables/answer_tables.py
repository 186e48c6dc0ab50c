"""The scores of a query set as a table and as JSON."""

from collections.abc import Mapping
from typing import Any

from ...evaluation.answer_measures import MEASURES, SetEvaluation
from ...evaluation.intervals import with_interval
from ...tables.writing import Table

_NAMES = ("nDCG@10", "MRR", "Recall@10", "Recall@100", "MAP")


def _leader(evaluations: Mapping[str, SetEvaluation]) -> str:
    return max(evaluations, key=lambda name: evaluations[name].ndcg.mean())


def answers_record(evaluations: Mapping[str, SetEvaluation]) -> dict[str, Any]:
    """Each mean with its 95% interval, and that of its paired difference from the leader's."""
    leader, entries = _leader(evaluations), []
    for name, found in evaluations.items():
        differences = (found.values - evaluations[leader].values).T
        entry = {"name": name, **found.means(), "queries": len(found.queries)}
        for key, columns in (("intervals", found.values.T), ("against_leader", differences)):
            entry[key] = {
                each: with_interval(values)[1:] for each, values in zip(MEASURES, columns)
            }
        entries.append(entry)
    return {"spaces": entries, "leader": leader}


def answers_table(evaluations: Mapping[str, SetEvaluation]) -> Table:
    rows, record = [], answers_record(evaluations)
    for entry in sorted(record["spaces"], key=lambda each: -each["ndcg10"]):
        behind = "{:+.3f} to {:+.3f}".format(*entry["against_leader"]["ndcg10"])
        means = [entry[each] for each in MEASURES]
        rows.append([entry["name"], *means, "" if entry["name"] == record["leader"] else behind])
    return Table("Measures", ["Space", *_NAMES, "Against the leader"], rows)
