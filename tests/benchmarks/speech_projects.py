"""Trained Mboshi projects, which several benchmarks share. Each is made once in the work folder."""

import os
import shutil
from pathlib import Path

from earmark.corpus.project import Project
from earmark.formats.table import read_table, write_table
from earmark.loop.exporting.run import export
from earmark.loop.importing.run import ImportOptions, import_paths
from earmark.loop.rounds import idle_passes, retrain
from earmark.loop.settings import change_settings
from earmark.progress import finish

ROWS = {20: 389, 60: 1138}  # by minutes transcribed: the pool's first rows


def mboshi(name):
    return Path(os.environ["EARMARK_TEST_DATA"], "corpora", "mboshi", name).resolve()


def trained_project(work, minutes):
    """The whole pool, as it stands when the idle passes have ended."""
    folder, model = work / f"mboshi-{minutes}", work / f"mboshi-{minutes}.earmark"
    if not model.exists():
        if minutes > 20 and not folder.exists():
            shutil.copytree(trained_project(work, 20)[0], folder)
        rows = read_table(mboshi("pool.tsv"))
        cells = [(row.audio, row.speaker, row.text * (at < ROWS[minutes])) for at, row in enumerate(rows)]
        write_table(work / "pool.tsv", ["audio", "speaker", "text"], cells)
        finish(import_paths(folder, [work / "pool.tsv"], ImportOptions()))
        with Project(folder) as project:
            change_settings(project, features_folder=str(work / "features"))
        finish(retrain(folder))
        finish(idle_passes(folder))
        finish(export(folder, model, "model"))
    return folder, model
