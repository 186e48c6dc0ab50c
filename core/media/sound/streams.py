"""Sounds that can only be decoded from their start, and whose length has to be counted."""

import io
from collections.abc import Callable, Generator
from itertools import chain
from typing import Any, BinaryIO

import numpy as np

from ...arrays import FloatArray
from ...errors import import_extra

Blocks = Generator[FloatArray, None, None]  # each (frames, channels)
_BLOCK = 16_384


class Stream:
    """Offers what we use of `soundfile.SoundFile`. A seek decodes all that it passes over."""

    def __init__(self, blocks: Callable[[], Blocks], samplerate: int, subtype: str) -> None:
        self.samplerate = samplerate
        self.subtype = subtype
        self.extra_info = ""
        self._blocks = blocks
        self._frames = -1
        self._restart()
        self.channels: int = self._held.shape[1]

    def _restart(self) -> None:
        self._coming = self._blocks()
        self._place = 0
        self._held = next(self._coming, np.zeros((0, 1), np.float32))

    @property
    def frames(self) -> int:
        if self._frames < 0:
            self.close()
            self._frames = sum(map(len, self._blocks()))
            place = self._place
            self._restart()
            self.seek(place)
        return self._frames

    def seek(self, frame: int) -> int:
        if frame < self._place:
            self.close()
            self._restart()
        while self._place < frame and len(self.read(min(frame - self._place, 64 * _BLOCK))):
            pass
        return self._place

    def read(self, frames: int, dtype: str = "float32", always_2d: bool = True) -> FloatArray:
        parts = []
        count = 0
        for block in chain([self._held], self._coming):
            parts.append(block)
            count += len(block)
            if 0 <= frames <= count:
                break
        joined = np.concatenate(parts, dtype=dtype)
        wanted = count if frames < 0 else min(frames, count)
        self._held, self._place = joined[wanted:], self._place + wanted
        return joined[:wanted]

    def close(self) -> None:
        self._coming.close()


def unseekable(raw: BinaryIO, header: Any) -> Stream:
    """Return a sound in a telephone codec, such as GSM or G.721."""
    import soundfile

    def blocks() -> Blocks:
        raw.seek(0)
        with soundfile.SoundFile(raw, "r") as file:
            while len(block := file.read(_BLOCK, "float32", always_2d=True)):
                yield block

    return Stream(blocks, header.samplerate, header.subtype)


def unmeasured(data: bytes, header: Any) -> Stream:
    """Return an MP3 or FLAC whose header does not give its length."""
    import miniaudio

    channels, rate = header.channels, header.samplerate

    def blocks() -> Blocks:
        floats = miniaudio.SampleFormat.FLOAT32
        for block in miniaudio.stream_memory(data, floats, channels, rate, _BLOCK):
            yield np.frombuffer(block, np.float32).reshape(-1, channels)

    return Stream(blocks, rate, header.subtype)


def mpeg4(data: bytes) -> Stream:
    """Return the first sound track of an M4A or AAC file."""
    av = import_extra("av", extra="m4a", purpose="reading m4a and aac")
    form = "mp4" if data[4:8] == b"ftyp" else "aac"  # no format that could name other files

    def blocks() -> Blocks:
        floats = av.AudioResampler(format="fltp")
        with av.open(io.BytesIO(data), format=form) as file:
            for frame in file.decode(audio=0):
                yield from (each.to_ndarray().T for each in floats.resample(frame))

    with av.open(io.BytesIO(data), format=form) as file:
        if not file.streams.audio:
            raise ValueError("it has no sound track")
        first = next(file.decode(audio=0), None)
        codec = file.streams.audio[0].codec_context
        return Stream(blocks, (first or codec).sample_rate, codec.name.upper())
