import codecs
import hashlib
import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import docx
import pypdfium2 as pdfium
import pytest
from docx.oxml import parse_xml
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from PIL import Image

from shapescope.core import api
from shapescope.core.build.items.sources import find_items
from shapescope.core.errors import ItemError
from shapescope.core.media.medium import EncodedFile
from shapescope.core.media.recognition import media_among
from shapescope.core.media.text.formats import pdf, word
from shapescope.core.media.text.reading import read_text

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
SCAN = None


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


def write_word(path, body, prolog="", **parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f"{prolog}<w:document {W}>{body}</w:document>")
        for name, content in parts.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {W}>{content}</w:{name}>")
    return path


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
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
    assert read_text(write(tmp_path / "owner.pdf", encrypted_pdf(b""))).text == "Not to be printed"
    with pytest.raises(ItemError, match="encrypted"):
        read_text(write(tmp_path / "user.pdf", encrypted_pdf(b"secret")))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"%PDF-1.7\n1 0 obj\n<<", "damaged or incomplete"),
        ("a.pdf", b"<html>Please sign in", "not a PDF"),
        ("a.pdf", b"", "empty file"),
        ("a.docx", b"PK\3\4 and no more", "damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0 WordDocument", r"old \.doc format"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        ("a.html", b"<title>App</title><div id=root></div><script>go()</script>", "no text"),
        ("a.html", bytes(range(256)), "not"),
    ],
)
def test_an_unreadable_document_has_its_cause(tmp_path, name, content, cause):
    with pytest.raises(ItemError, match=f"{name}: it .*{cause}"):
        read_text(write(tmp_path / name, content))


def test_limits_refuse_before_reading(tmp_path):
    many = pdfium.PdfDocument.new()
    for _ in range(pdf.MAX_PAGES + 1):
        many.new_page(9, 9).close()
    many.save(tmp_path / "a.pdf")
    many.close()
    with pytest.raises(ItemError, match="10,001 pages, over the limit of 10,000"):
        read_text(tmp_path / "a.pdf")
    with pytest.raises(ItemError, match="unpacks to over the limit of 64 MiB"):
        read_text(write_word(tmp_path / "a.docx", " " * word.MAX_UNPACKED))


def test_pdfs_are_read_from_many_threads(tmp_path):
    data = write_pdf(tmp_path / "a.pdf", "One", "Two").read_bytes()
    paths = [write(tmp_path / f"{number}.pdf", data) for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        assert {content.text for content in pool.map(read_text, paths)} == {"One\n\nTwo"}


def test_word_headings_and_tables_are_read_in_order(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Confidential"
    document.add_heading("Pumps")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("Seal", "4 bar")):
        cell.text = text
    last = document.add_paragraph("Check\tyear")
    last.add_run("ly").bold = True
    last.add_run(" in secret").font.hidden = True
    last._p.append(parse_xml(f"<w:hyperlink {W}>{run('!')}</w:hyperlink>"))
    document.save(tmp_path / "a.DOCX")
    content = read_text(tmp_path / "a.DOCX")
    assert content.text == "Pumps\n\nSeal\t4 bar\n\nCheck\tyearly!"
    assert content.pages == ()


def test_word_changes_are_accepted_and_boxes_and_notes_read_once(tmp_path):
    box = f"<w:txbxContent><w:p>{run('Boxed')}</w:p></w:txbxContent>"
    body = (
        f"<w:p>{run('Pay ')}<w:del><w:r><w:delText>ten</w:delText></w:r></w:del>"
        f"<w:moveFrom>{run('moved')}</w:moveFrom><w:r><w:instrText>PAGE</w:instrText></w:r>"
        f'<w:r><m:AlternateContent xmlns:m="m"><m:Choice>{box}</m:Choice>'
        f"<m:Fallback>{box}</m:Fallback></m:AlternateContent></w:r>"
        f"<w:ins>{run('five')}</w:ins></w:p>"
    )
    note = f"<w:footnote><w:p>{run('Before tax')}</w:p></w:footnote>"
    path = write_word(tmp_path / "a.docx", body, footnotes=note, comments=f"<w:p>{run('No')}</w:p>")
    assert read_text(path).text == "Pay five\n\nBoxed\n\nBefore tax"


def test_no_external_entity_is_read(tmp_path):
    other = write(tmp_path / "other.txt", "Private")
    prolog = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{other.as_uri()}">]>'
    in_word = write_word(tmp_path / "a.docx", f"<w:p>{run('Public &e;')}</w:p>", prolog)
    in_page = write(tmp_path / "a.xhtml", f"{prolog}<p>Public &e;</p>")
    for path in (in_word, in_page):
        assert "Public" in read_text(path).text
        assert "Private" not in read_text(path).text


@pytest.mark.parametrize(
    ("page", "text"),
    [
        (
            "<title>Pumps</title><style>p {}</style><header><a>Shop</a></header><nav>Home</nav>"
            "<p>A <b>se</b>al &amp;\n a val&shy;ve<!-- no --><script>x()</script><p hidden>no"
            "<p style='DISPLAY: none'>no<p>B<br>C<aside>Offers</aside><footer>Imprint</footer>",
            "Pumps\n\nA seal & a valve\n\nB\nC",
        ),
        (
            "<div>Menu</div><main><header><a>Title</a></header>Body<footer>Notes</footer></main>",
            "Title\n\nBody\n\nNotes",
        ),
        ("<title>T</title><header><h1>T</h1>Abstract</header>Body", "T\n\nAbstract\n\nBody"),
        ("A claim<sup><a href='#note'>1</a></sup> of 2 m<sup>2</sup>", "A claim of 2 m2"),
        ("<table><tr><th>a<td>b<tr><td>c<td>d</table>", "a\tb\n\nc\td"),
        ("<pre>if a:\n  <i>b</i><br>c</pre>", "if a:\n  b\nc"),
        ('<html><head><title/><script src="a.js"/></head><body><p>XHTML</p>', "XHTML"),
        ("<div aria-hidden=true><article>Behind a dialog</article></div>", "Behind a dialog"),
        pytest.param("<font>" * 3000 + "Deep", "Deep", id="unclosed"),
    ],
)
def test_a_page_is_what_its_reader_sees(tmp_path, page, text):
    assert read_text(write(tmp_path / "a.HTM", page)).text == text


@pytest.mark.parametrize(
    ("start", "text", "encoding"),
    [
        ("<meta charset=iso-8859-5>", "Да", "iso-8859-5"),
        ('<meta http-equiv=Content-Type content="text/html; charset=latin1">', "“€”", "cp1252"),
        ('<?xml version="1.0" encoding="Shift_JIS"?>', "日本①", "cp932"),
        ("<meta charset=iso-8859-1>", "Größe", "utf-8"),
        ("<meta charset=utf-8>", "Größe", "utf-16"),
        ("<meta charset=nonsense>", "Größe", "utf-8"),
    ],
)
def test_a_page_is_read_in_the_encoding_that_it_has(tmp_path, start, text, encoding):
    path = write(tmp_path / "a.html", codecs.encode(f"{start}<p>{text}", encoding))
    assert read_text(path).text == text
    assert read_text(EncodedFile(path, "cp1250")).text == text


def test_a_document_is_parsed_again_only_when_it_changes(tmp_path):
    path = write(tmp_path / "a.html", "<p>One")
    assert read_text(path) is read_text(path)
    assert read_text(write(path, "<p>Other")).text == "Other"


def files(pattern, count):
    return [pattern.format(i) for i in range(count)]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (files("m{}.stl", 4) + files("manual{}.pdf", 3), "mesh"),
        (files("p{}.jpg", 3) + files("album{}.html", 3), "image"),
        (files("s{}.wav", 3) + files("s{}.pdf", 3) + ["a.docx"], "sound"),
        ([*files("r{}.PDF", 9), "logo.png"], "text"),
        (files("r{}.pdf", 9) + files("p{}.jpg", 5), "image text"),
        (["A page.html", *files("A page_files/{}.png", 60)], "text"),
        (["a/Seite.htm", *files("a/Seite-Dateien/{}.gif", 5)], "text"),
        (["index.html", *files("raw_files/{}.png", 5)], "image"),
    ],
)
def test_documents_are_the_items_only_where_they_are_the_collection(names, expected):
    assert [medium.name for medium in media_among(names)] == expected.split()


def test_a_folder_of_documents_is_built_and_queried_by_one(tmp_path):
    folder = tmp_path / "documents"
    write(folder / "bread.html", "<p>Bake the bread with flour and yeast.")
    write(folder / "bread_files" / "frame.html", "<p>An advertisement")
    Image.new("RGB", (4, 4)).save(picture := io.BytesIO(), "png")
    write(folder / "bread_files" / "logo.png", picture.getvalue())
    write(folder / "~$stars.docx", "A lock")
    write(folder / "old.doc", b"\xd0\xcf\x11\xe0")
    write_word(folder / "stars.docx", f"<w:p>{run('Stars and planets orbit the galaxy.')}</w:p>")
    write_pdf(folder / "pumps.pdf", "The pump has a seal and a valve.", SCAN)
    write_pdf(folder / "scan.pdf", SCAN)
    assert find_items(folder, api.Study().collection).notes == ["Passed over: 1 .doc file."]

    built = api.build(api.Study(), folder, descriptors=["bm25"], jobs=1)
    assert list(built.study.collection.ids) == ["bread.html", "pumps.pdf", "stars.docx"]
    assert [each.id for each in built.study.collection.skipped] == ["scan.pdf"]
    assert any("scans" in note and "pumps.pdf" in note for note in built.notes)
    query = write_pdf(tmp_path / "query.pdf", "Which planets orbit stars?")
    assert api.query(built.study, query)[0][0] == "stars.docx"
