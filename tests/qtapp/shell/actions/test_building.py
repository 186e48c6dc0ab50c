import pytest
from driving import accept, click, dialog, drop, menu, settle, shown_rows
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPlainTextEdit

from shapescope.core.media.pretrained import networks


def test_skipped_files_are_listed_and_a_bad_query_file_changes_nothing(window, own_meshes):
    (own_meshes / "broken.stl").write_text("solid nothing\nendsolid\n")
    drop(window, own_meshes)
    settle(window)
    drop(window, own_meshes / "broken.stl")
    settle(window)
    assert "broken.stl" in window.banner.text.text() and shown_rows(window)
    click(window.job_bar.skipped)
    assert (
        dialog(window)
        .findChild(QPlainTextEdit)
        .toPlainText()
        .startswith("broken.stl: it has no faces")
    )


def test_a_model_is_not_downloaded_without_consent(opened, user, monkeypatch):
    monkeypatch.setattr(networks, "can_run_networks", lambda: True)
    monkeypatch.setattr(networks, "needs_download", lambda model: True)
    menu(opened, "Descriptors and Networks…")
    dialog(opened).items["multiview"].setCheckState(0, Qt.CheckState.Checked)
    accept(opened)
    assert (
        "google/siglip-base-patch16-224" in user.questions[0]
        and "multiview" not in opened.bench.study.names
    )


def test_the_scheduler_setting_reaches_the_build(window, meshes):
    pytest.importorskip("distributed")
    menu(window, "Build Settings…")
    QTest.keyClicks(dialog(window).scheduler, "nonsense://here")
    accept(window)
    drop(window, meshes)
    settle(window)
    assert "nonsense://here" in window.failures[0] and window.welcome.demo.isVisible()
