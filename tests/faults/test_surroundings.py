"""Audio and folders that move, other Earmarks at the same project, and a project from the future."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest

from earmark.corpus import schema
from earmark.corpus.project import DATABASE_NAME, Project
from earmark.corpus.records import TRANSCRIPT
from earmark.formats.table import read_table
from earmark.loop.backups.making import back_up
from earmark.loop.clips import MissingAudioError, clip_of
from earmark.loop.desk import Desk
from earmark.loop.editing import overtaking
from earmark.progress import finish
from tests.factories import add_items, bring, noise_file, transcripts
from tests.faults.test_disks import contents


def test_another_file_of_the_same_name_size_and_date_does_not_pass(project, tmp_path):
    ours, other = (noise_file(tmp_path / f"{seed}.wav", seed=seed) for seed in (0, 1))
    for path in (ours, other):
        os.utime(path, (1e9, 1e9))
    (tmp_path / "t.csv").write_text("audio,text\n0.wav,wa")
    bring(project.folder, tmp_path / "t.csv")
    (item,) = project.items.asked(TRANSCRIPT)
    time.sleep(0.02)  # a file's times are that coarse
    ours.rename(tmp_path / "aside.wav")
    other.rename(ours)
    with pytest.raises(MissingAudioError, match="no longer the recording"):
        clip_of(project, item)
    (tmp_path / "aside.wav").replace(ours)
    assert clip_of(project, item).path == ours


def test_work_goes_on_while_the_audio_is_unplugged(project, tmp_path, run):
    noise_file(tmp_path / "stick" / "a.wav", 2)
    (tmp_path / "t.csv").write_text("audio,start,end,text\nstick/a.wav,0,1,wa\nstick/a.wav,1,2,")
    bring(project.folder, tmp_path / "t.csv")
    (tmp_path / "stick").rename(tmp_path / "drawer")
    (item,) = project.items.unanswered(TRANSCRIPT)
    Desk(project, "").submit(item.id, "obia")
    run("export", project.folder, tmp_path / "out.tsv", "--format", "tsv")
    assert [row.text for row in read_table(tmp_path / "out.tsv")] == ["wa", "obia"]
    (tmp_path / "drawer").rename(tmp_path / "stick")
    assert clip_of(project, item).path == tmp_path / "stick" / "a.wav"


def test_a_folder_moved_to_an_awkward_path_works_as_before(tmp_path, trained, run):
    before, name = transcripts(trained), "Полевые записи ŋɔ́ 語 [2] #1 50%?"
    with Project(trained) as project:  # it is a copy, and would find the audio where it was made
        project.database.write("UPDATE recordings SET path = '/gone/' || id")
    folder = trained.parent.rename(tmp_path / name) / "project"
    folder = folder.rename(folder.with_name(name))
    (row,) = run("select", folder, "--count", 1)
    assert row["audio"] == str(folder.parent / "calls01.ogg")
    made = run("backup", folder, "--second-drive", folder.parent)
    run("restore", folder, made["name"])
    for kind in ("tsv", "model", "kaldi"):
        run("export", folder, folder.parent / f"{name}.{kind}", "--format", kind)
    assert run("evaluate", folder.parent / f"{name}.model", folder.parent / f"{name}.tsv")["cer"] > 0
    assert transcripts(folder) == before


def test_two_people_at_one_utterance_both_keep_their_text(project):
    add_items(project, 1)
    with Project(project.folder) as again:
        desks = [Desk(project, "one"), Desk(again, "two")]
        for desk, card in [(desk, desk.open("item0")) for desk in desks]:
            overtaking.submit(desk, card, f"by {desk.author}", "", 0)
    (conflict,) = project.conflicts.all()
    assert {conflict.ours.value, conflict.theirs.value} == {"by one", "by two"}


def test_edits_and_a_command_at_once_lose_nothing(project, tmp_path):
    add_items(project, 2000)
    noise_file(tmp_path / "a.wav", 20)
    rows = [f"a.wav,{at / 10},{(at + 1) / 10},row {at}" for at in range(200)]
    (tmp_path / "t.csv").write_text("\n".join(["audio,start,end,text", *rows]))
    typed = []
    with subprocess.Popen(
        [sys.executable, "-m", "earmark", "import", project.folder, tmp_path / "t.csv"]
    ) as other:
        while other.returncode is None:
            typed.append(f"typed {len(typed)}")
            Desk(project, "").submit(f"item{len(typed)}", typed[-1])
            with suppress(subprocess.TimeoutExpired):
                other.wait(0.02)
    assert other.returncode == 0
    assert transcripts(project.folder) == sorted(typed + [f"row {at}" for at in range(200)])


def test_a_newer_project_is_refused_by_every_command_with_every_byte_untouched(trained, tmp_path, refusal):
    backup = finish(back_up(trained)).newest.path
    backup = shutil.move(backup.parent, tmp_path / "elsewhere") / backup.name
    for lock in trained.glob(".*.lock"):
        lock.unlink()
    with closing(sqlite3.connect(trained / DATABASE_NAME)) as raw:
        raw.execute(f"PRAGMA user_version = {schema.VERSION + 1}")
    before = contents(trained)
    for name, *words in (
        ("open",),
        ("status",),
        ("train",),
        ("import", trained.parent / "half.tsv"),
        ("export", tmp_path / "out.tsv", "--format", "tsv"),
        ("backup",),
        ("restore", backup),
    ):
        assert "newer Earmark" in refusal(name, trained, *words)
    assert f"{trained} was saved by a newer Earmark" in bring(tmp_path / "mine", trained).problems[0]
    assert contents(trained) == before
