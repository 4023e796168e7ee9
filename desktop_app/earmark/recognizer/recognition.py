"""A model at work: from features to lattices and confusion networks, timed from each utterance's start."""

from collections.abc import Sequence

from earmark.lattice.graph import Lattice
from earmark.lattice.network import ConfusionNetwork
from earmark.lattice.pivot import align
from earmark.recognizer.decoder import Decoder
from earmark.recognizer.encoder_catalog import encoder_spec
from earmark.recognizer.feature_cache import Features
from earmark.recognizer.head import load_head
from earmark.recognizer.model import Model

# What is worth storing and showing of a slot.
_LEAST_POSTERIOR = 0.01
_MOST_ALTERNATIVES = 6


class Recognizer:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.head = load_head(model.head)
        self.decoder = Decoder(model.alphabet, model.letters, model.settings)
        self._frame_seconds = encoder_spec(model.encoder).frame_seconds

    def lattices(self, features: Sequence[Features]) -> list[Lattice]:
        return [self.decoder.decode(frames, self._frame_seconds) for frames in self.head.log_probs(features)]

    def networks(self, features: Sequence[Features]) -> list[ConfusionNetwork]:
        return [
            align(lattice, self.decoder.scales, choose_pivot=True).pruned(
                _LEAST_POSTERIOR, _MOST_ALTERNATIVES
            )
            for lattice in self.lattices(features)
        ]
