from collections import Counter
from itertools import groupby, product

import numpy as np
import pytest

from earmark.errors import EarmarkError
from earmark.language.training import train_ngram
from earmark.lattice.pivot import align
from earmark.lattice.posteriors import best_path
from earmark.recognizer.alphabet import Alphabet
from earmark.recognizer.decoder import Decoder, DecoderSettings
from tests.lattice.graphs import paths

AB = Alphabet.of(["ab"])
FLAT = {"language_weight": 0, "letter_bonus": 0, "temperature": 1}


def decoder(text=(), order=3, alphabet=AB, **settings):
    return Decoder(alphabet, train_ngram(text, order), DecoderSettings(**settings))


def frames(*rows, alphabet=AB):
    """Each row is a string of certain frames, with _ for the blank, or one frame's {unit: probability}."""
    shares = [share for row in rows for share in ([row] if isinstance(row, dict) else [{u: 1} for u in row])]
    table = [[share.get(unit or "_", 1e-9) for unit in alphabet.units] for share in shares]
    return np.log(table, dtype=np.float32)


def network(search, log_probs):
    return align(search.decode(log_probs, 0.02), search.scales)


@pytest.mark.parametrize("seed", range(14))
def test_an_unpruned_lattice_equals_brute_force(seed):
    probabilities = np.random.default_rng(seed).dirichlet(np.ones(4), seed % 7)
    expected = Counter()
    for alignment in product(range(4), repeat=len(probabilities)):
        text = " ".join("".join(AB.units[unit] for unit, _ in groupby(alignment)).split())
        expected[text] += probabilities[range(len(alignment)), list(alignment)].prod()

    wide = {"beam": 500, "beam_margin": 80, "unit_margin": 80, "min_posterior": 1e-30}
    search = decoder(["ab a", "b ba ab", "aab"], 1 + seed % 4, language_weight=0.7, letter_bonus=0.4, **wide)
    lattice = search.decode(np.log(probabilities), 0.02)
    found = Counter()
    for path in paths(lattice):
        text = lattice.text(path)
        found[text] += np.exp(lattice.acoustic[path].sum())
        language = 0.7 * search.letters.log_prob(text) + 0.4 * len(text)
        assert lattice.language[path].sum() == pytest.approx(language, abs=1e-4)
    assert dict(found) == pytest.approx(dict(expected), rel=1e-4)
    assert (lattice.times[lattice.source] <= lattice.times[lattice.target]).all()


def test_the_language_model_settles_a_close_call():
    heard = frames("a_", {"a": 0.51, "b": 0.49}, "_")
    assert network(decoder(**FLAT), heard).slots[0].alternatives == (
        ("aa", pytest.approx(0.51)),
        ("ab", pytest.approx(0.49)),
    )
    search = decoder(["ab", "ab ab", "aa"])
    lattice = search.decode(heard, 0.02)
    assert lattice.text(best_path(lattice, search.scales)) == "ab"


def test_temperature_flattens_confidences():
    search = decoder(**FLAT | {"temperature": 2})
    assert network(search, frames({"a": 0.9, "b": 0.1})).words()[0].confidence == pytest.approx(0.75)


def test_paths_multiply():
    search = decoder(["a b", "b a"], **FLAT)
    heard = frames(*[{"a": 0.6, "b": 0.4}, "_ _"] * 40)
    assert search.decode(heard, 0.02).arcs < 10 * 40
    assert [word.confidence for word in network(search, heard).words()] == pytest.approx([0.6] * 40)


def test_pauses_stay_out_of_words():
    words = network(decoder(), frames("_" * 50, "a___b", "_" * 20, " ", "_" * 24, "b", "_" * 50)).words()
    assert [word.word for word in words] == ["ab", "b"]
    times = [time for word in words for time in (word.start, word.end)]
    assert times == pytest.approx([1.0, 1.1, 2.0, 2.02], abs=0.1)


def test_silence_and_stray_spaces_spell_nothing():
    search = decoder(["ab ab"] * 50)
    assert network(search, frames("_" * 500)).slots == network(search, np.zeros((0, 4))).slots == ()
    assert network(search, frames(" _ ab _ ab _ ")).text == "ab ab"


def test_a_word_spelled_with_different_units_is_one_word():
    alphabet = Alphabet.of([["n", "g", "ng"]])
    heard = frames({"n": 0.5, "ng": 0.5}, {"g": 0.5, "_": 0.5}, alphabet=alphabet)
    assert network(decoder(alphabet=alphabet, **FLAT), heard).words()[0].confidence == pytest.approx(0.5)


def test_five_thousand_units_that_the_language_model_never_saw():
    alphabet = Alphabet.of([[chr(0x4E00 + number) for number in range(5000)]])
    text = f"{alphabet.units[4999]}{alphabet.units[7]} {alphabet.units[3000]}"
    assert network(decoder(alphabet=alphabet), frames(text, alphabet=alphabet)).text == text


def test_ten_minutes_keep_their_words_and_a_lattice_in_proportion():
    search = decoder(["ab ba"])
    sentence = frames("_a_", {"b": 0.9, "a": 0.1}, "__ _b_", {"a": 0.8, "_": 0.2}, "___ ")
    heard = np.tile(sentence, (2000, 1))
    assert network(search, heard).text == " ".join(["ab ba"] * 2000)
    assert search.decode(heard, 0.02).arcs < 11 * search.decode(heard[:3000], 0.02).arcs


@pytest.mark.parametrize("settings", [{}, {"beam": 1}, {"min_posterior": 0.9}, {"language_weight": 20}])
def test_any_input_gives_a_network(settings):
    alphabet = Alphabet.of(["abcdefghijklmnopqrst"])
    search, rng = decoder(["abc de"], alphabet=alphabet, **settings), np.random.default_rng(0)
    noise = [np.log(rng.dirichlet(np.full(22, spread), 200) + 1e-300) for spread in (0.01, 0.1, 1, 1000)]
    one_hot = np.where(np.eye(22)[rng.integers(22, size=2000)], 0, -np.inf)
    for heard in [*noise, one_hot, np.full((200, 22), -np.log(22))]:
        for slot in network(search, heard).slots:
            assert sum(mass for _, mass in slot.alternatives) == pytest.approx(1)
            assert 0 <= slot.start <= slot.end <= len(heard) * 0.02 + 1e-9


def test_damaged_input_is_refused():
    with pytest.raises(EarmarkError, match="damaged"):
        decoder().decode(np.full((3, 4), np.nan), 0.02)
    with pytest.raises(ValueError, match="4 units"):
        decoder().decode(np.zeros((3, 5)), 0.02)
    with pytest.raises(EarmarkError, match="above 0"):
        DecoderSettings(beam=0)
