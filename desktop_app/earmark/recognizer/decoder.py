"""From frame posteriors to word lattices, with an open vocabulary.

A first pass searches letters under the n-gram; a second, which knows from the first how each
hypothesis will fare, gathers them into words. A path's acoustic score is the log of the summed CTC
probability of its alignments, and its language score the weighted n-gram score plus the letter bonus.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.errors import EarmarkError
from earmark.language.ngram import NGram
from earmark.lattice.graph import Lattice, Reals, Scales
from earmark.recognizer.alphabet import Alphabet
from earmark.recognizer.beam_letters import likely_units, search_letters
from earmark.recognizer.beam_words import Records, search_words

# CTC marks a letter with a short spike somewhere inside its sound, so words reach this many seconds
# beyond their outer spikes.
_LEAD, _TRAIL = 0.04, 0.08
_SEPARATOR = "\0"


@dataclass(frozen=True)
class DecoderSettings:
    """Margins are differences of natural logarithms."""

    language_weight: float = 0.9
    letter_bonus: float = 1.5  # for each letter or space, against the n-gram's liking for short texts
    new_word_penalty: float = 1.5  # for a word that nobody has typed yet; the recogniser applies it
    beam: int = 32  # the most letter hypotheses kept at a frame
    beam_margin: float = 8.0  # and how far behind the best one they may be
    units_per_frame: int = 8  # the most units tried at a frame, beside the blank
    unit_margin: float = 6.0  # and how far behind the best one they may be
    min_posterior: float = 1e-3  # less likely word hypotheses stay out of the lattice
    temperature: float = 2.5  # flattens the overconfident posteriors, and leaves the best path as it is

    def __post_init__(self) -> None:
        sizes = self.beam, self.beam_margin, self.units_per_frame, self.unit_margin
        if not all(value > 0 for value in (*sizes, self.min_posterior, self.temperature)):
            raise EarmarkError(
                "The decoder's beams, margins, least posterior and temperature must be above 0."
            )
        if not (
            0 <= self.language_weight <= 20 and abs(self.letter_bonus) + abs(self.new_word_penalty) <= 20
        ):
            raise EarmarkError("The language weight must be 0 to 20, and the letter bonus -20 to 20.")


class Decoder:
    """`letters` is a model of sentences as units, with " " between words. Threads may share a decoder."""

    def __init__(self, alphabet: Alphabet, letters: NGram, settings: DecoderSettings | None = None) -> None:
        self.alphabet = alphabet
        self.letters = letters
        self.settings = settings or DecoderSettings()
        self.scales = Scales(1 / self.settings.temperature, 1 / self.settings.temperature)
        self._tokens = letters.encode(alphabet.units)
        self._spellings = np.array([_SEPARATOR, *alphabet.units[1:]], object)

    def decode(self, log_probs: NDArray[np.float32], frame_seconds: float) -> Lattice:
        """`log_probs` is (frames, units), in natural logarithms. The lattice's times start at 0."""
        log_probs = np.require(log_probs, np.float32, ["C", "W"])
        if log_probs.ndim != 2 or log_probs.shape[1] != len(self.alphabet.units):
            raise ValueError(f"Expected one column for each of {len(self.alphabet.units)} units.")
        if not log_probs.max(initial=0.0) < 1:
            raise EarmarkError("The model's output is not a set of log probabilities; it may be damaged.")
        settings = self.settings
        trellis = search_letters(
            log_probs,
            *likely_units(log_probs, float(settings.unit_margin), settings.units_per_frame),
            self.letters.trie,
            self.letters.start,
            self._tokens,
            float(settings.language_weight),
            float(settings.letter_bonus),
            settings.beam,
            float(settings.beam_margin),
        )
        states, arcs, letters = search_words(trellis, float(settings.min_posterior))
        spellings = "".join(self._spellings[letters[:-1]].tolist()).split(_SEPARATOR)
        numbers: dict[str, int] = {}
        word = np.array([numbers.setdefault(spelling, len(numbers)) for spelling in spellings], np.int32)
        return Lattice.from_arcs(
            tuple(numbers),
            arcs["source"],
            arcs["target"],
            word[arcs["word"]],
            arcs["acoustic"],
            arcs["language"],
            start=0,
            final=len(states) - 1,
            times=_times(states, frame_seconds),
        )


def _times(states: Records, frame_seconds: float) -> Reals:
    spikes = states["frame"] * frame_seconds
    starts = np.maximum(spikes - _LEAD, spikes / 2)
    starts[-1] = spikes[-1]
    # A word's end stops short of the next word's start, which leaves the starts themselves unchanged.
    return np.minimum(spikes + _TRAIL, starts[states["next"]])
