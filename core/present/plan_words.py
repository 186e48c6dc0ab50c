"""What a pruning plan does, in a headline and one line."""

from ..algorithms.compression.pruning import Flags, Plan
from ..algorithms.distances.neighbours import shared_share
from ..comparison.changed_queries import NDCG, NEAREST, Changes
from ..comparison.plan_trials import FEWEST_QUERIES, Trials
from ..model.space import Space
from ..tables.writing import format_number
from ..transforms.shrink.size_curve import NO_LOSS_OF_NEIGHBOURS
from ..wording import counted, listed

_NEGLIGIBLE = 0.01  # a loss that is surely smaller is called less than a point


def in_points(gain: float) -> str:
    """Return a change of a score in percentage points, with its sign."""
    figure = f"{100 * abs(gain):.1f}"
    return figure if figure == "0.0" else f"{'+' if gain > 0 else '−'}{figure}"


def capital(measure: str) -> str:
    return measure if measure == NDCG else measure.capitalize()


def _basis(trials: Trials) -> str:
    """Say how the score stands to the one in Compare."""
    task = trials.task
    if trials.unasked:
        return f"Items are the queries, as “{trials.unasked.name}” cannot search it."
    if trials.is_sampled:
        return f"This is a sample of {len(task.rows):,} items; Compare has all."
    if task.relevance is None:
        return "Without labels or answers, Compare’s score cannot judge a plan fairly."
    return ""


def about_a_plane(space: Space, flags: Flags, plan: Plan, component: int) -> str:
    """Return a component's name, what the plan does with it, and its figures."""
    names = space.components
    group = next((group for group in plan if component in group), ())
    lines = [names[component] if group else f"{names[component]} (removed)"]
    if len(group) > 1:
        lines.append(f"Summed with {listed([names[i] for i in group if i != component], 2)}.")
    if flags.flat[component]:
        lines.append("It is flat: it hardly varies.")
    elif flags.correlated[component]:
        lines.append(f"It is redundant: it follows {names[flags.partner[component]]}.")
    lines.append(
        f"Deviation {format_number(flags.deviation[component])}; the map explains "
        f"{flags.explained[component]:.0%} of its variance."
    )
    return "\n".join(lines)


def about_the_whole(trials: Trials, flags: Flags) -> tuple[str, str]:
    parent, wasted = trials.parent, int((flags.flat | flags.correlated).sum())
    waste = "none is" if not wasted else "1 is" if wasted == 1 else f"{wasted:,} are"
    size = counted(parent.dimensions, "component")
    headline = f"{parent.name} has {size}, and {waste} flat or redundant."
    if trials.unchanged.is_graded:
        score, basis = f"{trials.unchanged.before.mean():.0%}", _basis(trials)
        ending = f". {basis}" if basis else ", as in Compare."
        return headline, f"With all of them, its {trials.task.measure} is {score}{ending}"
    measured = f"A plan is measured by how many of each query’s {NEAREST} nearest items it keeps."
    return headline, f"{measured} {_basis(trials)}"


def _finding(changes: Changes) -> str:
    gain, margin, measure = float(changes.gains.mean()), changes.margin, changes.task.measure
    if len(changes.before) < FEWEST_QUERIES:
        return f"cannot be judged by {counted(len(changes.before), 'query')}"
    if not changes.is_graded:
        is_near = 1 + gain - margin >= NO_LOSS_OF_NEIGHBOURS
        return f"finds {'nearly the same' if is_near else 'partly other'} items"
    if not changes.gains.any():
        return "scores the same on every query"
    points = f"{100 * abs(gain):.1f} points of {measure}"
    if abs(gain) > margin and not points.startswith("0.0"):
        return f"{'gains' if gain > 0 else 'loses'} {points}"
    if gain - margin > -_NEGLIGIBLE:
        return f"keeps its {measure} to within a point"
    return "is not clearly better or worse"


def about_a_plan(trials: Trials, changes: Changes) -> tuple[str, str]:
    parent, child = changes.spaces
    size = f"With {child.dimensions:,} of its {parent.dimensions:,} components"
    headline = f"{size}, {parent.name} {_finding(changes)}."
    if not changes.is_graded:
        line = f"It keeps {changes.after.mean():.0%} of each query’s {NEAREST} nearest items."
        return headline, f"{line} {_basis(trials)}"
    gain, margin = float(changes.gains.mean()), min(changes.margin, 1)
    kept = shared_share(*(each.rows[:, :NEAREST] for each in changes.results)).mean()
    line = (
        f"{capital(changes.task.measure)}: {changes.before.mean():.0%} before, "
        f"{changes.after.mean():.0%} after ({in_points(gain)} ± {100 * margin:.1f} points). "
        f"Of the {NEAREST} nearest items, {kept:.0%} stay."
    )
    chosen = "A gain picked by these figures may not hold." if gain > margin else ""
    return headline, " ".join(filter(None, [line, _basis(trials), chosen]))
