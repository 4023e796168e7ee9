import itertools
import shlex
import shutil

import numpy as np
import pytest

from earmark.corpus.lattices import Lattices
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Kind
from earmark.errors import EarmarkError
from earmark.formats.packed_lattice import unpack
from earmark.language.training import train_ngram
from earmark.lattice.network import ConfusionNetwork
from earmark.loop.batches import ranked
from earmark.loop.exporting.run import export
from earmark.loop.importing.lattices import inspect_lattices
from earmark.loop.importing.options import ImportOptions
from earmark.loop.importing.utterance_ids import UTTERANCE_ID
from earmark.loop.predictions import Predictions
from earmark.loop.rescoring import rescore
from earmark.loop.rounds import draft_imported, idle_passes, retrain
from earmark.loop.settings import change_settings
from earmark.loop.tasks import task_of, uses_lattices
from earmark.progress import finish
from tests.benchmarks.lattices import rescored
from tests.factories import answer, bring, demo_project, noise_file, transcripts
from tests.lattice.graphs import paths, random_lattice


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def archive(folder, count=3, frames=50):
    """Each utterance is "wa ya" or "wa obia", the later ones ever more surely the first."""
    write(folder / "words.txt", "<eps> 0\n!SIL 1\nwa 2\nya 3\nobia 4\n")
    ids = "_".join("1" * frames)
    blocks = [
        f"u{n} \n0 1 2 1,1,{ids}\n1 2 3 1,1,{ids}\n1 2 4 {1.1 + n / 100},1,{ids}\n2 3 1\n3\n\n"
        for n in range(count)
    ]
    return write(folder / "lat.txt", "".join(blocks))


def utterances(folder):
    with Project(folder) as project:
        return {item.source.get(UTTERANCE_ID, item.id): item for item in project.items.all(Kind.UTTERANCE)}


def drafts(folder):
    with Project(folder) as project, Predictions(project, TRANSCRIPT) as predictions:
        return {name: predictions.get(item.id) for name, item in utterances(folder).items()}


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "project"


def test_lattices_alone_are_drafted_and_ranked_with_no_model(tmp_path, folder):
    report = bring(folder, archive(tmp_path / "in", 4).parent)
    assert (report.utterances, report.transcripts, report.problems) == (4, 0, [])
    for fact in ("acoustic scale 0.1", "frame shift 0.01 s", "no segments", "non-words !SIL"):
        assert fact in report.summary()
    shutil.rmtree(folder / "cache")
    finish(draft_imported(folder))
    assert drafts(folder)["u0"].confidences == [1, 0.525]
    with Project(folder) as project:
        assert uses_lattices(project)
        picks = [pick.item for pick in ranked(project, task_of(project))]
        assert [(item.source[UTTERANCE_ID], item.seconds) for item in picks] == [
            (f"u{n}", 1) for n in range(4)
        ]
        change_settings(project, recognizer="own")
        assert not uses_lattices(project)


def test_without_times_the_length_comes_from_the_words(tmp_path, folder):
    bring(folder, archive(tmp_path / "in", frames=0))
    assert utterances(folder)["u0"].seconds == 0.8
    assert drafts(folder)["u0"].value == "wa ya"


@pytest.mark.parametrize("order", list(itertools.permutations(("lattices", "audio", "data"))), ids="-".join)
@pytest.mark.parametrize("segmented", [False, True])
def test_lattices_audio_and_transcripts_meet_in_any_order(tmp_path, folder, order, segmented):
    archive(tmp_path / "lattices", 2)
    write(tmp_path / "data" / "text", "u0 wa obia\n")
    write(tmp_path / "data" / "utt2spk", "u0 ana\nu1 ana\n")
    if segmented:
        noise_file(tmp_path / "audio" / "my tape.wav", 4)
        write(tmp_path / "data" / "segments", "u0 r 0.5 1.5\nu1 r 2 3\n")
        write(tmp_path / "data" / "wav.scp", f"r touch {tmp_path}/ran; sox '/gone/my tape.wav' -t wav - |\n")
    else:
        for n in range(2):
            noise_file(tmp_path / "audio" / f"u{n}.wav", seed=n)
    for name in order * 2:
        assert not bring(folder, tmp_path / name).problems
    found = utterances(folder)
    spans = [(0.5, 1.5), (2, 3)] if segmented else [(0, 1), (0, 1)]
    assert [(i.start, i.end, i.speaker, bool(i.recording)) for _, i in sorted(found.items())] == [
        (*span, "ana", True) for span in spans
    ]
    assert transcripts(folder) == ["wa obia"]
    assert drafts(folder)["u1"].value == "wa ya"
    assert not (tmp_path / "ran").exists()


def test_a_later_table_joins_utterances_that_were_worked_on(tmp_path, folder):
    bring(folder, archive(tmp_path / "in", 2))
    before = utterances(folder)
    with Project(folder) as project:
        answer(project, before["u0"].id, "typed")
    for n in range(2):
        noise_file(tmp_path / "far" / f"u{n}.wav", seed=n)
    bring(folder, write(tmp_path / "t.tsv", "audio\ttext\nfar/u0.wav\tother\nfar/u1.wav\twa\n"))
    assert {n: i.id for n, i in utterances(folder).items() if i.recording} == {
        n: i.id for n, i in before.items()
    }
    assert len(utterances(folder)) == 2
    assert transcripts(folder) == ["typed", "wa"]
    with Project(folder) as project:
        assert [conflict.theirs.value for conflict in project.conflicts.all()] == ["other"]


def test_a_third_as_many_frames_as_the_audio_needs_are_three_times_as_long(tmp_path, folder):
    noise_file(tmp_path / "in" / "u0.wav", 3)
    assert "frame shift 0.03 s" in bring(folder, archive(tmp_path / "in", 1)).summary()


def test_a_damaged_archive_adds_nothing(tmp_path, folder):
    path = archive(tmp_path / "in")
    write(path, path.read_text() + "u9\n0 1 2 1,x,\n1\n")
    assert "line 23" in bring(folder, path).problems[0]
    assert not utterances(folder)


def test_a_new_scale_replaces_and_a_ctm_does_not(tmp_path, folder):
    path = archive(tmp_path / "in")
    ctm = write(tmp_path / "a.ctm", "u0 1 0 1 obia 0.5\n")
    bring(folder, ctm)
    assert drafts(folder)["u0"].value == "obia"
    bring(folder, path)
    assert "(0 new or changed)" in bring(folder, ctm).summary()
    assert "(3 new or changed)" in bring(folder, path, acoustic_scale=0.05).summary()
    assert [draft.value for draft in drafts(folder).values()] == ["wa ya"] * 3


def test_a_ctm_of_a_whole_recording_is_cut_at_pauses_or_by_segments(tmp_path, folder):
    ctm = write(tmp_path / "in" / "a.ctm", "r 1 1 1 wa\nr 1 2 1 ya\nr 1 90 1 obia\n")
    for _ in range(2):
        bring(folder, ctm)
    assert [(i.start, i.end) for i in utterances(folder).values()] == [(1, 3), (90, 91)]
    write(tmp_path / "in" / "segments", "a r 0 2\nb r 2 100\n")
    bring(tmp_path / "other", ctm)
    found = drafts(tmp_path / "other")
    assert (found["a"].value, found["b"].value) == ("wa", "ya obia")
    assert [word.start for word in ConfusionNetwork.from_json(found["b"].detail).words()] == [0, 88]


def test_the_shared_folders_duplicate_nothing(shared, folder):
    report = bring(folder, shared / "corpora" / "mboshi" / "kaldi")
    assert (report.utterances, report.transcripts, report.problems) == (100, 0, [])
    with Project(folder) as project, Lattices(project) as lattices:
        assert sum(unpack(lattices.get(item)[1]).arcs for item in lattices.items()) == 59410
        assert not project.originals.all()
    formats = shared / "formats"
    report = bring(folder, formats / "kaldi" / "punjabi", formats / "kaldi_data")
    assert (report.utterances, report.transcripts, report.problems) == (358, 358, [])


@pytest.mark.parametrize("seed", range(20))
def test_rescoring_shares_the_language_weight_on_every_path(seed):
    rng = np.random.default_rng(seed)
    ngram = train_ngram([list(rng.choice(list("abc"), 4)) for _ in range(12)], 3)
    old = random_lattice(seed)
    new = rescore(old, ngram, ngram.encode(old.words)).with_share(0.25)

    def scored(lattice, share):
        scores = lattice.acoustic + (1 - share) * lattice.language
        spelled = [(lattice.text(path), scores[path].sum()) for path in paths(lattice)]
        return sorted((text, score + share * ngram.log_prob(text.split())) for text, score in spelled)

    expected, found = scored(old, 0.25), scored(new, 0)
    assert [words for words, _ in found] == [words for words, _ in expected]
    assert [score for _, score in found] == pytest.approx([score for _, score in expected], abs=1e-5)
    assert (np.diff(new.source) >= 0).all()
    assert (new.target > new.source).all()


def test_a_batch_of_transcripts_changes_the_drafts(tmp_path, folder):
    bring(folder, archive(tmp_path / "in", 30))
    with Project(folder) as project:
        for name, item in utterances(folder).items():
            if name != "u29":
                answer(project, item.id, "wa obia.")
    assert drafts(folder)["u29"].value == "wa ya"
    outcome = finish(retrain(folder))
    assert (outcome.trained, outcome.problems) == (True, ())
    assert not finish(retrain(folder)).trained
    shutil.rmtree(folder / "cache")
    assert not finish(idle_passes(folder)).problems
    assert drafts(folder)["u29"].value == "wa obia"
    bring(folder, tmp_path / "in", non_words=("!SIL", "wa"))
    assert "wa" not in drafts(folder)["u29"].value


def test_imported_text_rescores_before_any_transcript(tmp_path, folder):
    bring(folder, archive(tmp_path / "in"))
    bring(folder, write(tmp_path / "story.txt", "".join(f"wa obia w{n}.\n" for n in range(2000))))
    assert drafts(folder)["u0"].value == "wa obia"


def test_few_transcripts_do_no_harm_and_many_help(shared, project):
    none, few, many = rescored(shared / "corpora" / "mboshi", project, [(0, 0), (10, 0), (0, 3000)])
    assert few < none + 0.5
    assert many < none - 1.5


@pytest.mark.parametrize("kind", ["ctm", "slf", "mesh"])
def test_exported_drafts_come_back_as_they_were(tmp_path, folder, kind):
    noise_file(tmp_path / "in" / "tape.wav", 9)
    noise_file(tmp_path / "in" / "secret.wav", 9, seed=1)
    write(tmp_path / "in" / "segments", "u0 tape 1 2\nu1 tape 5 6\nu2 secret 1 2\n")
    bring(folder, archive(tmp_path / "in"))
    target = tmp_path / ("out.ctm" if kind == "ctm" else "out")
    finish(export(folder, target, kind))
    with Project(folder) as project:
        project.recordings.restrict([utterances(folder)["u2"].recording])
    finish(export(folder, target, kind))

    def words(where):
        found = drafts(where)
        return [
            (
                word.word,
                round(item.start + word.start, 3),
                round(item.start + word.end, 3),
                round(word.confidence, 4),
            )
            for name, item in sorted(utterances(where).items())
            for word in ConfusionNetwork.from_json(found[name].detail).words()
        ]

    expected = words(folder)
    assert expected[:2] == [("wa", 1, 1.5, 1), ("ya", 1.5, 2, 0.525)]
    bring(tmp_path / "other", target)
    assert words(tmp_path / "other") == expected[:4]
    assert bring(folder, target).utterances == 0
    assert words(folder) == expected


def test_earmarks_own_lattices_are_exported(tmp_path, folder):
    finish(retrain(demo_project(folder, 10, 3)))
    finish(export(folder, tmp_path / "out", "slf"))
    read = [inspect_lattices(path, ImportOptions())[0] for path in (tmp_path / "out").glob("*.slf")]
    with Project(folder) as project:
        answered = project.answers.current(TRANSCRIPT)
    expected = [drafts(folder)[name].value for name in utterances(folder) if name not in answered]
    assert sorted(one["best_path"] for one in read) == sorted(expected)


def test_a_kaldi_folder_holds_peoples_transcripts_in_kaldis_order(tmp_path, folder):
    audio = noise_file(tmp_path / "it's $(a) tape.wav", 9)
    rows = [(0, "Zoë B", "wa  ya"), (2, "Zoë", "obia"), (4, "Ana", "ya"), (6, "Zoë B", "wa"), (8, "Ana", "")]
    table = "".join(f"{audio.name}\t{start}\t{start + 1}\t{who}\t{text}\n" for start, who, text in rows)
    bring(folder, write(tmp_path / "t.tsv", "audio\tstart\tend\tspeaker\ttext\n" + table))
    finish(export(folder, tmp_path / "out", "kaldi"))
    files = {path.name: path.read_bytes().splitlines() for path in (tmp_path / "out").glob("[!.]*")}
    assert set(files) == {"text", "utt2spk", "spk2utt", "segments", "wav.scp"}
    assert all(lines == sorted(lines) for lines in files.values())
    assert [line.split()[1].decode() for line in files["utt2spk"]] == ["Ana", "Zoë", "Zoë_B", "Zoë_B"]
    assert str(audio) in shlex.split(files["wav.scp"][0].decode().split(" ", 1)[1])
    report = bring(folder, tmp_path / "out")
    assert (report.utterances, report.transcripts, report.conflicts) == (0, 0, 0)
    bring(tmp_path / "other", tmp_path / "out")
    assert transcripts(tmp_path / "other") == ["obia", "wa", "wa ya", "ya"]
    assert all(item.recording for item in utterances(tmp_path / "other").values())


def test_an_export_leaves_the_users_own_data_folder_alone(tmp_path, folder):
    text = write(tmp_path / "data" / "text", "u0  wa\n")
    write(tmp_path / "data" / "utt2spk", "u0 ana\n")
    bring(folder, text.parent)
    with pytest.raises(EarmarkError, match="not Earmark's to replace"):
        finish(export(folder, text.parent, "kaldi"))
    assert text.read_text() == "u0  wa\n"
