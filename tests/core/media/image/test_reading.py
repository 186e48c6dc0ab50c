import io
import struct
import zlib

import numpy as np
import pytest
import tifffile
from imagecodecs import png_encode
from media_samples import drawing
from PIL import Image
from samples import CASES

from shapescope.core.build.building import build
from shapescope.core.errors import ItemError
from shapescope.core.media.intensity import IntensityWindows, ValueRange
from shapescope.core.media.registry import IMAGE
from shapescope.core.model.queries.query_set import QuerySet
from shapescope.core.model.study import Study
from shapescope.core.search.encoding import encode
from shapescope.core.search.queries.file import FileQuery
from shapescope.core.storage.folder import StudyFolder

PLAIN = drawing("wedge", 1)


def seen(path):
    return np.asarray(IMAGE.prepare(IMAGE.load(path)).image, int)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_stands_as_its_exif_says(orientation, suffix, tmp_path):
    pixels = np.asarray(PLAIN)
    stored = {
        1: pixels,
        2: pixels[:, ::-1],
        3: pixels[::-1, ::-1],
        4: pixels[::-1],
        5: pixels.swapaxes(0, 1),
        6: np.rot90(pixels),
        7: pixels[::-1, ::-1].swapaxes(0, 1),
        8: np.rot90(pixels, -1),
    }[orientation]
    exif = Image.Exif()
    exif[0x0112] = orientation
    options = {} if suffix == ".tif" else {"quality": 98}
    Image.fromarray(stored).save(path := tmp_path / f"a{suffix}", exif=exif, **options)
    assert np.abs(seen(path) - pixels).mean() < 2
    assert (IMAGE.preview(IMAGE.load(path), 96)[[0, 48], 0, 3] == [0, 255]).all()  # lying down


GREY = np.asarray(PLAIN.convert("L"))


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("grey.png", Image.fromarray(GREY)),
        ("16.png", Image.fromarray(GREY.astype(np.uint16) * 257)),
        ("12.tif", Image.fromarray(GREY.astype(np.uint16) * 16)),
        ("float.tif", Image.fromarray(GREY / np.float32(255))),
        ("cmyk.jpg", Image.fromarray(GREY).convert("CMYK")),
        ("palette.gif", Image.fromarray(GREY).convert("P")),
        ("alpha.png", Image.fromarray(np.dstack([0 * GREY, 255 - GREY]))),
    ],
)
def test_every_mode_gives_the_same_pixels(name, image, tmp_path):
    image.save(tmp_path / name)
    assert np.abs(seen(tmp_path / name) - GREY[..., None]).mean() < 2


def test_a_white_drawing_on_nothing_can_still_be_seen(tmp_path):
    Image.fromarray(np.dstack([0 * GREY + 255, GREY])).save(tmp_path / "logo.png")
    assert np.abs(seen(tmp_path / "logo.png") - GREY[..., None]).mean() < 1


def test_an_animation_is_its_first_frame(tmp_path):
    PLAIN.save(tmp_path / "a.gif", save_all=True, append_images=[drawing("disc", 2)])
    assert np.array_equal(seen(tmp_path / "a.gif"), PLAIN)


@pytest.mark.parametrize("size", [(1, 1), (1, 3000), (5000, 2), (700, 900)])
@pytest.mark.parametrize("colour", ["black", "white"])
def test_blank_images_of_any_size_have_vectors_and_a_thumbnail(size, colour, tmp_path):
    Image.new("RGB", size, colour).save(tmp_path / "a.png")
    content = IMAGE.load(tmp_path / "a.png")
    for extractor in IMAGE.built_in.values():
        assert np.isfinite(extractor.describe([IMAGE.prepare(content)])).all()
    assert IMAGE.preview(content, 32)[..., 3].any()


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_too_many_pixels_are_refused_from_the_header(tmp_path):
    PLAIN.save(path := tmp_path / "a.png")
    data = bytearray(path.read_bytes())
    for side in (17_000, 90_000):
        data[16:24] = struct.pack(">II", side, side)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
        path.write_bytes(data)
        with pytest.raises(ItemError, match="250 megapixels"):
            IMAGE.load(path)


@pytest.mark.parametrize("name", IMAGE.built_in)
def test_a_descriptor_hardly_minds_size_or_compression(name, tmp_path):
    PLAIN.resize((960, 720), Image.Resampling.LANCZOS).save(tmp_path / "a.jpg", quality=90)
    pictures = [IMAGE.prepare(IMAGE.load(tmp_path / "a.jpg"))]
    pictures += [type(pictures[0])(each) for each in (PLAIN, drawing("stripes", 5))]
    copy, original, other = IMAGE.built_in[name].describe(pictures)
    assert np.linalg.norm(copy - original) < 0.6 * np.linalg.norm(other - original)


COLOUR = np.asarray(PLAIN)


def tiff(values, **options):
    tifffile.imwrite(file := io.BytesIO(), values, **options)
    return file.getvalue()


@pytest.mark.parametrize("top", [1023, 4095, 16383, 65535])
def test_deep_colour_looks_as_it_does_in_8_bits(top):
    values = np.rint(COLOUR * (top / 255)).astype(np.uint16)
    planar = np.moveaxis(values, 2, 0)
    for data in (
        tiff(values, compression="lzw"),
        tiff(planar, photometric="rgb", planarconfig="separate", byteorder=">"),
        bytes(png_encode(values)),
        b"P6 %d %d 65535\n" % PLAIN.size + values.astype(">u2").tobytes(),
    ):
        assert np.abs(seen(data) - COLOUR).max() <= 1


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_deep_picture_is_turned_as_an_ordinary_one(orientation):
    tags = [(274, "H", 1, orientation)]
    deep, plain = (tiff(each, extratags=tags) for each in (COLOUR * np.uint16(257), COLOUR))
    assert np.array_equal(seen(deep), seen(plain))


@pytest.mark.parametrize(
    ("dtype", "top", "mark"),
    [
        ("u2", 4095, 65535),
        ("f4", 1, 1.02),
        ("f4", 1, -3.4e38),
        ("f8", 1, np.nan),
        ("i2", 1023, -9999),
    ],
)
@pytest.mark.parametrize("side", [1, 40])
def test_hot_pixels_and_missing_data_leave_the_rest_as_it_is(dtype, top, mark, side):
    values = (COLOUR * (top / 255)).astype(dtype)
    values[:side, :side] = mark
    assert np.abs(seen(tiff(values, photometric="rgb")) - COLOUR)[side:].max() <= 1


def test_a_declared_mark_for_missing_data_is_black():
    values = GREY * np.uint16(257)
    values[:20] = 65000
    assert seen(tiff(values, extratags=[(42113, "s", 0, "65000")]))[:20].max() == 0


def test_a_collection_and_its_queries_share_one_scale(tmp_path):
    (folder := tmp_path / "frames").mkdir()
    ramp = np.add.outer(np.arange(32), np.arange(32)).astype(np.uint16)

    def built(study, *offsets):
        for offset in offsets:
            tifffile.imwrite(folder / f"{offset}.tif", ramp + offset)
        return build(study, folder, descriptors=["layout"], fuse=False).study

    StudyFolder(tmp_path / "study").save(built(Study(), 5000, 5050, 5100))
    study = StudyFolder(tmp_path / "study").load()
    dim, _, bright = (np.asarray(study.collection.load(row).decoded(32, 32)) for row in range(3))
    assert dim.min() < 30 and dim.max() < bright.min() and bright.max() > 225
    tifffile.imwrite(tmp_path / "query.tif", ramp + 5050, compression="zlib")
    space = study.space("layout")
    assert np.allclose(encode(study, space, FileQuery(tmp_path / "query.tif")), space.vectors[1])
    asked = QuerySet("q", {"q": FileQuery(tmp_path / "query.tif")})
    study = built(study.with_query_set(asked))
    updated, fresh = built(study, 5300), built(Study())
    (held,) = updated.query_set("q").vectors.values()
    assert np.allclose(held, fresh.space("layout").vectors[1])
    assert np.array_equal(updated.space("layout").vectors, fresh.space("layout").vectors)


def test_one_picture_on_another_scale_does_not_darken_the_others():
    spans = [ValueRange("float", 0, high) for high in (0.8, 0.9, 1, 60_000)]
    levels = IntensityWindows.of(spans)
    assert [levels.window(span).high for span in spans] == [1, 1, 1, 65535]


def test_deep_bands_with_one_mean_are_not_the_same():
    values = COLOUR * np.uint16(16)
    files = (tiff(values), bytes(png_encode(values)), tiff(values[..., ::-1]))
    first, copy, swapped = (IMAGE.copies.signature(IMAGE.load(each)) for each in files)
    assert IMAGE.copies.match(first, copy, False).relation == "same"
    found = IMAGE.copies.match(first, swapped, False)
    assert found is None or found.relation == "revised"


def test_heic_is_read():
    assert seen(CASES / "collections/phone_heic/IMG_0000.HEIC").std() > 5
