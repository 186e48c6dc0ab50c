"""Images are copies only if they agree everywhere, in detail that could have differed."""

import io

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageOps
from scipy.ndimage import gaussian_filter

from shapescope.core.media.image.copies.check import Miniature, match_images
from shapescope.core.media.image.copies.turns import TURNS, invariant_layout
from shapescope.core.media.image.descriptors.colour import LAYOUT
from shapescope.core.media.image.picture import Picture
from shapescope.core.media.image.reading import read_image


def photo(seed=0, gain=0.6, ground=128):
    noise = np.random.default_rng(seed).normal(size=(150, 200, 3))
    field = gaussian_filter(noise, (12, 12, 0.5)) * 20 + gaussian_filter(noise, (2, 2, 2)) * 3
    return Image.fromarray(np.uint8(np.clip(ground + 110 * gain * field, 0, 255)))


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def jpeg(image, **options):
    return saved(image, "JPEG", **{"quality": 80} | options)


def match(*files):
    return match_images(*(Miniature(read_image(file)) for file in files))


def page(number):
    image = Image.new("L", (400, 300), 255)
    draw = ImageDraw.Draw(image)
    for line in range(10):
        draw.text((10, 26 * line), f"Order {line * 7919} was shipped to bay {line}", font_size=14)
    draw.text((330, 270), number, font_size=14)
    return image


@pytest.mark.parametrize("turn", TURNS)
def test_a_turned_copy_says_how_it_was_turned(turn):
    copy = ImageOps.mirror(photo()) if turn.is_mirrored else photo()
    copy = copy.rotate(-90 * turn.quarters, expand=True)
    found = match(saved(photo()), jpeg(copy))
    assert found.relation == ("mirrored" if turn.is_mirrored else "same")
    assert found.turned == 90 * turn.quarters
    assert match(jpeg(copy), saved(photo())).turned == found.reversed().turned
    layouts = np.array(
        [LAYOUT.compute(Picture(each)).ravel() for each in (photo(), copy, photo(1))]
    )
    own, turned, other = invariant_layout(layouts)
    assert own @ turned > 0.999 > 0.9 > own @ other


def test_a_photo_that_lost_its_exif_rotation_is_the_same():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    found = match(jpeg(photo(), exif=exif), jpeg(photo()))
    assert (found.relation, found.turned) == ("same", 270)


@pytest.mark.parametrize("ground", [12, 128])
def test_faint_photos_match_only_their_own_copies(ground):
    first, second = (photo(seed, 0.08, ground) for seed in (0, 1))
    assert match(jpeg(first), jpeg(second)) is None
    assert match(saved(first), jpeg(first, quality=92)).relation == "same"


@pytest.mark.parametrize("save", [saved, jpeg])
@pytest.mark.parametrize("number", ["13.5", "18 5"])
def test_pages_that_differ_in_one_mark_say_where(save, number):
    found = match(save(page("18.5")), save(page(number).rotate(180)))
    assert (found.relation, found.where) == ("revised", ("at the lower right", "at the upper left"))
    left, top, right, bottom = found.regions[0]
    assert left < 346 / 400 < right < left + 0.2
    assert top < 282 / 300 < bottom


def test_a_page_that_was_saved_again_is_the_same():
    assert match(saved(page("18.5")), jpeg(page("18.5"))).relation == "same"


def test_a_thumbnail_that_lost_the_print_is_no_proof():
    assert match(saved(page("18.5")), saved(page("13.5").resize((100, 75)))).relation == "revised"


def test_a_simple_shape_matches_only_equal_pixels():
    mask = Image.new("L", (128, 128))
    ImageDraw.Draw(mask).ellipse((20, 30, 70, 100), 255)
    assert match(saved(mask), saved(mask, "BMP")).relation == "same"
    assert match(saved(mask), saved(ImageOps.mirror(mask))) is None
    assert match(saved(mask), saved(mask.resize((64, 64)))) is None


@pytest.mark.parametrize("size", [(1, 1), (1, 300), (40, 30)])
def test_plain_images_match_only_equal_pixels(size):
    grey, lighter = (Image.new("L", size, level) for level in (100, 101))
    assert match(saved(grey), saved(grey, "BMP")).relation == "same"
    assert match(jpeg(grey), jpeg(lighter, quality=100)) is None


def test_colour_and_alpha_count():
    tinted = Image.fromarray(np.uint8(np.asarray(photo()) * [1, 0.97, 0.85]))
    assert match(jpeg(photo()), jpeg(tinted)).relation == "revised"
    holed = photo().convert("RGBA")
    holed.paste((*photo().getpixel((9, 9)), 100), (8, 8, 12, 12))
    assert match(jpeg(photo()), saved(holed)).where[0] == "at the upper left"


def test_deep_values_are_compared_at_their_full_depth():
    values = np.asarray(photo().convert("L"), np.float32) * 1e-4 + 5000
    values[0, 0] = np.nan
    changed = values.copy()
    changed[140, 10] += 0.002
    first, second = (saved(Image.fromarray(each), "TIFF") for each in (values, changed))
    packed = saved(Image.fromarray(values), "TIFF", compression="tiff_lzw")
    assert match(first, packed).relation == "same"
    assert match(first, second).where[0] == "at the lower left"


def test_files_that_are_read_in_part_are_never_the_same():
    stacks = (saved(photo(), "TIFF", save_all=True, append_images=[photo(n)]) for n in (1, 2))
    assert match(*stacks).where[0] == "at most after the first frame"
    wide = np.asarray(photo()).astype(np.uint16) * 257
    files = (b"P6 200 150 65535\n" + (wide ^ bit).astype(">u2").tobytes() for bit in (0, 1))
    assert match(*files).relation == "revised"
