"""Whether removing the fifth that an explanation marks parts a pair more than a random fifth does.

A pair is a query and one of its first five results in that space. Each fifth is removed as a whole
and described afresh. The random one is made of the same regions, and is never the smaller.
"""

import time
from collections.abc import Iterator, Sequence

import numpy as np

from shapescope.core import api
from shapescope.core.explanation.explaining import Occlusion, Side, explain_match
from shapescope.core.model.queries.query import Query
from shapescope.core.search.answering import answer
from shapescope.core.search.queries.item import ItemQuery

from ..harness import Bench, table
from ..media import media
from . import questions

PAIRS, NETWORK_PAIRS, FIRST_RESULTS = 20, 8, 5
HEADERS = ("Data", "Pairs", "Marked wins", "In the query", "In the result", "In both at once")
HEADERS += ("Worst space", "Seconds a pair")


def first_regions(order: np.ndarray, shares: np.ndarray, share: float) -> np.ndarray:
    """A mask of the fewest regions from the start of `order` that make up that `share`."""
    count = np.cumsum(shares[order]).searchsorted(share - 1e-9) + 1
    return np.isin(np.arange(len(order)), order[:count])


def fifths(side: Side, rng: np.random.Generator) -> np.ndarray:
    """The marked fifth, and a random one. A mesh's patches are equal only to a thousandth."""
    shares = side.regions.shares
    marked = first_regions(np.argsort(-side.effects, kind="stable"), shares, 0.198)
    random = first_regions(rng.permutation(len(shares)), shares, shares[marked].sum() - 0.002)
    return np.array([marked, random])


def trials(study: api.Study, name: str, queries: Sequence[Query]) -> Iterator[list[float]]:
    """For each pair, whether the marked fifth wins: by the mean of the two removals, from the query
    alone, from the result alone, and from both at once; then the seconds. A tie is a loss."""
    space, rng = study.space(name), np.random.default_rng(1)
    for query in queries:
        if not len(rows := answer(study, query, space, FIRST_RESULTS).rows):
            continue
        row, start = int(rng.choice(rows)), time.perf_counter()
        found = explain_match(study, space, query, row)
        seconds = time.perf_counter() - start
        masks = fifths(found.query, rng), fifths(found.item, rng)
        apart = Occlusion(study, space, query, row).distances(*masks)
        in_query, in_result = apart[1, 0] - apart[2, 0], apart[0, 1] - apart[0, 2]
        leads = in_query + in_result, in_query, in_result, apart[1, 1] - apart[2, 2]
        yield [*(lead > 0 for lead in leads), seconds]


def summary(
    title: str, study: api.Study, names: Sequence[str], count: int, *, asks: bool = False
) -> list[object]:
    """The figures over `count` queries in each space, which are questions if it `asks`."""
    rng = np.random.default_rng(0)
    if asks:
        offered = list(study.query_set("test").queries.values())
    else:
        offered = [ItemQuery(item) for item in study.collection.ids]
    by_space = {}
    for name in names:
        queries = [offered[place] for place in rng.choice(len(offered), count, replace=False)]
        by_space[name] = np.array(list(trials(study, name, queries)), float)
    every = np.vstack(list(by_space.values()))
    *wins, seconds = every.mean(axis=0)
    worst = min(names, key=lambda name: by_space[name][:, 0].mean())
    lowest = f"{worst} {by_space[worst][:, 0].mean():.0%}"
    return [title, len(every), *(f"{share:.0%}" for share in wins), lowest, f"{seconds:.2f}"]


def rows(bench: Bench) -> Iterator[list[object]]:
    meshes = bench.study("train")
    yield summary("PSB train", meshes, meshes.names, PAIRS)
    for name in ("caltech101", "digits", "agnews"):
        study = media.built(bench, name)
        yield summary(name, study, study.names, PAIRS)
    study = questions.study(bench, "covidqa-long")
    yield summary("covidqa-long, questions", study, study.names, PAIRS, asks=True)
    study = questions.study(bench, "xquad-en", networks=True)
    yield summary("xquad-en, questions, minilm", study, ["minilm"], NETWORK_PAIRS, asks=True)


def run(bench: Bench) -> None:
    table(HEADERS, rows(bench))
