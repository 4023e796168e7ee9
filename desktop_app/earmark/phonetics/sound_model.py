"""From segment vectors and some labels to a classifier, whichever kind the recipe names."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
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
_BLEND = (0.6, 0.4)  # kernel regression is the better with many labels, and the mixtures with few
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
        speakers = np.where(np.isin(speakers, self.speakers), speakers, NOBODY)
        for speaker in np.unique(speakers):
            own = replace(self, means=self.means + self.shifts[self.speakers == speaker].sum(axis=0))
            scores[speakers == speaker] = own.scores(points[speakers == speaker])
        return self.sharpness * scores


@dataclass(frozen=True, eq=False)
class SoundClassifier:
    """It has a kernel model, or mixtures, or both."""

    projection: Projection
    kernel: KernelModel | None
    mixtures: SpeakerMixtures | None
    counts: np.ndarray  # of each class's labels

    def probabilities(self, vectors: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        """(segments, classes)"""
        points = self.projection(vectors)
        scores = [self.kernel.scores(points)] if self.kernel else []
        if self.mixtures:
            scores.append(self.mixtures.scores_for(points[:, :_MIXTURE_DIMENSIONS], speakers))
        return softmax(np.average(scores, axis=0, weights=_BLEND[: len(scores)]), axis=1)

    def arrays(self) -> dict[str, np.ndarray]:
        parts = {name: getattr(self, name) for name in _PARTS if getattr(self, name)}
        named = {f"{name}.{key}": array for name, part in parts.items() for key, array in vars(part).items()}
        return {"counts": self.counts, **named}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        def built(name: str) -> Any:
            own = {key.split(".")[1]: array for key, array in arrays.items() if key.startswith(f"{name}.")}
            return _PARTS[name](**own) if own else None

        return cls(built("projection"), built("kernel"), built("mixtures"), arrays["counts"])


_PARTS = {"projection": Projection, "kernel": KernelModel, "mixtures": SpeakerMixtures}


def learns_from_unlabelled(recipe: Recipe) -> bool:
    """Any other recipe only takes its space from them."""
    return recipe.classifier == "mmi+nce" or (recipe.classifier != "kernel" and recipe.adaptation in SHIFTS)


def train_classifier(segments: Segments, recipe: Recipe) -> Job[SoundClassifier]:
    yield Progress("Learning the sounds")
    known, with_kernel = segments.labels != UNLABELLED, recipe.classifier in ("blend", "kernel")
    projection = Projection.of(
        segments.vectors[:_PROJECTED_FROM], _KERNEL_DIMENSIONS if with_kernel else _MIXTURE_DIMENSIONS
    )
    points, kernel, mixtures = projection(segments.vectors), None, None
    if with_kernel:
        kernel = yield from train_kernel(points[known], segments.labels[known])
    if recipe.classifier != "kernel":
        narrow = replace(segments, vectors=points[:, :_MIXTURE_DIMENSIONS])
        sharpness = _held_out_sharpness(narrow, recipe)
        yield Progress("Learning the sounds")
        mixtures = _mixtures(narrow, recipe, sharpness)
    return SoundClassifier(projection, kernel, mixtures, np.bincount(segments.labels[known]))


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
    if recipe.classifier in ("mmi", "mmi+nce"):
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
