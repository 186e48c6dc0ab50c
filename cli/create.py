"""Commands that create a study and look after it."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from shapescope.core import api
from shapescope.core.errors import ShapescopeError
from shapescope.core.wording import counted, listed

from .console import AsJson, StudyPath, load, progress_bar, say, say_json, show, warn

_COLUMN = "Give its name, its number from 0 (-1 is the last), or 'none'."
IdColumn = Annotated[str | None, Option(help=f"The column of ids. {_COLUMN}")]
LabelColumn = Annotated[str | None, Option(help=f"The column of classes. {_COLUMN}")]
Sheet = Annotated[str | None, Option(help="The workbook's sheet, or the file's array.")]
Encoding = Annotated[
    str | None, Option(help="The encoding of the table or the texts, such as cp1250.")
]


def demo(study: StudyPath) -> None:
    """Write the demo study: 400 synthetic meshes in 20 classes.

    \b
    Example:
      shapescope demo demo.study
    """
    with progress_bar() as progress:
        made = api.demo(study, progress=progress)
    say(f"{study}: {made.summary()}.")


def build(
    study: StudyPath,
    source: Annotated[
        Path,
        Argument(
            help="A folder of meshes, images, sounds or texts, a BEIR folder, or a table of items."
        ),
    ],
    medium: Annotated[
        str | None,
        Option(help="The kind of item: mesh, image, sound or text. By default it is recognised."),
    ] = None,
    text_column: Annotated[str | None, Option(help="The table's column of texts.")] = None,
    id_column: IdColumn = None,
    label_column: LabelColumn = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    labels: Annotated[
        str | None,
        Option(
            help="The classes: a .cla file, a table of ids and classes, 'folders' for one folder a "
            "class, 'names' for the start of each file's name, or 'none'."
        ),
    ] = None,
    descriptors: Annotated[
        str | None,
        Option(
            help="The extractors to add, separated by commas. 'default' stands for all built-in "
            "ones, which a new study gets by default, and 'networks' for all offered networks."
        ),
    ] = None,
    query_prompt: Annotated[
        str | None,
        Option(help="The words that the text models in --descriptors put before a question."),
    ] = None,
    document_prompt: Annotated[
        str | None,
        Option(help="The words that they put before an item. By default, a model has its own."),
    ] = None,
    jobs: Annotated[
        int | None, Option(min=1, max=1024, help="The number of cores to use; by default all.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(help="The address of a Dask scheduler to extract on.")
    ] = None,
) -> None:
    """Create a study from a folder or a table, or bring it up to date. The source is only read.

    \b
    Examples:
      shapescope build parts.study meshes
      shapescope build photos.study photos --descriptors default,dinov2
      shapescope build tickets.study tickets.csv --text-column body
      shapescope build psb.study psb --labels train.cla --descriptors default,multiview
    """

    names = [name.strip() for name in (descriptors or "").split(",") if name.strip()]
    with api.editing(study, create=True) as (home, before), progress_bar() as progress:
        after, notes = api.build(
            before,
            source,
            medium=medium,
            text_column=text_column,
            options=api.TableOptions(
                id_column=id_column, label_column=label_column, sheet=sheet, encoding=encoding
            ),
            labels=labels,
            descriptors=names,
            query_prompt=query_prompt,
            document_prompt=document_prompt,
            jobs=jobs,
            scheduler=scheduler,
            cache=home.cache,
            progress=progress,
        )
        home.save(after)
        home.discard_journal()
    warn(notes)
    say(f"{study}: {after.summary()}.")


def import_(
    study: StudyPath,
    tables: Annotated[list[Path], Argument(help="CSV, .xlsx, Parquet, .npz, JSON, HDF5 and more.")],
    id_column: IdColumn = None,
    label_column: LabelColumn = None,
    metric: Annotated[
        str | None,
        Option(help="The metric: l1, l2 or cosine. By default it is chosen for each space."),
    ] = None,
    scale: Annotated[
        str | None, Option(help="The scaling: centred, balanced, standard or none.")
    ] = None,
    fill: Annotated[
        str | None, Option(help="Fill empty cells with the column's mean, median or zero.")
    ] = None,
    decimal: Annotated[
        str | None, Option(help="The decimal mark, '.' or ',', where it is unclear.")
    ] = None,
    header: Annotated[
        bool | None, Option(help="Whether a first row of numbers names the columns.")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    role: Annotated[
        list[str] | None,
        Option(
            help="A column's role, as COLUMN=ROLE. The roles are id, label, preview, feature, "
            "metadata, text and ignore. The column '*' means all columns of plain numbers."
        ),
    ] = None,
    name: Annotated[
        str | None, Option(help="The space's name; by default the file's stem.")
    ] = None,
    ignore_labels: Annotated[
        bool, Option("--ignore-labels", help="Leave the label column out.")
    ] = False,
    append: Annotated[
        bool,
        Option(
            "--append",
            help="Add the rows to the imported space that they fit, or to the one in --name.",
        ),
    ] = False,
    fuse: Annotated[bool, Option(help="Make or renew 'fused' from all the spaces.")] = True,
) -> None:
    """Add the vectors of tables as spaces, and their other columns as metadata.

    A space is named after its file. If one table fails, none is added.

    \b
    Examples:
      shapescope import parts.study resnet.npz clip.parquet
      shapescope import digits.study mfeat-*.csv --label-column -1
      shapescope import parts.study more.npz --append --name resnet
    """

    options = api.TableOptions(
        id_column=id_column,
        label_column=label_column,
        fill=fill,
        decimal=decimal,
        header=header,
        sheet=sheet,
        encoding=encoding,
        roles=dict(each.rpartition("=")[::2] for each in role or []),
    )
    with api.editing(study, create=True) as (home, before), progress_bar() as progress:
        current, notes = api.import_tables(
            before,
            tables,
            options,
            name=name,
            metric=metric,
            scale=scale,
            keep_labels=False if ignore_labels else None,
            append=append,
            fuse=fuse,
            progress=progress,
        )
        home.save(current)
    warn(notes)
    say(f"{study}: {current.summary()}.")


def queries(
    study: StudyPath,
    source: Annotated[
        Path | None,
        Argument(help="A list or a table of texts, a folder of files, a BEIR folder, or vectors."),
    ] = None,
    answers: Annotated[
        Path | None, Option(help="BEIR's or TREC's qrels, or a table of question, item and grade.")
    ] = None,
    name: Annotated[str | None, Option(help="The set's name; by default the source's.")] = None,
    space: Annotated[
        str | None, Option(help="The imported space in which SOURCE holds the queries' vectors.")
    ] = None,
    part: Annotated[
        bool, Option("--part", help="Take the meshes in SOURCE as pieces of surface.")
    ] = False,
    text_column: Annotated[
        str | None, Option(help="The table's column, or the topics' tag, with the questions.")
    ] = None,
    remove: Annotated[str | None, Option(metavar="NAME", help="Remove this set.")] = None,
) -> None:
    """Add a set of outside queries, with or without answers, by which to compare the spaces.

    \b
    Examples:
      shapescope queries tickets.study questions.txt
      shapescope queries parts.study scans --answers grades.csv
      shapescope queries tickets.study asked.npz --space ada --name questions
      shapescope queries tickets.study --answers qrels.txt --name questions
      shapescope queries tickets.study --remove questions
    """

    if remove is not None and (source or answers or name or space or part or text_column):
        raise ShapescopeError("--remove takes only the set's name; add queries in another command.")
    with api.editing(study) as (home, before), progress_bar() as progress:
        if remove is not None:
            after, notes = api.remove_queries(before, remove), list[str]()
        else:
            after, notes = api.queries(
                before,
                source,
                answers=answers,
                name=name,
                space=space,
                part=part,
                text_column=text_column,
                progress=progress,
            )
        home.save(after)
    warn(notes)
    names = listed((each.name for each in after.query_sets), 12)
    say(f"{study}: {counted(len(after.query_sets), 'query set')}{names and f' ({names})'}.")


def inspect(mesh: Annotated[Path, Argument(help="A mesh file.")], as_json: AsJson = False) -> None:
    """Print a mesh's triangle count, area and extents, in the file's units.

    \b
    Example:
      shapescope inspect bracket.stl --json
    """

    found = api.read_mesh(mesh)
    if as_json:
        say_json({"faces": len(found.faces), "area": found.area, "extents": found.extents.tolist()})
    else:
        extents = " x ".join(f"{extent:.6g}" for extent in found.extents)
        say(f"{len(found.faces):,} faces, area {found.area:.6g}, extents {extents}")


def info(study: StudyPath) -> None:
    """List a study's spaces, columns and query sets, and its skipped or changed files.

    \b
    Example:
      shapescope info parts.study
    """
    found = load(study)
    say(f"{study}: {found.summary()}.")
    show(api.listing(found))


def relabel(
    study: StudyPath,
    labels: Annotated[
        str, Argument(help="A label set's name, a label file, 'folders', 'names' or 'none'.")
    ],
) -> None:
    """Choose the labels that scores are measured against. Other label sets stay as columns.

    \b
    Examples:
      shapescope relabel digits.study speaker
      shapescope relabel psb.study coarse1Train.cla
    """

    with api.editing(study) as (home, before):
        after, (summary, *notes) = api.relabel(before, labels)
        home.save(after)
    warn(notes)
    say(f"{study}: {summary}")


def relink(
    study: StudyPath, folder: Annotated[Path, Argument(help="Where the files are now.")]
) -> None:
    """Tell a study where the folder of its files has moved.

    \b
    Example:
      shapescope relink parts.study archive/meshes
    """

    with api.editing(study) as (home, before):
        after = api.relink(before, folder)
        home.save(after)
    say(f"{study}: its files are now read from {folder}.")


def up(
    study: StudyPath,
    axis: Annotated[
        str, Argument(help="An axis such as z or -y, three numbers such as 0,1,1, or auto.")
    ],
    items: Annotated[
        list[str] | None, Argument(help="Meshes or folders of them. Without any, all meshes.")
    ] = None,
) -> None:
    """Set which way is up in meshes' files.

    Pictures follow at once. The vectors of multiview follow at the next build.

    \b
    Example:
      shapescope up parts.study z brackets
    """

    with api.editing(study) as (home, before):
        after, (summary, *notes) = api.set_up(before, axis, items or None)
        home.save(after)
    warn(notes)
    say(f"{study}: {summary}")


def services(
    allow: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Let any study send its texts and your questions there."),
    ] = None,
    key_variable: Annotated[
        str, Option(metavar="NAME", help="The environment variable that holds its key.")
    ] = "",
    withdraw: Annotated[
        str | None, Option(metavar="ADDRESS", help="Send nothing more there.")
    ] = None,
) -> None:
    """Allow, withdraw or list the embedding services to which this computer may send texts.

    \b
    Examples:
      shapescope services --allow http://localhost:11434/v1
      shapescope build a.study texts --descriptors service:all-minilm@http://localhost:11434/v1
      shapescope services --allow https://api.openai.com/v1 --key-variable OPENAI_API_KEY
      shapescope services --withdraw https://api.openai.com/v1
    """
    if key_variable and not allow:
        raise ShapescopeError("--key-variable belongs to an address; give that with --allow.")
    if allow:
        api.allow_service(allow, key_variable=key_variable)
    if withdraw:
        api.withdraw_service(withdraw)
    if not (allowed := api.allowed_services()):
        say("No service is allowed.")
    for address, variable in allowed.items():
        key = f"with the key in {variable}" if variable else "without a key"
        say(f"Texts may be sent to {address}, {key}.")
