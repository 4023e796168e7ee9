"""A word's nearest variants, by swaps of neighbouring edges (Hasegawa-Johnson, Huang and Zhuang, 2011).

No gesture is added, dropped or replaced, and an articulator's own edges keep their order. Two edges that
change places cost one swap. The dictionary form has edges that fall together, so there is a half-way point:
to part from an edge, or to draw level with one, costs half a swap. That is Kemeny's distance between orders.

A variant is a series of episodes, each of which leaves the dictionary's patterns and returns to them within
two boundaries and MOST_SWAPS. Costs add up over episodes, and an episode depends only on the postures that
it passes, so the episodes are worked out once for all words and a best-first search strings them together.
Of the orders that are written alike, the cheapest stands for all.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from heapq import heappop, heappush
from itertools import count, product
from typing import Any, NamedTuple

from earmark.phonetics.gestures import ARTICULATORS, Pattern, Posture, Score
from earmark.phonetics.patterns import (
    GAP,
    Sound,
    Sounds,
    Written,
    audible,
    followed,
    joined,
    sound_of,
    written,
)

MOST_SWAPS = 4  # in one episode: enough to hide a vowel, or to nasalise the whole of a stop
_Edges = tuple[tuple[int, ...], ...]
_START: Pattern = (0,) * len(ARTICULATORS)


class _Episode(NamedTuple):
    """Its segments are numbered from the one that it starts in."""

    halves: int  # of swaps
    boundaries: int
    sounds: Sounds
    patterns: tuple[Pattern, ...]  # after the first


@dataclass(frozen=True)
class Variant:
    cost: float  # in swaps; 0 for the dictionary form
    written: Written
    _episodes: tuple[_Episode, ...]

    @property
    def patterns(self) -> list[Pattern]:
        """From the silence before the word to the silence after it."""
        patterns, at = [_START], 0
        for episode in self._episodes:
            patterns += [tuple(at + each for each in pattern) for pattern in episode.patterns]
            at += episode.boundaries
        return patterns


def variants(score: Score) -> Iterator[Variant]:
    """The dictionary form comes first. Take as many as are wanted: a long word has millions."""
    end, order = len(score.edges), count()
    choices = [_choices(score.postures[at : at + 3], score.edges[at : at + 2]) for at in range(end)]
    # Among equal costs the furthest goes first, so that a tie is finished before the next is begun.
    heap: list[tuple[Any, ...]] = [(0, 0, next(order), 0, (), ())]
    reached: set[tuple[int, Sounds]] = set()
    spoken: set[tuple[str, ...]] = set()
    while heap:
        halves, back, _, choice, before, episodes = heappop(heap)
        at = -back
        episode = choices[at][choice]
        if choice + 1 < len(choices[at]):
            dearer = halves - episode.halves + choices[at][choice + 1].halves
            heappush(heap, (dearer, back, next(order), choice + 1, before, episodes))
        state = at, sounds = at + episode.boundaries, joined(before, _shifted(episode.sounds, at))
        if state in reached:
            continue
        reached.add(state)
        if at < end:
            heappush(heap, (halves, -at, next(order), 0, sounds, (*episodes, episode)))
            continue
        symbols = written(sounds, score)
        if (key := tuple(symbol for _, symbol in symbols)) not in spoken:
            spoken.add(key)
            yield Variant(halves / 2, symbols, (*episodes, episode))


@lru_cache(maxsize=1 << 16)
def _shifted(sounds: Sounds, by: int) -> Sounds:
    return tuple(each if each.segment == GAP else Sound(each.segment + by, *each[1:]) for each in sounds)


@cache
def _choices(postures: tuple[Posture, ...], edges: _Edges) -> list[_Episode]:
    """The episodes that can start here, the cheapest first. That one is the dictionary's own step."""
    longer = _episodes(postures, edges) if len(edges) > 1 else []
    return sorted(_episodes(postures[:2], edges[:1]) + longer, key=lambda episode: episode.halves)


@cache
def _episodes(postures: tuple[Posture, ...], edges: _Edges) -> list[_Episode]:
    """The cheapest way to each thing that can be heard, never passing through a pattern of the dictionary."""
    ways: dict[Pattern, dict[Sounds, tuple[int, tuple[Pattern, ...]]]] = {}
    ways[_START] = {(sound_of(postures, _START),): (0, ())}
    for pattern, arrivals in _steps(edges):
        sound, best = sound_of(postures, pattern), ways.setdefault(pattern, {})
        for source, step in arrivals:
            for sounds, (halves, patterns) in ways[source].items():
                if halves + step <= 2 * MOST_SWAPS:
                    heard = followed(sounds, postures, pattern, sound)
                    if heard not in best or halves + step < best[heard][0]:
                        best[heard] = halves + step, (*patterns, pattern)
    found: dict[Sounds, _Episode] = {}
    for heard, (halves, patterns) in sorted(ways.get(_last(edges), {}).items(), key=lambda way: way[1]):
        sounds = audible(heard, postures)
        found.setdefault(sounds, _Episode(halves, len(edges), sounds, patterns))
    return list(found.values())


def _last(edges: _Edges) -> Pattern:
    return (len(edges),) * len(ARTICULATORS)


@cache
def _steps(edges: _Edges) -> list[tuple[Pattern, list[tuple[Pattern, int]]]]:
    """The patterns in an order that no step runs against, each with its sources and their costs."""
    last = _last(edges)
    # An articulator waits in the segment before its next edge.
    stops = [
        [at for at, each in enumerate(edges) if articulator in each] + [len(edges)]
        for articulator in range(len(ARTICULATORS))
    ]
    first = tuple(each[0] for each in stops)
    middle = tuple(next(at for at in each if at) for each in stops) if len(edges) > 1 else None
    least, steps = {first: 0}, []
    for pattern in product(*stops):
        arrivals = []
        sources = [[at for at in each if at <= now][-2:] for each, now in zip(stops, pattern, strict=True)]
        for source in product(*sources) if pattern != middle else ():
            if source != pattern and source in least:
                step = _cost(edges, source, pattern)
                if least[source] + step <= 2 * MOST_SWAPS:
                    least[pattern] = min(least.get(pattern, 2 * MOST_SWAPS), least[source] + step)
                    arrivals.append((_START if source == first else source, step))
        if arrivals:
            steps.append((pattern, arrivals))
    return steps if last in least else []


def _cost(edges: _Edges, source: Pattern, pattern: Pattern) -> int:
    """Of passing at once the edges between two patterns: against each other, and those still to come."""
    passed = [old for old, new in zip(source, pattern, strict=True) if old != new]
    waiting = [at for at, each in enumerate(edges) for articulator in each if pattern[articulator] <= at]
    levelled = passed.count(0) * passed.count(1)
    return levelled + sum((other <= at) + (other < at) for at in passed for other in waiting)
