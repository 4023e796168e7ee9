from collections import Counter

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QScrollBar,
    QSlider,
    QTabBar,
    QTextEdit,
    QWidget,
)

from earmark.errors import EarmarkError
from earmark.ui.dialogs import show_error
from earmark.ui.keys import Bindings, objection
from earmark.ui.preferences import Preferences
from tests.ui.user import Key, Modifier

CTRL, SHIFT = Modifier.ControlModifier, Modifier.ShiftModifier
CONTROLS = (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QTextEdit,
    QSlider,
)


def catch_key(user, command, how):
    user.press(Key.Key_F1)
    user.look_at(sheet := user.dialog())
    user.type(command)
    user.push(how)
    user.look_at(user.dialog())
    return sheet


def reopen(user):
    folder = user.view.project.folder
    user.press(Key.Key_W, CTRL | SHIFT)
    assert not user.view
    user.open(folder)


def nameless(root):
    def is_part_of_another(widget):
        parent = widget.parentWidget()
        return parent and (isinstance(parent, (*CONTROLS, QTabBar)) or is_part_of_another(parent))

    def name(widget):
        if isinstance(widget, QComboBox):  # Qt gives its current text as its name
            labels = QAccessible.queryAccessibleInterface(widget).relations(QAccessible.RelationFlag.Label)
            return widget.accessibleName() or labels
        return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)

    return [
        f"{type(widget).__name__} in {type(widget.parentWidget()).__name__}"
        for widget in root.findChildren(QWidget)
        if isinstance(widget, CONTROLS)
        and not isinstance(widget, QHeaderView | QScrollBar)
        and not widget.objectName().startswith("qt_")
        and not is_part_of_another(widget)
        and (widget.isVisible() or not isinstance(widget, QAbstractButton))
        and not name(widget)
    ]


def test_a_pedal_is_added_works_anywhere_and_is_remembered(desk):
    sheet = catch_key(desk, "play or pause", "&Add a key")
    desk.press(Key.Key_F9)
    assert sheet.sheet.currentItem().text(1) == "Tab  or  F9"
    desk.push("Close")
    reopen(desk)
    played = []
    desk.action("Play or pause").triggered.connect(lambda: played.append(True))
    desk.press(Key.Key_F9)
    desk.view.desk.queue.setFocus()
    desk.press(Key.Key_F9)
    assert len(played) == 2
    (command,) = desk.window.shell.menus.bindings.holders("F9")
    assert Bindings(Preferences()).keys(command) == ["Tab", "F9"]


def test_the_hint_names_the_keys_that_the_user_chose(desk):
    bindings = desk.window.shell.menus.bindings
    bindings.choose(*bindings.holders("Tab"), ["F9"])
    assert "F9 plays or pauses" in desk.reads()


def test_news_goes_with_the_next_answer_and_a_warning_stays(desk):
    desk.view.notices.report("import", "Added two.", [])
    desk.view.notices.report("left out", "Left one out.", ["a.wav is damaged."])
    desk.wait(lambda: "Added two." in desk.reads())
    desk.enter("wa")
    assert ("Added two." in desk.reads(), "Left one out." in desk.reads()) == (False, True)


def test_every_menu_fits_a_small_screen_and_gives_no_letter_twice(desk):
    for menu in (action.menu() for action in desk.window.menuBar().actions()):
        shown = [action for action in menu.actions() if action.isVisible() and action.text()]
        letters = [action.text().lower().partition("&")[2][:1] for action in shown if "&" in action.text()]
        assert len(shown) <= 21
        assert len(letters) == len(set(letters)), menu.title()


def test_a_clash_is_named_and_reset_gives_the_key_back(desk):
    sheet = catch_key(desk, "show log", "&Change")
    desk.press(Key.Key_X)
    assert "needed for typing" in desk.reads(desk.dialog())
    desk.press(Key.Key_T, CTRL)
    assert "That key runs “Train now”" in desk.reads(desk.dialog())
    assert not desk.action("Show the log").shortcuts()
    desk.press(Key.Key_T, CTRL)
    assert desk.action("Show the log").shortcuts() == [QKeySequence("Ctrl+T")]
    assert not desk.action("Train now").shortcuts()
    desk.push("Reset all…", sheet)
    desk.push("Reset all")
    assert desk.action("Train now").shortcuts() == [QKeySequence("Ctrl+T")]
    assert not desk.action("Show the log").shortcuts()


@pytest.mark.parametrize("keys", ["A", "Shift+A", "Space", "Ctrl+Alt+E", "Alt+E", "Ctrl+Left", "Backspace"])
def test_keys_that_write_or_edit_are_refused(keys):
    assert objection(QKeySequence(keys))


def test_no_two_commands_share_a_key_or_a_name(desk):
    commands = desk.window.shell.menus.commands()
    uses = Counter(each for command in commands for each in (command.name, *command.usual))
    assert [each for each, count in uses.items() if count > 1] == []


def test_the_edit_menu_cuts_and_pastes(desk):
    desk.type("wa")
    for title in ("Select all", "Cut", "Paste", "Paste"):
        desk.choose(title)
    assert desk.editor.text() == "wawa"


def test_a_dragged_divider_is_remembered(desk):
    handle, before = desk.view.desk.handle(1), desk.view.desk.sizes()
    start = handle.rect().center()
    desk.qtbot.mousePress(handle, Qt.MouseButton.LeftButton, pos=start)
    desk.qtbot.mouseMove(handle, start + QPoint(40, 0))
    desk.qtbot.mouseRelease(handle, Qt.MouseButton.LeftButton, pos=start)
    dragged = desk.view.desk.sizes()
    assert dragged[0] == before[0] + 40
    reopen(desk)
    desk.wait(lambda: desk.view.desk.sizes() == dragged)


def test_every_control_has_a_name_for_screen_readers(desk):
    lacking = nameless(desk.window)
    for title in ("Keys", "Orthography", "Respell", "Settings", "Recordings", "Progress", "Show the log"):
        desk.choose(title)
        lacking += [f"{title}: {each}" for each in nameless(desk.dialog())]
        desk.dialog().reject()
    assert lacking == []


def test_the_log_can_be_copied_after_the_message_is_gone(user):
    show_error(user.window, EarmarkError("story.wav is damaged."))
    user.push("Close")
    user.choose("Show the log")
    user.push("Copy")
    assert "EarmarkError: story.wav is damaged." in QApplication.clipboard().text()
