"""The sound of the item in hand, and the playhead. Times are seconds from the item's start."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from earmark.audio.decoders import Samples
from earmark.audio.playback import Player
from earmark.audio.reading import read
from earmark.corpus.project import Project
from earmark.corpus.records import Item
from earmark.errors import EarmarkError, explain
from earmark.loop.clips import MissingAudioError, clip_of
from earmark.ui.jobs import Latest

_HIGHEST_RATE = 48000
_FRAME_MILLISECONDS = 25


@dataclass(frozen=True)
class Sound:
    samples: Samples
    rate: int


def _read_sound(folder: Path, item: Item) -> Sound:
    with Project(folder) as project:
        clip = clip_of(project, item)
        rate = min(project.recordings.get(item.recording or "").sample_rate, _HIGHEST_RATE)
    return Sound(read(clip, rate), rate)


class Listening(QObject):
    changed = Signal()  # another item, or its sound has arrived
    moved = Signal()  # the playhead, or whether it is running

    def __init__(self, parent: QObject, folder: Path) -> None:
        super().__init__(parent)
        self.item: Item | None = None
        self.sound: Sound | None = None
        self.trouble = ""  # why nothing can be heard
        self.missing = False  # the trouble is that the file has moved
        self.player = Player()
        self._folder = folder
        self._play_from: float | None = None  # as soon as the sound has been read
        self._reader = Latest(self)
        self._reader.ready.connect(self._arrived)
        self._reader.failed.connect(self._unreadable)
        self._frames = QTimer(self, interval=_FRAME_MILLISECONDS)
        self._frames.timeout.connect(self._frame)

    def load(self, item: Item | None, play: bool) -> None:
        self.player.close()
        self.item, self.sound = item, None
        self._play_from = 0.0 if play else None
        if item and item.recording:
            self._reader.request(_read_sound, self._folder, item)
        else:
            self.trouble = ""
            self._reader.cancel()
        self.changed.emit()
        self._frame()

    def play(self, start: float = 0.0) -> None:
        self._sound(start)

    def toggle(self) -> None:
        self._sound(None)

    def close(self) -> None:
        self._frames.stop()
        self._reader.close()
        self.player.close()

    def _sound(self, start: float | None) -> None:
        if not self.sound:
            self._play_from = start or 0.0
            if self.trouble and self.item:  # its drive may be plugged in by now
                self._reader.request(_read_sound, self._folder, self.item)
            return
        try:
            if start is None:
                self.player.toggle()
            else:
                self.player.play(start)
            self.trouble = ""
        except EarmarkError as error:
            self.trouble = str(error)
        self._frames.start()
        self._frame()

    def _arrived(self, sound: Sound) -> None:
        self.sound, self.trouble, self.missing = sound, "", False
        self.player.load(sound.samples, sound.rate)
        if self._play_from is not None:
            self.play(self._play_from)
        self.changed.emit()
        self._frame()

    def _unreadable(self, error: Exception) -> None:
        if not isinstance(error, EarmarkError | OSError):
            raise error
        self.trouble, self.missing = explain(error), isinstance(error, MissingAudioError)
        self._frame()

    def _frame(self) -> None:
        if not self.player.playing:
            self._frames.stop()
        self.moved.emit()
