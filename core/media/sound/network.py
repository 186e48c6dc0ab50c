"""Sounds through a pretrained speech or audio encoder, as the mean of one of its layers."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...arrays import FloatArray, unit_rows
from ...errors import ShapescopeError
from ..extractor import Extractor, centred_extractor, names
from ..pretrained.networks import inference, load_model, load_processor, loaded_once, to_array
from ..pretrained.weights import Weights
from .reading import RATE, resampled
from .recording import Recording

_PIECE_SECONDS, _MIN_SECONDS = 10, 0.1  # longer sounds are split, and shorter ones padded
_SPEECH_DEPTH = 0.6  # in models like wav2vec 2.0, later layers specialise in the training task


@dataclass(frozen=True)
class _Encoder:
    network: Any
    processor: Any

    def layers(self, samples: FloatArray) -> list[FloatArray]:
        """Return each layer's mean over time. Equal pieces form a batch without padding."""
        rate = self.processor.sampling_rate
        samples = resampled(samples, RATE, rate)
        samples = np.pad(samples, (0, max(0, round(_MIN_SECONDS * rate) - len(samples))))
        count = int(np.ceil(len(samples) / (_PIECE_SECONDS * rate)))
        pieces = samples[: len(samples) // count * count].reshape(count, -1)
        batch = self.processor(list(pieces), sampling_rate=rate, return_tensors="pt")
        with inference(self.network):
            output = self.network(**batch.to(self.network.device), output_hidden_states=True)
            layers = [to_array(self.network, hidden) for hidden in output.hidden_states]
        # Whisper pads every sound to half a minute.
        unpadded = min(1, pieces.shape[1] / getattr(self.processor, "n_samples", 1))
        return [_mean(hidden, unpadded) for hidden in layers]


def _mean(hidden: FloatArray, unpadded: float) -> FloatArray:
    if hidden.ndim == 4:  # (B, D, bands, frames), where a spectrogram is taken as an image
        return hidden.mean(axis=(0, 2, 3))
    return hidden[:, : max(1, round(unpadded * hidden.shape[1]))].mean(axis=(0, 1))


@loaded_once
def _encoder(model: Weights) -> _Encoder:
    network, _ = load_model(model)
    processor = load_processor(model, "AutoFeatureExtractor")
    if network.config.is_encoder_decoder:
        network = network.get_encoder()
    return _Encoder(getattr(network, "audio_model", network), processor)


@loaded_once
def _widths(model: Weights) -> list[int]:
    return [len(layer) for layer in _encoder(model).layers(np.zeros(RATE, np.float32))]


def _describe(model: Weights, layer: int, sound: Recording) -> FloatArray:
    return unit_rows(_encoder(model).layers(sound.samples)[layer])


def sound_network(name: str, model: Weights) -> Extractor:
    """Return the model's extractor. `name` may end in a layer's number, as in `@7`."""
    widths = _widths(model)
    chosen = name.rpartition("@")[2]
    last = len(widths) - 1
    if chosen.isdecimal():
        layer = int(chosen)
    elif hasattr(_encoder(model).network.config, "conv_stride"):
        layer = round(_SPEECH_DEPTH * last)
    else:
        layer = last
    if layer > last:
        raise ShapescopeError(f"'{model}' has no layer {layer}; choose from 0 to {last}.")
    return centred_extractor(
        name,
        f"Layer {layer} of the pretrained audio model {model}.",
        partial(_describe, model, layer),
        names("unit {}", widths[layer]),
    )
