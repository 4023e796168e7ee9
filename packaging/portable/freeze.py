"""Build the portable program in dist/: python packaging/bootstrap.py build [--with-encoder]"""

import argparse
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import icons
import notices
import PyInstaller.__main__
from kernel_cache import BUILD_STAMP

from earmark.cli.terminal import require_encoder
from earmark.errors import EarmarkError
from earmark.recognizer.encoder_catalog import DEFAULT_ENCODER, encoder_spec, weights_path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
WORK = ROOT / "build"
PROGRAM = ROOT / "dist" / ("Earmark.app" if sys.platform == "darwin" else "Earmark")
# These hold 110 MB of symbols. Stripping all libraries would break some that their wheels have patched.
_STRIPPED = ("libtorch_cpu.so", "libtorch_python.so", "libllvmlite.so")


def prepare(with_encoder: bool) -> None:
    """Make what the recipe takes from the work folder. All of `carried` goes into the program."""
    carried = WORK / "carried"
    if carried.exists():
        shutil.rmtree(carried)
    (carried / "licences").mkdir(parents=True)
    (WORK / "earmark.ico").write_bytes(icons.ico())
    (WORK / "earmark.icns").write_bytes(icons.icns())
    (carried / BUILD_STAMP).write_text(uuid.uuid4().hex, encoding="ascii")
    shutil.copyfile(ROOT / "LICENSE", carried / "licences/Earmark.txt")
    shutil.copyfile(ROOT / "docs/licences.md", carried / "licences/Overview.md")
    shutil.copyfile(notices.of_python(), carried / "licences/Python.txt")
    if with_encoder:
        spec = encoder_spec(require_encoder(DEFAULT_ENCODER, may_download=True))
        folder = carried / "encoders"
        folder.mkdir()
        shutil.copyfile(weights_path(spec), folder / weights_path(spec).name)
        (folder / f"{spec.name}-licence.txt").write_text(notices.of_encoder(spec), encoding="utf-8")


def finish_for_linux() -> None:
    subprocess.run(["strip", *(file for name in _STRIPPED for file in PROGRAM.rglob(name))], check=True)
    for file in (HERE / "Earmark.desktop", HERE / "add-to-menu.sh", icons.DRAWING):
        shutil.copy(file, PROGRAM)


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the portable program in dist/.")
    parser.add_argument(
        "--with-encoder", action="store_true", help="carry the default encoder, downloading it if need be"
    )
    prepare(parser.parse_args().with_encoder)
    folders = ["--workpath", str(WORK), "--distpath", str(PROGRAM.parent)]
    PyInstaller.__main__.run([str(HERE / "earmark.spec"), "--noconfirm", *folders])
    if sys.platform == "linux":
        finish_for_linux()
    sizes = [file.lstat().st_size for file in PROGRAM.rglob("*") if file.is_file()]
    print(f"{PROGRAM} holds {sum(sizes) / 1e6:,.0f} MB in {len(sizes):,} files.")


if __name__ == "__main__":
    try:
        main()
    except EarmarkError as error:
        sys.exit(str(error))
