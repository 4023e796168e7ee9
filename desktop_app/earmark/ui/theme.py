"""The light and the dark look. Widgets name a `role` for the style sheet, or paint with `colours()`."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from earmark.bundled import RESOURCES

THEMES = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}
_ICONS = RESOURCES / "icons"


@dataclass(frozen=True)
class Colours:
    window: str
    panel: str
    line: str
    text: str
    quiet: str
    accent: str
    accent_wash: str
    unsure: str
    unsure_wash: str
    check: str
    fault: str
    button: str = "#0f766e"  # carries white text in both looks


LIGHT = Colours(
    window="#f2f4f5",
    panel="#ffffff",
    line="#d8dee2",
    text="#1b252c",
    quiet="#5c6a75",
    accent="#0f766e",
    accent_wash="#dff1ee",
    unsure="#9a5400",
    unsure_wash="#fdf0d9",
    check="#6546c2",
    fault="#b42318",
)
DARK = Colours(
    window="#14181c",
    panel="#1e242a",
    line="#353e47",
    text="#e6ebef",
    quiet="#9aa7b3",
    accent="#4fd1c0",
    accent_wash="#1a3a3a",
    unsure="#f5b544",
    unsure_wash="#3b311d",
    check="#b7a4f7",
    fault="#ff9288",
)

_SHEET = Template("""
QFrame[role=panel] { background: $panel; border: 1px solid $line; border-radius: 8px; }
QFrame[role=notice] { background: $accent_wash; border-radius: 8px; }
QFrame[role=warning] { background: $unsure_wash; border-radius: 8px; }
QLabel[role=quiet] { color: $quiet; }
QLabel[role=fault] { color: $fault; }
QLabel[role=warning] { color: $unsure; font-weight: 600; }
QLabel[role=check] { color: $check; }
QPushButton {
    background: $panel; border: 1px solid $line; border-radius: 6px; padding: 6px 12px; outline: 0; }
QPushButton:hover, QPushButton:pressed { background: $accent_wash; }
QPushButton:focus { border-color: $accent; }
QPushButton[role=primary] { background: $button; border-color: $button; color: white; font-weight: 600; }
QPushButton[role=primary]:hover { border-color: $accent; }
QPushButton[role=primary]:focus { border-color: $text; }
QPushButton[role=link] {
    background: transparent; border-color: transparent; color: $accent; padding: 2px 6px; }
QPushButton[role=link]:hover, QPushButton[role=link]:focus { border-color: $accent; }
QPushButton:disabled { background: transparent; border-color: $line; color: $quiet; }
QPushButton[role=link]:disabled { border-color: transparent; }
QPlainTextEdit, QTextEdit, QLineEdit, QAbstractSpinBox, QComboBox {
    background: $panel; border: 1px solid $line; border-radius: 6px; padding: 5px; }
QComboBox QLineEdit { background: transparent; border: none; padding: 0; }
QPlainTextEdit:focus, QLineEdit:focus, QAbstractSpinBox:focus, QComboBox:focus { border-color: $accent; }
QComboBox::drop-down, QAbstractSpinBox::up-button, QAbstractSpinBox::down-button {
    border: none; width: 22px; }
QComboBox::down-arrow, QAbstractSpinBox::down-arrow {
    image: url("$icons/down.svg"); width: 14px; height: 14px; }
QAbstractSpinBox::up-arrow { image: url("$icons/up.svg"); width: 14px; height: 14px; }
QListView[role=bare], QScrollArea { background: transparent; border: none; outline: 0; }
QTableView, QTreeView { background: $panel; border: 1px solid $line; border-radius: 6px; outline: 0;
    selection-background-color: $accent_wash; selection-color: $text; }
QTreeView::item { padding: 3px 0; }
QTreeView::item:selected { background: $accent_wash; color: $text; }
QCheckBox::indicator:unchecked, QAbstractItemView::indicator:unchecked {
    width: 12px; height: 12px; background: $panel; border: 1px solid $quiet; border-radius: 2px; }
QHeaderView { background: transparent; }
QHeaderView::section {
    background: transparent; color: $quiet; border: none; border-bottom: 1px solid $line; padding: 6px 4px; }
QListWidget::item { padding: 6px; border-radius: 6px; }
QListWidget::item:hover, QListWidget::item:selected { background: $accent_wash; color: $text; }
QListWidget[role=keys] { background: transparent; border: none; outline: 0; }
QListWidget[role=keys]::item { padding: 0; }
QProgressBar { background: $line; border: none; border-radius: 3px; min-height: 6px; max-height: 6px; }
QProgressBar::chunk { background: $accent; border-radius: 3px; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 10px; }
QScrollBar:horizontal { height: 10px; }
QScrollBar::handle { background: $line; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 28px; }
QScrollBar::handle:horizontal { min-width: 28px; }
QScrollBar::handle:hover { background: $quiet; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page, QSplitter::handle { background: transparent; }
QMenu { background: $panel; border: 1px solid $line; padding: 4px; }
QMenu::item { padding: 5px 18px 5px 10px; border-radius: 4px; }
QMenu::item:selected { background: $accent_wash; color: $text; }
QMenu::item:disabled { color: $quiet; }
QMenu::separator { background: $line; height: 1px; margin: 4px 6px; }
QTabWidget::pane { border: none; margin-top: 8px; }
QTabBar { outline: 0; }
QTabBar::tab { color: $quiet; border: 1px solid transparent; border-radius: 6px; padding: 6px 14px; }
QTabBar::tab:hover { color: $text; }
QTabBar::tab:selected { background: $accent_wash; color: $text; border-color: $line; }
QTabBar::tab:focus { border-color: $accent; }
QStatusBar::item { border: none; }
QToolTip { background: $panel; color: $text; border: 1px solid $line; padding: 4px; }
""")


def colours() -> Colours:
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def icon(name: str) -> QIcon:
    return QIcon(str(_ICONS / f"{name}.svg"))


def scaled(font: QFont, factor: float, bold: bool = False) -> QFont:
    """Sizes follow the system's font, which people enlarge."""
    font = QFont(font)
    font.setPointSizeF(font.pointSizeF() * factor)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font


def apply_theme(name: str) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    look = DARK if name == "dark" or (name != "light" and system_is_dark) else LIGHT
    palette = QPalette(QColor(look.panel), QColor(look.window))
    role = QPalette.ColorRole
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for roles, colour in (
        (texts, look.text),
        ((role.Base, role.ToolTipBase), look.panel),
        ((role.AlternateBase,), look.window),
        ((role.PlaceholderText,), look.quiet),
        ((role.Highlight, role.Accent), look.button),
        ((role.HighlightedText,), "white"),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(look.quiet))
    application.setPalette(palette)
    application.setStyleSheet(_SHEET.substitute(asdict(look), icons=_ICONS.as_posix()))
