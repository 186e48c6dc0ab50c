"""Commands that make spaces from spaces."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from shapescope.core.errors import ShapescopeError

from .console import (
    AsJson,
    NewName,
    Queries,
    SpaceName,
    StudyPath,
    TableFile,
    editing,
    keep_table,
    load,
    progress_bar,
    say,
    say_json,
    say_table,
    warn,
)
from .create import IdColumn, LabelColumn

CorpusPath = Annotated[Path | None, Option(help="Another study to learn from; it needs no labels.")]
Embedding = Annotated[str, Option(help="lle, diffusion or pca.")]
ClassesOnly = Annotated[
    bool, Option("--classes-only", help="Keep classes only; exact neighbours may be lost.")
]
Seed = Annotated[int, Option(min=0, help="The seed of the sample reduction.")]
Scaled = Annotated[int | None, Option(help="By default, scaled to the data.")]


def prune(
    study: StudyPath,
    space: SpaceName,
    name: Annotated[str | None, Option(help="The new space's name.")] = None,
    keep: Annotated[
        float | None, Option(help="The share of the components to keep; by default 0.25.")
    ] = None,
    budget: Annotated[
        int | None, Option("--bytes", min=1, help="Instead: the most bytes that an item may take.")
    ] = None,
    method: Annotated[
        str | None,
        Option(help="With --bytes: detail, learned, axes, merging, selection or truncation."),
    ] = None,
    precision: Annotated[
        str | None, Option(help="With --bytes: float32, int8, bits or packed.")
    ] = None,
    queries: Queries = None,
    classes_only: ClassesOnly = False,
) -> None:
    """Drop and merge components, or shrink a space to a budget by the best method; without labels.

    \b
    Examples:
      shapescope prune parts.study sprh --name sprh-small --keep 0.25
      shapescope prune photos.study dinov2 --bytes 32 --classes-only
    """
    from shapescope.core.transforms.shrink import shrinking

    with editing(study) as (home, before), progress_bar() as progress:
        after, (note,) = shrinking.reduce_space(
            before,
            space,
            name=name,
            keep=keep,
            budget=budget,
            method=method,
            precision=precision,
            queries=queries,
            classes_only=classes_only,
            progress=progress,
        )
        home.save(after)
    say(note)


def sizes(
    study: StudyPath,
    space: SpaceName,
    no_labels: Annotated[
        bool, Option("--no-labels", help="Measure by the judgements, or else without either.")
    ] = False,
    queries: Queries = None,
    classes_only: ClassesOnly = False,
    figure: Annotated[Path | None, Option(help="Draw the curve, as .png, .svg or .pdf.")] = None,
    table: TableFile = None,
    as_json: AsJson = False,
) -> None:
    """Measure quality against bytes an item, and name the smallest size that loses nothing.

    \b
    Example:
      shapescope sizes photos.study dinov2 --figure sizes.pdf
    """
    from shapescope.core.present.charts.size_charts import (
        trade_off_chart,
        trade_off_record,
        trade_off_table,
    )
    from shapescope.core.present.figures.drawing import Page, save_figure
    from shapescope.core.storage.outputs import check_output
    from shapescope.core.transforms.shrink.size_curve import trade_off

    found = load(study)
    with progress_bar() as progress:
        curve = trade_off(
            found,
            space,
            use_labels=not no_labels,
            queries=queries,
            classes_only=classes_only,
            progress=progress,
        )
    keep_table(trade_off_table(curve), table, found)
    if figure:
        check_output(figure, found)
        save_figure([trade_off_chart(curve)], figure, Page(5.5))
    if as_json:
        say_json(trade_off_record(curve))
    else:
        say_table(trade_off_table(replace(curve, points=tuple(curve.best))))
        say(curve.summary)


def apply(
    recipe: Annotated[Path, Argument(help="A recipe, from 'export'.")],
    sources: Annotated[
        list[Path] | None,
        Argument(metavar="TABLE|FOLDER|FILE", help="Vectors, or items for its extractor."),
    ] = None,
    *,
    out: Annotated[Path, Argument(help="The .parquet, .npz or .csv file to write.")],
    text: Annotated[list[str] | None, Option(help="A text; repeatable.")] = None,
    as_queries: Annotated[
        bool, Option("--as-queries", help="Write rows to search with, not rows to store.")
    ] = False,
    text_column: Annotated[str | None, Option(help="The table's column of texts.")] = None,
    id_column: IdColumn = None,
    label_column: LabelColumn = None,
) -> None:
    """Pass files, texts or a table of vectors of any size through an exported recipe.

    \b
    Examples:
      shapescope apply index.parquet.recipe.json new-documents more.parquet
      shapescope apply index.parquet.recipe.json q.npz --text "who pays?" --as-queries
      shapescope apply sprh-small.json new.csv new-small.csv
    """
    from shapescope.core.deploy import applying
    from shapescope.core.model.table_options import TableOptions

    options = TableOptions(id_column=id_column, label_column=label_column)
    with progress_bar() as progress:
        notes = applying.apply(
            recipe,
            sources,
            out,
            options,
            texts=text,
            text_column=text_column,
            as_queries=as_queries,
            progress=progress,
        )
    warn(notes)
    say(f"Wrote {out}.")


def learn(
    study: StudyPath,
    space: SpaceName,
    name: NewName,
    corpus: CorpusPath = None,
    reduce: Annotated[str, Option(help="erc, kmeans, qrs or none.")] = "erc",
    samples: Annotated[
        int | None, Option(help="The number of training samples L; by default up to 2,000.")
    ] = None,
    s_min: Annotated[
        int | None, Option(help="Instead of L: the ERC tree splits nodes of this size or more.")
    ] = None,
    embedding: Embedding = "lle",
    neighbours: Scaled = None,
    dimensions: Scaled = None,
    bandwidth: Annotated[float, Option(help="The RBF's width, in median distances.")] = 2.0,
    seed: Seed = 0,
    tune: Annotated[
        bool, Option("--tune", help="Search the last three settings with labels.")
    ] = False,
) -> None:
    """Learn a distance: sample reduction, an embedding, and an RBF projection.

    \b
    Examples:
      shapescope learn parts.study sprh --name sprh-lle
      shapescope learn b.study sprh --name sprh-lle --corpus a.study --samples 300
    """
    from shapescope.core.algorithms.manifold.learning import Settings
    from shapescope.core.evaluation.scoring import quick_score
    from shapescope.core.transforms.learn import learning

    settings = Settings(
        reduce=reduce,
        samples=samples,
        min_size=s_min,
        embedding=embedding,
        neighbours=neighbours,
        dimensions=dimensions,
        bandwidth=bandwidth,
        seed=seed,
    )
    with editing(study) as (home, before), progress_bar() as progress:
        after, _, notes = learning.learn(
            before,
            space,
            name=name,
            corpus=load(corpus) if corpus else None,
            settings=settings,
            tuned=tune,
            progress=progress,
        )
        home.save(after)
        pair = after.chosen([space, name])
        if after.collection.can_score(pair[0].rows):
            notes.append(
                learning.describe_change(*(quick_score(after, s).means()["map"] for s in pair))
            )
    for line in notes:
        say(line)


def sweep(
    study: StudyPath,
    space: SpaceName,
    corpus: CorpusPath = None,
    samples: Annotated[
        list[int] | None, Option(help="A number of samples L to try; repeatable.")
    ] = None,
    trials: Annotated[int, Option(min=1, help="Runs at each point.")] = 5,
    embedding: Embedding = "lle",
    seed: Seed = 0,
    out: Annotated[
        Path | None, Option(help="The figures' folder; by default 'figures' in the study.")
    ] = None,
    kind: Annotated[
        Literal["png", "svg", "pdf"], Option("--format", help="The figures' format.")
    ] = "png",
    table: TableFile = None,
    as_json: AsJson = False,
) -> None:
    """Draw retrieval quality and time against the number of samples, for the three reductions.

    \b
    Example:
      shapescope sweep b.study sprh --corpus a.study --out figures --format pdf
    """
    from shapescope.core.algorithms.manifold.learning import Settings
    from shapescope.core.present.charts.retrieval_charts import sweep_charts
    from shapescope.core.present.figures.drawing import save_figure
    from shapescope.core.present.json_records import sweep_record
    from shapescope.core.present.tables.summaries import sweep_table
    from shapescope.core.transforms.learn import sweeping

    found = load(study)
    folder = out or study / "figures"
    if not out and folder.is_symlink():
        raise ShapescopeError(
            f"{folder} is a link that leads out of the study; name a folder with --out."
        )
    folder.mkdir(parents=True, exist_ok=True)
    with progress_bar() as progress:
        settings = Settings(embedding=embedding, seed=seed)
        result = sweeping.sweep(
            found,
            space,
            corpus=load(corpus) if corpus else None,
            sizes=samples,
            trials=trials,
            settings=settings,
            progress=progress,
        )
    stem = "".join(character if character.isalnum() else "-" for character in space)
    paths = [folder / f"sweep-{stem}-{what}.{kind}" for what in ("quality", "time")]
    for chart, path in zip(sweep_charts(space, result), paths):
        save_figure([chart], path)
    rows = sweep_table(result)
    keep_table(rows, table, found)
    if as_json:
        say_json(sweep_record(result))
    else:
        say_table(rows)
        for baseline, value in result.baselines.items():
            say(f"MAP, {baseline}: {value:.3f}")
    warn([f"Wrote {paths[0]} and {paths[1]}."])


def fuse(
    study: StudyPath,
    spaces: Annotated[
        list[str] | None, Argument(help="By default, every extracted and imported space.")
    ] = None,
    name: NewName = "fused",
    weight: Annotated[
        list[float] | None, Option(help="One for each space, in place of chosen ones.")
    ] = None,
    rerank: Annotated[bool, Option(help="Re-rank by diffusion on the neighbour graph.")] = True,
    judgements: Annotated[bool, Option(help="Fit the weights to the study's judgements.")] = True,
    queries: Queries = None,
) -> None:
    """Combine spaces into one, weighted without labels or tuned to a query set's answers.

    \b
    Examples:
      shapescope fuse digits.study
      shapescope fuse parts.study depth sprh --weight 2 --weight 1 --name mix
    """
    from shapescope.core.transforms.fuse.tuning import fuse_and_tune

    if weight and len(weight) != len(spaces or []):
        raise ShapescopeError("Give one --weight for each space that you name, or none.")
    with editing(study) as (home, before), progress_bar() as progress:
        weights = dict(zip(spaces or [], weight or []))
        after, notes = fuse_and_tune(
            before,
            spaces,
            name,
            queries,
            progress,
            weights=weights,
            rerank=rerank,
            use_judgements=judgements,
        )
        home.save(after)
    for line in notes:
        say(line)


def measure(
    study: StudyPath,
    space: SpaceName,
    metric: Annotated[str | None, Option(help="l1, l2 or cosine.")] = None,
    scale: Annotated[str | None, Option(help="centred, balanced, standard or none.")] = None,
) -> None:
    """Change a space's metric or scaling.

    \b
    Example:
      shapescope measure parts.study resnet --metric cosine --scale none
    """
    from shapescope.core.transforms.metric_change import regauge

    with editing(study) as (home, before):
        after = regauge(before, space, metric, scale)
        home.save(after)
    chosen = after.space(space).metric
    say(f"{space}: metric {chosen.name}, scaling {chosen.scaling}.")


def remove(study: StudyPath, space: SpaceName) -> None:
    """Delete a space that no other was made from.

    \b
    Example:
      shapescope remove parts.study sprh-small
    """
    from shapescope.core.transforms import refresh

    with editing(study) as (home, before):
        home.save(refresh.remove(before, space))
    say(f"Removed {space}.")
