"""A space before and after learning: aligned maps, the queries that changed, and the verdict."""

from dataclasses import dataclass, replace

import numpy as np

from ...algorithms.som.following import follow
from ...algorithms.som.planes import heterogeneity
from ...algorithms.som.umatrix import edge_distances, u_matrix
from ...comparison.changed_queries import FIRST_TIER, KEPT, NDCG, NEAREST, Changes, changed_queries
from ...comparison.comparing import Comparison
from ...comparison.query_scores import QueryScores
from ...comparison.where_it_works import WhereItWorks, where_it_works
from ...evaluation.relevance import choose_queries
from ...evaluation.verdict.rank_spaces import rank
from ...mapping.maps import MapSettings, SpaceMap, map_space
from ...model.space import Space
from ...model.study import Study
from ...progress import SILENT, Progress
from ..charts.chart import Chart, ColourBar, picture_chart
from ..colours import DARK_RIDGES, RIDGES, colour_map, paint
from ..maps.map_charts import cell_picture
from ..maps.panels import U_MATRIX, WORKS, PanelStyle
from ..maps.readings import Heading, heading_of
from ..maps.score_maps import works_chart

_CONTRAST = 0.01, 0.98  # the quantiles of both maps' distances at the ends of the ramp
_MEANINGS = {
    FIRST_TIER: "“First tier” is the share of the closest results that are of the right class.",
    NDCG: "“nDCG@10” is the share of a perfect score that the first ten results earn.",
}
_STAYED = Heading(
    title="What stayed",
    reading="Stronger colours kept more of their neighbours.",
    meaning="Each cell has the hue of its items' region before learning. It fades as they lose "
    f"their {NEAREST} nearest neighbours, which may be for better or worse.",
    key=None,
)


@dataclass(frozen=True, eq=False)
class Effect:
    """The `maps` of a parent and of any space learned from it, by name and in that order.

    `charts` has a row of pictures for each kind, under its `headings`. `works` has the groups and
    the scores of the second row, and `figures` each space's score as text, if it was measured.
    """

    maps: dict[str, SpaceMap]
    works: WhereItWorks
    charts: dict[str, list[Chart]]
    headings: dict[str, Heading]
    figures: dict[str, str]
    changes: Changes | None


def effect_of(
    study: Study,
    parent: Space,
    child: Space | None,
    settings: MapSettings = MapSettings(),
    *,
    use_labels: bool = True,
    queries: str | None = None,
    progress: Progress = SILENT,
) -> Effect:
    """Return the pictures of `parent`, and of `child` beside them, scored as Compare scores."""
    spaces = [parent, child] if child else [parent]
    names, rows = [space.name for space in spaces], study.shared_rows(spaces)
    ranking = rank(
        study, names, use_labels=use_labels, queries=queries, progress=progress.part(0, 0.4)
    )
    first = map_space(parent, settings, rows, progress.part(0.4, 0.5))
    maps, changes = {parent.name: first}, None
    if child:
        maps[child.name] = _following(first, child, progress.part(0.5, 0.55))
        asked = choose_queries(study, queries, use_labels=use_labels) if ranking.answered else None
        changes = changed_queries(
            study,
            parent,
            child,
            use_labels=use_labels,
            asked=asked,
            progress=progress.part(0.55, 1),
        )
    # The hues come from the parent's map, so that they are the same before there is a child.
    ranking = replace(ranking, decision=replace(ranking.decision, contenders=(parent.name,)))
    comparison = Comparison(ranking, maps, costs={}, raw={})
    works = where_it_works(study, comparison, progress.quiet())
    if not ranking.per_query:  # an estimate would flatter the space that was fitted to the items
        works = replace(works, scores=_kept(parent.name, first, changes), low=0.0, high=1.0)
    charts = {
        U_MATRIX: _u_matrices(maps),
        WORKS: [works_chart(name, maps[name], works, ranking) for name in names],
    }
    headings = {kind: heading_of(kind, comparison, PanelStyle(), charts[kind]) for kind in charts}
    headings[U_MATRIX] = headings[U_MATRIX]._replace(reading="Dark ridges part the groups.")
    headings[WORKS] = headings[WORKS]._replace(reading="Stronger colours are retrieved better.")
    if not ranking.per_query:
        charts[WORKS] = [_as_kept(chart, name) for chart, name in zip(charts[WORKS], names)]
        headings[WORKS] = _STAYED._replace(key=charts[WORKS][0])
    figures = {name: ranking.figure(each.mean()) for name, each in ranking.per_query.items()}
    return Effect(maps, works, charts, headings, figures, changes)


def _following(first: SpaceMap, space: Space, progress: Progress) -> SpaceMap:
    whole = len(first.rows) == len(space.rows)
    points = space.points if whole else space.points[space.places(first.rows)]
    som = follow(first.som, points, progress)
    trials = edge_distances(som.grid, som.prototypes)[None]
    return replace(first, som=som, trials=trials, heterogeneity=heterogeneity(som.prototypes))


def _u_matrices(maps: dict[str, SpaceMap]) -> list[Chart]:
    """The spaces have different units, so their one scale is in each map's mean distance."""
    grid = next(iter(maps.values())).som.grid
    found = [u_matrix(grid, m.distances / (m.distances.mean() or 1)) for m in maps.values()]
    low, high = np.quantile([values for _, values in found], _CONTRAST)
    ends = f"{low:.1f}", f"{high:.1f}"
    bar = ColourBar(colour_map(RIDGES), *ends, "× mean distance", colour_map(DARK_RIDGES))
    charts = []
    for name, (positions, values) in zip(maps, found):
        shares = (values - low) / (high - low or 1)
        light, dark = (
            cell_picture(grid, positions, paint(shares, r), 0.5) for r in (RIDGES, DARK_RIDGES)
        )
        charts.append(picture_chart(f"{name}: U-matrix", replace(light, dark=dark.rgba), bar))
    return charts


def _kept(parent: str, trained: SpaceMap, changes: Changes | None) -> QueryScores:
    if changes is None:
        return QueryScores(trained.rows, {parent: np.ones(len(trained.rows))})
    values = {parent: changes.before, changes.spaces[1].name: changes.after}
    return QueryScores(changes.task.queries, values)


def _as_kept(chart: Chart, name: str) -> Chart:
    assert chart.colour_bar
    bar = replace(chart.colour_bar, low="0%", high="100%", label=KEPT)
    return replace(chart, title=f"{name}: {KEPT}", colour_bar=bar)


def verdict(changes: Changes) -> tuple[str, str]:
    """Return a headline and a line. They claim a gain or a loss only if it is beyond chance."""
    name, before, after = changes.spaces[0].name, changes.before.mean(), changes.after.mean()
    if not changes.is_graded:
        return (
            f"Learning replaces {1 - after:.0%} of the nearest neighbours in {name}.",
            f"That counts each item's {NEAREST} closest results. Judging in Compare can settle "
            "which space you prefer.",
        )
    measure, gain, margin = changes.task.measure, after - before, changes.margin
    headline = f"Learning makes no clear difference to {name}."
    if abs(gain) > margin:
        verb = "raises" if gain > 0 else "lowers"
        headline = f"Learning {verb} the {measure} of {name} from {before:.0%} to {after:.0%}."
        if f"{before:.0%}" == f"{after:.0%}":
            headline = f"Learning {verb} the {measure} of {name} by less than a point."
    if not np.isfinite(margin):
        return headline, _MEANINGS[measure]
    low, high = (f"{100 * end:+.1f}".replace("-", "−") for end in (gain - margin, gain + margin))
    return headline, f"{_MEANINGS[measure]} It changes by {low} to {high} points (95% interval)."
