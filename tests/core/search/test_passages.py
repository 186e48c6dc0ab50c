"""Long texts: no part is ignored, and a question finds the place that answers it."""

import json
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from shapescope.cli.main import app
from shapescope.core import api
from shapescope.core.errors import Cancelled, ShapescopeError
from shapescope.core.media import plugins
from shapescope.core.media.text.passages import split
from shapescope.core.search.passages import passage_space

TOPICS = ("otter", "glacier", "violin", "comet", "saffron", "harbour")
SEEN = []


def document(number):
    """All have one long header, and differ only far below it."""
    rng = np.random.default_rng(0)
    filler = ["terms apply here", "all rights stay reserved", "see the notice above"]
    parts = [". ".join(rng.choice(filler, 8)) + "." for _ in range(12)]
    parts[6 + number] += f" Only this one tells of the {TOPICS[number]}."
    return "\n\n".join(parts)


def topics(text):
    """A model that, like a network, reads only a text's start."""
    SEEN.append(text)
    return [0.1, *(topic in text[:300] for topic in TOPICS)]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(plugins, "_plugins", {})
    SEEN.clear()
    api.register(topics, medium="text", metric="cosine")
    (tmp_path / "papers").mkdir()
    for number in range(len(TOPICS)):
        (tmp_path / "papers" / f"{number}.txt").write_text(document(number))
    (tmp_path / "papers" / "short.txt").write_text("A short note.")
    return tmp_path / "papers"


def built(folder, *descriptors, study=None, **how):
    SEEN.clear()
    return api.build(study or api.Study(), folder, descriptors=descriptors, **how)


@given(st.text("ab .\né語😀", max_size=600), st.integers(5, 80), st.booleans())
def test_passages_fit_and_leave_out_only_spaces(text, length, counts_bytes):
    def fullness(texts):
        return np.array([len(each.encode()) / 20 for each in texts])

    spans = split(text, length, fullness if counts_bytes else None).tolist()
    passages = [text[start:end] for start, end in spans]
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(first[1] <= second[0] for first, second in pairwise(spans))
    assert max(map(len, passages)) <= length
    assert not counts_bytes or fullness(passages).max() <= 1


def test_a_question_finds_its_passage_wherever_it_is(folder, tmp_path):
    study = built(folder, "bm25", "lsa", "topics@300", "topics").study
    study = api.prune(study, "topics@300", name="small", bytes=7, method="axes", precision="int8")
    api.save_study(study, tmp_path / "s.study")
    study = api.open_study(tmp_path / "s.study")
    assert len(np.unique(study.space("topics").vectors, axis=0)) == 1
    assert len(np.unique(study.space("topics@300").vectors, axis=0)) == 7
    for space in ("bm25", "lsa", "topics@300", "small", "fused"):
        for number, topic in enumerate(TOPICS):
            assert api.query(study, text=topic, space=space, top=1)[0][0] == f"{number}.txt", space
            passage = api.passage(study, f"{number}.txt", topic, space=space)
            assert topic in passage.text and len(passage.text) <= 1000
            assert document(number)[passage.start : passage.end] == passage.text


def test_a_text_scores_as_its_best_passage_and_keeps_one_vector(folder):
    study = built(folder, "topics@300").study
    question = np.array(topics("comet or violin"))
    for name, distance in api.query(study, text="comet or violin", space="topics@300"):
        text = (folder / name).read_text()
        vectors = np.array([topics(text[start:end]) for start, end in split(text, 300)])
        cosines = vectors @ question / np.linalg.norm(vectors, axis=1) / np.linalg.norm(question)
        assert distance == pytest.approx(1 - cosines.max(), abs=1e-5)
    assert api.query(study, folder / "3.txt", space="topics@300", top=1) == [
        ("3.txt", pytest.approx(0, abs=1e-6))
    ]


def test_an_edit_redoes_only_its_own_passages_and_equals_a_fresh_build(folder):
    study = built(folder, "topics@300").study
    (folder / "1.txt").write_text(document(1) + "\n\nIt ends on a comet.")
    (folder / "0.txt").unlink()
    updated = built(folder, study=study).study
    assert SEEN and all(text in (folder / "1.txt").read_text() for text in SEEN)
    assert len(SEEN) <= 14
    fresh = built(folder, "topics@300").study
    ours, theirs = (passage_space(each, each.spaces[0]) for each in (updated, fresh))
    assert np.array_equal(ours.vectors, theirs.vectors)


def test_a_cancelled_build_resumes_among_the_passages(folder, tmp_path):
    whole = len(built(folder, "topics@50", jobs=1).study.spaces[0].parts)

    class Stopping(api.Progress):
        def check(self):
            if len(SEEN) > 128:
                raise Cancelled

    with pytest.raises(Cancelled):
        built(folder, "topics@50", cache=tmp_path / "cache", jobs=1, progress=Stopping())
    assert len(built(folder, "topics@50", cache=tmp_path / "cache").study.spaces[0].parts) == whole
    assert len(SEEN) < whole


def test_a_space_saved_without_passages_gains_them_at_the_next_build(folder):
    study = built(folder, "topics@300").study
    space = study.spaces[0]
    old = replace(space, recipe=replace(space.recipe, parts=None, passage_length=0))
    outcome = built(folder, study=replace(study, spaces=(old,)))
    assert any("now in passages, for: topics@300" in note for note in outcome.notes)
    assert "A short note." not in SEEN
    assert np.array_equal(outcome.study.spaces[0].parts.vectors, space.parts.vectors)


def test_the_command_gives_the_passage(folder, tmp_path):
    api.save_study(built(folder, "bm25", "words").study, tmp_path / "s.study")
    words = ["query", str(tmp_path / "s.study"), "--text", "saffron", "--json"]
    first = json.loads(CliRunner().invoke(app, words).stdout)["results"][0]
    assert first["id"] == "4.txt" and "saffron" in first["passage"]


def test_an_unusable_length_is_refused(folder):
    with pytest.raises(ShapescopeError, match="50 to 1,000,000 characters"):
        built(folder, "bm25@3")
