"""Forced alignment: the likeliest CTC path that spells a known transcript (Graves et al. 2006), as spans.

CTC marks a letter with a spike of a frame or two somewhere in its sound, and leaves the rest blank. So the
letters share out the time between their spikes, and a word stops where the sound falls to the level of the
pauses. Halfway between two spikes is as good a boundary as the place where the spectrum changes most.
"""

from collections.abc import Sequence
from itertools import pairwise

import numba
import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import logsumexp

from earmark.corpus.orthography import decomposed
from earmark.recognizer.alphabet import BLANK, SPACE
from earmark.recognizer.examples import fits
from earmark.recognizer.model import Model

_BLOCK = 512  # frames whose moves are in memory at once; the others are worked out again
_LEAST = -30.0  # log-probability, so that one unheard letter cannot drag its neighbours along
_GAP_COST = 0.5  # for each frame, or untranscribed speech would swallow the words beside it

_HOP, _STEP = 160, 0.01  # samples and seconds between possible boundaries
_LAG = 0.01  # seconds by which a spike tends to follow the middle of its sound
_REACH = 0.25  # seconds from its spike, beyond which a word's first or last letter does not go on
_PAUSE = 0.15  # seconds; a shorter silence is a stop's closure
_QUIET = 0.4  # of the way from the pauses' level to the speech's


def best_path(emissions: np.ndarray, tokens: np.ndarray) -> np.ndarray | None:
    """Each frame's state: 2n + 1 for token n, and the even ones for blanks. None if the frames are too few.

    `emissions` is (frames, columns) of log-probabilities, and `tokens` are columns other than the blank's.
    """
    if not fits(len(emissions), tokens):
        return None
    columns = np.full(2 * len(tokens) + 1, BLANK, np.int32)
    columns[1::2] = tokens
    may_skip = np.zeros(len(columns), np.bool_)
    may_skip[3::2] = np.diff(tokens) != 0
    blocks = np.split(np.ascontiguousarray(emissions, np.float64), range(_BLOCK, len(emissions), _BLOCK))
    moves = np.empty((len(blocks[0]), len(columns)), np.int8)
    entering = [np.where(np.arange(len(columns)) == 0, 0.0, -np.inf)]
    for block in blocks:
        entering.append(_advance(entering[-1], block, columns, may_skip, moves))
    state = len(columns) - 1 - int(np.argmax(entering[-1][::-1][:2]))
    path = []
    for at in reversed(range(len(blocks))):
        if at < len(blocks) - 1:
            _advance(entering[at], blocks[at], columns, may_skip, moves)
        for frame in reversed(range(len(blocks[at]))):
            path.append(state)
            state -= int(moves[frame, state])
    return np.array(path[::-1])


@numba.njit(nogil=True, cache=True)
def _advance(
    entering: np.ndarray, emissions: np.ndarray, columns: np.ndarray, may_skip: np.ndarray, moves: np.ndarray
) -> np.ndarray:
    """The states' scores after these frames. `moves` gets how many states back each one came from."""
    scores = entering.copy()
    for frame in range(len(emissions)):
        for state in range(len(scores) - 1, -1, -1):
            best, move = scores[state], 0
            if state and scores[state - 1] > best:
                best, move = scores[state - 1], 1
            if may_skip[state] and scores[state - 2] > best:
                best, move = scores[state - 2], 2
            scores[state] = best + emissions[frame, columns[state]]
            moves[frame, state] = move
    return scores


def letter_spans(
    model: Model, symbols: Sequence[str], log_probs: np.ndarray, frame_seconds: float, wave: np.ndarray
) -> dict[int, tuple[float, float]] | None:
    """Seconds, by each letter's place among the symbols. None if the audio cannot hold them.

    The symbols are letters, " " at the edges of words, and "" for untranscribed speech. `wave` is at 16 kHz.
    """
    spikes = _spikes(model, symbols, log_probs)
    levels = _levels(wave)
    if spikes is None or len(levels) < len(spikes):
        return None
    places = list(spikes)
    times = np.array(list(spikes.values())) * frame_seconds - _LAG
    spoken = [at for at in places if symbols[at]]
    cuts = _Cutter(levels, times[np.isin(places, spoken)].mean(axis=1))
    spans = {}
    start = cuts.onset(0, 0)
    for number, (at, following) in enumerate(pairwise([*spoken, len(symbols)])):
        if following == len(symbols):
            end = later = cuts.offset(number, len(levels))
        elif following == at + 1:
            end = later = cuts.between(number)
        else:
            end, later = cuts.between_words(number, apart="" in symbols[at:following])
        spans[at], start = (start * _STEP, end * _STEP), later
    return spans


def _spikes(model: Model, symbols: Sequence[str], log_probs: np.ndarray) -> dict[int, tuple[int, int]] | None:
    """The first frame of each letter and gap, and the one after its last."""
    # The model writes a space only between two words.
    places = [
        at
        for at, symbol in enumerate(symbols)
        if symbol != " " or (0 < at < len(symbols) - 1 and symbols[at - 1] and symbols[at + 1])
    ]
    distinct = {symbol: column for column, symbol in enumerate(dict.fromkeys(symbols), 1)}
    emissions = np.column_stack([log_probs[:, BLANK], *(_heard(model, one, log_probs) for one in distinct)])
    tokens = np.array([distinct[symbols[at]] for at in places], np.int32)
    path = best_path(np.maximum(emissions, _LEAST), tokens)
    if path is None:
        return None
    states = 2 * np.arange(len(tokens)) + 1
    firsts, ends = (np.searchsorted(path, states + more).tolist() for more in (0, 1))
    return {
        at: (first, end) for at, first, end in zip(places, firsts, ends, strict=True) if symbols[at] != " "
    }


def _heard(model: Model, symbol: str, log_probs: np.ndarray) -> np.ndarray:
    """A letter that the model lacks is heard as its parts, as itself under other marks, or as any letter."""
    if not symbol:
        return log_probs.max(axis=1) - _GAP_COST
    units = model.alphabet.units
    if symbol in units:
        return log_probs[:, units.index(symbol)]
    letters = range(SPACE + 1, len(units))
    bases = set(decomposed(model.orthography.clean(symbol)).casefold())
    akin = [at for at in letters if decomposed(units[at]).casefold()[0] in bases]
    return logsumexp(log_probs[:, akin or list(letters) or [BLANK]], axis=1)


def _levels(wave: np.ndarray) -> np.ndarray:
    """Log power at each step, with the high frequencies raised so that fricatives stand out from hum."""
    steps = np.diff(wave, prepend=wave[:1])[: len(wave) // _HOP * _HOP].reshape(-1, _HOP)
    return np.log(uniform_filter1d((steps**2).mean(axis=1), 3).clip(1e-12))


class _Cutter:
    """Boundaries around the letters' spikes, counted in steps. Each letter keeps a step of its own."""

    def __init__(self, levels: np.ndarray, seconds: np.ndarray) -> None:
        order = np.arange(len(seconds))
        steps = np.maximum.accumulate(np.maximum(0, np.floor(seconds / _STEP).astype(int) - order))
        self._steps = (np.minimum(steps, len(levels) - len(seconds)) + order).tolist()
        floor, speech = np.percentile(levels, 5), np.percentile(levels[self._steps], 75)
        self._quiet = levels < floor + _QUIET * (speech - floor)

    def between(self, number: int) -> int:
        return (self._steps[number] + self._steps[number + 1] + 1) // 2

    def between_words(self, number: int, apart: bool) -> tuple[int, int]:
        """Where one word ends and the next starts. Words with a gap between them stay `apart`."""
        middle = self.between(number)
        end, start = self.offset(number, middle), self.onset(number + 1, middle)
        return (end, start) if apart or (start - end) * _STEP >= _PAUSE else (middle, middle)

    def offset(self, number: int, limit: int) -> int:
        step = self._steps[number] + 1
        return step + _loud_run(self._quiet[step:limit])

    def onset(self, number: int, limit: int) -> int:
        step = self._steps[number]
        return step - _loud_run(self._quiet[limit:step][::-1])


def _loud_run(quiet: np.ndarray) -> int:
    return int(np.argmax([*quiet[: round(_REACH / _STEP)], True]))
