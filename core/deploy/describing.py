"""Describing files and texts with the extractors that a recipe names."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..build.extraction.describing import describe
from ..errors import ShapescopeError, explain
from ..media.extractor import Extractor
from ..media.intensity import IntensityWindows
from ..media.medium import Medium, Source
from ..media.pretrained.chunking import is_built_in
from ..media.registry import TEXT
from ..progress import Progress
from ..workers import Workers
from .recipe_files import Chain
from .recipe_models import Extraction
from .vector_tables import Passage, Rows


def described(
    chain: Chain,
    sources: Mapping[str, Source],
    skipped: dict[str, str],
    *,
    as_queries: bool,
    progress: Progress,
) -> Iterator[Rows]:
    """Yield the chain's input for the `sources`, in their order. Add each failure to `skipped`."""
    medium, _, levels = chain.extractions[0]
    extractors = progress.wait_for(_extractors, chain, as_queries)
    step = partial(_described, medium, levels, extractors, chain.gives_passages and not as_queries)
    size = min(each.batch or medium.batch for each in extractors)
    named = list(sources.items())
    batches = [(start, named[start : start + size]) for start in range(0, len(named), size)]
    has_documents = medium is TEXT and not all(isinstance(each, str) for _, each in named)
    is_portable = not has_documents and all(is_built_in(medium, each) for each in extractors)
    finished = Workers.local().run(step, batches, progress, is_portable=is_portable)
    early, due = {}, 0
    for (start, _), found in finished:
        early[start] = found
        while due in early:
            parts, faults = early.pop(due)
            skipped |= faults
            yield from parts
            due += size
        progress.report(min(due / len(named), 1))


def _described(
    medium: Medium,
    levels: IntensityWindows,
    extractors: list[Extractor],
    in_passages: bool,
    batch: tuple[int, list[tuple[str, Source]]],
) -> tuple[list[Rows], dict[str, str]]:
    """Return the rows of a batch's items, and why any has none."""

    def rows_of(contents: Mapping[str, Any]) -> Rows:
        if in_passages:
            return _passages(extractors[0], contents)
        items = [medium.prepare(content) for content in contents.values()]
        return Rows(list(contents), np.hstack([each.describe(items) for each in extractors]))

    contents, faults = {}, {}
    for name, source in batch[1]:
        try:
            contents[name] = medium.with_levels(medium.load(source), levels)
        except Exception as error:  # decoders raise anything, and one file must not end the run
            faults[name] = explain(error).removeprefix(f"{source!s}: ")
    return list(describe(rows_of, contents, faults)), faults


def _extractors(chain: Chain, as_queries: bool) -> list[Extractor]:
    found = list(map(_extractor, chain.extractions))
    if sum(len(each.components) for each in found) != len(chain.stages[0].inputs):
        raise ShapescopeError("The recipe's steps do not fit its extractor; export it again.")
    if as_queries and (chain.index is None or chain.takes_questions):
        return [replace(each, compute=each.for_questions or each.compute) for each in found]
    return found


def _extractor(extraction: Extraction) -> Extractor:
    try:
        return extraction.recipe.find(extraction.medium)
    except (LookupError, ValueError) as error:
        raise ShapescopeError(
            f"The recipe's fit of '{extraction.recipe.extractor}' is damaged; export the recipe "
            "again."
        ) from error


def _passages(extractor: Extractor, documents: Mapping[str, Any]) -> Rows:
    ids, passages = [], []
    for name, document in documents.items():
        for start, end in extractor.passages(document.text).tolist():
            ids.append(name)
            passages.append(Passage.of(document, start, end))
    return Rows(ids, extractor.describe_passages([each.text or "" for each in passages]), passages)
