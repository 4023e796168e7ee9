"""Which tiers hold the transcription, translation and labels. One choice serves all files that are alike."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from earmark.loop.importing.options import TierChoice
from earmark.loop.importing.planning import TierGroup
from earmark.ui.widgets import column, label, tooltip
from earmark.wording import counted

TRANSCRIPTION, TRANSLATION, LABELS, NAME, SPEAKER, COUNT, SAMPLE = range(7)
_TITLES = ("Transcription", "Translation", "Labels", "Tier", "Speaker", "Filled", "Sample")
_TICKS = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}
_WIDEST = 200  # pixels, for a name
_NAMED = 20  # files in a tooltip


def _without(choices: Sequence[TierChoice], name: str) -> list[TierChoice]:
    kept = [one for one in choices if one.transcript != name]
    return [TierChoice(one.transcript) if one.translation == name else one for one in kept]


def _with_transcription(group: TierGroup, choices: list[TierChoice], name: str) -> list[TierChoice]:
    taken = {one.transcript for one in choices}
    proposed = (one for one in group.proposed if one.transcript == name and one.translation not in taken)
    return [*choices, next(proposed, TierChoice(name))]


def _with_translation(group: TierGroup, choices: list[TierChoice], name: str) -> list[TierChoice]:
    """It goes to the transcription that it was proposed for, else its speaker's, else the nearest above."""
    speakers = {tier.name: tier.speaker for tier in group.tiers}
    names = list(speakers)

    def distance(one: TierChoice) -> tuple[bool, bool, bool, int]:
        gap = names.index(name) - names.index(one.transcript)
        proposed = TierChoice(one.transcript, name) in group.proposed
        return not proposed, speakers[one.transcript] != speakers[name], gap < 0, abs(gap)

    nearest = min(choices, key=distance, default=None)
    return [TierChoice(one.transcript, name) if one is nearest else one for one in choices]


def _title(group: TierGroup) -> str:
    others = (
        f" and {counted(len(group.files) - 1, 'other file')} with the same tiers" if group.files[1:] else ""
    )
    return group.files[0].name + others


class TierPicker(QWidget):
    def __init__(self, groups: Sequence[TierGroup]) -> None:
        super().__init__()
        self._groups = groups
        self._choices = [list(group.proposed) for group in groups]
        self._changed: set[int] = set()
        self.labels: list[str] = []  # the tiers that each become a label set
        self.group = QComboBox()
        self.group.setAccessibleName("Files")
        self.group.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for at, group in enumerate(groups):
            self.group.addItem(f"{at + 1} of {len(groups)}:  {_title(group)}")
            names = "\n".join(file.name for file in group.files[:_NAMED])
            self.group.setItemData(at, tooltip(names), Qt.ItemDataRole.ToolTipRole)
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setUniformRowHeights(True)
        self.table.setAccessibleName("Tiers")
        self.table.setHeaderLabels(_TITLES)
        self.table.setSelectionBehavior(QTreeWidget.SelectionBehavior.SelectItems)  # keys reach every tick
        self.table.header().setSectionResizeMode(SAMPLE, QHeaderView.ResizeMode.Stretch)
        self.table.setColumnHidden(LABELS, len(groups) > 1)  # every file must have a tier of labels
        self.table.setMinimumHeight(150)
        self._outcome = label(role="quiet", wrap=True)
        files = self.group if groups[1:] else label(_title(groups[0]), wrap=True)
        self.setLayout(column(files, self.table, self._outcome))
        self.group.currentIndexChanged.connect(self._show_group)
        self.table.itemChanged.connect(self._ticked)
        self._show_group(0)

    def chosen(self) -> dict[Path, tuple[TierChoice, ...]]:
        """Files whose ticks were left alone each keep their own proposal."""
        return {file: tuple(self._choices[at]) for at in self._changed for file in self._groups[at].files}

    def _show_group(self, at: int) -> None:
        self.table.clear()
        for tier in self._groups[at].tiers:
            line = QTreeWidgetItem(
                ["", "", "", tier.name, tier.speaker, f"{tier.count:,}", "  |  ".join(tier.samples)]
            )
            for place in (NAME, SPEAKER, SAMPLE):
                line.setToolTip(place, tooltip(line.text(place)))
            self.table.addTopLevelItem(line)
        self._show_ticks()
        for place in range(SAMPLE):
            self.table.resizeColumnToContents(place)
            self.table.setColumnWidth(place, min(self.table.columnWidth(place) + 10, _WIDEST))
        if ticked := [line for line in self._lines() if line.checkState(TRANSCRIPTION) == _TICKS[True]]:
            self.table.scrollToItem(ticked[0])

    def _lines(self) -> list[QTreeWidgetItem]:
        return self.table.findItems("", Qt.MatchFlag.MatchContains)

    def _ticked(self, line: QTreeWidgetItem, place: int) -> None:
        at, name = self.group.currentIndex(), line.text(NAME)
        choices = _without(self._choices[at], name)
        self.labels = [one for one in self.labels if one != name]
        if line.checkState(place) == _TICKS[True] and place == LABELS:
            self.labels.append(name)
        elif line.checkState(place) == _TICKS[True]:
            add = _with_transcription if place == TRANSCRIPTION else _with_translation
            choices = add(self._groups[at], choices, name)
        self._choices[at] = choices
        self._changed.add(at)
        self._show_ticks()

    def _show_ticks(self) -> None:
        at = self.group.currentIndex()
        choices = self._choices[at]
        transcripts, translations = {one.transcript for one in choices}, {one.translation for one in choices}
        self.table.blockSignals(True)
        for line in self._lines():
            line.setCheckState(TRANSCRIPTION, _TICKS[line.text(NAME) in transcripts])
            line.setCheckState(TRANSLATION, _TICKS[line.text(NAME) in translations])
            line.setCheckState(LABELS, _TICKS[line.text(NAME) in self.labels])
        self.table.blockSignals(False)
        taken = [
            one.transcript + (f", translated in {one.translation}" if one.translation else "")
            for one in choices
        ]
        text = (
            f"The model will learn from: {'; '.join(taken)}."
            if taken
            else "No transcription tier is ticked, so no text is taken from here."
        )
        if (exceptions := self._groups[at].exceptions) and at not in self._changed:
            text += (
                f" In {counted(exceptions, 'file')} other tiers fit better; change a tick to treat all alike."
            )
        self._outcome.setText(text)
