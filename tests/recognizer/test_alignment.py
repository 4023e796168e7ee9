from itertools import groupby, product

import numpy as np
import pytest

from earmark.recognizer import alignment
from earmark.recognizer.alignment import best_path, letter_spans
from tests.toy_drafts import ALPHABET, MODEL


@pytest.mark.parametrize("seed", range(30))
def test_the_path_is_the_best_of_all_that_spell_the_tokens(seed, monkeypatch):
    monkeypatch.setattr(alignment, "_BLOCK", 1 + seed % 7)
    random = np.random.default_rng(seed)
    emissions = np.log(random.dirichlet(np.ones(3), random.integers(1, 7)))
    tokens, frames = random.integers(1, 3, random.integers(0, 5)), np.arange(len(emissions))
    scores = [
        emissions[frames, units].sum()
        for units in product(range(3), repeat=len(emissions))
        if [unit for unit, _ in groupby(units) if unit] == tokens.tolist()
    ]
    path = best_path(emissions, tokens)
    if not scores:
        assert path is None
        return
    units = [tokens[state // 2] if state % 2 else 0 for state in path]
    assert [unit for unit, _ in groupby(units) if unit] == tokens.tolist()
    assert emissions[frames, units].sum() == pytest.approx(max(scores))


def spoken(spikes, loud, seconds=3):
    """Frames with a spike for each (time, unit), and a wave that sounds in the `loud` spans."""
    log_probs = np.full((seconds * 50, len(ALPHABET.units)), -12.0)
    log_probs[:, 0] = 0
    for time, unit in spikes:
        log_probs[round(time * 50), [0, ALPHABET.units.index(unit)]] = -12, 0
    wave = np.random.default_rng(0).normal(0, 1e-3, seconds * 16000)
    for start, end in loud:
        wave[round(start * 16000) : round(end * 16000)] *= 100
    return log_probs, 0.02, wave


def test_letters_touch_and_a_pause_belongs_to_no_word():
    spikes = [(0.54, "w"), (0.66, "a"), (0.72, " "), (0.8, "m"), (0.9, "a"), (1.5, " "), (2.06, "o")]
    spans = letter_spans(MODEL, list(" wa ma o "), *spoken(spikes, [(0.5, 1.0), (2.0, 2.2)]))
    expected = [(0.5, 0.6), (0.6, 0.73), (0.73, 0.85), (0.85, 1.0), (2.0, 2.2)]
    assert list(spans) == [1, 2, 4, 5, 7]
    assert np.array(list(spans.values())) == pytest.approx(np.array(expected), abs=0.021)
    assert (spans[1][1], spans[2][1], spans[4][1]) == (spans[2][0], spans[4][0], spans[5][0])


def test_a_gap_takes_the_untranscribed_speech_and_new_letters_find_their_place():
    spikes = [(0.2, "w"), (0.3, "a"), *zip(np.arange(0.5, 1.7, 0.1), " obi tso ito", strict=False)]
    spikes += [(2.0, "m"), (2.1, "a"), (2.2, "t")]
    symbols = [" ", "w", "a", " ", "", " ", "m", "à", "ʘ", " "]
    spans = letter_spans(MODEL, symbols, *spoken(spikes, [(0.15, 2.3)]))
    for place, time in {1: 0.2, 2: 0.3, 6: 2.0, 7: 2.1, 8: 2.2}.items():
        assert time - 0.3 < spans[place][0] <= time < spans[place][1] < time + 0.3


def test_crowded_letters_each_keep_some_time_and_too_many_are_refused():
    heard = spoken([], [], seconds=1)
    spans = np.array(list(letter_spans(MODEL, list(f" {'wa' * 25} "), *heard).values()))
    assert len(spans) == 50
    assert (spans[:, 1] > spans[:, 0]).all()
    assert 0 <= spans.min() < spans.max() <= 1
    assert letter_spans(MODEL, list(f" {'wa' * 26} "), *heard) is None
