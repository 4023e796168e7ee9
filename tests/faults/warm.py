"""Imported once by the server that the windows and workers are forked from, so that each starts at once."""

import gc
import os
from importlib import import_module
from pathlib import Path

from earmark.loop.rounds import retrain
from earmark.progress import finish

for name in ("tests.faults.victim", "earmark.ui.project_view", "earmark.loop.backups.making"):
    import_module(name)
finish(retrain(Path(os.environ["EARMARK_WARMING_PROJECT"])))
gc.freeze()
