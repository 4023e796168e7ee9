"""Search for a word, in what is transcribed and in what is not."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from earmark.loop.finding.search import MOST_DRAFTS, Found, Query, Searcher
from earmark.ui.finding.fields import TextField
from earmark.ui.finding.hit_list import HitList
from earmark.ui.jobs import Latest
from earmark.ui.widgets import column, label, row, tooltip

_PLACES = _EVERYWHERE, _TRANSCRIPTS, _AUDIO = "Everywhere", "Transcripts", "Untranscribed"
_INVITATION = "Type a word or a phrase. Untranscribed audio is searched too, once the model has drafted it."
_VARIANTS = "Also find generated pronunciation variants of the word, and the words that it is a variant of"


class SearchPanel(QWidget):
    failed = Signal(object)

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._searcher = Searcher(folder)
        self._asked = self._shown = Query("", variants=True)
        self._found = Found([], [])
        self.field = TextField("Find a word or phrase")
        self.place = QComboBox()
        self.place.addItems(_PLACES)
        self.place.setAccessibleName("Where to search")
        self.whole = QCheckBox("Whole words")
        self.tones = QCheckBox("Ignore tone marks")
        self.variants = QCheckBox("Variants")
        self.variants.setChecked(True)
        self.variants.hide()  # until there are IPA values
        self.variants.setToolTip(tooltip(_VARIANTS))
        self.count = label(_INVITATION, "quiet", wrap=True)
        self.list = HitList("Found")
        self.field.lead_to(self.list)
        self.setFocusProxy(self.field)
        top = column(
            row(self.field, self.place),
            row(self.whole, self.tones, self.variants, None),
            self.count,
            margin=4,
        )
        self.setLayout(column(top, self.list, margin=8, spacing=4))
        self._reader = Latest(self)
        self._reader.ready.connect(self._arrived)
        self._reader.failed.connect(self.failed)
        for signal in (self.field.settled, self.whole.toggled, self.tones.toggled, self.variants.toggled):
            signal.connect(self.refresh)
        self.place.currentIndexChanged.connect(lambda: self._list(keep_place=False))

    def forget_drafts(self) -> None:
        self._searcher = Searcher(self._folder)

    def refresh(self) -> None:
        self._asked = Query(
            self.field.text().strip(), *(box.isChecked() for box in (self.whole, self.tones, self.variants))
        )
        if self._asked != self._shown:
            self.count.setText("Searching…")
            self.list.show_hits([], keep_place=False)  # or a quick Enter would open a hit of the last search
        self._reader.request(self._searcher.search, self._asked)

    def release(self) -> None:
        self.field.stop()
        self._reader.close()

    def _arrived(self, found: Found) -> None:
        self._found, self._shown = found, self._asked
        self._list(keep_place=True)
        most = "the likeliest " if len(found.drafts) == MOST_DRAFTS else ""
        counts = (
            f"{len(found.transcripts):,} in transcripts, {most}{len(found.drafts):,} in untranscribed audio"
        )
        counts += f", {len(found.variants):,} by generated variants" if found.variants else ""
        self.variants.setVisible(found.has_variants)
        self.count.setText(counts if self._shown.text else _INVITATION)

    def _list(self, keep_place: bool) -> None:
        place, found = self.place.currentText(), self._found
        hits = (found.transcripts if place != _AUDIO else []) + (
            found.drafts if place != _TRANSCRIPTS else []
        )
        hits += [hit for hit in found.variants if place != (_AUDIO if hit.transcript else _TRANSCRIPTS)]
        self.list.show_hits(hits, keep_place)
