"""A page holds what its author was told, and nothing of the items that a filter leaves out."""

import re
from dataclasses import replace

import pytest
from media_samples import TOPICS, text_rows, write_images, write_rows, write_sounds
from pages import Page
from PIL import Image
from samples import clusters, ok, run, study_of

from shapescope.core import api
from shapescope.core.present.report import contents
from shapescope.core.present.report.embedding import picture_uri
from shapescope.core.present.scenes.previews import face

MARKS = {
    "examples": "Queries drawn at random",
    "maps": "Why is one better?",
    "items": 'id="inspector"',
    "talk": "Our caption",
    "media": '"mesh":',
    "costs": "What does the quality cost?",
    "details": "How this was made",
}


def told(study, **options):
    return " ".join(api.report_contents(study, **options))


def held(page):
    return {item["name"]: item for item in page.data["items"]}


@pytest.fixture(scope="module")
def talked(built):
    return api.bookmark(built, "mug-01", caption="Our caption")


@pytest.mark.slow
@pytest.mark.parametrize("sections", [[], ["items", "media"], *([name] for name in MARKS)], ids=str)
def test_a_page_has_the_answer_and_only_the_chosen_sections(talked, sections, tmp_path):
    assert MARKS.keys() == contents.SECTIONS.keys()
    page = Page(talked, tmp_path, sections=sections)
    expected = [] if sections == ["media"] else sections  # meshes belong to items or to a talk
    assert [name for name, mark in MARKS.items() if mark in page.source] == expected
    assert "How good" in page.unfolded
    words = told(talked, sections=sections)
    assert ("no item's picture" in words) == (
        not re.search(r"\w-0[123]\b", page.text + str(held(page)))
    )
    assert ("coarse mesh" in words) == bool(re.search('"mesh":|data-mesh="', page.source))
    assert ("all 60 items" in words) == (len(held(page)) == 60)
    assert ("the talk's captions" in words) == ("Our caption" in page.text)


def test_sounds_are_held_only_if_the_author_is_told(tmp_path):
    study = api.build(api.Study(), write_sounds(tmp_path / "s"), descriptors=["mfcc"]).study
    for sections in (["items"], ["items", "media"]):
        with pytest.warns(api.NoteWarning) as notes:
            page = Page(study, tmp_path, sections=sections)
        words = " ".join(str(note.message) for note in notes)
        assert told(study, sections=sections) in words and "spectrogram" in words
        assert ("4 seconds" in words) == ("data:audio" in page.source) == ("media" in sections)


def test_a_long_text_is_held_only_as_far_as_the_author_is_told(tmp_path):
    rows = [[name, topic, f"{text * 20} The ending."] for name, topic, text in text_rows()]
    study = api.build(
        api.Study(), write_rows(tmp_path / "t.csv", rows), descriptors=["words"]
    ).study
    page = Page(study, tmp_path, sections=["items"])
    assert "up to 400 characters" in told(study) and "The ending" not in page.source
    assert {len(item["text"].removesuffix("…")) for item in page.data["items"]} == {400}


@pytest.mark.slow
@pytest.mark.parametrize("labels", ["class", "none"])
def test_no_name_class_word_question_or_caption_tells_of_a_text_that_is_left_out(labels, tmp_path):
    rows = [[f"{topic}-{name}", topic, text] for name, topic, text in text_rows(12)]
    study = api.build(api.Study(), write_rows(tmp_path / "t.csv", rows)).study
    study = api.relabel(study, labels).study
    answers = {text: [name] for name, _, text in rows}
    study = api.queries(study, {text: text for text in answers}, answers=answers, name="q").study
    study = api.bookmark(study, "cooking-c0", caption="This stays")
    study = api.bookmark(study, "banking-b0", caption="An overdraft")
    study = api.bookmark(study, "cooking-c1", bad=["banking-b1"], caption="No loan")
    study = api.bookmark(study, text=rows[-1][2], caption="A deposit")
    for view in ("all-maps", "head-to-head", "explorer", "scores"):
        study = api.bookmark(study, view=view)
    secrets = {"banking", *TOPICS["banking"].split()} - {"card", "rate", "interest"}

    def found(page):
        source = re.sub(r"base64,[\w+/=]+", "", page.source)
        return secrets & set(re.findall("[a-z]+", source.lower()))

    assert found(Page(study, tmp_path, sections=["items"])) == secrets
    for queries in ("q", "none"):
        page = Page(study, tmp_path, where="class != banking", queries=queries)
        assert not found(page) and len(held(page)) == 24 and "This stays" in page.text
        assert page.text.count("It uses an item that this page leaves out.") == 3
        assert {len(space["cells"]) for space in page.data["spaces"]} == {24}
    assert "nothing of the 12 items" in told(study, where="class != banking")


@pytest.mark.slow
def test_no_picture_or_skipped_file_gets_past_a_filter(tmp_path):
    folder = write_images(tmp_path / "photos")
    (folder / "wedge/wedge-broken.png").write_text("no picture")
    Image.open(folder / "wedge/wedge-0.png").save(tmp_path / "copy.png")
    study = api.build(api.Study(), folder, descriptors=["hog", "colours"]).study
    study = api.bookmark(api.bookmark(study, tmp_path / "copy.png"), "disc-0")
    whole, page = Page(study, tmp_path), Page(study, tmp_path, where="folder != wedge")
    assert "wedge-broken" in whole.text and "wedge-broken" in told(study)
    assert "wedge" not in page.source and "Step 1 cannot play here" in page.text
    rows = [row for row, name in enumerate(study.collection.ids) if "wedge" in name]
    for pixels in (128, 160, 256):
        pictures = [picture_uri(face(study, row, pixels)) for row in rows]
        assert any(each in whole.source for each in pictures)
        assert not any(each in page.source for each in pictures)


def test_a_step_whose_file_is_gone_names_no_folder(tmp_path):
    study = api.build(api.Study(), write_images(tmp_path / "private"), descriptors=["hog"]).study
    study = api.bookmark(study, "disc-0")
    (tmp_path / "private/disc/disc-0.png").unlink()
    page = Page(study, tmp_path, sections=["talk", "items", "details"])
    assert "Step 1 cannot play here" in page.text and "private" not in page.source


@pytest.mark.parametrize("count", [200, 201])
def test_above_its_limit_a_page_holds_a_sample_with_true_results(count, tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "_MOST_PICTURES", 200)
    study = study_of({name: clusters(count, seed=seed)[0] for seed, name in enumerate("ab")})
    page, is_sample = Page(study, tmp_path, sections=["items"]), count > 200
    names = list(held(page))
    assert len(names) <= 200 and len(page.data["queries"]) >= 15
    assert ("a sample of up to 200 of the 201 items" in told(study)) == is_sample
    assert (f"a sample: {len(page.data['queries'])} of the {count}" in page.text) == is_sample
    for space in page.data["spaces"]:
        for query, (_, *numbers) in space["results"].items():
            hits = api.query(study, names[int(query)], space=space["name"], top=6)
            assert [names[number] for number in numbers] == [name for name, _ in hits]


def test_the_command_tells_before_it_writes(saved, tmp_path):
    out = tmp_path / "r.html"
    said = ok("report", saved, out, "--sections", "items, media", "--dry-run").stdout
    assert "all 60 items" in said and "coarse mesh" in said and not out.exists()
    done = ok("report", saved, out, "--sections", "items,media", "--without", "media")
    assert "all 60 items" in done.stderr and "coarse mesh" not in done.stderr
    assert [name for name, mark in MARKS.items() if mark in out.read_text("utf-8")] == ["items"]
    refused = run("report", saved, out, "--without", "map")
    assert refused.returncode and "no section 'map'; choose from examples, maps" in refused.stderr


def test_only_the_sections_that_apply_are_offered(talked):
    assert contents.offered_sections(talked) == list(contents.SECTIONS)
    assert "talk" not in contents.offered_sections(replace(talked, talk=()))
    assert "media" not in contents.offered_sections(study_of({"a": clusters(20)[0]}))
