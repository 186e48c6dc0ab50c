"""How the window heads and writes the columns of scores. Exports keep the terms and the numbers."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ...evaluation.verdict.ranking import Ranking
from ...tables.writing import Table, shown
from ...wording import in_bytes, in_seconds

_HIGHER, _LOWER = "higher is better", "lower is better"
_SHARES = ("NN", "First tier", "Second tier")  # of the measures by labels
per_cent = "{:.0%}".format
_two_places = "{:.2f}".format


class Look(NamedTuple):
    """A column's `title` in plain words, the lines `below` it, and how to `write` a number."""

    title: str
    below: tuple[str, ...] = ()
    write: Callable[[Any], str] = shown


def _in_time(milliseconds: float) -> str:
    return in_seconds(milliseconds / 1000)


def _as_chance(chance: float) -> str:
    """As in the verdict's reason, nothing is stated as certain."""
    return per_cent(min(chance, 0.99))


_LOOKS = {
    "First tier": Look("Right results", ("first tier", _HIGHER)),
    "nDCG@10": Look("Answers on top", ("nDCG@10", _HIGHER)),
    "Judged": Look("Fits your judgements", ("share of the best", _HIGHER)),
    "Forecast": Look("Likely to answer", ("forecast nDCG@10", _HIGHER)),
    "Estimate": Look("Without labels", ("estimated quality", _HIGHER), _two_places),
    "Whitened": Look("Evened out", ("whitened", _HIGHER), per_cent),
    "Re-ranked": Look("Re-ranked too", ("by diffusion", _HIGHER), per_cent),
    "Raw vectors": Look("Unprepared", ("raw vectors", _HIGHER), per_cent),
    "Item ms": Look("Time", ("for an item", _LOWER), _in_time),
    "Query ms": Look("Time", ("for a query", _LOWER), _in_time),
    "Bytes": Look("Storage", ("for an item", _LOWER), in_bytes),
    "MRR": Look("First answer", ("MRR", _HIGHER)),
    "Recall@10": Look("Answers found", ("recall@10", _HIGHER), per_cent),
    "Recall@100": Look("Answers found", ("recall@100", _HIGHER), per_cent),
    "MAP": Look("Precision", ("MAP", _HIGHER)),
    "Against the leader": Look("Behind the best", ("95% interval",)),
    "Chance": Look("May be the best", ("probability", _HIGHER), _as_chance),
    "Interval": Look("Estimate’s range", ("95% interval",)),
    "Structure": Look("Clear groups", ("structure", _HIGHER), _two_places),
    "Breadth": Look("Useful dimensions", ("breadth", _HIGHER)),
    "Consensus": Look("Others agree", ("consensus", _HIGHER), _two_places),
    "Dimensions": Look("Components", ("dimensions",), "{:,}".format),
    "Uniformity": Look("Uneven spacing", ("uniformity score", _LOWER), _two_places),
    "Spread": Look("Its spread", ("over seeds", "lower is surer"), _two_places),
    "Heterogeneity": Look("Distinct planes", ("heterogeneity", _HIGHER), "{:.1f}".format),
    "Quantisation error": Look("Gap to the map", ("quantisation error", _LOWER)),
    "Topographic error": Look("Folds in the map", ("topographic error", _LOWER), per_cent),
}
# What best supports each score that can decide the verdict.
_SECOND_OPINIONS = {
    "First tier": "Estimate",
    "nDCG@10": "Recall@10",
    "Judged": "Chance",
    "Forecast": "Chance",
    "Estimate": "Consensus",
}


def score_looks(ranking: Ranking) -> dict[str, Look]:
    """Return the look of each column of `comparison_table`."""
    return _LOOKS | {ranking.measure: _LOOKS[ranking.measure]._replace(write=ranking.figure)}


def in_per_cent(headers: Iterable[str] = _SHARES) -> dict[str, Look]:
    """Return looks that write those columns in per cent, under their own headers."""
    return {header: Look(header, write=per_cent) for header in headers}


def minor_columns(table: Table, ranking: Ranking) -> list[str]:
    """Return the columns of `comparison_table` that are shown only on request."""
    time = "Query ms" if ranking.asked and "Query ms" in table.headers else "Item ms"
    scores = ranking.measure, "Whitened", "Re-ranked", _SECOND_OPINIONS[ranking.measure]
    main = {"Space", "Verdict", *scores, time, "Bytes", "Uniformity"}
    return [
        header
        for header, cells in zip(table.headers, zip(*table.rows))
        if header not in main or all(cell is None for cell in cells)
    ]
