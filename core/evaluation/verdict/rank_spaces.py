"""Ranking a study's spaces, for a query set or for finding like items."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...arrays import FloatArray, IntArray
from ...duplicates.cache import Duplicates, was_searched
from ...duplicates.finding import known_duplicates
from ...duplicates.grouping import counted_once, grouped
from ...errors import ShapescopeError
from ...model.queries.query_set import QuerySet
from ...model.recipes import heads
from ...model.space import Space
from ...model.study import FUSED, Study
from ...parallel import spread
from ...progress import SILENT, Progress
from ...search.encoding import can_encode, out_of_reach
from ...wording import Note, counted, listed
from .. import answer_measures
from ..answer_measures import SetEvaluation, score_set
from ..class_measures import MEASURES, Evaluation
from ..cross_validation import is_fitted
from ..judging.item_judging import Assessment, assess
from ..judging.question_judging import assess_set, invitation_to_ask, purpose_of
from ..relevance import FEWEST_JUDGEMENTS, are_enough, choose_basis, choose_queries
from ..scoring import QUICK_QUERIES, quick_score
from .findings import label_free_findings
from .fusion_rival import fusion_rival
from .ranking import Ranking
from .verdict import by_answers, by_estimate, by_forecast, by_judgements, by_labels

UNCOUNTED = "Some items seem to be copies; look for duplicates to count them."
_MANY_COPIES = 0.01  # a smaller share of duplicates is not worth a warning
_INFLATED = 0.01  # nor is a smaller rise of the score


def rank(
    study: Study,
    names: Iterable[str] | None = None,
    *,
    use_labels: bool = True,
    queries: str | None = None,
    progress: Progress = SILENT,
) -> Ranking:
    """Rank the spaces called `names`, or all, on the items that they share."""
    chosen = study.chosen(names)
    shared = study.shared_rows(chosen)
    found = label_free_findings(study, chosen, shared, progress.part(0, 0.7))
    notes = list(found.notes)
    if len(shared) < max(len(space.rows) for space in chosen):
        notes.append(f"The spaces are compared on the {len(shared):,} items that they share.")
    singles = [space.name for space in chosen if not space.fusion] or list(found.estimates)
    # The estimate looks at the very neighbourhoods that these were fitted to.
    fitted = [space.name for space in chosen if is_fitted(study, space)]
    trusted = [name for name in singles if name not in (*found.shuffled, *fitted)]
    if not trusted:
        trusted, fitted = singles, []
    estimates = {name: found.estimates[name] for name in trusted}
    decision = by_estimate(estimates, len(found.rows), found.camps)
    if found.shuffled:
        decision = replace(decision, sure=False)
    scores = {name: each.value for name, each in found.estimates.items()}
    asked = choose_queries(study, queries, use_labels=use_labels)
    basis = choose_basis(study, shared, use_labels=use_labels, asked=asked)
    tiers: dict[str, FloatArray] = {}
    answered: dict[str, SetEvaluation] = {}
    judged: Assessment | None = None
    if asked:
        asked = asked if use_labels else _only_marks(asked)
        answered, judged = _for_queries(study, chosen, asked, shared, notes, progress.part(0.7, 1))
        ndcg = {name: each.ndcg for name, each in answered.items()}
        scores = dict.fromkeys(scores, -1.0) | {name: each.mean() for name, each in ndcg.items()}
        ndcg = {name: ndcg[name] for name in singles if name in ndcg} or ndcg
        decision = by_forecast(judged) if judged else by_answers(ndcg, purpose_of(asked))
    elif basis == "labels":
        tiers = _first_tiers(study, chosen, shared, notes, progress.part(0.7, 1))
        decision = by_labels({name: tiers[name] for name in singles}, decision)
        scores = {name: float(values.mean()) for name, values in tiers.items()}
        if len(study.likenesses) >= FEWEST_JUDGEMENTS:
            judgements = counted(len(study.likenesses), "judgement")
            notes.append(f"Labels decide, and not the {judgements}.")
    elif use_labels and study.collection.class_names:
        notes.append("Too few of these items share a class for the labels to decide.")
    # Fusions get no score by judgements, since they may have been fitted to them.
    if basis == "judgements" and (unfused := [space for space in chosen if not space.fusion]):
        judged = assess(study, unfused, shared, progress=progress.part(0.7, 1))
        decision = by_judgements(judged, decision)
    if judged:
        scores = dict.fromkeys(scores, -1.0) | judged.shares
    best = study.space(decision.best)
    if (tiers or answered) and heads(study.spaces)[best] is not best:
        notes.append(
            f"{best.name} was picked from its descriptor's variants by these same queries, which "
            "flatters its score; varying the descriptor scores that choice on others."
        )
    fitted = fitted if decision.basis == "estimate" else []
    if fitted:
        notes.append(
            f"Left out, as the estimate flatters what was fitted to the items: {listed(fitted)}."
        )
    copies = UNCOUNTED if _seem_copied(study, shared, found.near_copies) else ""
    order = sorted(scores, key=lambda name: -scores[name])
    ranking = Ranking(
        estimates={name: found.estimates[name] for name in order},
        tiers={name: tiers[name] for name in order if tiers},
        judged=judged,
        decision=decision,
        fusions=[name for name in order if name not in singles],
        shuffled=found.shuffled,
        rows=found.rows,
        neighbours={name: found.neighbours[name] for name in order},
        agreement=found.agreement_in(order),
        copies=copies,
        asked=asked,
        answered={name: answered[name] for name in order if name in answered},
        fitted=fitted,
        invitation="" if asked else invitation_to_ask(study),
        notes=[*notes, copies] if copies else notes,
        rival=fusion_rival(study, use_labels=use_labels) if FUSED in scores and not asked else None,
    )
    known = known_duplicates(study) if copies or was_searched(study) else None
    return with_copies(study, ranking, known, progress.quiet()) if known else ranking


def _only_marks(asked: QuerySet) -> QuerySet:
    """Without the answers that came with it, which are labels too."""
    return replace(asked, answers={name: asked.answers[name] for name in asked.marked})


def _for_queries(
    study: Study,
    spaces: list[Space],
    asked: QuerySet,
    rows: IntArray,
    notes: list[str],
    progress: Progress,
) -> tuple[dict[str, SetEvaluation], Assessment | None]:
    """The measures by the answers if enough queries have whole ones, and else a forecast."""
    reached = [space for space in spaces if can_encode(study, space, asked)]
    if not reached:
        raise ShapescopeError(out_of_reach(study, spaces[0], asked))
    if lacking := [space.name for space in spaces if space not in reached]:
        notes.append(f"The queries '{asked.name}' have no vectors for {listed(lacking)}.")
    relevance, left_out = answer_measures.by_answers(study, asked, rows)
    whole = sum(asked.ids[place] not in asked.marked for place in relevance.queries)
    if whole and are_enough(whole, len(asked)):
        notes += left_out
        return {
            s.name: score_set(study, s, asked, rows, p) for s, p in progress.split(reached)
        }, None
    if not asked.marked:
        notes += left_out[:1]
    # A fusion gets no forecast: it would be measured against itself.
    singles = [space for space in reached if not space.fusion] or reached
    return {}, assess_set(study, singles, asked, rows, progress)


def _seem_copied(study: Study, rows: IntArray, near_copies: IntArray) -> bool:
    """Whether equal files, near-equal vectors or the user's decisions make a search worthwhile."""
    files = (
        [file.digest for row in rows.tolist() if (file := study.collection.file(row))]
        if study.collection.files
        else []
    )
    confirmed = sum(each.relation == "copy" for each in study.judgements)
    hints = max(len(files) - len(set(files)), len(near_copies), confirmed)
    return hints >= max(2, _MANY_COPIES * len(rows))


def with_copies(study: Study, ranking: Ranking, found: Duplicates, progress: Progress) -> Ranking:
    """The ranking with the count of copies that the search for duplicates has `found`."""
    rows = study.shared_rows(study.chosen(ranking.estimates))
    best = study.space(ranking.best) if ranking.tiers else None
    copies = _on_copies(study, rows, found, best, progress)
    notes = [note for note in ranking.notes if note != UNCOUNTED]
    return replace(
        ranking, copies=copies, notes=[*notes, Note(copies, "count_once")] if copies else notes
    )


def _on_copies(
    study: Study, rows: IntArray, found: Duplicates, best: Space | None, progress: Progress
) -> str:
    """A warning if duplicates distort the comparison, with what they add to the `best` space."""
    view = study.only(rows)
    fewer = counted_once(view, grouped(view, found).same).collection.kept(rows)
    copies = f"{counted(len(rows) - len(fewer), 'item')} of {len(rows):,} are copies"
    if len(rows) - len(fewer) < max(2, _MANY_COPIES * len(rows)):
        return ""
    if best is None:
        return f"{copies}, and take the places of other results."
    if not study.collection.can_score(fewer):
        return ""
    raised, true = (quick_score(study, best, each, progress).means() for each in (rows, fewer))
    measure = max(("first_tier", "nn"), key=lambda name: raised[name] - true[name])
    if raised[measure] - true[measure] < _INFLATED:
        return ""
    name = "first tier" if measure == "first_tier" else "nearest-neighbour score"
    change = f"from {true[measure]:.0%} to {raised[measure]:.0%}"
    return f"{copies}. They raise the {name} of {best.name} {change}."


def _first_tiers(
    study: Study,
    spaces: Sequence[Space],
    rows: IntArray,
    notes: list[str],
    progress: Progress,
) -> dict[str, FloatArray]:
    """Each space's first tier for each query."""

    def scored(space: Space) -> Evaluation:
        return quick_score(study, space, rows, progress.quiet())

    singles = [space for space in spaces if not space.fusion]
    found = dict(zip(singles, spread(scored, singles, progress)))
    # A fusion takes as long as all its members, so its queries get all cores.
    found |= {space: scored(space) for space in spaces if space.fusion}
    if found[spaces[0]].sampled:
        notes.append(f"First tier is from a sample of {QUICK_QUERIES} queries.")
    column = MEASURES.index("first_tier")
    return {space.name: found[space].values[:, column] for space in spaces}
