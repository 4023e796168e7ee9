"""How much time the lanes hold, and how much of it is in view. Times are seconds from the item's start."""

from PySide6.QtCore import QObject, Signal

from earmark.audio.sound import CONTEXT_SECONDS, Sound

_NARROWEST, _USUAL, _WIDEST = 0.05, 30.0, 120.0  # seconds in view; all of them are read to draw them
_MARGIN_SHARE, _LEAST_MARGIN = 0.12, 0.4
_MOST_PAGES = 2000  # Qt's widgets end at 16 million pixels


def _margin(seconds: float) -> float:
    return min(max(_MARGIN_SHARE * seconds, _LEAST_MARGIN), CONTEXT_SECONDS)


def opening_view(sound: Sound) -> tuple[float, float]:
    start = sound.inside(-_margin(sound.seconds))
    return start, min(start + _USUAL, sound.inside(sound.seconds + _margin(sound.seconds)))


class Axis(QObject):
    """Zooming in makes the lanes wider than the view. Zooming out brings more context into them."""

    zoomed = Signal(float)  # the moment that should stay where it is on the screen

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.reset(1.0, None)

    def reset(self, seconds: float, sound: Sound | None) -> None:
        self._sound = sound
        self.start, self.end, self._shown = 0.0, seconds, seconds
        if sound:
            self._show(min(_USUAL, seconds + 2 * _margin(seconds)))

    @property
    def pages(self) -> float:
        """The lanes' width, in views."""
        return max(1.0, (self.end - self.start) / self._shown)

    def zoom(self, factor: float, anchor: float) -> None:
        if self._sound:
            shown = min(self._shown, self.end - self.start) if factor > 1 else self._shown
            self._show(shown / factor)
            self.zoomed.emit(anchor)

    def fit(self) -> None:
        if self._sound:
            self.reset(self._sound.seconds, self._sound)
            self.zoomed.emit(0.0)

    def hold(self, seconds: float) -> None:
        """Show so many seconds, without moving the view."""
        self._show(seconds)

    def include_context(self) -> None:
        if (sound := self._sound) and self._margin < CONTEXT_SECONDS:
            self._show(sound.seconds + 2 * CONTEXT_SECONDS)
            self.zoomed.emit(0.0)

    def _show(self, seconds: float) -> None:
        sound = self._sound
        assert sound
        self._shown = min(max(seconds, _NARROWEST, sound.seconds / _MOST_PAGES), _WIDEST)
        self._margin = max(_margin(sound.seconds), (self._shown - sound.seconds) / 2)
        self.start = sound.inside(-self._margin)
        self.end = max(sound.seconds, sound.inside(sound.seconds + self._margin))
