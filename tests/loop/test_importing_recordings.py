import shutil
from itertools import pairwise

import numpy as np
import pytest
import soundfile

from earmark.audio.reading import Clip, read
from earmark.corpus.records import Kind
from earmark.loop.importing.options import EACH
from earmark.loop.relinking import missing_recordings, relink
from earmark.progress import finish
from tests.factories import bring, demo_rows, demo_table, noise_file


@pytest.fixture(scope="module")
def call():
    """The rows of one minute-long file."""
    rows = demo_rows()
    return sorted((row for row in rows if row.audio == rows[0].audio), key=lambda row: row.start)


def covered(row, items):
    return sum(max(0, min(row.end, item.end) - max(row.start, item.start)) for item in items) / (
        row.end - row.start
    )


def test_a_long_recording_is_cut_around_later_annotations(project, tmp_path, call):
    bring(project.folder, call[0].audio)
    assert bring(project.folder, call[0].audio).utterances == 0
    bring(project.folder, demo_table(tmp_path / "t.tsv", call[2:4]), call[0].audio)
    items = sorted(project.items.all(Kind.UTTERANCE), key=lambda item: item.start)
    assert all(covered(row, items) > 0.75 for row in call)
    assert all(one.overlap(other) <= 0.1 for one, other in pairwise(items))


@pytest.mark.parametrize("channel", [EACH, 2])
def test_each_microphone_gives_its_own_speaker(project, tmp_path, call, channel):
    speech = read(Clip(call[0].audio, 0, call[-1].end))
    stereo = np.column_stack([speech, speech]) * 0.1
    for turn, row in enumerate(call):
        stereo[round(row.start * 16000) : round(row.end * 16000), turn % 2] *= 10
    soundfile.write(tmp_path / "talk.wav", stereo, 16000)
    bring(project.folder, tmp_path / "talk.wav", channel=channel)
    items = project.items.all(Kind.UTTERANCE)
    right = [item for item in items if item.channel == 1]
    assert np.mean([covered(row, right) for row in call[1::2]]) > 0.85
    if channel == EACH:
        assert {item.speaker for item in items} == {"Channel 1", "Channel 2"}
        assert np.mean([covered(row, right) for row in call[::2]]) < 0.2
    else:
        assert right == items


def test_one_locate_relinks_a_moved_and_renamed_folder(project, tmp_path):
    for seed, name in enumerate(["a.wav", "deep/b.wav", "c.wav"]):
        noise_file(tmp_path / "old" / name, seed=seed)
    bring(project.folder, tmp_path / "old")
    new = shutil.move(tmp_path / "old", tmp_path / "new")
    (new / "a.wav").rename(new / "renamed.wav")
    noise_file(new / "c.wav", seed=9)
    assert finish(relink(project.folder, new)) == (2, 1)
    assert [recording.path.name for recording in missing_recordings(project)] == ["c.wav"]
