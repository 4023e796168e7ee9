import random

import pytest

from earmark.corpus.orthography import Orthography
from earmark.lattice.network import Slot
from earmark.loop.suggestions import Suggester, Vocabulary, prefill
from earmark.recognizer.redecoding import Redecoder
from earmark.selection.pool import EDITS, Prediction
from tests.benchmarks.typist import type_out
from tests.toy_drafts import ALPHABET, FRAMES, MODEL

SLOTS = [
    Slot(0, 1, (("wa", 0.9), ("", 0.1))),
    Slot(1, 1, (("", 0.8), ("m", 0.2))),
    Slot(1, 2, (("óbia", 0.6), ("obya", 0.4))),
    Slot(2, 3, (("itsó", 0.9), ("atsó", 0.1))),
]


def suggester():
    return Suggester(SLOTS, Orthography(fold_case=True), Vocabulary(["ókondzi", "oyo", "oyoo", "oyoo"]))


@pytest.mark.parametrize(
    ("text", "ghost"),
    [
        ("", "wa óbia itsó"),
        ("wa ob", "ya itsó"),
        ("wa o\u0301b", "ia itsó"),
        ("“Wa,", " óbia itsó"),
        ("Wa (", "óbia itsó"),
        ("wa [laughs a lot]", " óbia itsó"),
        ("wa [lau", ""),
        ("wa [unclear] ", ""),
        ("wa ók", "ondzi itsó"),
        ("wa oy", "oo itsó"),
        ("wa ub", "ia itsó"),
        ("zz ", "óbia itsó"),
        ("wa óbia itsó.", ""),
    ],
)
def test_without_frames_the_network_and_the_lexicon_complete(text, ghost):
    assert suggester().complete(text).ghost == ghost


@pytest.mark.parametrize(
    ("text", "slot", "word", "result"),
    [
        ("Wa [um] “Óbia,” itsó.", 2, "obya", "Wa [um] “Obya,” itsó."),
        ("wa óbia itsó", 0, "", "óbia itsó"),
        ("wa óbia itsó", 3, "", "wa óbia"),
        ("wa óbia itsó", 1, "m", "wa m óbia itsó"),
        ("wa", 3, "atsó", "wa óbia atsó"),
        ("", 2, "obya", "wa obya "),
        ("", 0, "", "óbia "),
    ],
)
def test_an_alternative_goes_to_its_place_and_leaves_the_rest(text, slot, word, result):
    assert suggester().put(text, slot, word).on(text) == result


@pytest.mark.parametrize(
    ("setting", "scores", "filled"),
    [("automatic", {EDITS: 0.2}, True), ("automatic", {EDITS: 2}, False), ("automatic", {}, False),
     ("always", {EDITS: 9}, True), ("never", {EDITS: 0}, False)],
)  # fmt: skip
def test_the_box_is_filled_only_with_a_good_draft(setting, scores, filled):
    assert prefill(Prediction("wa obia", [], scores), setting) == "wa obia" * filled


@pytest.mark.parametrize("frames", [False, True])
def test_any_text_can_be_typed_in_no_more_keys_than_it_has_letters(frames):
    chance = random.Random(0)
    for _ in range(60):
        truth = " ".join(chance.choices(["wa", "óbia", "obya", "it", "itsó", "ʘ", "m", "[um]", "wa,"], k=4))
        helping = suggester()
        helping.continuer = Redecoder(MODEL, FRAMES, ALPHABET, "") if frames else None
        assert len(type_out(helping, truth)) <= len(truth) + 1
