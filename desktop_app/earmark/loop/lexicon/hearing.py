"""Where a word was said, the recogniser weighs its variants against the dictionary form. For the worker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from earmark.corpus.listing import Listed, all_listed
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT
from earmark.errors import EarmarkError
from earmark.loop.finding.hits import Hit, Marked
from earmark.loop.finding.table import is_transcribed
from earmark.loop.lexicon.words import pronouncer_of, weight_of
from earmark.loop.settings import settings_of
from earmark.loop.tasks import uses_lattices
from earmark.progress import Job, Progress, restated

if TYPE_CHECKING:
    from earmark.recognizer.model import Model

LEAST_CHANCE = 0.1
MOST_TOKENS = 1000
_CHUNK = 16


@dataclass(frozen=True)
class Heard:
    hits: dict[str, list[Hit]]  # by the variant's spelling
    tokens: int  # of the word, that were weighed


@dataclass(frozen=True)
class Weighed:
    chances: dict[str, float]  # by spelling
    frame: int  # where the word starts


def log_likelihoods(frames: np.ndarray, readings: Sequence[np.ndarray]) -> np.ndarray:
    """Of each sequence of units, over all its alignments to (frames, units) log-probabilities."""
    import torch

    return -torch.nn.functional.ctc_loss(
        torch.from_numpy(frames)[:, None].expand(-1, len(readings), -1),
        torch.from_numpy(np.concatenate(readings)).long(),
        torch.full((len(readings),), len(frames)),
        torch.tensor(list(map(len, readings))),
        reduction="none",
    ).numpy()


def can_hear(project: Project) -> bool:
    return bool(project.models.current(TRANSCRIPT)) and not uses_lattices(project)


def hear_variants(folder: Path, word: str) -> Job[Heard]:
    from earmark.loop.item_features import ItemFeatures
    from earmark.recognizer.encoder_catalog import encoder_spec
    from earmark.recognizer.model_file import read_model
    from earmark.recognizer.recognition import Recognizer

    with Project(folder) as project:
        record, settings = project.models.current(TRANSCRIPT), settings_of(project)
        if not record or not can_hear(project):
            raise EarmarkError(f"{folder} has no speech model to listen with: transcribe a batch, and train.")
        model = read_model(project.models.path(record.id))
        if model.orthography != settings.orthography:
            raise EarmarkError("The model has yet to learn the new orthography: try again once it has.")
        costs = {word: 0.0, **pronouncer_of(settings).spellings(word)}
        costs = {form: cost for form, cost in costs.items() if _can_spell(model, form)}
        said, spec, problems = _said(project, model, word), encoder_spec(model.encoder), list[str]()
        source, recognizer = ItemFeatures(project, spec, problems), Recognizer(model)
        hits: dict[str, list[Hit]] = {}
        tokens = 0
        for at in range(0, len(said), _CHUNK):
            chunk = said[at : at + _CHUNK]
            job = source.load(list(project.items.some(listed.id for listed, _ in chunk).values()))
            features = yield from restated(job, Progress("Listening for variants", at, len(said)))
            heard = dict(zip(features, recognizer.log_probs(list(features.values())), strict=True))
            for listed, marked in chunk:
                if listed.id in heard and (weighed := weigh(model, heard[listed.id], marked, costs)):
                    tokens += 1
                    start = weighed.frame * spec.frame_seconds
                    for form, chance in weighed.chances.items():
                        if form != word and chance >= LEAST_CHANCE:
                            note = f"{chance:.0%} heard as generated {form}"
                            hits.setdefault(form, []).append(Hit(listed, marked, None, chance, start, note))
    if problems and not tokens:
        raise EarmarkError(problems[0])
    return Heard(hits, tokens)


def weigh(model: "Model", frames: np.ndarray, marked: Marked, costs: Mapping[str, float]) -> Weighed | None:
    """The forms in the marked word's place, with the rest as typed. None if the audio is too short."""
    from earmark.recognizer.alignment import best_path

    def encoded(*words: str) -> np.ndarray:
        return model.alphabet.encode(model.orthography.units(" ".join(words)))

    (place,), words = marked.marks, marked.words
    typed = encoded(*words)
    path = best_path(frames, typed)
    if path is None:
        return None
    scores = log_likelihoods(frames, [encoded(*words[:place], form, *words[place + 1 :]) for form in costs])
    scores = scores + np.log([weight_of(cost) for cost in costs.values()])
    chances = np.exp(scores - np.logaddexp.reduce(scores)).tolist()
    first = len(encoded(*words[:place], ""))
    return Weighed(dict(zip(costs, chances, strict=True)), int(np.searchsorted(path, 2 * first + 1)))


def _can_spell(model: "Model", text: str) -> bool:
    return set(model.orthography.units(text)) <= set(model.alphabet.units)


def _said(project: Project, model: "Model", word: str) -> list[tuple[Listed, Marked]]:
    """Each token of the word, except in transcripts with untranscribed speech, whose length is unknown."""
    said: list[tuple[Listed, Marked]] = []
    for listed in filter(is_transcribed, chain.from_iterable(all_listed(project))):
        text, *more = model.orthography.stretches(listed.value)
        if word in (words := tuple(text.split())) and not more and _can_spell(model, text):
            said += [
                (listed, Marked(words, frozenset({at}))) for at, each in enumerate(words) if each == word
            ]
    return said[:MOST_TOKENS]
