import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from shapescope.core.errors import ItemError
from shapescope.core.media.image.drawings import find_ink, redrawn, strokes_ink
from shapescope.core.media.image.reading import read_image

HOUSE = [(0, 10), (0, 4), (4, 0), (8, 4), (8, 10), (0, 10), (8, 4)]


def as_file(image):
    data = io.BytesIO()
    image.save(data, "PNG")
    return read_image(data.getvalue())


def house(paper="white", ink="black", *, scale=30, width=4, corner=40, mode="RGB"):
    image = Image.new(mode, (500, 400), paper) if isinstance(paper, str | tuple) else paper
    points = [(corner + scale * x, corner + scale * y) for x, y in HOUSE]
    ImageDraw.Draw(image).line(points, ink, width, "curve")
    return as_file(image)


def darkness(ink):
    return 1 - np.asarray(redrawn(ink, 32).convert("L")).ravel() / 255


def shaded_sheet():
    return Image.fromarray(np.tile(np.linspace(150, 230, 500), (400, 1)).astype(np.uint8))


@pytest.mark.parametrize(
    "ink",
    [
        lambda: find_ink(house("black", "white")),
        lambda: find_ink(house("ivory", "silver")),
        lambda: find_ink(house((0, 0, 0, 0), "black", mode="RGBA")),
        lambda: find_ink(house((255, 255, 255, 0), "white", mode="RGBA")),
        lambda: find_ink(house(shaded_sheet(), 40)),
        lambda: find_ink(house(scale=12, width=2, corner=250)),
        lambda: find_ink(house(width=1)),
        lambda: find_ink(house(width=12)),
        lambda: strokes_ink([tuple((100 + 70 * x, 100 + 70 * y) for x, y in HOUSE)]),
    ],
    ids=["chalk", "pencil", "clear", "white", "scan", "small", "fine", "marker", "pad"],
)
def test_a_drawing_is_redrawn_alike_however_it_was_drawn(ink):
    usual, other = darkness(find_ink(house())), darkness(ink())
    assert np.corrcoef(usual, other)[0, 1] > 0.8
    assert 0.65 < other.sum() / usual.sum() < 1.5


def test_photos_are_no_drawings_even_on_white():
    rng = np.random.default_rng(0)
    scene = Image.fromarray(rng.integers(0, 255, (8, 8, 3), np.uint8)).resize((200, 200))
    on_white = Image.new("RGB", (500, 400), "white")
    on_white.paste(scene, (100, 100))
    assert find_ink(as_file(scene)) is None and find_ink(as_file(on_white)) is None


def test_a_blank_picture_says_so_and_a_dot_or_a_dash_is_drawn():
    for size in (1, 50):
        with pytest.raises(ItemError, match="is blank"):
            find_ink(as_file(Image.new("RGB", (size, size), "grey")))
    for stroke in (((500, 500),), ((10, 500), (990, 500))):
        assert darkness(strokes_ink([stroke])).max() > 0.1
