from itertools import pairwise, product
from math import prod

import numpy as np
import pytest

from earmark.classifiers.terms import LETTERS, PAIRS, SOUND, WORDS, Utterance, gather
from earmark.corpus.orthography import Orthography

UNITS = Orthography().units


def shared(one, other, units=UNITS):
    """How many runs of letters two texts have in common."""
    vocabulary, presence = gather([Utterance(one), Utterance(other)], units, 1000)
    return presence[:, vocabulary.columns(LETTERS, LETTERS)].toarray().all(axis=0).sum()


@pytest.mark.parametrize("seed", range(5))
def test_a_network_gives_each_word_and_pair_its_chance_over_all_paths(seed):
    rng = np.random.default_rng(seed)
    slots = [
        list(zip((f"a{at}", f"b{at}", ""), rng.permutation([0.3, 0.3, 0.4]), strict=True)) for at in range(3)
    ]
    paths = list(product(*slots))
    texts = [Utterance(" ".join(word for word, _ in path if word)) for path in paths]
    vocabulary, presence = gather(texts, UNITS, 1000)
    expected = np.array([prod(chance for _, chance in path) for path in paths]) @ presence.toarray()
    found = vocabulary.presence([Utterance(slots)], UNITS).toarray()[0]
    columns = vocabulary.columns(WORDS, PAIRS)
    assert (
        len({pair for one in texts for pair in pairwise(["", *one.text.split(), ""])}) - 1 + 6 == columns.stop
    )
    assert found[columns] == pytest.approx(expected[columns], abs=1e-6)


def test_a_row_is_the_same_whatever_it_is_read_with():
    texts = [Utterance(text) for text in ("mo fẹ́ jẹun", "", "我想吃饭", "fẹ́ fẹ́ lọ")]
    vocabulary, presence = gather(texts, UNITS, 1000)
    for at, text in enumerate(texts):
        alone = vocabulary.presence([text, Utterance("unheard of")], UNITS)
        assert (alone.toarray()[0] == presence.toarray()[at]).all()
    assert presence.max() == 1
    assert (vocabulary.weighted(presence) ** 2).sum(axis=1) == pytest.approx([1, 0, 1, 1])
    assert vocabulary.presence([], UNITS).shape == (0, presence.shape[1])


def test_letters_are_the_orthographys_in_any_script():
    assert shared("ฉันอยากกินข้าว", "เขากินข้าวแล้ว") > 0
    assert shared("我想吃饭", "饭很好") == 1
    assert shared("ɛ́b", "ɛ̀b") == 1  # only the b at the end: the tone belongs to the vowel
    assert shared("na", "ngo") == 1
    assert shared("na", "ngo", Orthography(multigraphs=("ng",)).units) == 0


def test_only_the_commonest_terms_are_kept():
    texts = [Utterance(f"always w{at}") for at in range(30)]
    vocabulary, presence = gather(texts, UNITS, 5)
    assert presence.toarray().shape == (30, 5)
    assert presence.toarray().all()
    assert len(vocabulary.codes) == 5


def test_sound_counts_above_and_below_its_mean():
    heard = [Utterance("", np.array([0.0, 7])), Utterance("", np.array([2.0, 7])), Utterance("unheard")]
    vocabulary, presence = gather(heard, UNITS, 100)
    terms = presence[:, vocabulary.columns(SOUND, SOUND)].toarray()
    assert terms == pytest.approx(np.array([[0, 0, 0.5, 0], [0.5, 0, 0, 0], [0, 0, 0, 0]]), abs=1e-5)
