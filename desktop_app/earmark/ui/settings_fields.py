"""The project's settings as a table, and the form that is made from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QWidget

from earmark.selection.strategies import STRATEGIES
from earmark.ui.widgets import tooltip


@dataclass(frozen=True)
class Field:
    """A list if it has `choices`, a number if it has a `most`, and otherwise a tick box."""

    name: str  # in the settings
    title: str
    term: str  # for the tooltip
    choices: Mapping[str, str] = field(default_factory=dict)
    least: float = 0
    most: float = 0
    decimals: int = 0
    at_zero: str = ""
    suffix: str = ""
    for_lattices: bool | None = None  # True if only imported lattices use it, False if they do not


BASIC = (
    Field(
        "unit",
        "What to &pick",
        "Single utterances teach the model fastest. Longer passages give you context and finished texts.",
        {
            "utterance": "Single utterances",
            "stretch": "Stretches of a minute or two",
            "recording": "Whole recordings",
        },
    ),
    Field(
        "batch_size", "Utterances in a &batch", "The model learns again after each batch", least=1, most=500
    ),
)
ADVANCED = (
    Field(
        "strategy",
        "&Choose by",
        "The selection strategy",
        {name: choice.title for name, choice in STRATEGIES.items()},
    ),
    Field(
        "window_days",
        "Spread the picks over",
        "A dynamic pool: each period of this length gets the same share, by the recordings' dates",
        most=3650,
        at_zero="One pool",
        suffix="-day periods",
    ),
    Field(
        "forget_days",
        "Stop offering audio after",
        "Forgetting: audio this much older than the newest serves only as untranscribed data",
        most=36500,
        at_zero="Never",
        suffix=" days",
    ),
    Field("self_training", "&Learn from its own drafts too", "Self-training on untranscribed audio"),
    Field(
        "speed_copies",
        "Hear transcripts at other speeds",
        "Speed augmentation through the encoder, while less than 90 minutes are transcribed",
        for_lattices=False,
    ),
    Field(
        "weighting",
        "Weigh drafted words by",
        "The confidence weighting of n-gram counts from drafts",
        {
            "mean": "Their mean confidence",
            "last": "The last word's confidence",
            "least": "The least sure word",
            "threshold": "All sure, or nothing",
            "lattice": "All likely readings",
        },
    ),
    Field(
        "least_confidence",
        "Learn only words this sure",
        "The confidence threshold for the stretches of a draft that the acoustic model learns",
        most=1,
        decimals=2,
        at_zero="Any",
        for_lattices=False,
    ),
    Field(
        "decisiveness",
        "Reward decisiveness",
        "The weight of the negative conditional entropy (NCE) term on untranscribed audio",
        most=10,
        decimals=2,
        at_zero="Off",
        for_lattices=False,
    ),
    Field(
        "smoothing",
        "Allow for unseen words by",
        "The smoothing of the n-gram language model",
        {"interpolated": "Interpolating", "back-off": "Backing off", "add-one": "Adding one"},
    ),
    Field(
        "confidence",
        "Judge how sure it is by",
        "The confidence measure: a hybrid classifier, the posterior or the likelihood ratio",
        {"hybrid": "All the evidence", "posterior": "Rival words", "ratio": "Fit to the sound"},
        for_lattices=False,
    ),
    Field(
        "recognizer",
        "&Drafts come from",
        "By default from imported lattices, if most utterances have them",
        {
            "auto": "Whichever suits the project",
            "own": "Earmark's own model",
            "lattices": "Imported lattices",
        },
    ),
    Field(
        "pivot",
        "Lattices' pi&vot",
        "The path that the others are aligned to",
        {"best": "The best path", "longest": "The longest path", "random": "A random path"},
        for_lattices=True,
    ),
    Field("use_times", "Align words by their &times", "Otherwise by their order alone", for_lattices=True),
)


def choice_box(titles: Mapping[str, str]) -> QComboBox:
    box = QComboBox()
    for name, title in titles.items():
        box.addItem(title, name)
    return box


class Fields:
    """Adds its rows to a form."""

    def __init__(self, form: QFormLayout, table: Sequence[Field], settings: object) -> None:
        """`settings` is a dataclass, such as the project's Settings or a label set's Recipe."""
        self.widgets = {field.name: _widget(field, getattr(settings, field.name)) for field in table}
        for each in table:
            widget = self.widgets[each.name]
            form.addRow("" if isinstance(widget, QCheckBox) else each.title, widget)
            for part in filter(None, (widget, form.labelForField(widget))):
                part.setToolTip(tooltip(each.term))
        self.show(settings)

    def show(self, settings: object) -> None:
        self._settings = settings
        for name, widget in self.widgets.items():
            _put(widget, getattr(settings, name))
        self._shown = {name: _value(widget) for name, widget in self.widgets.items()}

    def values(self) -> dict[str, Any]:
        """A number that was left alone keeps the digits that its box does not show."""
        values = {name: getattr(self._settings, name) for name in self.widgets}
        for name, widget in self.widgets.items():
            if _value(widget) != self._shown[name]:
                values[name] = type(getattr(type(self._settings), name))(_value(widget))
        return values


def _widget(field: Field, current: Any) -> QWidget:
    if field.choices:
        return choice_box(field.choices)
    if not field.most:
        return QCheckBox(field.title)
    box = QDoubleSpinBox()
    box.setDecimals(field.decimals)
    box.setRange(field.least, max(field.most, current))
    box.setSingleStep(0.05 if field.decimals else 1)
    box.setSpecialValueText(field.at_zero)
    box.setSuffix(field.suffix)
    return box


def _put(widget: QWidget, value: Any) -> None:
    if isinstance(widget, QComboBox):
        widget.setCurrentIndex(widget.findData(value))
    elif isinstance(widget, QDoubleSpinBox):
        widget.setValue(value)
    elif isinstance(widget, QCheckBox):
        widget.setChecked(value)


def _value(widget: QWidget) -> Any:
    if isinstance(widget, QComboBox):
        return widget.currentData()
    return widget.property("checked" if isinstance(widget, QCheckBox) else "value")
