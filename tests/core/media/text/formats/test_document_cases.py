"""Documents give what a person sees in them."""

import json
import re

import pytest
from document_samples import PICTURE, paragraph, pdf, run, save, text_at, word
from samples import CASES

from shapescope.core import api
from shapescope.core.errors import ItemError
from shapescope.core.media.text.reading import read_text

DOCUMENTS = CASES / "documents"
EXPECTED = json.loads((DOCUMENTS / "readers.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_case_is_built_and_found(name):
    case = EXPECTED[name]
    study = api.build(api.Study(), DOCUMENTS / name, descriptors=["bm25"]).study
    assert len(study.collection) == case["items"]
    for asked, item in case.get("finds", ()):
        assert api.query(study, text=asked)[0][0] == item
    texts = [" ".join(study.collection.load(row).text.split()) for row in range(case["items"])]
    for _, words in case.get("passage_has", ()):
        assert any(words in text for text in texts)
    for words in case.get("absent", ()):
        assert not any(words in text for text in texts)


@pytest.mark.parametrize(
    "path", sorted((DOCUMENTS / "turned_pages").iterdir()), ids=lambda p: p.stem
)
def test_a_turned_page_is_read_from_its_top(path):
    paragraphs = read_text(path).text.split("\n\n")
    names = [re.findall(r"[ab]\d", each) for each in paragraphs]
    assert names == [["a0", "a1", "a2"], ["b0", "b1", "b2"]]


@pytest.mark.parametrize(
    ("sheet", "is_shown"),
    [
        ("#x { visibility: hidden }", False),
        ("h1, div > P.a { color: red; DISPLAY : none !important }", False),
        ("[data-k='a,b'] { display: none }", False),
        ("/* } */ @import 'a.css'; .a::after { content: '}' } .a { display: none }", False),
        ("@media screen and (min-width: 40em) { .a { display: none } }", False),
        ("@layer base { div { & .a { display: none } } }", False),
        (".a:-unknown(3) { display: block } .a { display: none }", False),
        (".a.b { display: none } .a { display: block }", False),
        (".a { display: none !important } #x { display: block }", False),
        (".a:not(.open) { display: none } .a:hover { display: block }", False),
        (r".md\:off { display: none }", False),
        (".a { display: none } .a.b { display: block }", True),
        (".a { display: none } @media (min-width: 768px) { .a { display: flex } }", True),
        ("@media print { .a { display: none } }", True),
        ("@media (max-width: 600px) { .a { display: none } }", True),
        ("/* .a { display: none } */ .a::before { display: none }", True),
        ("@keyframes p { to { display: none } } body { display: none }", True),
    ],
)
def test_a_style_sheet_hides_what_a_browser_would(tmp_path, sheet, is_shown):
    page = f"<style>{sheet}</style>Open<div><p id=x class='a b md:off' data-k=a,b>Secret</div>"
    text = read_text(save(tmp_path / "a.html", page)).text
    assert text == ("Open\n\nSecret" if is_shown else "Open")


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("10<sup>6</sup> and 101<sub>2</sub>, 1<sup>st</sup>", "10^6 and 101_2, 1st"),
        ("It is <s>not </s>safe<del> at all</del>", "It is ~~not~~ safe"),
        ("1<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math> cups", "1 1/2 cups"),
        ("<pre>a <span hidden>secret</span>b</pre>", "a b"),
        ("<div hidden><main>Secret</main></div>Open", "Open"),
        (
            "Name<input value=Ada><input type=password value=x><input type=hidden value=y>"
            "<select><option>Red<option selected>Blue</select><textarea>Late</textarea>",
            "Name Ada Blue Late",
        ),
        ("<div aria-hidden=true>Page</div><dialog open>We use cookies</dialog>", "Page"),
        ("<a aria-expanded=false aria-controls=p>More</a><p id=p hidden>Inside", "More\n\nInside"),
    ],
)
def test_a_page_keeps_its_meaning(tmp_path, page, text):
    assert read_text(save(tmp_path / "a.html", page)).text == text


@pytest.mark.parametrize(
    "hidden",
    [
        paragraph(run("Secret", '<w:rStyle w:val="Heir"/>')),
        paragraph(run("Secret"), properties='<w:pStyle w:val="Heir"/>'),
        '<w:tbl><w:tblPr><w:tblStyle w:val="Note"/></w:tblPr>'
        f"<w:tr><w:tc>{paragraph(run('Secret'))}</w:tc></w:tr></w:tbl>",
        paragraph("<m:oMath><m:r><m:rPr/><w:rPr><w:vanish/></w:rPr><m:t>x</m:t></m:r></m:oMath>"),
    ],
)
def test_a_word_style_hides_text_and_its_notes_unless_a_run_overrules_it(tmp_path, hidden):
    styles = (
        '<w:style w:styleId="Note"><w:basedOn w:val="Heir"/><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="Heir"><w:basedOn w:val="Note"/></w:style>'
    )
    mark = '<w:r><w:footnoteReference w:id="2"/></w:r>'
    shown = paragraph(
        run("Open", '<w:vanish w:val="0"/>'), mark, properties='<w:pStyle w:val="Note"/>'
    )
    note = f'<w:footnote w:id="2">{paragraph(run("Secret"))}</w:footnote>'
    path = save(tmp_path / "a.docx", word(shown + hidden, styles=styles, footnotes=note))
    assert read_text(path).text == "Open"


def construct(kind, **parts):
    inside = (f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>" for name, text in parts.items())
    return f"<m:oMath><m:{kind}>{''.join(inside)}</m:{kind}></m:oMath>"


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        ([run("1"), construct("f", num="1", den="2"), run(" cups")], "1 1/2 cups"),
        ([construct("f", num="a+b", den="2c")], "(a+b)/(2c)"),
        ([construct("sSup", e="10", sup="6"), run("5")], "10^6 5"),
        ([construct("sSubSup", e="x", sub="1", sup="2")], "x_1^2"),
        (
            [construct("rad", deg="", e="2"), run(", "), construct("rad", deg="3", e="8")],
            "√2, √[3](8)",
        ),
        ([run("2"), construct("d", e="3")], "2(3)"),
        ([construct("nary", sub="0", sup="1", e="x")], "∫_0^1 x"),
        ([run("10"), *(run(n, '<w:vertAlign w:val="superscript"/>') for n in "12")], "10^12"),
        ([run("is "), run("no", "<w:strike/>"), run("t", "<w:strike/>")], "is ~~not~~"),
    ],
)
def test_word_numbers_do_not_run_together(tmp_path, runs, text):
    assert read_text(save(tmp_path / "a.docx", word(paragraph(*runs)))).text == text


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.txt", "Inside", "Cover\n\nInside"),
        ("a.mht", "MIME-Version: 1.0\nContent-Type: text/html\n\n<p>Inside", "Cover\n\nInside"),
        ("a.docx", word(paragraph(run("Inside"))), "Cover\n\nInside"),
        ("a.rtf", r"{\rtf1 Inside}", "Cover"),
    ],
)
def test_a_part_embedded_in_word_is_read_or_noted(tmp_path, name, content, text):
    files = {
        f"word/{name}": save(tmp_path / name, content).read_bytes(),
        "word/_rels/document.xml.rels": f'<all><link Id="c" Target="/word/{name}"/></all>',
    }
    body = paragraph(run("Cover")) + '<w:altChunk r:id="c"/>'
    found = read_text(save(tmp_path / "outer.docx", word(body, files)))
    assert found.text == text
    assert bool(found.note) == (text == "Cover")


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


def test_a_word_form_shows_the_chosen_entry(tmp_path):
    entries = '<w:result w:val="1"/><w:listEntry w:val="Red"/><w:listEntry w:val="Blue"/>'
    field = f"<w:r><w:fldChar><w:ffData><w:ddList>{entries}</w:ddList></w:ffData></w:fldChar></w:r>"
    path = save(tmp_path / "a.docx", word(paragraph(run("Colour: "), field)))
    assert read_text(path).text == "Colour: Blue"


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


@pytest.mark.parametrize("data", ["QUJD" * 50 + "=", "\n".join(["QUJD" * 19] * 3 + ["QQ=="])])
def test_a_picture_in_markdown_is_not_text(tmp_path, data):
    notes = f"![a](data:image/png;base64,{data})\n\n[b]: data:image/gif;base64,{'QUJD' * 30}\nEnd"
    assert read_text(save(tmp_path / "a.md", notes)).text == "![a]()\n\n[b]: \nEnd"
