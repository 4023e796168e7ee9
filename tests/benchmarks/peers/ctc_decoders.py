"""flashlight-text and pyctcdecode on the posteriors and the letter n-gram in a folder."""

import json
import sys
import time
from itertools import groupby
from pathlib import Path

import kenlm
import numpy as np
from flashlight.lib.text import decoder as flashlight
from flashlight.lib.text.decoder.kenlm import KenLM
from flashlight.lib.text.dictionary import Dictionary
from pyctcdecode import Alphabet, BeamSearchDecoderCTC
from pyctcdecode.language_model import AbstractLanguageModel

SPACE = "<U+0020>"


class Letters(AbstractLanguageModel):
    """pyctcdecode asks about words, so each is spelled out."""

    order = 6

    def __init__(self, arpa, units, weight, bonus):
        self.model, self.weight, self.bonus = kenlm.Model(arpa), weight * np.log(10), bonus
        self.units = sorted(units[2:], key=len, reverse=True)
        self.spelled, self.partial = {"": []}, {}

    def spell(self, word):
        if word not in self.spelled:
            first = next((unit for unit in self.units if word.startswith(unit)), word[0])
            self.spelled[word] = [first, *self.spell(word[len(first) :])]
        return self.spelled[word]

    def walk(self, state, tokens):
        total = 0.0
        for token in tokens:
            before, state = state, kenlm.State()
            total += self.weight * self.model.BaseScore(before, token, state) + self.bonus
        return total, state

    def get_start_state(self):
        self.model.BeginSentenceWrite(state := kenlm.State())
        self.in_a_pause = self.walk(state, [SPACE])[1]
        return state

    def score_partial_token(self, word):
        return self.walk(self.in_a_pause, self.spell(word))[0]

    def score(self, state, word, is_last_word=False):
        return self.walk(state, [*self.spell(word), "</s>" if is_last_word else SPACE])


def main():
    folder = Path(sys.argv[1])
    units, weight, bonus = json.loads((folder / "units.json").read_text())
    posteriors, arpa, results = (
        list(np.load(folder / "posteriors.npz").values()),
        str(folder / "letters.arpa"),
        [],
    )

    def measure(name, decode):
        began = time.process_time()
        texts = [" ".join(decode(frames).split()) for frames in posteriors]
        results.append((name, time.process_time() - began, texts))

    letters = KenLM(arpa, Dictionary(["<blank>", SPACE, *units[2:]]))
    # It has no bonus for each letter, so it gets two language weights to make up for that.
    for beam, tried, margin in [(4, 4, 5), (8, 5, 6), (32, 8, 8)]:
        for own in (0.6, weight):
            options = flashlight.LexiconFreeDecoderOptions(
                beam, tried, margin, own, 0, True, flashlight.CriterionType.CTC
            )
            search = flashlight.LexiconFreeDecoder(options, letters, 1, 0, [])

            def decode(frames, search=search):
                tokens = search.decode(frames.ctypes.data, *frames.shape)[0].tokens
                return "".join(units[token] for token, _ in groupby(tokens))

            measure(f"flashlight-text, beam {beam}, weight {own:g}", decode)
    search = BeamSearchDecoderCTC(Alphabet(units, False), Letters(arpa, units, weight, bonus))
    for beam in (4, 32):
        measure(f"pyctcdecode, beam {beam}", lambda frames, beam=beam: search.decode(frames, beam_width=beam))
    print(json.dumps(results))


if __name__ == "__main__":
    main()
