"""The `earmark` command: its arguments, and where faults become a sentence and an exit status."""

import argparse
import io
import math
import multiprocessing
import sys
from collections.abc import Sequence
from pathlib import Path

from earmark import __version__
from earmark.cli import (
    backup_commands,
    file_commands,
    label_commands,
    model_commands,
    project_commands,
    window_commands,
)
from earmark.cli.terminal import say
from earmark.corpus.database import DamagedDatabaseError
from earmark.errors import EarmarkError, explain
from earmark.loop.importing.options import EACH, MIX

_FORMATS = (
    "eaf, textgrid, tsv, sounds, flextext, srt, vtt, model, onnx, arpa, lexicon, mfa, kaldi, ctm, slf or mesh"
)
_CHANGING = ("import", "segments", "locate", "restrict", "train")  # the commands that end with a backup


def main(argv: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # Windows pipes default to less
    words = list(sys.argv[1:] if argv is None else argv)
    parser, commands = _parser()
    if not words or (words[0] not in commands and not words[0].startswith("-")):
        words.insert(0, "open")
    arguments = parser.parse_args(words)
    try:
        status = arguments.run(arguments) or 0
        if words[0] in _CHANGING:
            backup_commands.back_up_changes(arguments.project)
        return status
    except BrokenPipeError:
        return 1
    except (EarmarkError, OSError) as error:
        damaged = isinstance(error, DamagedDatabaseError) and words[0] != "restore"
        say(explain(error) + (" `earmark restore PROJECT` lists its backups." if damaged else ""))
        return 1
    except KeyboardInterrupt:
        say("Stopped.")
        return 130


def _parser() -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser(
        prog="earmark",
        description="Transcribe a language that no recogniser knows. With no command, opens the window.",
    )
    parser.add_argument("--version", action="version", version=f"earmark {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        name: str, run: object, about: str, *paths: str, download: bool = False
    ) -> argparse.ArgumentParser:
        one = commands.add_parser(name, help=about, description=about)
        one.set_defaults(run=run)
        for path in paths:
            one.add_argument(path, type=Path, metavar=path.upper())
        one.add_argument("--json", action="store_true", help="print the result as JSON")
        if download:
            one.add_argument("--download", action="store_true", help="fetch a missing encoder without asking")
        return one

    one = command("open", window_commands.open_window, "open the window; `earmark PROJECT` does the same")
    one.add_argument("project", type=Path, nargs="?", metavar="PROJECT")

    one = command("demo", window_commands.demo, "try Earmark on synthetic calls to a help line")
    one.add_argument("--headless", action="store_true", help="play the rounds in the terminal")

    one = command("import", file_commands.import_files, "add files and folders to a project", "project")
    one.add_argument("paths", type=Path, nargs="+", metavar="PATH")
    one.add_argument("--audio-only", action="store_true", help="leave the transcripts and labels out")
    one.add_argument(
        "--tier", dest="tiers", action="append", default=[], metavar="NAME", help="may be repeated"
    )
    for source in ("column", "tier"):
        about = f"make a label set of this {source}; may be repeated"
        one.add_argument(f"--label-{source}", action="append", default=[], metavar="NAME", help=about)
    one.add_argument("--media", type=Path, metavar="FILE", help="the audio of the annotation file")
    one.add_argument("--channel", type=_channel, default=MIX, metavar="mix|each|N", help="counted from 1")
    one.add_argument("--prefer", choices=("ours", "theirs"), help="where both sides changed a text")
    _add_lattice_options(one)

    one = command("segments", file_commands.segments, "add sounds to a label set", "project")
    one.add_argument("--label-set", required=True, metavar="NAME", help="made if the project lacks it")
    # With nargs="?", argparse would refuse a file that comes after an option.
    one.add_argument("file", type=Path, metavar="[FILE]", help="a TextGrid, EAF or table").required = False
    one.add_argument("--align", action="store_true", help="find the sounds in the transcribed utterances")
    one.add_argument("--pattern", default="", metavar="P", help='which sounds, such as "a / _ N"')
    one.add_argument("--tier", default="", metavar="NAME")
    one.add_argument("--as-labels", action="store_true", help="take the tier's values as labels")
    one.add_argument("--media", type=Path, metavar="FILE", help="the audio of the TextGrid or EAF")
    one.add_argument("--label-column", default="", metavar="NAME", help="the table's column of labels")

    one = command("inspect", file_commands.inspect, "show what a file holds", "file")
    one.add_argument("--pivot", choices=("best", "longest", "random"), default="best")
    one.add_argument("--no-times", dest="use_times", action="store_false", help="align without times")
    _add_lattice_options(one)

    command("locate", file_commands.locate, "find recordings that have moved", "project", "folder")

    one = command("restrict", file_commands.restrict, "keep recordings out of every export", "project")
    one.add_argument("paths", type=Path, nargs="+", metavar="AUDIO")
    one.add_argument("--lift", action="store_true", help="allow them again")

    one = command("train", project_commands.train, "retrain the model", "project", download=True)
    one.add_argument("--encoder", metavar="NAME", help="switch the project to this encoder; all work is kept")
    one.add_argument("--label-set", metavar="NAME", help="train this label set's model instead")
    _add_choices(one)

    one = command("select", project_commands.select, "list the next batch, changing nothing", "project")
    size = one.add_mutually_exclusive_group(required=True)
    size.add_argument("--minutes", type=_positive, metavar="M")
    size.add_argument("--count", type=_count, metavar="N")
    one.add_argument("--label-set", metavar="NAME", help="the next batch of this label set instead")

    command("status", project_commands.status, "count what is in a project", "project")

    one = command("backup", backup_commands.backup, "back up a project now, if it has changed", "project")
    drive = one.add_mutually_exclusive_group()
    drive.add_argument("--second-drive", type=Path, metavar="FOLDER", help="copy backups there from now on")
    drive.add_argument("--no-second-drive", action="store_true", help="stop doing so")

    one = command("restore", backup_commands.restore, "list the backups, or go back to one", "project")
    one.add_argument("backup", type=Path, nargs="?", metavar="BACKUP", help="a name from the list, or a file")

    one = command("export", file_commands.export, "write the model or the transcripts", "project", "out")
    one.add_argument("--format", required=True, type=str.lower, metavar="NAME", help=_FORMATS)
    one.add_argument("--drafts", action=argparse.BooleanOptionalAction, help="include the machine's drafts")
    one.add_argument("--aligned", action="store_true", help="add tiers of words and letters (eaf, textgrid)")
    one.add_argument("--template", type=Path, metavar="EAF", help="the tiers for recordings that had none")
    one.add_argument("--with-encoder", action="store_true", help="put the encoder inside the model file")
    one.add_argument("--label-set", default="", metavar="NAME", help="write this label set's model instead")

    one = command(
        "transcribe", model_commands.transcribe, "draft audio files or a table", "model", download=True
    )
    one.add_argument("paths", type=Path, nargs="+", metavar="PATH")

    command("label", label_commands.label, "label the rows of a table", "model", "table", download=True)

    one = command(
        "evaluate", model_commands.evaluate, "score a model on a table", "model", "table", download=True
    )
    one.add_argument("--label-column", default="label", metavar="NAME")

    one = command(
        "simulate", model_commands.simulate, "run the loop on a table of answers", "pool", download=True
    )
    one.add_argument("--test", type=Path, required=True, metavar="TABLE")
    one.add_argument(
        "--task", type=str.lower, choices=("transcripts", "labels", "sounds"), default="transcripts"
    )
    size = one.add_mutually_exclusive_group(required=True)
    size.add_argument("--minutes", type=_budgets, metavar="5,10,20", help="cumulative budgets of speech")
    size.add_argument("--counts", type=_counts, metavar="500,1000", help="cumulative budgets of labels")
    one.add_argument("--label-column", default="label", metavar="NAME")
    one.add_argument("--batch", type=_count, metavar="N", help="labels between two trainings")
    one.add_argument("--strategy", type=str.lower, metavar="NAME")
    one.add_argument("--unit", type=str.lower, metavar="NAME", help="utterance, stretch or recording")
    one.add_argument("--encoder", metavar="NAME")
    one.add_argument("--no-self-training", dest="self_training", action="store_false")
    _add_choices(one)
    one.add_argument(
        "--features", type=Path, metavar="FOLDER", help="keep encoder features here between runs"
    )
    one.add_argument("--seed", type=int, default=0, metavar="N")

    one = command("encoder", model_commands.encoder, "install an encoder on this computer", download=True)
    one.add_argument("name", metavar="NAME")
    one.add_argument(
        "--from", dest="source", type=Path, metavar="FOLDER", help="take it from a folder or file"
    )
    return parser, list(commands.choices)


def _add_lattice_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("lattices")
    group.add_argument("--words", type=Path, metavar="FILE", help="Kaldi's words.txt")
    group.add_argument("--segments", type=Path, metavar="FILE", help="Kaldi's segments file")
    group.add_argument("--acoustic-scale", type=_positive, metavar="X")
    group.add_argument("--frame-shift", type=_positive, metavar="SECONDS")
    group.add_argument("--non-words", type=lambda text: tuple(text.split(",")), metavar="A,B")


def _add_choices(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--method", type=str.lower, metavar="NAME", help="how labels are learned")
    parser.add_argument(
        "--set",
        type=lambda text: text.partition("=")[::2],
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="change an advanced setting; may be repeated",
    )


def _channel(text: str) -> int:
    if text.isdecimal() and int(text):
        return int(text)
    named = {"mix": MIX, "each": EACH, "left": 1, "right": 2}
    if text.lower() not in named:
        raise argparse.ArgumentTypeError(f"{text!r} is not mix, each, left, right or a number from 1")
    return named[text.lower()]


def _positive(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")
    return number


def _budgets(text: str) -> list[float]:
    return [_positive(part) for part in text.split(",")]


def _count(text: str) -> int:
    if not (text.strip().isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _counts(text: str) -> list[int]:
    return [_count(part) for part in text.split(",")]
