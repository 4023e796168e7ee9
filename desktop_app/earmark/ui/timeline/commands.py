"""The commands for how an utterance is heard and shown. Speed, layers and device are remembered."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QWidget

from earmark.audio.output import OUTPUT
from earmark.corpus.records import TRANSCRIPT
from earmark.errors import EarmarkError
from earmark.ui.shell import Shell
from earmark.ui.timeline.listening import Listening

SPEEDS = (0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.25, 1.5)
_ZOOM = 1.6
_STEP_SECONDS = 0.05


class ListeningCommands:
    def __init__(
        self, owner: QWidget, listening: Listening, shell: Shell, restyled: Callable[[], None], task: str
    ):
        """`restyled` is called when the speed or looping has changed. Each kind of task has its layers."""
        self._kind = "" if task == TRANSCRIPT else f"{task.partition(':')[0]} "
        self._listening, self._preferences, self._restyled = listening, shell.preferences, restyled
        add = partial(shell.menus.add, owner)
        self.needing_sound = [
            add("play", "Play the &selection", listening.play_selection, "F5"),
            in_context := add("play", "Play with &context", listening.play_with_context, "Shift+F5"),
            back := add("play", "Playhead &back", partial(listening.step, -_STEP_SECONDS), "F7"),
            on := add("play", "Playhead for&ward", partial(listening.step, _STEP_SECONDS), "F8"),
            add("zoom", "Zoom &in", partial(self._zoom, _ZOOM), "Ctrl+=", "Ctrl++"),
            add("zoom", "Zoom &out", partial(self._zoom, 1 / _ZOOM), "Ctrl+-"),
            add("zoom", "&Fit the utterance", listening.axis.fit, "Ctrl+0"),
        ]
        self.in_context = in_context
        for action in (back, on):
            action.setAutoRepeat(True)
        self.loop = add("listen", "&Loop", self._switch_loop, "Ctrl+L")
        self.loop.setCheckable(True)
        add("listen", "Sl&ower", partial(self._change_speed, -1), "Ctrl+[")
        add("listen", "&Faster", partial(self._change_speed, 1), "Ctrl+]")
        self.normal_speed = add("listen", "&Normal speed", partial(self._set_speed, 1.0))
        if (speed := self._preferences.value("speed", 1.0)) in SPEEDS:
            listening.set_speed(speed)
        for name, title, key in (("spectrogram", "Spectro&gram", "F3"), ("pitch", "&Pitch track", "F4")):
            shown = bool(self._preferences.value(self._kind + name, listening.scenery.layers[name]))
            listening.scenery.show_layer(name, shown)
            action = add("zoom", title, partial(self._switch_layer, name), key)
            action.setCheckable(True)
            action.setChecked(shown)
        OUTPUT.choose(str(self._preferences.value("output", "")))
        self.devices = shell.menus.add_submenu(owner, "listen", "Play &through")
        self._one_device = QActionGroup(self.devices)
        self.devices.aboutToShow.connect(self._list_devices)

    def _zoom(self, factor: float) -> None:
        selection = self._listening.selection
        self._listening.axis.zoom(factor, sum(selection) / 2 if selection else self._listening.position)

    def _switch_loop(self) -> None:
        self._listening.set_looping(self.loop.isChecked())
        self._restyled()

    def _change_speed(self, by: int) -> None:
        self._set_speed(SPEEDS[min(max(SPEEDS.index(self._listening.speed) + by, 0), len(SPEEDS) - 1)])

    def _set_speed(self, speed: float) -> None:
        self._listening.set_speed(speed)
        self._preferences.set_value("speed", speed)
        self._restyled()

    def _switch_layer(self, name: str) -> None:
        scenery = self._listening.scenery
        scenery.show_layer(name, not scenery.layers[name])
        self._preferences.set_value(self._kind + name, scenery.layers[name])

    def _list_devices(self) -> None:
        self.devices.clear()
        self._listening.pause()
        try:
            titles = {"": "The system's choice"} | {name: name for name in OUTPUT.names()}
        except EarmarkError as error:
            self.devices.addAction(str(error)).setEnabled(False)
            return
        titles.setdefault(OUTPUT.chosen, f"{OUTPUT.chosen} (not plugged in)")
        for name, title in titles.items():
            action = QAction(title.replace("&", "&&"), self.devices, checkable=True)
            action.setChecked(name == OUTPUT.chosen)
            action.setActionGroup(self._one_device)
            action.triggered.connect(lambda _=False, name=name: self._choose_device(name))
            self.devices.addAction(action)

    def _choose_device(self, name: str) -> None:
        OUTPUT.choose(name)
        self._preferences.set_value("output", name)
