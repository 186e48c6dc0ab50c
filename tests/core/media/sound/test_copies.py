import numpy as np
import pytest
import soundfile

from shapescope.core.media.sound.copies import match_sounds
from shapescope.core.media.sound.overlay import Waveform
from shapescope.core.media.sound.reading import read_sound, resampled

RATE = 8000


def voice(seed, seconds=3):
    """Syllables of a quarter second, each with a pitch and overtones of its own."""
    rng, times = np.random.default_rng(seed), np.arange(RATE // 4) / RATE
    overtones, count = np.arange(1, 9), int(4 * seconds)
    phases = 2 * np.pi * rng.uniform(120, 300, (count, 1, 1)) * overtones[:, None] * times
    waves = (np.sin(phases) * rng.uniform(0, 0.08, (count, 8, 1))).sum(axis=1)
    return (waves * np.hanning(len(times))).ravel()


def tone(pitch, rate=RATE):
    return 0.3 * np.sin(2 * np.pi * pitch * np.arange(3 * rate) / rate)


@pytest.fixture
def match(tmp_path):
    def match(first, second, suffix="wav", rates=(RATE, RATE)):
        paths = tmp_path / "first.wav", tmp_path / f"second.{suffix}"
        for path, samples, rate in zip(paths, (first, second), rates):
            soundfile.write(path, samples, rate)
        return match_sounds(*(Waveform(read_sound(path)) for path in paths))

    return match


@pytest.mark.parametrize("suffix", ["mp3", "ogg", "flac"])
def test_a_padded_louder_copy_at_another_rate_is_the_same(match, suffix):
    copy = resampled(np.pad(1.5 * voice(0), (12 * RATE + 3, 100)), RATE, 22050)
    assert match(voice(0), copy, suffix, (RATE, 22050)).relation == "same"


@pytest.mark.parametrize("patch", [voice(1, 1), np.zeros(RATE)])
def test_one_changed_second_of_a_long_sound_is_placed_in_each(match, patch):
    whole = np.tile(voice(0, 25), 6)
    edited = whole.copy()
    edited[int(70.5 * RATE) : int(71.5 * RATE)] = patch
    found = match(whole, np.pad(edited, (2 * RATE, 0)))
    assert found.relation == "revised"
    assert found.where == ("from 1:10 to 1:12", "from 1:12 to 1:14")
    assert found.regions[0] == pytest.approx((0.47, 0, 0.48, 1), abs=0.002)  # at least 1% wide


def test_a_sound_with_another_start_is_aligned_by_its_end(match):
    rest = voice(0, 60)
    found = match(np.r_[voice(1, 11), rest], np.r_[voice(2, 11), rest])
    assert found.relation == "revised" and found.where[0].startswith("from 0:00 to 0:1")


@pytest.mark.parametrize(
    "first, second",
    [
        (tone(50) + 0.03 * voice(1), tone(50) + 0.03 * voice(2)),
        (voice(0) + 0.1 * voice(1), voice(0) + 0.1 * voice(2)),
        (np.c_[voice(0), 0.1 * voice(1)], np.c_[voice(0), 0.1 * voice(2)]),
        (np.r_[voice(0, 8), voice(1, 1)], np.r_[voice(0, 8), voice(2, 1)]),
        (tone(440), 0.5 * tone(440)),
        (np.zeros(RATE), np.zeros(2 * RATE)),
        (np.zeros(RATE), voice(0)),
        (np.full(1, 0.1), np.full(2, 0.1)),
    ],
    ids=["hum", "bed", "channel", "jingle", "tone", "silence", "one silent", "one sample"],
)
def test_a_shared_ground_is_no_evidence(match, first, second):
    assert match(first, second) is None


def test_the_whole_band_is_compared(match):
    low, rates = resampled(voice(0), RATE, 96_000), (96_000, 96_000)
    assert match(tone(5000, 96_000), tone(6000, 96_000), rates=rates) is None
    assert match(low + tone(30_000, 96_000), low + tone(40_000, 96_000), rates=rates) is None
    found = match(low + 0.1 * tone(30_000, 96_000), voice(0), rates=(96_000, RATE))
    assert found.relation == "revised" and found.where[0].startswith("above")


def test_without_detail_only_equal_samples_are_the_same(match):
    samples = (tone(440) * 2**15).astype(np.int16)
    assert match(samples, samples, "flac").relation == "same"


def test_a_mix_of_two_channels_is_the_same_only_if_they_were_alike(match):
    left, right = voice(0), voice(1)
    assert match(np.c_[left, left], left).relation == "same"
    assert match(np.c_[left, right], (left + right) / 2).where[0] == "in their number of channels"
