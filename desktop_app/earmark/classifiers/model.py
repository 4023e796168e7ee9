"""A trained classifier of utterances, and its form as JSON and plain arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from scipy.special import softmax

from earmark.classifiers.scorers import Linear, Scorer, Tree
from earmark.classifiers.terms import Matrix, Vocabulary
from earmark.probabilities import with_doubt

_SCORERS = {"linear": Linear, "tree": Tree}


@dataclass(frozen=True)
class Rows:
    """The same utterances in the two forms that learners read."""

    presence: Matrix
    weighted: Matrix

    def __len__(self) -> int:
        return self.presence.shape[0]

    def __getitem__(self, places: np.ndarray | slice) -> "Rows":
        return Rows(self.presence[places], self.weighted[places])

    def read(self, weighted: bool) -> Matrix:
        return self.weighted if weighted else self.presence


@dataclass(frozen=True)
class Member:
    scorer: Scorer
    weighted: bool
    view: slice | None = None  # the columns that it sees, if not all

    def scores(self, rows: Rows) -> np.ndarray:
        table = rows.read(self.weighted)
        return self.scorer.scores(table[:, self.view] if self.view else table)


def joint_scores(members: Sequence[Member], rows: Rows) -> np.ndarray:
    return np.mean([member.scores(rows) for member in members], axis=0, dtype=float)


@dataclass(frozen=True)
class Classifier:
    vocabulary: Vocabulary
    voters: Sequence[Member]  # they give the probabilities
    committee: Sequence[Member]  # two, or none
    # Factors on the scores: of new utterances, and of those that it has trained on, of which it is too sure.
    sharpness: tuple[float, float]
    doubt: float  # the chance of a class that it cannot know yet, which is spread over all the classes
    shift: np.ndarray  # (classes with a label,), the correction of the log priors
    priors: np.ndarray  # (classes,); those without a label come last

    def rows(self, presence: Matrix) -> Rows:
        return Rows(presence, self.vocabulary.weighted(presence))

    def probabilities(self, rows: Rows, familiar: np.ndarray | bool = False) -> np.ndarray:
        """`familiar` tells the rows that were among the utterances of its training."""
        sharpness = np.where(familiar, self.sharpness[1], self.sharpness[0]).reshape(-1, 1)
        known = softmax(sharpness * joint_scores(self.voters, rows) + self.shift, axis=1)
        return with_doubt(known, self.doubt, len(self.priors))

    def disagreement(self, rows: Rows) -> np.ndarray:
        """The committee's vote entropy, which for two members is 1 or 0."""
        one, other = (member.scores(rows).argmax(axis=1) for member in self.committee)
        return (one != other).astype(float)


def packed(classifier: Classifier) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    arrays = {"shift": classifier.shift, "priors": classifier.priors}
    arrays |= {f"vocabulary.{name}": array for name, array in vars(classifier.vocabulary).items()}
    description: dict[str, Any] = {"sharpness": classifier.sharpness, "doubt": classifier.doubt}
    for role in ("voters", "committee"):
        description[role] = []
        for at, member in enumerate(getattr(classifier, role)):
            arrays |= {f"{role}.{at}.{name}": array for name, array in vars(member.scorer).items()}
            kind = next(name for name, own in _SCORERS.items() if isinstance(member.scorer, own))
            view = member.view and (member.view.start, member.view.stop)
            description[role].append({"kind": kind, "weighted": member.weighted, "view": view})
    return description, arrays


def unpacked(description: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Classifier:
    def filled(kind: Any, prefix: str) -> Any:
        return kind(*(arrays[f"{prefix}.{field.name}"] for field in fields(kind)))

    def members(role: str) -> list[Member]:
        return [
            Member(
                filled(_SCORERS[one["kind"]], f"{role}.{at}"),
                one["weighted"],
                one["view"] and slice(*one["view"]),
            )
            for at, one in enumerate(description[role])
        ]

    return Classifier(
        filled(Vocabulary, "vocabulary"),
        members("voters"),
        members("committee"),
        (float(description["sharpness"][0]), float(description["sharpness"][1])),
        float(description["doubt"]),
        arrays["shift"],
        arrays["priors"],
    )
