"""The units that a recogniser spells with."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from earmark.errors import EarmarkError

BLANK = 0
SPACE = 1


@dataclass(frozen=True)
class Alphabet:
    """The CTC blank "", the word boundary " ", then grapheme clusters and multigraphs."""

    units: tuple[str, ...]

    def __post_init__(self) -> None:
        if self.units[:2] != ("", " ") or len(set(self.units)) < len(self.units):
            raise EarmarkError("An alphabet must start with the blank and the space, and repeat no letter.")

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]]) -> Alphabet:
        letters = set().union(*sentences) - {"", " "}
        return cls(("", " ", *sorted(letters)))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {unit: number for number, unit in enumerate(self.units)}

    def encode(self, units: Iterable[str]) -> NDArray[np.int32]:
        """Each unit's number; a unit outside the alphabet is a KeyError."""
        return np.fromiter(map(self._numbers.__getitem__, units), np.int32)

    def spell(self, word: str) -> list[str]:
        """A draft's word as units again, the longest first."""
        return self._unit.findall(word)

    @cached_property
    def _unit(self) -> Any:
        longest_first = sorted(self.units[1:], key=len, reverse=True)
        return regex.compile(rf"(?:{'|'.join(map(regex.escape, longest_first))})(?!\p{{M}})")

    def greedy(self, log_probs: NDArray[np.float32]) -> str:
        """The text spelled by the likeliest unit of each frame; `log_probs` is (frames, units)."""
        best = log_probs.argmax(axis=1)
        changes = best[np.diff(best, prepend=BLANK) != 0]
        spelled = "".join(self.units[number] for number in changes.tolist())
        return " ".join(filter(None, spelled.split(" ")))
