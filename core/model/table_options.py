"""How a table is to be read. An imported space remembers this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace

from ..errors import TableError

FILLS = ("mean", "median", "zero")
ROLES = ("id", "label", "preview", "feature", "metadata", "text", "ignore")


@dataclass(frozen=True)
class TableOptions:
    """Choices for reading a table; whatever is None is detected from the file.

    `id_column` and `label_column` are a column's name or position, or "none". `fill` replaces
    missing features by the "mean", "median" or "zero"; without it, their rows are left out.
    `decimal` is the decimal mark, "." or ",". `header` says whether a row names the columns.
    `sheet` picks a workbook's sheet, or a matrix in a file of arrays. `encoding` is a text file's
    encoding. `roles` maps columns to "id", "label", "preview", "feature", "metadata", "text" or
    "ignore". `shards` names the files beside this one that hold the table's other rows.
    """

    id_column: str | None = None
    label_column: str | None = None
    fill: str | None = None
    decimal: str | None = None
    header: bool | None = None
    sheet: str | None = None
    encoding: str | None = None
    roles: Mapping[str, str] = field(default_factory=dict)
    shards: Sequence[str] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "shards", tuple(self.shards or ()) or None)
        if self.fill not in (None, *FILLS) or self.decimal not in (None, ".", ","):
            fills = ", ".join(FILLS)
            raise TableError(f"Fill must be one of {fills}, and the decimal mark '.' or ','.")
        if unknown := set(self.roles.values()) - set(ROLES):
            raise TableError(f"There is no role '{unknown.pop()}'; choose {', '.join(ROLES)}.")

    @property
    def given(self) -> dict[str, object]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in values.items() if value not in (None, {})}

    def over(self, earlier: "TableOptions") -> "TableOptions":
        """Return these options, with the `earlier` choice wherever they make none."""
        roles = {**earlier.roles, **self.roles}
        return replace(earlier, **self.given | {"roles": roles})  # type: ignore[arg-type]
