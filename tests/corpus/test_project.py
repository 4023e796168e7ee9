import sqlite3
from contextlib import closing

import pytest

from earmark.corpus.database import CacheDatabase
from earmark.corpus.project import DATABASE_NAME, Project
from earmark.corpus.records import TRANSCRIPT, How
from earmark.errors import EarmarkError
from tests.factories import add_items, answer


def test_an_edit_is_on_disk_at_once_with_its_history(project):
    add_items(project, 1)
    answer(project, "item0", "first'); DROP TABLE answers; --")
    answer(project, "item0", "sécond", How.CORRECTED)
    with Project(project.folder) as other:
        assert other.answers.get("item0", TRANSCRIPT).value == "sécond"
        history = other.answers.history("item0", TRANSCRIPT)
    assert [(one.value[:5], one.how) for one in history] == [("first", How.TYPED), ("sécon", How.CORRECTED)]


@pytest.mark.parametrize("sql", ["DELETE FROM answers", "UPDATE answers SET value = ''"])
def test_answers_are_append_only(project, sql):
    add_items(project, 1)
    answer(project, "item0", "kept")
    with pytest.raises(sqlite3.IntegrityError):
        project.database.write(sql)


def test_skipped_and_cleared_answers_are_not_work(project):
    add_items(project, 3)
    for item in ("item0", "item1", "item2"):
        answer(project, item, "abc")
    answer(project, "item1", "noise", How.SKIPPED)
    answer(project, "item2", "", How.CLEARED)
    work = project.answers.work(TRANSCRIPT)
    assert (work.answers, work.characters, work.minutes) == (1, 3, pytest.approx(2 / 60))


def test_a_failed_transaction_leaves_nothing(project):
    def fail():
        with project.transaction():
            add_items(project, 2)
            raise KeyError

    with pytest.raises(KeyError):
        fail()
    assert project.items.newest() == 0


def test_a_newer_project_is_refused_untouched(project):
    path = project.folder / DATABASE_NAME
    with closing(sqlite3.connect(path)) as raw:
        raw.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    with pytest.raises(EarmarkError, match="newer Earmark"):
        Project(project.folder)
    assert path.read_bytes() == before


def test_what_is_not_a_project_is_named(tmp_path):
    with pytest.raises(EarmarkError, match="not an Earmark project"):
        Project(tmp_path)
    (tmp_path / DATABASE_NAME).write_bytes(b"garbage" * 500)
    with pytest.raises(EarmarkError, match="damaged"):
        Project(tmp_path)


def test_a_damaged_cache_starts_again(tmp_path):
    (tmp_path / "cache.sqlite").write_bytes(b"garbage" * 500)
    with closing(CacheDatabase(tmp_path / "cache.sqlite", ["CREATE TABLE IF NOT EXISTS t (x)"])) as cache:
        cache.write("INSERT INTO t VALUES (?)", 7)
        assert cache.rows("SELECT x FROM t") == [(7,)]
