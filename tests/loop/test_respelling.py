from dataclasses import replace
from unicodedata import normalize

import pytest

from earmark.corpus.answers import new_answer
from earmark.corpus.orthography import Orthography
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, How, ModelRecord
from earmark.errors import EarmarkError
from earmark.loop.alphabet import Letter, read_usage
from earmark.loop.curve import curve_of
from earmark.loop.predictions import Predictions
from earmark.loop.respelling import change_orthography, preview, respell, undo_respelling, undoable
from earmark.loop.spelling_rule import Match, Rule
from earmark.loop.tasks import task_of
from earmark.selection.pool import Prediction
from tests.factories import add_items, answer

PLAIN = Orthography()
LETTERS, EXACT, WORDS = Match


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "project", create=True) as project:
        add_items(project, 4)
        yield project


def texts(project):
    return {item: one.value for item, one in project.answers.current(TRANSCRIPT).items()}


def add_model(project, number, draft):
    project.checks.add(TRANSCRIPT, ["item0"])
    record = ModelRecord(f"m{number}", TRANSCRIPT, number, "", number, number, number, 0, "", {})
    project.models.add(record, {"item0": draft})


def errors(project):
    return [round(point.error, 1) for point in curve_of(project, task_of(project)).points]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("old", "new", "match", "settings", "text", "expected"),
    [
        ("e", "ɛ", LETTERS, {}, "béle", "bɛ\u0301lɛ"),
        ("e", "ɛ", EXACT, {}, "béle", "bélɛ"),
        ("é", "ee", EXACT, {}, "béle", "beele"),
        ("\u0301", "\u0304", LETTERS, {"multigraphs": ("ée",)}, "báée", "bāēe"),
        ("a", "aa", LETTERS, {}, "á [laughs] aa [unclear]", "aá [laughs] aaaa [unclear]"),
        ("aa", "ā", LETTERS, {}, "aaa", "āa"),
        ("g", "ɣ", LETTERS, {"multigraphs": ("ng",)}, "ganga", "ɣanga"),
        ("ng", "ŋ", LETTERS, {"multigraphs": ("ng", "ngb")}, "nga ngba Nga", "ŋa ngba Nga"),
        ("ng", "ŋ", LETTERS, {"fold_case": True}, "Nga nga", "Ŋa ŋa"),
        ("wa", "wá", WORDS, {}, "“wa, wa' !wa owa wà wa", "“wá, wa' !wa owa wà wá"),
        ("eh", "", WORDS, {}, "eh a eh b", "a b"),
        (".", r"\1", EXACT, {}, "a.b", r"a\1b"),
        ("가", "나", LETTERS, {}, "가각", "나각"),
    ],
)
def test_a_rule_respells_the_same_however_the_text_is_composed(
    old, new, match, settings, text, expected, form
):
    assert Rule(old, new, match, Orthography(**settings)).apply(normalize(form, text)) == expected


def test_respelled_answers_keep_their_origin_and_one_undo_spares_later_edits(project):
    untouched = "a\u0301  [ng]"
    answer(project, "item0", "nga\u0301", How.IMPORTED)
    answer(project, "item1", "anga", How.ACCEPTED)
    answer(project, "item2", untouched)
    answer(project, "item3", "wrong language", How.SKIPPED)
    before, rule = project.answers.get("item0", TRANSCRIPT), Rule("ng", "ŋ", LETTERS, PLAIN)
    with Predictions(project, TRANSCRIPT) as predictions:
        predictions.put("m", {"item3": Prediction("nga", [1.0])})
    assert preview(project.folder, rule) == [("nga\u0301", "ŋá"), ("anga", "aŋa")]
    assert texts(project)["item1"] == "anga"

    assert respell(project.folder, rule).changed == 2
    after = project.answers.get("item0", TRANSCRIPT)
    assert after == replace(before, id=after.id, value="ŋá")
    with Predictions(project, TRANSCRIPT) as predictions:
        assert not predictions.all()
    answer(project, "item1", "aŋa ko")
    done = undo_respelling(project.folder)
    assert (done.changed, done.left, undoable(project)) == (1, 1, None)
    assert texts(project) == {
        "item0": before.value,
        "item1": "aŋa ko",
        "item2": untouched,
        "item3": "wrong language",
    }


def test_undo_follows_a_transcript_whose_boundary_was_moved(project):
    answer(project, "item0", "nga")
    respell(project.folder, Rule("ng", "ŋ", LETTERS, PLAIN))
    project.items.add([replace(project.items.get("item0"), id="moved", end=2.5, parents=("item0",))])
    project.answers.carry("item0", "moved")
    undo_respelling(project.folder)
    assert texts(project)["moved"] == "nga"


def test_a_respelling_that_would_empty_a_transcript_changes_nothing(project):
    answer(project, "item0", "eh wa")
    answer(project, "item1", "eh")
    with pytest.raises(EarmarkError, match="nothing of the transcript “eh”"):
        respell(project.folder, Rule("eh", "", WORDS, PLAIN))
    assert list(texts(project).values()) == ["eh wa", "eh"]


def test_an_open_conflict_stays_open(project):
    answer(project, "item0", "nga")
    theirs = new_answer("item0", TRANSCRIPT, "ko", How.TYPED, "colleague")
    project.conflicts.add(project.answers.get("item0", TRANSCRIPT), theirs, "their copy")
    respell(project.folder, Rule("ng", "ŋ", LETTERS, PLAIN))
    assert [(c.ours.value, c.theirs.value) for c in project.conflicts.all()] == [("ŋa", "ko")]
    undo_respelling(project.folder)
    assert [(c.ours.value, c.theirs.value) for c in project.conflicts.all()] == [("nga", "ko")]


def test_the_curve_stays_comparable_through_a_respelling_and_its_undo(project):
    answer(project, "item0", "soko wakum")
    add_model(project, 1, "soko wakun")
    respell(project.folder, Rule("o", "u", LETTERS, PLAIN))
    add_model(project, 2, "suku wakum")
    assert errors(project) == [10, 0]
    assert curve_of(project, task_of(project)).marks == ((0, "Respelled o → u"),)
    undo_respelling(project.folder)
    add_model(project, 3, "suku wakum")
    assert errors(project) == [10, 0, 20]


@pytest.mark.parametrize(
    ("settings", "text", "draft"),
    [
        ({"ignored": "\u0301"}, "wá obíá", "wa obia"),
        ({"fold_case": True}, "Wa Obia", "wa obia"),
        ({"merged": (("ε", "ɛ"),)}, "wέ obia", "wɛ\u0301 obia"),
        ({"punctuation": "'"}, "wa' obia", "wa obia"),
        ({"gap_marks": ("xx",)}, "wa xx", "wa obia"),
    ],
)
def test_no_change_of_orthography_makes_an_earlier_point_worse(project, settings, text, draft):
    answer(project, "item0", text)
    add_model(project, 1, text)
    change_orthography(project, Orthography(**settings))
    add_model(project, 2, draft)
    assert errors(project) == [0, 0]
    change_orthography(project, PLAIN)
    add_model(project, 3, draft)
    first, second, third = errors(project)
    assert first == second == 0 < third


def test_the_alphabet_is_counted_and_only_look_alikes_that_occur_are_suggested(project):
    answer(project, "item0", "ngɛ ngɛ bέ [laughs]")
    answer(project, "item1", "aʼ aʼ a'.")
    usage, letters = read_usage(project.folder, Orthography(multigraphs=("ng",)))
    assert [letter.text for letter in letters] == ["'", "a", "b", "ng", "ɛ", "ʼ", "έ"]
    assert Letter("ng", 2, "ngɛ") in letters
    assert usage.look_alikes() == [("ε", "ɛ"), ("'", "ʼ")]
    assert not usage.right_to_left
