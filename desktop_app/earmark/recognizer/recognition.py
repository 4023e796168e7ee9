"""A model at work: from features to lattices and drafts, timed from each utterance's start.

Only `log_probs` needs torch, so the window can decode frames that the worker left for it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import log_softmax

from earmark.lattice.graph import Lattice
from earmark.lattice.network import ConfusionNetwork
from earmark.lattice.pivot import align
from earmark.recognizer.decoder import Decoder
from earmark.recognizer.encoder_catalog import encoder_spec
from earmark.recognizer.evidence import COLUMNS, evidence
from earmark.recognizer.feature_cache import Features
from earmark.recognizer.model import Model

if TYPE_CHECKING:
    from earmark.recognizer.head import Head

# What is worth storing and showing of a slot.
_LEAST_POSTERIOR = 0.01
_MOST_ALTERNATIVES = 6


@dataclass(frozen=True)
class Draft:
    network: ConfusionNetwork  # each chosen word's figure is its calibrated confidence
    expected_edits: float
    entropy: float  # the mean over its words' slots, in nats


class Recognizer:
    def __init__(self, model: Model, half: int | None = None) -> None:
        """With `half`, that half's head alone; else all of them together."""
        self.model = model
        self.half = half
        self._wording = (
            model.half_wordings[half] if model.half_wordings and half is not None else model.wording
        )
        self._decoder = Decoder(model.alphabet, self._wording.letters, model.settings)
        self._frame_seconds = encoder_spec(model.encoder).frame_seconds
        self.scales = self._decoder.scales

    def log_probs(self, features: Sequence[Features]) -> list[np.ndarray]:
        """Float32 (frames, units) for each utterance."""
        first, *others = [head.log_probs(features) for head in self._heads]
        if not others:
            return first
        return [log_softmax(np.mean(each, axis=0), axis=1) for each in zip(first, *others, strict=True)]

    def lattice(self, log_probs: np.ndarray, topic: str = "") -> Lattice:
        lattice = self._decoder.decode(log_probs, self._frame_seconds)
        lexicon, settings = self._wording.lexicon, self.model.settings
        new = np.array([bool(word) and word not in lexicon.counts for word in lattice.words])
        scores = (
            settings.language_weight * lexicon.boosts(lattice.words, topic) - settings.new_word_penalty * new
        )
        return replace(lattice, language=lattice.language + scores[lattice.word])

    def weigh(self, log_probs: np.ndarray, topic: str = "") -> tuple[ConfusionNetwork, np.ndarray]:
        """The network with its plain posteriors, and the evidence for each word of its draft."""
        network = align(self.lattice(log_probs, topic), self.scales, choose_pivot=True)
        letters, known = self._wording.letters, self._wording.lexicon.counts
        weighed = evidence(network, log_probs, self._frame_seconds, self.model.alphabet, letters, known)
        return network.pruned(_LEAST_POSTERIOR, _MOST_ALTERNATIVES), weighed

    def draft(self, log_probs: np.ndarray, topic: str = "") -> Draft:
        network, weighed = self.weigh(log_probs, topic)
        calibration = self.model.calibration
        return Draft(
            network.with_confidences(calibration.confidences(weighed).tolist()),
            calibration.expected_edits(weighed, network.text.split()),
            float(weighed[:, COLUMNS.index("entropy")].sum() / max(1, len(weighed))),
        )

    @cached_property
    def _heads(self) -> list["Head"]:
        from earmark.recognizer.head import load_head  # imports torch

        heads = self.model.heads
        return [load_head(weights) for weights in (heads if self.half is None else [heads[self.half]])]
