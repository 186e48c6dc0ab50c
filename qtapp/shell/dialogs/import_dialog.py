"""A preview of how tables will be read, before they enter a study."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from shapescope.core.build.importing.appending import extendable_spaces
from shapescope.core.build.importing.tables import (
    Import,
    gives_columns,
    import_tables,
    remembered_options,
)
from shapescope.core.build.items.sources import Offer, table_offers
from shapescope.core.errors import ShapescopeError
from shapescope.core.model.study import Study
from shapescope.core.model.table_options import TableOptions
from shapescope.core.present.tables.summaries import preview_table
from shapescope.core.present.tokens import GAP
from shapescope.core.progress import Progress
from shapescope.core.tables.contents import is_item_table, read_item_table
from shapescope.core.tables.reading import as_columns, read_table
from shapescope.core.tables.table import FeatureTable
from shapescope.core.wording import counted

from ...model.tasks import in_window_words
from ...model.workbench import Workbench
from ...widgets.controls import Choice, button, card, column, label, panel, row, styled
from ...widgets.dialogs import Sheet, text_box
from ...widgets.table_view import TableView
from .import_form import FileChoices, ImportForm

_THIS = 0
_NEW = 1


class ImportDialog(Sheet):
    """Each file has its own choices. `chosen` gives the edit, and whether it starts a study.

    A table of texts or images is `built` instead: that gives its offers and its options.
    """

    chosen = Signal(object, bool)
    built = Signal(list, object)

    def __init__(self, parent: QWidget, bench: Workbench, paths: Sequence[Path]) -> None:
        self._bench, self._paths = bench, paths
        study = bench.document.study
        self._choices = [FileChoices(remembered_options(study, p, TableOptions())) for p in paths]
        self._tables: list[FeatureTable | None] = [None] * len(paths)
        self._offers: list[Offer] = []
        self.target = Choice(self._targets(), self._read)
        self.target.setSizeAdjustPolicy(self.target.SizeAdjustPolicy.AdjustToContents)
        self.file = Choice(
            {f"{n}. {p.name}": n - 1 for n, p in enumerate(paths, 1)}, self._show_file
        )
        self.form = ImportForm()
        self.form.changed.connect(self._choose)
        self.for_all = button("Use these for all files", self._use_for_all, role="link")
        self.preview = TableView()
        self.notes = text_box()
        self.state = label(wrap=True)
        options = panel(column(self.form, self.for_all, None))
        options.setFixedWidth(32 * GAP)
        self.for_all.setVisible(len(paths) > 1)
        top = row(label("File", "muted"), (self.file, 1), label("Add to", "muted"), self.target)
        shown = column((card(self.preview), 1), (card(self.notes), 1), self.state)
        content = column(top, (row(options, (shown, 1), gap=2 * GAP), 1), gap=2 * GAP)
        super().__init__(parent, f"Import {counted(len(paths), 'table')}", content, "Import")
        self.resize(960, 600)
        self.finished.connect(lambda: bench.tasks.cancel("preview"))
        self.accepted.connect(self._accept)
        if study.collection.synthetic:
            self.target.show_value(_NEW)
        self._show_file()
        self._read()

    def _targets(self) -> dict[str, object]:
        """The name of a space means that the rows are appended to it."""
        study = self._bench.document.study
        targets: dict[str, object] = {"This study": _THIS} if len(study.collection) else {}
        fitting = [
            {s.name for s in extendable_spaces(study, t)} if t else set() for t in self._tables
        ]
        spaces = {f"{name}, as more rows": name for name in sorted(set.intersection(*fitting))}
        return targets | spaces | {"A new study": _NEW}

    def _choose(self, choices: FileChoices) -> None:
        self._choices[self.file.value] = choices
        self._show_file()
        self._read()

    def _use_for_all(self) -> None:
        self._choices = [self._choices[self.file.value]] * len(self._paths)
        self._read()

    def _read(self) -> None:
        target = self.target.value
        study = Study() if target == _NEW else self._bench.document.study
        known, choices = list(self._tables), list(self._choices)

        def work(progress: Progress) -> list[str]:
            tables = []
            for place, part in progress.split(range(len(known))):
                table, options = known[place], choices[place].options
                try:
                    if table is None or table.options != options:
                        table = read_table(self._paths[place], options, part)
                except ShapescopeError:
                    self._bench.tasks.deliver(progress, partial(self.file.setCurrentIndex, place))
                    raise
                self._bench.tasks.deliver(progress, partial(self._take, place, table))
                tables.append(table)
            if target == _NEW and len(tables) == 1 and is_item_table(tables[0]):
                found = table_offers(tables[0])
                forms = [each.medium.display.form for each in found]
                texts = found[0].column if forms == ["text"] else None
                table = read_item_table(self._paths[0], choices[0].options, texts, progress)
                self._bench.tasks.deliver(progress, partial(self._take, 0, table))
                self._bench.tasks.deliver(progress, partial(self._offer, found))
                return table.notes
            imports = _imports(tables, choices, target)
            if len(study.collection) or any(t.components and not t.may_be_metadata for t in tables):
                for place in (p for p, each in enumerate(imports) if gives_columns(study, each)):
                    shown = as_columns(tables[place])
                    self._bench.tasks.deliver(progress, partial(self._take, place, shown))
            # A dry run, to say what will not match. Derived spaces need not be renewed for that.
            originals = replace(study, spaces=tuple(study.originals), damaged=())
            return import_tables(originals, imports, fuse=False, progress=progress.quiet()).notes

        self.go.setEnabled(False)
        self._offer([])
        styled(self.state, "muted").setText("Reading…")
        self._bench.tasks.run(
            "preview", work, self._ready, self._refuse, lane="files", title="Reading tables"
        )

    def _offer(self, offers: list[Offer]) -> None:
        self._offers = offers
        self.go.setText("Build" if offers else "Import")
        for control in (self.form.ignore, self.form.distance, self.form.scaling):
            control.setEnabled(not offers)

    def _take(self, place: int, table: FeatureTable) -> None:
        self._tables[place] = table
        self.target.offer(self._targets())
        if place == self.file.value:
            self._show_file()

    def _show_file(self) -> None:
        table = self._tables[self.file.value]
        self.form.show_file(self._choices[self.file.value], table.roles if table else {})
        if table:
            self.preview.show_table(preview_table(table))
        else:
            self.preview.clear()

    def _ready(self, notes: list[str]) -> None:
        self.notes.setPlainText("\n".join(in_window_words(note, note) for note in notes))
        self.state.setText("This is what Import will do. Check that no id or label is a feature.")
        if self._offers:
            self.state.setText(
                f"Build will describe the {' or the '.join(map(str, self._offers))}."
            )
        self.go.setEnabled(True)

    def _refuse(self, cause: str) -> None:
        self.notes.setPlainText("")
        styled(self.state, "warning").setText(cause)

    def _accept(self) -> None:
        if self._offers:
            self.built.emit(self._offers, self._choices[0].options)
            return
        tables = [table for table in self._tables if table]
        imports = _imports(tables, self._choices, self.target.value)
        self.chosen.emit(
            lambda study, progress: import_tables(study, imports, progress=progress),
            self.target.value == _NEW,
        )


def _imports(
    tables: Sequence[FeatureTable], choices: Sequence[FileChoices], target: int | str
) -> list[Import]:
    name = target if isinstance(target, str) else None
    return [
        Import(
            table,
            name=name,
            metric=each.metric,
            scale=each.scale,
            keep_labels=each.keep_labels,
            append=bool(name),
        )
        for table, each in zip(tables, choices)
    ]
