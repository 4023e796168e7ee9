import shutil

import pytest

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, How, Item, Kind
from tests.factories import add_items, answer, bring, transcripts


@pytest.fixture
def theirs(project, tmp_path):
    add_items(project, 4)
    for item in ("item0", "item1", "item2"):
        answer(project, item, f"old {item}")
    with Project(shutil.copytree(project.folder, tmp_path / "colleague")) as copy:
        yield copy


def test_changes_merge_and_clashes_are_kept_for_the_user(project, theirs):
    answer(project, "item0", "only ours")
    answer(theirs, "item1", "only theirs")
    answer(project, "item2", "ours")
    answer(theirs, "item2", "theirs")
    answer(theirs, "item3", "new")
    theirs.recordings.restrict(["tape"])
    before = (theirs.folder / "project.sqlite").read_bytes()
    report = bring(project.folder, theirs.folder)
    assert (report.utterances, report.transcripts, report.conflicts) == (0, 2, 1)
    assert transcripts(project.folder) == ["new", "only ours", "only theirs", "ours"]
    assert [(c.ours.value, c.theirs.value) for c in project.conflicts.all()] == [("ours", "theirs")]
    assert project.recordings.restricted() == {"tape"}
    assert (theirs.folder / "project.sqlite").read_bytes() == before
    assert bring(project.folder, theirs.folder).summary() == "Nothing new was added."


def test_two_copies_converge(project, theirs):
    answer(project, "item0", "ours")
    answer(theirs, "item0", "theirs")
    bring(project.folder, theirs.folder)
    project.conflicts.settle(project.conflicts.all()[0], take_theirs=True)
    bring(theirs.folder, project.folder)
    bring(project.folder, theirs.folder)
    assert transcripts(project.folder) == transcripts(theirs.folder) == ["old item1", "old item2", "theirs"]
    assert project.conflicts.all() == theirs.conflicts.all() == []


def test_their_skip_never_hides_our_new_transcript(project, theirs):
    answer(project, "item3", "ours")
    answer(theirs, "item3", "noise", How.SKIPPED)
    bring(project.folder, theirs.folder)
    assert project.answers.get("item3", TRANSCRIPT).value == "ours"


def test_a_recut_replaces_only_what_has_no_new_work_here(project, theirs):
    theirs.items.retire(["item0", "item1"])
    theirs.items.add([Item("joined", "tape", 0, 5, parents=("item0", "item1"))])
    answer(project, "item1", "edited here")
    bring(project.folder, theirs.folder)
    assert {item.id for item in project.items.all(Kind.UTTERANCE)} == {"joined", "item1", "item2", "item3"}


def test_a_recut_spares_half_typed_text(project, theirs):
    theirs.items.retire(["item3"])
    theirs.items.add([Item("moved", "tape", 9, 12, parents=("item3",))])
    project.answers.keep_unfinished("item3", TRANSCRIPT, "half", "")
    assert "both are kept" in bring(project.folder, theirs.folder).summary()
    assert project.items.some(["item3", "moved"]).keys() == {"item3", "moved"}
