import pytest
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from shapescope.core.media.text.words import content_words, spans_of, stop_words, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't STOP, Straße_2!", ["don", "t", "stop", "strasse", "2"]),
        ("東京に行く GPU", ["東京", "京に", "に行", "行く", "gpu"]),
        ("नमस्ते दुनिया।", ["नमस्ते", "दुनिया"]),
        ("ｆｕｌｌ cafe\u0301 👍", ["full", "café", "👍"]),  # noqa: RUF001
        ("?! ...", ["?!", "..."]),
    ],
)
def test_words_are_found_in_any_script(text, expected):
    assert words(text) == expected


def test_shared_words_are_marked_where_they_stand():
    text = "Straße: the CARD, a card-holder"
    spans = spans_of(content_words("The card is in the strasse"), text)
    assert [text[a:b] for a, b in spans] == ["Straße", "CARD", "card"]


def test_the_stop_words_are_scikit_learns():
    assert stop_words() == ENGLISH_STOP_WORDS
