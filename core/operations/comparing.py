"""Everything that a comparison of spaces finds."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..maps.som import TRAINING_ROWS
from ..progress import SILENT, Progress
from ..retrieval.evaluation import ALL_QUERIES_LIMIT
from ..study import Study
from .mapping import MapSettings, SpaceMap, map_spaces
from .ranking import Ranking, rank
from .scoring import QUICK_QUERIES, quick_score


@dataclass(frozen=True, eq=False)
class Comparison:
    """`first_tiers` is empty without labels, and nothing else here reads them."""

    ranking: Ranking
    maps: dict[str, SpaceMap]
    first_tiers: dict[str, float]

    @property
    def notes(self) -> list[str]:
        sampled = any(m.trained_on < len(m.rows) for m in self.maps.values())
        note = f"Maps are trained on a sample of at most {TRAINING_ROWS:,} items, and show all."
        scored = bool(self.first_tiers) and any(
            len(m.rows) > ALL_QUERIES_LIMIT for m in self.maps.values()
        )
        tiers = f"First tier is from a sample of {QUICK_QUERIES} queries."
        return self.ranking.notes + [note] * sampled + [tiers] * scored


def compare(
    study: Study,
    names: Iterable[str] | None = None,
    settings: MapSettings | None = None,
    *,
    use_labels: bool = True,
    progress: Progress = SILENT,
) -> Comparison:
    """Rank and map the spaces called `names`, or all. With labels, also measure their first tier."""
    spaces = study.chosen(names)
    ranking = rank(study, [space.name for space in spaces], progress.part(0, 0.3, "Ranking spaces"))
    maps = {
        s.name: m for s, m in map_spaces(spaces, settings or MapSettings(), progress.part(0.3, 0.8))
    }
    rows, tiers = maps[spaces[0].name].rows, {}
    if use_labels and study.collection.can_score(rows):
        for space, part in progress.part(0.8, 1).split(spaces, "Scoring spaces"):
            evaluation = quick_score(study.collection, space, rows, part)
            tiers[space.name] = evaluation.means()["first_tier"]
    return Comparison(ranking, {name: maps[name] for name in ranking.estimates}, tiers)
