import hashlib
import sys

import numpy as np
import pyarrow.parquet
import pytest
import soundfile
from media_samples import tune
from samples import CASES
from scipy.signal import stft

from shapescope.core import api
from shapescope.core.build.building import build
from shapescope.core.build.extraction.examining import examine
from shapescope.core.errors import ItemError
from shapescope.core.media.registry import SOUND
from shapescope.core.media.sound import reading
from shapescope.core.media.sound.recording import band_frequencies
from shapescope.core.model.study import Study
from shapescope.core.present.scenes.previews import preview, sound_file


def heard(path):
    return SOUND.prepare(SOUND.load(path))


def vectors(*recordings):
    return {name: each.describe(recordings) for name, each in SOUND.built_in.items()}


@pytest.mark.parametrize(
    ("name", "rate", "change"),
    [
        ("a.wav", 8000, lambda x: x),
        ("a.flac", 96000, lambda x: 0.05 * x),
        ("a.ogg", 22050, lambda x: np.c_[x, x]),
        ("a.mp3", 44100, lambda x: np.c_[x, 0 * x]),
        ("a.wav", 48000, lambda x: np.c_[x, -x]),
        ("a.aiff", 11025, lambda x: np.pad(x, 9000)),
    ],
)
def test_rate_channels_loudness_and_silence_matter_little(name, rate, change, tmp_path):
    soundfile.write(tmp_path / name, change(tune("rising", 0, rate)), rate)
    others = (api.Recording(np.float32(tune(kind, 0))) for kind in ("rising", "beeps"))
    for extractor, (copy, original, other) in vectors(heard(tmp_path / name), *others).items():
        assert np.linalg.norm(copy - original) < 0.3 * np.linalg.norm(other - original), extractor


def test_the_spectrogram_is_scipys():
    samples = np.float32(tune("falling", 3))
    ours = api.Recording(samples).power
    theirs = np.abs(stft(samples, window=np.hanning(400), nperseg=400, noverlap=240, nfft=512)[2].T)
    theirs = theirs[: len(ours)] ** 2
    assert np.allclose(ours / ours.max(), theirs / theirs.max(), atol=1e-3)


@pytest.mark.parametrize("hertz", [200, 1000, 5000])
def test_a_tone_lights_the_band_of_its_pitch(hertz):
    mel = api.Recording(np.sin(2 * np.pi * hertz * np.arange(8000, dtype="f") / 16000)).mel
    assert band_frequencies()[1 + mel.mean(axis=0).argmax()] == pytest.approx(hertz, rel=0.1)


def test_rhythm_tells_tempo_and_not_pitch():
    time = np.arange(64000, dtype="f") / 16000
    slow, high, fast = (
        api.Recording(np.sin(2 * np.pi * hertz * time) * np.exp(-30 * (time % beat)))
        for hertz, beat in ((400, 0.5), (700, 0.5), (400, 0.31))
    )
    a, b, c = SOUND.built_in["rhythm"].describe([slow, high, fast])
    assert np.linalg.norm(a - b) < 0.5 * np.linalg.norm(a - c)


@pytest.mark.parametrize("samples", [np.zeros(4000), np.ones(1), np.full(50, 0.5)])
def test_silence_and_clicks_have_vectors_and_a_thumbnail(samples, tmp_path):
    soundfile.write(tmp_path / "a.wav", samples, 44100)
    assert all(np.isfinite(each).all() for each in vectors(heard(tmp_path / "a.wav")).values())
    assert SOUND.preview(SOUND.load(tmp_path / "a.wav"), 32).shape == (32, 32, 4)


def test_a_long_sound_is_heard_to_its_end_in_two_minutes(tmp_path):
    samples = np.zeros(600 * 2000)
    samples[-2000:] = np.sin(np.arange(2000))
    soundfile.write(tmp_path / "a.flac", 0.5 * samples, 2000)
    found = heard(tmp_path / "a.flac").samples
    assert len(found) == 120 * 16000 and np.abs(found[-8000:]).max() > 0.4


def test_broken_and_overlong_sounds_are_refused_by_cause(tmp_path, monkeypatch):
    soundfile.write(path := tmp_path / "a.wav", tune("beeps", 0), 16000)
    whole = path.read_bytes()
    for data, cause in ((whole[:5000], "cut off"), (b"RIFF" * 20, "decoded"), (b"", "empty")):
        path.write_bytes(data)
        with pytest.raises(ItemError, match=cause):
            SOUND.load(path)
    path.write_bytes(whole[:40] + b"\xff" * 4 + whole[44:])  # as a recorder streams it
    assert SOUND.load(path).seconds > 0.5
    monkeypatch.setattr(reading, "MAX_SECONDS", 0.1)
    with pytest.raises(ItemError, match="over the limit"):
        SOUND.load(path)


@pytest.mark.parametrize("codec", ["GSM610", "G721_32"])
def test_telephone_codecs_are_read_whole_and_in_excerpts(codec, tmp_path, monkeypatch):
    samples = 0.5 * np.sin(np.arange(32000) ** 2 / 1e5)
    soundfile.write(path := tmp_path / "a.wav", samples, 16000, codec)
    whole = heard(path).samples
    assert np.corrcoef(whole[:32000], samples)[0, 1] > 0.9
    monkeypatch.setattr(reading, "_WHOLE_SECONDS", 1)
    assert np.array_equal(heard(path).samples[-1000:], whole[-1000:])


def test_a_flac_that_does_not_state_its_length_is_read(tmp_path):
    soundfile.write(path := tmp_path / "a.flac", tune("rising", 0), 16000)
    data = bytearray(path.read_bytes())
    data[22:26] = bytes(4)
    assert np.allclose(heard(bytes(data)).samples, heard(path).samples, atol=1e-4)


def test_an_mp3_of_variable_rate_without_a_xing_header_is_read_to_its_end(tmp_path):
    samples = np.r_[np.random.default_rng(0).uniform(-0.5, 0.5, 8000), np.zeros(160_000)]
    soundfile.write(path := tmp_path / "a.mp3", samples, 16000, bitrate_mode="VARIABLE")
    data = path.read_bytes()
    assert SOUND.load(path).digest == hashlib.sha256(data).hexdigest()[:32]
    bare = data[data.index(data[:2], data.index(b"Xing") + 150) :]
    assert len(heard(bare).samples) / 16000 == pytest.approx(10.5, abs=0.2)


def test_m4a_is_read_with_its_extra():
    pytest.importorskip("av")
    sound = SOUND.load(CASES / "collections/aac_sounds/memo0.m4a")
    assert len(sound.samples()) == pytest.approx(16000 * sound.seconds, abs=2)
    assert sound.samples().std() > 0.01


def test_m4a_without_its_extra_is_refused_with_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(ItemError, match=r"m4a.*(install|inject)"):
        SOUND.load(CASES / "collections/aac_sounds/memo0.m4a")


def test_no_fault_of_a_decoder_ends_a_build(tmp_path, monkeypatch):
    soundfile.write(path := tmp_path / "a.wav", tune("beeps", 0), 16000)
    monkeypatch.setattr(reading, "resampled", lambda *_: [][0])
    assert "IndexError" in examine(SOUND, [path], [SOUND.built_in["mfcc"]])[0].faults[""]


@pytest.mark.parametrize("form", ["bytes", "paths", "ids"])
def test_a_table_may_hold_or_name_its_sounds(form, tmp_path):
    paths = [tmp_path / name for name in ("a.flac", "b.ogg", "c.wav")]
    for seed, path in enumerate(paths):
        soundfile.write(path, tune("rising", seed), 16000)
    cells = [path.read_bytes() if form == "bytes" else path.name for path in paths]
    columns = {"id" if form == "ids" else "audio": cells, "label": ["x", "y", "x"]}
    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "t.parquet")
    study = build(Study(), tmp_path / "t.parquet", descriptors=["mfcc"], fuse=False).study
    assert np.allclose(study.space("mfcc").vectors, vectors(*map(heard, paths))["mfcc"])
    assert sound_file(study.collection, 1) in (paths[1], paths[1].read_bytes())
    assert np.array_equal(preview(study.collection, 1, 32), SOUND.preview(SOUND.load(paths[1]), 32))
