import random

import numpy as np
import pytest

from earmark.language.lexicon import lexicon_of

WORDS = [f"w{n}" for n in range(60)]


def test_a_topics_own_words_rise_and_the_total_stays_one():
    rng = random.Random(0)
    topics = rng.choices(range(3), k=400)
    lexicon = lexicon_of((str(t), rng.choices(WORDS[20 * t : 20 * t + 20], k=5)) for t in topics)
    assert lexicon.topic_weight > 0.5 > lexicon.recent_weight
    boosts = lexicon.boosts(WORDS, "1")
    assert boosts[20:40].min() > 0 > boosts[:20].max()
    general = np.array([lexicon.counts[word] for word in WORDS]) / 2000
    assert general @ np.exp(boosts) == pytest.approx(1)
    assert lexicon.boosts([""], "1").tolist() == [0]


def test_the_cache_counts_when_words_come_in_bursts():
    rng = random.Random(0)
    bursts = lexicon_of(("", rng.choices(WORDS[n // 80 * 10 :][:10], k=5)) for n in range(480))
    assert bursts.recent_weight > 0.5
    assert bursts.boosts(["w55", "w5"], "").tolist() == sorted(bursts.boosts(["w55", "w5"], ""), reverse=True)


def test_a_few_transcripts_adapt_nothing():
    lexicon = lexicon_of([("a", ["x", "x"]), ("b", ["x", "y"])], listed=["z"])
    assert lexicon.counts == {"x": 3, "y": 1, "z": 1}
    assert not lexicon.boosts(["x", "new"], "a").any()
