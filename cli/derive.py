"""Commands that make spaces from spaces."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from shapescope.core import api
from shapescope.core.errors import ShapescopeError

from .console import (
    AsJson,
    NewName,
    Queries,
    SpaceName,
    StudyPath,
    TableFile,
    load,
    notes_to,
    progress_bar,
    say,
    show,
    warn,
)

CorpusPath = Annotated[Path | None, Option(help="Another study to learn from; it needs no labels.")]
Embedding = Annotated[str, Option(help="The embedding: lle, diffusion or pca.")]
ClassesOnly = Annotated[
    bool,
    Option("--classes-only", help="Aim to keep the classes, even if exact neighbours are lost."),
]
Seed = Annotated[int, Option(min=0, help="The seed of the sample reduction.")]
Weights = Annotated[
    list[float] | None, Option(help="A weight for each space that you name, in the same order.")
]


def _add(
    path: Path, make: Callable[..., "api.Study"], *arguments: Any, **keywords: Any
) -> "api.Study":
    """Save the study with the space that an API function makes. Its notes are the result."""
    notes: list[str] = []
    with api.editing(path) as (home, before), progress_bar() as progress, notes_to(notes.extend):
        after = make(before, *arguments, **keywords, progress=progress)
        home.save(after)
    for note in notes:
        say(note)
    return after


def prune(
    study: StudyPath,
    space: SpaceName,
    name: Annotated[
        str | None, Option(help="The new space's name; by default one such as sprh-pruned.")
    ] = None,
    keep: Annotated[
        float | None, Option(help="The share of the components to keep; by default 0.25.")
    ] = None,
    budget: Annotated[
        int | None,
        Option(
            "--bytes", min=1, help="The most bytes that an item may take, in the place of --keep."
        ),
    ] = None,
    method: Annotated[
        str | None,
        Option(
            help="How to reach --bytes: detail, learned, axes, merging, selection or truncation. "
            "By default the best is chosen."
        ),
    ] = None,
    precision: Annotated[
        str | None, Option(help="The precision for --bytes: float32, int8, bits or packed.")
    ] = None,
    queries: Queries = None,
    classes_only: ClassesOnly = False,
) -> None:
    """Add a smaller version of a space, with fewer components or fewer bytes.

    It needs no labels. For --bytes, the method is chosen to suit any search, unless you give
    --queries or --classes-only.

    \b
    Examples:
      shapescope prune parts.study sprh --name sprh-small --keep 0.25
      shapescope prune photos.study dinov2 --bytes 32 --classes-only
    """
    _add(
        study,
        api.prune,
        space,
        name=name,
        keep=keep,
        bytes=budget,
        method=method,
        precision=precision,
        queries=queries,
        classes_only=classes_only,
    )


def sizes(
    study: StudyPath,
    space: SpaceName,
    no_labels: Annotated[
        bool,
        Option(
            "--no-labels", help="Read no labels, and measure by the judgements if there are any."
        ),
    ] = False,
    queries: Queries = None,
    classes_only: ClassesOnly = False,
    figure: Annotated[Path | None, Option(help="Draw the curve, as .png, .svg or .pdf.")] = None,
    table: TableFile = None,
    as_json: AsJson = False,
) -> None:
    """Measure a space's quality at many sizes, and name the smallest that loses nothing.

    \b
    Example:
      shapescope sizes photos.study dinov2 --figure sizes.pdf
    """
    found = load(study)
    with progress_bar() as progress:
        curve = api.trade_off(
            found,
            space,
            use_labels=not no_labels,
            queries=queries,
            classes_only=classes_only,
            progress=progress,
        )
    listing = api.listing(found, curve)
    if figure:
        listing.save_figure(figure)
    show(listing, table, as_json)


def learn(
    study: StudyPath,
    space: SpaceName,
    name: NewName,
    corpus: CorpusPath = None,
    reduce: Annotated[str, Option(help="The sample reduction: erc, kmeans, qrs or none.")] = "erc",
    samples: Annotated[
        int | None, Option(help="The number of training samples L; by default up to 2,000.")
    ] = None,
    s_min: Annotated[
        int | None,
        Option(
            help="In the place of --samples, let the ERC tree split nodes of at least this size."
        ),
    ] = None,
    embedding: Embedding = "lle",
    neighbours: Annotated[
        int | None, Option(help="The number of neighbours of a sample; by default up to 20.")
    ] = None,
    dimensions: Annotated[
        int | None, Option(help="The length of the new vectors; by default up to 256.")
    ] = None,
    bandwidth: Annotated[
        float, Option(help="The width of the RBF network's units, in median distances.")
    ] = 2.0,
    seed: Seed = 0,
    tune: Annotated[
        bool,
        Option("--tune", help="Let the labels choose the neighbours, dimensions and bandwidth."),
    ] = False,
) -> None:
    """Add a space whose distance is learned from another, without labels.

    \b
    Examples:
      shapescope learn parts.study sprh --name sprh-lle
      shapescope learn b.study sprh --name sprh-lle --corpus a.study --samples 300
    """
    settings = api.Settings(
        reduce=reduce,
        samples=samples,
        min_size=s_min,
        embedding=embedding,
        neighbours=neighbours,
        dimensions=dimensions,
        bandwidth=bandwidth,
        seed=seed,
    )
    after = _add(study, api.learn, space, name=name, corpus=corpus, settings=settings, tune=tune)
    if gain := api.learning_gain(after, name):
        say(gain)


def sweep(
    study: StudyPath,
    space: SpaceName,
    corpus: CorpusPath = None,
    samples: Annotated[
        list[int] | None, Option(help="A number of samples L to try; repeatable.")
    ] = None,
    trials: Annotated[
        int, Option(min=1, help="The number of runs for each size and reduction.")
    ] = 5,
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

    The study keeps this experiment, so the window and the report show it too.

    \b
    Example:
      shapescope sweep b.study sprh --corpus a.study --out figures --format pdf
    """
    found = load(study)
    folder = out or study / "figures"
    if not out and folder.is_symlink():
        raise ShapescopeError(
            f"{folder} is a link that leads out of the study; name a folder with --out."
        )
    folder.mkdir(parents=True, exist_ok=True)
    settings = api.Settings(embedding=embedding, seed=seed)
    with progress_bar() as progress:
        result = api.sweep(
            found,
            space,
            corpus=corpus,
            sizes=samples,
            trials=trials,
            settings=settings,
            progress=progress,
        )
    try:
        with api.editing(study) as (home, latest):
            home.save(latest.with_experiment(result))
    except ShapescopeError as error:
        warn([f"The study does not keep this experiment. {error}"])
    listing = api.listing(found, result)
    stem = "".join(character if character.isalnum() else "-" for character in space)
    paths = [folder / f"sweep-{stem}-{what}.{kind}" for what in ("quality", "time")]
    for number, path in enumerate(paths):
        listing.save_figure(path, number)
    show(listing, table, as_json)
    warn([f"Wrote {paths[0]} and {paths[1]}."])


def _weights(spaces: list[str] | None, weights: list[float] | None) -> dict[str, float]:
    if weights and len(weights) != len(spaces or []):
        raise ShapescopeError("Give one --weight for each space that you name, or none.")
    return dict(zip(spaces or [], weights or []))


def fuse(
    study: StudyPath,
    spaces: Annotated[
        list[str] | None,
        Argument(
            help="The members. By default they are chosen from the extracted and imported spaces."
        ),
    ] = None,
    name: NewName = "fused",
    weight: Weights = None,
    rerank: Annotated[bool, Option(help="Re-rank by diffusion on the neighbour graph.")] = True,
    judgements: Annotated[bool, Option(help="Fit the weights to the study's judgements.")] = True,
    queries: Queries = None,
) -> None:
    """Combine spaces into one, weighted without labels or tuned to a query set's answers.

    The new fusion replaces any fusion of the same name.

    \b
    Examples:
      shapescope fuse digits.study
      shapescope fuse parts.study depth sprh --weight 2 --weight 1 --name mix
    """
    _add(
        study,
        api.fuse,
        spaces,
        name=name,
        weights=_weights(spaces, weight),
        rerank=rerank,
        use_judgements=judgements,
        queries=queries,
    )


def join(
    study: StudyPath,
    name: NewName,
    spaces: Annotated[
        list[str] | None,
        Argument(help="The members. By default they are those that fuse would choose."),
    ] = None,
    dimensions: Annotated[int, Option(min=2, help="The length of the joined vector.")] = 256,
    weight: Weights = None,
) -> None:
    """Join spaces into one vector, which can be shrunk and indexed.

    No label is read. To join only some components of a space, prune it first.

    \b
    Examples:
      shapescope join parts.study --name joined
      shapescope join parts.study depth sprh-small --name mix --dimensions 64
    """
    weights = _weights(spaces, weight)
    _add(study, api.join, spaces, name=name, dimensions=dimensions, weights=weights)


def rename(
    study: StudyPath, space: SpaceName, name: Annotated[str, Argument(help="Its new name.")]
) -> None:
    """Give a space another name. Whatever was made from it follows.

    \b
    Example:
      shapescope rename parts.study sprh-learned best
    """
    with api.editing(study) as (home, before):
        home.save(api.rename(before, space, name))
    say(f"{space} is now called {name}.")


def measure(
    study: StudyPath,
    space: SpaceName,
    metric: Annotated[str | None, Option(help="The metric: l1, l2 or cosine.")] = None,
    scale: Annotated[
        str | None, Option(help="The scaling: centred, balanced, standard or none.")
    ] = None,
) -> None:
    """Change a space's metric or scaling.

    \b
    Example:
      shapescope measure parts.study resnet --metric cosine --scale none
    """
    with api.editing(study) as (home, before):
        after = api.regauge(before, space, metric, scale)
        home.save(after)
    chosen = after.space(space).metric
    say(f"{space}: metric {chosen.name}, scaling {chosen.scaling}.")


def remove(study: StudyPath, space: SpaceName) -> None:
    """Delete a space that no other was made from.

    \b
    Example:
      shapescope remove parts.study sprh-small
    """
    with api.editing(study) as (home, before):
        home.save(api.remove(before, space))
    say(f"Removed {space}.")
