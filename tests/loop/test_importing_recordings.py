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
from tests.annotation_files import interlinear
from tests.factories import bring, demo_rows, demo_table, noise_file, transcripts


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


@pytest.mark.parametrize("listing", ["t.tsv", "wav.scp"])
def test_a_long_recording_that_is_only_listed_is_cut(project, tmp_path, call, monkeypatch, listing):
    monkeypatch.setattr("earmark.loop.importing.intake.LONGEST_SECONDS", 30)
    (folder := tmp_path / "in").mkdir()
    if listing == "t.tsv":
        (folder / listing).write_text(f"audio\tspeaker\n{call[0].audio}\tAna\n", "utf-8")
    else:
        (folder / listing).write_text(f"one {shutil.copy(call[0].audio, tmp_path / 'a.opus')}\n", "utf-8")
        (folder / "utt2spk").write_text("one Ana\n")
    bring(project.folder, folder)
    items = project.items.all(Kind.UTTERANCE)
    assert max(item.seconds for item in items) < 25
    assert all(covered(row, items) > 0.75 for row in call)
    assert {item.speaker for item in items} == {"Ana"}
    assert bring(project.folder, folder).summary() == "Nothing new was added."


def test_one_recording_in_two_formats_is_taken_once(project, tmp_path, call):
    (folder := tmp_path / "in").mkdir()
    for name, start in [("a.mp3", 0), ("a.wav", 0), ("b.wav", 4), ("b.mp3", 8)]:
        soundfile.write(folder / name, read(Clip(call[0].audio, start, start + 4)), 16000)
    assert "such as a.mp3" in bring(project.folder, folder).summary()
    (tmp_path / "t.tsv").write_text("audio\ttext\nin/a.mp3\tka\n")
    assert bring(project.folder, folder, tmp_path / "t.tsv").utterances == 0
    assert sorted(one.path.name for one in project.recordings.all().values()) == ["a.wav", "b.mp3", "b.wav"]
    assert transcripts(project.folder) == ["ka"]


def test_media_linked_along_with_a_recording_adds_no_utterances(project, tmp_path):
    noise_file(tmp_path / "in" / "story.wav", 20)
    noise_file(tmp_path / "in" / "camera.mp3", 22, seed=1)
    path = interlinear(tmp_path / "in" / "story.eaf")
    link = b'<MEDIA_DESCRIPTOR MEDIA_URL="file:///D:/camera.mp3" MIME_TYPE="audio/mpeg"/></HEADER>'
    path.write_bytes(path.read_bytes().replace(b"</HEADER>", link))
    assert "camera.mp3" in bring(project.folder, tmp_path / "in").summary()
    assert [one.path.name for one in project.recordings.all().values()] == ["story.wav"]
