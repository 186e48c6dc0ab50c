"""Everything that a comparison of spaces finds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from ..algorithms.som.training import TRAINING_ROWS
from ..duplicates.finding import find_duplicates
from ..errors import ItemError
from ..evaluation.answer_measures import SetEvaluation, score_pieces
from ..evaluation.verdict.rank_spaces import UNCOUNTED, rank, with_copies
from ..evaluation.verdict.ranking import Ranking
from ..mapping.maps import MapSettings, SpaceMap, map_spaces
from ..model.study import Study
from ..progress import SILENT, Progress
from .costs import SpaceCost, cheaper_advice, cost_of
from .fusion_steps import NEEDS_LABELS, StepScores, credit, step_scores, winner_with_steps
from .raw_scores import RawScore, raw_scores, reversal

_SEARCHED_UNASKED = 5000  # items; among more, counting their copies could take minutes


@dataclass(frozen=True, eq=False)
class Comparison:
    """What `compare` finds: the `ranking`, and each space's self-organizing map in `maps`.

    `costs` has each space's times and bytes, and `raw` its score with the vectors as they are.
    `pieces` has the piece index's measures, if the answers of a set of pieces decide. `steps` has
    the scores of spaces that were whitened and re-ranked: of all on request, and else of the best.
    """

    ranking: Ranking
    maps: dict[str, SpaceMap]
    costs: dict[str, SpaceCost]
    raw: dict[str, RawScore]
    pieces: SetEvaluation | None = None
    steps: dict[str, StepScores] = field(default_factory=dict)

    @property
    def first_tiers(self) -> dict[str, float]:
        """Empty unless labels decide."""
        return self.ranking.first_tiers

    @property
    def has_all_maps(self) -> bool:
        return len(self.maps) == len(self.ranking.estimates)

    @property
    def notes(self) -> list[str]:
        notes = list(self.ranking.notes)
        if any(trained.trained_on < len(trained.rows) for trained in self.maps.values()):
            notes.append(
                f"Maps are trained on a sample of at most {TRAINING_ROWS:,} items, and show all."
            )
        return notes


def compare_in_steps(
    study: Study,
    names: Iterable[str] | None,
    settings: MapSettings,
    *,
    use_labels: bool = True,
    queries: str | None = None,
    steps: bool = False,
    progress: Progress = SILENT,
) -> Iterator[Comparison]:
    """The comparison as it grows: the ranking, then its advice with each map, and any copies."""
    ranking = rank(
        study,
        names,
        use_labels=use_labels,
        queries=queries,
        progress=progress.part(0, 0.4, "Ranking spaces"),
    )
    spaces = study.chosen(ranking.estimates)
    costs = {
        space.name: cost_of(study, space, ranking.asked) for space in progress.quiet().over(spaces)
    }
    comparison = Comparison(ranking, maps={}, costs=costs, raw={})
    yield comparison
    raw = raw_scores(study, ranking, progress.part(0.4, 0.45, "Scoring the raw vectors"))
    stepped = step_scores(study, ranking, progress.part(0.45, 0.5, "Re-ranking"), every=steps)
    advice = [reversal(ranking, raw), cheaper_advice(study, ranking, costs)]
    if ranking.asked and ranking.answered:
        pieces = None
        try:
            pieces = score_pieces(study, ranking.asked, study.shared_rows(spaces), progress)
        except ItemError as error:
            advice = [str(error)]
        if pieces:
            comparison = replace(comparison, pieces=pieces)
            advice = [
                "A space takes each piece for a whole mesh. The piece index, which Retrieve uses "
                f"for them, has nDCG@10 {pieces.ndcg.mean():.0%}."
            ]
    decision = replace(ranking.decision, advice=" ".join(filter(None, advice)))
    credits = [credit(study, ranking, stepped), winner_with_steps(ranking, stepped)]
    ranking = replace(ranking, decision=decision, credit=" ".join(filter(None, credits)))
    if steps and not ranking.tiers:
        ranking = replace(ranking, notes=[*ranking.notes, NEEDS_LABELS])
    comparison = replace(comparison, ranking=ranking, raw=raw, steps=stepped)
    # All maps are turned to match the first. Those that the window opens on come next.
    in_turn = study.chosen([spaces[0].name, *ranking.contrasting(3), *ranking.estimates])
    for space, trained in map_spaces(study, in_turn, settings, progress.part(0.5, 1)):
        maps = comparison.maps | {space.name: trained}
        comparison = replace(comparison, maps={n: maps[n] for n in ranking.estimates if n in maps})
        yield comparison
    if ranking.copies == UNCOUNTED and len(study.collection) <= _SEARCHED_UNASKED:
        found = find_duplicates(study, progress.part(0, 1))
        yield replace(comparison, ranking=with_copies(study, ranking, found, progress.quiet()))


def compare(
    study: Study,
    names: Iterable[str] | None = None,
    settings: MapSettings | None = None,
    *,
    use_labels: bool = True,
    queries: str | None = None,
    steps: bool = False,
    progress: Progress = SILENT,
) -> Comparison:
    """Rank and map the spaces called `names`, or all. Labels decide, unless told not to."""
    settings = settings or MapSettings()
    return [
        *compare_in_steps(
            study,
            names,
            settings,
            use_labels=use_labels,
            queries=queries,
            steps=steps,
            progress=progress,
        )
    ][-1]
