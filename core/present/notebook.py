"""Results that show themselves in a notebook, and read well in a console."""

from dataclasses import dataclass
from html import escape

from ..comparison.comparing import Comparison
from ..tables.writing import shown
from .charts.score_charts import ranking_chart, scores
from .figures.drawing import Page, data_uri, render
from .tables.summaries import comparison_table

_COLUMNS = (
    "Space",
    "Verdict",
    "nDCG@10",
    "Forecast",
    "First tier",
    "Raw vectors",
    "Judged",
    "Estimate",
    "Dimensions",
    "Uniformity",
)


@dataclass(frozen=True, eq=False, repr=False)
class ShownComparison(Comparison):
    def __repr__(self) -> str:
        lines = (f"  {name}: {self.ranking.score_text(name)}" for name in self.ranking.estimates)
        return "\n".join([self.ranking.verdict, *lines])

    def _repr_html_(self) -> str:
        table, ranking = comparison_table(self), self.ranking
        kept = [place for place, header in enumerate(table.headers) if header in _COLUMNS]
        lines = (
            "".join(f"<{tag}>{escape(shown(row[place]))}</{tag}>" for place in kept)
            for tag, row in [("th", table.headers), *(("td", row) for row in table.rows)]
        )
        chart = ranking_chart(scores(self, ranking.measure), ranking)
        picture = data_uri(render([chart], "png", Page(4.5), dpi=200))
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(ranking.verdict)}</b> '
            f"{escape(ranking.reason)}</p>"
            f'<img src="{picture}" width="520" alt="{escape(chart.title)}">'
            f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table></div>"
        )
