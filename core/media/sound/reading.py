"""Sound files, as one channel at one rate."""

import hashlib
import io
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ...arrays import FloatArray
from ...errors import Cancelled, ItemError, ShapescopeError, file_problem
from ...lazy import cached_property
from ..files import check_file
from .streams import Stream, mpeg4, unmeasured, unseekable

SUFFIXES = (".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff", ".m4a", ".aac")
RATE = 16_000
MAX_SECONDS = 12 * 3600
MAX_BYTES = 2**34
MAX_RATE = 768_000
_WHOLE_SECONDS, _EXCERPTS = 120, 12
_UNKNOWN_LENGTH = 2**62
_CUT_OFF = re.compile(r"^\s*(?:data|SSND) : (\d+) \(should be (\d+)\)", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class SoundFile:
    """A file stays on disk, and only what each use needs is decoded."""

    source: Path | bytes = field(repr=False)
    seconds: float
    is_streamed: bool = False

    @property
    def name(self) -> str:
        return _name(self.source)

    @cached_property
    def digest(self) -> str:
        with _raw(self.source) as file:
            digest = hashlib.file_digest(file, "sha256")  # type: ignore[call-overload]
        if self.is_streamed:  # vectors made from the length in its header are not its own
            digest.update(b"streamed")
        return digest.hexdigest()[:32]

    def samples(self) -> FloatArray:
        """Return one channel at `RATE`. A sound of over two minutes gives twelve even excerpts."""
        with opened(self.source) as file:
            rate = file.samplerate
            length = _WHOLE_SECONDS * file.samplerate // _EXCERPTS
            if self.seconds <= _WHOLE_SECONDS:
                parts = [_one_channel(file, -1)]
            else:
                starts = np.linspace(0, round(self.seconds * rate) - length, _EXCERPTS).astype(int)
                parts = [_one_channel(file, length) for start in starts if file.seek(start) >= 0]
        samples = np.concatenate(parts)
        if not len(samples) or not np.isfinite(samples).all():
            raise ItemError(f"{self.name}: it is damaged; copy or save it again.")
        return resampled(samples, rate, RATE)


def read_sound(source: Path | bytes) -> SoundFile:
    """Only the header is checked, so `samples` may still find the file broken."""
    if isinstance(source, Path):
        check_file(source, MAX_BYTES)
    name = _name(source)
    with opened(source) as file:
        seconds = file.frames / file.samplerate
        log = file.extra_info
        if not 1000 <= file.samplerate <= MAX_RATE:
            raise ItemError(f"{name}: its rate is outside 1 to {MAX_RATE // 1000} kHz; convert it.")
    # A recorder that streams cannot know the length, and writes one near 2 or 4 GiB.
    if (cut := _CUT_OFF.search(log)) and int(cut[2]) + 4096 < int(cut[1]) < 0x7FFF0000:
        raise ItemError(f"{name}: it is cut off; copy or save it again.")
    if seconds == 0:
        raise ItemError(f"{name}: it holds no sound.")
    if seconds > MAX_SECONDS:
        raise ItemError(f"{name}: it is over the limit of {MAX_SECONDS // 3600} hours; cut it up.")
    return SoundFile(source, seconds, isinstance(file, Stream))


def _name(source: Path | bytes) -> str:
    return str(source) if isinstance(source, Path) else "The sound"


class _Bytes(io.BytesIO):
    """A damaged header may ask for a place before the start, and a callback must not raise."""

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        with suppress(ValueError, OverflowError):
            super().seek(offset, whence)
        return self.tell()


def _raw(source: Path | bytes) -> BinaryIO:
    return source.open("rb", buffering=0) if isinstance(source, Path) else _Bytes(source)


@contextmanager
def opened(source: Path | bytes) -> Iterator[Any]:
    """Yield a `soundfile.SoundFile`, or a `Stream` where that would fail or stop early."""
    name = _name(source)
    try:
        with _raw(source) as raw, closing(_decoder(raw)) as file:
            yield file
    except (ItemError, Cancelled, MemoryError):
        raise
    except ShapescopeError as error:
        if not isinstance(error.__cause__, ImportError):
            raise
        raise ItemError(f"{name}: {error}") from error.__cause__
    except OSError as error:
        raise ItemError(f"{name}: {file_problem(error)}.") from error
    except Exception as error:  # each decoder has its own kinds
        cause = str(getattr(error, "error_string", getattr(error, "strerror", error))).rstrip(".")
        raise ItemError(f"{name}: it cannot be decoded ({cause}); save it again.") from None


def _decoder(raw: BinaryIO) -> Any:
    import soundfile

    def part(start: int, count: int = -1) -> bytes:
        place = raw.tell()
        raw.seek(start)
        data = raw.read(count)
        raw.seek(place)
        return data

    tag = part(0, 10)
    tag_length = 10 + sum(b << 7 * i for i, b in enumerate(tag[:5:-1])) if tag[:3] == b"ID3" else 0
    start = part(tag_length, 64)
    if re.match(rb"....ftyp|\xff[\xf0\xf1\xf8\xf9]", start, re.DOTALL):
        return mpeg4(part(tag_length))
    file = soundfile.SoundFile(raw if isinstance(raw, io.BytesIO) else raw.fileno(), closefd=False)
    if file.format == "MP3" and not re.search(rb"Xing|Info", start):
        is_measured = _is_guessed_well(part(0), file.frames)
    else:
        is_measured = file.frames < _UNKNOWN_LENGTH
    if is_measured and file.seekable():
        return file
    file.close()
    return unseekable(raw, file) if is_measured else unmeasured(part(0), file)


def _is_guessed_well(mp3: bytes, frames: int) -> bool:
    """Return whether `frames` is right. Without a Xing header, it is a guess from the bit rate."""
    import miniaudio

    try:
        counted: int = miniaudio.mp3_get_info(mp3).num_frames
    except miniaudio.DecodeError:
        return True
    return -2304 <= frames - counted <= 2304 + counted / 100  # two of its frames, and padding


def _one_channel(file: Any, frames: int) -> FloatArray:
    """Return the mean of the channels, or the loudest where they cancel each other."""
    channels = file.read(frames, "float32", always_2d=True)
    mean = channels.mean(axis=1)
    powers = np.einsum("ij,ij->j", channels, channels)
    cancel = mean @ mean < 0.01 * powers.mean() / len(powers)
    return channels[:, powers.argmax()] if cancel else mean


def resampled(samples: FloatArray, rate: int, wanted: int) -> FloatArray:
    if rate == wanted:
        return samples
    from scipy.signal import resample_poly

    ratio = Fraction(wanted, rate).limit_denominator(1000)
    changed = resample_poly(samples, ratio.numerator, ratio.denominator, window=("kaiser", 8))
    return changed.astype(np.float32)
