"""Everything that a comparison of spaces finds."""

from collections.abc import Iterable, Iterator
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
    def has_all_maps(self) -> bool:
        return len(self.maps) == len(self.ranking.estimates)

    @property
    def notes(self) -> list[str]:
        sampled = any(m.trained_on < len(m.rows) for m in self.maps.values())
        note = f"Maps are trained on a sample of at most {TRAINING_ROWS:,} items, and show all."
        scored = bool(self.first_tiers) and any(
            len(m.rows) > ALL_QUERIES_LIMIT for m in self.maps.values()
        )
        tiers = f"First tier is from a sample of {QUICK_QUERIES} queries."
        return self.ranking.notes + [note] * sampled + [tiers] * scored


def compare_in_steps(
    study: Study,
    names: Iterable[str] | None,
    settings: MapSettings,
    *,
    use_labels: bool = True,
    progress: Progress = SILENT,
) -> Iterator[Comparison]:
    """The comparison as it grows: the ranking, then each map from the best down, then
    first tiers."""
    ranking, maps = rank(study, names, progress.part(0, 0.3, "Ranking spaces")), {}
    yield Comparison(ranking, {}, {})
    spaces = study.chosen(ranking.estimates)
    for space, trained in map_spaces(spaces, settings, progress.part(0.3, 0.8)):
        maps[space.name] = trained
        yield Comparison(ranking, dict(maps), {})
    if use_labels and study.collection.can_score(trained.rows):
        tiers = {
            space.name: quick_score(study.collection, space, trained.rows, part).means()[
                "first_tier"
            ]
            for space, part in progress.part(0.8, 1).split(spaces, "Scoring spaces")
        }
        yield Comparison(ranking, maps, tiers)


def compare(
    study: Study,
    names: Iterable[str] | None = None,
    settings: MapSettings | None = None,
    *,
    use_labels: bool = True,
    progress: Progress = SILENT,
) -> Comparison:
    """Rank and map the spaces called `names`, or all. With labels, also measure their
    first tier."""
    settings = settings or MapSettings()
    return [*compare_in_steps(study, names, settings, use_labels=use_labels, progress=progress)][-1]
