"""A project's own language weights and calibration, from the fold that the heads have not learned."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from earmark.corpus.scoring import clearly_best, edits
from earmark.lattice.posteriors import best_path
from earmark.progress import Job, Progress
from earmark.recognizer.calibration import calibrate
from earmark.recognizer.lessons import Transcribed
from earmark.recognizer.model import HALVES, Model, half_of
from earmark.recognizer.recognition import Recognizer

# Changes to the language weight, the letter bonus and the new-word penalty. The first is no change.
_TRIALS = (
    (0, 0, 0),
    (0, -0.7, 0),
    (0, 0.7, 0),
    (-0.3, -0.5, 0),
    (-0.55, -1.0, -0.7),
    (0.35, 0.6, 0),
    (0.7, 1.2, 0),
    (0, 0, -1.5),
    (0, 0, 3),
    (0.35, 0.6, 3),
)


class _Heard(NamedTuple):
    place: int  # in the fold
    half: int
    log_probs: np.ndarray
    truth: str
    topic: str


def tuned(model: Model, fold: Sequence[Transcribed], confidence: str) -> Job[Model]:
    heard: list[_Heard] = []
    for half in HALVES:
        # While it was still untranscribed, the other half's head may have learned its draft.
        fresh = [
            (at, one) for at, one in enumerate(fold) if one.id not in model.drafted or half_of(one.id) == half
        ]
        log_probs = Recognizer(model, half).log_probs([one.features for _, one in fresh if one.features])
        heard += [
            _Heard(at, half, frames, model.orthography.clean(one.text), one.topic)
            for (at, one), frames in zip(fresh, log_probs, strict=True)
        ]
    usual = model.settings
    trials = [
        replace(
            usual,
            language_weight=usual.language_weight + weight,
            letter_bonus=usual.letter_bonus + bonus,
            new_word_penalty=usual.new_word_penalty + penalty,
        )
        for weight, bonus, penalty in _TRIALS
    ]
    errors = []
    for at, settings in enumerate(trials):
        yield Progress("Tuning", at, len(trials) + 1)
        errors.append(_errors(replace(model, settings=settings), heard))
    model = replace(model, settings=trials[clearly_best(np.array(errors).T)])
    recognizers, drafts = [Recognizer(model, half) for half in HALVES], []
    for one in heard:
        network, evidence = recognizers[one.half].weigh(one.log_probs, one.topic)
        drafts.append((evidence, network.text.split(), one.truth))
    return replace(model, calibration=calibrate(drafts, confidence))


def _errors(model: Model, heard: Sequence[_Heard]) -> np.ndarray:
    """For each utterance, summed over the heads."""
    recognizers = [Recognizer(model, half) for half in HALVES]
    errors = np.zeros(len({one.place for one in heard}), int)
    for one in heard:
        recognizer = recognizers[one.half]
        lattice = recognizer.lattice(one.log_probs, one.topic)
        errors[one.place] += edits([one.truth], lattice.text(best_path(lattice, recognizer.scales)))[0]
    return errors
