"""The language side of a model: the transcripts' n-gram, interpolated with whatever else is known."""

from collections.abc import Sequence

from earmark.language.counts import Doubt
from earmark.language.lexicon import lexicon_of
from earmark.language.mixing import fit_weights, mix
from earmark.language.ngram import NGram
from earmark.language.training import train_ngram
from earmark.recognizer.alphabet import Alphabet
from earmark.recognizer.lessons import Drafted, Material, Transcribed
from earmark.recognizer.model import Wording
from earmark.recognizer.recipe import ON_LATTICE, Recipe

ORDER = 8
_BACKGROUND_ORDER = 6  # a long text would otherwise make every model large and slow to save
_MOST_BACKGROUND_LETTERS = 2_000_000
_HELD_OUT = 5  # one sentence in so many weighs the models
_LEAST_WEIGHT = 0.05  # a few held-out sentences can mislead
# Drafts cannot be weighed on held-out transcripts, which shaped them. They get up to this share, and
# half of it once they are so many times as long as the transcripts.
_DRAFT_SHARE, _DRAFT_LENGTH = 0.7, 2.0


class Speller:
    def __init__(self, material: Material, recipe: Recipe) -> None:
        self._recipe = recipe
        orthography = recipe.orthography
        self._stretches = {one.id: orthography.stretches(one.text) for one in material.transcribed}
        self.spelled = {name: list(map(orthography.units, parts)) for name, parts in self._stretches.items()}
        units = [part for parts in self.spelled.values() for part in parts]
        # Only letters that have been heard can be recognised, so texts add none.
        seed = material.seed
        inherited = [
            orthography.units(orthography.clean(unit)) for unit in (seed.alphabet.units if seed else ())
        ]
        self.alphabet = Alphabet.of([*units, *inherited])
        texts = [*material.texts, *(word for model in material.word_models for word in model.vocabulary)]
        texts = list(dict.fromkeys(filter(None, map(orthography.clean, texts))))
        self._listed = {word for text in texts for word in text.split()}
        texts = texts[:: 1 + sum(map(len, texts)) // _MOST_BACKGROUND_LETTERS]
        self._others = [self._ngram(list(map(orthography.units, texts)), _BACKGROUND_ORDER)] if texts else []
        if seed:
            self._listed.update(map(orthography.clean, seed.wording.lexicon.counts))
            if seed.orthography == orthography:  # else its n-gram would teach the old spelling back
                self._others.append(seed.wording.letters)
        self._weights = self._weigh([part for part in units if part]) if self._others else [1.0]

    def wording(self, transcribed: Sequence[Transcribed], drafted: Sequence[Drafted]) -> Wording:
        sentences = [part for one in transcribed for part in self.spelled[one.id] if part]
        models, weights = [self._ngram(sentences), *self._others], list(self._weights)
        if letters := sum(len(word.word) + 1 for one in drafted for word in one.words):
            share = _DRAFT_SHARE * letters / (letters + _DRAFT_LENGTH * sum(map(len, sentences)))
            models.append(self._from_drafts(drafted))
            weights.append(weights[0] * share)
            weights[0] *= 1 - share
        words = ((one.topic, " ".join(self._stretches[one.id]).split()) for one in transcribed)
        return Wording(mix(models, weights), lexicon_of(words, self._listed))

    def _weigh(self, sentences: list[list[str]]) -> list[float]:
        rest = self._ngram([sentence for at, sentence in enumerate(sentences) if at % _HELD_OUT])
        weights = fit_weights([rest, *self._others], sentences[::_HELD_OUT])
        return [max(weight, _LEAST_WEIGHT) for weight in weights]

    def _from_drafts(self, drafted: Sequence[Drafted]) -> NGram:
        spell = self.alphabet.spell
        if self._recipe.weighting == ON_LATTICE:
            groups = [at for at, one in enumerate(drafted) for _ in one.readings]
            sentences = [spell(reading) for one in drafted for reading in one.readings]
            chances = [
                [1 / len(drafted[at].readings)] * len(s) for at, s in zip(groups, sentences, strict=True)
            ]
            return self._ngram(sentences, doubt=Doubt(chances, "last", groups))
        sentences, chances = [], []
        for one in drafted:
            # Letters inherit their word's confidence, and so does the space before it.
            pairs = [(unit, word.confidence) for word in one.words for unit in (" ", *spell(word.word))][1:]
            sentences.append([unit for unit, _ in pairs])
            chances.append([chance for _, chance in pairs])
        return self._ngram(sentences, doubt=Doubt(chances, self._recipe.weighting))

    def _ngram(
        self, sentences: Sequence[Sequence[str]], order: int = ORDER, doubt: Doubt | None = None
    ) -> NGram:
        return train_ngram(sentences, order, self.alphabet.units[1:], doubt, self._recipe.smoothing)
