"""Two spaces head to head, and all of them class by class."""

import numpy as np

from ...comparison.head_to_head import ClassScores, HeadToHead, Lead
from ...tables.writing import Table
from ..colours import SERIES, colour_map, paint
from ..tables.score_columns import per_cent
from .chart import Axis, Chart, ColourBar, Dots, Layer, Line, Raster, Texts
from .score_charts import score_axis, shortened


def shown_leads(found: HeadToHead, most: int) -> list[Lead]:
    """Return all leads or, if there are over `most`, the largest of either space."""
    leads = list(found.leads)
    return leads if len(leads) <= most else leads[: most // 2] + leads[-(most // 2) :]


def leads_chart(found: HeadToHead, leads: list[Lead]) -> Chart:
    """Return a chart with a line per lead, to the right of 0 where the first space is better."""
    reach = max(0.05, *(1.08 * max(-lead.low, lead.high) for lead in leads))
    layers: list[Layer] = [Line([0, 0], [-0.6, len(leads) - 0.4], "muted", width=1)]
    kinds = {found.first.name: SERIES[0], found.second.name: SERIES[1], "": "muted"}
    for winner, colour in kinds.items():
        lines = [line for line, lead in enumerate(leads) if found.winner(lead) == winner]
        ends = [[leads[line].low, leads[line].high, np.nan] for line in lines]
        differences = [leads[line].first - leads[line].second for line in lines]
        label = f"{shortened(winner)} wins" if winner else "open"
        layers += [
            Line(np.ravel(ends), np.repeat(np.array(lines, float), 3), colour, width=1.5),
            Dots(differences, lines, colour, 7, label),
        ]
    some = "" if len(leads) == len(found.leads) else f", {len(leads) // 2} at either end"
    return Chart(
        f"Who wins in which {found.by.name if found.by else 'group'}{some}",
        layers,
        score_axis("Lead in first tier, with 95% interval", (-reach, reach), per_cent),
        Axis("", (len(leads) - 0.4, -0.6), [(i, shortened(e.group)) for i, e in enumerate(leads)]),
    )


def leads_table(found: HeadToHead) -> Table:
    if asked := found.asked:
        won: list[list[str | float]] = [
            [asked.title(e.group), e.first, e.second, found.winner(e)] for e in found.leads
        ]
        return Table("Head to head", ["Query", found.first.name, found.second.name, "Winner"], won)
    rows: list[list[str | float]] = [
        [lead.group, lead.queries, lead.first, lead.second, lead.low, lead.high, found.winner(lead)]
        for lead in (found.overall, *found.leads)
        if lead
    ]
    headers = ["Group", "Queries", found.first.name, found.second.name, "Lead from", "To", "Winner"]
    return Table("Head to head", headers, rows)


def class_chart(found: ClassScores, most_named: int) -> Chart:
    """Return a heat map of first tiers, with a column per class and a row per space."""
    classes, spaces = found.tiers.shape
    named = np.arange(0, classes, -(-classes // most_named))
    names = [shortened(found.classes[i]) for i in named]
    headroom = spaces * (0.06 + 0.022 * max(map(len, names)))
    lines = [(line + 0.5, shortened(name)) for line, name in enumerate(found.spaces)]
    return Chart(
        "First tier of each class in each space",
        [
            Raster(paint(found.tiers.T, "viridis"), (0, 0, classes, spaces)),
            Texts(named + 0.5, np.full(len(named), -0.005 * spaces), names, True, "muted"),
        ],
        Axis(limits=(0, classes), shown=False),
        Axis("", (spaces, -headroom), lines),
        colour_bar=ColourBar(colour_map("viridis"), "0%", "100%", "first tier"),
    )
