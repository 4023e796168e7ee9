import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QPoint
from PySide6.QtGui import QTextDocumentFragment
from sklearn.isotonic import isotonic_regression

from earmark.audio.output import OUTPUT
from earmark.audio.reading import read
from earmark.lattice.network import ConfusionNetwork, Slot
from earmark.loop.clips import clip_of
from earmark.loop.importing.run import ImportOptions, import_paths
from earmark.loop.typing_help import shown_slots
from earmark.progress import finish
from earmark.ui.timeline.network_layout import spread
from earmark.ui.wording import clock
from tests.sound_device import file_device, needs_alsa, no_device
from tests.ui.user import Key, Modifier, use_sound_device


def heard(user, played):
    user.wait(lambda: user.view.listening.sound and not user.view.listening.player.playing)
    OUTPUT.close()
    samples = np.trim_zeros(np.fromfile(played, np.float32))
    played.unlink()
    return samples


@needs_alsa
def test_enter_and_a_click_play_the_right_samples(desk, tmp_path, monkeypatch):
    environment, played = file_device(tmp_path)
    use_sound_device(monkeypatch, environment)
    desk.enter("wa")
    desk.wait(lambda: desk.view.listening.sound)
    rate = desk.view.listening.sound.rate
    clip = read(clip_of(desk.view.project, desk.item), rate)
    np.testing.assert_array_equal(heard(desk, played), np.trim_zeros(clip))
    lane = desk.editor.waveform
    desk.click(lane, QPoint(200, 40))
    first = round((desk.item.start + lane.time_at(200)) * rate) - round(desk.item.start * rate)
    np.testing.assert_array_equal(heard(desk, played), np.trim_zeros(clip[first:]))
    desk.wait(lambda: abs(lane.playhead - lane.x_of(desk.item.seconds)) < 1)
    assert desk.editor.box.hasFocus()
    assert desk.editor.box.text() == ""


@needs_alsa
def test_tab_pauses_and_resumes_and_shift_tab_starts_again(desk):
    player = desk.view.listening.player
    desk.press(Key.Key_Tab)
    desk.wait(lambda: player.position > 1.0)
    desk.press(Key.Key_Tab)
    paused = player.position
    assert not player.playing
    desk.press(Key.Key_Tab)
    assert player.playing
    resumed = player.position
    assert resumed == pytest.approx(paused - 0.75, abs=0.2)
    desk.press(Key.Key_Backtab, Modifier.ShiftModifier)
    assert player.playing
    assert player.position < resumed


@pytest.mark.parametrize(("recorded", "played"), [(44100, 44100), (96000, 48000)])
def test_sound_keeps_its_own_rate_up_to_48_khz(user, tmp_path, recorded, played):
    soundfile.write(tmp_path / "a.wav", np.sin(np.arange(recorded) / 9) / 2, recorded)
    finish(import_paths(tmp_path / "project", [tmp_path / "a.wav"], ImportOptions()))
    user.open(tmp_path / "project")
    sound = user.view.listening.sound
    assert (sound.rate, len(sound.held)) == (played, played)


@needs_alsa
def test_no_sound_device_is_a_quiet_message(desk, tmp_path, monkeypatch):
    use_sound_device(monkeypatch, no_device(tmp_path))
    item = desk.item
    desk.press(Key.Key_Tab)
    assert "Sound cannot be played" in desk.reads()
    desk.enter("wa")
    assert (desk.answer(item).value, desk.dialogs()) == ("wa", [])


def test_missing_audio_is_named_and_plays_once_it_is_back(desk, tmp_path):
    audio = tmp_path / "calls01.ogg"
    away = audio.rename(tmp_path / "away")
    desk.enter("wa")
    desk.wait(lambda: f"{audio.name} is missing" in desk.reads())
    assert desk.dialogs() == []
    away.rename(audio)
    desk.press(Key.Key_Tab)
    desk.wait(lambda: desk.view.listening.sound)
    assert "is missing" not in desk.reads()


def test_slots_sit_under_their_sound_with_posteriors_and_the_empty_word(desk):
    lane, waveform = desk.editor.network, desk.editor.waveform
    slots = (Slot(0.2, 0.6, (("<i>", 0.75), ("", 0.25))), Slot(1.0, 1.6, (("obia", 1.0),)))
    lane.show_slots(slots, "")
    lane.repaint()
    boxes = lane.boxes()
    assert [box.center().x() for box in boxes] == pytest.approx([waveform.x_of(0.4), waveform.x_of(1.3)])
    tip = QTextDocumentFragment.fromHtml(lane.tip_at(boxes[0].center())).toPlainText()
    assert "75%\t<i>\n25%\t∅" in tip


def test_sixty_words_scroll_with_the_waveform_instead_of_overlapping(desk):
    lane = desk.editor.network
    lane.show_slots((Slot(None, None, (("ámitúúngá", 1.0),)),) * 60, "")
    desk.wait(lambda: desk.editor.waveform.width() > desk.window.width())
    boxes = lane.boxes()
    assert all(boxes[at].right() < boxes[at + 1].left() for at in range(59))
    assert boxes[-1].right() <= lane.width() == desk.editor.waveform.width()


def test_spread_is_the_least_squares_arrangement():
    random = np.random.default_rng(0)
    for count in range(1, 40):
        widths = random.uniform(10, 90, count)
        room = widths.sum() * random.uniform(1, 2)
        centres = np.sort(random.uniform(0, room, count))
        before = np.cumsum(widths) - widths
        best = isotonic_regression(centres - widths / 2 - before, y_min=0, y_max=room - widths.sum()) + before
        assert spread(centres, widths, room) == pytest.approx(best)


def test_clock_carries_when_it_rounds():
    assert [clock(59.96, 1), clock(187), clock(3787.24, 1)] == ["1:00.0", "3:07", "1:03:07.2"]


def test_a_slot_is_headed_by_the_drafts_word_even_if_a_rival_is_likelier():
    slots = shown_slots(ConfusionNetwork((Slot(0.1, 0.5, (("", 0.5), ("wa", 0.3), ("ma", 0.2)), 2),)))
    assert slots[0].alternatives == (("ma", 0.2), ("", 0.5), ("wa", 0.3))
