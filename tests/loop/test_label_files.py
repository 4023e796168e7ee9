import shutil

import pympi
import pytest
from lxml import etree

from earmark.corpus.answers import new_answer
from earmark.corpus.project import Project
from earmark.corpus.records import How, Item, Kind, span_id
from earmark.errors import EarmarkError
from earmark.formats.annotation_files import read_document
from earmark.formats.table import read_table, write_table
from earmark.loop.exporting.run import export
from earmark.loop.labels.segments import segments_from_table, segments_from_tier, tiers_in
from earmark.loop.predictions import Predictions
from earmark.progress import finish
from earmark.selection.pool import Prediction
from tests.annotation_files import edit, give, grid, interlinear, praat, silence, take, tier
from tests.factories import bring

CALLS = [(1, 3, "wa ámi", "greeting"), (4, 6, "obia itso", "+polite"), (7, 9, "ma", ""), (10, 12, "na", "")]
PHONES = [(1.0, 1.1, "w"), (1.1, 1.2, "a"), (1.2, 1.3, "N"), (4.0, 4.1, "a"), (4.1, 4.2, "n")]
FILES = {"tsv": "out.tsv", "eaf": "out.eaf", "textgrid": "out.TextGrid"}


@pytest.fixture(autouse=True)
def _audio(tmp_path):
    silence(tmp_path / "story.wav", 20)


def table(tmp_path, columns, rows, name="table.tsv"):
    lines = [("audio", "start", "end", *columns), *(("story.wav", *row) for row in rows)]
    (tmp_path / name).write_text("\n".join("\t".join(map(str, line)) for line in lines), encoding="utf-8")
    return tmp_path / name


def labels(project, name):
    """Of each item that the set asks about, in order of time."""
    task = project.label_sets.require(name).task
    answers, items = project.answers.current(task), sorted(project.items.asked(task), key=lambda i: i.start)
    return [answers[item.id].value if item.id in answers else "" for item in items]


def asked(project, name, start):
    task = project.label_sets.require(name).task
    return task, next(item.id for item in project.items.asked(task) if item.start == start)


def choose(project, name, start, value):
    task, item = asked(project, name, start)
    project.label_sets.add_classes(task, [value])
    project.answers.add([new_answer(item, task, value, How.TYPED, "tester")])


def guess(project, name, start, value, confidence=0.625):
    task, item = asked(project, name, start)
    project.label_sets.add_classes(task, [value])
    with Predictions(project, task) as predictions:
        predictions.put("model", {item: Prediction(value, [confidence + start / 100])})


@pytest.fixture
def calls(project, tmp_path):
    bring(project.folder, table(tmp_path, ["text", "Act"], CALLS), label_columns=("act",))
    guess(project, "Act", 7, "guessed")
    guess(project, "Act", 10, "another")
    return project


@pytest.fixture
def sounds(project, tmp_path):
    task = project.label_sets.add("Nasality", True).task
    finish(segments_from_table(project.folder, task, table(tmp_path, ["letter"], PHONES)))
    choose(project, "Nasality", 1.0, "-nasal")
    guess(project, "Nasality", 1.1, "guessed")
    guess(project, "Nasality", 4.0, "another")
    return project


def test_a_label_column_becomes_a_set_once(project, tmp_path):
    rows = [(1, 3, "a", "Bé"), (4, 6, "b", " be\u0301 "), (7, 9, "c", ""), (10, 12, "d", "no")]
    path = table(tmp_path, ["text", "Label"], rows)
    assert bring(project.folder, path).summary().endswith("Added 3 labels.")
    (one,) = project.label_sets.all()
    assert (one.classes, labels(project, "label")) == (("Bé", "no"), ["Bé", "Bé", "", "no"])
    assert not any(item.extra for item in project.items.asked(one.task))
    project.label_sets.rename(one.task, "Act")
    project.label_sets.rename_class(one.task, "no", "refusal")
    assert bring(project.folder, path).summary() == "Nothing new was added."
    assert [(one.name, one.classes) for one in project.label_sets.all()] == [("Act", ("Bé", "refusal"))]


def test_labels_are_left_out_when_asked_and_when_they_only_name_the_rows(project, tmp_path):
    bring(project.folder, table(tmp_path, ["text", "label"], CALLS), audio_only=True)
    assert [item.extra for item in project.items.all(Kind.UTTERANCE)] == [{}] * 4
    write_table(tmp_path / "ids.csv", ["text", "label"], [(f"wa {n}", f"s{n}") for n in range(60)])
    assert "is not a label set" in bring(project.folder, tmp_path / "ids.csv").summary()
    (problem,) = bring(project.folder, tmp_path / "table.tsv", label_columns=("act",)).problems
    assert problem.endswith("called act; its other columns are label.")
    assert not project.label_sets.all()


def test_text_alone_goes_in_and_out_under_a_name_that_tables_use(project, tmp_path):
    write_table(tmp_path / "in.csv", ["text", "kind"], [("\nhello ", "a"), ("bye", "b"), ("so", "")])
    bring(project.folder, tmp_path / "in.csv", label_columns=("kind",))
    project.label_sets.rename(project.label_sets.require("kind").task, "Speaker")
    give(project, tmp_path / "out.tsv", "tsv")
    edit(tmp_path / "out.tsv", "\tb\t", "\tc\t")
    assert bring(project.folder, tmp_path / "out.tsv").summary() == "Replaced 1 label."
    assert (labels(project, "Speaker"), project.items.speakers()) == (["a", "c", ""], [])


@pytest.mark.parametrize("kind", FILES)
def test_edited_labels_come_back_and_guesses_do_not(calls, tmp_path, kind):
    give(calls, path := tmp_path / FILES[kind], kind)
    assert "guessed" in path.read_text(encoding="utf-8")
    assert bring(calls.folder, path).summary() == "Nothing new was added."
    choose(calls, "Act", 4, "ours")
    edit(path, "greeting", "farewell")
    edit(path, "+polite", "theirs")
    for _ in range(2):
        assert not bring(calls.folder, path).problems
        assert labels(calls, "Act") == ["farewell", "ours", "", ""]
        assert [(c.ours.value, c.theirs.value.lstrip("'")) for c in calls.conflicts.all()] == [
            ("ours", "theirs")
        ]
    give(calls, again := tmp_path / f"again{path.suffix}", kind)
    bring(tmp_path / "other", again, media_by_file={again: tmp_path / "story.wav"})
    with Project(tmp_path / "other") as other:
        assert labels(other, "Act") == ["farewell", "ours", "", ""]
        assert not any(item.extra for item in other.items.all(Kind.UTTERANCE))


@pytest.mark.parametrize("kind", ["eaf", "textgrid"])
def test_a_corrected_guess_is_a_label_but_a_colleagues_guess_is_not(calls, tmp_path, kind):
    give(calls, path := tmp_path / FILES[kind], kind)
    shutil.copytree(calls.folder, tmp_path / "theirs")
    with Project(tmp_path / "theirs") as theirs:
        guess(theirs, "Act", 7, "their guess", 0.5)
        guess(theirs, "Act", 10, "another", 0.5)
        give(theirs, foreign := tmp_path / f"theirs{path.suffix}", kind)
    assert (
        "cannot be traced" in take(calls, foreign, media_by_file={foreign: tmp_path / "story.wav"}).summary()
    )
    edit(path, "guessed", "corrected")
    assert take(calls, path).labels == 1
    assert labels(calls, "Act") == ["greeting", "+polite", "corrected", ""]
    with pytest.raises(EarmarkError, match="machine's work"):
        take(calls, path, label_tiers=("Earmark machine labels [Act] (transcript)",))


@pytest.mark.parametrize("kind", FILES)
def test_what_stays_out_of_an_export(calls, tmp_path, kind):
    task, item = asked(calls, "Act", 7)
    calls.checks.add(task, [item])
    path = tmp_path / FILES[kind]
    for drafts, expected in ((None, {"greeting", "another"}), (False, {"greeting"})):
        give(calls, path, kind, drafts=drafts)
        assert {w for w in ("greeting", "guessed", "another") if w in path.read_text("utf-8")} == expected


def test_two_models_that_are_both_certain_are_not_taken_for_one(calls, tmp_path):
    for start in (7, 10):
        guess(calls, "Act", start, "guessed", 1 - start / 100)
    give(calls, path := tmp_path / "out.TextGrid", "textgrid")
    edit(path, "guessed", "a colleague's guess")
    assert "cannot be traced" in take(calls, path).summary()
    assert labels(calls, "Act")[2:] == ["", ""]


def test_labels_from_a_persons_tier(project, tmp_path):
    tiers = {"tx": [row[:3] for row in CALLS], "Topic": [(0.5, 6.5, "fish and how to"), (10, 12, "kin")]}
    take(project, grid(tmp_path / "story.TextGrid", tiers), label_tiers=("topic",))
    assert labels(project, "Topic") == ["fish and how to"] * 2 + ["", "kin"]
    choose(project, "Topic", 10, "marriage")
    give(project, path := tmp_path / "out.TextGrid", "textgrid")
    edit(path, "fish and how to", "nets")
    take(project, path)
    assert labels(project, "Topic") == ["nets", "nets", "", "marriage"]


def test_a_label_tier_for_each_of_two_speakers_who_overlap(project, tmp_path):
    both = {"A": [(1000, 3000, "wa", "ask")], "B": [(1100, 3000, "ma", "tell")]}
    take(project, interlinear(tmp_path / "story.eaf", both), label_tiers=("ft",))
    assert labels(project, "ft") == ["ask", "tell"]
    give(project, path := tmp_path / "out.eaf")
    assert tier(path, "Earmark labels [ft] (tx@B)") == [(1.1, 3, "tell")]


def test_a_label_follows_a_moved_utterance_and_both_halves_of_a_split_one(project, tmp_path):
    take(project, path := grid(tmp_path / "story.TextGrid", {"tx": [(1, 3, "wa"), (4, 8, "obia itso")]}))
    project.label_sets.add("Act", False)
    choose(project, "Act", 1, "ask")
    choose(project, "Act", 4, "tell")
    take(project, grid(path, {"tx": [(1.2, 3, "wa"), (4, 6, "obia"), (6, 8, "itso")]}))
    assert labels(project, "Act") == ["ask", "tell", "tell"]


def test_half_of_a_split_utterance_can_be_relabelled(calls, tmp_path):
    give(calls, path := tmp_path / "out.TextGrid", "textgrid")
    halves = {"transcript": ["wa", "ámi"], "Earmark labels [Act] (transcript)": ["greeting", "name"]}
    take(calls, grid(path, {name: [(1, 2.2, one), (2.2, 3, other)] for name, (one, other) in halves.items()}))
    assert (labels(calls, "Act")[:2], calls.conflicts.all()) == (["greeting", "name"], [])


@pytest.mark.parametrize("name", ["transcript", "[nasal] (new) <&>"])
def test_a_sets_name_confuses_no_tier(calls, tmp_path, name):
    calls.label_sets.rename(calls.label_sets.require("Act").task, name)
    give(calls, path := tmp_path / "out.eaf")
    assert take(calls, path).summary() == "Nothing new was added."


def test_short_spans_are_sounds_whose_case_matters(project, tmp_path):
    path = table(tmp_path, ["label"], PHONES)
    assert bring(project.folder, path).summary() == "Added 5 sounds and 5 labels."
    assert bring(project.folder, path).summary() == "Nothing new was added."
    assert project.label_sets.require("label").classes == ("w", "a", "N", "n")
    bring(project.folder, table(tmp_path, ["text", "label"], CALLS, "calls.tsv"))
    assert labels(project, "label (utterances)") == [row[3] for row in CALLS]


def test_the_first_releases_labels_are_exported_and_then_adopted(project, tmp_path):
    bring(project.folder, table(tmp_path, ["text", "old"], CALLS[:1]))
    (said,) = project.items.all(Kind.UTTERANCE)
    tape = said.recording
    old = [
        Item(span_id(Kind.SOUND, tape, None, a, b), tape, a, b, kind=Kind.SOUND, extra={"label": label})
        for a, b, label in PHONES
    ]
    project.items.add([*old, Item(said.id, extra={"label": "greeting"})])
    for kind, expected in (("sounds", [row[2] for row in PHONES]), ("tsv", ["greeting"])):
        give(project, tmp_path / "out.tsv", kind)
        assert [row.extra["label"] for row in read_table(tmp_path / "out.tsv")] == expected
    report = bring(project.folder, table(tmp_path, ["label"], PHONES, "sounds.tsv"))
    assert (report.sounds, report.labels) == (0, 5)
    assert not any(item.extra for item in project.items.all(Kind.SOUND))
    assert [i.id for i in project.items.asked(project.label_sets.require("label").task)] == [
        i.id for i in old
    ]


@pytest.mark.parametrize("kind", FILES)
def test_sounds_go_round_in_a_project_that_has_nothing_else(sounds, tmp_path, kind):
    finish(export(sounds.folder, path := tmp_path / FILES[kind], kind))
    assert bring(sounds.folder, path).labels == 0
    assert labels(sounds, "Nasality") == ["-nasal", "", "", "", ""]
    edit(path, "-nasal", "+nasal")
    edit(path, "another", "corrected")
    report = bring(sounds.folder, path)
    assert (report.sounds, report.problems) == (0, [])
    assert labels(sounds, "Nasality") == ["+nasal", "", "", "" if kind == "tsv" else "corrected", ""]
    sounds.recordings.restrict(sounds.recordings.all())
    with pytest.raises(EarmarkError, match=r"has no (sounds|recording) to export"):
        give(sounds, path, kind)


def test_a_segment_moved_in_praat_keeps_its_label_and_an_old_copy_moves_nothing(sounds, tmp_path):
    give(sounds, path := tmp_path / "out.TextGrid", "textgrid")
    old = shutil.copy(path, tmp_path / "old.TextGrid")
    path.write_text(path.read_text("utf-8").replace("= 1.0\n", "= 0.95\n"), "utf-8")
    for file in (path, old, path):
        take(sounds, file, media_by_file={file: tmp_path / "story.wav"})
        assert labels(sounds, "Nasality") == ["-nasal", "", "", "", ""]
        assert asked(sounds, "Nasality", 0.95)


def test_segments_from_a_tier(project, tmp_path):
    words = [(1.0, 1.2, "wa"), (1.2, 1.3, "N"), (4.0, 4.2, "an")]
    path = grid(tmp_path / "story.TextGrid", {"words": words, "phones": [*PHONES, (4.2, 5, "sil")]})
    assert [(one.name, one.count) for one in tiers_in(path)] == [("words", 3), ("phones", 6)]
    task = project.label_sets.add("Vowels", True).task
    for added in (1, 0):
        report = finish(segments_from_tier(project.folder, task, path, "Phones", "a / _ N"))
        assert (report.found, report.added) == (1, added)
    (segment,) = project.items.asked(task)
    assert (segment.start, segment.extra) == (4, {"word": "an", "letter": "a"})
    assert labels(project, "Vowels") == [""]
    report = finish(segments_from_tier(project.folder, task, path, "phones", as_labels=True))
    assert report.summary() == "Added 4 segments and 5 labels to Vowels. It had 1 of them already."
    assert len(project.checks.all(task)) == 1
    with pytest.raises(EarmarkError, match="it has words, phones"):
        finish(segments_from_tier(project.folder, task, path, "fones"))


def test_other_programs_read_the_tiers(calls, tmp_path, shared):
    task = calls.label_sets.add("Nasality", True).task
    finish(segments_from_table(calls.folder, task, table(tmp_path, ["label"], [*PHONES, (1, 1.3, "waN")])))
    give(calls, path := tmp_path / "out.eaf")
    etree.XMLSchema(file=str(shared / "formats" / "EAFv3.0.xsd")).assertValid(etree.parse(path))
    read = pympi.Eaf(str(path)).get_annotation_data_for_tier
    assert read("Earmark machine labels [Act] (transcript)")[0][:3] == (7000, 9000, "guessed")
    assert read("Earmark sound labels [Nasality] (2)") == [(1000, 1300, "waN")]
    give(calls, tmp_path / "out.TextGrid", "textgrid")
    count = praat(tmp_path, 'Read from file: "out.TextGrid"\nn = Get number of tiers\nwriteInfoLine: n')
    assert int(count) == len(read_document(path).tiers) == 6


def test_a_colleagues_sets_arrive_whole(calls, tmp_path):
    shutil.copytree(calls.folder, folder := tmp_path / "theirs")
    with Project(folder) as theirs:
        task = theirs.label_sets.add("Old name", True, ["unused"]).task
        theirs.label_sets.rename(task, "Nasality")
        finish(segments_from_table(folder, task, table(tmp_path, ["label"], PHONES), "label"))
        checks = theirs.checks.all(task)
        theirs.label_sets.rename(theirs.label_sets.add("x", False).task, "Mood")
        choose(theirs, "Mood", 1, "GLAD")
        choose(theirs, "Act", 7, "thanks")
        choose(theirs, "Act", 1, "theirs")
    calls.label_sets.add("mood", False, ["glad"])
    choose(calls, "Act", 1, "ours")
    for expected in (7, 0):
        assert bring(calls.folder, folder).labels == expected
        assert [one.name for one in calls.label_sets.all()] == ["Act", "mood", "Nasality"]
        assert labels(calls, "Act") == ["ours", "+polite", "thanks", ""]
        assert labels(calls, "mood") == ["glad", "", "", ""]
        assert labels(calls, "Nasality") == [row[2] for row in PHONES]
        assert calls.checks.all(task) == checks != []
    assert {"thanks", "theirs"} < set(calls.label_sets.require("Act").classes)
    assert "unused" in calls.label_sets.get(task).classes


def test_a_table_with_old_names_and_pandas_numbers_adds_no_class(project, tmp_path):
    rows = [(1, 3, "a", "ques"), (4, 6, "b", "1.0"), (7, 9, "c", "Ques"), (10, 12, "d", "1")]
    bring(project.folder, table(tmp_path, ["text", "label"], rows[:2]))
    project.label_sets.rename_class(project.label_sets.require("label").task, "ques", "question")
    bring(project.folder, table(tmp_path, ["text", "label"], rows))
    assert labels(project, "label") == ["question", "1"] * 2
    assert project.label_sets.require("label").classes == ("question", "1")


def test_a_class_that_either_copy_renamed_stays_one_class(calls, tmp_path):
    shutil.copytree(calls.folder, folder := tmp_path / "theirs")
    task = calls.label_sets.require("Act").task
    with Project(folder) as theirs:
        theirs.label_sets.rename_class(task, "+polite", "courteous")
        choose(theirs, "Act", 7, "greeting")
        choose(theirs, "Act", 10, "courteous")
    calls.label_sets.rename_class(task, "greeting", "hello")
    calls.label_sets.rename_class(task, "guessed", "unused")
    assert bring(calls.folder, folder).conflicts == 0
    assert labels(calls, "Act") == ["hello", "+polite"] * 2
    assert calls.label_sets.get(task).classes == ("hello", "+polite", "unused", "another")


def test_a_name_that_a_colleague_gave_again_is_a_new_class(calls, tmp_path):
    calls.label_sets.rename_class(task := calls.label_sets.require("Act").task, "greeting", "hello")
    shutil.copytree(calls.folder, folder := tmp_path / "theirs")
    with Project(folder) as theirs:
        theirs.label_sets.add_classes(task, ["greeting"], anew=True)
        choose(theirs, "Act", 7, "greeting")
    bring(calls.folder, folder)
    assert labels(calls, "Act") == ["hello", "+polite", "greeting", ""]
