import json
import random
from dataclasses import asdict
from itertools import combinations_with_replacement

import pytest
from rapidfuzz.distance import Levenshtein

from earmark.corpus.orthography import Orthography
from earmark.corpus.scoring import edits, error_rates


@pytest.mark.parametrize(
    ("typed", "learned"),
    [
        ("Ka'a, 3aS!", "Ka'a 3aS"),
        ("!Xo ?aba a:.", "!Xo ?aba a:"),
        ("a\u0301  [laughs]\tb\u200b", "á b"),
        ("«oui» — (non)", "oui — non"),
    ],
)
def test_defaults_drop_only_what_is_never_a_letter(typed, learned):
    assert Orthography().clean(typed) == learned


def test_units_are_clusters_and_multigraphs():
    orthography = Orthography(multigraphs=("ng", "ngb", "aa"))
    assert orthography.units("ngbɛ́ng ɔ̃̀n \u0301a") == ["ngb", "ɛ́", "ng", " ", "ɔ̃̀", "n", " ", "\u0301", "a"]


def test_settings_apply_and_survive_json():
    orthography = Orthography(ignored="\u0301-", fold_case=True, merged=(("ε", "ɛ"),))
    assert orthography.clean("Á-bε") == "abɛ"
    assert Orthography.from_json(json.loads(json.dumps(asdict(orthography)))) == orthography


def test_rates_sum_before_dividing():
    assert error_rates([("a\u0301b c", "áb c"), ("d", "x")], Orthography()) == pytest.approx((20, 100 / 3))


def test_untranscribed_speech_is_not_scored():
    assert error_rates([("one [Unclear] four", "one two three four")], Orthography()) == (0, 0)


def test_gaps_match_brute_force():
    rng = random.Random(0)
    for _ in range(200):
        left, right, draft = ("".join(rng.choices("ab", k=rng.randrange(6))) for _ in range(3))
        best = min(
            Levenshtein.distance(left, draft[:i]) + Levenshtein.distance(right, draft[j:])
            for i, j in combinations_with_replacement(range(len(draft) + 1), 2)
        )
        assert edits([left, right], draft) == (best, len(left + right))
