"""Documents are the same only if nothing that was not read could differ."""

import shutil
from dataclasses import replace

import pytest
from document_samples import PICTURE, paragraph, pdf, run, save, text_at, word
from samples import CASES

from shapescope.core import api
from shapescope.core.media.text.copies.check import WordSequence, match_texts
from shapescope.core.media.text.reading import read_text
from shapescope.core.model.queries.query_set import QuerySet
from shapescope.core.search.queries.text import TextQuery

DIFFERENT = CASES / "documents" / "not_the_same"
WORDS = "The valve is not safe"
LINE = text_at(72, 700, WORDS)
PROSE = paragraph(run(WORDS))
NOTE = "/Subtype/Text/Rect[9 9 20 20]/Contents({})"
HEADER = '<w:sectPr><w:headerReference r:id="h"/></w:sectPr>'
DRAWING = PROSE + paragraph("<w:r><w:drawing/></w:r>")


def ticked(x):
    return pdf(text_at(72, 700, "Yes") + text_at(200, 700, "No") + text_at(x, 680, "Ticked"))


def compared(tmp_path, first, second):
    texts = [
        read_text(save(tmp_path / f"{number}.{suffix}", content))
        for number, (suffix, content) in enumerate((first, second))
    ]
    return *texts, match_texts(*map(WordSequence, texts))


@pytest.mark.parametrize(
    ("suffix", "first", "second"),
    [
        ("pdf", pdf(LINE), pdf(LINE + "140 704 m 160 704 l S")),
        ("pdf", pdf(LINE), pdf("1 g " + LINE)),
        ("pdf", pdf(LINE, PICTURE.format("a")), pdf(LINE, PICTURE.format("b"))),
        (
            "pdf",
            pdf(LINE, annotations=NOTE.format("Yes")),
            pdf(LINE, annotations=NOTE.format("No")),
        ),
        ("pdf", ticked(72), ticked(200)),
        (
            "pdf",
            *(
                pdf(f"BT /F 12 Tf 72 700 Td [({WORDS}) -{gap} ({WORDS})] TJ ET")
                for gap in (300, 15000)
            ),
        ),
        ("pdf", *(pdf(f"BT /F 12 Tf 72 700 Td (x) Tj {rise} Ts (2) Tj ET") for rise in (0, 3))),
        ("docx", word(PROSE), word(paragraph(run(WORDS), run("Secret", "<w:vanish/>")))),
        ("docx", *(word(DRAWING, {"word/media/a.png": picture}) for picture in "ab")),
        ("docx", *(word(PROSE + HEADER, header1=paragraph(run(name))) for name in "AB")),
        ("docx", word(PROSE), word(paragraph(run(WORDS, "<w:b/>")))),
        ("html", f"{WORDS}<img src=a.png>", f"{WORDS}<img src=b.png>"),
        ("html", WORDS, "The valve is <span style='text-decoration: line-through'>not</span> safe"),
        ("html", "x2", "x<sup>2</sup>"),
        ("html", f"{WORDS}<input type=checkbox>", f"{WORDS}<input type=checkbox checked>"),
        ("html", f"<main>{WORDS}</main>Draft", f"<main>{WORDS}</main>Final"),
        ("md", *(f"{WORDS} ![](data:image/png;base64,{data})" for data in ("QUJD", "REVG"))),
    ],
    ids=lambda value: value if value in ("pdf", "docx", "html", "md") else "",
)
def test_equal_words_are_not_enough(tmp_path, suffix, first, second):
    ours, theirs, match = compared(tmp_path, (suffix, first), (suffix, second))
    assert ours.text == theirs.text
    assert ours.digest != theirs.digest
    assert match.relation == "revised"
    assert "not read" in match.where[0]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("txt", WORDS), ("pdf", pdf(LINE))),
        (("txt", WORDS), ("docx", word(PROSE))),
        (("txt", WORDS), ("html", f"<html lang=en><meta charset=utf-8><main><p>{WORDS}")),
        [("pdf", pdf(LINE, PICTURE.format("a"), date=date)) for date in ("2020", "202112")],
        [("docx", word(DRAWING, {"docProps/core.xml": date})) for date in ("2020", "2021")],
        (("html", f"{WORDS} <img src=a>"), ("html", f"<!-- saved -->{WORDS}\n  <img src='a'>")),
    ],
    ids=["pdf", "docx", "html", "pdf-date", "docx-date", "html-spacing"],
)
def test_a_true_copy_is_the_same(tmp_path, first, second):
    ours, theirs, match = compared(tmp_path, first, second)
    assert ours.digest == theirs.digest
    assert match.relation == "same"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(DIFFERENT, tmp_path / "documents")


def same_pairs(study):
    return [(pair.a, pair.b) for pair in api.duplicates(study).pairs if pair.relation == "same"]


def test_only_the_true_copy_is_identical_wherever_that_is_said(folder):
    shutil.copy(folder / "contract-acme.pdf", folder / "copy.pdf")
    built = api.build(api.Study(), folder)
    identical = [note for note in built.notes if "Identical" in note]
    assert identical == ["Identical texts: contract-acme.pdf, copy.pdf."]
    assert same_pairs(built.study) == [("contract-acme.pdf", "copy.pdf")]
    assert api.count_once(built.study).collection.mask.sum() == 8
    for path in DIFFERENT.iterdir():
        found = api.copies_of_file(built.study, path)
        assert {pair.a for pair in found if pair.relation == "same"} - {"copy.pdf"} == {path.name}


def test_another_scan_behind_the_same_cover_is_not_a_rename(folder, tmp_path):
    (folder / "contract-zeta.pdf").unlink()
    study = api.judge(api.build(api.Study(), folder).study, "contract-acme.pdf", "saved-a.html")
    (folder / "contract-acme.pdf").unlink()
    shutil.copy(DIFFERENT / "contract-zeta.pdf", folder)
    [judgement] = api.build(study, folder).study.judgements
    assert "contract-acme.pdf" in (judgement.first, judgement.second)


def as_first_read(study):
    """Return the study with the digests and stamps of the first readers, which read no forms."""
    files = {
        name: file._replace(
            digest="0" * 32 if name.startswith("claim") else file.digest[:32],
            stamp=file.stamp.rpartition(" ")[0],
        )
        for name, file in study.collection.files.items()
    }
    return replace(study, collection=replace(study.collection, files=files))


def test_an_older_study_shows_its_texts_and_calls_no_scans_the_same(folder):
    study = as_first_read(api.build(api.Study(), folder).study)
    assert "Signed" in study.collection.load(study.collection.ids.index("contract-acme.pdf")).text
    assert not same_pairs(study)


def test_an_older_study_keeps_the_work_on_files_that_are_read_anew(folder):
    study = api.build(api.Study(), folder).study
    study = api.judge(study, "claim-alice.pdf", "claim-bob.pdf", "distinct")
    study = api.judge(study, "contract-acme.pdf", "contract-zeta.pdf", "distinct")
    study = api.judge(study, "saved-a.html", "saved-b.html", "copy")
    answers = {"q": {"claim-bob.pdf": 1.0}}
    study = study.with_query_set(QuerySet("set", {"q": TextQuery("oscilloscope")}, answers))
    (folder / "claim-bob.pdf").rename(folder / "claim-robert.pdf")
    (folder / "saved-b.html").unlink()
    save(folder / "saved-b.html", "Rewritten")
    built = api.build(as_first_read(study), folder).study
    assert {(each.first, each.second) for each in built.judgements} == {
        ("claim-alice.pdf", "claim-robert.pdf"),
        ("contract-acme.pdf", "contract-zeta.pdf"),
    }
    assert built.query_set("set").answers == {"q": {"claim-robert.pdf": 1.0}}
    assert api.query(built, text="oscilloscope", space="bm25")[0][0] == "claim-robert.pdf"


def test_a_new_picture_costs_no_new_vectors(tmp_path):
    save(tmp_path / "other.html", "Bake the bread with flour.")
    save(tmp_path / "a.html", f"{WORDS}<img src=a.png>")
    study = api.build(api.Study(), tmp_path, descriptors=["words"]).study
    save(tmp_path / "a.html", f"{WORDS}<img src=other.png>")
    assert api.build(study, tmp_path).notes[0].startswith("Described 0 texts")
