"""The settings of a learning run."""

from pathlib import Path

from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from shapescope.core.algorithms.manifold.learning import MAX_SAMPLES, Settings
from shapescope.core.transforms.learn.transform import REDUCTION_TITLES

from ..widgets import dialogs
from ..widgets.controls import Choice, check, column, fold, form, panel, spin, tip

_OWN = "This study"
_OTHER = "Another study…"


class LearnForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.corpus: Path | None = None
        self._corpus = Choice((), self._choose_corpus, "What to learn from. It needs no labels.")
        reductions = {title: method for method, title in REDUCTION_TITLES.items()} | {
            "None": "none"
        }
        self._reduce = Choice(
            reductions, self._enable, "How the corpus is reduced to training samples."
        )
        self._samples = spin(
            0, MAX_SAMPLES, 0, "The number of training samples L.", lowest="Up to 2,000"
        )
        self._embedding = Choice(
            {"LLE": "lle", "Diffusion map": "diffusion", "PCA": "pca"}, self._enable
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
        self._min_size.valueChanged.connect(self._enable)
        main = {
            "Corpus": self._corpus,
            "Reduction": self._reduce,
            "Samples": self._samples,
            "Embedding": self._embedding,
        }
        expert = {
            "S_min": self._min_size,
            "Neighbours": self._neighbours,
            "Dimensions": self._dimensions,
            "Bandwidth": self._bandwidth,
            "Seed": self._seed,
        }
        folded = panel(form(expert))
        self.setLayout(column(form(main), self.tune, fold("Expert settings", folded), folded))
        self._offer_corpus()

    def _offer_corpus(self) -> None:
        chosen = {f"{self.corpus.name} (saved)": str(self.corpus)} if self.corpus else {}
        self._corpus.offer({_OWN: _OWN, **chosen, _OTHER: _OTHER}, str(self.corpus or _OWN))

    def _choose_corpus(self) -> None:
        if self._corpus.value == _OTHER:
            self.corpus = dialogs.choose_folder(self, "The study to learn from") or self.corpus
        elif self._corpus.value == _OWN:
            self.corpus = None
        self._offer_corpus()

    def _enable(self) -> None:
        sampled, method = self._embedding.value != "pca", self._reduce.value
        for field in (self._reduce, self._neighbours, self._bandwidth):
            field.setEnabled(sampled)
        self._min_size.setEnabled(sampled and method == "erc")
        self._samples.setEnabled(sampled and method != "none" and not self._s_min())

    def _s_min(self) -> int | None:
        size = self._min_size.value()
        return size if self._min_size.isEnabled() and size > 1 else None

    def settings(self) -> Settings:
        return Settings(
            reduce=self._reduce.value,
            samples=self._samples.value() or None if self._samples.isEnabled() else None,
            min_size=self._s_min(),
            embedding=self._embedding.value,
            neighbours=self._neighbours.value() or None,
            dimensions=self._dimensions.value() or None,
            bandwidth=self._bandwidth.value(),
            seed=self._seed.value(),
        )
