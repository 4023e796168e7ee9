import shutil

import pytest

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, How
from tests.annotation_files import (
    draft,
    edit,
    give,
    grid,
    held,
    interlinear,
    item_at,
    praat,
    silence,
    take,
    tier,
)
from tests.factories import answer

ROWS = [(1, 3, "wa ámi"), (4, 6, "obia itso")]


@pytest.fixture
def story(project, tmp_path):
    silence(tmp_path / "story.wav", 20)
    take(project, interlinear(tmp_path / "story.eaf"))
    return project


def save(project, tmp_path, rows, name="story.eaf"):
    """The file as it is after another sitting in ELAN."""
    rows = [(round(start * 1000), round(end * 1000), text, "") for start, end, text in rows]
    return take(project, interlinear(tmp_path / name, {"A": rows}))


def open_conflicts(project):
    return [(one.ours.value, one.theirs.value) for one in project.conflicts.all()]


@pytest.mark.parametrize("kind", ["eaf", "textgrid", "srt"])
def test_edits_merge_and_the_user_chooses_where_both_changed(story, tmp_path, kind):
    give(story, path := tmp_path / f"out.{kind}", kind)
    answer(story, item_at(story, 4).id, "ours")
    answer(story, item_at(story, 7).id, "only here")
    edit(path, "wa ámi", "only there")
    edit(path, "obia itso", "theirs")
    expected = [(1, 3, "only there"), (4, 6, "ours"), (7, 9, "only here")]
    for again in (path, path, tmp_path / "story.eaf"):
        take(story, again)
        assert (held(story), open_conflicts(story)) == (expected, [("ours", "theirs")])


def test_an_edit_of_an_older_export_is_not_taken_for_one_of_the_newer(story, tmp_path):
    give(story, path := tmp_path / "out.eaf")
    mailed = shutil.copy(path, tmp_path / "mailed.eaf")
    answer(story, item_at(story, 1).id, "ours")
    give(story, path)
    edit(mailed, "wa ámi", "theirs")
    take(story, mailed.replace(path))
    assert open_conflicts(story) == [("ours", "theirs")]


@pytest.mark.parametrize(
    "rows",
    [
        [(0.5, 3.2, "wa ámi"), ROWS[1], (7, 9, "")],
        [(1, 2, "wa"), (2, 3, "ámi"), ROWS[1], (7, 8, ""), (8, 9, "new")],
        [(1, 6, "wa ámi obia itso"), (7, 9, "")],
        [(3, 5, "wa ámi"), (6, 8, "obia itso"), (8, 10, "")],
    ],
)
def test_boundaries_changed_in_elan_recut_the_items(story, tmp_path, rows):
    original = shutil.copy(tmp_path / "story.eaf", tmp_path / "backup.eaf")
    first = item_at(story, 1).id
    story.checks.add(TRANSCRIPT, [first])
    story.checks.fix(TRANSCRIPT)
    save(story, tmp_path, rows)
    heir = item_at(story, rows[0][0])
    story.checks.reserve(TRANSCRIPT)
    assert first in heir.parents
    assert story.checks.holds(TRANSCRIPT, heir.id)
    for again in (original, tmp_path / "story.eaf"):
        take(story, again)
        assert (held(story), open_conflicts(story)) == (rows, [])
    give(story, tmp_path / "out.eaf")
    assert tier(tmp_path / "out.eaf", "tx@A") == [row for row in rows if row[2]]


def test_an_edit_that_is_taken_back_is_offered(story, tmp_path):
    save(story, tmp_path, ROWS)
    save(story, tmp_path, [(1, 3, "slip"), ROWS[1]])
    save(story, tmp_path, [ROWS[0], (4, 6, "obia")])
    assert (held(story)[1], open_conflicts(story)) == ((4, 6, "obia"), [("slip", "wa ámi")])


@pytest.mark.parametrize(
    ("rows", "expected", "conflicts"),
    [
        ([(7, 9.5, "")], [(7, 9.5, "ours")], []),
        ([(7, 9.5, "theirs")], [(7, 9.5, "ours")], [("ours", "theirs")]),
        ([(7, 8, ""), (8, 9, "")], [(7, 9, "ours")], []),
        ([(7, 8, ""), (8, 9, "theirs")], [(7, 8, ""), (8, 9, "ours")], [("ours", "theirs")]),
    ],
)
def test_work_done_here_survives_a_recut(story, tmp_path, rows, expected, conflicts):
    answer(story, item_at(story, 7).id, "ours")
    for _ in range(2):
        save(story, tmp_path, ROWS + rows)
        assert (held(story)[2:], open_conflicts(story)) == (expected, conflicts)
    give(story, tmp_path / "out.eaf")
    assert tier(tmp_path / "out.eaf", "tx@A")[2:] == [row for row in expected if row[2]]


def test_half_typed_text_and_an_open_conflict_follow_a_moved_boundary(story, tmp_path):
    answer(story, item_at(story, 1).id, "ours")
    story.answers.keep_unfinished(item_at(story, 4).id, TRANSCRIPT, "half", "")
    save(story, tmp_path, [(1, 3, "theirs"), ROWS[1]])
    save(story, tmp_path, [(1, 3.5, "theirs"), (4, 6.5, "obia itso")])
    assert open_conflicts(story) == [("ours", "theirs")]
    assert story.answers.unfinished(item_at(story, 4).id, TRANSCRIPT) == ("half", "")


def test_an_edit_at_old_boundaries_reaches_the_recut_item(story, tmp_path):
    save(story, tmp_path, [(1, 3.5, "wa ámi"), ROWS[1]], "mine.eaf")
    save(story, tmp_path, [(1, 3, "wa ámi tu"), ROWS[1], (7, 9, "")])
    assert held(story)[:2] == [(1, 3.5, "wa ámi tu"), ROWS[1]]


def test_an_unrelated_file_replaces_nothing(story, tmp_path):
    take(story, grid(tmp_path / "story.TextGrid", {"tx": [(0.8, 3.1, "he came")]}))
    assert set(ROWS) < set(held(story))


@pytest.mark.parametrize("kind", ["eaf", "textgrid", "vtt"])
def test_only_an_edited_draft_becomes_a_transcript(story, tmp_path, kind):
    save(story, tmp_path, [*ROWS, (7, 9, ""), (10, 12.345, "")])
    draft(story, 7, "mana kesi")
    draft(story, 10, "lolo pira")
    give(story, path := tmp_path / f"out.{kind}", kind, drafts=True)
    draft(story, 10, "a newer draft")
    edit(path, "mana kesi", "mana kési")
    path.write_bytes(path.read_bytes().replace(b"12345", b"12700").replace(b"12.345", b"12.700"))
    take(story, path)
    assert held(story)[2:] == [(7, 9, "mana kési"), (10, 12.7, "")]
    assert story.answers.get(item_at(story, 7).id, TRANSCRIPT).how == How.CORRECTED
    give(story, path, kind)
    assert "lolo" not in path.read_text(encoding="utf-8")


@pytest.mark.parametrize("kind", ["eaf", "textgrid"])
def test_a_colleagues_drafts_stay_drafts(story, tmp_path, kind):
    draft(story, 7, "mana kesi")
    give(story, path := tmp_path / f"out.{kind}", kind)
    path.unlink()
    with Project(tmp_path / "theirs", create=True) as theirs:
        take(theirs, tmp_path / "story.eaf")
        draft(theirs, 7, "other model")
        give(theirs, path, kind)
    take(story, path)
    assert held(story) == [*ROWS, (7, 9, "")]


def test_a_sitting_in_praat_itself(story, tmp_path):
    draft(story, 7, "mana kesi")
    give(story, path := tmp_path / "out.TextGrid", "textgrid")
    steps = [
        f'Read from file: "{path}"',
        "Insert boundary: 1, 2",
        'Set interval text: 1, 2, "wa"',
        'Set interval text: 1, 3, "ámi"',
        'Set interval text: 4, 4, "kési"',
        f'Save as short text file: "{path}"',
    ]
    praat(tmp_path, "\n".join(steps))
    take(story, path)
    assert held(story) == [(1, 2, "wa"), (2, 3, "ámi"), ROWS[1], (7, 9, "mana kési")]


def test_a_tier_that_was_empty_is_taken_once_it_is_filled(project, tmp_path):
    silence(tmp_path / "story.wav", 20)
    for rows in ([], ROWS[1:]):
        take(project, grid(tmp_path / "story.TextGrid", {"Ann": ROWS[:1], "Bo": rows}))
    assert held(project) == ROWS
