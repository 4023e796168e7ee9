import numpy as np
import pytest

from earmark.errors import EarmarkError
from earmark.recognizer.alphabet import Alphabet


def test_units_are_sorted_after_the_blank_and_the_space():
    alphabet = Alphabet.of(iter([["ng", "á", " ", "b"], ["b"]]))
    assert alphabet.units == ("", " ", "b", "ng", "á")
    assert alphabet.encode(["á", " ", "ng"]).tolist() == [4, 1, 3]
    assert Alphabet.of([]).units == ("", " ")


def test_greedy_merges_repeats_and_tidies_spaces():
    frames = np.eye(4, dtype=np.float32)[[1, 2, 2, 0, 2, 1, 0, 1, 3, 1]]
    assert Alphabet.of(["ab"]).greedy(frames) == "aa b"
    assert Alphabet.of(["ab"]).greedy(frames[:0]) == ""


@pytest.mark.parametrize("units", [("a", " "), ("", " ", "a", "a")])
def test_a_damaged_alphabet_is_refused(units):
    with pytest.raises(EarmarkError):
        Alphabet(units)
