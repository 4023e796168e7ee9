import shutil

import pytest

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Kind
from earmark.errors import EarmarkError
from earmark.formats.table import read_table
from earmark.loop.clips import clip_of
from earmark.loop.exporting.run import export
from earmark.progress import finish
from tests.factories import answer, bring, noise_file, transcripts


@pytest.fixture
def field(tmp_path):
    for seed, name in enumerate("abc"):
        noise_file(tmp_path / "field" / f"{name}.wav", seed=seed)
    return tmp_path / "field"


def table(path, *lines):
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def items(project):
    return project.items.all(Kind.UTTERANCE)


def test_bad_audio_is_named_and_the_rest_goes_in(project, field):
    (field / "empty.wav").touch()
    (field / "broken.WAV").write_text("not audio")
    (field / "._a.wav").write_text("a companion file")
    table(field / "list.csv", "audio,text", "a.wav,one", "gone.wav,two")
    report = bring(project.folder, field)
    assert (report.utterances, report.transcripts) == (3, 1)
    assert len(report.problems) == 3
    assert all(any(name in p for p in report.problems) for name in ("empty.wav", "broken.WAV", "gone.wav"))


def test_a_second_import_adds_transcripts_and_duplicates_nothing(project, field, tmp_path):
    bring(project.folder, field)
    rows = table(
        tmp_path / "t.tsv", "audio\ttext\tspeaker\tend", "field/a.wav\tone\tS1\t0.995", "field/b.wav\t\t\t"
    )
    assert (bring(project.folder, rows).transcripts, bring(project.folder, rows, field).transcripts) == (1, 0)
    assert [item.speaker for item in items(project)] == ["S1", "", ""]
    assert transcripts(project.folder) == ["one"]


def test_audio_only_leaves_the_text_out(project, field):
    bring(project.folder, table(field / "t.csv", "audio,text", "a.wav,one"), audio_only=True)
    assert (len(items(project)), transcripts(project.folder)) == (1, [])


def test_an_old_file_never_undoes_a_correction(project, field):
    rows = table(field / "t.csv", "audio,text", "a.wav,one")
    bring(project.folder, rows)
    answer(project, items(project)[0].id, "corrected")
    assert bring(project.folder, rows).conflicts == 0
    assert transcripts(project.folder) == ["corrected"]


def test_a_change_on_one_side_is_taken_and_on_both_is_asked(project, field):
    bring(project.folder, table(field / "t.csv", "audio,text", "a.wav,one", "b.wav,two"))
    second = items(project)[1].id
    answer(project, second, "ours")
    rows = table(field / "t.csv", "audio,text", "a.wav,uno", "b.wav,theirs")
    assert (bring(project.folder, rows).conflicts, bring(project.folder, rows).conflicts) == (1, 0)
    assert transcripts(project.folder) == ["ours", "uno"]
    (conflict,) = project.conflicts.all()
    project.conflicts.settle(conflict, take_theirs=True)
    assert (transcripts(project.folder), project.conflicts.all()) == (["theirs", "uno"], [])
    assert "ours" in [one.value for one in project.answers.history(second, TRANSCRIPT)]


def test_an_exported_table_comes_back_as_it_left(project, field, tmp_path):
    bring(
        project.folder,
        table(field / "t.csv", "audio,text,genre,translation", "a.wav,=na b,tale,x", "b.wav,,song,"),
    )
    finish(export(project.folder, tmp_path / "out.tsv", "tsv"))
    rows = read_table(tmp_path / "out.tsv")
    assert [(r.audio.name, r.text, r.extra["genre"]) for r in rows] == [
        ("a.wav", "=na b", "tale"),
        ("b.wav", "", "song"),
    ]
    report = bring(project.folder, tmp_path / "out.tsv")
    assert (report.utterances, report.transcripts, report.conflicts) == (0, 0, 0)
    bring(tmp_path / "other", tmp_path / "out.tsv")
    with Project(tmp_path / "other") as other:
        assert [(i.id, i.extra) for i in items(other)] == [(i.id, i.extra) for i in items(project)]


def test_two_speakers_may_share_a_span(project, field):
    rows = table(field / "t.csv", "audio,text,speaker", "a.wav,one,A", "a.wav,two,B")
    bring(project.folder, rows)
    assert bring(project.folder, rows).utterances == 0
    assert transcripts(project.folder) == ["one", "two"]


def test_a_span_outside_its_audio_is_named_by_line(project, field):
    report = bring(
        project.folder, table(field / "t.csv", "audio,start,end", "a.wav,0,1", "b.wav,0,900", "c.wav,5,6")
    )
    assert report.utterances == 1
    assert ["line 3" in report.problems[0], "line 4" in report.problems[1]] == [True, True]


def test_peoples_boundaries_replace_untouched_ones(project, field):
    bring(project.folder, field / "a.wav")
    bring(project.folder, table(field / "t.csv", "audio,start,end,text", "a.wav,0,0.4,x", "a.wav,0.5,1,y"))
    assert [(item.start, item.end) for item in items(project)] == [(0, 0.4), (0.5, 1)]


def test_audio_is_found_after_moving_and_not_mistaken_for_another(field, tmp_path):
    bring(field / "project", field)
    moved = shutil.move(field, tmp_path / "поле 2")
    noise_file(moved / "b.wav", seed=9)
    with Project(moved / "project") as project:
        first, second, third = items(project)
        assert clip_of(project, first).path == moved / "a.wav"
        with pytest.raises(EarmarkError, match=r"b\.wav"):
            clip_of(project, second)
        elsewhere = shutil.move(moved / "c.wav", tmp_path / "renamed.wav")
        assert bring(project.folder, elsewhere).utterances == 0
        assert clip_of(project, third).path == elsewhere


def test_an_export_destroys_nothing(project, field, tmp_path):
    rows = table(field / "t.csv", "audio,text", "a.wav,one")
    bring(project.folder, rows, audio_only=True)
    for precious in (rows, field / "b.wav"):
        with pytest.raises(EarmarkError, match="did not write"):
            finish(export(project.folder, precious, "tsv"))
    out = tmp_path / "out" / "all.tsv"
    for _ in range(2):
        finish(export(project.folder, out, "tsv"))
    edited = out.read_bytes().replace(b"\t\t", b"\tedit\t", 1)
    out.write_bytes(edited)
    finish(export(project.folder, out, "tsv"))
    assert sorted(path.name for path in out.parent.iterdir()) == ["all (replaced 1).tsv", "all.tsv"]
    assert (out.parent / "all (replaced 1).tsv").read_bytes() == edited


def test_a_corrected_table_replaces_its_own_rows(project, field):
    header = "audio,start,end,speaker,text"
    bring(project.folder, table(field / "t.csv", header, "a.wav,0,0.4,s1,x", "a.wav,0.5,0.9,s2,y"))
    bring(project.folder, table(field / "t.csv", header, "a.wav,0,0.4,S 1,x", "a.wav,0.55,1,s2,y"))
    assert [(item.start, item.speaker) for item in items(project)] == [(0, "S 1"), (0.55, "s2")]
    assert transcripts(project.folder) == ["x", "y"]
