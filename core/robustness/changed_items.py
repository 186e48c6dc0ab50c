"""A seeded sample of items, changed in each way, and their vectors."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import as_completed
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np

from ..arrays import FloatArray, IntArray, sample_rows
from ..errors import ItemError, ServiceError, ShapescopeError
from ..journal import cache_journal
from ..media.change import Change
from ..media.extractor import Extractor
from ..media.medium import Medium
from ..model.collection import Collection
from ..model.contents import content_medium, item_content
from ..model.study import Study
from ..parallel import cores, threads
from ..progress import Progress

ALTERED = "altered"  # beside the extractors' keys: 1 if the change made a difference, and else 0
_VERSION = 2  # of the changes: raise it whenever one gives other items


class Trial(NamedTuple):
    """A change at one strength. At 0 it stands for the unchanged item."""

    change: Change
    strength: float

    @property
    def name(self) -> str:
        return f"{self.change.name}-{self.strength:g}" if self.strength else "unchanged"


@dataclass(frozen=True, eq=False)
class Plan:
    """Each of the items `rows` of that `medium` goes through each of the `trials`."""

    collection: Collection
    medium: Medium
    rows: IntArray
    trials: tuple[Trial, ...]

    def query_id(self, row: int, trial: Trial) -> str:
        """Return a name that is valid for a file, and is the same in every sample."""
        stem = PurePosixPath(self.collection.ids[row]).stem
        plain = re.sub(r"[^\w-]+", "-", stem, flags=re.ASCII).strip("-")[:40]
        digest = _short_hash(self.collection.ids[row])
        return f"{plain or 'item'}-{digest}-{trial.name.replace('.', '_')}"


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


def plan_for(study: Study, items: int, changes: Sequence[Change] = ()) -> Plan:
    """Return a plan for a sample of `items` that pass the filter, with `changes` or all."""
    collection = study.collection
    medium = medium_to_change(study.collection)
    if items < 1:
        raise ShapescopeError("Change at least one item.")
    rows = collection.kept(np.arange(len(collection)))
    if collection.medium:
        rows = np.array([row for row in rows.tolist() if collection.file(row)], int)
    changes = changes or medium.changes
    trials = [Trial(change, strength) for change in changes for strength in change.strengths]
    return Plan(
        collection, medium, rows[sample_rows(len(rows), items)], (Trial(changes[0], 0), *trials)
    )


def medium_to_change(collection: Collection) -> Medium:
    medium = content_medium(collection)
    if not (medium and medium.changes):
        raise ShapescopeError(
            "These items are only vectors, so they cannot be changed; build the study from their "
            "files, and import the vectors into it."
        )
    return medium


@dataclass
class Described:
    """By an extractor's key, the `vectors` (items, trials, D), which are NaN where it failed.

    `texts` has changed texts by their item's place and trial, and `faults` each failure's cause.
    """

    vectors: dict[str, FloatArray]
    texts: dict[tuple[int, int], str] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)


class _Item(NamedTuple):
    """One item's new vectors by trial and extractor's key, its texts by trial, and any fault."""

    vectors: dict[int, dict[str, FloatArray]]
    texts: dict[int, str]
    fault: str


def describe(
    study: Study, plan: Plan, extractors: Sequence[Extractor], progress: Progress
) -> Described:
    """Return the vectors of the changed items. The study's cache keeps each item's at once."""
    shape = len(plan.rows), len(plan.trials)
    found = Described(
        {e.key: np.full((*shape, len(e.components)), np.nan, "f4") for e in extractors}
    )
    found.vectors[ALTERED] = np.full((*shape, 1), np.nan, np.float32)
    with (
        cache_journal(study.revisions, "robustness") as journal,
        threads(cores(), "change", progress) as pool,
    ):
        keys = [
            [_cache_key(plan, row, trial) for trial in plan.trials] for row in plan.rows.tolist()
        ]
        calls = {}
        for place, row in enumerate(plan.rows.tolist()):
            lacking = [
                [e for e in extractors if not journal.has(key, e.key)] for key in keys[place]
            ]
            calls[pool.submit(_changed_item, plan, row, lacking, progress.quiet())] = place
        for done, call in enumerate(as_completed(calls), 1):
            place = calls[call]
            item = call.result()
            for trial, vectors in item.vectors.items():
                journal.add(keys[place][trial], vectors)
            found.texts |= {(place, trial): text for trial, text in item.texts.items()}
            if item.fault:
                found.faults[plan.collection.ids[plan.rows[place]]] = item.fault
            progress.report(done / len(calls), f"{done}/{len(calls)}")
        for place, trial in np.ndindex(shape):
            for name, matrix in found.vectors.items():
                if journal.has(keys[place][trial], name):
                    matrix[place, trial] = journal.vector(keys[place][trial], name)
    return found


def _cache_key(plan: Plan, row: int, trial: Trial) -> str:
    file = plan.collection.file(row)
    content = f"{file.digest} {plan.collection.levels}" if file else plan.collection.ids[row]
    return f"{_VERSION} {content} {trial.name}"


def _changed_item(
    plan: Plan, row: int, lacking: Sequence[Sequence[Extractor]], progress: Progress
) -> _Item:
    """Change one item in every way, and compute the vectors that each trial is `lacking`.

    A text is always changed, since an inverted index needs the words themselves.
    """
    is_text = plan.medium.display.form == "text"
    vectors: dict[int, dict[str, FloatArray]] = {}
    texts: dict[int, str] = {}
    if not (is_text or any(lacking)):
        return _Item(vectors, texts, "")
    try:
        content = item_content(plan.collection, row)
    except (ItemError, OSError) as error:
        return _Item(vectors, texts, str(error))
    prepared = {}
    fault = ""
    unchanged = None
    for number, trial in enumerate(plan.trials):
        progress.check()
        if not (is_text or lacking[number]):
            continue
        with suppress(ItemError):  # nothing is left of it, as of a thin mesh that is simplified
            changed = trial.change.apply(content, trial.strength)
            prepared[number] = plan.medium.prepare(plan.medium.load(changed))
            unchanged = unchanged or trial.change.apply(content, 0)
            vectors[number] = {ALTERED: np.array([changed != unchanged], np.float32)}
            if isinstance(changed, str):
                texts[number] = changed
        if len(prepared) >= plan.medium.batch:
            fault = _add_vectors(prepared, lacking, vectors) or fault
    return _Item(vectors, texts, _add_vectors(prepared, lacking, vectors) or fault)


def _add_vectors(
    prepared: dict[int, Any],
    lacking: Sequence[Sequence[Extractor]],
    vectors: dict[int, dict[str, FloatArray]],
) -> str:
    """Describe the `prepared` items and empty that batch. Return the cause of any failure."""
    fault = ""
    wanted: Mapping[str, Extractor] = {e.key: e for trial in prepared for e in lacking[trial]}
    for key, extractor in wanted.items():
        trials = [trial for trial in prepared if any(e is extractor for e in lacking[trial])]
        for_queries = replace(extractor, compute=extractor.for_questions or extractor.compute)
        try:
            for trial, vector in zip(trials, for_queries.describe([prepared[t] for t in trials])):
                vectors.setdefault(trial, {})[key] = vector
        except ServiceError:
            raise
        except ShapescopeError as error:
            fault = str(error)
    prepared.clear()
    return fault
