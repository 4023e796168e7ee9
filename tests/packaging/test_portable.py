import configparser
import os
import shutil
import subprocess
import sys

import pytest
from PySide6.QtGui import QImageReader


@pytest.fixture
def scripts(scripts):
    return scripts / "portable"


@pytest.mark.parametrize(("kind", "largest"), [("ico", 256), ("icns", 1024)])
def test_qt_reads_the_drawing_at_every_size_of_an_icon(load, tmp_path, kind, largest):
    path = tmp_path / f"icon.{kind}"
    path.write_bytes(getattr(load("icons"), kind)())
    reader, sizes = QImageReader(str(path)), set()
    for number in range(reader.imageCount()):
        reader.jumpToImage(number)
        image = reader.read()
        size = image.width()
        sizes.add(size)
        assert image.pixelColor(0, 0).alpha() == 0
        assert image.pixelColor(size // 4, size * 13 // 16).name() == "#0f766e"
    assert {32, largest} <= sizes


@pytest.mark.skipif(sys.platform != "linux", reason="the menu is Linux's")
def test_the_menu_entry_starts_the_program_from_any_folder(scripts, tmp_path):
    folder = shutil.copytree(scripts, tmp_path / "100% $ŋɔ́ 'stick'")
    (folder / "Earmark").symlink_to(shutil.which("true"))
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path)}
    subprocess.run(["sh", folder / "add-to-menu.sh"], env=environment, check=True)
    menu = configparser.ConfigParser(interpolation=None)
    menu.read(tmp_path / "applications/Earmark.desktop", encoding="utf-8")
    entry = menu["Desktop Entry"]
    assert entry["Icon"] == str(folder / "earmark.svg")
    assert subprocess.run(entry["Exec"].split(), cwd=entry["Path"]).returncode == 0


def test_a_windowed_program_can_print(load, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", None)
        patch.setattr(sys, "stderr", None)
        load("launcher").supply_streams()
        with sys.stdout, sys.stderr:
            assert [stream.write("ŋɔ") for stream in (sys.stdout, sys.stderr)] == [2, 2]
