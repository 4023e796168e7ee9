import shutil
from pathlib import Path

from PySide6.QtWidgets import QApplication, QTableView

from earmark.corpus.project import DATABASE_NAME
from earmark.loop.backups.making import back_up
from earmark.loop.backups.restoring import backups_of
from earmark.progress import finish
from tests.factories import transcripts
from tests.faults.disks import disk  # noqa: F401
from tests.faults.test_backups import damage
from tests.ui.user import Key, make_project


def back_up_now(user):
    with user.qtbot.waitSignal(user.window.backups.ended, timeout=60_000):
        user.window.backups.back_up()
    QApplication.processEvents()


def chosen_backup(user):
    return user.dialog().findChild(QTableView).currentIndex().siblingAtColumn(1).data()


def test_restore_goes_back_and_keeps_the_present(desk):
    folder = desk.view.project.folder
    desk.enter("first")
    back_up_now(desk)
    desk.enter("second")
    desk.choose("Restore from a backup")
    assert "1 transcript (" in chosen_backup(desk)
    desk.push("Restore")
    desk.wait(lambda: "Restored the backup" in desk.reads())
    assert transcripts(folder) == ["first"]
    kept = backups_of(folder)[0]
    assert kept.transcribed == 2
    assert f"restore the one marked “{kept.occasion}”" in desk.reads()


def test_closing_backs_up_and_damage_found_on_opening_offers_it(desk):
    folder = desk.view.project.folder
    desk.enter("kept")
    with desk.qtbot.waitSignal(desk.window.backups.ended, timeout=60_000):
        desk.choose("Close the project")
    for spoil, cause in ((damage, "it is damaged"), (lambda _: (folder / DATABASE_NAME).unlink(), "missing")):
        spoil(folder)
        desk.window.open_project(folder)
        assert not desk.view
        assert cause in desk.reads(desk.dialog())
        assert "1 transcript (" in chosen_backup(desk)
        desk.push("Cancel")


def test_an_unplugged_drive_is_mentioned_once(desk, tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    (tmp_path / "stick").mkdir()
    desk.choose("Second drive")
    assert "restricted recordings too" in desk.reads(desk.dialog())
    desk.push("Choose a folder")
    with desk.qtbot.waitSignal(desk.window.backups.ended, timeout=60_000):
        desk.pick(tmp_path / "stick")
    assert "this computer's own disk" in desk.reads(desk.dialog())
    desk.push("Close")
    desk.choose("Second drive")
    assert "it is plugged in" in desk.reads(desk.dialog())
    desk.push("Close")
    (tmp_path / "stick").rename(tmp_path / "drawer")
    desk.choose("Second drive")
    assert "is not plugged in" in desk.reads(desk.dialog())
    desk.push("Close")
    back_up_now(desk)
    desk.wait(lambda: "is not plugged in" in desk.reads())
    desk.view.notices.withdraw("backup")
    desk.enter("wa")
    back_up_now(desk)
    assert "backup" not in desk.view.notices.shown
    (tmp_path / "drawer").rename(tmp_path / "stick")
    back_up_now(desk)
    assert len(list((tmp_path / "stick").rglob("*.zip"))) == 2


def test_a_backup_file_becomes_a_project_of_its_own(user, tmp_path):
    backup = finish(back_up(make_project(tmp_path, rows=3))).newest
    user.choose("Restore from a backup")
    user.push("Choose the file")
    user.pick(backup.path)
    user.pick(tmp_path / "again")
    user.wait(lambda: user.view and user.view.hand.card)
    assert user.view.project.folder == tmp_path / "again"


def test_a_full_disk_keeps_the_text_on_screen_and_a_protected_one_takes_no_typing(user, disk, tmp_path):  # noqa: F811
    folder = shutil.copytree(make_project(tmp_path, rows=3), disk.folder / "project")
    user.open(folder)
    disk.fill()
    user.enter("wa")
    user.wait(lambda: "Not saved" in user.reads())
    assert (user.editor.text(), transcripts(folder)) == ("wa", [])
    disk.make_room()
    user.press(Key.Key_Return)
    assert transcripts(folder) == ["wa"]
    with user.qtbot.waitSignal(user.window.backups.ended, timeout=60_000):
        user.choose("Close the project")
    disk.protect()
    user.window.open_project(folder)
    assert not user.view
    assert "read-only" in user.reads(user.dialog())
