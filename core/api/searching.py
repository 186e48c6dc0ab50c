"""Searching a study, and explaining what it finds."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from numpy.typing import ArrayLike

from ..duplicates.finding import copies_of
from ..errors import ShapescopeError
from ..evaluation.verdict.default_space import default_notes, space_to_search
from ..explanation.explaining import Explanation, can_explain, explain_in
from ..model.queries.answer import Answer, Passage
from ..model.study import FUSED, Study
from ..present.figures.drawing import figure_kind
from ..present.json_records import answer_record, copies_record
from ..present.scenes.match_pictures import match_record, match_table, save_match_figure
from ..present.tables.duplicate_tables import held_words
from ..present.tables.summaries import answer_notes, piece_table, results_table
from ..progress import SILENT, Progress
from ..search import answering
from ..search.pieces.results import PieceResult, piece_list
from ..search.queries.parsing import named_query
from ..search.word_search import checked_vocabulary
from ..storage.arrays import is_whole
from ..storage.outputs import check_output
from ..tables.writing import as_lines
from ..transforms.fuse.fusing import with_spaces
from ..wording import as_list
from .listings import Listing, listing_of
from .notes import issue_notes


def use_vocabulary(study: Study, terms: Iterable[str] | None) -> Study:
    """Return `study` with other `terms` by which a network names the regions of its maps.

    None restores the usual terms.
    """
    return replace(study, vocabulary=() if terms is None else checked_vocabulary(as_list(terms)))


class Hits(list[tuple[str, float]]):
    """A list of the ids and distances that a query found."""

    def __init__(self, answer: Answer, inputs: list[Path]) -> None:
        ids = (answer.study.collection.ids[row] for row in answer.rows)
        super().__init__(zip(ids, answer.distances.tolist()))
        self._answer, self._inputs = answer, inputs

    def __reduce__(self) -> tuple[type, tuple[list[tuple[str, float]]]]:
        """It is pickled and copied as a plain list, without the study that it refers to."""
        return list, (list(self),)


def query(
    study: Study,
    example: str | Path | None = None,
    *,
    text: str | None = None,
    vector: ArrayLike | Path | None = None,
    space: str | None = None,
    top: int = 10,
    good: Iterable[str] = (),
    bad: Iterable[str] = (),
    same_size: bool = False,
    part: bool = False,
    any_scale: bool = False,
    where: str | None = None,
    progress: Progress = SILENT,
) -> Hits:
    """Return the ids and distances of the `top` items that are nearest to a query.

    - `example` is an item's id, or a file. Among meshes that have `multiview`, the file may be a
      sketch or a photo.
    - `text` is a question among texts. Among meshes and photos it is words for what they show, and
      may qualify an `example`.
    - `vector` is a query's vector, or a file that holds one.
    - `space` is the space to search. By default it is `fused`, or a single space that clearly beats
      `fused` by labels or judgements.
    - `good` and `bad` are the ids of results that you mark as right or wrong.
    - `same_size` keeps to meshes whose span is within a quarter of the example's.
    - `part` takes the example as a piece of surface, as `find_piece` does. An exact match then has
      the distance 0. With `any_scale`, the piece may be larger or smaller in the meshes.
    """
    asked = named_query(
        study,
        example,
        text=text,
        vector=vector,
        space=space,
        good=good,
        bad=bad,
        same_size=same_size,
        part=part,
        any_scale=any_scale,
    )
    study = with_spaces(study, space or asked.space or FUSED)
    searched = space_to_search(study, space, asked)
    with ThreadPoolExecutor(1) as checker:  # checking takes longer than searching
        is_undamaged = checker.submit(is_whole, searched.vectors)
        found = answering.answer(study.where(where), asked, searched, top, progress=progress)
    if not is_undamaged.result():
        raise ShapescopeError(
            f"'{searched.name}' is damaged, or changed while it was read; try once more, and else "
            "make it again."
        )
    issue_notes([*default_notes(study, space, asked, searched), *answer_notes(found)])
    return Hits(found, [Path(each) for each in (example, vector) if isinstance(each, str | Path)])


def find_piece(
    study: Study,
    file: str | Path,
    *,
    any_scale: bool = False,
    where: str | None = None,
    progress: Progress = SILENT,
) -> list[PieceResult]:
    """Return the meshes that hold the piece of surface in `file`, the exact matches first.

    With `any_scale` it may be larger or smaller there. The index is made on first use.
    """
    asked = named_query(study, file, part=True, any_scale=any_scale)
    found = answering.answer(study.where(where), asked, study.chosen(None)[0], progress=progress)
    issue_notes(found.notes)
    return piece_list(study.collection, found.places) if found.places else []


def passage(study: Study, item: str, text: str, *, space: str | None = None) -> Passage | None:
    """Return the passage of `item` that answers the question `text` best in `space`.

    It has its `text`, `start`, `end` and any `page`. It is None unless the items are texts.
    """
    asked, study = named_query(study, None, text=text), with_spaces(study, space or FUSED)
    searched = space_to_search(study, space, asked)
    return asked.passage(study, searched, study.collection.row(item))


def explain(
    study: Study,
    example: str | Path | None,
    item: str,
    *,
    text: str | None = None,
    spaces: Iterable[str] | None = None,
    figure: str | Path | None = None,
    progress: Progress = SILENT,
) -> list[Explanation]:
    """Return why a query matches `item`, as one explanation for each of the `spaces`.

    The query is an `example`, which is an id or a file. Among texts it may be a `text` instead, and
    `example` is then None. The default space is that of `query`. If `figure` names a file, the
    explanations are also drawn to it.

    An explanation's `query.strongest()` and `item.strongest()` list the regions of each side, with
    how far their removal moves the two apart.
    """
    if figure:
        check_output(Path(figure), study, [Path(example)] if example else [])
        figure_kind(Path(figure))
    asked, names = named_query(study, example, text=text), as_list(spaces)
    study = with_spaces(study, names or FUSED, progress)
    chosen = [study.space(name) for name in names] or [space_to_search(study, None, asked)]
    if not (names or can_explain(study, chosen[0])) and FUSED in study.names:
        chosen = [study.space(FUSED)]
    found = explain_in(study, chosen, asked, study.collection.row(item), progress)
    if figure:
        save_match_figure(found, Path(figure))
    return found


@listing_of.register
def _hits_listing(hits: Hits, study: Study, top: int) -> Listing:
    answer, collection = hits._answer, study.collection
    record = answer_record(answer)
    if places := answer.places:
        table = piece_table(collection, places, len(hits))
        is_scaled = any(match.scale != 1 for match in places.matches)
        lines = as_lines(table, [] if is_scaled else ["Scale"]) if hits else []
        return Listing(table, record, [*lines, places.summary], inputs=hits._inputs)
    table, held = results_table([answer], answer.passages), copies_of(answer.study, answer.query)
    lines = as_lines(table, [] if collection.class_names else ["Class"])
    notes = [held_words(collection, held)] if held else []
    return Listing(
        table, record | copies_record(collection, held), lines, notes, inputs=hits._inputs
    )


@listing_of.register(list)
def _explanations_listing(found: list[Explanation], study: Study, top: int) -> Listing:
    table = match_table(found, top)
    lines = as_lines(table)
    for each in found:
        line = f"In {each.space}, the pair has a distance of {each.distance:.3g}"
        if each.measure == "score":
            scored = "its best passage" if each.passage else "it"
            line += f", and {scored} a score of {each.value:.3g}"
        lines.append(f"{line}.")
    record = {"spaces": list(map(match_record, found))}
    return Listing(table, record, lines, [note for each in found for note in each.notes])
