"""A full disk, and a read-only folder."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from earmark.cli.main import main
from earmark.corpus.backup_file import BACKUPS, backups_in
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT
from earmark.errors import EarmarkError, UnwritableError
from earmark.formats.table import read_table
from earmark.loop.backups.making import back_up
from earmark.loop.backups.restoring import restore
from earmark.loop.clips import clip_of
from earmark.loop.desk import Desk
from earmark.loop.exporting.run import export
from earmark.progress import finish
from tests.factories import add_items, answer, demo_rows, demo_table, transcripts

FIRST_RELEASE = Path(__file__).parents[1] / "released" / "format-1.zip"


def texts_in(table):
    return sorted(row.text for row in read_table(table) if row.text)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def folder(trained, disk):
    return shutil.copytree(trained.parent, disk.folder / "field") / "project"


def test_a_full_disk_refuses_an_edit_and_lets_the_work_out(folder, disk, tmp_path, run):
    before = transcripts(folder)
    shutil.rmtree(folder / "cache")
    with Project(folder) as project:
        desk, item = Desk(project, ""), project.items.unanswered(TRANSCRIPT)[0]
        disk.fill()
        with pytest.raises(UnwritableError, match="disk is full"):
            desk.submit(item.id, "wa")
        assert desk.open(item.id).item == item
        assert clip_of(project, item).path.is_file()
        run("export", folder, tmp_path / "out.tsv", "--format", "tsv")
        assert texts_in(tmp_path / "out.tsv") == before
        disk.make_room()
        desk.submit(item.id, "wa")
    assert transcripts(folder) == sorted([*before, "wa"])


@pytest.mark.parametrize("room", [0, 60_000])
def test_any_command_may_run_out_of_room(folder, disk, tmp_path, room, capsys):
    before = transcripts(folder)
    earlier = finish(back_up(folder)).newest
    finish(export(folder, disk.folder / "out.tsv", "tsv"))
    table = demo_table(tmp_path / "more.tsv", demo_rows()[12:40])
    disk.fill(leaving=room)
    for words in (
        ("import", folder, table),
        ("train", folder),
        ("export", folder, disk.folder / "out.tsv", "--format", "tsv"),
        ("export", folder, disk.folder / "elan", "--format", "eaf"),
        ("export", folder, disk.folder / "model.earmark", "--format", "model"),
        ("backup", folder),
        ("restore", folder, earlier.path),
    ):
        if main(list(map(str, words))):
            assert re.search("full|No space|MB free", capsys.readouterr().err.splitlines()[-1])
        assert set(before) <= set(transcripts(folder))
        assert set(before) <= set(texts_in(disk.folder / "out.tsv"))
    disk.make_room()
    assert not list(disk.folder.rglob("*.partial"))
    with Project(folder) as project:
        project.database.check_whole()
    finish(restore(folder, earlier))
    assert transcripts(folder) == before


def test_a_transaction_that_the_disk_undid_does_not_go_on_in_part(disk):
    def carry_on():
        with project.transaction():
            answer(project, "item0", "first")
            with suppress(EarmarkError):
                answer(project, "item1", "x" * 5_000_000)
            answer(project, "item2", "third")

    with Project(disk.folder / "project", create=True) as project:
        add_items(project, 3)
        disk.fill(leaving=200_000)
        with pytest.raises(UnwritableError):
            carry_on()
    assert transcripts(project.folder) == []


def test_an_edited_export_outlives_a_failure_after_it_was_replaced(folder, disk, tmp_path):
    out = tmp_path / "out.tsv"
    finish(export(folder, out, "tsv"))
    out.write_text(edited := out.read_text("utf-8").replace("imported", "checked"), "utf-8")
    job = export(folder, out, "tsv")
    while next(job).stage != "Writing the table":
        pass
    disk.fill()
    with pytest.raises(UnwritableError):
        finish(job)
    assert (tmp_path / "out (replaced 1).tsv").read_text("utf-8") == edited


@pytest.mark.parametrize("fault", ["protect", "fill"])
def test_a_first_release_project_gives_its_transcripts_where_it_cannot_be_upgraded(
    disk, tmp_path, fault, run, refusal
):
    for place in (disk.folder, tmp_path / "own"):
        shutil.unpack_archive(FIRST_RELEASE, place)
    folder, expected = disk.folder / "project", transcripts(tmp_path / "own" / "project")
    before = (folder / "project.sqlite").read_bytes()
    getattr(disk, fault)()
    assert run("status", folder)["transcribed"] == len(expected)
    for name in ("tsv", "eaf", "model"):
        run("export", folder, tmp_path / f"out.{name}", "--format", name)
    assert texts_in(tmp_path / "out.tsv") == expected
    assert expected[0] in (tmp_path / "out.eaf").read_text("utf-8")
    cause = refusal("restrict", folder, disk.folder / "calls.ogg")
    assert ("read-only" if fault == "protect" else "disk is full") in cause
    assert (folder / "project.sqlite").read_bytes() == before
    assert not backups_in(folder / BACKUPS)


_COMMANDS = """
import json, sys
from earmark.cli.main import main
print([main(words) for words in json.loads(sys.argv[1])])
"""


@pytest.mark.skipif(not shutil.which("setpriv"), reason="needs setpriv, to make root respect permissions")
def test_a_folder_without_permission_to_write_is_read_and_never_changed(trained, tmp_path):
    expected, out = transcripts(trained), tmp_path / "out.tsv"
    before = contents(trained)
    subprocess.run(["chmod", "-R", "a-w", trained], check=True)
    commands = [
        ["status", trained],
        ["select", trained, "--count", 2],
        ["export", trained, out, "--format", "tsv", "--drafts"],
        ["restrict", trained, trained.parent / "calls01.ogg"],
        ["backup", trained],
    ]
    humbled = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []
    words = json.dumps([list(map(str, command)) for command in commands])
    ran = subprocess.run([*humbled, sys.executable, "-c", _COMMANDS, words], capture_output=True, text=True)
    subprocess.run(["chmod", "-R", "u+w", trained], check=True)
    assert ran.stdout.splitlines()[-1] == "[0, 0, 0, 1, 1]", ran.stderr
    assert "read-only" in ran.stderr
    assert texts_in(out) == expected
    assert contents(trained) == before
