"""A colleague's model as a project's starting point."""

from pathlib import Path
from tempfile import TemporaryDirectory

from earmark.corpus.records import TRANSCRIPT
from earmark.errors import EarmarkError
from earmark.loop.background import SEED
from earmark.loop.importing.intake import Intake
from earmark.loop.settings import change_settings, settings_of
from earmark.progress import Job, Progress
from earmark.recognizer.encoder_catalog import encoder_spec, is_installed
from earmark.recognizer.encoder_download import install_from


def import_model(intake: Intake, path: Path) -> Job[None]:
    from earmark.recognizer.model_file import read_model, unpack_encoder, write_model  # imports numba

    yield Progress(f"Reading {path.name}")
    project, model = intake.project, read_model(path)
    spec, own = encoder_spec(model.encoder), settings_of(project).encoder
    if project.models.newest(TRANSCRIPT) and own != spec.name:
        raise EarmarkError(f"{path} was made with the {spec.name} encoder, and this project uses {own}.")
    with TemporaryDirectory(prefix="earmark-") as scratch:
        if not is_installed(spec) and (weights := unpack_encoder(path, Path(scratch))):
            yield from install_from(spec, weights)
        slim = Path(scratch, "model")
        write_model(model.for_export(), slim)
        with project.transaction():
            new = project.originals.keep(path, slim.read_bytes(), SEED, None, {})
            change_settings(project, encoder=spec.name)
            if "orthography" not in project.settings():
                change_settings(project, orthography=model.orthography)
    if new:
        intake.report.notes.append(f"The project will start from the model {path.name}.")
