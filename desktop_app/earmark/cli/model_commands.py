"""The commands that need no project. Each imports what it needs, so that the others start quickly."""

import math
from argparse import Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING

from earmark import load_model
from earmark.cli import label_commands
from earmark.cli.terminal import require_encoder, result, say, watch
from earmark.errors import EarmarkError

if TYPE_CHECKING:
    from earmark.recognizer.transcriber import Transcriber


def transcribe(arguments: Namespace) -> None:
    from earmark.loop.drafting import clips_in

    transcriber = _transcriber(arguments)
    clips, problems = watch(clips_in(arguments.paths))
    say(*problems)
    transcripts = watch(transcriber.transcribe_clips(clips))
    rows = [{**asdict(one), "audio": str(one.audio), "text": one.text} for one in transcripts]
    result(arguments.json, rows, (f"{t.audio}\t{t.start:.2f}\t{t.end:.2f}\t{t.text}" for t in transcripts))


def evaluate(arguments: Namespace) -> None:
    from earmark.loop import drafting
    from earmark.recognizer.model_archive import LABELS, kind_of

    if kind_of(arguments.model) == LABELS:
        label_commands.evaluate(arguments)
        return
    cer, wer = watch(drafting.evaluate(_transcriber(arguments), arguments.table))
    result(arguments.json, {"cer": cer, "wer": wer}, [_rates(cer, wer)])


def simulate(arguments: Namespace) -> None:
    from earmark.loop import simulation
    from earmark.loop.settings import Settings, parsed_settings

    of_labels = arguments.task != "transcripts"
    if of_labels != bool(arguments.counts) or (arguments.method and not of_labels):
        raise EarmarkError(
            "--task labels and --task sounds take --counts and --method; transcripts take --minutes."
        )
    names = ("encoder", "seed", "self_training", *(() if of_labels else ("strategy", "unit")))
    settings = {name: getattr(arguments, name) for name in names if getattr(arguments, name) is not None}
    if arguments.features:
        settings["features_folder"] = str(arguments.features.resolve())
    if of_labels:
        label_commands.simulate(arguments, settings)
        return
    settings |= parsed_settings(Settings(), dict(arguments.set))
    settings["encoder"] = require_encoder(Settings(**settings).encoder, arguments.download)
    outcome = watch(simulation.simulate(arguments.pool, arguments.test, arguments.minutes, settings))
    say(*outcome.problems)
    lines = (
        # Rounded down, so that no budget looks passed.
        f"{math.floor(p.minutes * 100 + 1e-9) / 100:7.2f} min  {p.characters:7,} characters"
        f"  {p.words:6,} different words  {p.ngrams:6,} letter sequences  {_rates(p.cer, p.wer)}"
        for p in outcome.points
    )
    result(arguments.json, {"points": [asdict(point) for point in outcome.points]}, lines)


def encoder(arguments: Namespace) -> None:
    from earmark.recognizer.encoder_catalog import encoder_spec, weights_path
    from earmark.recognizer.encoder_download import install_from, is_hub_name

    name = arguments.name
    if arguments.source and is_hub_name(name):  # only the folder can describe it
        name = str(arguments.source.absolute())
    elif arguments.source:
        watch(install_from(encoder_spec(name), arguments.source))
    spec = encoder_spec(require_encoder(name, arguments.download))
    path = None if spec.built_in else str(weights_path(spec))
    result(
        arguments.json,
        {"name": spec.name, "path": path},
        [f"{spec.name} is {f'at {path}' if path else 'built in'}."],
    )


def _transcriber(arguments: Namespace) -> "Transcriber":
    from earmark.recognizer.model_file import holds_encoder, read_model

    if not holds_encoder(arguments.model):
        require_encoder(read_model(arguments.model).encoder, arguments.download)
    return load_model(arguments.model)


def _rates(cer: float, wer: float) -> str:
    return f"{cer:.1f}% letters wrong (CER), {wer:.1f}% words wrong (WER)"
