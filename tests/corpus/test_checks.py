from dataclasses import replace

import pytest

from earmark.corpus.checks import quota
from earmark.corpus.records import TRANSCRIPT
from tests.factories import add_items, answer


@pytest.mark.parametrize(
    ("answers", "checks"), [(4, 0), (5, 1), (150, 30), (169, 30), (389, 41), (4316, 238)]
)
def test_quota(answers, checks):
    assert quota(answers) == checks


def test_imported_transcripts_meet_the_quota_and_the_rest_is_set_aside(project):
    items = add_items(project, 600)
    project.checks.reserve(TRANSCRIPT)
    with project.transaction():
        for item in items[:200]:
            answer(project, item.id, "a")
    project.checks.reserve(TRANSCRIPT)
    waiting, answers, checked = project.checks.standing(TRANSCRIPT)
    assert (answers, checked, len(waiting)) == (200, quota(200), quota(600) - quota(200))


def test_nothing_that_training_has_seen_joins_or_leaves(project):
    old = {item.id for item in add_items(project, 100)}
    project.checks.reserve(TRANSCRIPT)
    before = set(project.checks.all(TRANSCRIPT))
    project.checks.settle(TRANSCRIPT)
    add_items(project, 400, first=100)
    project.checks.reserve(TRANSCRIPT)
    after = set(project.checks.all(TRANSCRIPT))
    assert after & old == before
    assert len(after) == quota(500)


def test_speech_that_training_has_seen_is_no_check_under_a_new_id(project):
    items = add_items(project, 100)
    project.checks.settle(TRANSCRIPT)
    before = set(project.checks.all(TRANSCRIPT))
    project.items.add(replace(item, id=f"{item.id} again", start=item.start + 0.1) for item in items)
    project.checks.reserve(TRANSCRIPT)
    assert {item.removesuffix(" again") for item in project.checks.all(TRANSCRIPT)} == before


def test_training_in_the_middle_of_an_import_still_reserves(project):
    add_items(project, 100)
    project.checks.settle(TRANSCRIPT)
    assert len(project.checks.all(TRANSCRIPT)) == quota(100)
