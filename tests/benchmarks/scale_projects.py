"""The projects that the scale benchmark measures, each with an hour of Mboshi transcribed.

The smallest is the Mboshi corpus itself, in its 5,130 files, with the default encoder. The others have the
built-in encoder and recordings of an hour each, in which the pool's utterances recur at varying loudness.
"""

import csv
from functools import cache
from itertools import islice

import numpy as np
import soundfile

from earmark.atomic import atomic_path
from earmark.audio.reading import Clip, probe, read
from earmark.formats.table import read_table

RATE = 16000
PER_HOUR = 1000  # utterances in a recording
TRANSCRIBED = 1138  # the first rows of the pool, which last an hour


@cache
def _pool(mboshi):
    rows = read_table(mboshi / "pool.tsv")
    return [(row, read(Clip(row.audio, 0, probe(row.audio).duration), RATE)) for row in rows]


def _write(path, rows):
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, "excel-tab").writerows(rows)


def _record(mboshi, hour, audio):
    """One recording, as 8-bit µ-law to spare the disk, and a table of its utterances and their texts."""
    pool, random = _pool(mboshi), np.random.default_rng(hour)
    chosen = [pool[at % len(pool)] for at in range(hour * PER_HOUR, (hour + 1) * PER_HOUR)]
    pause = (3600 * RATE - sum(len(wave) for _, wave in chosen)) // PER_HOUR
    room = random.normal(0, 3e-4, pause).astype(np.float32)
    rows, at = [], 0
    with soundfile.SoundFile(audio, "w", RATE, 1, "ULAW") as file:
        for row, wave in chosen:
            gain = np.float32(random.uniform(0.6, 0.9))
            file.write(np.concatenate([room[: pause // 2], gain * wave.clip(-1, 1), room[pause // 2 :]]))
            end = at + len(wave) + pause
            rows.append((audio, f"{at / RATE:.3f}", f"{end / RATE:.3f}", row.speaker, row.text))
            at = end
    _write(audio.with_suffix(".tsv"), rows)


def table_of(hours, mboshi, work):
    """The table to import, made if it is missing. Its `script` column holds what the typist will type."""
    table = work / f"{hours}.tsv"
    if table.exists():
        return table
    if hours == 4:
        rows = [row for split in ("pool", "dev", "test") for row in read_table(mboshi / f"{split}.tsv")]
        rows, given = [(row.audio, "", "", row.speaker, row.text) for row in rows], TRANSCRIBED
    else:
        rows, given = [], PER_HOUR
        (work / "audio").mkdir(parents=True, exist_ok=True)
        for hour in range(hours):
            audio = work / "audio" / f"hour-{hour:03}.wav"
            if not audio.with_suffix(".tsv").exists():
                _record(mboshi, hour, audio)
            with audio.with_suffix(".tsv").open(encoding="utf-8", newline="") as file:
                rows += csv.reader(file, "excel-tab")
    transcribed = [(*row, row[-1]) for row in rows[:given]]
    rest = [(*row, "") for row in islice(rows, given, None)]
    _write(table, [("audio", "start", "end", "speaker", "script", "text"), *transcribed, *rest])
    return table
