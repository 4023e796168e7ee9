import pytest

from earmark.corpus.answers import new_answer
from earmark.corpus.checks import quota
from earmark.corpus.label_sets import MOST_CLASSES
from earmark.corpus.records import TRANSCRIPT, How, Item, Kind, ModelRecord
from earmark.errors import EarmarkError
from earmark.loop.learner import lesson_of
from tests.factories import add_items


def label(project, task, item, value):
    project.answers.add([new_answer(item, task, value, How.TYPED, "me")])


def test_each_task_asks_about_its_own_items(project):
    spoken = add_items(project, 10)
    sounds = [Item(f"s{n}", "tape", n, n + 0.1, kind=Kind.SOUND) for n in range(4)]
    project.items.add([text := Item("text", kind=Kind.TEXT), *sounds])
    topic, nasal = project.label_sets.add("Topic", False), project.label_sets.add("Nasal", True)
    tone = project.label_sets.add("Tone", True)
    project.label_sets.include(nasal.task, ["s0", "s1"])
    assert project.label_sets.include(tone.task, ["s1", "s3", "s3"]) == 2
    assert project.items.asked(TRANSCRIPT) == spoken
    assert project.items.asked(topic.task) == [*spoken, text]
    assert project.items.asked(nasal.task) == sounds[:2]
    assert project.items.asked(tone.task) == sounds[1::2]


def test_a_new_set_reserves_checks_that_no_lesson_holds(project):
    items = add_items(project, 200)
    task = project.label_sets.add("Topic", False).task
    checks = set(project.checks.all(task))
    assert len(checks) == quota(200)
    for item in items[:100]:
        label(project, task, item.id, "ab"[int(item.start) % 2])
    lesson = lesson_of(project, task)
    taught = {item.id for item, _ in lesson.labelled} | {item.id for item in lesson.unlabelled}
    assert taught == {item.id for item in items} - set(project.checks.all(task))


@pytest.mark.parametrize(("of_sounds", "classes"), [(False, ("a", "\xe9 b")), (True, ("a", "A", "\xe9 b"))])
def test_spellings_of_one_class_are_one_class(project, of_sounds, classes):
    made = project.label_sets.add("Set", of_sounds, ["a", " a ", "A", "", "e\u0301  b", "\xe9 b"])
    assert made.classes == classes == project.label_sets.named(" set").classes


def test_merging_classes_keeps_authors_history_and_the_curve(project):
    add_items(project, 3)
    task = project.label_sets.add("Topic", False, ["fish", "fishing", "farm"]).task
    for item, value in [("item0", "fish"), ("item1", "fishing"), ("item2", "farm")]:
        label(project, task, item, value)
    project.models.add(ModelRecord("m", task, 1, "", 0, 0, 0, 0, "", {}), {"item0": "fish"})
    with pytest.raises(EarmarkError, match="fish is in use"):
        project.label_sets.drop_class(task, "fish")
    project.label_sets.rename_class(task, "fish", "Fishing")
    assert project.label_sets.get(task).classes == ("fishing", "farm")
    history = [(one.value, one.author) for one in project.answers.history("item0", task)]
    assert history == [("fish", "me"), ("fishing", "me")]
    assert project.models.check_drafts(task) == {"m": {"item0": "fishing"}}


@pytest.mark.parametrize("of_sounds", [False, True])
def test_a_whole_number_is_one_class_however_pandas_wrote_it(project, of_sounds):
    made = project.label_sets.add("Tone", of_sounds, ["1.0", "1", "-2", "-2.0", "10", "1.5", "01", "v1.0"])
    assert made.classes == ("1", "-2", "10", "1.5", "01", "v1.0")
    assert (made.class_named("10.0"), made.spelled("7.0")) == ("10", "7")


def test_an_old_name_means_its_heir_until_it_is_given_again(project):
    sets = project.label_sets
    task = sets.add("Set", False, "abcd").task
    sets.rename_class(task, "a", "x")
    sets.rename_class(task, "x", "c")
    sets.drop_class(task, "b")
    now = sets.add_classes(task, ["A", "x"])
    assert now.places == ("", "", "c", "d")
    assert [now.class_named(name) for name in "Axb"] == ["c", "c", None]
    now = sets.add_classes(task, ["a"], anew=True)
    assert (now.places, now.class_named("a"), now.now_called("a", 0)) == (("a", "", "c", "d"), "a", "c")
    sets.rename_class(task, "d", "x")
    assert sets.get(task).classes == ("a", "c", "x")


def test_a_conflict_outlives_a_rename_but_not_a_merge_of_its_sides(project):
    add_items(project, 1)
    task = project.label_sets.add("Set", False, "ab").task
    label(project, task, "item0", "a")
    theirs = new_answer("item0", task, "b", How.IMPORTED, "file")
    project.conflicts.add(project.answers.get("item0", task), theirs, "file")
    for old, new, sides in [("a", "x", [("x", "b")]), ("b", "y", [("x", "y")]), ("x", "y", [])]:
        project.label_sets.rename_class(task, old, new)
        assert [(one.ours.value, one.theirs.value) for one in project.conflicts.all()] == sides


def test_a_removed_set_comes_back_and_a_renamed_one_frees_its_name(project):
    sets = project.label_sets
    first = sets.add("Topic", False, ["fish"])
    sets.remove(first.task)
    assert sets.all() == []
    assert sets.add("topic", False) == first
    sets.rename(first.task, "Genre")
    assert sets.add("Topic", False).task != first.task
    with pytest.raises(EarmarkError, match="already a label set called Topic"):
        sets.rename(first.task, "TOPIC")
    with pytest.raises(EarmarkError, match="for utterances"):
        sets.add("Topic", True)


def test_too_many_classes_are_refused_whole(project):
    with pytest.raises(EarmarkError, match="over 1,000 classes"):
        project.label_sets.add("Ids", False, map(str, range(MOST_CLASSES + 1)))
    assert project.label_sets.all() == []
