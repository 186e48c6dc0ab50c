"""A medium that brings nothing but its own folder."""

import sys

import pytest
from driving import click, drop, settle, shown_rows

from shapescope.core import media
from shapescope.core.media import registry

SWATCHES = """
from dataclasses import dataclass

import numpy as np

from ..copies import CopyCheck
from ..extractor import Extractor
from ..medium import Display, Medium


@dataclass(frozen=True)
class Swatch:
    digest: str
    nbytes = 3


def channels(swatch):
    return list(bytes.fromhex(swatch.digest))


def draw(swatch, size):
    return np.full((size, size, 4), [*channels(swatch), 255], np.uint8)


SWATCH = Medium(
    name="swatch",
    suffixes=(".swatch",),
    load=lambda path: Swatch(path.read_text()),
    prepare=channels,
    preview=draw,
    example=lambda: [0, 0, 0],
    built_in={"rgb": Extractor("rgb", "The three channels.", np.array, ("r", "g", "b"))},
    networks={},
    load_network=None,
    copies=CopyCheck({"rgb": 1}, lambda swatch: swatch, lambda *_: None),
    display=Display("picture", lambda swatch, _: draw(swatch, 50), lambda s: f"#{s.digest}"),
)
"""


@pytest.fixture
def swatches(tmp_path, monkeypatch):
    package = tmp_path / "media" / "swatch"
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "medium.py").write_text(SWATCHES)
    monkeypatch.setattr(media, "__path__", [*media.__path__, str(package.parent)])
    found = registry.discover()
    monkeypatch.setitem(registry.MEDIA, "swatch", found["swatch"])
    assert list(found) == ["mesh", "sound", "image", "text", "swatch"]
    (folder := tmp_path / "swatches").mkdir()
    for number in range(24):
        (folder / f"s{number:02}.swatch").write_text(bytes([number**2 // 3, number, 200]).hex())
    yield folder
    del sys.modules[f"{media.__name__}.swatch"], sys.modules[f"{media.__name__}.swatch.medium"]
    del media.swatch


def test_a_fifth_medium_is_built_and_shown_on_cards_and_in_the_viewer(window, swatches):
    drop(window, swatches)
    settle(window)
    click(window.tabs["retrieve"])
    settle(window)
    assert window.bench.study.collection.medium.name == "swatch"
    assert shown_rows(window, "rgb")[:3] == [1, 2, 3]
    strip = window.retrieve.rows.rows[0].strip
    card = strip.viewport().grab(strip.visualRect(strip.model().index(2, 0))).toImage()
    assert card.pixelColor(card.width() // 2, card.height() // 3).name() == "#0303c8"
    assert window.inspector.viewer.isHidden()
    query, result = window.inspector.flat.panes
    assert query.viewer_item.caption == "Query: s00, #0000c8"
    assert result.picture.isVisible() and result.picture.image.width() == 50
    assert result.picture.image.pixelColor(9, 9).name() == "#0001c8" and not window.failures
