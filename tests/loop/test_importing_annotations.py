import numpy as np
import pytest
import soundfile

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSLATION
from earmark.errors import EarmarkError
from earmark.loop.importing.annotations import preview
from earmark.loop.importing.audio_index import AudioIndex
from earmark.loop.importing.options import EACH, TierChoice
from tests.annotation_files import STORY, give, grid, held, interlinear, item_at, silence, take
from tests.factories import bring, transcripts

SENTENCES = [(1, 3, "wa ámi obia"), (4, 6, "obia itso wa")]
OTHERS = [(1, 3, "he came here"), (4, 6, "then he left")]


def proposed(path):
    return [(one.transcript, one.translation) for one in preview(path, AudioIndex(None, [])).proposed]


def test_abui_imports_as_it_lies(shared, tmp_path):
    report = bring(tmp_path / "p", shared / "corpora" / "abui")
    assert (len(transcripts(tmp_path / "p")), report.problems) == (5, [])
    with Project(tmp_path / "p") as project:
        assert len(held(project)) > 5
    assert bring(tmp_path / "p", shared / "corpora" / "abui").summary() == "Nothing new was added."


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Pangloss_website__buddhism.eaf", [("Dzala Sentence", "English Free Translation")]),
        ("ag__elan_annotations.eaf", [("Interviewer", None), ("mop03-2b", None)]),
        ("eldpy__ref_po_mb_ge_ps_ft_nt.eaf", [("po@A", "ft@A")]),
        ("eopas__elan3.xml", [("trans@Kalsarap", "fg@unknown")]),
        ("poio-api__turkish.eaf", [("P-Spch", "P-Trans")]),
        ("pympi__sample_3.0.eaf", [("text", None)]),
        ("phonfieldwork__test.eaf", []),
    ],
)
def test_proposals_for_public_files(shared, name, expected):
    assert proposed(shared / "formats" / "eaf" / name) == expected


@pytest.mark.parametrize(
    ("tiers", "expected"),
    [
        ({"English": OTHERS, "Mboshi": SENTENCES}, [("Mboshi", "English")]),
        ({"a": [(1, 3, "s.001"), (4, 6, "s.002")], "b": SENTENCES}, [("b", None)]),
        ({"Ann": SENTENCES, "Bo": [(1.5, 2, "mm")]}, [("Ann", None), ("Bo", None)]),
        ({"x": [(1, 1.3, "wa"), (1.3, 1.6, "ámi")], "phones": SENTENCES}, []),
        ({"list": [(1, 1.4, "wa"), (3, 3.4, "ámi")]}, [("list", None)]),
        (
            {"A_phrase-gls-en": OTHERS, "A_phrase-txt-mdw": SENTENCES},
            [("A_phrase-txt-mdw", "A_phrase-gls-en")],
        ),
    ],
)
def test_proposals_go_by_name_and_content(tmp_path, tiers, expected):
    assert proposed(grid(tmp_path / "a.TextGrid", tiers)) == expected


def test_reference_tiers_speakers_and_time_origin(project, tmp_path):
    audio = silence(tmp_path / "story.wav", 20)
    path = interlinear(tmp_path / "notes.eaf", STORY | {"B": [(1000, 3000, "ee", "yes")]}, origin=500)
    shown = preview(path, AudioIndex(None, []))
    assert (shown.media, shown.tiers[1].count, shown.tiers[1].samples) == (audio, 2, ("wa ámi", "obia itso"))
    take(project, path)
    assert held(project) == [(1.5, 3.5, "wa ámi"), (1.5, 3.5, "ee"), (4.5, 6.5, "obia itso"), (7.5, 9.5, "")]
    assert [text for *_, text in held(project, TRANSLATION)] == ["he came", "yes", "", ""]
    assert item_at(project, 4.5).speaker == "A"


def test_options_choose_tiers_and_media(project, tmp_path):
    audio = silence(tmp_path / "tape" / "one.wav", 20)
    path = grid(tmp_path / "a.TextGrid", {"tx": OTHERS, "odd words": SENTENCES})
    with pytest.raises(EarmarkError, match="--media"):
        take(project, path)
    with pytest.raises(EarmarkError, match="no tier called nope; it has tx, odd words"):
        take(project, path, media_by_file={path: audio}, tiers=("nope",))
    with pytest.raises(EarmarkError, match="does not fit its audio"):
        take(project, path, media_by_file={path: silence(tmp_path / "short.wav", 0.5)})
    assert project.recordings.all() == {}
    take(project, path, media_by_file={path: audio}, tiers=("Odd Words",), audio_only=True)
    assert held(project) == [(1, 3, ""), (4, 6, "")]
    take(project, path)  # both choices are remembered
    assert held(project) == SENTENCES
    take(project, path, tiers_by_file={path: (TierChoice("odd words", "tx"),)})
    assert (held(project), held(project, TRANSLATION)) == (SENTENCES, OTHERS)


def test_a_renamed_file_finds_its_recording_by_its_spans(project, tmp_path):
    silence(tmp_path / "story.wav", 20)
    take(project, grid(tmp_path / "story.TextGrid", {"tx": [(1.1, 3.217, "a"), (4.1, 6.331, "b")]}))
    (tmp_path / "mail").mkdir()
    take(project, grid(tmp_path / "mail" / "fixed.TextGrid", {"tx": [(1.1, 3.217, "a"), (4.1, 6.331, "c")]}))
    assert transcripts(project.folder) == ["a", "c"]


def test_each_speaker_gets_the_louder_channel_and_keeps_it(project, tmp_path):
    samples = np.random.default_rng(0).uniform(-0.02, 0.02, (80000, 2))
    samples[8000:24000, 1] *= 20
    samples[32000:48000, 0] *= 20
    soundfile.write(tmp_path / "a.wav", samples, 8000)
    take(project, grid(tmp_path / "a.TextGrid", {"Ann": SENTENCES[:1], "Bo": SENTENCES[1:]}), channel=EACH)
    give(project, tmp_path / "out")
    take(project, tmp_path / "out" / "a.eaf")
    assert (item_at(project, 1).channel, item_at(project, 4).channel, held(project)) == (1, 0, SENTENCES)
