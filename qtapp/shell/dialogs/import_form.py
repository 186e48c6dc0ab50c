"""How one file of the import dialog is to be read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from shapescope.core.model.table_options import FILLS, ROLES, TableOptions
from shapescope.core.tables.columns.roles import OTHER_NUMBERS

from ...widgets.controls import Choice, check, column, fold, form, panel
from ...widgets.metric_choices import metric_choices

_COLUMNS = {"Automatic": "", "None": "none", "The last column": "-1"}
_MOST_COLUMNS = 300


@dataclass(frozen=True)
class FileChoices:
    options: TableOptions = TableOptions()
    metric: str | None = None
    scale: str | None = None
    keep_labels: bool | None = None


class ImportForm(QWidget):
    """`changed` gives the file's new `FileChoices`."""

    changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._choices = FileChoices()
        self._roles: Mapping[str, str] = {}
        self.ids, self.labels = Choice((), self._emit_choices), Choice((), self._emit_choices)
        self.ignore = check(
            "Ignore labels", self._emit_choices, "Keep the label column out of the study."
        )
        self.distance, self.scaling = metric_choices(self._emit_choices, automatic=True)
        self.column = Choice((), self._show_role, "Choose a column, and then its role below.")
        self.role = Choice({role.capitalize(): role for role in ROLES}, self._give_role)
        fills = {"Leave the row out": None} | {f"Fill with the {fill}": fill for fill in FILLS}
        self._fill = Choice(fills, self._emit_choices)
        self._decimal = Choice({"Automatic": None, "Point": ".", "Comma": ","}, self._emit_choices)
        self._header = Choice(
            {"Automatic": None, "Names": True, "Values": False}, self._emit_choices
        )
        self._sheet = QLineEdit(placeholderText="The fullest")
        self._encoding = QLineEdit(placeholderText="Automatic")
        for field in (self._sheet, self._encoding):
            field.editingFinished.connect(self._emit_choices)
        main = {
            "Id column": self.ids,
            "Label column": self.labels,
            "": self.ignore,
            "Column": self.column,
            "Its role": self.role,
            "Metric": self.distance,
            "Scaling": self.scaling,
        }
        rare = {
            "Empty cells": self._fill,
            "Decimal mark": self._decimal,
            "First row": self._header,
            "Sheet or array": self._sheet,
            "Encoding": self._encoding,
        }
        more = panel(form(rare))
        self.setLayout(column(form(main), fold("More options", more), more))

    def show_file(self, choices: FileChoices, roles: Mapping[str, str]) -> None:
        """`roles` are those of the file's columns, as it was last read."""
        self._choices = choices
        self._roles = roles
        options = choices.options
        # Of a wide table, the columns that are not features are the likeliest to be wanted.
        names = list(roles)
        wanted = {*sorted(names, key=lambda n: roles[n] == "feature")[:_MOST_COLUMNS], *names[-5:]}
        offered = {f"“{name}”": name for name in names if name in wanted}
        self.ids.offer(_COLUMNS | offered, options.id_column or "")
        self.labels.offer(_COLUMNS | offered, options.label_column or "")
        self.column.offer({"All plain numbers": OTHER_NUMBERS} | offered)
        self.ignore.setChecked(choices.keep_labels is False)
        self.distance.show_value(choices.metric)
        self.scaling.show_value(choices.scale)
        self._fill.show_value(options.fill)
        self._decimal.show_value(options.decimal)
        self._header.show_value(options.header)
        self._sheet.setText(options.sheet or "")
        self._encoding.setText(options.encoding or "")
        self._show_role()

    def _show_role(self) -> None:
        known = {**self._roles, **self._choices.options.roles}
        usual = "feature" if "feature" in known.values() else "metadata"
        self.role.show_value(known.get(self.column.value, usual))

    def _give_role(self) -> None:
        options, role = self._choices.options, self.role.value
        single = role in ("id", "label")
        roles = {name: each for name, each in options.roles.items() if not single or each != role}
        if single and self.column.value == OTHER_NUMBERS:
            return
        roles[self.column.value] = role
        self.changed.emit(replace(self._choices, options=replace(options, roles=roles)))

    def _emit_choices(self) -> None:
        options = TableOptions(
            id_column=self.ids.value or None,
            label_column=self.labels.value or None,
            fill=self._fill.value,
            decimal=self._decimal.value,
            header=self._header.value,
            sheet=self._sheet.text() or None,
            encoding=self._encoding.text() or None,
            roles=self._choices.options.roles,
        )
        metric, scale = self.distance.value, self.scaling.value
        choices = FileChoices(options, metric, scale, keep_labels=not self.ignore.isChecked())
        if choices != replace(self._choices, keep_labels=self._choices.keep_labels is not False):
            self.changed.emit(choices)
