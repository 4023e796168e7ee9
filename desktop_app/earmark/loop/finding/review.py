"""Transcripts that the model confidently disagrees with, even though it has been taught them.

The model listens to each transcript once, soon after learning it and before further passes have it by heart.
A model that has never seen the transcript disagrees mostly by its own mistakes. Check items are left out:
correcting them towards the model would flatter the curve.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from earmark.corpus.answers import new_answer
from earmark.corpus.listing import Listed, all_listed
from earmark.corpus.orthography import Orthography
from earmark.corpus.project import Project
from earmark.corpus.records import How, digest
from earmark.loop.finding.hits import Hit, Marked
from earmark.loop.finding.table import is_transcribed
from earmark.loop.learner import Learner
from earmark.loop.predictions import Predictions
from earmark.loop.settings import settings_of
from earmark.progress import Job, Progress, restated
from earmark.selection.pool import Prediction

REVIEW = "review"  # the task of the model's second opinions, and of people's answers to them
_CONFIDENT = 0.5  # likelier than all other readings together
_GAP = "…"
_CHUNK = 256


def listen_again(project: Project, learner: Learner[Any], model: Any) -> Job[None]:
    """Have the model draft the transcripts that are new or have changed."""
    orthography = settings_of(project).orthography
    wanted = {
        listed.id: _stamp(listed, orthography)
        for chunk in _reviewable(project)
        for listed, opinion in _with_opinions(project, chunk, orthography)
        if not opinion
    }
    items = learner.ready(list(project.items.some(wanted).values()))
    for at in range(0, len(items), _CHUNK):
        job = learner.predict(model, items[at : at + _CHUNK])
        opinions = yield from restated(job, Progress("Looking for slips in the transcripts", at, len(items)))
        with Predictions(project, REVIEW) as predictions:
            for item, opinion in opinions.items():
                predictions.put(wanted[item], {item: Prediction(opinion.value, opinion.confidences)})


def disagreements(folder: Path) -> list[Hit]:
    """The most confident first. Any thread may call it."""
    with Project(folder) as project:
        orthography = settings_of(project).orthography
        hits = [
            hit
            for chunk in _reviewable(project)
            for listed, opinion in _with_opinions(project, chunk, orthography)
            if opinion and (hit := _disagreement(listed, opinion, orthography))
        ]
    return sorted(hits, key=lambda hit: -(hit.chance or 0))


def uphold(project: Project, item: str, author: str, right: bool = True) -> None:
    """Record that a person stands by the transcript, or take that back."""
    how = How.TYPED if right else How.CLEARED
    project.answers.add([new_answer(item, REVIEW, "the transcript is right" if right else "", how, author)])


def _reviewable(project: Project) -> Iterator[list[Listed]]:
    upheld = project.answers.current(REVIEW)
    for chunk in all_listed(project):
        yield [one for one in chunk if is_transcribed(one) and not one.check and one.id not in upheld]


def _stamp(listed: Listed, orthography: Orthography) -> str:
    """An opinion holds only for the spelling that the model had been taught."""
    return digest(*orthography.stretches(listed.value))


def _with_opinions(
    project: Project, chunk: list[Listed], orthography: Orthography
) -> Iterator[tuple[Listed, Prediction | None]]:
    with Predictions(project, REVIEW) as predictions:
        opinions = predictions.some(listed.id for listed in chunk)
    for listed in chunk:
        opinion = opinions.get(listed.id)
        yield listed, opinion if opinion and opinion.model == _stamp(listed, orthography) else None


def _disagreement(listed: Listed, opinion: Prediction, orthography: Orthography) -> Hit | None:
    typed = f" {_GAP} ".join(orthography.stretches(listed.value)).split()
    if typed == opinion.value.split():
        return None
    weighed = zip(map(orthography.clean, opinion.value.split()), opinion.confidences, strict=False)
    pairs = [(word, confidence) for word, confidence in weighed if word]
    heard = [word for word, _ in pairs]
    own: set[int] = set()
    other: set[int] = set()
    best = 0.0
    for kind, start, end, first, last in SequenceMatcher(None, typed, heard, autojunk=False).get_opcodes():
        # Where the model hears nothing, it is as sure as it is of the words on both sides.
        judged = pairs[first:last] or pairs[max(0, first - 1) : first + 1]
        confidence = min((confidence for _, confidence in judged), default=0.0)
        if kind != "equal" and _GAP not in typed[start:end] and confidence >= _CONFIDENT:
            own.update(range(start, end))
            other.update(range(first, last))
            best = max(best, confidence)
    if not best:
        return None
    return Hit(listed, Marked(tuple(typed), frozenset(own)), Marked(tuple(heard), frozenset(other)), best)
