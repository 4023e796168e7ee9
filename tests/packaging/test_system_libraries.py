import os
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems get all from wheels")

MISSING = ["libportaudio.so.2", "a font"]
APT = "apt-get install -y --no-install-recommends fonts-dejavu-core libportaudio2"


@pytest.fixture
def provide(load, tmp_path, monkeypatch):
    """Run on a PATH of programs that only record their command lines, and return those lines."""
    log = tmp_path / "log"
    log.touch()

    def run(*programs, user=0, status=0):
        for name in programs:
            (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >> "{log}"\nexit {status}\n')
            (tmp_path / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setattr(os, "geteuid", lambda: user)
        load("system_libraries").provide(MISSING)
        return log.read_text().splitlines()

    return run


def test_finds_only_what_is_missing(load, monkeypatch, tmp_path):
    libraries = load("system_libraries")
    monkeypatch.setattr(libraries, "LIBRARIES", ["libm.so.6", "libabsent.so.1"])
    monkeypatch.setattr(libraries, "FONT_FOLDERS", [tmp_path, tmp_path / "absent"])
    assert libraries.find_missing() == ["libabsent.so.1", "a font"]
    (tmp_path / "Sans.ttf").touch()
    assert libraries.find_missing() == ["libabsent.so.1"]


@pytest.mark.parametrize(
    "lines",
    [
        ["apt-get update", APT],
        ["dnf install -y dejavu-sans-fonts libportaudio.so.2()(64bit)"],
        ["pacman -S --needed --noconfirm portaudio ttf-dejavu"],
        ["zypper --non-interactive install dejavu-fonts libportaudio.so.2()(64bit)"],
    ],
)
def test_root_installs_without_asking(provide, lines):
    assert provide(lines[0].split()[0]) == lines


@pytest.mark.parametrize(
    ("answer", "lines"), [("Y\n", ["sudo apt-get update", f"sudo {APT}"]), ("n\n", []), ("\n", [])]
)
def test_a_user_at_a_terminal_is_asked(provide, monkeypatch, answer, lines):
    keyboard, terminal = os.openpty()
    with (
        os.fdopen(keyboard, "w") as keys,
        os.fdopen(terminal) as stdin,
        os.fdopen(os.dup(terminal), "w") as stderr,
    ):
        print(answer, end="", file=keys, flush=True)
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdin", stdin)
            patch.setattr(sys, "stderr", stderr)
            assert provide("apt-get", "sudo", user=1000) == lines


def test_with_no_terminal_the_line_is_printed(provide, capfd):
    assert provide("apt-get", "sudo", user=1000) == []
    assert f"sudo {APT}" in capfd.readouterr().err


def test_after_a_failed_install_the_line_is_printed(provide, capfd):
    provide("apt-get", status=100)
    assert APT in capfd.readouterr().err


def test_with_no_known_package_manager_the_libraries_are_named(provide, capfd):
    provide()
    assert "libportaudio.so.2, a font" in capfd.readouterr().err
