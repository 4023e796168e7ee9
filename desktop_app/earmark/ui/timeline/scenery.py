"""What is drawn of the item in hand and around it. All of it is computed off the main thread."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from earmark.audio.decoders import Samples
from earmark.audio.overview import extend_overview
from earmark.audio.picture import Picture, picture_of
from earmark.audio.sound import Sound
from earmark.corpus.project import Project
from earmark.corpus.records import Item, digest
from earmark.corpus.surroundings import Neighbour, neighbours_of
from earmark.errors import EarmarkError
from earmark.ui.jobs import Latest

SETTLE_MILLISECONDS = 80  # slower work waits until the sound has started and the window is drawn
_SLACK = 0.01  # of the view: a picture this close to it will do


def unless_unreadable(error: Exception) -> None:
    """For work that nobody waits for. Playing the sound reports a file that cannot be read."""
    if not isinstance(error, EarmarkError | OSError):
        raise error


def _read_neighbours(folder: Path, item: Item) -> list[Neighbour]:
    with Project(folder) as project:
        return neighbours_of(project, item)


class Scenery(QObject):
    pictured = Signal()  # the picture, or which parts of it are wanted
    surveyed = Signal()  # the neighbours or the overview

    def __init__(self, parent: QObject, folder: Path) -> None:
        super().__init__(parent)
        self.picture: Picture | None = None
        self.neighbours: list[Neighbour] | None = None
        self.overview: Samples | None = None
        self.layers = {"spectrogram": True, "pitch": False}
        self._folder = folder
        self._item: Item | None = None
        self._sound: Sound | None = None
        self._cache: Path | None = None  # of the overview
        self._jobs = self._painter, self._reader, self._measurer = Latest(self), Latest(self), Latest(self)
        for job, ready in zip(self._jobs, (self._painted, self._read, self._measured), strict=True):
            job.ready.connect(ready)
            job.failed.connect(unless_unreadable)
        self._later = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self._later.timeout.connect(self._survey)

    def show(self, item: Item | None, sound: Sound | None, picture: Picture | None) -> None:
        for job in self._jobs:
            job.cancel()
        self._item, self._sound, self.picture, self.neighbours = item, sound, picture, None
        cache = self._folder / "cache" / "overviews" / digest(item.recording, item.channel) if item else None
        if cache != self._cache:
            self._cache, self.overview = cache, None
        self._later.start()
        self.surveyed.emit()

    def show_layer(self, name: str, shown: bool) -> None:
        self.layers[name] = shown
        self.pictured.emit()

    def look_at(self, start: float, end: float) -> None:
        picture = self.picture
        if picture and abs(picture.start - start) + abs(picture.end - end) < _SLACK * (end - start):
            self._painter.cancel()
        elif self._sound:
            self._painter.request(picture_of, self._sound, start, end)

    def reread_neighbours(self) -> None:
        if self._item and self._item.recording:
            self._reader.request(_read_neighbours, self._folder, self._item)

    def close(self) -> None:
        self._item = self._sound = None
        self._later.stop()
        for job in self._jobs:
            job.close()

    def _survey(self) -> None:
        if self.neighbours is None:
            self.reread_neighbours()
        if (sound := self._sound) and (self.overview is None or np.isnan(self.overview).any()):
            whole = replace(sound.clip, start=0.0, end=sound.duration)
            self._measurer.request(extend_overview, whole, self._cache, self.overview)

    def _painted(self, picture: Picture) -> None:
        self.picture = picture
        self.pictured.emit()

    def _read(self, neighbours: list[Neighbour]) -> None:
        self.neighbours = neighbours
        self.surveyed.emit()

    def _measured(self, overview: Samples) -> None:
        self.overview = overview
        self._later.start()
        self.surveyed.emit()
