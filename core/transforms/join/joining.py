"""Choosing what to join, and adding the join to a study."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from ...algorithms.fusion.joining import DIMENSIONS
from ...errors import ShapescopeError
from ...model.recipes import one_of_each
from ...model.space import Space
from ...model.study import Outcome, Study
from ...progress import SILENT, Progress
from ...wording import as_list, counted
from ..fuse.members import check_weights, choose_members, fullest
from ..prune.pruning import prune
from .transform import Join

_LEAST_SHARE = 0.15  # of the largest, for a space that the user named

Components = Mapping[str, Sequence[int | str]]


def join(
    study: Study,
    spaces: Iterable[str] | None = None,
    *,
    name: str,
    dimensions: int = DIMENSIONS,
    weights: Mapping[str, float] | None = None,
    components: Components | None = None,
    progress: Progress = SILENT,
) -> Outcome:
    """Return the study with a join of `spaces`, or of the best. A fusion stands for its members."""
    study.check_new_name(name)
    if weights:
        check_weights(weights)
    wanted = list(dict.fromkeys([*as_list(spaces), *(weights or ()), *(components or ())]))
    if weights and set(wanted) != set(weights):
        raise ShapescopeError("Give a weight for each space that you name, or for none.")
    parts: dict[str, str] = {}
    narrowed = study  # here each part stands for its space, so other components sway no share
    for member, chosen in (components or {}).items():
        whole = study.space(member)
        parts[member] = study.free_name(f"{member}-in-{name}")
        study = prune(study, member, name=parts[member], plan=_plan(whole, chosen))
        part = study.space(parts[member])
        narrowed = narrowed.replacing(replace(part, name=member, recipe=whole.recipe))
    shares = weights or _chosen_shares(narrowed, wanted, progress.part(0, 0.3, "Choosing members"))
    shares = {parts.get(member, member): share for member, share in shares.items()}
    parents = tuple(sorted((n for n in shares if shares[n] > 0), key=lambda n: -shares[n]))
    transform = Join(
        parents=parents, shares=tuple(float(shares[n]) for n in parents), dimensions=dimensions
    )
    space = transform.derive(study, name, progress.part(0.3, 1, "Joining"))
    return Outcome(study.adding(space), _notes(study, space, dimensions))


def _plan(space: Space, chosen: Sequence[int | str]) -> tuple[tuple[int, ...], ...]:
    places: dict[int | str, int] = {name: place for place, name in enumerate(space.components)}
    places |= {place: place for place in range(space.dimensions)}
    if unknown := [each for each in chosen if each not in places]:
        raise ShapescopeError(f"'{space.name}' has no component {unknown[0]!r}.")
    return tuple((place,) for place in sorted({places[each] for each in chosen}))


def _chosen_shares(study: Study, wanted: list[str], progress: Progress) -> dict[str, float]:
    """Without names, a space that lacks many items stays out, as a join needs all its members."""
    named = study.chosen(wanted) if wanted else []
    if len(named) == 1 and named[0].fusion:
        weights = named[0].weights
        return {member.name: weights[member.name] for member in fullest(study.parents(named[0]))}
    expanded = (study.parents(space) if space.fusion else [space] for space in named)
    members = list(dict.fromkeys(chain.from_iterable(expanded)))
    originals = one_of_each(space for space in study.chosen(None) if not space.parents)
    candidates = members or fullest([s for s in originals if not s.is_coded] or originals)
    used = choose_members(study, candidates, progress, with_fallbacks=False)[0]
    least = _LEAST_SHARE * np.max(list(used.values()))
    return {space.name: max(used.get(space, 0), least) for space in members or used}


def _notes(study: Study, space: Space, dimensions: int) -> list[str]:
    notes = [f"Added {space.name}, with {space.dimensions} dimensions. {space.summary}"]
    if space.dimensions < dimensions:
        notes.append(f"A join has fewer dimensions than samples, so it cannot have {dimensions:,}.")
    if missing := max(len(member.rows) for member in study.parents(space)) - len(space.rows):
        notes.append(f"It leaves out {counted(missing, 'item')} that some of its members lack.")
    return notes
