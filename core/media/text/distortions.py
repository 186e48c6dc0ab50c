"""The distortions that test the robustness of text descriptors."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from ..change import Change
from .passages import DEFAULT_LENGTH, SENTENCE, split
from .reading import Text
from .words import UNSPACED

Distortion = Callable[[str, float, Generator], str]
_TOKEN = re.compile(rf"(?:[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]+)\s*")


def _changed(distort: Distortion, content: Text, strength: float, rng: Generator) -> str:
    """Return one distorted passage of the text. Every change takes the same passage."""
    spans = split(content.text, DEFAULT_LENGTH)
    spans = spans[2 * np.diff(spans)[:, 0] >= np.diff(spans).max()]  # and so no bare heading
    start, end = spans[int(content.digest[:8], 16) % len(spans)]
    passage = content.text[start:end]
    return distort(passage + " ", strength, rng).strip() if strength else passage


def _chosen(count: int, share: float, rng: Generator) -> np.ndarray:
    """Return that `share` of `count` indices, and at least one. A larger share includes them."""
    return rng.permutation(count)[: max(1, round(share * count))]


def _mistyped(text: str, share: float, rng: Generator) -> str:
    """A chosen word has a letter left out, doubled, or swapped with the next."""
    tokens = _TOKEN.findall(text)
    for place in _chosen(len(tokens), share, rng):
        token = tokens[place]
        at = rng.integers(max(1, len(token.rstrip()) - 1))
        letter, following = token[at], token[at + 1 : at + 2]
        slips = [2 * letter + following, following + letter, following]
        slip = slips[rng.integers(3 if following.strip() else 1)]
        tokens[place] = token[:at] + slip + token[at + 2 :]
    return "".join(tokens)


def _dropped(text: str, share: float, rng: Generator) -> str:
    tokens = _TOKEN.findall(text)
    gone = set(_chosen(len(tokens), share, rng)[: len(tokens) - 1].tolist())
    return "".join(token for place, token in enumerate(tokens) if place not in gone)


def _shuffled(text: str, share: float, rng: Generator) -> str:
    tokens = np.array(_TOKEN.findall(text), object)
    places = _chosen(len(tokens), max(share, 2 / len(tokens)), rng)
    tokens[places] = tokens[np.roll(places, 1)]
    return "".join(tokens)


def _one_sentence(text: str, _: float, rng: Generator) -> str:
    """Return one of the longer sentences, since no space could find a text by "Thank you"."""
    sentences = sorted(SENTENCE.findall(text), key=len)
    return sentences[rng.integers(len(sentences) // 2, len(sentences))]


CHANGES = (
    Change(
        "typos",
        "Mistyped",
        partial(_changed, _mistyped),
        (0.2, 0.5, 1),
        "with {:.0%} of the words mistyped",
        noun="typing errors",
        trait="spelling",
    ),
    Change(
        "drop",
        "Words dropped",
        partial(_changed, _dropped),
        (0.2, 0.5, 0.8),
        "with {:.0%} of the words dropped",
        noun="missing words",
        trait="every word",
    ),
    Change(
        "shuffle",
        "Shuffled",
        partial(_changed, _shuffled),
        (0.3, 1),
        "with {:.0%} of the words shuffled",
        noun="word order",
        trait="word order",
    ),
    Change(
        "sentence",
        "One sentence",
        partial(_changed, _one_sentence),
        (1,),
        "one sentence alone",
        noun="missing context",
        trait="the whole text",
    ),
)
