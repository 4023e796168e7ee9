"""What the window lends to whichever project is open."""

from dataclasses import dataclass

from earmark.ui.jobs import JobQueue
from earmark.ui.menus import Menus
from earmark.ui.preferences import Preferences
from earmark.ui.status_bar import StatusBar


@dataclass(frozen=True)
class Shell:
    menus: Menus
    status_bar: StatusBar
    preferences: Preferences
    training: JobQueue
    labelling: (
        JobQueue  # the label sets' training, which takes seconds and must not wait for the recogniser's
    )
    errands: JobQueue  # imports, exports and downloads, which must never wait for training
