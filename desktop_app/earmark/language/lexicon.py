"""The words that people have typed, and how the recent ones and a topic's own raise their chances.

A cache (Kuhn and De Mori, 1990) and a unigram for each topic are interpolated with the general unigram. The
ratio of that mixture to the general one rescales another model's scores (Kneser, Peters and Klakow, 1997).
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from earmark.language.mixing import likeliest_weights

_RECENT_WORDS = 300
_MOST_ADAPTED = 0.6  # a run of repetitive transcripts must not shut the rest of the language out


@dataclass(frozen=True)
class Lexicon:
    counts: Mapping[str, float] = field(default_factory=dict)
    recent: Mapping[str, float] = field(default_factory=dict)
    topics: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    recent_weight: float = 0.0
    topic_weight: float = 0.0

    def boosts(self, words: Sequence[str], topic: str) -> NDArray[np.float64]:
        """The log of each word's adapted probability over its general one; 0 for the empty word."""
        ratio, weight = np.zeros(len(words)), 0.0
        for counts, share in ((self.recent, self.recent_weight), (self.topics.get(topic), self.topic_weight)):
            if counts and share:
                scale = share * self._total / sum(counts.values())
                ratio += [scale * counts[w] / self.counts[w] if w in counts else 0.0 for w in words]
                weight += share
        return np.log(1 - weight + ratio) * list(map(bool, words))

    @cached_property
    def _total(self) -> float:
        return sum(self.counts.values())


def lexicon_of(transcripts: Iterable[tuple[str, Sequence[str]]], listed: Iterable[str] = ()) -> Lexicon:
    """From each transcript's topic and words, oldest first. `listed` words are known from elsewhere.

    The weights are those that would have foretold each transcript best from the ones before it.
    """
    counts: Counter[str] = Counter()
    topics: dict[str, Counter[str]] = defaultdict(Counter)
    sizes: Counter[str] = Counter()
    recent: deque[str] = deque(maxlen=_RECENT_WORDS)
    chances, total = [], 0
    for topic, words in transcripts:
        for word in words:
            if word in counts:
                general = counts[word] / total
                own = topics[topic][word] / sizes[topic] if sizes[topic] else general
                chances.append((general, recent.count(word) / len(recent), own))
        counts.update(words)
        topics[topic].update(words)
        recent.extend(words)
        sizes[topic] += len(words)
        total += len(words)
    # While the cache holds all there is, it is the general model and says nothing.
    weights = likeliest_weights(np.array(chances[_RECENT_WORDS:]).reshape(-1, 3))[1:]
    weights *= (len(chances) > 2 * _RECENT_WORDS) * min(1, _MOST_ADAPTED / weights.sum())
    several = {topic: own for topic, own in topics.items() if topic and len(topics) > 1}
    every = {**dict.fromkeys(listed, 1), **counts}
    return Lexicon(every, Counter(recent), several, float(weights[0]), float(weights[1]))
