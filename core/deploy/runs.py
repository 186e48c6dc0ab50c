"""A query set's results as a TREC run."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

import numpy as np

from ..errors import ShapescopeError
from ..evaluation.answer_measures import RUN_DEPTH
from ..evaluation.relevance import choose_queries
from ..files import replacing
from ..model.space import Space
from ..model.study import Study
from ..progress import Progress
from ..search.questions import search_set

_QUERIES_AT_ONCE = 1000


def write_run(
    study: Study, space: Space, queries: str | None, path: Path, progress: Progress
) -> list[str]:
    """Write each query's first 1,000 results as trec_eval reads them, and return notes."""
    asked = choose_queries(study, queries, use_labels=False)
    if asked is None:
        raise ShapescopeError(
            "A run holds the results of a query set; name one.", option="query_set"
        )
    ids = [_run_ids(asked.ids), _run_ids(study.collection.ids)]
    tag = re.sub(r"\s", "_", space.name)
    with replacing(path) as file:
        for start, part in progress.split(range(0, len(asked), _QUERIES_AT_ONCE)):
            places = range(start, min(start + _QUERIES_AT_ONCE, len(asked)))
            found = search_set(study, space, asked.take(places), RUN_DEPTH, part)
            scores = -found.distances
            # trec_eval ignores the ranks, and would break ties by name.
            for rank in range(1, scores.shape[1]):
                below = np.nextafter(scores[:, rank - 1], np.float32(-np.inf))
                scores[:, rank] = np.minimum(
                    scores[:, rank], np.minimum(below, scores[:, rank - 1] - 1e-30)
                )
            for place, rows, own in zip(places, found.rows.tolist(), scores.tolist()):
                lines = (
                    f"{ids[0][place]} Q0 {ids[1][row]} {rank} {score:.9g} {tag}\n"
                    for rank, (row, score) in enumerate(zip(rows, own), 1)
                    if row >= 0
                )
                file.write("".join(lines).encode(errors="replace"))
    renamed = ids != [asked.ids, study.collection.ids]
    note = "A run cannot hold spaces in ids, so they are written as _, or as %20 if that is taken."
    return [note] if renamed else []


def _run_ids(names: Sequence[str]) -> list[str]:
    """Return the ids without white space, and still all different."""
    taken, written = set(names), []
    for name in names:
        plain = name.encode(errors="replace").decode()
        wanted = re.sub(r"\s", "_", plain)
        if wanted != name:
            if wanted in taken:
                wanted = re.sub(r"\s", lambda space: quote(space[0]), plain)
            while wanted in taken:
                wanted += "_"
            taken.add(wanted)
        written.append(wanted)
    return written
