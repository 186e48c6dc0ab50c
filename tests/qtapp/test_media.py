"""Images, texts, sounds and bare vectors in the window."""

import numpy as np
import pytest
import soundfile
from driving import (
    accept,
    choose,
    click,
    click_line,
    dialog,
    drag,
    drop,
    menu,
    pixels,
    press,
    result_row,
    settle,
    shown_rows,
    until,
)
from media_samples import drawing, text_rows, write_images, write_rows, write_sounds, write_texts
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QGuiApplication, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from samples import clusters

from shapescope.core.media.pretrained import networks
from shapescope.qtapp.model.pictures import to_image
from shapescope.qtapp.viewer import player


def retrieving(window, path):
    drop(window, path)
    settle(window)
    click(window.tabs["retrieve"])
    settle(window)


def first_result(window, space="fused"):
    settle(window)
    return window.bench.study.collection.ids[shown_rows(window, space)[0]]


def paste(window):
    window.retrieve.rows.focus()
    press(window, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)


def test_photos_are_built_searched_by_a_pasted_one_and_zoomed(window, tmp_path):
    retrieving(window, write_images(tmp_path / "photos"))
    QGuiApplication.clipboard().setImage(to_image(np.array(drawing("wedge", 203).convert("RGBA"))))
    paste(window)
    assert first_result(window) == "wedge/wedge-3.png"
    picture = window.inspector.flat.panes[1].picture
    whole, middle = pixels(picture), QPointF(picture.rect().center())
    none = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase)
    QApplication.sendEvent(
        picture, QWheelEvent(middle, middle, QPoint(), QPoint(0, 600), *none, False)
    )
    zoomed = pixels(picture)
    drag(picture, middle.toPoint(), middle.toPoint() + QPoint(30, 0))
    assert np.abs(zoomed - whole).mean() > 5 and np.abs(pixels(picture) - zoomed).mean() > 2
    drop(window, tmp_path / "photos/disc/disc-5.png")
    assert first_result(window) == "disc/disc-5.png"
    for view in ("prune", "learn", "compare"):
        click(window.tabs[view])
        settle(window)
    assert not window.failures


def test_a_table_of_texts_is_built_and_searched_by_typing(window, tmp_path):
    rows = [*text_rows(), ["odd", "sailing", "🙂 <b>Zeppelin</b> over the harbour"]]
    drop(window, write_rows(tmp_path / "t.csv", rows))
    settle(window)
    assert dialog(window).go.text() == "Build"
    accept(window)
    click(window.tabs["retrieve"])
    QTest.keyClicks(window.retrieve.words.text, "the zeppelin, grabbed")
    QTest.keyClick(window.retrieve.words.text, Qt.Key.Key_Return)
    assert first_result(window, "words") == "odd"
    click_line(result_row(window, "words").strip, 0)
    settle(window)
    box = window.inspector.flat.panes[1].text
    assert box.toPlainText() == rows[-1][2]
    assert [mark.cursor.selectedText() for mark in box.extraSelections()] == ["Zeppelin"]
    write_rows(tmp_path / "t.csv", [*rows, ["new", "banking", "An ocelot's loan"]])
    menu(window, "Update from Files")
    until(lambda: len(window.bench.study.collection) == 32)
    (tmp_path / "note.txt").write_text("ocelot")
    drop(window, tmp_path / "note.txt")
    assert first_result(window, "words") == "new" and not window.failures


def test_cards_of_text_files_show_their_words(window, tmp_path):
    retrieving(window, write_texts(tmp_path / "notes"))
    collection = window.bench.study.collection
    assert (
        window.bench.pictures.get(collection, 0, 50)
        == (tmp_path / "notes" / collection.ids[0]).read_text()
    )
    marked = (pixels(window.retrieve.rows.rows[0].strip) == (0xB7, 0xD0, 0xF5)).all(axis=1)
    assert marked.sum() > 200


class Speaker:
    """A sound device that takes everything at once."""

    def __init__(self):
        self.heard = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def start(self, stream):
        data = b""
        with pytest.raises(StopIteration):
            while True:
                data += stream.send(1024)
        self.heard.append(np.frombuffer(data, np.float32))


def test_a_key_plays_a_sound(window, tmp_path, monkeypatch):
    speaker = Speaker()
    monkeypatch.setattr(player, "open_device", lambda channels, rate: speaker)
    retrieving(window, folder := write_sounds(tmp_path / "sounds"))
    names = [first_result(window), window.bench.study.collection.ids[0]]
    for modifier in (Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier):
        window.retrieve.rows.focus()
        press(window, Qt.Key.Key_P, modifier)
        settle(window)
    assert len(speaker.heard) == 2
    for heard, name in zip(speaker.heard, names):
        assert np.array_equal(heard, soundfile.read(folder / name, dtype="float32")[0])


def test_a_mixed_folder_asks_and_networks_are_offered_with_their_sizes(
    window, user, tmp_path, monkeypatch
):
    monkeypatch.setattr(networks, "can_run_networks", lambda: True)
    monkeypatch.setattr(networks, "needs_download", lambda model: "siglip" in str(model))
    write_images(tmp_path / "mix/a")
    write_sounds(tmp_path / "mix/b")
    user.answers = ["24 images"]
    drop(window, tmp_path / "mix")
    until(lambda: window.bench.study.spaces)
    settle(window)
    assert window.bench.study.collection.medium.name == "image" and window.banner.isVisible()
    menu(window, "Descriptors and Networks…")
    settle(window)
    sizes = {name: item.text(2) for name, item in dialog(window).items.items() if item.text(2)}
    assert sizes == {"siglip": "813 MB", "dinov2": "88 MB, done", "resnet": "102 MB, done"}


def test_bare_vectors_get_glyphs_more_rows_and_queries_by_vector(window, tmp_path):
    vectors = clusters(60)[0]
    np.savez(tmp_path / "a.npz", ids=[f"n{i}" for i in range(50)], vectors=vectors[:50])
    np.savez(tmp_path / "b.npz", ids=[f"n{i}" for i in range(50, 60)], vectors=vectors[50:])
    drop(window, tmp_path / "a.npz")
    settle(window)
    accept(window)
    click(window.tabs["retrieve"])
    drop(window, tmp_path / "b.npz")
    settle(window)
    choose(dialog(window).target, "a, as more rows")
    settle(window)
    accept(window)
    np.save(tmp_path / "one.npy", vectors[55])
    drop(window, tmp_path / "one.npy")
    assert first_result(window, "a") == "n55"
    QGuiApplication.clipboard().setText(str(vectors[3]))
    paste(window)
    assert first_result(window, "a") == "n3" and not window.failures
    colours = pixels(window.retrieve.rows.rows[0].strip)
    assert (np.ptp(colours, axis=1) > 30).mean() > 0.04
