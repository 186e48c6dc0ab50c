import zipfile

import docx
import pytest
from document_samples import NAMESPACES, paragraph, run, save, word
from docx.oxml import parse_xml

from shapescope.core.errors import ItemError
from shapescope.core.media.text.formats.word import MAX_UNPACKED
from shapescope.core.media.text.reading import read_text


def write_word(path, body, prolog="", **parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "word/document.xml", f"{prolog}<w:document {NAMESPACES}>{body}</w:document>"
        )
        for name, content in parts.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {NAMESPACES}>{content}</w:{name}>")
    return path


def test_too_much_packed_text_is_refused_before_reading(tmp_path):
    with pytest.raises(ItemError, match="unpacks to over the limit of 64 MiB"):
        read_text(write_word(tmp_path / "a.docx", " " * MAX_UNPACKED))


def test_word_headings_and_tables_are_read_in_order(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Confidential"
    document.add_heading("Pumps")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("Seal", "4 bar")):
        cell.text = text
    last = document.add_paragraph("Check\tyear")
    last.add_run("ly").bold = True
    last.add_run(" in secret").font.hidden = True
    last._p.append(parse_xml(f"<w:hyperlink {NAMESPACES}>{run('!')}</w:hyperlink>"))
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
    other = save(tmp_path / "other.txt", "Private")
    prolog = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{other.as_uri()}">]>'
    in_word = write_word(tmp_path / "a.docx", f"<w:p>{run('Public &e;')}</w:p>", prolog)
    in_page = save(tmp_path / "a.xhtml", f"{prolog}<p>Public &e;</p>")
    for path in (in_word, in_page):
        assert "Public" in read_text(path).text
        assert "Private" not in read_text(path).text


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


def test_a_word_form_shows_the_chosen_entry(tmp_path):
    entries = '<w:result w:val="1"/><w:listEntry w:val="Red"/><w:listEntry w:val="Blue"/>'
    field = f"<w:r><w:fldChar><w:ffData><w:ddList>{entries}</w:ddList></w:ffData></w:fldChar></w:r>"
    path = save(tmp_path / "a.docx", word(paragraph(run("Colour: "), field)))
    assert read_text(path).text == "Colour: Blue"
