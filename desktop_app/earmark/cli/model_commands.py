"""The commands that need no project. Each imports what it needs, so that the others start quickly."""

from argparse import Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING

from earmark import load_model
from earmark.cli.terminal import require_encoder, result, say, watch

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

    cer, wer = watch(drafting.evaluate(_transcriber(arguments), arguments.table))
    result(arguments.json, {"cer": cer, "wer": wer}, [_rates(cer, wer)])


def simulate(arguments: Namespace) -> None:
    from earmark.loop import simulation
    from earmark.loop.settings import Settings

    names = ("encoder", "strategy", "seed", "self_training")
    settings = {name: getattr(arguments, name) for name in names if getattr(arguments, name) is not None}
    settings |= dict(arguments.set)
    if arguments.features:
        settings["features_folder"] = str(arguments.features.resolve())
    require_encoder(Settings(**settings).encoder, arguments.download)
    outcome = watch(simulation.simulate(arguments.pool, arguments.test, arguments.minutes, settings))
    say(*outcome.problems)
    lines = (
        f"{p.minutes:6.1f} min  {p.characters:7,} characters  {_rates(p.cer, p.wer)}" for p in outcome.points
    )
    result(arguments.json, {"points": [asdict(point) for point in outcome.points]}, lines)


def encoder(arguments: Namespace) -> None:
    from earmark.recognizer.encoder_catalog import encoder_spec, weights_path
    from earmark.recognizer.encoder_download import install_from

    spec = encoder_spec(arguments.name)
    if arguments.source and spec.repository:
        watch(install_from(spec, arguments.source))
    require_encoder(spec.name, arguments.download)
    path = str(weights_path(spec)) if spec.repository else None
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
