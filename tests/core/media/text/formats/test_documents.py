"""What holds for documents of every format."""

import io
import json

import pytest
from document_samples import PICTURE, paragraph, pdf, run, save, text_at, word
from PIL import Image
from samples import CASES

from shapescope.core import api
from shapescope.core.build.items.sources import find_items
from shapescope.core.errors import ItemError
from shapescope.core.media.text.reading import read_text

DOCUMENTS = CASES / "documents"
EXPECTED = json.loads((DOCUMENTS / "readers.json").read_text(encoding="utf-8"))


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
        read_text(save(tmp_path / name, content))


def test_a_document_is_parsed_again_only_when_it_changes(tmp_path):
    path = save(tmp_path / "a.html", "<p>One")
    assert read_text(path) is read_text(path)
    assert read_text(save(path, "<p>Other")).text == "Other"


def test_a_folder_of_documents_is_built_and_queried_by_one(tmp_path):
    folder = tmp_path / "documents"
    (folder / "bread_files").mkdir(parents=True)
    save(folder / "bread.html", "<p>Bake the bread with flour and yeast.")
    save(folder / "bread_files" / "frame.html", "<p>An advertisement")
    Image.new("RGB", (4, 4)).save(picture := io.BytesIO(), "png")
    save(folder / "bread_files" / "logo.png", picture.getvalue())
    save(folder / "~$stars.docx", "A lock")
    save(folder / "old.doc", b"\xd0\xcf\x11\xe0")
    save(folder / "stars.docx", word(paragraph(run("Stars and planets orbit the galaxy."))))
    scan = PICTURE.format("a")
    save(folder / "pumps.pdf", pdf(text_at(50, 700, "The pump has a seal and a valve."), scan))
    save(folder / "scan.pdf", pdf(scan))
    assert find_items(folder, api.Study().collection).notes == ["Passed over: 1 .doc file."]

    built = api.build(api.Study(), folder, descriptors=["bm25"], jobs=1)
    assert list(built.study.collection.ids) == ["bread.html", "pumps.pdf", "stars.docx"]
    assert [each.id for each in built.study.collection.skipped] == ["scan.pdf"]
    assert any("scans" in note and "pumps.pdf" in note for note in built.notes)
    query = save(tmp_path / "query.pdf", pdf(text_at(50, 700, "Which planets orbit stars?")))
    assert api.query(built.study, query)[0][0] == "stars.docx"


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


@pytest.mark.parametrize("data", ["QUJD" * 50 + "=", "\n".join(["QUJD" * 19] * 3 + ["QQ=="])])
def test_a_picture_in_markdown_is_not_text(tmp_path, data):
    notes = f"![a](data:image/png;base64,{data})\n\n[b]: data:image/gif;base64,{'QUJD' * 30}\nEnd"
    assert read_text(save(tmp_path / "a.md", notes)).text == "![a]()\n\n[b]: \nEnd"
