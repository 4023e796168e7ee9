"""From segment vectors and some labels to a classifier, whichever kind the recipe names."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from earmark.phonetics.adaptation import SHIFTS, UNLABELLED, component_shares
from earmark.phonetics.calibration import best_sharpness
from earmark.phonetics.kernel import KernelModel, train_kernel
from earmark.phonetics.mixtures import Mixtures, fit_mixtures
from earmark.phonetics.mmi import train_mmi
from earmark.phonetics.projection import Projection
from earmark.phonetics.recipe import Recipe
from earmark.progress import Job, Progress

NOBODY = 0  # the speaker of a segment that names none
_KERNEL_DIMENSIONS = 256
_MIXTURE_DIMENSIONS = 96
_PROJECTED_FROM = 4000  # segments
_HELD_OUT = 4  # one in this many labels of each class calibrates the mixtures
_SHARPNESS = (0.01, 1.0)


@dataclass(frozen=True, eq=False)
class Segments:
    """In a random order."""

    vectors: np.ndarray  # float32 (segments, width)
    labels: np.ndarray  # from 0 with none missing, or UNLABELLED
    speakers: np.ndarray  # any whole number for each


@dataclass(frozen=True, eq=False)
class SpeakerMixtures(Mixtures):
    speakers: np.ndarray  # those that it is adapted to
    shifts: np.ndarray  # (speakers, components, dimensions)
    sharpness: np.ndarray  # one number

    def scores_for(self, points: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        scores = np.zeros((len(points), self.owners[-1] + 1))
        for speaker in np.unique(speakers):
            own = replace(self, means=self.means + self.shifts[self.speakers == speaker].sum(axis=0))
            scores[speakers == speaker] = own.scores(points[speakers == speaker])
        return self.sharpness * scores


@dataclass(frozen=True, eq=False)
class SoundClassifier:
    projection: Projection
    scorer: KernelModel | SpeakerMixtures
    counts: np.ndarray  # of each class's labels

    def probabilities(self, vectors: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        """(segments, classes)"""
        points, scorer = self.projection(vectors), self.scorer
        scores = (
            scorer.scores(points) if isinstance(scorer, KernelModel) else scorer.scores_for(points, speakers)
        )
        return softmax(scores.astype(float), axis=1)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"counts": self.counts, **vars(self.projection), **vars(self.scorer)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        def built(kind: Any) -> Any:
            return kind(*(arrays[field.name] for field in fields(kind)))

        scorer = built(KernelModel if "centres" in arrays else SpeakerMixtures)
        return cls(built(Projection), scorer, arrays["counts"])


def learns_from_unlabelled(recipe: Recipe) -> bool:
    """Any other recipe only takes its space from them."""
    return recipe.classifier == "mmi+nce" or (recipe.classifier != "kernel" and recipe.adaptation in SHIFTS)


def train_classifier(segments: Segments, recipe: Recipe) -> Job[SoundClassifier]:
    yield Progress("Learning the sounds")
    known, by_kernel = segments.labels != UNLABELLED, recipe.classifier == "kernel"
    projection = Projection.of(
        segments.vectors[:_PROJECTED_FROM], _KERNEL_DIMENSIONS if by_kernel else _MIXTURE_DIMENSIONS
    )
    scorer: KernelModel | SpeakerMixtures
    if by_kernel:
        scorer = yield from train_kernel(projection(segments.vectors[known]), segments.labels[known])
    else:
        points = replace(segments, vectors=projection(segments.vectors))
        sharpness = _held_out_sharpness(points, recipe)
        yield Progress("Learning the sounds")
        scorer = _mixtures(points, recipe, sharpness)
    return SoundClassifier(projection, scorer, np.bincount(segments.labels[known]))


def _held_out_sharpness(segments: Segments, recipe: Recipe) -> float:
    labels, held = segments.labels, np.zeros(len(segments.labels), bool)
    for label in range(labels.max() + 1):
        held[np.flatnonzero(labels == label)[1::_HELD_OUT]] = True  # the first stays, so no class is lost
    if not held.any():
        return _SHARPNESS[0]
    trial = _mixtures(Segments(segments.vectors[~held], labels[~held], segments.speakers[~held]), recipe, 1.0)
    scores = trial.scores_for(segments.vectors[held], segments.speakers[held])
    return best_sharpness(scores, labels[held], *_SHARPNESS)


def _mixtures(segments: Segments, recipe: Recipe, sharpness: float) -> SpeakerMixtures:
    points, labels, known = segments.vectors, segments.labels, segments.labels != UNLABELLED
    likeliest = trained = fit_mixtures(points[known], labels[known])
    if recipe.classifier != "ml":
        alpha = recipe.alpha if recipe.classifier == "mmi+nce" else 0.0
        trained = train_mmi(likeliest, points[known], labels[known], points[~known], alpha)
    adapt = SHIFTS.get(recipe.adaptation)
    speakers = np.setdiff1d(segments.speakers if adapt else segments.speakers[:0], [NOBODY])
    shifts = np.zeros((len(speakers), *trained.means.shape), np.float32)
    for shift, speaker in zip(shifts, speakers, strict=True):
        # From the likeliest means: adapting those of MMI would pull them back to where they started.
        own = segments.speakers == speaker
        shares = component_shares(likeliest, points[own], labels[own])
        shift[:] = SHIFTS[recipe.adaptation](likeliest, points[own], shares)
    return SpeakerMixtures(**vars(trained), speakers=speakers, shifts=shifts, sharpness=np.array([sharpness]))
