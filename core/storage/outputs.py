"""Keeping an export from destroying what it was made from."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..errors import ShapescopeError
from ..model.study import Study
from .folder import MANIFEST, is_study


def check_output(path: Path, study: Study | None = None, inputs: Iterable[Path] = ()) -> None:
    """Raise an error if writing to `path` would overwrite something that must be kept.

    That is a part of any study, a source of this `study`, or one of the `inputs`.
    """
    real = path.resolve()
    home = real.parent.parent if real.parent.name in ("arrays", "cache") else real.parent
    if is_study(home) and (home != real.parent or real.name.lower() == MANIFEST):
        raise ShapescopeError(f"{path} is part of a study; write to another file.")
    if not real.is_file():
        return
    sources = [*inputs, *(study.sources() if study else ())]
    if study:
        collection = study.collection
        if collection.folder and real.is_relative_to(collection.folder):
            name = real.relative_to(collection.folder).as_posix()
            if name in collection.files:
                sources.append(real)
        for column in (column for column in collection.columns if column.kind == "path"):
            sources += [Path(each) for each in column.values if each.endswith(real.name)]
    for source in sources:
        with suppress(OSError):  # a source that is gone
            if source.samefile(real):
                raise ShapescopeError(f"{path} is one of the inputs; write to another file.")
