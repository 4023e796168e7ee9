"""The `earmark` command: its arguments, and where faults become a sentence and an exit status."""

import argparse
import io
import math
import multiprocessing
import sys
from collections.abc import Sequence
from pathlib import Path

from earmark import __version__
from earmark.cli import model_commands, project_commands, window_commands
from earmark.cli.terminal import say
from earmark.errors import EarmarkError, explain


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
        return arguments.run(arguments) or 0
    except BrokenPipeError:
        return 1
    except (EarmarkError, OSError) as error:
        say(explain(error))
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

    one = command("import", project_commands.import_files, "add files and folders to a project", "project")
    one.add_argument("paths", type=Path, nargs="+", metavar="PATH")
    one.add_argument("--audio-only", action="store_true", help="leave the transcripts out")

    one = command("train", project_commands.train, "retrain the model", "project", download=True)
    one.add_argument("--encoder", metavar="NAME", help="switch the project to this encoder; all work is kept")

    one = command("select", project_commands.select, "list the next batch, changing nothing", "project")
    one.add_argument("--minutes", type=_positive, required=True, metavar="M")

    command("status", project_commands.status, "count what is in a project", "project")

    one = command("export", project_commands.export, "write the model or the transcripts", "project", "out")
    one.add_argument("--format", required=True, type=str.lower, help="model or tsv")

    one = command(
        "transcribe", model_commands.transcribe, "draft audio files or a table", "model", download=True
    )
    one.add_argument("paths", type=Path, nargs="+", metavar="PATH")

    command("evaluate", model_commands.evaluate, "score a model on a table", "model", "table", download=True)

    one = command(
        "simulate", model_commands.simulate, "run the loop on a transcribed table", "pool", download=True
    )
    one.add_argument("--test", type=Path, required=True, metavar="TABLE")
    one.add_argument("--minutes", type=_budgets, required=True, metavar="5,10,20", help="cumulative budgets")
    one.add_argument("--strategy", type=str.lower, metavar="NAME")
    one.add_argument("--encoder", metavar="NAME")
    one.add_argument("--no-self-training", dest="self_training", action="store_false")
    one.add_argument("--seed", type=int, default=0, metavar="N")

    one = command("encoder", model_commands.encoder, "install an encoder on this computer", download=True)
    one.add_argument("name", metavar="NAME")
    one.add_argument(
        "--from", dest="source", type=Path, metavar="FOLDER", help="take it from a folder or file"
    )
    return parser, list(commands.choices)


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
