"""Copies of sounds that must be found, and like sounds that must never be called the same."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import soundfile

from shapescope.core.media.sound.copies import match_sounds
from shapescope.core.media.sound.overlay import Waveform
from shapescope.core.media.sound.reading import read_sound, resampled

from ..harness import Bench, table
from . import copies
from .duplicates import seeded

RATE = 16_000
Case = tuple[str, np.ndarray, np.ndarray]


def speech(words: Sequence[Path], rng: np.random.Generator, seconds: float) -> np.ndarray:
    parts, length = [], int(seconds * RATE)
    while sum(map(len, parts)) < length:
        word = resampled(*soundfile.read(words[rng.integers(len(words))], dtype="float32"), RATE)
        parts += [word * rng.uniform(0.2, 0.5) / np.abs(word).max(), np.zeros(RATE // 10)]
    return np.concatenate(parts)[:length]


def music(rng: np.random.Generator, seconds: float) -> np.ndarray:
    """Plucked chords over a noisy beat."""
    times, beats = np.arange(RATE // 4) / RATE, []
    for _ in range(int(seconds * 4)):
        pitches = 110 * 2 ** (rng.integers(0, 30, 3) / 12)
        chord = sum(np.sin(2 * np.pi * p * n * times) / n for p in pitches for n in range(1, 9))
        beats.append(chord * np.exp(-6 * times) + rng.normal(size=len(times)) * np.exp(-40 * times))
    return 0.08 * np.concatenate(beats)


def tone(pitch: float, seconds: float) -> np.ndarray:
    return 0.3 * np.sin(2 * np.pi * pitch * np.arange(int(seconds * RATE)) / RATE)


def edits(words: Sequence[Path], rng: np.random.Generator) -> Iterator[Case]:
    talk, start = speech(words, rng, 70), int(rng.uniform(0, 68) * RATE)
    for how, patch in (
        ("second replaced", speech(words, rng, 1)),
        ("second muted", np.zeros(RATE)),
        ("word replaced", speech(words, rng, 0.3)),
        ("beep at 7 kHz", talk[start : start + RATE] + 0.1 * tone(7000, 1)),
    ):
        edited = talk.copy()
        edited[start : start + len(patch)] = patch
        yield how, talk, edited
    bed, word = music(rng, 8), np.pad(speech(words, rng, 0.5), (4 * RATE, 7 * RATE // 2))
    for decibels in (10, 20):
        gain = bed.std() / word[word != 0].std() * 10 ** (-decibels / 20)
        yield f"one word {decibels} dB under music", bed, bed + gain * word
    loud = talk[: 7 * RATE]
    yield (
        "last word, 30 dB softer",
        *(np.r_[loud, 0.03 * speech(words, rng, 0.5)] for _ in range(2)),
    )
    yield "start cut", talk[: 20 * RATE], talk[3 * RATE : 20 * RATE]


def unrelated(words: Sequence[Path], rng: np.random.Generator) -> Iterator[Case]:
    ours, theirs, shared = (speech(words, rng, 8) for _ in range(3))
    beds = {"music": music(rng, 8), "hum": sum(tone(50 * n, 8) / n for n in range(1, 6))}
    for name, bed in beds.items():
        for decibels in (10, 20, 30):
            gain = bed.std() / ours.std() * 10 ** (-decibels / 20)
            yield f"speech {decibels} dB under {name}", bed + gain * ours, bed + gain * theirs
    yield "one channel", np.c_[shared, 0.1 * ours], np.c_[shared, 0.1 * theirs]
    jingle = beds["music"]
    yield "jingle", np.r_[jingle, ours[:RATE]], np.r_[jingle, theirs[:RATE]]
    yield "tones", tone(5000, 2), tone(6000, 2)
    yield "tones", tone(440, 2), 0.3 * tone(440, 2)
    yield "treble", shared + 0.1 * tone(6000, 8), shared + 0.1 * tone(7000, 8)
    yield "noise", *rng.normal(0, 0.1, (2, RATE))
    yield "silence", np.zeros(RATE), np.zeros(2 * RATE)


def relation(first: Path, second: Path) -> str:
    match = match_sounds(Waveform(read_sound(first)), Waveform(read_sound(second)))
    return match.relation if match else "none"


def pairs(bench: Bench, seed: int, rounds: int = 3) -> None:
    words, rng = sorted(bench.data.glob("media/digits/*.wav")), np.random.default_rng(seed)
    results: dict[str, Counter[str]] = defaultdict(Counter)

    def written(name: str, samples: np.ndarray, rate: int = RATE) -> Path:
        soundfile.write(bench.work / name, resampled(samples, RATE, rate), rate)
        return bench.work / name

    for _ in range(rounds):
        talk, tune = speech(words, rng, 8), music(rng, 8)
        for name, sound in (
            ("speech", talk),
            ("music", tune),
            ("speech over hum", 0.3 * talk + tone(50, 8)),
            ("stereo", np.c_[talk + 0.3 * tune, tune]),
        ):
            original = written("a.wav", sound)
            for suffix, rate in (("mp3", 44100), ("mp3", RATE), ("ogg", RATE), ("flac", 11025)):
                copy = written(f"b.{suffix}", rng.uniform(0.3, 1.2) * sound, rate)
                results[f"copy: {name}"][relation(original, copy)] += 1
        talk = speech(words, rng, 70)
        for suffix in ("mp3", "ogg"):
            found = relation(written("a.wav", talk), written(f"b.{suffix}", talk))
            results["copy: 70 s of speech, lossy"][found] += 1
        for kind, cases in (("edit", edits), ("unrelated", unrelated)):
            for how, ours, theirs in cases(words, rng):
                for suffix in ("wav", "mp3"):
                    found = relation(written("a.wav", ours), written(f"b.{suffix}", theirs))
                    results[f"{kind}: {how}"][found] += 1
    kinds = ["same", "revised", "none"]
    table(["Pair", *kinds], [[how, *(found[k] for k in kinds)] for how, found in results.items()])


def run(bench: Bench, seed: int = 3) -> None:
    """The check's constants were chosen with the seeds 0 and 2."""
    pairs(bench, seed)
    words = sorted(bench.data.glob("media/digits/*.wav"))
    seeded("digits", words, copies.sound_copies, bench.work, seed)
