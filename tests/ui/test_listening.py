import os

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QMenu

from earmark.audio.output import OUTPUT
from earmark.loop.importing.run import ImportOptions, import_paths
from earmark.progress import finish
from earmark.ui.preferences import Preferences
from earmark.ui.theme import LIGHT
from tests.sound_device import add_device, file_device, needs_alsa
from tests.ui.test_timeline import heard
from tests.ui.user import Key, Modifier, use_sound_device

pytestmark = needs_alsa
CONTROL, LEFT = Modifier.ControlModifier, Qt.MouseButton.LeftButton
RATE, HOURS = 1000, 3 * 3600  # a low rate keeps three hours small


@pytest.fixture
def late(user, tmp_path):
    """At a second of noise three hours into a file, between two other utterances."""
    with soundfile.SoundFile(tmp_path / "long.wav", "w", RATE, 1) as file:
        file.write(np.zeros((HOURS - 5) * RATE, np.int16))
        file.write(np.random.default_rng(0).uniform(0.1, 0.5, 10 * RATE))
    rows = [(-3, -2, "<b>ngá"), (0, 1, ""), (2, 3, "obia")]
    lines = [f"long.wav\t{HOURS + start}\t{HOURS + end}\t{text}" for start, end, text in rows]
    (tmp_path / "long.tsv").write_text("\n".join(["audio\tstart\tend\ttext", *lines]), "utf-8")
    finish(import_paths(tmp_path / "project", [tmp_path / "long.tsv"], ImportOptions()))
    user.open(tmp_path / "project")
    assert user.item.start == HOURS
    return user


def drag(user, start, end):
    """Returns the times under the mouse, which moves by whole pixels."""
    lane = user.editor.waveform
    points = [QPoint(round(lane.x_of(time)), 30) for time in (start, end)]
    times = [lane.time_at(point.x()) for point in points]
    user.qtbot.mousePress(lane, LEFT, pos=points[0])
    user.qtbot.mouseMove(lane, points[1])
    user.qtbot.mouseRelease(lane, LEFT, pos=points[1])
    return times


def test_a_selection_that_begins_in_the_context_plays_its_own_samples_and_loops(late, tmp_path, monkeypatch):
    environment, played = file_device(tmp_path)
    use_sound_device(monkeypatch, environment)
    listening = late.view.listening
    start, end = drag(late, -0.2, 0.1)
    first, last = (round((HOURS + time) * RATE) for time in (start, end))
    expected, _ = soundfile.read(tmp_path / "long.wav", start=first, stop=last, dtype="float32")
    np.testing.assert_array_equal(heard(late, played), expected)
    assert listening.position == end
    late.press(Key.Key_L, CONTROL)
    late.press(Key.Key_F5)
    late.wait(lambda: listening.player.finished)
    late.wait(lambda: listening.player.playing)
    late.click(late.editor.transport.looping)
    late.wait(lambda: not listening.playing)
    assert (listening.position, listening.looping, listening.heard) == (end, False, False)


def test_only_playing_all_of_it_counts_as_heard(late):
    listening, lane = late.view.listening, late.editor.waveform
    for _ in range(5):
        late.press(Key.Key_BracketRight, CONTROL)
    assert (listening.speed, Preferences().value("speed", 1)) == (1.5, 1.5)
    late.click(lane, QPoint(round(lane.x_of(0.7)), 30))
    late.wait(lambda: not listening.playing)
    assert not listening.heard
    late.press(Key.Key_Tab)
    late.wait(lambda: not listening.playing)
    assert (listening.heard, listening.position) == (True, 1)


def test_the_context_is_shown_and_played(late):
    timeline, listening = late.editor.timeline, late.view.listening
    late.wait(lambda: "<b>ngá" in timeline.context.before.text())
    assert "obia" in timeline.context.after.text()
    late.press(Key.Key_F5, Modifier.ShiftModifier)
    assert listening.playing
    assert listening.position < -2
    assert timeline.visible_span() == pytest.approx((-3, 4))


def test_a_click_on_the_overview_opens_that_utterance(desk):
    overview, scenery = desk.editor.timeline.overview, desk.view.listening.scenery
    desk.wait(lambda: scenery.neighbours and scenery.overview is not None)
    other = scenery.neighbours[-1]
    desk.click(overview, QPoint(round(overview.x_of((other.start + other.end) / 2)), 10))
    assert desk.item.id == other.id


def test_zoom_keeps_its_place_and_the_picture_follows_the_view(late):
    timeline, scenery = late.editor.timeline, late.view.listening.scenery
    whole = timeline.visible_span()
    drag(late, 0.6, 0.8)
    late.press(Key.Key_Tab)
    for _ in range(3):
        late.press(Key.Key_Equal, CONTROL)
    start, end = timeline.visible_span()
    assert end - start == pytest.approx((whole[1] - whole[0]) / 1.6**3, rel=0.01)
    assert (0.7 - start) / (end - start) == pytest.approx((0.7 - whole[0]) / (whole[1] - whole[0]), abs=0.02)
    at, turn = QPointF(50, 20), QPoint(0, 240)
    wheel = (Qt.MouseButton.NoButton, Modifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(timeline.viewport(), QWheelEvent(at, at, QPoint(), turn, *wheel))
    view = timeline.visible_span()
    assert view[0] < start
    late.wait(lambda: scenery.picture and (scenery.picture.start, scenery.picture.end) == pytest.approx(view))
    late.press(Key.Key_0, CONTROL)
    assert timeline.visible_span() == pytest.approx(whole)
    late.press(Key.Key_F3)
    assert not timeline.spectrogram.isVisible()
    late.press(Key.Key_F4)
    assert timeline.spectrogram.isVisible()


def test_boundaries_are_dragged_but_never_cross_and_keys_move_the_playhead(late):
    listening = late.view.listening
    late.type("half")
    _, end = drag(late, 1, 1.25)
    late.wait(lambda: listening.sound)
    drag(late, 0, 1.4)
    assert (late.item.start, late.item.end) == pytest.approx((HOURS, HOURS + end), abs=1e-3)
    assert late.editor.text() == "half"
    for key in (Key.Key_F7, Key.Key_F7, Key.Key_F7, Key.Key_F8):
        late.press(key)
    assert (listening.position, listening.playing) == (pytest.approx(-0.1), False)


def test_other_utterances_are_barred_and_the_speech_between_them_is_added(late):
    lane, listening = late.editor.waveform, late.view.listening
    for _ in range(3):
        late.press(Key.Key_Minus, CONTROL)
    late.wait(lambda: listening.scenery.neighbours)
    image, top = lane.grab().toImage(), round(lane.body().top()) + 1
    barred = [image.pixelColor(round(lane.x_of(time)), top).name() == LIGHT.quiet for time in (1.5, 2.5)]
    assert barred == [False, True]
    span = drag(late, 1.2, 1.8)
    late.press(Key.Key_U, CONTROL)
    assert (late.item.start - HOURS, late.item.end - HOURS) == pytest.approx(span, abs=1e-3)


def test_moving_a_boundary_keeps_the_close_up_and_another_utterance_does_not(late):
    timeline, listening = late.editor.timeline, late.view.listening
    for _ in range(3):
        late.press(Key.Key_Equal, CONTROL)
    before = [HOURS + time for time in timeline.visible_span()]
    _, start = drag(late, 0, 0.1)
    late.wait(lambda: listening.sound)
    assert late.item.start == pytest.approx(HOURS + start, abs=1e-3)
    assert [late.item.start + time for time in timeline.visible_span()] == pytest.approx(before, abs=0.01)
    late.wait(lambda: listening.scenery.neighbours)
    late.view.hand.open_any(listening.scenery.neighbours[-1].id)
    late.wait(lambda: listening.sound)
    assert timeline.visible_span() == pytest.approx((-0.4, 1.4))


def test_the_next_utterance_is_sounding_and_pictured_when_enter_returns(desk):
    listening = desk.view.listening
    desk.wait(lambda: listening.ahead)
    desk.enter("wa")
    assert listening.playing
    assert listening.sound.clip.start == desk.item.start
    assert listening.scenery.picture.end > desk.item.seconds


def test_a_device_plugged_in_later_can_be_chosen_and_is_remembered(desk):
    add_device(os.environ, "headset")
    (menu,) = [menu for menu in desk.window.findChildren(QMenu) if menu.title() == "Play &through"]
    menu.popup(QPoint())
    (entry,) = [action for action in menu.actions() if action.text() == "headset"]
    desk.click(menu, menu.actionGeometry(entry).center())
    assert OUTPUT.chosen == Preferences().value("output", "") == "headset"
