"""Building from the window: the job, its options, and consent to a download or a service."""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path
from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from shapescope.core.build.annotations.labelling import find_label_file
from shapescope.core.build.building import build
from shapescope.core.build.extraction.languages import suggested_network
from shapescope.core.build.extraction.model_spaces import GivenPrompts
from shapescope.core.build.items.sources import Offer
from shapescope.core.errors import ShapescopeError, needs_extra
from shapescope.core.journal import discard_journal
from shapescope.core.media.plugins import is_model, summaries
from shapescope.core.media.pretrained import networks
from shapescope.core.media.pretrained.consent import allowed_services
from shapescope.core.media.pretrained.devices import (
    AUTO,
    DEVICES,
    chosen_device,
    is_device_given,
    use_device,
)
from shapescope.core.media.text.passages import LONGEST
from shapescope.core.media.text.pretrained.service import SERVICE_PREFIX, service_of
from shapescope.core.model.study import Outcome, Study
from shapescope.core.model.table_options import TableOptions
from shapescope.core.progress import Progress
from shapescope.core.wording import listed

from ...model.editing.edits import Edit
from ...model.workbench import Workbench
from ...widgets import dialogs
from ...widgets.controls import card, check, column, form, hint_label, row, spin, tip_text
from ...widgets.dialogs import Sheet
from .services import ServicesDialog

_PROMPTS_HINT = (
    "Give the chosen networks and services these prompts in place of their own, also those that "
    "the study has already. Type any space at the end too, and \\n for a new line."
)


def building(
    bench: Workbench,
    path: Path,
    *,
    labels: str | None = None,
    descriptors: Sequence[str] = (),
    prompts: GivenPrompts = GivenPrompts(),
    offer: Offer | None = None,
    options: TableOptions | None = None,
) -> Edit:
    """The edit that builds a folder or a table. A new study takes a label file in its folder."""
    jobs = int(str(bench.settings.value("jobs", 0)))
    scheduler = str(bench.settings.value("scheduler", ""))
    key = hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
    cache = user_cache_path("shapescope") / "builds" / key

    def work(study: Study, progress: Progress) -> Outcome:
        found = None
        if offer and path.is_dir() and not labels and not len(study.collection):
            found = find_label_file(path, offer.medium, progress)
        built, notes = build(
            study,
            path,
            labels=labels or found,
            descriptors=descriptors,
            query_prompt=prompts.query,
            document_prompt=prompts.document,
            medium=offer.medium.name if offer else None,
            text_column=offer.column if offer and offer.medium.display.form == "text" else None,
            options=options,
            jobs=jobs or None,
            scheduler=scheduler or None,
            cache=cache,
            progress=progress,
        )
        discard_journal(cache)
        return Outcome(built, [f"Labels are from {found.name}.", *notes] if found else notes)

    return work


def update(
    parent: QWidget,
    bench: Workbench,
    descriptors: Sequence[str] = (),
    prompts: GivenPrompts = GivenPrompts(),
) -> None:
    """Bring the study up to date with its items, asking before any model is downloaded."""
    path = bench.study.collection.origin or dialogs.choose_folder(parent, "The folder of the items")
    if path:
        work = building(bench, path, descriptors=descriptors, prompts=prompts)
        with_models(parent, bench, lambda: bench.edits.run("Building", work), descriptors)


def _update_with_consent(
    parent: QWidget, bench: Workbench, descriptors: Sequence[str], prompts: GivenPrompts
) -> None:
    """Update the study, once the user has allowed the service among the new `descriptors`."""

    def unknown_address(progress: Progress) -> str:
        addresses = (service.address for service in map(service_of, descriptors) if service)
        return next((each for each in addresses if each not in allowed_services()), "")

    def start(address: str) -> None:
        if address:
            dialog = ServicesDialog(parent, bench, address)
            dialog.allowed.connect(lambda: update(parent, bench, descriptors, prompts))
            dialog.open()
        else:
            update(parent, bench, descriptors, prompts)

    bench.compute("consent", unknown_address, start, lane="files")


def with_models(
    parent: QWidget, bench: Workbench, action: Callable[[], None], descriptors: Sequence[str] = ()
) -> None:
    """Call `action`, unless it needs a model that is not here and the user declines to fetch it."""
    medium, recipes = bench.study.collection.medium, bench.study.extracted.values()

    def start(models: list[str]) -> None:
        question = f"Download from Hugging Face what is not on this computer: {listed(models)}?"
        if not models or dialogs.ask(parent, question, "Download"):
            action()

    def missing(progress: Progress) -> list[str]:
        if not medium or not networks.can_run_networks():
            return []
        sizes = {each.model: f" ({each.megabytes} MB)" for each in medium.networks.values()}
        new = [medium.model_of(name) for name in descriptors]
        old = [each.model(medium) for each in recipes]
        absent = [str(model) for model in [*new, *old] if model and networks.needs_download(model)]
        return [model + sizes.get(model, "") for model in dict.fromkeys(absent)]

    bench.compute("models", missing, start, lane="files")


class DescriptorDialog(Sheet):
    """The extractors that the study lacks: networks with their downloads, and plug-ins."""

    def __init__(self, parent: QWidget, bench: Workbench) -> None:
        medium, usable = bench.study.collection.medium, networks.can_run_networks()
        assert medium
        self._medium = medium
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setHeaderLabels(["Name", "Describes", "Download"])
        self.list.setSelectionMode(self.list.SelectionMode.NoSelection)
        self.list.header().setStretchLastSection(False)
        for number, mode in enumerate(["ResizeToContents", "Stretch", "ResizeToContents"]):
            self.list.header().setSectionResizeMode(number, QHeaderView.ResizeMode[mode])
        self.items: dict[str, QTreeWidgetItem] = {}
        for name, summary in summaries(medium).items():
            if name not in bench.study.names or bench.study.collection.takes_texts:
                network = medium.networks.get(name)
                size = f"{network.megabytes} MB" if network else ""
                item = self.items[name] = QTreeWidgetItem(self.list, [name, summary, size])
                item.setToolTip(1, tip_text(f"{summary}\n{network.model}" if network else summary))
                item.setCheckState(0, Qt.CheckState.Unchecked)
                item.setDisabled(bool(network) and not usable)
        self._present = bench.study.names
        self.length = spin(0, LONGEST, 0, lowest="As usual", suffix=" characters")
        self.length.setSingleStep(250)
        self.length.valueChanged.connect(self._offer)
        self.query_prompt = QLineEdit(placeholderText="Before a question")
        self.document_prompt = QLineEdit(placeholderText="Before a document")
        self.sets_prompts = check("Set", self._offer, _PROMPTS_HINT)
        self._offer()
        self.model = QLineEdit(placeholderText="A Hugging Face name, or a folder")
        self.model.setEnabled(usable)
        fields: dict[str, QWidget] = {"Another model": self.model}
        self.service = QLineEdit(
            placeholderText="MODEL@ADDRESS, as in all-minilm@http://localhost:11434/v1"
        )
        if bench.study.collection.takes_texts:
            fields["A service's model"] = self.service
            fields["Passage length"] = self.length
            fields["Prompts"] = prompts = QWidget()
            prompts.setLayout(row(self.sets_prompts, self.query_prompt, self.document_prompt))
        self.advice = hint_label()
        self.advice.hide()
        hint = hint_label(medium.network_hint if usable else needs_extra("neural", "A network"))
        hint.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        content = column((card(self.list), 1), self.advice, form(fields), hint)
        super().__init__(parent, "Add descriptors", content, "Add")
        self.resize(680, 440)
        self.go.setEnabled(False)
        edits = self.model.textChanged, self.service.textChanged, self.length.valueChanged
        for changed in (self.list.itemChanged, self.sets_prompts.toggled, *edits):
            changed.connect(lambda: self.go.setEnabled(bool(self._wanted())))
        self.accepted.connect(
            lambda: _update_with_consent(parent, bench, self._wanted(), self._prompts())
        )
        self.finished.connect(lambda: bench.tasks.cancel("downloads", "language"))
        if usable:
            collection = bench.study.collection
            bench.tasks.run("downloads", self._downloaded, self._show_downloaded, lane="files")
            bench.tasks.run(
                "language", lambda _: suggested_network(collection), self._suggest, lane="files"
            )

    def _with_length(self, name: str) -> str:
        return f"{name}@{self.length.value()}" if self.length.value() else name

    def _offer(self) -> None:
        """With another passage length, a descriptor that the study has makes a new space."""
        for name, item in self.items.items():
            item.setHidden(not self._has_effect(self._with_length(name)))
        self.query_prompt.setEnabled(self.sets_prompts.isChecked())
        self.document_prompt.setEnabled(self.sets_prompts.isChecked())

    def _has_effect(self, name: str) -> bool:
        """Whether adding the descriptor makes a new space, or gives a model other prompts."""
        is_prompted = self.sets_prompts.isChecked() and is_model(self._medium, name)
        return is_prompted or name not in self._present

    def _prompts(self) -> GivenPrompts:
        if not self.sets_prompts.isChecked():
            return GivenPrompts()
        fields = self.query_prompt, self.document_prompt
        return GivenPrompts(*(field.text().replace("\\n", "\n") for field in fields))

    def _suggest(self, name: str | None) -> None:
        if name in self.items and name not in self._present:
            self.advice.setText(f"These texts do not look English, so choose “{name}”.")
            self.advice.show()

    def _downloaded(self, progress: Progress) -> list[str]:
        offered = self._medium.networks.items()
        return [name for name, each in offered if not networks.needs_download(each.model)]

    def _show_downloaded(self, names: list[str]) -> None:
        for name in self.items.keys() & names:
            self.items[name].setText(2, f"{self.items[name].text(2)}, done")

    def _wanted(self) -> list[str]:
        names = [n for n, item in self.items.items() if item.checkState(0) == Qt.CheckState.Checked]
        if model := self.model.text().strip():
            names.append(f"{self._medium.network_prefix}:{model}")
        if service := self.service.text().strip():
            names.append(SERVICE_PREFIX + service.removeprefix(SERVICE_PREFIX))
        return [name for name in map(self._with_length, names) if self._has_effect(name)]


def restore_device(settings: QSettings) -> None:
    """Use the device of the build settings, unless the window was started with another."""
    if settings.contains("device") and not is_device_given():
        with suppress(ShapescopeError):  # a faulty setting must not keep the window shut
            use_device(str(settings.value("device")))


class WorkersDialog(Sheet):
    def __init__(self, parent: QWidget, bench: Workbench) -> None:
        settings = bench.settings
        jobs = spin(0, 1024, int(str(settings.value("jobs", 0))), lowest="One a core")
        self.scheduler = QLineEdit(
            str(settings.value("scheduler", "")), placeholderText="None: use this computer"
        )
        needs = (
            "A Dask scheduler's workers need Shapescope, and the items' folder at the same path."
        )
        self.device = QComboBox()
        try:
            device = chosen_device()
        except ShapescopeError:  # the environment names none that exists
            device = AUTO
        self.device.addItems(list(dict.fromkeys([*DEVICES, device])))
        self.device.setCurrentText(device)
        fields = form(
            {"Threads": jobs, "Device for networks": self.device, "Dask scheduler": self.scheduler}
        )
        content = column(fields, hint_label(needs))
        super().__init__(parent, "Build settings", content, "Apply")
        self.accepted.connect(lambda: settings.setValue("jobs", jobs.value()))
        self.accepted.connect(lambda: settings.setValue("device", self.device.currentText()))
        self.accepted.connect(lambda: use_device(self.device.currentText()))
        self.accepted.connect(lambda: settings.setValue("scheduler", self.scheduler.text().strip()))
