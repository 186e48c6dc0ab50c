import hashlib
import re
from concurrent.futures import ThreadPoolExecutor

import pypdfium2 as pdfium
import pytest
from document_samples import PICTURE, pdf, save, text_at
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from samples import CASES

from shapescope.core.errors import ItemError
from shapescope.core.media.text.formats.pdf import MAX_PAGES
from shapescope.core.media.text.reading import read_text

SCAN = None
DOCUMENTS = CASES / "documents"


def write_pdf(path, *pages):
    """Each page is its lines, or a scan. An empty line leaves a gap."""
    with PdfPages(path) as file:
        for lines in pages:
            figure = Figure(figsize=(8, 11))
            if lines is SCAN:
                figure.figimage([[0, 1], [1, 0]])
            for row, line in enumerate((lines or "").split("\n")):
                figure.text(0.1, 0.9 - row / 60, line, size=10)
            file.savefig(figure)
    return path


def rc4(key, data):
    box, j = list(range(256)), 0
    for i in range(256):
        j = (j + box[i] + key[i % len(key)]) % 256
        box[i], box[j] = box[j], box[i]
    result, j = bytearray(), 0
    for i, byte in enumerate(data, 1):
        j = (j + box[i]) % 256
        box[i], box[j] = box[j], box[i]
        result.append(byte ^ box[(box[i] + box[j]) % 256])
    return bytes(result)


def encrypted_pdf(password):
    """The standard security handler, revision 2 (ISO 32000-1, section 7.6.3)."""
    pad = bytes.fromhex("28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a")
    owner = bytes(range(32))
    key = hashlib.md5((password + pad)[:32] + owner + b"\xc0\xff\xff\xffid").digest()[:5]
    stream_key = hashlib.md5(key + b"\4\0\0\0\0").digest()[:10]
    stream = rc4(stream_key, b"BT /F 12 Tf 20 50 Td (Not to be printed) Tj ET")
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 99]/Contents 4 0 R"
        b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        b"<</Length %d>>stream\n%s\nendstream" % (len(stream), stream),
        f"<</Filter/Standard/V 1/R 2/P -64/O<{owner.hex()}>/U<{rc4(key, pad).hex()}>>>".encode(),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R/Encrypt 5 0 R/ID[(id)(id)]>>\n%%EOF"


def test_every_page_of_a_pdf_has_its_start(tmp_path):
    content = read_text(write_pdf(tmp_path / "A.PDF", "", "Café one", "", "Two", ""))
    assert content.text == "Café one\n\nTwo"
    assert content.pages == (0, 0, 10, 10, 13)
    assert [content.page_at(offset) for offset in (0, 9, 10, 12)] == [2, 2, 4, 4]
    assert not content.note
    assert read_text("No pages").page_at(0) is None


def test_a_pdf_has_paragraphs_and_whole_words(tmp_path):
    first = (
        "A well-known pump moves the water and\nneeds a yearly check of its hydrau-\n"
        "lic seals, which have some very well-\nknown faults, as found in the Anglo-\n"
        "Saxon lands\n\nThe second paragraph is about mainte-"
    )
    content = read_text(write_pdf(tmp_path / "a.pdf", first, "nance and more."))
    assert content.text.split("\n\n") == [
        "A well-known pump moves the water and needs a yearly check of its hydraulic seals, "
        "which have some very well-known faults, as found in the Anglo-Saxon lands",
        "The second paragraph is about maintenance",
        "and more.",
    ]
    assert content.text[content.pages[1] :] == "and more."


def test_scans_are_named(tmp_path):
    with pytest.raises(ItemError, match=r"scan without text.*OCR"):
        read_text(write_pdf(tmp_path / "all.pdf", SCAN, "", SCAN))
    with pytest.raises(ItemError, match="blank pages"):
        read_text(write_pdf(tmp_path / "blank.pdf", ""))
    some = read_text(write_pdf(tmp_path / "some.pdf", SCAN, "A typed page"))
    assert "Some pages are scans" in some.note
    assert some.page_at(0) == 2


def test_a_scanners_stamp_is_not_a_text(tmp_path):
    figure = Figure()
    figure.add_axes((0, 0, 1, 1)).imshow([[0, 1], [1, 0]], aspect="auto")
    figure.axes[0].set_axis_off()
    figure.text(0.1, 0.1, "Scanned with a phone")
    figure.savefig(tmp_path / "a.pdf")
    with pytest.raises(ItemError, match="scan without text"):
        read_text(tmp_path / "a.pdf")


def test_only_a_password_to_open_stops_a_pdf(tmp_path):
    assert read_text(save(tmp_path / "owner.pdf", encrypted_pdf(b""))).text == "Not to be printed"
    with pytest.raises(ItemError, match="encrypted"):
        read_text(save(tmp_path / "user.pdf", encrypted_pdf(b"secret")))


def test_too_many_pages_are_refused_before_reading(tmp_path):
    many = pdfium.PdfDocument.new()
    for _ in range(MAX_PAGES + 1):
        many.new_page(9, 9).close()
    many.save(tmp_path / "a.pdf")
    many.close()
    with pytest.raises(ItemError, match="10,001 pages, over the limit of 10,000"):
        read_text(tmp_path / "a.pdf")


def test_pdfs_are_read_from_many_threads(tmp_path):
    data = write_pdf(tmp_path / "a.pdf", "One", "Two").read_bytes()
    paths = [save(tmp_path / f"{number}.pdf", data) for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        assert {content.text for content in pool.map(read_text, paths)} == {"One\n\nTwo"}


@pytest.mark.parametrize(
    "path", sorted((DOCUMENTS / "turned_pages").iterdir()), ids=lambda p: p.stem
)
def test_a_turned_page_is_read_from_its_top(path):
    paragraphs = read_text(path).text.split("\n\n")
    names = [re.findall(r"[ab]\d", each) for each in paragraphs]
    assert names == [["a0", "a1", "a2"], ["b0", "b1", "b2"]]


@pytest.mark.parametrize(("flags", "text"), [(4, "Name\n\nAda"), (2, "Name"), (32, "Name")])
def test_a_visible_field_is_read_though_the_file_has_not_drawn_it(tmp_path, flags, text):
    field = f"/Subtype/Widget/FT/Tx/T(n)/V(Ada)/DA(/F 12 Tf)/Rect[72 600 300 620]/F {flags}"
    path = save(tmp_path / "a.pdf", pdf(text_at(72, 700, "Name"), annotations=field))
    assert read_text(path).text.split() == text.split()


@pytest.mark.parametrize(
    ("annotation", "text"),
    [
        ("/Subtype/Widget/FT/Tx/V(Ada)/AP<</N 6 0 R>>", "Ada"),
        ("/Subtype/FreeText/Contents(Ada)", "Ada"),
        ("/Subtype/Widget/FT/Tx/Ff 8192/V(Ada)", "***"),
    ],
)
def test_a_value_is_read_whatever_was_drawn_for_it_unless_it_is_a_password(
    tmp_path, annotation, text
):
    annotation += "/T(n)/DA(/F 12 Tf)/Rect[72 600 300 620]"
    path = save(tmp_path / "a.pdf", pdf(text_at(72, 700, "Name"), annotations=annotation))
    assert read_text(path).text.split()[-1] == text


def test_a_power_in_a_pdf_is_marked(tmp_path):
    page = "BT /F 12 Tf 72 700 Td (Take 10) Tj /F 8 Tf 4 Ts (6) Tj /F 12 Tf 0 Ts ( units) Tj ET"
    assert read_text(save(tmp_path / "a.pdf", pdf(page))).text == "Take 10^6 units"


def test_a_table_is_still_read_row_by_row(tmp_path):
    rows = [
        (f"The pump of the number {n} line.", f"Check its seal every {n} weeks.") for n in range(6)
    ]
    page = "".join(
        text_at(72, 700 - 14 * n, left) + text_at(320, 700 - 14 * n, right)
        for n, (left, right) in enumerate(rows)
    )
    text = read_text(save(tmp_path / "a.pdf", pdf(page))).text
    assert text.split() == " ".join(cell for row in rows for cell in row).split()


def test_a_word_is_joined_past_a_footer_and_a_header(tmp_path):
    def page(number, text):
        lines = ((770, "the handbook"), (700, text), (30, f"page {number}"))
        return "".join(text_at(72, y, line) for y, line in lines)

    path = save(tmp_path / "a.pdf", pdf(page(1, "Open the refrig-"), page(2, "erator now.")))
    assert "Open the refrigerator\n" in read_text(path).text


def test_stamps_do_not_make_a_scan_a_text_but_words_on_a_picture_do(tmp_path):
    words = "Received by the records office of the county court on 3 April"
    stamped = PICTURE.format("a") + text_at(72, 780, words) + text_at(72, 20, words)
    with pytest.raises(ItemError, match="scan without text"):
        read_text(save(tmp_path / "a.pdf", pdf(stamped)))
    slide = PICTURE.format("a") + text_at(72, 400, words)
    assert read_text(save(tmp_path / "b.pdf", pdf(slide))).text == words
