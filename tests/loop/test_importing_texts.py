import pytest

from earmark.loop.background import background_of
from earmark.loop.exporting.run import export
from earmark.loop.importing.options import ImportOptions
from earmark.loop.inspection import inspect
from earmark.progress import finish
from tests.annotation_files import grid, held, silence
from tests.factories import bring, noise_file, transcripts


@pytest.mark.parametrize(
    ("name", "encoding"), [("a.txt", "utf-8"), ("A.LAB", "utf-16"), ("a.wav.txt", "utf-8-sig")]
)
def test_a_transcript_beside_its_audio(project, tmp_path, name, encoding):
    noise_file(tmp_path / "in" / "a.wav")
    (tmp_path / "in" / name).write_text("ŋɔ́ ka\r\nna\r\n", encoding)
    assert bring(project.folder, tmp_path / "in").utterances == 1
    assert transcripts(project.folder) == ["ŋɔ́ ka na"]
    assert background_of(project).sentences == []


def test_loose_text_among_recordings_is_learned_only_when_named(project, tmp_path):
    noise_file(tmp_path / "in" / "a.wav")
    notes = tmp_path / "in" / "story.txt"
    notes.write_text("1 Ka na. Ba!\n\nwa\t'he'\n")
    assert "story.txt" in bring(project.folder, tmp_path / "in").summary()
    assert background_of(project).sentences == []
    bring(project.folder, notes)
    assert background_of(project).sentences == ["Ka na.", "Ba!", "wa"]
    notes.write_text("changed")
    bring(project.folder, notes)
    assert background_of(project).sentences == ["changed"]


def test_a_table_saved_as_unicode_text_is_a_table(project, tmp_path):
    noise_file(tmp_path / "a.wav")
    (tmp_path / "list.txt").write_text("Audio\tText\r\na.wav\tka\r\n", "utf-16")
    bring(project.folder, tmp_path / "list.txt")
    assert transcripts(project.folder) == ["ka"]


def test_arpa_files(project, shared):
    assert bring(project.folder, shared / "formats" / "arpa").problems == []
    assert len(background_of(project).word_models) == 3


@pytest.mark.parametrize(
    "text",
    ["0.10\t0.55\tka\n0.6\t0.9\tna\n", "0 1200000 sil\n1200000 9000000 ka\n", "tx\tA\t0:00.1\t0:00.9\tka\n"],
)
def test_timed_labels_are_not_taken_for_a_transcript(project, tmp_path, text):
    noise_file(tmp_path / "in" / "a.wav")
    (tmp_path / "in" / "a.txt").write_text(text)
    (problem,) = bring(project.folder, tmp_path / "in").problems
    assert "a.txt holds times" in problem
    assert transcripts(project.folder) == []


def test_a_running_text_does_not_repeat_an_annotated_recording(project, tmp_path):
    silence(tmp_path / "in" / "a.wav", 8)
    grid(tmp_path / "in" / "a.TextGrid", {"tx": [(1, 3, "ka na"), (4, 6, "wa")]})
    (tmp_path / "in" / "a.txt").write_text("ka na\nwa\n")
    (problem,) = bring(project.folder, tmp_path / "in").problems
    assert "a.wav has utterances already" in problem
    assert transcripts(project.folder) == ["ka na", "wa"]


def test_the_text_of_a_long_recording_teaches_spelling_under_its_own_name(project, tmp_path):
    silence(tmp_path / "story.wav", 601)
    (tmp_path / "story.txt").write_text("Ka na.")
    assert bring(project.folder, tmp_path / "story.txt").problems == []
    assert (background_of(project).sentences, transcripts(project.folder)) == (["Ka na."], [])


def test_an_export_without_its_own_columns_adds_no_apostrophes(project, tmp_path):
    texts = ["'-na", "-ka", "=mi"]
    rows = [f"{noise_file(tmp_path / f'{n}.wav', seed=n).name}\t{text}\n" for n, text in enumerate(texts)]
    (tmp_path / "t.tsv").write_text("audio\ttext\n" + "".join(rows))
    bring(project.folder, tmp_path / "t.tsv")
    finish(export(project.folder, out := tmp_path / "out.tsv", "tsv"))
    out.write_bytes(b"\n".join(b"\t".join(row.split(b"\t")[:6]) for row in out.read_bytes().splitlines()))
    assert bring(project.folder, out).summary() == "Nothing new was added."
    assert transcripts(project.folder) == texts


def test_a_table_of_times_is_of_the_recording_with_its_name(project, tmp_path):
    silence(tmp_path / "in" / "a.wav", 8)
    (tmp_path / "in" / "a.txt").write_text("Begin Time\tEnd Time\tAnnotation\n1.0\t3.0\tka na\n")
    assert bring(project.folder, tmp_path / "in").utterances == 1
    assert held(project) == [(1, 3, "ka na")]


def test_a_file_of_a_kaldi_folder_stands_for_the_folder(project, tmp_path):
    (folder := tmp_path / "data").mkdir()
    (folder / "text").write_text("u1 ka na\nu2 wa\n")
    (folder / "utt2spk").write_text("u1 a\nu2 a\n")
    for path in (folder, folder / "text"):
        assert inspect(path, ImportOptions(), "best", True) == {"tiers": [{"name": "text", "annotations": 2}]}
    assert bring(project.folder, folder / "text", folder / "utt2spk").problems == []
    assert transcripts(project.folder) == ["ka na", "wa"]


def test_a_table_of_utterances_without_audio_comes_back_to_them(project, tmp_path):
    (folder := tmp_path / "data").mkdir()
    (folder / "text").write_text("u1 ka na\nu2 wa\n")
    (folder / "utt2spk").write_text("u1 a\nu2 a\n")
    bring(project.folder, folder)
    finish(export(project.folder, out := tmp_path / "out.tsv", "tsv"))
    out.write_bytes(out.read_bytes().replace(b"ka na", b"ka mi"))
    assert bring(project.folder, out).summary() == "Added 0 utterances and 1 transcript."
    assert transcripts(project.folder) == ["ka mi", "wa"]
