"""The pictures by which spaces are compared. The window and the figures draw the same ones."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...algorithms.compression.pruning import Flags, flag_components
from ...algorithms.som.planes import plane_order
from ...algorithms.som.uniformity import distance_histogram
from ...arrays import FloatArray
from ...comparison.comparing import Comparison
from ...comparison.head_to_head import Lead
from ...comparison.where_it_works import WhereItWorks
from ...evaluation.verdict.ranking import Ranking
from ...mapping.maps import SpaceMap
from ...memo import Memo
from ...model.space import Space
from ...model.study import Study
from ...wording import counted, listed
from ..charts.chart import Chart
from ..colours import LIGHT, as_hex
from .map_charts import histogram_chart, histogram_top, map_chart, uniformity_words
from .plane_charts import GREY, PlaneArray, plane_array
from .score_maps import difference_chart, works_chart

U_MATRIX = "U-matrix"
HISTOGRAM = "Uniformity"
WORKS = "Where it works"
PLANES = "Component planes"
DIFFERENCE = "Difference"
ROWS = (U_MATRIX, HISTOGRAM, WORKS, PLANES)

_MUCH_WASTE = 0.15  # from this share of flat or redundant components on, the caption warns
_NAMING_LETTERS = 42
_flags: Memo[Flags] = Memo(48)


@dataclass(frozen=True)
class PanelStyle:
    """What the first row shows (a `mode` of `map_chart`), the planes' `order` and the `aspect` of
    their array, the `reference` of a difference, and the spaces whose histograms stand `beside`
    each other, which by default are all.
    """

    mode: str = U_MATRIX
    shared_scale: bool = False
    order: str = "similarity"
    aspect: float = 1.5
    reference: str = ""
    beside: frozenset[str] = frozenset()


class Panel(NamedTuple):
    """A space's `chart`, or None if it has none, and a line to go with it, which may `warn`.

    A histogram has the place `along` its axis of each distance on the map.
    """

    chart: Chart | None
    caption: str = ""
    warn: bool = False
    planes: PlaneArray | None = None
    along: FloatArray | None = None


def panel(
    kind: str,
    study: Study,
    comparison: Comparison,
    works: WhereItWorks | None,
    name: str,
    style: PanelStyle = PanelStyle(),
) -> Panel:
    """Return one of `ROWS` or the `DIFFERENCE` for the space `name`. Two of them need `works`."""
    space, trained, ranking = study.space(name), comparison.maps[name], comparison.ranking
    if kind == U_MATRIX:
        return Panel(map_chart(style.mode, space, trained, study, style.shared_scale))
    if kind == HISTOGRAM:
        top = histogram_top(comparison.maps[each] for each in style.beside or comparison.maps)
        chart = histogram_chart(name, trained, top)
        edges = distance_histogram(trained.distances, trained.bins)[1]
        along = np.interp(trained.distances, edges, np.arange(len(edges)))
        return Panel(chart, uniformity_words(trained).capitalize(), along=along)
    if kind == PLANES:
        return _planes_panel(space, trained, style)
    assert works
    other = style.reference if kind == DIFFERENCE else works.leader
    if not {name, other} <= works.scores.values.keys():
        return Panel(None, "It has no score of this kind.")
    if kind == WORKS:
        words = _second_to(works, ranking) if name == other else _standing(works, name, other)
        return Panel(works_chart(name, trained, works, ranking), words)
    if name == other:
        return Panel(None, "The others are set against this space.")
    chart = difference_chart(name, trained, works, ranking, other)
    return Panel(chart, _standing(works, name, other))


def _named(leads: list[Lead]) -> str:
    """Return as many of the groups as fit a caption, and a count of the rest."""
    names = [_quoted(lead.group) for lead in leads]
    fitting = int(np.sum(np.cumsum([len(name) + 2 for name in names]) <= _NAMING_LETTERS))
    return listed(names, max(fitting, 1))


def _quoted(group: str) -> str:
    """A region's name may be a list of words itself."""
    return f"“{group}”" if "," in group else group


def _standing(works: WhereItWorks, name: str, other: str) -> str:
    """Return where the space beats the `other`."""
    if wins := works.wins(name, other):
        return f"Better than {other} on {_named(wins)}"
    return f"Nowhere clearly better than {other}"


def _second_to(works: WhereItWorks, ranking: Ranking) -> str:
    """Return where the space that comes second beats the leader."""
    rivals = [
        n for n in ranking.estimates if n != works.leader and ranking.standing(n) != "left out"
    ]
    if not rivals:
        return ""
    if wins := works.wins(rivals[0], works.leader):
        return f"The runner-up, {rivals[0]}, is better on {_named(wins)}"
    return f"The runner-up, {rivals[0]}, is nowhere clearly better"


def _planes_panel(space: Space, trained: SpaceMap, style: PanelStyle) -> Panel:
    """Flat and redundant components are those that Prune flags."""

    def flagged() -> Flags:
        whole = len(trained.rows) == len(space.rows)
        points = space.points if whole else space.points[space.places(trained.rows)]
        return flag_components(points, trained.som)

    som, flags = trained.som, _flags.get(trained, flagged)
    order = plane_order(som.prototypes, style.order)
    if style.order == "similarity":  # a flat plane is like no other
        order = order[np.argsort(flags.flat[order], kind="stable")]
    array = plane_array(space.name, som.grid, som.prototypes, order, style.aspect, flags.flat)
    frames = array.frames(np.flatnonzero(flags.correlated), "waste")
    legend = [("flat", as_hex(np.array(GREY, np.uint8))), ("redundant", LIGHT["waste"])]
    chart = replace(array.chart.adding(frames), legend=legend)
    counts = {"flat": int(flags.flat.sum()), "redundant": int(flags.correlated.sum())}
    kinds = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
    wasted, caption = sum(counts.values()), f"{counted(space.dimensions, 'component')}, none wasted"
    if wasted:
        kinds = kinds if all(counts.values()) else max(counts, key=counts.__getitem__)
        caption = f"{wasted:,} of {space.dimensions:,} wasted: {kinds}"
    is_much = wasted >= _MUCH_WASTE * space.dimensions
    return Panel(chart, caption, is_much, replace(array, chart=chart, flags=flags))
