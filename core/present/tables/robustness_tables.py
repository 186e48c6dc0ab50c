"""Robustness as a table, a verdict, JSON, and the changed items as files."""

import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...errors import ItemError, ShapescopeError
from ...media.mesh.writing import mesh_suffix
from ...media.registry import IMAGE, SOUND
from ...model.contents import item_content
from ...model.study import Study
from ...progress import SILENT, Progress
from ...robustness.changed_items import plan_for
from ...robustness.measuring import FEWEST_ITEMS, ITEMS, Robustness
from ...search.queries.changed import change_named
from ...tables.writing import Table, write_csv
from ...wording import listed


def _known(share: float) -> float | None:
    return None if math.isnan(share) else share


def robustness_table(found: Robustness, expected: Sequence[str] = ()) -> Table:
    rows = [
        [name, mean, *map(_known, found.found(name).values()), found.sentence(name)]
        for name, mean in found.ranked(expected).items()
    ]
    headers = ["Space", "Mean", *(change.title for change in found.changes), "In words"]
    return Table("Originals found first", headers, rows)


def robustness_verdict(study: Study, found: Robustness, expected: Sequence[str] = ()) -> str:
    """Name the single space that best finds originals after the `expected` changes, or all."""
    if found.is_too_small:
        return f"It takes {FEWEST_ITEMS} different items to tell which changes a space ignores."
    singles = [name for name in found.hits if not study.space(name).fusion] or list(found.hits)
    best, *others = found.contenders(singles, expected)
    titles = [change_named(found.plan.medium, name).title.lower() for name in expected]
    which = f"these changes ({listed(titles, 7)})" if titles else "these changes"
    share = f"{found.ranked(expected)[best]:.0%} of the originals first"
    if others:
        return f"After {which}, {best} finds {share}; {listed(others, 3)} may do as well."
    lead = ", more than any other single space" if singles[1:] else ""
    return f"After {which}, {best} finds {share}{lead}."


def robustness_record(
    study: Study, found: Robustness, expected: Sequence[str] = ()
) -> dict[str, Any]:
    spaces = [
        {
            "name": name,
            "found": {change: _known(share) for change, share in found.found(name).items()},
            "mean": mean,
            "unchanged": _known(found.share(name, found.changes[0], 0)),
            "curves": {
                change.name: [_known(found.share(name, change, each)) for each in change.strengths]
                for change in found.changes
            },
            "sentence": found.sentence(name),
        }
        for name, mean in found.ranked(expected).items()
    ]
    changes = {
        change.name: {"strengths": change.strengths, "usual": change.words(change.usual)}
        for change in found.changes
    }
    return {
        "verdict": robustness_verdict(study, found, expected),
        "items": len(found.plan.rows),
        "changes": changes,
        "spaces": spaces,
        "notes": found.notes,
    }


def export_changed(
    study: Study, folder: str | Path, *, items: int = ITEMS, progress: Progress = SILENT
) -> int:
    """Write changed copies of some items to a new `folder`, and return how many were written.

    `items` is the number of items, each of which is changed in every way. Files go into the
    subfolder `queries`, and texts into `queries.csv`. `answers.csv` names the original of each. To
    test an imported space, add its vectors of them as a query set under the same ids.
    """
    plan, folder = plan_for(study, items), Path(folder)
    own = study.collection.folder
    if (folder.exists() and any(folder.iterdir())) or (
        own and folder.resolve().is_relative_to(own)
    ):
        raise ShapescopeError(f"{folder} holds files or lies among the items; name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    texts, answers = [], []
    for row in progress.over(plan.rows.tolist()):
        with suppress(ItemError):  # it has gone since the build
            content = item_content(study.collection, row)
            for trial in plan.trials:
                name = plan.query_id(row, trial)
                changed = trial.change.apply(content, trial.strength)
                if isinstance(changed, str):
                    texts.append((name, changed))
                else:
                    name += {IMAGE: ".png", SOUND: ".wav"}.get(plan.medium) or mesh_suffix(changed)
                    (folder / "queries").mkdir(exist_ok=True)
                    (folder / "queries" / name).write_bytes(changed)
                answers.append((name, study.collection.ids[row]))
    if texts:
        write_csv(folder / "queries.csv", ["id", "text"], texts)
    write_csv(folder / "answers.csv", ["query", "answer"], answers)
    return len(answers)
