import textwrap

import numpy as np
import pytest

from shapescope.core.media.text.copies.check import WordSequence, match_texts
from shapescope.core.media.text.reading import read_text

PROSE = (
    "The patient was seen on the ward this morning, slept well, and is allergic to penicillin."
    " She will stay for another night, and the team will then decide whether she can go home."
)


def match(first, second):
    return match_texts(WordSequence(read_text(first)), WordSequence(read_text(second)))


@pytest.mark.parametrize(
    "copy",
    [textwrap.fill(PROSE, 40), PROSE.replace(". ", ".  "), PROSE.replace("the ", "the\xa0")],
)
def test_prose_in_another_layout_is_the_same(copy):
    assert match(PROSE, copy).relation == "same"


@pytest.mark.parametrize(
    "first, second",
    [
        ("10⁶ units", "106 units"),
        ("5 mW", "5 MW"),
        ("tell US", "tell us"),
        ("1 000", "1000"),
        ("a part", "apart"),
        ("-5", "5"),
        ("if a:\n    b()\n    c()", "if a:\n    b()\nc()"),
        ("# this comment is long enough to wrap\nrun", "# this comment is long enough to wrap run"),
        ("a\t\tb", "a\tb\t"),
        ("milk chocolate\nbar", "milk\nchocolate bar"),
    ],
)
def test_what_can_change_the_meaning_is_never_the_same(first, second):
    alone = match(first, second)
    assert alone is None or alone.relation == "revised"
    within = match(f"{PROSE}\n\n{first}", f"{PROSE}\n\n{second}")
    assert within.relation == "revised"
    assert all("line" in where for where in within.where)


def test_a_revision_names_the_line_in_each_text_and_none_of_its_words():
    negated = PROSE.replace("is allergic", "is not allergic")
    found = match(f"Notes\n{PROSE}", f"Notes\n\n{negated}")
    assert found.where == ("in 1 word, in line 2", "in 1 word, in line 3")
    assert found.shared == pytest.approx(68 / 69)


def test_edits_are_counted_all_through_a_very_long_text():
    words = [f"word{number:08}" for number in np.random.default_rng(0).integers(5000, size=90_000)]
    edited = words.copy()
    for place in (1000, 40_001, 89_000):
        edited[place] = "other"
    found = match("\n".join(words), "\n".join(edited))
    assert found.where[0] == "in 3 words, between lines 1,001 and 89,001"
    assert found.deviation == pytest.approx(3 / 90_000, rel=1e-3)


@pytest.mark.parametrize(
    "first, second",
    [
        (f"Dear Ann, order 1234 is ready. {PROSE}", f"Dear Bo, order 9876 is ready. {PROSE}"),
        (f"Lunch is at noon today.\n\n{PROSE}", f"Please send me your slides.\n\n{PROSE}"),
        ("Why was my card declined?", "Why was my transfer declined?"),
        ("???", "!!!"),
    ],
)
def test_a_shared_form_is_no_revision(first, second):
    assert match(first, second) is None


def test_a_mistyped_word_in_a_short_text_is_a_revision():
    assert match("Why was my card declined?", "Why was my card declinde?").relation == "revised"
