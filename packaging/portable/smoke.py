"""Use a built program as a new user would: python packaging/portable/smoke.py dist/Earmark

It needs only Python's own library. The program gets an empty home folder and an empty PATH.
On Linux the window needs a display, such as xvfb-run's.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

_PATIENCE_SECONDS = 1200
_ROWS = 12
_KEPT = ("SYSTEMROOT", "DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "OMP_NUM_THREADS")
_HOMES = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP", "TMPDIR")


class Program:
    def __init__(self, folder: Path, home: Path) -> None:
        self.folder, self.home, self.data = folder, home, home / "data"
        self._executables = folder / "Contents/MacOS" if sys.platform == "darwin" else folder
        self._environment = {name: os.environ[name] for name in _KEPT if name in os.environ}
        self._environment |= dict.fromkeys(_HOMES, str(home)) | {"PATH": "", "EARMARK_HOME": str(self.data)}

    def start(self, name: str, *arguments: object, output: int | None = None) -> subprocess.Popen:
        executable = self._executables / (f"{name}.exe" if sys.platform == "win32" else name)
        command = [str(word) for word in (executable, *arguments)]
        return subprocess.Popen(
            command, cwd=self.home, env=self._environment, stdin=subprocess.DEVNULL, stdout=output
        )

    def run(self, *arguments: object) -> Any:
        with self.start("earmark-cli", *arguments, "--json", output=subprocess.PIPE) as process:
            printed = process.communicate()[0]
        require(process.returncode == 0, f"earmark-cli {arguments[0]} ended with {process.returncode}")
        return json.loads(printed)


def require(condition: object, fault: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {fault}")


def stamps(folder: Path, pattern: str = "*") -> dict[Path, int]:
    return {path: path.lstat().st_mtime_ns for path in folder.rglob(pattern)}


def fits_a_stick(program: Program) -> None:
    paths = list(program.folder.rglob("*"))
    require(len({str(path).casefold() for path in paths}) == len(paths), "two names differ only in case")
    for path in paths:
        require(not re.search(r'[<>:"\\|?*]|[. ]$', path.name), f"FAT cannot hold the name {path}")
        require(sys.platform == "darwin" or not path.is_symlink(), f"{path} is a link")


def demo_learns(program: Program) -> None:
    errors = [point["cer"] for point in program.run("demo", "--headless")["points"]]
    require(errors[-1] < errors[0], f"the demo's errors did not fall: {errors}")


def window_trains_without_compiling_again(program: Program) -> None:
    compiled = stamps(program.data, "*.nbc")
    require(compiled, "nothing that numba compiled was kept")
    demo, deadline = program.data / "Demo", time.monotonic() + _PATIENCE_SECONDS
    with program.start("Earmark", "demo") as window:
        try:
            while not (any(demo.glob("models/*")) and program.run("status", demo)["models"]):
                require(window.poll() is None, f"the window closed with {window.returncode}")
                require(time.monotonic() < deadline, "the window's worker trained no model")
                time.sleep(3)
        finally:
            window.kill()
    require(compiled.items() <= stamps(program.data, "*.nbc").items(), "the window compiled kernels again")


def labels_are_learned(program: Program) -> None:
    trained = program.run("train", program.data / "Demo", "--label-set", "Call type", "--method", "svm")
    require(trained["model"], "the demo's label set has no model")


def encoder_transcribes(program: Program, encoder: str) -> None:
    calls, work = next(program.folder.rglob("calls.tsv")), program.home / encoder
    work.mkdir()
    audio = shutil.copyfile(calls.with_name("calls01.ogg"), work / "calls01.ogg")
    (work / "few.tsv").write_bytes(b"".join(calls.read_bytes().splitlines(keepends=True)[: 1 + _ROWS]))
    program.run("import", work / "project", work / "few.tsv")
    program.run("train", work / "project", "--encoder", encoder)
    program.run("export", work / "project", work / "model.earmark", "--format", "model")
    drafts = program.run("transcribe", work / "model.earmark", audio)
    require(len(drafts) > 1, "the speech detector did not cut the recording")
    require(any(draft["text"] for draft in drafts), f"the model on {encoder} wrote nothing")
    print(f"  {encoder} heard: {drafts[0]['text']}")


def default_encoder_transcribes_and_exports(program: Program) -> None:
    encoder = "whisper-small" if any(program.folder.rglob("encoders/whisper-small.*")) else "log-mel"
    encoder_transcribes(program, encoder)
    require(not any(program.data.glob("encoders/*")), "the carried encoder was copied")
    for kind in ("onnx", "eaf"):
        out = program.home / f"export.{kind}"
        program.run("export", program.home / encoder / "project", out, "--format", kind)
        require(out.exists(), f"{out} was not written")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("program", type=Path, help="the folder Earmark, or Earmark.app")
    parser.add_argument("--encoder", metavar="NAME", help="also try this one, such as w2v-bert")
    parser.add_argument("--from", dest="source", type=Path, help="take it from here, and not from the hub")
    arguments = parser.parse_args()
    checks = (
        fits_a_stick,
        demo_learns,
        window_trains_without_compiling_again,
        labels_are_learned,
        default_encoder_transcribes_and_exports,
    )
    with TemporaryDirectory(prefix="earmark ŋɔ́ 語 ", ignore_cleanup_errors=True) as home:
        program = Program(arguments.program.resolve(), Path(home))
        before = stamps(program.folder)
        for check in checks:
            print(check.__name__.replace("_", " "), flush=True)
            check(program)
        if arguments.encoder:
            source = ["--from", arguments.source.resolve()] if arguments.source else ["--download"]
            encoder_transcribes(program, program.run("encoder", arguments.encoder, *source)["name"])
        require(stamps(program.folder) == before, "the program wrote in its own folder")
    print("All passed.")


if __name__ == "__main__":
    main()
