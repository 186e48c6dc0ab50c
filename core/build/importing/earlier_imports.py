"""Finding the spaces that a study has already imported from a file."""

from dataclasses import dataclass
from pathlib import Path

from ...algorithms.distances.metric import Metric
from ...model.recipes import Imported
from ...model.space import Space
from ...model.study import Damaged, Study
from ...tables.table import FeatureTable


@dataclass(frozen=True)
class EarlierImport:
    """An imported space, whole or damaged."""

    name: str
    recipe: Imported
    metric: Metric | None
    components: tuple[str, ...]


def earlier_imports(study: Study) -> list[EarlierImport]:
    recipes = study.recipes(Imported)
    known: list[Space | Damaged] = [*study.spaces, *study.damaged]
    return [
        EarlierImport(each.name, recipes[each.name], each.metric, each.components)
        for each in known
        if each.name in recipes
    ]


def imports_of_file(study: Study, path: Path) -> list[EarlierImport]:
    """Return the spaces from this file, or else from a file of its name that is gone."""
    files = [(each, each.recipe.file) for each in earlier_imports(study)]
    same = [
        each
        for each, file in files
        if file == path or (file.exists() and path.exists() and file.samefile(path))
    ]
    return same or [each for each, file in files if file.name == path.name and not file.exists()]


def import_to_renew(study: Study, name: str | None, recipe: Imported) -> EarlierImport | None:
    if name:
        return next((each for each in earlier_imports(study) if each.name == name), None)
    own = [
        each for each in imports_of_file(study, recipe.file) if each.recipe.column == recipe.column
    ]
    # Each sheet of a workbook is a table of its own.
    own = [each for each in own if each.recipe.options.sheet == recipe.options.sheet]
    return min(own, key=lambda each: each.name != recipe.file.stem, default=None)


def is_only_source(study: Study, table: FeatureTable) -> bool:
    """Return whether no other file, sheet or shard can have filled the table's columns."""
    path = table.path.resolve()
    recipes = [each.recipe for each in earlier_imports(study)]
    same = all((r.file, r.options, r.appended) == (path, table.options, ()) for r in recipes)
    return same and bool(recipes) and not study.collection.medium
