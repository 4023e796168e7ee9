"""From transcripts, drafts and features to a model."""

from collections.abc import Sequence
from dataclasses import replace

from earmark.corpus.records import draw
from earmark.errors import EarmarkError
from earmark.progress import Job, Progress
from earmark.recognizer.encoder_catalog import encoder_spec
from earmark.recognizer.examples import Example, fits
from earmark.recognizer.head import HeadWeights
from earmark.recognizer.head_training import train_head
from earmark.recognizer.lessons import Material, Transcribed
from earmark.recognizer.model import HALVES, MINUTES, Model, half_of
from earmark.recognizer.recipe import Recipe
from earmark.recognizer.self_training import draft_examples
from earmark.recognizer.side_by_side import side_by_side
from earmark.recognizer.spelling import Speller
from earmark.recognizer.starters import starter
from earmark.recognizer.tuning import tuned

# The fold holds this share of the transcripts, up to this many. The share only shrinks as they grow, so a
# head that starts from its predecessor has not learned the fold by that way either.
_FOLD_SHARE, _MOST_IN_FOLD = 0.12, 120
_SOUND_MINUTES = 4.0
# While the linguist waits, a trained head gets this share of a full training; or, if so few transcripts
# are new, a light touch in which those come up more often.
_WAITED_EFFORT, _FEW_NEW, _REPEATS = 0.5, 0.15, 4


def train_model(
    material: Material, recipe: Recipe, previous: Model | None, awaited: bool = False
) -> Job[tuple[Model, list[str]]]:
    """The model, and the ids of the transcripts that are too long for their audio."""
    yield Progress("Reading the transcripts")
    speller = Speller(material, recipe)
    alphabet, frame_seconds = speller.alphabet, encoder_spec(recipe.encoder).frame_seconds
    examples, unfit = _examples(material, speller)
    inherited = material.seed.taught if material.seed else frozenset()
    inherited_minutes = (
        material.seed.minutes if material.seed and material.seed.encoder == recipe.encoder else 0.0
    )
    fold = _fold([one for one in material.transcribed if one.id in examples and one.id not in inherited])
    held_out = {one.id for one in fold}
    silence = [Example(features, alphabet.encode("")) for features in material.nonspeech]
    effort, lightly, new = recipe.effort, False, []
    if awaited and previous and _has_head_start(recipe.encoder, previous):
        new = [examples[name] for name in sorted(examples.keys() - previous.taught - held_out)]
        lightly = _knows_most(previous, recipe, len(new) / len(examples))
        effort *= 1 if lightly else _WAITED_EFFORT

    jobs, half_wordings = [], []
    for half in HALVES:
        yield Progress("Learning the spelling")
        drafted = [one for one in material.drafted if half_of(one.id) != half]
        half_wordings.append(
            speller.wording([t for t in material.transcribed if t.id not in held_out], drafted)
        )
        own = [example for name, example in examples.items() if name not in held_out]
        # A seed's transcripts are not here. Its drafts stand in for them, or the head would forget them.
        frames = sum(example.features.frames for example in own) + inherited_minutes * 60 / frame_seconds
        own += draft_examples(drafted, frames, alphabet, recipe.least_confidence, frame_seconds)
        earlier = _earlier(half, recipe.encoder, previous, material.seed)
        seed = int(2**31 * draw((recipe.seed, half), str(len(own))))
        own += silence + new * (_REPEATS - 1) * lightly
        jobs.append(train_head(own, alphabet.units, seed, earlier, effort, recipe.decisiveness, lightly))
    wording = speller.wording(material.transcribed, material.drafted)
    heads = yield from side_by_side(jobs)

    facts = {
        "transcribed utterances": len(examples),
        MINUTES: round(
            inherited_minutes + sum(e.features.frames for e in examples.values()) * frame_seconds / 60, 1
        ),
        "untranscribed minutes": round(
            sum(d.features.frames for d in material.drafted) * frame_seconds / 60, 1
        ),
    }
    model = Model(recipe.encoder, recipe.orthography, alphabet, tuple(heads), wording, tuple(half_wordings))
    forebears = list(filter(None, (previous, material.seed)))
    taught = frozenset(one.id for one in material.transcribed).union(*(one.taught for one in forebears))
    self_taught = frozenset(one.id for one in material.drafted).union(*(one.drafted for one in forebears))
    model = replace(model, taught=taught, drafted=self_taught, facts=facts)
    return (yield from tuned(model, fold, recipe.confidence)), unfit


def _examples(material: Material, speller: Speller) -> tuple[dict[str, Example], list[str]]:
    examples, unfit = {}, []
    for one in material.transcribed:
        first, *after_gaps = speller.spelled[one.id]
        # With a gap, some of the speech is not in the transcript, and would be learned as silence.
        if one.features and not after_gaps:
            labels = speller.alphabet.encode(first)
            if fits(one.features.frames, labels):
                examples[one.id] = Example(one.features, labels, copies=one.copies)
            else:
                unfit.append(one.id)
    if not any(len(example.labels) for example in examples.values()):
        cause = "is longer than its audio can hold" if unfit else "lacks audio, has a gap, or is only a note"
        raise EarmarkError(f"There is nothing to learn from yet: every transcript {cause}.")
    return examples, unfit


def _knows_most(previous: Model, recipe: Recipe, new_share: float) -> bool:
    return (
        new_share < _FEW_NEW
        and previous.minutes >= _SOUND_MINUTES
        and previous.orthography == recipe.orthography
    )


def _has_head_start(encoder: str, previous: Model) -> bool:
    """Whether training goes on from a trained head, and so needs fewer steps."""
    return previous.encoder == encoder and _earlier(0, encoder, previous) is not None


def _earlier(half: int, encoder: str, *models: Model | None) -> tuple[HeadWeights, Sequence[str]] | None:
    """The head to learn on from. One that had very little to learn may have settled on a wrong alignment."""
    for model in models:
        if model and model.encoder == encoder and model.minutes >= _SOUND_MINUTES:
            return model.heads[half], model.alphabet.units
    return starter(encoder)


def _fold(transcribed: list[Transcribed]) -> list[Transcribed]:
    """One for both heads: each learns the other's drafts, which would give away a fold of its own."""
    share = min(_FOLD_SHARE, _MOST_IN_FOLD / max(1, len(transcribed)))
    fold = [one for one in transcribed if draw("fold", one.id) < share]
    return fold if 2 * len(fold) <= len(transcribed) else []  # by bad luck among the first few
