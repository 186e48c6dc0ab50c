"""The charts that the report draws as figures."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...comparison.head_to_head import HeadToHead
from ..charts.chart import Chart
from ..charts.pair_charts import leads_chart, shown_leads
from ..figures.drawing import Page, render
from .embedding import picture_uri

_LEADS = 12


@dataclass(frozen=True)
class Figure:
    title: str
    source: str


def figure(charts: Sequence[Chart], inches: float = 4.2) -> Figure:
    from PIL import Image

    png = render(charts, "png", Page(inches, len(charts)), dpi=170)
    pixels = np.array(Image.open(io.BytesIO(png)).convert("RGB"))
    return Figure("; ".join(chart.title for chart in charts), picture_uri(pixels, quality=90))


def leads_figure(pair: HeadToHead) -> Figure | None:
    if not pair.leads or pair.asked:
        return None
    return figure([leads_chart(pair, shown_leads(pair, _LEADS))])
