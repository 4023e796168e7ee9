import random
import shutil
from contextlib import suppress

import pytest

from earmark.corpus.project import Project
from earmark.corpus.records import FLAG, FLAGGED, NOTE, TRANSCRIPT, How, Kind, ModelRecord
from earmark.formats.annotation_files import read_document
from earmark.lattice.network import ConfusionNetwork
from earmark.loop.curve import curve_of
from earmark.loop.desk import Desk
from earmark.loop.editing import recutting
from earmark.loop.editing.history import history_of
from earmark.loop.editing.journal import Journal
from earmark.loop.editing.recutting import RefusedEditError
from earmark.loop.learner import lesson_of
from earmark.loop.tasks import task_of
from tests.annotation_files import draft, edit, give, held, interlinear, item_at, silence, take, tier
from tests.factories import answer, bring

ROWS = [
    (1000, 3000, "wa obia", "he came"),
    (4000, 6000, "ka te", "yes"),
    (7000, 9000, "", ""),
    (10000, 12000, "mu", ""),
]


class Editor:
    """Edits by the time at which an utterance starts."""

    def __init__(self, project):
        self.project, self.journal = project, Journal(project)

    def do(self, change, start, *more):
        item = item_at(self.project, start)
        others = [recutting.neighbour(self.project, item, True)] if change is recutting.merge else []
        with self.journal.step(change.__name__, [one.id for one in (item, *others)]) as made:
            made += [one.id for one in change(self.project, item, *others, *more)]

    def say(self, start, text, task=TRANSCRIPT):
        item = item_at(self.project, start).id
        with self.journal.step(task, [item]):
            Desk(self.project, "me", task).submit(item, text)

    def card(self, start):
        return Desk(self.project, "me").open(item_at(self.project, start).id)


@pytest.fixture
def editor(project, tmp_path):
    silence(tmp_path / "story.wav", 20)
    take(project, interlinear(tmp_path / "story.eaf", {"A": ROWS}))
    project.checks.fix(TRANSCRIPT)
    return Editor(project)


@pytest.fixture
def colleague(editor, tmp_path):
    with Project(shutil.copytree(editor.project.folder, tmp_path / "colleague")) as copy:
        yield Editor(copy)


def state(project):
    speakers = [item.speaker for item in project.items.all(Kind.UTTERANCE)]
    return held(project), held(project, NOTE), held(project, "translation"), sorted(speakers)


@pytest.mark.parametrize("seed", range(4))
def test_any_run_of_edits_is_undone_and_redone(editor, seed):
    project, rng = editor.project, random.Random(seed)
    project.database.rows("PRAGMA synchronous = OFF")
    states = [state(project)]
    for turn in range(25):
        start, end, _ = rng.choice(held(project))
        change, *more = rng.choice(
            [
                (recutting.split, (start + end) / 2, rng.randrange(5)),
                (recutting.merge,),
                (recutting.move, start + rng.uniform(-0.2, 0.2), end),
                (recutting.set_speaker, rng.choice(["A", ""])),
                (recutting.add, 13 + turn / 4, 13.2 + turn / 4),
                (None, f"text {turn}", rng.choice([TRANSCRIPT, NOTE])),
            ]
        )
        with suppress(RefusedEditError):
            editor.do(change, start, *more) if change else editor.say(start, *more)
        states[len(editor.journal.done) :] = [state(project)]
    assert len(states) > 12
    for expected in reversed(states[:-1]):
        editor.journal.undo("me")
        assert state(project) == expected
    for expected in states[1:]:
        editor.journal.redo("me")
        assert state(project) == expected


def test_text_for_part_of_the_speech_is_kept_but_not_learned(editor):
    editor.do(recutting.merge, 4)
    editor.do(recutting.split, 1, 2, len("wa obia"))
    assert [editor.card(start).text for start in (1, 2, 4)] == ["wa obia", "", "ka te"]
    assert [text for _, text in lesson_of(editor.project, TRANSCRIPT).labelled] == ["mu"]
    assert {entry.item.start for entry in Desk(editor.project, "me").batch()} == {1, 2, 4}


def test_a_merged_text_with_an_accepted_draft_in_it_is_not_called_typed(editor):
    answer(editor.project, item_at(editor.project, 1).id, "wa", How.ACCEPTED)
    editor.say(4, "ka")
    editor.do(recutting.merge, 1)
    assert (editor.card(1).answer.value, editor.card(1).answer.how) == ("wa ka", How.CORRECTED)


def test_an_undo_spares_what_came_since(editor, tmp_path):
    project = editor.project
    editor.say(10, "first step")
    editor.do(recutting.split, 1, 2, 2)
    give(project, tmp_path / "out.tsv", "tsv")
    edit(tmp_path / "out.tsv", "obia", "obya")
    bring(project.folder, tmp_path / "out.tsv")
    assert held(project)[1] == (2, 3, "obya")
    before = state(project)
    with pytest.raises(RefusedEditError, match="newer work"):
        editor.journal.undo("me")
    assert state(project) == before
    editor.journal.undo("me")
    assert held(project)[-1] == (10, 12, "mu")


def test_text_typed_after_a_split_survives_its_undo(editor):
    editor.do(recutting.split, 7, 8, 0)
    for start, text in (7, "one"), (8, "two"):
        Desk(editor.project, "me").keep(item_at(editor.project, start).id, text)
    editor.journal.undo("me")
    assert editor.card(7).text == "one two"


def test_drafts_follow_the_boundaries(editor):
    def words(start):
        return [
            (w.word, w.start)
            for w in ConfusionNetwork.from_json(editor.card(start).prediction.detail).words()
        ]

    draft(editor.project, 7, "a b c")
    editor.do(recutting.move, 7, 6.75, 9)
    assert words(6.75) == [("a", 0.25), ("b", 0.75), ("c", 1.25)]
    editor.do(recutting.split, 6.75, 7.5, 0)
    assert (words(6.75), words(7.5)) == ([("a", 0.25)], [("b", 0), ("c", 0.5)])
    editor.do(recutting.merge, 6.75)
    assert editor.card(6.75).prediction.value == "a b c"
    editor.do(recutting.merge, 6.75)
    assert editor.card(6.75).prediction is None


@pytest.mark.parametrize(
    ("change", "learned", "scored"),
    [
        ((recutting.split, 4, 5, 2), [1, 10], 2),
        ((recutting.move, 4, 3.2, 6), [1, 10], 1),
        ((recutting.set_speaker, 4, "B"), [1, 10], 1),
        ((recutting.merge, 1), [10], 0),
        ((recutting.move, 4, 2.4, 6), [1, 10], 0),
        ((recutting.move, 1, 1, 4.6), [10], 1),
    ],
)
def test_check_speech_and_training_speech_stay_apart(editor, change, learned, scored):
    project = editor.project

    def outcome(number):
        """What a new model learns from, and how many checks it is scored on."""
        lesson = lesson_of(project, TRANSCRIPT)
        project.models.add(ModelRecord(f"m{number}", TRANSCRIPT, number, "", 1, 1, 1, 1, "", {}), {})
        for model in project.models.all(TRANSCRIPT):
            project.models.add_check_drafts(model.id, dict.fromkeys(project.checks.all(TRANSCRIPT), "ka"))
        return sorted(item.start for item, _ in lesson.labelled), curve_of(project, task_of(project)).checks

    project.checks.add(TRANSCRIPT, [item_at(project, 4).id])
    assert outcome(1) == ([1, 10], 1)
    editor.do(*change)
    assert outcome(2) == (learned, scored)
    editor.journal.undo("me")
    assert outcome(3) == ([1, 10], 1)


def test_history_reaches_through_recuts(editor):
    editor.do(recutting.move, 1, 0.5, 3)
    editor.say(0.5, "wa obya")
    editor.do(recutting.split, 0.5, 2, 2)
    versions = history_of(editor.project, item_at(editor.project, 2))
    texts = [(one.answer.value, one.item.start) for one in versions if one.answer.task == TRANSCRIPT]
    assert texts == [("obya", 2), ("wa obya", 0.5), ("wa obia", 1)]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ((recutting.split, 1, 2, 2), [(1, 2, "wa"), (2, 3, "obia"), (4, 6, "ka te")]),
        ((recutting.merge, 1), [(1, 6, "wa obia ka te")]),
        ((recutting.move, 4, 3.5, 6), [(1, 3, "wa obia"), (3.5, 6, "ka te")]),
        ((recutting.set_speaker, 4, "B"), [(1, 3, "wa obia")]),
    ],
)
def test_an_eaf_follows_a_recut_and_its_undo_without_duplicates(editor, tmp_path, change, expected):
    project, out = editor.project, tmp_path / "out.eaf"

    def everywhere():
        names = [name for name in read_document(out).named if name.startswith("tx")]
        return sorted(row for name in names for row in tier(out, name))

    editor.do(*change)
    now = held(project)
    give(project, out)
    assert tier(out, "tx@A") == [*expected, (10, 12, "mu")]
    assert everywhere() == [row for row in now if row[2]]
    for path in (tmp_path / "story.eaf", out):
        take(project, path)
        assert held(project) == now
    editor.journal.undo("me")
    give(project, out)
    assert everywhere() == [(1, 3, "wa obia"), (4, 6, "ka te"), (10, 12, "mu")]


def test_notes_flags_and_speakers_travel_in_a_table(editor, tmp_path):
    editor.say(1, "=a loan, “maybe”", NOTE)
    editor.say(4, FLAGGED, FLAG)
    editor.do(recutting.set_speaker, 4, "B")
    give(editor.project, tmp_path / "all.tsv", "tsv")
    assert bring(editor.project.folder, tmp_path / "all.tsv").summary() == "Nothing new was added."
    bring(tmp_path / "other", tmp_path / "all.tsv")
    with Project(tmp_path / "other") as other:
        assert (state(other), held(other, FLAG)) == (state(editor.project), held(editor.project, FLAG))


@pytest.mark.parametrize("ours_first", [True, False])
def test_work_follows_an_utterance_that_the_other_copy_moved(editor, colleague, ours_first):
    editor.do(recutting.set_speaker, 1, "B")
    editor.do(recutting.move, 1, 0.5, 3)
    editor.say(0.5, FLAGGED, FLAG)
    colleague.say(1, "wa obya")
    colleague.say(1, "a loan", NOTE)
    one, other = (editor.project, colleague.project)[:: 1 if ours_first else -1]
    for into, source in (one, other), (other, one), (one, other):
        bring(into.folder, source.folder)
        assert [held(into, task)[0][2] for task in (TRANSCRIPT, NOTE, FLAG)] == ["wa obya", "a loan", FLAGGED]
        assert (len(held(into)), item_at(into, 0.5).speaker, into.conflicts.all()) == (4, "B", [])


def test_a_colleagues_text_for_what_was_split_here_stays_in_sight(editor, colleague):
    editor.do(recutting.split, 7, 8, 0)
    colleague.say(7, "theirs")
    assert "both are kept" in bring(editor.project.folder, colleague.project.folder).summary()
    assert (7, 9, "theirs") in held(editor.project)


def test_an_undo_holds_in_both_copies(editor, colleague):
    ours, theirs, before = editor.project, colleague.project, held(editor.project)
    editor.do(recutting.split, 1, 2, 2)
    bring(theirs.folder, ours.folder)
    assert held(theirs) == held(ours) != before
    editor.journal.undo("me")
    bring(ours.folder, theirs.folder)
    bring(theirs.folder, ours.folder)
    assert held(ours) == held(theirs) == before


@pytest.mark.parametrize("ours_first", [True, False])
def test_a_recut_that_was_undone_gives_way_to_a_colleagues(editor, colleague, ours_first):
    editor.do(recutting.merge, 1)
    editor.journal.undo("me")
    colleague.do(recutting.split, 1, 2, 2)
    expected = held(colleague.project)
    one, other = (editor.project, colleague.project)[:: 1 if ours_first else -1]
    for into, source in (one, other), (other, one), (one, other):
        bring(into.folder, source.folder)
        assert held(into) == expected


def test_labels_follow_splits_and_merges_and_a_clash_is_asked_again(editor):
    project = editor.project
    task = project.label_sets.add("Topic", False, ["fish", "farm"]).task
    project.checks.add(task, [item_at(project, 1).id])
    project.checks.fix(task)
    editor.say(1, "fish", task)
    editor.say(4, "farm", task)
    editor.do(recutting.split, 1, 2, 2)
    assert [text for *_, text in held(project, task)] == ["fish", "fish", "farm", "", ""]
    assert [text for _, text in lesson_of(project, task).labelled] == ["farm"]
    editor.do(recutting.merge, 1)
    assert [text for *_, text in held(project, task)] == ["fish", "farm", "", ""]
    editor.do(recutting.merge, 1)
    assert [text for *_, text in held(project, task)] == ["", "", ""]
    assert Desk(project, "me", task).next_item() == item_at(project, 1).id
    editor.journal.undo("me")
    assert [text for *_, text in held(project, task)] == ["fish", "farm", "", ""]


def test_a_label_that_is_taken_back_comes_up_again(editor):
    task = editor.project.label_sets.add("Topic", False, ["fish"]).task
    editor.say(4, "fish", task)
    editor.journal.undo("me")
    assert Desk(editor.project, "me", task).next_item() == item_at(editor.project, 4).id
