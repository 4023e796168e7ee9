"""The questions that an import raises, each with Earmark's own answer filled in."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from earmark.errors import EarmarkError
from earmark.loop.importing.options import EACH, MIX, ImportOptions
from earmark.loop.importing.planning import Plan
from earmark.ui.dialogs import Dialog
from earmark.ui.importing.lattice_form import LatticeForm
from earmark.ui.importing.media_list import MediaList
from earmark.ui.importing.tier_picker import TierPicker
from earmark.ui.widgets import Part, button, label, row
from earmark.wording import counted


class ImportDialog(Dialog):
    def __init__(self, parent: QWidget, plan: Plan, go_on: Callable[[ImportOptions], object]) -> None:
        super().__init__(parent, "Import")
        self._go_on = go_on
        self.tiers = TierPicker(plan.groups) if plan.groups else None
        self.media = MediaList(plan.without_media) if plan.without_media else None
        self.lattices = LatticeForm(plan.lattices) if plan.lattices else None
        self.channel = QComboBox()
        self.channel.addItem("Mix the channels", MIX)
        for number in range(1, plan.channels + 1):
            side = (" (left)", " (right)")[number - 1] if plan.channels == 2 else ""
            self.channel.addItem(f"Use only channel {number}{side}", number)
        self.channel.addItem("One speaker on each channel", EACH)
        self.channel.setAccessibleName("Channels")
        self.audio_only = QCheckBox("&Leave the transcripts out, and take only the utterances")
        self._fault = label(role="fault", wrap=True)
        self._fault.hide()
        parts: list[Part] = [label(plan.found, wrap=True)]
        if plan.problems:
            more = f" And {counted(len(plan.problems) - 1, 'other problem')}." if plan.problems[1:] else ""
            parts.append(label(plan.problems[0] + more, "fault", wrap=True))
        parts += filter(None, (self.tiers, self.media, self.lattices))
        if plan.stereo:
            kind = "stereo" if plan.channels == 2 else "multichannel"
            parts.append(row(label(f"For {counted(plan.stereo, f'{kind} recording')}"), self.channel, None))
        if plan.has_transcripts:
            parts.append(self.audio_only)
        done = button("Import", self._confirm, "primary")
        self.setMinimumWidth(860 if self.tiers else 640)
        self.present(*parts, self._fault, buttons=[button("Cancel", self.reject), done])
        done.setFocus()

    def _confirm(self) -> None:
        options = ImportOptions(
            audio_only=self.audio_only.isChecked(),
            channel=self.channel.currentData(),
            tiers_by_file=self.tiers.chosen() if self.tiers else {},
            label_tiers=tuple(self.tiers.labels) if self.tiers else (),
            media_by_file=self.media.chosen if self.media else {},
        )
        try:
            options = self.lattices.applied_to(options) if self.lattices else options
        except EarmarkError as error:
            self._fault.setText(str(error))
            self._fault.show()
            return
        self.accept()
        self._go_on(options)
