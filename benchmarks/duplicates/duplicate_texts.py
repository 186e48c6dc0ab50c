"""Copies of texts that must be found, and like texts that must never be called the same."""

import csv
import json
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from shapescope.core.media.text.copies.check import WordSequence, match_texts
from shapescope.core.media.text.reading import read_text

from ..harness import Bench, table
from .copies import Copies
from .duplicates import seeded

NOTICE = (
    "Dear {}, thank you for your order {}. We have sent your {} today, and the parcel should reach"
    " you within {} days. If anything is missing or damaged, please reply to this message, and our"
    " team will be glad to help you. Kind regards from all of us at the shop."
)


def texts(bench: Bench, name: str) -> list[str]:
    if (path := bench.data / "media" / f"{name}.csv").exists():
        with path.open(encoding="utf-8", newline="") as file:
            return [row["text"] for row in csv.DictReader(file)]
    with (bench.data / "queries" / name / "corpus.jsonl").open(encoding="utf-8") as file:
        return [json.loads(line)["text"] for line in file]


def edited(text: str, rng: np.random.Generator) -> str:
    """With one word in fifty dropped, added or mistyped. Under 15 words, one is mistyped."""
    words = text.split(" ")
    long = [place for place, word in enumerate(words) if len(word) > 3 and word.isalpha()] or [0]
    for place in rng.choice(long, len(words) // 50 + 1):
        choices = [words[place] + words[place][-1:], "", f"not {words[place]}"]
        words[place] = choices[rng.integers(3) if len(words) >= 15 else 0]
    return " ".join(words)


def text_copies(path: Path, folder: Path, rng: np.random.Generator) -> Copies:
    text = path.read_text(encoding="utf-8")
    width = int(rng.integers(40, 100))
    lines = (
        textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False)
        for line in text.split("\n")
    )
    for how, relation, copy in (
        ("re-wrapped", "same", "\n".join(lines)),
        ("edited", "revised", edited(text, rng)),
    ):
        target = folder / f"{rng.integers(2**60):x}.txt"
        target.write_text(copy, encoding="utf-8")
        yield how, relation, target


def like_pairs(bench: Bench, rng: np.random.Generator) -> Iterator[tuple[str, str, str]]:
    notes, prose, code = (texts(bench, name) for name in ("banking77", "xquad-en", "cosqa"))

    def pick(options: Sequence[str]) -> str:
        return options[rng.integers(len(options))]

    def notice() -> str:
        name, goods = pick(["Ann Lee", "Bo Chen", "Ida Roy", "Al Diaz"]), pick(["lamp", "red mug"])
        return NOTICE.format(name, rng.integers(10**6), goods, rng.integers(2, 9))

    for _ in range(200):
        text, function = pick(prose), pick([each for each in code if "\n    " in each])
        two = rng.choice(notes, 2, replace=False)
        yield "unrelated: order notices", notice(), notice()
        yield "unrelated: notes over a disclaimer", *(f"{note}\n\n{text}" for note in two)
        yield "edit: negated", text, " not ".join(text.rsplit(" ", 1))
        yield "edit: letter case", f"{text} It takes 5 mW.", f"{text} It takes 5 MW."
        yield "edit: exponent", f"{text} 10⁶ units", f"{text} 106 units"
        yield "edit: indentation", function, "\n".join(function.rsplit("\n    ", 1))


def run(bench: Bench, seed: int = 2) -> None:
    """The check's constants were chosen with the seed 0, and without xquad-de and covidqa."""
    rng = np.random.default_rng(seed)
    results: dict[str, Counter[str]] = defaultdict(Counter)
    for how, *pair in like_pairs(bench, rng):
        match = match_texts(*(WordSequence(read_text(text)) for text in pair))
        results[how][match.relation if match else "none"] += 1
    kinds = ["same", "revised", "none"]
    table(["Pair", *kinds], [[how, *(found[k] for k in kinds)] for how, found in results.items()])
    for name in ("agnews", "banking77", "cranfield", "xquad-de", "covidqa"):
        folder, all_texts = bench.work / name, texts(bench, name)
        folder.mkdir(exist_ok=True)
        paths = [folder / f"{row}.txt" for row in rng.permutation(len(all_texts))[:150]]
        for path in paths:
            path.write_text(all_texts[int(path.stem)], encoding="utf-8")
        seeded(name, paths, text_copies, bench.work, seed)
