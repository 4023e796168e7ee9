from itertools import groupby, product

import numpy as np
import pytest

from earmark.recognizer.handover import pack_frames, read_wording, unpack_frames, wording_path, write_wording
from earmark.recognizer.redecoding import Redecoder, last_starts
from tests.toy_drafts import ALPHABET, FRAMES, MODEL, heard


@pytest.mark.parametrize("labels", [[2], [2, 2], [2, 3, 2], [3, 3, 2]])
def test_the_last_letters_starts_equal_brute_force(labels):
    frames = np.log(np.random.default_rng(len(labels)).dirichlet(np.ones(4), 6)).astype(np.float32)
    frames[:, 1] = -50
    expected = np.full(6, -np.inf)
    for length in range(1, 7):
        for path in product((0, 2, 3), repeat=length):
            starts_last = path[-1] and path[-2:-1] != path[-1:]
            if starts_last and [unit for unit, _ in groupby(path) if unit] == labels:
                expected[length - 1] = max(expected[length - 1], frames[range(length), path].sum())
    assert last_starts(frames, np.array(labels, np.int32), False) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("typed", "ending"),
    [
        ([""], "wa"),
        (["wa obi"], "a"),
        (["wa obia "], "itsó"),
        (["wa obya "], "atsó"),
        (["ma ob"], "ia"),
        (["wa obʘ"], "a"),  # a letter that the model lacks
        (["ʘʘ obya "], "atsó"),
        (["wa obia itso"], ""),
        (["wa", "at"], "só"),  # after untranscribed speech
        (["wa obia itsó "], ""),
    ],
)
def test_the_word_goes_on_to_agree_with_the_typed_text(typed, ending):
    assert Redecoder(MODEL, FRAMES, ALPHABET, "").endings(typed)[0] == ending


def test_a_correction_changes_the_words_after_it():
    redecoder = Redecoder(MODEL, FRAMES, ALPHABET, "")
    assert [redecoder.rest([f"wa {word} "]) for word in ("obia", "obya")] == [["itsó"], ["atsó"]]


def test_more_text_than_sound_gets_no_suggestion():
    redecoder = Redecoder(MODEL, heard("wa"), ALPHABET, "")
    assert redecoder.endings(["wa obia its"]) == redecoder.rest(["wa obia "]) == []


def test_frames_keep_their_alphabet_and_their_likely_scores():
    scores = np.random.default_rng(0).uniform(-15, 0, (40, len(ALPHABET.units))).astype(np.float32)
    frames, alphabet = unpack_frames(pack_frames(scores, ALPHABET))
    assert alphabet == ALPHABET
    assert frames == pytest.approx(scores - scores.max(axis=1, keepdims=True), abs=0.07)


def test_a_wording_comes_back_whole_or_not_at_all(tmp_path):
    assert read_wording(tmp_path, 0) is None
    write_wording(MODEL, 0, tmp_path)
    assert read_wording(tmp_path, 0).wording.letters.log_prob("wa ob") == MODEL.wording.letters.log_prob(
        "wa ob"
    )
    wording_path(tmp_path, 0).write_bytes(wording_path(tmp_path, 0).read_bytes()[:-9])
    assert read_wording(tmp_path, 0) is None
