"""The talk's steps as slides of the page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...comparison.head_to_head import head_to_head
from ...errors import ShapescopeError
from ...evaluation.verdict.default_space import space_to_search
from ...model import talk
from ...model.queries.query import Query
from ...model.space import with_reranking
from ...model.talk import Camera, TalkStep
from ...progress import Progress
from ...search.answering import answer
from ...search.known_answers import look_up
from ..charts.score_charts import score_kinds, scores
from ..figures.sheets import sheet
from ..maps.panels import DIFFERENCE, ROWS, WORKS, PanelStyle
from ..talk import check_talk, shown_results
from .cards import query_card, result_strip
from .contents import LARGE_PIXELS
from .examples import Example, Examples
from .figures import Figure, figure, leads_figure
from .filtering import showable_queries, uses_excluded
from .results import RESULTS
from .summary import leaders
from .tiles import Column, Tiles


@dataclass(frozen=True)
class Slide:
    """A step's `view` under its `caption`, with whichever parts it has, or else its `problem`."""

    view: str
    caption: str
    problem: str = ""
    example: Example | None = None
    camera: Camera | None = None
    columns: Sequence[Column] = ()
    words: str = ""
    figures: Sequence[Figure] = ()


def slides(
    tiles: Tiles, queries: str | None, *, has_media: bool, progress: Progress
) -> list[Slide]:
    """Return a slide for each step. One that uses a filtered-out item loses even its caption."""
    study, made = tiles.study, []
    for step, part in progress.split(study.talk):
        if uses_excluded(study, step):
            made.append(Slide("", "", "It uses an item that this page leaves out."))
            continue
        slide = Slide(step.view, step.caption, camera=step.camera)
        try:
            # The check also keeps a step from downloading a model, or from calling a service.
            problems = check_talk(replace(study, talk=(step,)), progress=part.quiet()).problems
            if problems:
                raise ShapescopeError(problems[0].cause)
            made.append(_filled(slide, step, tiles, queries, has_media, part.quiet()))
        except ShapescopeError as error:
            made.append(replace(slide, problem=_without_folders(str(error))))
    return made


def _without_folders(cause: str) -> str:
    """Return the cause with only the names of files; their paths tell of the author's computer."""
    return re.sub(r"(?<![\w.])(?:[A-Za-z]:|~)?[/\\](?:[^/\\:;\n]+[/\\])+", "", cause)


def _filled(
    slide: Slide,
    step: TalkStep,
    tiles: Tiles,
    queries: str | None,
    has_media: bool,
    progress: Progress,
) -> Slide:
    study, comparison = tiles.study, tiles.comparison
    ranking, names = comparison.ranking, list(step.spaces)
    query = step.query and step.query.among(study.collection)
    if step.view == talk.RESULTS and query:
        names = names or [space_to_search(study, None, query).name]
        found = _example(tiles, step, query, names, shown_results(len(names)), has_media)
        return replace(slide, example=found)
    if step.view == talk.ROBUSTNESS:
        return replace(slide, problem="Only Shapescope's window shows robustness.")
    if step.view == talk.EXPLORER:
        charts = sheet(study, comparison, "atlas", names=names or [ranking.best], progress=progress)
        return replace(slide, figures=[figure([chart], 6) for chart in charts])
    if step.view == talk.HEAD_TO_HEAD:
        names = list(dict.fromkeys([*names, *leaders(ranking)]))
        if len(names) < 2:
            return replace(slide, problem="The study has only one space.")
        pair = head_to_head(study, names[0], names[1], None, progress, queries=queries)
        slide = replace(slide, words=pair.summary)
        if leads := leads_figure(pair):
            return replace(slide, figures=[leads])
        disputed = showable_queries(study, pair.asked, pair.disputed)[:1]
        shown = Examples(study, pair.asked).search(disputed, study.chosen(names[:2]), progress)
        return replace(slide, example=shown[0] if shown else None)
    if step.view == talk.SIDE_BY_SIDE:
        names = names or ranking.contrasting(3)
        found_here = _example(tiles, step, query, names, RESULTS, has_media) if query else None
        kinds = [*ROWS, DIFFERENCE] if step.maps.kind == DIFFERENCE else [*ROWS]
        return replace(
            slide, example=found_here, columns=_columns(tiles, step, names, kinds, progress)
        )
    if step.view == talk.ALL_MAPS:
        names = list(comparison.maps)
        if step.maps.space_order in score_kinds(ranking):
            names = list(scores(comparison, step.maps.space_order).names)
        return replace(
            slide, columns=_columns(tiles, step, names, [step.maps.kind or WORKS], progress)
        )
    return slide


def _example(
    tiles: Tiles, step: TalkStep, query: Query, names: list[str], count: int, has_media: bool
) -> Example:
    study, strips = tiles.study, []
    known = look_up(study, query)
    for space in map(study.space, names):
        if space.fusion and space.fusion.rerank != step.rerank:
            space = with_reranking(space, step.rerank)
        found = answer(study, query, space, count, known=known)
        strips.append(result_strip(found, LARGE_PIXELS, step.camera))
    return Example(query_card(study, query, LARGE_PIXELS, has_media=has_media), strips)


def _columns(
    tiles: Tiles, step: TalkStep, names: list[str], kinds: list[str], progress: Progress
) -> list[Column]:
    options, usual, collection = step.maps, PanelStyle(), tiles.study.collection
    if unmapped := set(names) - tiles.comparison.maps.keys():
        raise ShapescopeError(f"The space '{min(unmapped)}' has no map.")
    style = PanelStyle(
        mode=options.mode or usual.mode,
        shared_scale=options.shared_scale,
        order=options.plane_order or usual.order,
        reference=(options.reference or tiles.works.leader) if DIFFERENCE in kinds else "",
    )
    lit = collection.rows(filter(None, map(collection.whole_id, step.selected)))
    return tiles.columns(names, kinds, progress, style, lit)
