"""Which settings, or which version of one's own code, describe the items best?"""

import re
import sys
from functools import partial
from pathlib import Path

from PySide6.QtCore import QProcess, QRectF, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton

from shapescope.core.build.engineering.templates import write_template
from shapescope.core.build.engineering.varying import vary
from shapescope.core.comparison.variation import VERSION
from shapescope.core.media.settings import spelled
from shapescope.core.model.recipes import descriptor_of, versions_of
from shapescope.core.present.charts.cost_charts import cost_in_words
from shapescope.core.present.charts.variation_charts import VariationPlot, cost_plot, setting_plot
from shapescope.core.present.maps.panels import PLANES, U_MATRIX, WORKS
from shapescope.core.present.tokens import GAP
from shapescope.core.wording import listed

from ..compare.maps.options import ShowButton
from ..compare.maps.parts import RowHeading
from ..compare.maps.peek import Peek
from ..compare.verdict import VerdictBar
from ..model.workbench import Workbench
from ..widgets import dialogs
from ..widgets.charts.chart_view import ChartView
from ..widgets.controls import Choice, Headline, Name, button, column, panel, row, styled, tip
from ..widgets.lazy_view import LazyView
from .code import CodeView
from .findings import Findings, find, subject
from .gallery import Gallery
from .live import LiveFiles

_AGREEMENT = (
    "Run {}?\n\nIt is Python code, which can do anything that you can do on this computer. Agree "
    "only if you have read it or trust its author. It then runs again whenever it is saved."
)
_ONLY_VECTORS = (
    "This study has no descriptor to vary.",
    "Its spaces were imported. Open a folder of meshes, photos, texts or sounds to extract some.",
)


class ExtractWorkspace(LazyView):
    """It follows the space that is chosen on the left."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.live = LiveFiles(bench)
        self.found: Findings | None = None
        self._wanted_axis = ("", "")  # a descriptor, and the axis that the user chose for it
        self._plots: dict[ChartView, VariationPlot] = {}
        self.headline, self.line = Headline(), Name(role="muted")
        self.axis = Choice((), self._choose_axis)
        self.axis.setAccessibleName("Setting")
        self.values = tip(QLineEdit(), "The values to try, with spaces between them.")
        self.values.setAccessibleName("Values")
        self.values.setFixedWidth(22 * GAP)
        self.values.returnPressed.connect(self._vary)
        self.try_values = button("Try", self._vary, "Add a variant for each value.", "primary")
        self.run_file = button("Run the File…", self._run_file, role="primary")
        self.edit_file = button("Edit the file", self._edit, role="link")
        self.drop = button("Drop earlier versions", self._drop_versions, role="link")
        self.new = tip(QPushButton("New Extractor  ▾"), "Write a descriptor of your own.")
        self.starts = QMenu(self)
        self.starts.addAction("From a Template…", self.new_extractor)
        self.starts.addAction("From a File…", self.load_extractor)
        self.new.setMenu(self.starts)
        self._verdict = VerdictBar(bench)  # for its choice of a basis alone
        self.switch = ShowButton(bench, (WORKS, U_MATRIX, PLANES), self._show_maps)
        self.by_setting, self.by_cost, self.code = ChartView(), ChartView(), CodeView(bench)
        self.heading, self.gallery = RowHeading(self, bench), Gallery(bench, Peek(bench, self))
        self._lay_out()
        for view in (self.by_setting, self.by_cost):
            view.picked.connect(partial(self._pick, view))
            view.describe = partial(self._describe_dot, view)
        for signal in (bench.analysis.changed, bench.selection.space_changed, self.live.changed):
            signal.connect(self.invalidate)
        for signal in (bench.panels.changed, bench.panels.arrived):
            signal.connect(lambda *_: self._show_maps())
        bench.document.replaced.connect(self._forget)
        bench.selection.space_chosen.connect(self.live.dismiss_error)

    def _lay_out(self) -> None:
        self._verdict.setParent(self)
        self._verdict.hide()
        top = panel(row((column(self.headline, self.line, gap=0), 1), self.new))
        top.setFixedHeight(11 * GAP // 2)
        own = self.axis, self.values, self.try_values, self.run_file, self.edit_file, self.drop
        self._tools = panel(row(*own, None, self._verdict.basis, self.switch), "tabs")
        self._tools.setFixedHeight(5 * GAP)
        self.heading.setFixedHeight(5 * GAP // 2)
        left = column((self.by_setting, 1), (self.by_cost, 1), (self.code, 1), gap=2 * GAP)
        right = column(self.heading, self.heading.reading, (self.gallery, 1), gap=0)
        self._body = panel(row((panel(left), 5), (panel(right), 6), gap=3 * GAP))
        self.setLayout(column(top, self._tools, (self._body, 1000), None))

    def _forget(self) -> None:
        self.found = None
        self.gallery.show_spaces({}, self.switch.kind, "", None)

    def refresh(self) -> None:
        bench = self.bench
        study, ranking = bench.study, bench.analysis.ranking
        space = subject(study, bench.selection.space)
        if space and ranking and not self.live.running:
            descriptor, axis = self._wanted_axis
            axis = axis if descriptor == descriptor_of(space) else ""
            work = partial(find, study, ranking, space, axis)
            bench.compute("variants", lambda p: p.wait_for(work), self._take, lane="trials")
        self._show()

    def _take(self, found: Findings) -> None:
        former, self.found = self.found, found
        axes = {"Versions": VERSION} if found.plugin else {}
        self.axis.offer(axes | {f"Vary {s.name}": s.name for s in found.settings}, found.axis)
        setting = next((each for each in found.settings if each.name == found.axis), None)
        tip(self.axis, setting.summary if setting else "")
        if setting and not (former and former.axis == found.axis and setting in former.settings):
            self.values.setText(" ".join(map(spelled, setting.suggested)))
        if found.plugin and not found.trouble:
            self.live.read_ahead()
        self._plots = {}
        if found.variation:
            self._plots[self.by_setting] = setting_plot(found.variation, found.ticks)
            self._plots[self.by_cost] = cost_plot(found.variation)
        for view in (self.by_setting, self.by_cost):
            if view in self._plots:
                view.show_chart(self._plots[view].chart)
            else:
                view.say("")
        self._show()

    @property
    def _is_current(self) -> bool:
        """Whether the findings are those of the ranking that the window now has."""
        found, ranking = self.found, self.bench.analysis.ranking
        variation = found.variation if found else None
        return bool(
            found
            and ranking
            and (not variation or variation.ranking.estimates is ranking.estimates)
        )

    def _words(self) -> tuple[str, str]:
        live, found = self.live, self.found
        if error := live.error:
            place = f"Line {error.line} of " if error.line else ""
            item = f" on {error.item}" if error.item else ""
            return (
                f"{place}{error.file.path.name} failed{item}.",
                "Nothing is lost. Mend the file, and save it again.",
            )
        if live.look and (live.running or not self._is_current):
            return live.look.headline, "The score on all items follows."
        if live.running:
            return f"Running {live.running.name}…", ""
        if not self.bench.study.extracted:
            return _ONLY_VECTORS
        if not (found and self._is_current):
            return self._verdict.headline.text() if self.bench.analysis.finished else "Scoring…", ""
        return found.words[0], found.trouble or found.words[1]

    def _show(self) -> None:
        found, error, collection = self.found, self.live.error, self.bench.study.collection
        headline, line = self._words()
        self.headline.setText(headline)
        styled(self.line, "warning" if found and line == found.trouble else "muted").setText(line)
        self.new.setVisible(bool(collection.medium and collection.origin))
        for part in (self._tools, self._body):
            part.setVisible(bool(found or error))
        plugin = found.plugin if found else None
        varies = bool(found and found.axis != VERSION and not error)
        shows_code = bool(error or (plugin and not varies))
        self.axis.setVisible(bool(found and found.settings and not error))
        self.values.setVisible(varies)
        self.try_values.setVisible(varies)
        self.run_file.setVisible(
            bool(found and plugin and found.trouble and not (error or self.live.running))
        )
        self.edit_file.setVisible(bool(error or (plugin and plugin.path in self.live.watched)))
        if file := error.file if error else plugin:
            tip(self.edit_file, f"Open {file.path} in your editor. Each save runs it.")
        self.drop.setVisible(bool(not varies and not error and self._earlier_versions()))
        self.by_setting.setVisible(not error)
        self.by_cost.setVisible(not shows_code)
        self.code.setVisible(shows_code)
        if error:
            self.code.show_error(error)
        elif found and plugin:
            self._show_code(found)
        self._show_maps()

    def _show_code(self, found: Findings) -> None:
        """Show the code of the chosen version or, before the user agrees, what would run."""
        space = subject(self.bench.study, self.bench.selection.space)
        recipe = space.extracted if space else None
        if found.file and not (recipe and recipe.is_earlier):
            self.code.show_code(f"{found.file.path.name}, as it is now", found.file.source)
        elif space and recipe and recipe.plugin:
            versions = versions_of(self.bench.study.spaces, space)
            former = versions[: versions.index(space)][-1:] if space in versions else []
            title, before = f"The code of {space.name}", ""
            if former and (old := former[0].extracted) and old.plugin:
                title, before = (
                    f"{title}, with what is new since {former[0].name}",
                    old.plugin.source,
                )
            self.code.show_code(title, recipe.plugin.source, before)

    def _show_maps(self) -> None:
        if not self.isVisible():
            return
        found, live, kind = self.found, self.live, self.switch.kind
        if live.look and not live.running and self.bench.panels.get(WORKS, live.look.name):
            live.look = None
        titles = found.titles if found else {}
        if live.look and live.look.name not in titles.values():
            titles = {live.look.name: live.look.name}
        best = found.variation.best if found and found.variation else ""
        self.gallery.show_spaces(titles, kind, best, live.look)
        charts = [chart for p in self.gallery.pictures.values() if (chart := p.canvas.chart)]
        self.heading.describe(kind, charts)

    def _choose_axis(self) -> None:
        if self.found:
            self._wanted_axis = descriptor_of(self.found.space), self.axis.value
            if self.axis.value != VERSION:  # an earlier version has no settings
                self.bench.selection.choose_space(self.found.space.name)
            self.invalidate()

    def _pick(self, view: ChartView, area: QRectF, is_adding: bool) -> None:
        if view in self._plots and (name := self._plots[view].space_at(area.x(), area.y())):
            self.bench.selection.choose_space(name)

    def _describe_dot(self, view: ChartView, x: float, y: float) -> str:
        variation = self.found.variation if self.found else None
        if variation and view in self._plots and (name := self._plots[view].space_at(x, y)):
            score = variation.ranking.score_text(name)
            return f"{name}: {score}\n{cost_in_words(variation.costs[name])}"
        return ""

    def _vary(self) -> None:
        if found := self.found:
            name, means = found.space.name, self.live.means
            values = re.findall(r"[^\s,;]+", self.values.text())
            self._wanted_axis = descriptor_of(found.space), found.axis
            self.bench.edits.run(
                f"Varying {name}",
                lambda study, progress: vary(study, name, found.axis, values, progress, means),
            )

    def new_extractor(self) -> None:
        """Start a file from the medium's template, run it, and open it in the user's editor."""
        medium = self.bench.study.collection.medium
        self.live.read_ahead()  # while the user chooses
        path = dialogs.choose_target(self, "mine", {".py": "Python file"})
        if not (path and medium):
            return

        def start(_: None) -> None:
            self.live.agree(path)
            open_in_editor(path)

        self.bench.tasks.run(
            "template", lambda _: write_template(path, medium), start, lane="files"
        )

    def load_extractor(self) -> None:
        self.live.read_ahead()
        if path := dialogs.choose_file(self, "A Python file of extractors, to run", (".py",)):
            self.live.agree(path)

    def _run_file(self) -> None:
        if not (self.found and (file := self.found.file)):
            self.load_extractor()
        elif file.path in self.live.watched:
            self.live.run(file.path)
        elif dialogs.ask(self, _AGREEMENT.format(file.path), "Run It"):
            self.live.agree(file.path)

    def _edit(self) -> None:
        if file := self.live.error.file if self.live.error else self.found and self.found.plugin:
            open_in_editor(file.path)

    def _earlier_versions(self) -> list[str]:
        versions = versions_of(self.bench.study.spaces, self.found.space) if self.found else []
        return [each.name for each in versions[:-1]]

    def _drop_versions(self) -> None:
        study, earlier = self.bench.document.study, self._earlier_versions()
        made = [child for name in earlier for child in study.family(name)[1:]]
        question = f"This also removes what was made from them: {listed(made)}."
        if self.found and (not made or dialogs.ask(self, question, "Remove")):
            self.bench.selection.choose_space(self.found.space.name)
            for name in earlier:
                study = study.without(name)
            self.bench.history.apply("Dropping versions", study)


def open_in_editor(path: Path) -> None:
    """On Windows, opening a Python file would run it, so it is opened for editing."""
    if sys.platform == "win32":
        QProcess.startDetached("notepad", [str(path)])
    else:
        QDesktopServices.openUrl(QUrl.fromLocalFile(path))
