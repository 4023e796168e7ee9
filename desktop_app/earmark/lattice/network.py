"""Confusion networks: a row of slots, each holding the words that compete for one stretch of speech."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass

UNSURE = 0.7  # a word whose confidence is below this is called unsure
_TINY = 1e-12


@dataclass(frozen=True, slots=True)
class Slot:
    """Competing (word, posterior) pairs, most probable first. The empty word is ""; times are seconds."""

    start: float | None
    end: float | None
    alternatives: tuple[tuple[str, float], ...]
    chosen: int = 0  # the alternative in the transcript; the first, if that is the consensus

    @property
    def word(self) -> str:
        return self.alternatives[self.chosen][0]


@dataclass(frozen=True, slots=True)
class Word:
    word: str
    start: float | None
    end: float | None
    confidence: float


@dataclass(frozen=True, slots=True)
class ConfusionNetwork:
    slots: tuple[Slot, ...]

    def words(self) -> list[Word]:
        """Each slot's chosen word unless it is empty, with ordered times that do not overlap."""
        spoken = [slot for slot in self.slots if slot.word]
        words = []
        reached = float("-inf")
        for index, slot in enumerate(spoken, 1):
            start, end = slot.start, slot.end
            if start is not None and end is not None:
                start = max(start, reached)
                following = spoken[index].start if index < len(spoken) else None
                if following is not None and following < end:
                    # Neighbours may come from different paths; they share the disputed stretch.
                    end = (max(following, start) + end) / 2
                reached = end = max(start, end)
            word, confidence = slot.alternatives[slot.chosen]
            words.append(Word(word, start, end, confidence))
        return words

    @property
    def text(self) -> str:
        return " ".join(slot.word for slot in self.slots if slot.word)

    def pruned(self, min_posterior: float, most: int) -> ConfusionNetwork:
        """Keep each slot's chosen word and its likely rivals, `most` in all, and drop slots left wordless.

        Posteriors are not renormalised, so the transcript and its confidences stay as they were.
        """
        slots = []
        for slot in self.slots:
            choice = slot.alternatives[slot.chosen]
            leading = slot.alternatives[: most if slot.chosen < most else most - 1]
            kept = tuple(rival for rival in leading if rival[1] >= min_posterior or rival == choice)
            if choice not in kept:
                kept += (choice,)
            if any(word for word, _ in kept):
                slots.append(Slot(slot.start, slot.end, kept, kept.index(choice)))
        return ConfusionNetwork(tuple(slots))

    def with_confidences(self, confidences: Iterable[float]) -> ConfusionNetwork:
        """Give each word of the transcript this figure. Its rivals shrink along with it, or to make room.

        What a slot then lacks of 1 is the chance that none of its words is right.
        """
        given, slots = iter(confidences), []
        for slot in self.slots:
            if slot.word:
                confidence = next(given)
                rivals = sum(p for word, p in slot.alternatives if word != slot.word)
                own = slot.alternatives[slot.chosen][1]
                scale = min(1.0, (1 - confidence) / max(rivals, _TINY), confidence / max(own, _TINY))
                pairs = [(w, confidence if w == slot.word else p * scale) for w, p in slot.alternatives]
                pairs.sort(key=lambda pair: -pair[1])
                chosen = pairs.index((slot.word, confidence))
                slot = Slot(slot.start, slot.end, tuple((w, round(p, 4)) for w, p in pairs), chosen)
            slots.append(slot)
        return ConfusionNetwork(tuple(slots))

    def to_json(self) -> str:
        rows = [(slot.start, slot.end, slot.alternatives, slot.chosen) for slot in self.slots]
        return json.dumps(rows, ensure_ascii=False, separators=(",", ":"))

    @staticmethod
    def alternatives_in(text: str) -> list[list[tuple[str, float]]]:
        """By slot, straight from `to_json`'s text, for reading networks in bulk."""
        return [row[2] for row in json.loads(text)]

    @classmethod
    def from_json(cls, text: str) -> ConfusionNetwork:
        return cls(
            tuple(
                Slot(start, end, tuple(map(tuple, pairs)), chosen)
                for start, end, pairs, chosen in json.loads(text)
            )
        )
