"""Writing spaces, reports and figures to files."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ..deploy import exporting
from ..deploy.applying import apply
from ..deploy.exporting import export_judgements
from ..mapping.maps import MapSettings
from ..model.study import Study
from ..present.figures import sheets
from ..present.figures.drawing import Page
from ..present.report import contents, page
from ..progress import SILENT, Progress
from ..storage.outputs import check_output
from ..transforms.fuse.fusing import with_spaces
from ..transforms.learn.sweeping import Sweep
from ..wording import as_list
from .notes import issue_notes

__all__ = [
    "apply",
    "export",
    "export_judgements",
    "report_contents",
    "write_figure",
    "write_report",
]


def export(
    study: Study,
    space: str,
    path: str | Path,
    *,
    ready: bool | None = None,
    use: str | None = None,
    distances: bool = False,
    labels: Path | None = None,
    queries: str | None = None,
    settings: MapSettings | None = None,
    where: str | None = None,
    progress: Progress = SILENT,
) -> list[Path]:
    """Write `space` in the form that the ending of `path` asks for, and return the files written.

    Vectors and recipes are `ready` to index if asked, and by default in Parquet: for the `use`
    "questions", as texts are by default, or "items". The recipe is then written beside the vectors.
    `distances` replaces the vectors. A `.matrix` follows the order of the `.cla` file `labels`,
    a `.cod` map is trained with `settings`, and a `.run` has the results of the set `queries`.
    """
    view = with_spaces(study, space, progress).where(where)
    written = exporting.export(
        view,
        space,
        path,
        ready=ready,
        use=use,
        distances=distances,
        labels=labels,
        queries=queries,
        settings=settings,
        progress=progress,
    )
    issue_notes(written.notes)
    return written.paths


def report_contents(
    study: Study,
    *,
    sections: Iterable[str] | None = None,
    without: Iterable[str] = (),
    where: str | None = None,
    queries: str | None = None,
) -> list[str]:
    """Return sentences on what a page would hold of the items: pictures, texts, meshes, sounds.

    `sections`, `without` and `queries` are as for `write_report`.
    """
    chosen = contents.chosen_sections(sections, without)
    return contents.report_contents(study.where(where), chosen, queries)


def write_report(
    study: Study,
    path: str | Path,
    *,
    title: str = "Shapescope report",
    sections: Iterable[str] | None = None,
    without: Iterable[str] = (),
    settings: MapSettings | None = None,
    where: str | None = None,
    experiments: Mapping[str, Sweep] | None = None,
    queries: str | None = None,
    progress: Progress = SILENT,
) -> None:
    """Write one offline page with that `title` to `path`, its maps trained with `settings`.

    `experiments` gives, by space, the results of `sweep` to include. `queries` names a query set.
    The page has the answer and its `sections`, by default all, `without` some: "examples", "maps",
    "items", "talk", "media", "costs" and "details". Notes first say what it will hold.
    """
    view, chosen = study.where(where), contents.chosen_sections(sections, without)
    check_output(Path(path), view)
    issue_notes(contents.report_contents(view, chosen, queries))
    page.write_report(
        view,
        path,
        title=title,
        sections=chosen,
        settings=settings,
        experiments=experiments,
        queries=queries,
        progress=progress,
    )


def write_figure(
    study: Study,
    kind: str,
    path: str | Path,
    *,
    names: Iterable[str] | None = None,
    example: str | Path | None = None,
    width: float = Page().width,
    across: int = 0,
    letters: bool = True,
    titles: Iterable[str] | None = None,
    grey: bool = False,
    where: str | None = None,
    progress: Progress = SILENT,
) -> None:
    """Draw a figure of that `kind` to `path`, with a panel for each of the spaces called `names`.

    It is `width` inches wide, with so many panels `across`. "results" needs an `example`.
    Several panels get `letters`, `titles` replace theirs in reading order, and `grey` is for print
    without colour.
    """
    view = with_spaces(study, names := as_list(names), progress).where(where)
    paper = Page(width, across, letters=letters, grey=grey, titles=as_list(titles))
    sheets.write_figure(view, kind, Path(path), names, example, paper, progress)
