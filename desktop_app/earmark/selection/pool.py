"""What a strategy sees and returns. It never sees the answer to a candidate."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from earmark.corpus.records import Item

# Names in `Prediction.scores`
EDITS = "edits"  # the expected number of wrong letters
ENTROPY = "entropy"  # of the competing hypotheses, per word; of the classes, in nats
DISAGREEMENT = "disagreement"  # a committee's vote entropy, from 0 to 1
MARGIN = "margin"  # the likeliest class's probability, less the next one's
DIVERGENCE = "divergence"  # of the classes' probabilities from their priors, in nats


@dataclass(frozen=True, slots=True)
class Prediction:
    """A model's guess at an item's answer. It may be stale: a newer model may not have seen the item yet."""

    value: str
    confidences: Sequence[float]  # one for each word of a draft
    scores: Mapping[str, float] = field(default_factory=dict)  # whatever else the learner measured
    detail: str = ""  # for the screen, in the learner's own JSON; left out of bulk reads
    model: str = ""
    taught: bool = False  # the model has learned the answer, so the guess says nothing of its error
    frames: bytes = b""  # for decoding again as the user types; stored apart, and read only on request
    rival: str = ""  # the second likeliest class


@dataclass(frozen=True)
class Pool:
    items: Sequence[Item]  # the candidates, in a seeded random order
    predictions: Mapping[str, Prediction]  # by item; none before the first model
    labelled: Sequence[tuple[Item, str]] = ()  # what the learner has been taught
    # By item, the stretch or recording that it is chosen with. One that is not here is chosen alone.
    passage: Mapping[str, str] = field(default_factory=dict)

    def drafted(self) -> list[list[tuple[Item, Prediction]]]:
        """The candidates that have a prediction, gathered by passage."""
        passages = defaultdict(list)
        for item in self.items:
            if prediction := self.predictions.get(item.id):
                passages[self.passage.get(item.id, item.id)].append((item, prediction))
        return list(passages.values())


@dataclass(frozen=True, slots=True)
class Pick:
    item: Item
    reason: str  # in the linguist's words
    stretch: str = ""  # neighbouring picks with the same one are not to be parted
    in_order: bool = False  # its stretch belongs to a recording that is being worked through
    offered: bool = True  # False once it is forgotten: it is still drafted, and no longer asked


class Strategy(Protocol):
    def __call__(self, pool: Pool) -> Iterator[Pick]:
        """Candidates, best first, each at most once, and a passage's side by side.

        Callers take only as many as they need.
        """
        ...
