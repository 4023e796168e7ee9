from dataclasses import replace
from itertools import groupby
from pathlib import Path

import pytest

from earmark.corpus.checks import quota
from earmark.corpus.records import TRANSCRIPT, How, Item, Recording
from earmark.loop.batches import ranked, ranked_quickly, within
from earmark.loop.checking import CHECK_REASON, IN_PLACE_REASON, out_of_turn, with_checks
from earmark.loop.desk import Desk
from earmark.loop.passages import layout_of, recording_progress, suits_stretches
from earmark.loop.predictions import Predictions
from earmark.loop.settings import change_settings
from earmark.loop.tasks import task_of
from earmark.selection.pool import Pick, Prediction
from earmark.selection.strategies import STRATEGIES
from tests.factories import answer


def add_tape(project, name, count=60, recorded="", folder="/tapes"):
    """Five seconds an utterance, so that twelve make a stretch. They are imported backwards."""
    project.recordings.add([Recording(name, Path(folder, f"{name}.wav"), 6.0 * count, 16000, 2, 1, 1)])
    items = [
        Item(f"{name}-{n}", name, 6.0 * n, 6.0 * n + 5, n % 2, "ab"[n % 2], recorded) for n in range(count)
    ]
    project.items.add(items[::-1])
    return items


@pytest.fixture
def tapes(project):
    project.database.rows("PRAGMA synchronous = OFF")
    return {name: add_tape(project, name) for name in "xyz"}


def ids(picks):
    return [pick.item.id for pick in picks]


def stretch_of(item):
    return item.recording, item.start // 72


def test_short_files_of_one_sitting_follow_each_other_by_number(project):
    for name in ("Dico5_100", "Dico5_9", "dico5_10"):
        add_tape(project, name, 1, "2015-09-10")
    add_tape(project, "Dico5_11", 1, "2015-09-11")
    add_tape(project, "Dico5_12", 1, "2015-09-10", "/elsewhere")
    runs = [[item.recording for item in run] for run in layout_of(project).stretches.values()]
    assert runs == [["Dico5_9", "dico5_10", "Dico5_100"], ["Dico5_11"], ["Dico5_12"]]
    assert not suits_stretches(project)
    add_tape(project, "long")
    assert suits_stretches(project)
    assert len(layout_of(project).stretches) == 3 + 5


def test_progress_counts_skips_as_done(project, tapes):
    answer(project, "y-3", "text")
    answer(project, "y-4", "noise", How.SKIPPED)
    progress = [(recording.id, done, total) for recording, done, total in recording_progress(project)]
    assert progress == [("x", 0, 60), ("y", 2, 60), ("z", 0, 60)]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_stretches_come_whole_and_in_listening_order(project, tapes, strategy):
    change_settings(project, unit="stretch", strategy=strategy)
    guesses = {item.id: Prediction("bana kala", [0.9, 0.9]) for item in tapes["x"] + tapes["y"]}
    guesses |= {item.id: Prediction("bana kala", [0.5, 0.5]) for item in tapes["y"][24:35]}
    with Predictions(project, TRANSCRIPT) as predictions:
        predictions.put("model", guesses | {"y-35": Prediction("", [])})
    picks = list(ranked(project, task_of(project)))
    stretches = [list(same) for _, same in groupby((pick.item for pick in picks), stretch_of)]
    assert [len(stretch) for stretch in stretches] == [12] * 15
    assert all(stretch == sorted(stretch, key=lambda item: item.start) for stretch in stretches)
    assert strategy == "random" or stretches[0] == tapes["y"][24:36]
    assert [within(picks, 170), within(picks, 22)] == [picks[:24], picks[:4]]


def test_a_begun_recording_is_finished_first(project, tapes):
    change_settings(project, unit="recording")
    answer(project, "x-5", "text")
    answer(project, "z-0", "text")
    wanted = [item.id for name in "zxy" for item in tapes[name] if item.id not in ("x-5", "z-0")]
    assert ids(ranked(project, task_of(project))) == ids(ranked_quickly(project, task_of(project))) == wanted
    assert ids(within(ranked(project, task_of(project)), 170)) == wanted[:23]


@pytest.mark.parametrize("unit", ["stretch", "recording"])
def test_texts_have_no_holes_and_the_scored_checks_stay_random(project, tapes, unit):
    change_settings(project, unit=unit)
    project.checks.reserve(TRANSCRIPT)
    desk, order, early = Desk(project, "tester"), project.checks.all(TRANSCRIPT), set()
    while desk.start_batch():
        batch = desk.batch()
        for entry in batch:
            assert entry.check == (entry.reason in (CHECK_REASON, IN_PLACE_REASON))
            desk.submit(entry.item.id, "text")
        done = project.answers.current(TRANSCRIPT)
        for key, same in groupby((e.item for e in batch if e.reason != CHECK_REASON), stretch_of):
            starts = [item.start for item in same]
            assert starts == sorted(starts)
            assert all(item.id in done for item in tapes[key[0]] if stretch_of(item) == key)
        waiting = out_of_turn(project, TRANSCRIPT)
        scored = [item for item in order if item in done and item not in waiting]
        assert scored == order[: len(scored)]
        assert len(scored) >= quota(len(done)) - 1
        early |= waiting
    assert early
    assert (len(done), scored) == (180, order)


def test_reranking_leaves_a_begun_stretch_and_replaces_the_others(project, tapes):
    change_settings(project, unit="stretch")
    desk = Desk(project, "tester")
    desk.start_batch()
    before = [entry.item for entry in desk.batch()]
    desk.open(before[0].id)
    favourite = next(tape[12:24] for tape in tapes.values() if tape[12] not in before)
    with Predictions(project, TRANSCRIPT) as predictions:
        predictions.put_ranking([Pick(favourite[7], "new")])
    desk.rerank()
    assert [entry.item for entry in desk.batch()] == before[:12] + favourite


def test_windows_share_alike_and_the_old_is_drafted_but_not_offered(project):
    old, recent = add_tape(project, "old", 10, "2019"), add_tape(project, "recent", 20, "2020-03-01")
    newest = add_tape(project, "newest", 60, "2020-03-20T10:00:00")
    with Predictions(project, TRANSCRIPT) as predictions:
        predictions.put("model", {item.id: Prediction("a", [item.start / 1000]) for item in old + newest})
        predictions.put_ranking(Pick(item, "stale") for item in old)
    change_settings(project, strategy="mean", window_days=7, forget_days=30)
    task = task_of(project)
    picks = list(ranked(project, task))
    assert [pick.item for pick in picks[:20] if pick.item not in recent] == newest[:15]
    assert {pick.item.recording for pick in picks[80:]} == {"old"}
    for offered in (within(picks, 1e4), with_checks(project, task, picks), ranked_quickly(project, task)):
        assert sorted(ids(offered)) == sorted(item.id for item in recent + newest)


def test_undated_audio_ages_in_import_order(project):
    first, second = add_tape(project, "first", 72), add_tape(project, "second", 72)
    change_settings(project, forget_days=0.0999)  # six minutes of undated audio are a tenth of a day
    offered = set(ids(within(ranked(project, task_of(project)), 1e4)))
    assert offered == {item.id for item in second}
    assert len(list(ranked(project, task_of(project)))) == len(first + second)


def test_rows_that_fill_a_budget_exactly_are_taken_and_no_more():
    picks = [Pick(replace(Item(str(n)), start=0.7 * n, end=0.7 * n + 0.1), "") for n in range(50)]
    assert [len(within(picks, seconds)) for seconds in (0.3, 2.999, 3)] == [3, 29, 30]
