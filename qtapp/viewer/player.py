"""Playing a sound on the default output device."""

import threading
from collections.abc import Generator
from pathlib import Path
from typing import Any

from shapescope.core.errors import ShapescopeError
from shapescope.core.media.sound.reading import opened
from shapescope.core.progress import Progress

_BUFFER_MILLISECONDS = 60


def open_device(channels: int, rate: int) -> Any:
    import miniaudio

    real = [backend for backend in miniaudio.Backend if backend is not miniaudio.Backend.NULL]
    try:
        return miniaudio.PlaybackDevice(
            miniaudio.SampleFormat.FLOAT32, channels, rate, _BUFFER_MILLISECONDS, backends=real
        )
    except miniaudio.MiniaudioError as error:
        raise ShapescopeError("No sound device could be opened; check that one is on.") from error


def play(source: Path | bytes, progress: Progress) -> None:
    """Runs on a worker, until the sound ends or the job is cancelled."""
    ended = threading.Event()
    with opened(source) as file, open_device(min(file.channels, 2), file.samplerate) as device:

        def blocks() -> Generator[bytes, int, None]:
            try:
                frames = yield b""
                while len(block := file.read(frames, "float32", always_2d=True)):
                    frames = yield block[:, :2].tobytes()
            finally:
                ended.set()

        next(stream := blocks())
        device.start(stream)
        while not ended.wait(0.03):
            progress.check()
        progress.stop.wait(3 * _BUFFER_MILLISECONDS / 1000)  # what the device still holds
