"""Results as JSON values. Scripts rely on these keys, so none is made from a table's header."""

from itertools import pairwise
from typing import Any

from ..comparison.comparing import Comparison
from ..comparison.head_to_head import HeadToHead, Lead
from ..media.copies import Match
from ..model.collection import Collection
from ..model.queries.answer import Answer
from ..search.pieces.results import piece_list
from ..transforms.learn.sweeping import Sweep
from ..transforms.learn.transform import REDUCTION_TITLES
from .tables.duplicate_tables import pair_of


def comparison_record(comparison: Comparison) -> dict[str, Any]:
    ranking = comparison.ranking
    against_next = {
        name: "clear" if ranking.clearly_above(name, below) else "too close to call"
        for name, below in pairwise(ranking.estimates)
    }
    spaces = []
    for name, estimate in ranking.estimates.items():
        trained, cost, raw = comparison.maps[name], comparison.costs[name], comparison.raw.get(name)
        steps = comparison.steps.get(name)
        spaces.append(
            {
                "name": name,
                "dimensions": trained.som.prototypes.shape[1],
                "first_tier": ranking.first_tiers.get(name),
                "ndcg10": ranking.answered[name].means()["ndcg10"]
                if name in ranking.answered
                else None,
                "whitened": steps and float(steps.whitened.mean()),
                "reranked": steps and float(steps.reranked.mean()),
                "raw_score": raw and raw.mean,
                "raw_metric": raw and raw.metric,
                "item_seconds": cost.item,
                "query_seconds": cost.query,
                "bytes": cost.bytes,
                "judged": ranking.judged and ranking.judged.shares.get(name),
                "chance": ranking.judged and ranking.judged.chances.get(name),
                "estimate": estimate.value,
                "interval": estimate.interval,
                "against_next": against_next.get(name, ""),
                "structure": estimate.structure,
                "breadth": estimate.breadth,
                "consensus": estimate.consensus,
                "cohesion": estimate.cohesion,
                "uniformity": float(trained.uniformities.mean()),
                "spread": float(trained.uniformities.std()),
                "heterogeneity": trained.heterogeneity,
                "quantisation_error": trained.som.quantisation_error,
                "topographic_error": trained.som.topographic_error,
            }
        )
    return {
        "best": ranking.best,
        "sure": ranking.sure,
        "basis": ranking.basis,
        "queries": ranking.asked and ranking.asked.name,
        "invitation": ranking.invitation,
        "contenders": ranking.contenders,
        "camps": ranking.camps,
        "judgements": ranking.judged.count if ranking.judged else 0,
        "outcome": ranking.judged and ranking.judged.outcome,
        "shuffled": ranking.shuffled,
        "verdict": ranking.verdict,
        "advice": ranking.decision.advice,
        "credit": ranking.credit,
        "beats_fused": ranking.rival and ranking.rival.name,
        "reason": ranking.reason,
        "spaces": spaces,
        **({"piece_index": comparison.pieces.means()} if comparison.pieces else {}),
        "agreement": ranking.agreement.tolist(),
        "notes": comparison.notes,
    }


def head_to_head_record(collection: Collection, found: HeadToHead, top: int) -> dict[str, Any]:
    def entry(lead: Lead) -> dict[str, Any]:
        return {
            "group": lead.group,
            "queries": lead.queries,
            "ndcg10" if found.asked else "first_tiers": [lead.first, lead.second],
            "interval": [lead.low, lead.high],
            "winner": found.winner(lead) or None,
        }

    names = found.asked.ids if found.asked else collection.ids
    wins = {
        space.name: [lead.group for lead in leads if found.winner(lead) == space.name]
        for space, leads in ((found.first, found.leads), (found.second, found.leads[::-1]))
    }
    return {
        "wins": wins,
        "spaces": [found.first.name, found.second.name],
        "agreement": found.agreement,
        "disputed": [names[row] for row in found.disputed[:top]],
        "overall": found.overall and entry(found.overall),
        "groups": list(map(entry, found.leads)),
    }


def answer_record(answer: Answer) -> dict[str, Any]:
    collection, entries = answer.study.collection, []
    for row, distance in zip(answer.rows.tolist(), answer.distances.tolist()):
        entry = {
            "id": collection.ids[row],
            "distance": distance,
            "label": collection.label(row) or None,
            "columns": {column.name: column.value(row) for column in collection.metadata},
        }
        if passage := answer.passages.get(row):
            entry |= {"passage": passage.text, "page": passage.page}
        entries.append(entry)
    if not answer.places:
        return {"space": answer.name, "results": entries}
    details = piece_list(collection, answer.places)
    entries = [entry | each._asdict() for entry, each in zip(entries, details)]
    return {"space": answer.name, "results": entries, "summary": answer.places.summary}


def copies_record(collection: Collection, matches: dict[int, Match] | None) -> dict[str, Any]:
    """For a query by an outside item, the stored ones that it is a copy of."""
    pairs = [pair_of(collection.ids[row], "query", each) for row, each in (matches or {}).items()]
    return {} if matches is None else {"duplicates": [pair._asdict() for pair in pairs]}


def sweep_record(sweep: Sweep) -> dict[str, Any]:
    runs = [
        {
            "reduction": name,
            "samples": size,
            "map" if sweep.labelled else "agreement": float(sweep.quality[method, place].mean()),
            "spread": float(sweep.quality[method, place].std()),
            "reduction_seconds": float(sweep.reduction_seconds[method, place].mean()),
            "total_seconds": float(sweep.total_seconds[method, place].mean()),
        }
        for method, name in enumerate(REDUCTION_TITLES.values())
        for place, size in enumerate(sweep.sizes)
    ]
    return {"runs": runs, "baselines": sweep.baselines}
