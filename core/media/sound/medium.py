"""Sounds as a medium."""

from ..copies import CopyCheck
from ..medium import Display, Medium, Network
from .copies import match_sounds
from .descriptors import BUILT_IN
from .distortions import CHANGES
from .inputs import INPUTS
from .network import sound_network
from .overlay import Waveform
from .reading import SUFFIXES, SoundFile, read_sound
from .recording import Recording, chirp
from .regions import sound_regions
from .spectrogram import spectrogram, thumbnail


def _duration(sound: SoundFile) -> str:
    minutes, seconds = divmod(sound.seconds, 60)
    return f"{minutes:.0f}:{int(seconds):02} min" if minutes else f"{seconds:.1f} s"


SOUND = Medium(
    name="sound",
    suffixes=SUFFIXES,
    load=read_sound,
    prepare=Recording.of,
    preview=thumbnail,
    example=chirp,
    built_in=BUILT_IN,
    changes=CHANGES,
    regions=sound_regions,
    inputs=INPUTS,
    networks={
        "wav2vec2": Network(
            "facebook/wav2vec2-base-960h", 378, "wav2vec 2.0: what is said, whoever says it."
        ),
    },
    load_network=sound_network,
    copies=CopyCheck({"track": 3, "spectrum": 2, "mfcc": 2}, Waveform, match_sounds),
    display=Display("picture", lambda s, _: spectrogram(s, 960, 320), _duration, plays=True),
    order=2,
    network_hint="To choose a layer, end the model's name with its number, as in @7.",
    batch=8,
    signature=rb"(RIFF|RF64)....WAVE|fLaC|OggS|ID3|FORM....AIF|....ftypM4A|\xff[\xe3\xf3\xfb]",
    reader_versions={".mp3": 2},
)
