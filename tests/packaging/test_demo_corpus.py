import csv
import itertools
import re

import numpy as np
import soundfile

from earmark.bundled import RESOURCES

DEMO = RESOURCES / "demo"


def test_the_demo_is_small():
    assert sum(path.stat().st_size for path in DEMO.iterdir()) < 6_000_000


def test_each_row_is_a_sentence_between_pauses():
    with (DEMO / "calls.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert len({row["text"] for row in rows}) == len(rows) > 350
    for audio, calls in itertools.groupby(rows, lambda row: row["audio"]):
        samples, rate = soundfile.read(DEMO / audio)
        assert (rate, samples.ndim) == (16_000, 1)
        previous = 0
        for call in calls:
            start, end = (round(float(call[edge]) * rate) for edge in ("start", "end"))
            assert previous < start < end < len(samples)
            assert np.std(samples[start:end]) > 5 * np.std(samples[previous:start])
            assert re.fullmatch(r"[a-z']+( [a-z']+)+", call["text"])
            previous = end
