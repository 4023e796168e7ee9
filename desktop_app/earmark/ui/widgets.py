"""Labels, buttons and layouts as Earmark uses them. Text is always plain, whatever a user typed."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QProgressBar,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from earmark.ui.theme import icon, scaled

Box = TypeVar("Box", bound=QBoxLayout)
Part = QWidget | QLayout | None  # None stretches


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("role", role)
    made.setWordWrap(wrap)
    if wrap:
        made.setMinimumWidth(1)  # a long path or word must not widen the window
    return made


def heading(text: str = "", size: float = 1.1, wrap: bool = False) -> QLabel:
    made = label(text, wrap=wrap)
    made.setFont(scaled(made.font(), size, bold=True))
    return made


def set_role(widget: QWidget, role: str) -> None:
    widget.setProperty("role", role)
    widget.style().polish(widget)


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so make it markup for certain."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def button(text: str, clicked: Callable[[], object], role: str = "", picture: str = "") -> QPushButton:
    """With a picture, the text is its tooltip and its name for screen readers."""
    made = QPushButton("" if picture else text)
    made.setProperty("role", role)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the cursor in the transcript
    made.setAutoDefault(True)  # Enter presses it too
    made.clicked.connect(lambda: clicked())
    if picture:
        made.setIcon(icon(picture))
        made.setAccessibleName(text)
        made.setToolTip(tooltip(text))
    return made


def action_button(action: QAction, text: str, role: str = "", picture: str = "") -> QPushButton:
    """A button that does what a menu entry does, and teaches its key. A key in `text` follows it too."""
    made = button(text, action.trigger, role, picture)
    taught = f"({key_of(action)})"

    def follow_key() -> None:
        key = f"({key_of(action)})" if action.shortcuts() else ""
        made.setToolTip(tooltip(f"{action.iconText()} {key}".strip()))
        if taught in text and not picture:
            made.setText(text.replace(taught, key).strip())

    follow_key()
    action.changed.connect(follow_key)
    made.setEnabled(action.isEnabled())
    action.enabledChanged.connect(made.setEnabled)
    return made


def key_of(action: QAction) -> str:
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)


def key_or_name(action: QAction) -> str:
    """Its name if the user has taken its key away."""
    return key_of(action) or f"“{action.iconText()}”"


def row(*parts: Part, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


class Bar(QProgressBar):
    def __init__(self) -> None:
        super().__init__()
        self.setTextVisible(False)

    def fill(self, done: int, total: int) -> None:
        """Left to itself, `setValue` paints the half-changed window at once."""
        self.setUpdatesEnabled(False)
        self.setRange(0, max(1, total))
        self.setValue(done)
        self.setUpdatesEnabled(True)


class Panel(QFrame):
    def __init__(self, role: str = "panel") -> None:
        super().__init__()
        self.setProperty("role", role)


def _filled(box: Box, parts: tuple[Part, ...], margin: int, spacing: int) -> Box:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box
