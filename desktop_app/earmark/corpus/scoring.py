"""Error rates: summed edits over summed reference lengths, in NFC code points with spaces, or in words."""

from collections.abc import Iterable, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from earmark.corpus.orthography import Orthography


def edits(stretches: Sequence[Sequence[str]], draft: Sequence[str]) -> tuple[int, int]:
    """Edits and reference length. Between stretches, the draft may hold anything at no cost."""
    length = sum(map(len, stretches))
    if len(stretches) == 1:
        return Levenshtein.distance(stretches[0], draft), length
    drafted = np.array(list(draft), dtype=object)
    steps = np.arange(len(draft) + 1)
    row = steps
    for at, stretch in enumerate(stretches):
        if at:
            row = np.minimum.accumulate(row)
        for token in stretch:
            best = row + 1
            best[1:] = np.minimum(best[1:], row[:-1] + (drafted != token))
            row = np.minimum.accumulate(best - steps) + steps
    return int(row[-1]), length


def error_rates(pairs: Iterable[tuple[str, str]], orthography: Orthography) -> tuple[float, float]:
    """CER and WER in percent, of (transcript, draft) pairs."""
    sums = np.zeros(4)
    for transcript, draft in pairs:
        stretches = orthography.stretches(transcript)
        sums += (*edits(stretches, draft), *edits([s.split() for s in stretches], draft.split()))
    return float(100 * sums[0] / max(sums[1], 1)), float(100 * sums[2] / max(sums[3], 1))


def clearly_best(errors: np.ndarray) -> int:
    """The column with the fewest errors, if it beats the first by more than chance would; else the first."""
    if len(errors) < 2:
        return 0
    gains = errors[:, :1] - errors
    return int(np.argmax(gains.sum(axis=0) - 2 * np.sqrt((gains**2).sum(axis=0))))
