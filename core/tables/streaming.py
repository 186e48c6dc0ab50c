"""A table of any size, a part at a time."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from ..errors import TableError
from ..model.table_options import TableOptions
from ..progress import SILENT, Progress
from .columns.roles import feature_roles
from .formats.recognition import read_frames
from .frame import naming_file
from .reading import interpret_frame
from .table import FeatureTable


def read_parts(
    path: Path, options: TableOptions, progress: Progress = SILENT, needed: Collection[str] = ()
) -> Iterator[FeatureTable]:
    """Yield the table in parts. The first part decides each column's role for all the others.

    Columns that are `needed` are features, even if they look like classes.
    """
    first = None
    with naming_file(path):
        for frame in read_frames(path, options, progress):
            roles = first.roles if first else {**feature_roles(frame, needed), **options.roles}
            part = interpret_frame(path, frame, replace(options, roles=roles))
            first = first or part
            if part.components != first.components:
                raise TableError("its columns change partway through; check the file")
            yield part
