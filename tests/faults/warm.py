"""Imported once by the server that the windows and workers are forked from, so that each starts at once."""

import gc
import os
import threading
from importlib import import_module
from pathlib import Path

from earmark.loop.rounds import retrain
from earmark.progress import finish
from earmark.recognizer import side_by_side

for name in ("tests.faults.victim", "earmark.ui.project_view", "earmark.loop.backups.making"):
    import_module(name)
finish(retrain(Path(os.environ["EARMARK_WARMING_PROJECT"])))
side_by_side._pool.cache_clear()  # a forked process would wait for ever for threads that it does not have
gc.collect()
for thread in set(threading.enumerate()) - {threading.current_thread()}:
    thread.join(30)
    assert not thread.is_alive(), thread
gc.freeze()
