"""A workbench without a window."""

import pytest
from driving import finish_jobs
from PySide6.QtCore import QEvent, QObject, QSettings
from samples import clusters, study_of

from shapescope.qtapp.model.workbench import Workbench


@pytest.fixture(scope="session")
def vectors():
    """48 items in four classes. The space `clear` separates them, and `noisy` hardly does."""
    clear, labels = clusters(48, classes=4, width=6, noise=0.2)
    noisy, _ = clusters(48, classes=4, width=6, noise=3, seed=1)
    return study_of({"noisy": noisy, "clear": clear}, labels)


@pytest.fixture
def open_bench(qapp, private_home):
    """Opens a study on the bench, whose errors gather in `failures` and notes in `posted`."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(private_home))
    owner = QObject()
    bench = Workbench(owner)
    bench.failures = []
    bench.posted = []
    bench.tasks.failed.connect(bench.failures.append)
    bench.notes.posted.connect(bench.posted.extend)

    def open_study(study):
        bench.saving.start(None, study)
        bench.document.start(study, "sample")
        finish_jobs(bench)
        return bench

    yield open_study
    bench.tasks.close()
    owner.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def bench(open_bench, vectors):
    return open_bench(vectors)
