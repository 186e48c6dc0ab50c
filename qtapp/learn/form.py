"""The settings of a learning run."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDoubleSpinBox, QFrame, QLineEdit, QWidget

from shapescope.core.algorithms.manifold.learning import MAX_SAMPLES, Settings
from shapescope.core.present.tokens import GAP
from shapescope.core.transforms.learn.transform import REDUCTION_TITLES

from ..widgets import dialogs
from ..widgets.controls import Choice, check, column, form, hint_label, spin, styled, tip

_OWN = "This study"
_OTHER = "Another study…"


class CorpusChoice(Choice):
    """`folder` is the study to learn from, or None for the open one."""

    def __init__(self) -> None:
        super().__init__((), self._choose, "The corpus: any study that has the same space.")
        self.setAccessibleName("Corpus")
        self.folder: Path | None = None
        self._offer()

    def _offer(self) -> None:
        chosen = {f"{self.folder.name} (saved)": str(self.folder)} if self.folder else {}
        self.offer({_OWN: _OWN, **chosen, _OTHER: _OTHER}, str(self.folder or _OWN))

    def _choose(self) -> None:
        if self.value == _OTHER:
            self.folder = dialogs.choose_folder(self, "The study to learn from") or self.folder
        elif self.value == _OWN:
            self.folder = None
        self._offer()


class LearnForm(QFrame):
    """A pop-up with the settings that apply."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self._can_tune = self._for_experiment = False
        self.name, self.stages = QLineEdit(), hint_label()
        reductions = {title: method for method, title in REDUCTION_TITLES.items()} | {
            "None": "none"
        }
        self._reduce = Choice(
            reductions, self._arrange, "How the corpus is reduced to training samples."
        )
        self._samples = spin(
            0, MAX_SAMPLES, 0, "The number of training samples L.", lowest="Up to 2,000"
        )
        self.embedding = Choice(
            {"LLE": "lle", "Diffusion map": "diffusion", "PCA": "pca"}, self._arrange
        )
        splitting = "In place of L: the ERC tree splits nodes of this size or more."
        self._min_size = spin(1, 10**6, 1, splitting, lowest="From L")
        self._neighbours = spin(
            0, 1000, 0, "Neighbours of each sample in the graph.", lowest="Automatic"
        )
        self._dimensions = spin(0, 2000, 0, "Dimensions of the learned space.", lowest="Automatic")
        width = QDoubleSpinBox(minimum=0.05, maximum=50, value=Settings().bandwidth)
        self._bandwidth = tip(width, "The RBF's width, in median distances between samples.")
        self._seed = spin(0, 10**6, 0)
        self.tune = check(
            "Tune with labels",
            hint="Search neighbours, dimensions and bandwidth on half of the "
            "classes, and judge on the others.",
        )
        self._min_size.valueChanged.connect(self._arrange)
        fields = {
            "Name": self.name,
            "Embedding": self.embedding,
            "Reduction": self._reduce,
            "Samples": self._samples,
            "S_min": self._min_size,
            "Neighbours": self._neighbours,
            "Dimensions": self._dimensions,
            "Bandwidth": self._bandwidth,
            "Seed": self._seed,
        }
        self._fields = form(fields)
        styled(self, "popup").setLayout(
            column(self._fields, self.tune, self.stages, margin=2 * GAP)
        )
        self.setFixedWidth(36 * GAP)

    def offer(self, name: str, *, can_tune: bool, for_experiment: bool) -> None:
        """Suggest a `name`. An experiment makes no space, and chooses its own samples."""
        self.name.setPlaceholderText(name)
        self._can_tune, self._for_experiment = can_tune, for_experiment
        self._arrange()

    def open_under(self, link: QWidget) -> None:
        self._arrange()
        corner = link.mapToGlobal(link.rect().bottomRight())
        self.move(corner.x() - self.width(), corner.y() + GAP // 2)
        self.show()

    def _arrange(self) -> None:
        sampled, method = self.embedding.value != "pca", self._reduce.value
        reduces, show = sampled and not self._for_experiment, self._fields.setRowVisible
        show(self.name, not self._for_experiment)
        show(self._reduce, reduces)
        show(self._min_size, reduces and method == "erc")
        show(self._samples, reduces and method != "none" and not self._s_min())
        for field in (self._neighbours, self._bandwidth, self._seed):
            show(field, sampled)
        self.tune.setVisible(self._can_tune and not self._for_experiment)
        self.stages.setVisible(bool(self.stages.text()))
        self.adjustSize()

    def _s_min(self) -> int | None:
        size = self._min_size.value()
        return size if size > 1 and not self._min_size.isHidden() else None

    @property
    def is_tuned(self) -> bool:
        return self._can_tune and self.tune.isChecked()

    def settings(self) -> Settings:
        return Settings(
            reduce=self._reduce.value,
            samples=None if self._samples.isHidden() else self._samples.value() or None,
            min_size=self._s_min(),
            embedding=self.embedding.value,
            neighbours=self._neighbours.value() or None,
            dimensions=self._dimensions.value() or None,
            bandwidth=self._bandwidth.value(),
            seed=self._seed.value(),
        )
