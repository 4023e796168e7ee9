"""From transcripts, drafts and features to a model."""

from dataclasses import replace

from earmark.corpus.records import draw
from earmark.errors import EarmarkError
from earmark.progress import Job, Progress
from earmark.recognizer.encoder_catalog import encoder_spec
from earmark.recognizer.examples import Example, fits
from earmark.recognizer.head_training import train_head
from earmark.recognizer.lessons import Material, Transcribed
from earmark.recognizer.model import HALVES, Model, half_of
from earmark.recognizer.recipe import Recipe
from earmark.recognizer.self_training import draft_examples
from earmark.recognizer.side_by_side import side_by_side
from earmark.recognizer.spelling import Speller
from earmark.recognizer.tuning import tuned

# The two folds together hold this share of the transcripts, up to this many. The share only ever shrinks,
# so a head that starts from its predecessor has not learned its fold by that way either.
_FOLD_SHARE, _MOST_IN_FOLDS = 0.2, 250
_MINUTES = "transcribed minutes"


def train_model(material: Material, recipe: Recipe, previous: Model | None) -> Job[tuple[Model, list[str]]]:
    """The model, and the ids of the transcripts that are too long for their audio."""
    yield Progress("Reading the transcripts")
    speller = Speller(material, recipe)
    alphabet, frame_seconds = speller.alphabet, encoder_spec(recipe.encoder).frame_seconds
    examples, unfit = _examples(material, speller)
    start = next((one for one in (previous, material.seed) if one and one.encoder == recipe.encoder), None)
    inherited = material.seed.taught if material.seed else frozenset()
    inherited_minutes = float(material.seed.facts.get(_MINUTES, 0)) if material.seed else 0.0
    folds = _folds([one for one in material.transcribed if one.id in examples and one.id not in inherited])
    silence = [Example(features, alphabet.encode("")) for features in material.nonspeech]

    jobs, half_wordings = [], []
    for half in HALVES:
        yield Progress("Learning the spelling")
        held_out = {one.id for one in folds[half]}
        drafted = [one for one in material.drafted if half_of(one.id) != half]
        half_wordings.append(
            speller.wording([t for t in material.transcribed if t.id not in held_out], drafted)
        )
        own = [example for name, example in examples.items() if name not in held_out]
        # A seed's transcripts are not here. Its drafts stand in for them, or the head would forget them.
        frames = sum(example.features.frames for example in own) + inherited_minutes * 60 / frame_seconds
        own += draft_examples(drafted, frames, alphabet, recipe.least_confidence, frame_seconds)
        earlier = (start.heads[half % len(start.heads)], start.alphabet.units) if start else None
        seed = int(2**31 * draw((recipe.seed, half), str(len(own))))
        jobs.append(
            train_head(own + silence, alphabet.units, seed, earlier, recipe.effort, recipe.decisiveness)
        )
    wording = speller.wording(material.transcribed, material.drafted)
    heads = yield from side_by_side(jobs)

    facts = {
        "transcribed utterances": len(examples),
        _MINUTES: round(
            inherited_minutes + sum(e.features.frames for e in examples.values()) * frame_seconds / 60, 1
        ),
        "untranscribed minutes": round(
            sum(d.features.frames for d in material.drafted) * frame_seconds / 60, 1
        ),
    }
    model = Model(recipe.encoder, recipe.orthography, alphabet, tuple(heads), wording, tuple(half_wordings))
    model = replace(model, taught=inherited | {one.id for one in material.transcribed}, facts=facts)
    return (yield from tuned(model, folds, recipe.confidence)), unfit


def _examples(material: Material, speller: Speller) -> tuple[dict[str, Example], list[str]]:
    examples, unfit = {}, []
    for one in material.transcribed:
        first, *after_gaps = speller.spelled[one.id]
        # With a gap, some of the speech is not in the transcript, and would be learned as silence.
        if one.features and not after_gaps:
            labels = speller.alphabet.encode(first)
            if fits(one.features.frames, labels):
                examples[one.id] = Example(one.features, labels)
            else:
                unfit.append(one.id)
    if not any(len(example.labels) for example in examples.values()):
        cause = "is longer than its audio can hold" if unfit else "lacks audio, has a gap, or is only a note"
        raise EarmarkError(f"There is nothing to learn from yet: every transcript {cause}.")
    return examples, unfit


def _folds(transcribed: list[Transcribed]) -> list[list[Transcribed]]:
    share = min(_FOLD_SHARE, _MOST_IN_FOLDS / max(1, len(transcribed)))
    held_out = [one for one in transcribed if draw("fold", one.id) < share]
    if 2 * len(held_out) > len(transcribed):  # by bad luck among the first few
        held_out = []
    return [[one for one in held_out if half_of(one.id) == half] for half in HALVES]
