"""Commands that read a study and change nothing."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from shapescope.core.errors import ItemError, ShapescopeError
from shapescope.core.progress import Progress

from .console import (
    AsJson,
    LabelSet,
    Once,
    Queries,
    SpaceName,
    StudyPath,
    TableFile,
    Where,
    keep_table,
    limited,
    load,
    progress_bar,
    say,
    say_json,
    say_table,
    view,
    warn,
)

if TYPE_CHECKING:
    from shapescope.core.model.queries.answer import Answer
    from shapescope.core.model.queries.query_set import QuerySet
    from shapescope.core.model.study import Study

Spaces = Annotated[list[str] | None, Option("--space", help="Only this space; repeat for several.")]


def compare(
    study: StudyPath,
    spaces: Spaces = None,
    size: Annotated[str, Option(help="The maps' COLUMNSxROWS, or 'auto'.")] = "12x9",
    hexagonal: Annotated[bool, Option("--hexagonal", help="Use a hexagonal grid.")] = False,
    trainer: Annotated[str, Option(help="batch, or MiniSom's sequential.")] = "batch",
    bins: Annotated[int, Option(help="Bins of the distance histogram.")] = 8,
    seed: Annotated[int, Option(help="The first map's seed.")] = 0,
    seeds: Annotated[int, Option(help="Maps to train for each space.")] = 5,
    cells: Annotated[Path | None, Option(help="Write each item's cell to this .csv file.")] = None,
    where: Where = None,
    once: Once = False,
    labels: LabelSet = None,
    no_labels: Annotated[
        bool, Option("--no-labels", help="Read neither labels nor given answers.")
    ] = False,
    steps: Annotated[
        bool, Option("--steps", help="Also score each space whitened and re-ranked, as in 'fused'.")
    ] = False,
    queries: Queries = None,
    table: TableFile = None,
    as_json: AsJson = False,
) -> None:
    """Rank the feature spaces, best first, for a query set or for finding like items.

    \b
    Example:
      shapescope compare parts.study --size 20x15 --hexagonal --cells cells.csv
    """
    from shapescope.core.algorithms.maps.grid import Grid, suggested_grid
    from shapescope.core.comparison import comparing
    from shapescope.core.mapping.maps import MapSettings
    from shapescope.core.present.json_records import comparison_record
    from shapescope.core.present.tables.summaries import cells_table, comparison_table

    found = view(study, where, labels, once, spaces)
    sides = re.fullmatch(r"(\d+)\s*[x×]\s*(\d+)", size.lower())
    if not sides and size != "auto":
        raise ShapescopeError(f"'{size}' is not a map size; write it like 12x9, or 'auto'.")
    grid = (
        Grid(int(sides[1]), int(sides[2]), hexagonal)
        if sides
        else suggested_grid(len(found.collection), hexagonal)
    )
    with progress_bar() as progress:
        settings = MapSettings(grid, trainer, seed, seeds, bins)
        comparison = comparing.compare(
            found,
            spaces,
            settings,
            use_labels=not no_labels,
            queries=queries,
            steps=steps,
            progress=progress,
        )
    scores, ranking = comparison_table(comparison), comparison.ranking
    keep_table(scores, table, found)
    if cells:
        keep_table(cells_table(found.collection, comparison.maps), cells, found)
    if as_json:
        say_json(comparison_record(comparison))
    else:
        errors = ("Quantisation error", "Topographic error")
        for_items = ("Estimate", "Structure", "Breadth", "Consensus") if ranking.asked else ()
        say_table(scores, leave_out=("Interval", "Spread", "Heterogeneity", *errors, *for_items))
        say(ranking.verdict)
        warn(filter(None, [ranking.reason, ranking.invitation]))
        if ranking.camps:
            warn(
                [f"To see the difference and choose with one click, run: shapescope judge {study}"]
            )
        elif ranking.can_be_settled:
            warn([f"To settle it in about five minutes, run: shapescope judge {study}"])
    warn(comparison.notes)


def versus(
    study: StudyPath,
    first: SpaceName,
    second: SpaceName,
    by: Annotated[str | None, Option(help="The column of groups; by default the classes.")] = None,
    top: Annotated[int, Option(min=1, help="How many of the most disputed queries.")] = 10,
    where: Where = None,
    once: Once = False,
    labels: LabelSet = None,
    queries: Queries = None,
    table: TableFile = None,
    as_json: AsJson = False,
) -> None:
    """Set two spaces head to head: who wins in which group, and the queries they dispute most.

    \b
    Example:
      shapescope versus psb.study depth sprh --table leads.csv
    """
    from shapescope.core.comparison.head_to_head import head_to_head
    from shapescope.core.present.charts.pair_charts import leads_table
    from shapescope.core.present.json_records import head_to_head_record

    found = view(study, where, labels, once, [first, second])
    with progress_bar() as progress:
        pair = head_to_head(found, first, second, by, progress, queries=queries)
    keep_table(leads_table(pair), table, found)
    record = head_to_head_record(found.collection, pair, top)
    if as_json:
        say_json(record)
        return
    if pair.overall:
        say_table(leads_table(pair))
    say(pair.summary)
    disputed = map(pair.asked.title, record["disputed"]) if pair.asked else record["disputed"]
    say(f"Most disputed: {('; ' if pair.asked else ', ').join(disputed)}.")


def query(
    study: StudyPath,
    example: Annotated[
        str | None,
        Argument(
            metavar="[ITEM|FILE]",
            help="An item's id, a file like the items, or a picture of a mesh.",
        ),
    ] = None,
    text: Annotated[
        str | None,
        Option(help="A text like the items; or words for meshes and photos, alone or with one."),
    ] = None,
    vector: Annotated[Path | None, Option(help="Query by the one vector in this file.")] = None,
    space: Annotated[
        str | None, Option(help="The space to search; by default 'fused', unless one beats it.")
    ] = None,
    top: Annotated[int, Option(min=1, help="How many results.")] = 10,
    good: Annotated[
        list[str] | None, Option(help="A further good example's id; repeatable.")
    ] = None,
    bad: Annotated[list[str] | None, Option(help="A bad result's id; repeatable.")] = None,
    same_size: Annotated[
        bool, Option("--same-size", help="Only meshes of about the example's size.")
    ] = False,
    part: Annotated[
        bool, Option("--part", help="FILE is a piece of surface: list the meshes that hold it.")
    ] = False,
    any_scale: Annotated[
        bool, Option("--any-scale", help="With --part: also where it is larger or smaller.")
    ] = False,
    where: Where = None,
    once: Once = False,
    table: TableFile = None,
    as_json: AsJson = False,
) -> None:
    """List the items nearest to a stored item, a file, a text or a vector.

    \b
    Examples:
      shapescope query parts.study bracket.stl --top 5
      shapescope query parts.study clamp.stl --part
      shapescope query psb.study m1298 --good m1299 --bad m16
      shapescope query tickets.study --text "my card has not arrived"
      shapescope query psb.study m804 --text "with arms"
      shapescope query psb.study sketch.png
      shapescope query parts.study --vector new.npy --space resnet
    """
    from shapescope.core.duplicates.finding import copies_of
    from shapescope.core.evaluation.verdict.default_space import default_notes, space_to_search
    from shapescope.core.present.json_records import copies_record, results_record
    from shapescope.core.present.tables.duplicate_tables import held_words
    from shapescope.core.present.tables.summaries import answer_notes, results_table
    from shapescope.core.search.answering import answer
    from shapescope.core.search.engine import Results
    from shapescope.core.search.queries.parsing import named_query
    from shapescope.core.storage.arrays import is_whole

    # Checking a large study takes longer than searching it, so only what is searched is checked.
    wanted = space or (None if vector else "fused")
    found = limited(load(study, wanted, deferring=True, only=space), where, once)
    collection = found.collection
    asked = named_query(
        found,
        example,
        text=text,
        vector=vector,
        space=space,
        good=good or [],
        bad=bad or [],
        same_size=same_size,
        part=part,
        any_scale=any_scale,
    )
    chosen = space_to_search(found, space, asked)
    with ThreadPoolExecutor(1) as checker:
        whole = checker.submit(is_whole, chosen.vectors)
        results = answer(found, asked, chosen, top)
    if not whole.result():
        load(study).space(chosen.name)  # which says what is damaged
        raise ShapescopeError(f"{study} changed while it was read; try again.")
    if results.places:
        _say_places(results, top, table, [Path(example or "")], any_scale, as_json)
        return
    passages = results.passages
    listing = results_table([results], passages)
    keep_table(listing, table, found, [Path(each) for each in (example, vector) if each])
    held = copies_of(found, asked)
    if as_json:
        record = results_record(
            collection, chosen.name, Results(results.rows, results.distances), passages
        )
        say_json(record | copies_record(collection, held))
    else:
        warn([held_words(collection, held)] if held else [])
        say_table(listing, leave_out=[] if collection.class_names else ["Class"])
    warn([*default_notes(found, space, asked, chosen), *answer_notes(results)])


def _say_places(
    answer: "Answer",
    top: int,
    table: Path | None,
    inputs: list[Path],
    any_scale: bool,
    as_json: bool,
) -> None:
    from shapescope.core.present.json_records import piece_record
    from shapescope.core.present.tables.summaries import piece_table

    study, found = answer.study, answer.places
    assert found
    listing = piece_table(study.collection, found, top)
    keep_table(listing, table, study, inputs)
    if as_json:
        say_json(piece_record(study.collection, found, top))
    else:
        if listing.rows:
            say_table(listing, leave_out=[] if any_scale else ["Scale"])
        say(found.summary)
    warn(found.notes)


def duplicates(
    study: StudyPath, where: Where = None, table: TableFile = None, as_json: AsJson = False
) -> None:
    """List the groups of items that are the same, scaled, mirrored or revised. No file is touched.

    \b
    Example:
      shapescope duplicates parts.study --table groups.csv
    """
    from shapescope.core.duplicates.grouping import duplicate_groups
    from shapescope.core.present.tables.duplicate_tables import (
        duplicate_list,
        groups_table,
        summary,
    )

    found = view(study, where)
    with progress_bar() as progress:
        grouping = duplicate_groups(found, progress)
    listing = groups_table(found.collection, grouping)
    keep_table(listing, table, found)
    if as_json:
        listed = duplicate_list(found.collection, grouping)
        say_json(listed._asdict() | {"pairs": [pair._asdict() for pair in listed.pairs]})
    else:
        if listing.rows:
            blank = [
                h for h, *cells in zip(listing.headers, *listing.rows) if set(cells) <= {"", "open"}
            ]
            say_table(listing, leave_out=blank)
        say(summary(grouping))
    warn(grouping.notes)


def evaluate(
    study: Annotated[
        Path, Argument(metavar="STUDY|MATRIX", help="A study, or a PSB .matrix file.")
    ],
    spaces: Spaces = None,
    labels: Annotated[
        str | None, Option(help="A label set or file to score against; a .matrix needs its .cla.")
    ] = None,
    where: Where = None,
    once: Once = False,
    average: Annotated[Literal["query", "class"], Option(help="What each mean is over.")] = "query",
    queries: Annotated[
        str | None,
        Option(help="A query set; or the most items to query by, 1,000 by default above 5,000."),
    ] = None,
    table: TableFile = None,
    as_json: AsJson = False,
) -> None:
    """Score retrieval against a query set's answers, or against labels as the PSB does.

    \b
    Examples:
      shapescope evaluate psb.study --space fused --average class
      shapescope evaluate theirs.matrix --labels test.cla
    """
    from shapescope.core.evaluation.matrices import score_matrix
    from shapescope.core.evaluation.relevance import NO_QUERIES, choose_queries
    from shapescope.core.evaluation.scoring import score
    from shapescope.core.present.tables.summaries import measures_table

    found, inputs = None, []
    limit = max(1, int(queries)) if queries and queries.isdecimal() else None
    with progress_bar() as progress:
        if study.suffix.lower() == ".matrix" and not study.is_dir():
            if where or once:
                raise ShapescopeError(
                    "A .matrix has no columns or files; leave --where and --count-once out."
                )
            inputs = [study, Path(labels) if labels else study.with_suffix(".cla")]
            evaluations = {study.stem: score_matrix(study, inputs[1], progress)}
        else:
            found = view(study, where, labels, once, spaces)
            if asked := choose_queries(found, NO_QUERIES if limit else queries):
                _evaluate_set(found, spaces, asked, table, as_json, progress)
                return
            evaluations = {
                space.name: score(found, space, queries=limit, progress=part)
                for space, part in progress.split(found.chosen(spaces), "Scoring spaces")
            }
    measures = measures_table(evaluations, average == "class")
    keep_table(measures, table, found, inputs)
    if as_json:
        entries = [
            {"name": name, **e.means(average == "class"), "queries": len(e.queries)}
            for name, e in evaluations.items()
        ]
        say_json({"spaces": entries})
    else:
        say_table(measures)
    warn([note for each in evaluations.values() for note in each.notes][:1])


def _evaluate_set(
    study: "Study",
    names: list[str] | None,
    asked: "QuerySet",
    table: Path | None,
    as_json: bool,
    progress: Progress,
) -> None:
    from shapescope.core.evaluation.answer_measures import score_pieces, score_set
    from shapescope.core.model.queries.answer import PIECE_INDEX
    from shapescope.core.present.tables.answer_tables import answers_record, answers_table
    from shapescope.core.search.encoding import can_encode, out_of_reach

    chosen = study.chosen(names)
    spaces = [space for space in chosen if names or can_encode(study, space, asked)] or chosen
    found = {
        s.name: score_set(study, s, asked, None, p)
        for s, p in progress.split(spaces, "Scoring spaces")
    }
    if not names:
        try:
            if pieces := score_pieces(study, asked, None, progress):
                found[PIECE_INDEX] = pieces
        except ItemError as error:
            warn([str(error)])
    keep_table(answers_table(found), table, study)
    if as_json:
        say_json(answers_record(found))
    else:
        say_table(answers_table(found))
    warn(dict.fromkeys(note for each in found.values() for note in each.notes))
    warn(out_of_reach(study, space, asked) for space in chosen if space not in spaces)
