"""Orders that need no model."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, zip_longest

from earmark.corpus.records import Item
from earmark.selection.pool import Pick, Pool

# Shorter ones are often a cough, and longer ones are hard for a first model to align.
_COMFORTABLE_SECONDS = (1.0, 15.0)


def at_random(pool: Pool) -> Iterator[Pick]:
    return (Pick(item, "Chosen at random") for item in pool.items)


def across_speakers(pool: Pool) -> Iterator[Pick]:
    """Speakers take turns, so that the first model hears them all."""
    shortest, longest = _COMFORTABLE_SECONDS
    voices: dict[str, list[Item]] = defaultdict(list)
    awkward: list[Item] = []
    for item in pool.items:
        (voices[item.speaker] if shortest <= item.seconds <= longest else awkward).append(item)
    in_turns = filter(None, chain.from_iterable(zip_longest(*voices.values())))
    return (Pick(item, "A varied sample to learn from") for item in chain(in_turns, awkward))
