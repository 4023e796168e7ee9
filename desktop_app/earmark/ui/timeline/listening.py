"""The sound of the item in hand, and the playhead. Times are seconds from the item's start."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from earmark.audio.output import OUTPUT
from earmark.audio.picture import Picture, picture_of
from earmark.audio.playback import Player
from earmark.audio.sound import CONTEXT_SECONDS, Sound, open_sound
from earmark.corpus.project import Project
from earmark.corpus.records import Item, Kind
from earmark.errors import EarmarkError, explain
from earmark.loop.clips import MissingAudioError, clip_of
from earmark.ui.jobs import Latest
from earmark.ui.timeline.axis import Axis, opening_view
from earmark.ui.timeline.scenery import Scenery, unless_unreadable

Span = tuple[float, float]

_HIGHEST_RATE = 48000
_FRAME_MILLISECONDS = 25
_LOOP_GAP_MILLISECONDS = 400
_REWIND_SECONDS = 0.75  # about a word or two, to pick up the thread
_UNHEARD_SECONDS = 0.15  # at either end of an utterance that still counts as played through
_SHORTEST_SECONDS = 0.05


def _read_sound(folder: Path, item: Item) -> Sound:
    with Project(folder) as project:
        clip, recording = clip_of(project, item), project.recordings.get(item.recording or "")
    return open_sound(clip, min(recording.sample_rate, _HIGHEST_RATE), recording.duration)


def _read_ahead(folder: Path, item: Item) -> tuple[str, Sound, Picture]:
    sound = _read_sound(folder, item)
    return item.id, sound, picture_of(sound, *opening_view(sound))


class Listening(QObject):
    changed = Signal()  # another item, or its sound has arrived
    moved = Signal()  # the playhead, or whether it is running
    marked = Signal()  # the selection, or a boundary in mid-drag
    bounds_dragged = Signal(float, float)  # where the user wants the item to start and end
    neighbour_chosen = Signal(str)

    def __init__(self, parent: QObject, folder: Path, recutting: bool = True) -> None:
        super().__init__(parent)
        self.recutting = recutting  # whether the boundaries can be dragged
        self.item: Item | None = None
        self.sound: Sound | None = None
        self.selection: Span | None = None
        self.bounds: Span = (0.0, 0.0)  # as drawn: the item's own, except in mid-drag
        self.trouble = ""  # why nothing can be heard
        self.missing = False  # the trouble is that the file has moved
        self.speed = 1.0
        self.looping = False
        self.player = Player()
        self.axis = Axis(self)
        self.scenery = Scenery(self, folder)
        self._folder = folder
        self._span: Span = (0.0, 0.0)  # what resuming and looping play
        self._from = 0.0  # where the sound last started
        self._heard_to = 0.0
        self._waiting = False  # to play the span as soon as the sound has been read
        self.ahead: tuple[str, Sound, Picture] | None = None
        self._reader, self._prefetcher = Latest(self), Latest(self)
        self._reader.ready.connect(self._arrived)
        self._reader.failed.connect(self._unreadable)
        self._prefetcher.ready.connect(self._prefetched)
        self._prefetcher.failed.connect(unless_unreadable)
        self._frames = QTimer(self, interval=_FRAME_MILLISECONDS)
        self._frames.timeout.connect(self._frame)
        self._gap = QTimer(self, singleShot=True, interval=_LOOP_GAP_MILLISECONDS)
        self._gap.timeout.connect(lambda: self.play_span(*self._span))

    @property
    def position(self) -> float:
        return self.player.position

    @property
    def playing(self) -> bool:
        """Also in the gap between two rounds of a loop."""
        return self.player.playing or self._gap.isActive()

    @property
    def heard(self) -> bool:
        """Whether the item has been played through, at one go or in pieces."""
        return self._heard_to > max(0.0, self._seconds - _UNHEARD_SECONDS)

    def load(self, item: Item | None, play: bool) -> None:
        self._halt(0.0)
        self._reader.cancel()
        self.item, self.selection, self._heard_to, self._waiting = item, None, 0.0, play
        self._span = self.bounds = (0.0, self._seconds)
        if item and self.ahead and self.ahead[0] == item.id and self.ahead[1].clip.path.exists():
            self._arrived(*self.ahead[1:])
            return
        if item and item.recording:
            self._reader.request(_read_sound, self._folder, item)
        else:
            self.trouble = ""
        self._show(None, None)

    def prefetch(self, item: Item) -> None:
        """Get ready the item that is likely to be loaded next."""
        if item.recording and not (self.ahead and self.ahead[0] == item.id):
            self._prefetcher.request(_read_ahead, self._folder, item)

    def play(self, start: float = 0.0) -> None:
        """To the item's end; from beyond that, to the end of the context in the lanes."""
        self.play_span(start, self._seconds if start < self._seconds else self.axis.end)

    def play_span(self, start: float, end: float) -> None:
        self._span = (start, end)
        self._sound(start)

    def play_selection(self) -> None:
        self.play_span(*self.selection or (0.0, self._seconds))

    def play_with_context(self) -> None:
        if self.item and self.item.kind == Kind.SOUND and self.sound:  # seconds more would drown it
            self.play_span(self.axis.start, self.axis.end)
            return
        self.axis.include_context()
        self.play_span(-CONTEXT_SECONDS, self._seconds + CONTEXT_SECONDS)

    def toggle(self) -> None:
        """Pause, or resume a little earlier. Once a span has ended, play the item from its start."""
        start, end = self._span
        if self.playing:
            self.pause()
        elif self.player.finished and self.looping:
            self._sound(start)
        elif self.player.finished or self.position >= end:
            self.play()
        else:
            self._sound(max(start, self.position - _REWIND_SECONDS))

    def pause(self) -> None:
        self._gap.stop()
        self.player.pause()
        self._frames.stop()
        self._frame()

    def step(self, seconds: float) -> None:
        """Move the playhead in silence."""
        self._halt(min(max(self.position + seconds, self.axis.start), self.axis.end))
        self._span = (self.position, self._seconds)
        self.moved.emit()

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        if self.player.playing:
            self._sound(self.position)

    def set_looping(self, looping: bool) -> None:
        self.looping = looping
        if not looping:
            self._gap.stop()
            self.moved.emit()

    def select(self, span: Span | None) -> None:
        self.selection = span
        self.marked.emit()

    def drag_bound(self, side: int, time: float) -> None:
        """Show the start (side 0) or the end (side 1) somewhere else, though never past the other."""
        if self.sound:
            time, (start, end) = self.sound.inside(time), self.bounds
            if side and time >= start + _SHORTEST_SECONDS:
                self.bounds = (start, time)
            elif not side and time <= end - _SHORTEST_SECONDS:
                self.bounds = (time, end)
            self.marked.emit()

    def drop_bound(self) -> None:
        wanted, self.bounds = self.bounds, (0.0, self._seconds)
        self.marked.emit()
        if wanted != self.bounds:
            self.bounds_dragged.emit(*wanted)

    def close(self) -> None:
        self._halt(0.0)
        self.item = None
        for part in (self._reader, self._prefetcher, self.scenery, OUTPUT):
            part.close()

    @property
    def _seconds(self) -> float:
        return self.item.seconds if self.item else 0.0

    def _halt(self, position: float) -> None:
        self._gap.stop()
        self._frames.stop()
        self._count_heard()
        self.player.seek(position)
        self._from = float("inf")

    def _sound(self, start: float) -> None:
        if not self.sound:
            self._waiting = True
            if self.trouble and self.item:  # its drive may be plugged in by now
                self._reader.request(_read_sound, self._folder, self.item)
            return
        self._halt(start)
        try:
            self.player.play(self.sound, start, self._span[1], self.speed)
        except EarmarkError as error:
            self.trouble = str(error)
        else:
            self.trouble, self._from = "", start
            self._frames.start()
        self._frame()

    def _arrived(self, sound: Sound, picture: Picture | None = None) -> None:
        self.sound, self.trouble, self.missing = sound, "", False
        if self._waiting:
            self._sound(self._span[0])
        elif not self.ahead:
            with suppress(EarmarkError):  # said when something is played
                OUTPUT.open(sound.rate)
        self._show(sound, picture)

    def _show(self, sound: Sound | None, picture: Picture | None) -> None:
        self.sound = sound
        self.axis.reset(self._seconds or 1.0, sound)
        self.scenery.show(self.item, sound, picture)
        self.changed.emit()
        self.moved.emit()

    def _prefetched(self, ahead: tuple[str, Sound, Picture]) -> None:
        self.ahead = ahead

    def _unreadable(self, error: Exception) -> None:
        if not isinstance(error, EarmarkError | OSError):
            raise error
        self.trouble, self.missing = explain(error), isinstance(error, MissingAudioError)
        self.moved.emit()

    def _count_heard(self) -> None:
        if self._from <= self._heard_to + _UNHEARD_SECONDS:
            self._heard_to = max(self._heard_to, self.position)

    def _frame(self) -> None:
        ended = self._frames.isActive() and not self.player.playing
        self._count_heard()
        if ended:
            self._frames.stop()
            self.trouble = self.player.fault
            if self.looping and self.player.finished:
                self._gap.start()
        self.moved.emit()
