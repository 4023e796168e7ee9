import pytest

from earmark.loop.background import background_of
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
