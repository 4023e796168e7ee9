"""A project's own language weights and calibration, from the fold that the heads have not learned."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from earmark.corpus.scoring import clearly_best, edits
from earmark.lattice.posteriors import best_path
from earmark.progress import Job, Progress
from earmark.recognizer.calibration import calibrate
from earmark.recognizer.lessons import Transcribed
from earmark.recognizer.model import HALVES, Model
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


def tuned(model: Model, fold: Sequence[Transcribed], confidence: str) -> Job[Model]:
    features = [one.features for one in fold if one.features]
    truths = [model.orthography.clean(one.text) for one in fold]
    heard = [list(zip(Recognizer(model, half).log_probs(features), truths, strict=True)) for half in HALVES]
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
    drafts = []
    for half in HALVES:
        recognizer = Recognizer(model, half)
        for frames, truth in heard[half]:
            network, evidence = recognizer.weigh(frames)
            drafts.append((evidence, network.text.split(), truth))
    return replace(model, calibration=calibrate(drafts, confidence))


def _errors(model: Model, heard: Sequence[Sequence[tuple[np.ndarray, str]]]) -> np.ndarray:
    """For each utterance, summed over the heads."""
    errors = np.zeros(len(heard[0]), int)
    for half in HALVES:
        recognizer = Recognizer(model, half)
        for at, (frames, truth) in enumerate(heard[half]):
            lattice = recognizer.lattice(frames)
            errors[at] += edits([truth], lattice.text(best_path(lattice, recognizer.scales)))[0]
    return errors
