import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta
from zipfile import ZipFile

import pytest
import soundfile

from earmark.cli.main import main
from earmark.corpus import backup_file, database
from earmark.corpus.answers import new_answer
from earmark.corpus.backup_file import BACKUPS, BEFORE_RESTORE, BEFORE_UPGRADE, backups_in, unpack
from earmark.corpus.database import DamagedDatabaseError, Database
from earmark.corpus.lattices import Lattices
from earmark.corpus.project import DATABASE_NAME, Project
from earmark.corpus.records import TRANSCRIPT, How
from earmark.errors import EarmarkError
from earmark.formats.table import read_table
from earmark.loop.background import background_of
from earmark.loop.backups import rotation
from earmark.loop.backups.making import back_up
from earmark.loop.backups.restoring import backups_of, restore
from earmark.loop.backups.second_drive import choose_second_drive, folder_on_drive
from earmark.loop.predictions import Predictions
from earmark.loop.rounds import retrain
from earmark.progress import finish
from tests.factories import add_items, answer, bring, transcripts
from tests.faults.test_disks import FIRST_RELEASE, texts_in


def new_project(folder):
    with Project(folder, create=True) as project:
        add_items(project, 40)
    return folder


def work(folder, text, item="item0"):
    with Project(folder) as project:
        answer(project, item, text)
    return finish(back_up(folder))


def damage(folder):
    """A page of the answers, which opening does not read."""
    with closing(sqlite3.connect(folder / DATABASE_NAME)) as raw:
        (page,) = raw.execute("SELECT rootpage FROM sqlite_master WHERE name = 'answers_by_item'").fetchone()
    with (folder / DATABASE_NAME).open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


@pytest.fixture
def folder(tmp_path):
    return new_project(tmp_path / "project")


@pytest.fixture
def drive(tmp_path):
    (tmp_path / "stick").mkdir()
    choose_second_drive(tmp_path / "stick")
    return tmp_path / "stick"


def test_the_table_holds_all_answers_as_text(folder):
    with Project(folder) as project:
        task = project.label_sets.add("Genre", False, ["song"]).task
        project.answers.add([new_answer("item1", task, "song", How.TYPED, "")])
        project.recordings.restrict(["tape"])
        answer(project, "item2", "noise", How.SKIPPED)
    backup = work(folder, '=ŋɔ́, "wa"').newest
    assert (backup.transcribed, backup.labels) == (1, 1)
    rows = read_table(backup.table)
    assert [(row.start, row.text, row.extra["Genre (label)"]) for row in rows] == [
        (0, '=ŋɔ́, "wa"', ""),
        (3, "", "song"),
    ]
    assert backup.table.read_bytes().startswith(b"\xef\xbb\xbf")
    assert "\"'=ŋɔ́" in backup.table.read_text("utf-8")


def test_only_changed_work_makes_a_backup(folder):
    assert work(folder, "wa").made
    with Project(folder) as project:
        for change in (
            lambda: project.answers.keep_unfinished("item1", TRANSCRIPT, "half", ""),
            lambda: project.recordings.restrict(["tape"]),
            lambda: project.set(batch_size=3),
            lambda: add_items(project, 1, first=50),
        ):
            assert not finish(back_up(folder)).made
            change()
            assert finish(back_up(folder)).made


@pytest.mark.parametrize("most_bytes", [10**9, 1])
def test_recent_daily_and_monthly_ones_stay_within_bounds(folder, tmp_path, monkeypatch, most_bytes):
    model, days = work(folder, "wa").newest, [datetime(2025, 1, 1) + timedelta(n // 3) for n in range(1500)]
    made = [
        replace(model, path=tmp_path / f"{n}.zip", time=day.isoformat(), order=n, occasion="x" * (n == 7))
        for n, day in enumerate(days)
    ]
    kept = []
    monkeypatch.setattr(rotation, "_MOST_BYTES", most_bytes)
    monkeypatch.setattr(rotation, "backups_in", lambda _: kept)
    for one in made:
        one.path.write_text("zip")
        kept = [one, *(older for older in kept if older.path.exists())]
        rotation.rotate(tmp_path)
    left = sorted(int(path.stem) for path in tmp_path.glob("*.zip"))
    month_ends = [n for n in range(1499) if days[n].month != days[n + 1].month]
    if most_bytes == 1:
        assert left == [7, month_ends[-1], 1496, 1498, 1499]
    else:
        assert left == sorted({7, *month_ends[-11:], *range(1499, 1457, -3), *range(1490, 1500)})


def test_a_clock_that_jumps_back_does_not_cost_the_newest(folder, monkeypatch):
    monkeypatch.setattr(rotation, "_RECENT", 2)
    work(folder, "one")
    monkeypatch.setattr(backup_file.time, "time", lambda: 0)
    for text in ("two", "three", "four"):
        work(folder, text)
    assert [texts_in(one.table) for one in backups_of(folder)] == [["four"], ["three"]]
    assert len(list((folder / BACKUPS).glob("[!.]*"))) == 4


def test_damage_is_never_backed_up_and_displaces_nothing(folder):
    good = work(folder, "wa").newest
    with Project(folder) as project:
        project.set(batch_size=3)
    damage(folder)
    with pytest.raises(DamagedDatabaseError, match=r"project\.sqlite"):
        finish(back_up(folder))
    assert sorted((folder / BACKUPS).glob("[!.]*")) == [good.table, good.path]


def test_saves_go_through_during_a_copy_which_still_ends(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_STEP_PAGES", 1)
    saves = []

    class Overtaken(sqlite3.Connection):
        def backup(self, target, pages, progress):
            def save_meanwhile(*state):
                progress(*state)
                saves.append(f"save {len(saves)}")
                answer(project, "item0", saves[-1])

            super().backup(target, pages=pages, progress=save_meanwhile)

    with Project(folder) as project, closing(Database(folder / DATABASE_NAME)) as source:
        answer(project, "item1", "x" * 6_000_000)  # more than SQLite keeps in memory
        source.close()
        source._connection = sqlite3.connect(source.path, factory=Overtaken)
        source.copy_to(tmp_path / "copy")
    with Project(folder, database=tmp_path / "copy") as copy:
        assert copy.answers.get("item0", TRANSCRIPT).value == saves[-2]


def test_a_project_is_backed_up_as_it_was_before_an_upgrade(tmp_path):
    shutil.unpack_archive(FIRST_RELEASE, tmp_path)
    folder = tmp_path / "project"
    texts = transcripts(folder)
    (backup,) = backups_of(folder)
    unpack(backup, tmp_path / "then")
    with closing(Database(tmp_path / "then")) as then:
        assert (then.value("PRAGMA user_version"), backup.occasion) == (1, BEFORE_UPGRADE)
    finish(back_up(folder))
    assert texts_in(backup.table) == texts
    finish(restore(folder, backup))
    assert transcripts(folder) == texts


def test_a_restore_can_be_undone_and_lifts_no_restriction(folder, run):
    first = work(folder, "first").newest
    with Project(folder) as project:
        answer(project, "item1", "never backed up")
        project.recordings.restrict(["tape"])
    kept = run("restore", folder, first.path.stem)["kept"]
    assert transcripts(folder) == ["first"]
    with Project(folder) as project:
        assert project.recordings.restricted() == {"tape"}
    listed = [(one["transcribed"], one["occasion"]) for one in run("restore", folder)]
    assert listed == [(2, BEFORE_RESTORE), (1, "")]
    run("restore", folder, kept)
    assert transcripts(folder) == ["first", "never backed up"]


def test_a_restriction_outlasts_a_time_before_its_recording(folder, tmp_path):
    before = work(folder, "first").newest
    with Project(folder) as project:
        secret = replace(project.recordings.get("tape"), id="secret")
        project.recordings.add([secret])
    between = work(folder, "second").newest
    with Project(folder) as project:
        project.recordings.restrict(["secret"])
    for backup, restricted in ((before, set()), (between, {"secret"}), (before, set())):
        finish(restore(folder, backup))
        with Project(folder) as project:
            assert project.recordings.restricted() == restricted
    with Project(folder) as project:
        project.recordings.add([secret])
        assert project.recordings.restricted() == {"secret"}
        project.recordings.restrict(["secret"], False)
        project.recordings.add([secret])
        assert not project.recordings.restricted()


@pytest.mark.parametrize("into", ["project", "new"])
def test_a_restriction_that_no_backup_has_is_read_from_the_damaged_project(folder, tmp_path, into):
    backup = work(folder, "first").newest
    with Project(folder) as project:
        project.recordings.restrict(["tape"])
    damage(folder)
    finish(restore(tmp_path / into, backup))
    with Project(tmp_path / into) as project:
        assert project.recordings.restricted() == {"tape"}


def test_an_imported_backup_table_restricts_again(tmp_path, run):
    for name, level in (("open", 0.1), ("secret", 0.2)):
        soundfile.write(tmp_path / f"{name}.wav", [level] * 8000, 16000)
    (tmp_path / "t.tsv").write_text("audio\ttext\nopen.wav\twa\nsecret.wav\tsh\n")
    bring(tmp_path / "old", tmp_path / "t.tsv")
    run("restrict", tmp_path / "old", tmp_path / "secret.wav")
    bring(tmp_path / "new", backups_of(tmp_path / "old")[0].table)
    run("export", tmp_path / "new", tmp_path / "out.tsv", "--format", "tsv")
    assert (transcripts(tmp_path / "new"), texts_in(tmp_path / "out.tsv")) == (["sh", "wa"], ["wa"])


def test_trying_backup_after_backup_does_not_cost_the_latest_work(folder, monkeypatch):
    monkeypatch.setattr(rotation, "_RECENT", 2)
    monkeypatch.setattr(rotation, "_OCCASIONS", 2)
    first = work(folder, "first").newest
    work(folder, "corrected")
    for _ in range(3):
        finish(restore(folder, first))
    work(folder, "going on")
    assert ["corrected"] in [texts_in(one.table) for one in backups_of(folder)]


def test_slips_in_a_restore_cost_nothing(folder, tmp_path, run, refusal):
    backup, mine = work(folder, "wa").newest, tmp_path / "documents" / "cache" / "mine.txt"
    assert "folder first" in refusal("restore", backup.path, folder)
    assert "is a folder" in refusal("restore", folder, backup.path.parent)
    mine.parent.mkdir(parents=True)
    mine.touch()
    run("restore", tmp_path / "documents", backup.table)
    assert (transcripts(tmp_path / "documents"), mine.exists()) == (["wa"], True)


def test_a_restore_copes_with_later_models_drafts_and_texts(trained, tmp_path):
    (tmp_path / "story.txt").write_text("Once upon a time.")
    bring(trained, tmp_path / "story.txt")
    backup = finish(back_up(trained)).newest
    (tmp_path / "story.txt").write_text("The end.")
    bring(trained, tmp_path / "story.txt")
    shutil.rmtree(trained / "models")
    finish(restore(trained, backup))
    with Project(trained) as project, Predictions(project, TRANSCRIPT) as predictions:
        assert not predictions.all()
        assert background_of(project).sentences == ["Once upon a time."]
    outcome = finish(retrain(trained))
    assert (outcome.trained, outcome.model.number, outcome.problems) == (True, 2, ())


def test_a_restore_is_refused_until_the_other_earmark_has_gone(folder):
    backup = work(folder, "first").newest
    work(folder, "second")
    hold = "import sys, pathlib, earmark.corpus.project as p; held = p.Project(pathlib.Path(sys.argv[1]))"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", f"{hold}; input('open\\n')", folder], **pipes) as other:
        other.stdout.readline()
        with pytest.raises(EarmarkError, match="open in another Earmark"):
            finish(restore(folder, backup, patience=0))
        assert transcripts(folder) == ["second"]
        other.kill()
    finish(restore(folder, backup))
    assert transcripts(folder) == ["first"]


@pytest.mark.parametrize("content", [None, b"", b"garbage" * 999, "a page"])
def test_a_lost_database_is_named_never_started_afresh_and_restored(folder, tmp_path, content, run, refusal):
    backup, path = work(folder, "wa").newest, folder / DATABASE_NAME
    if content == "a page":
        damage(folder)
    else:
        path.unlink() if content is None else path.write_bytes(content)
        (tmp_path / "t.txt").write_text("A text.")
        assert "`earmark restore PROJECT`" in refusal("import", folder, tmp_path / "t.txt")
    remains = path.exists() and path.read_bytes()
    kept = run("restore", folder, backup.path.name)["kept"]
    assert transcripts(folder) == ["wa"]
    assert (folder / kept).read_bytes() == remains if content is not None else kept is None


def test_a_damaged_backup_changes_nothing_and_its_twin_on_the_drive_serves(folder, drive, tmp_path, refusal):
    backup = work(folder, "first").newest
    work(folder, "second")
    content = backup.path.read_bytes()
    backup.path.write_bytes(content[:200] + bytes(50) + content[250:])
    drive.rename(tmp_path / "drawer")
    assert refusal("restore", folder, backup.path.stem) == f"{backup.path} is damaged."
    with ZipFile(tmp_path / "other.zip", "w") as other:
        other.writestr("photo.jpg", "")
    assert "not an Earmark backup" in refusal("restore", folder, tmp_path / "other.zip")
    assert transcripts(folder) == ["second"]
    (tmp_path / "drawer").rename(drive)
    finish(restore(folder, backup))
    assert transcripts(folder) == ["first"]


def test_an_unplugged_drive_catches_up_and_a_stranger_in_its_place_gets_nothing(folder, drive, tmp_path):
    assert not work(folder, "one").drive_problem
    drive.rename(tmp_path / "drawer")
    (drive / "Earmark backups").mkdir(parents=True)
    reports = [work(folder, text) for text in ("two", "three")]
    assert all(report.made and "not plugged in" in report.drive_problem for report in reports)
    assert list(drive.rglob("*")) == [drive / "Earmark backups"]
    shutil.rmtree(drive)
    (tmp_path / "drawer").rename(drive)
    assert not finish(back_up(folder)).drive_problem
    copies = backups_in(folder_on_drive(folder))
    assert [texts_in(one.table) for one in copies] == [["three"], ["two"], ["one"]]


def test_projects_share_a_drive_even_with_one_name_or_one_place(folder, drive, tmp_path, monkeypatch):
    monkeypatch.setattr(rotation, "_RECENT", 1)
    work(folder, "the first project")
    work(shutil.copytree(folder, tmp_path / "copies" / "project"), "its copy")
    shutil.rmtree(folder)
    work(new_project(folder), "another in its place")
    work(folder, "which goes on")
    texts = sorted(text for table in drive.rglob("*.csv") for text in texts_in(table))
    assert texts == ["its copy", "the first project", "which goes on"]


def test_the_drive_alone_gives_the_project_back(drive, tmp_path, monkeypatch, run):
    shutil.unpack_archive(FIRST_RELEASE, tmp_path / "laptop")
    folder = tmp_path / "laptop" / "project"
    finish(back_up(folder))
    with Project(folder) as project, Lattices(project) as lattices:
        lattices.put("later", 0, b"a lattice")
    (tmp_path / "story.txt").write_text("Once upon a time.")
    run("import", folder, tmp_path / "story.txt")
    before, newest = transcripts(folder), backups_in(folder_on_drive(folder))[0].path
    shutil.rmtree(folder)
    monkeypatch.setenv("EARMARK_HOME", str(tmp_path / "another computer"))
    run("restore", tmp_path / "new", newest)
    assert transcripts(tmp_path / "new") == before
    with Project(tmp_path / "new") as project, Lattices(project) as lattices:
        assert (len(lattices.items()), background_of(project).sentences) == (2, ["Once upon a time."])


def test_recordings_put_among_the_originals_stay_off_the_drive(folder, drive, tmp_path):
    (tmp_path / "story.txt").write_text("Once upon a time.")
    bring(folder, tmp_path / "story.txt")
    (folder / "originals" / "ceremony.wav").write_text("restricted")
    assert not work(folder, "wa").drive_problem
    assert [path.read_text() for path in drive.rglob("originals/*")] == ["Once upon a time."]


def test_importing_the_whole_drive_passes_over_the_backups(folder, drive):
    work(folder, "wa")
    (drive / "story.txt").write_text("Once upon a time.")
    report = bring(folder, drive)
    assert (report.files, report.problems) == (1, [])


def test_choosing_a_drive_says_what_goes_there(folder, tmp_path, capsys, refusal):
    assert main(["backup", str(folder), "--second-drive", str(tmp_path)]) == 0
    assert "restricted recordings too" in capsys.readouterr().err
    assert "part of a project" in refusal("backup", folder, "--second-drive", folder)
    assert main(["backup", str(folder), "--no-second-drive"]) == 0
    work(folder, "wa")
    assert len(list((tmp_path / "Earmark backups").rglob("*.zip"))) == 1
