"""A seeded sample of items, changed in each way, and their vectors."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np

from ..arrays import FloatArray, IntArray, sample_rows
from ..errors import ItemError, ServiceError, ShapescopeError
from ..journal import cache_journal
from ..media.change import Change
from ..media.extractor import Extractor
from ..media.medium import Medium
from ..media.pretrained.chunking import is_built_in
from ..model.collection import Collection
from ..model.contents import content_medium, item_content
from ..model.study import Study
from ..progress import Progress, check_thread
from ..workers import Workers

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
    with cache_journal(study.revisions, "robustness") as journal:
        keys = [
            [_cache_key(plan, row, trial) for trial in plan.trials] for row in plan.rows.tolist()
        ]
        tasks = [
            (place, [[e.key for e in extractors if not journal.has(key, e.key)] for key in own])
            for place, own in enumerate(keys)
        ]
        step = partial(_changed_item, plan, {each.key: each for each in extractors})
        is_portable = not plan.collection.has_documents and all(
            is_built_in(plan.medium, each) for each in extractors
        )
        changed = Workers.local().run(step, tasks, progress, is_portable=is_portable)
        for (place, _), item in progress.counting(changed, len(tasks)):
            for trial, vectors in item.vectors.items():
                journal.add(keys[place][trial], vectors)
            found.texts |= {(place, trial): text for trial, text in item.texts.items()}
            if item.fault:
                found.faults[plan.collection.ids[plan.rows[place]]] = item.fault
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
    plan: Plan, extractors: Mapping[str, Extractor], task: tuple[int, list[list[str]]]
) -> _Item:
    """Change one item in every way, and compute the vectors that the trials lack.

    The `task` is the item's place, and for each trial the keys of those `extractors`. A text is
    always changed, since an inverted index needs the words themselves.
    """
    row = int(plan.rows[task[0]])
    lacking = [[extractors[key] for key in keys] for keys in task[1]]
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
        check_thread()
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
