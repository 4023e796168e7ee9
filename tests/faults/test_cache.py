"""The cache deleted or damaged, also while it is in use."""

import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT
from earmark.loop.desk import Desk
from earmark.loop.exporting.run import export
from earmark.loop.predictions import Predictions
from earmark.loop.rounds import open_round, retrain
from earmark.loop.typing_help import TypingHelp
from earmark.progress import finish
from earmark.recognizer.handover import read_wording
from tests.benchmarks.typist import loaded_suggester
from tests.factories import answer, transcripts


def drafts(folder):
    with Project(folder) as project, Predictions(project, TRANSCRIPT) as predictions:
        return predictions.some(item.id for item in project.items.unanswered(TRANSCRIPT))


def work_at_the_desk(folder):
    with Project(folder) as project:
        desk, typing = Desk(project, ""), TypingHelp(project)
        desk.start_batch()
        desk.rerank()
        for entry in desk.batch():
            loaded_suggester(typing, entry.item, desk.open(entry.item.id).prediction)
    finish(export(folder, folder.parent / "out.tsv", "tsv"))


def draft_again(folder):
    with open_round(folder, TRANSCRIPT) as work:
        finish(work.catch_up())


def spoil(path, chance, count):
    content = bytearray(path.read_bytes())
    for _ in range(count):
        content[chance.randrange(len(content))] ^= 1 << chance.randrange(8)
    path.write_bytes(content)


@pytest.mark.parametrize("garbage", ["'{'", "NULL", "7", "CAST(x'fffe' AS TEXT)"])
def test_garbage_in_a_row_is_never_shown(trained, garbage):
    good, path = drafts(trained), trained / "cache" / "predictions.sqlite"
    whole = path.read_bytes()
    spoiled = [("predictions", name) for name in ("value", "confidences", "scores", "detail", "model")]
    for table, column in (*spoiled, ("frames", "frames"), ("rankings", "picks")):
        path.write_bytes(whole)
        with closing(sqlite3.connect(path)) as raw, raw:
            raw.execute(f"UPDATE {table} SET {column} = {garbage}")
        work_at_the_desk(trained)
        assert all(draft == good[item] for item, draft in drafts(trained).items()), column
        assert table != "predictions" or not drafts(trained), column


def test_flipped_bits_anywhere_cost_only_drafting_again(trained):
    good, chance = drafts(trained), random.Random(0)
    whole = {path: path.read_bytes() for path in (trained / "cache").rglob("*") if path.is_file()}
    for count in (3, 10, 30, 100, 300, 1000):
        for path, content in whole.items():
            path.write_bytes(content)
            spoil(path, chance, count)
        assert not any(read_wording(trained / "cache", half) for half in (0, 1))
        work_at_the_desk(trained)
        left = drafts(trained)
        assert all(left.get(item, draft) == draft for item, draft in good.items())
    draft_again(trained)
    assert drafts(trained).keys() == good.keys()


def test_the_cache_may_go_at_every_step_of_a_round(trained):
    pool = drafts(trained)
    with Project(trained) as project:
        answer(project, (item := next(i for i in pool if not project.checks.holds(TRANSCRIPT, i))), "wa")
    before, stages = transcripts(trained), set()

    def delete(progress):
        if progress.stage not in stages:
            stages.add(progress.stage)
            shutil.rmtree(trained / "cache", ignore_errors=True)

    finish(retrain(trained), delete)
    assert len(stages) > 2
    assert finish(retrain(trained)).model.number == 2
    draft_again(trained)
    assert (drafts(trained).keys(), transcripts(trained)) == (pool.keys() - {item}, before)


def test_an_open_store_of_drafts_outlives_its_file(trained):
    good = drafts(trained)
    with Project(trained) as project, Predictions(project, TRANSCRIPT) as predictions:
        shutil.rmtree(trained / "cache")
        predictions.put("model", good)
    assert drafts(trained).keys() == good.keys()


def test_the_first_releases_drafts_have_no_checksums_and_still_show(trained):
    good = drafts(trained)
    with closing(sqlite3.connect(trained / "cache" / "predictions.sqlite")) as raw, raw:
        raw.execute("UPDATE predictions SET confidences = substr(confidences, 1, instr(confidences, ']'))")
    assert drafts(trained) == good != {}
