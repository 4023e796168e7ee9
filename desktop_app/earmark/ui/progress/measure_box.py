"""The choice of what the work is measured in, and how an amount of it is said."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QComboBox

from earmark.loop.insights.forecast import Forecast
from earmark.loop.insights.measures import FOR_TRANSCRIPTS, Measure
from earmark.ui.preferences import Preferences
from earmark.ui.wording import amount
from earmark.wording import counted


@dataclass(frozen=True)
class Wording:
    choice: str
    axis: str
    of_what: str = ""  # follows an amount of minutes


WORDING = {
    Measure.AUDIO: Wording("By minutes of audio", "minutes transcribed"),
    Measure.CHARACTERS: Wording("By characters typed", "characters typed"),
    Measure.TIME: Wording("By time spent", "minutes of work", " of work"),
    Measure.LABELS: Wording("By labels given", "labels given"),
}
_COUNTED = {Measure.CHARACTERS: "character", Measure.LABELS: "label"}


def said(measure: Measure, work: float) -> str:
    if measure in _COUNTED:
        return counted(round(work), _COUNTED[measure])
    return amount(work) + WORDING[measure].of_what


def outlook(measure: Measure, forecast: Forecast) -> str:
    more, unit = round(forecast.more), _COUNTED.get(measure)
    if not unit:
        more, unit = (more // 60, "hour") if more >= 120 else (more, "minute")
    return f"{counted(more, f'more {unit}')}{WORDING[measure].of_what}: about {forecast.errors[-1]:.0f}%"


class MeasureChoice(QObject):
    """One choice for every plot, kept from one day to the next."""

    changed = Signal()

    def __init__(self, parent: QObject, preferences: Preferences) -> None:
        super().__init__(parent)
        self._preferences = preferences

    @property
    def current(self) -> Measure:
        return next((each for each in FOR_TRANSCRIPTS if each == self._preferences.measure), Measure.AUDIO)

    def choose(self, measure: Measure) -> None:
        self._preferences.measure = measure.value
        self.changed.emit()


class MeasureBox(QComboBox):
    def __init__(self, choice: MeasureChoice) -> None:
        super().__init__()
        self._choice = choice
        self.setAccessibleName("Measure the work")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the cursor in the transcript
        self.addItems([WORDING[each].choice for each in FOR_TRANSCRIPTS])
        self._follow()
        self.activated.connect(lambda at: choice.choose(FOR_TRANSCRIPTS[at]))
        choice.changed.connect(self._follow)

    def _follow(self) -> None:
        self.setCurrentIndex(FOR_TRANSCRIPTS.index(self._choice.current))
