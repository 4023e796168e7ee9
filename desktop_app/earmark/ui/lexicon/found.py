"""Where a word's variants turn up: by their spelling, and as the recogniser hears the word."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from earmark.corpus.project import Project
from earmark.loop.finding.hits import Hit
from earmark.loop.finding.search import Searcher
from earmark.loop.lexicon.hearing import Heard, can_hear, hear_variants
from earmark.ui.dialogs import tell_error
from earmark.ui.finding.hit_list import HitList
from earmark.ui.jobs import JobQueue, Latest, Request
from earmark.ui.timeline.listening import Listening
from earmark.ui.widgets import button, column, heading, label, row
from earmark.wording import counted

_INVITATION = "Looks for the variants that your letters can write, and listens again where the word was said."
_LEAD_SECONDS = 0.4  # heard before a word that was found


class FoundPanel(QWidget):
    changed = Signal()  # the hits
    opened = Signal(str)  # an item, to be taken to the desk

    def __init__(self, project: Project, errands: JobQueue) -> None:
        super().__init__()
        self._project, self._errands = project, errands
        self._searcher = Searcher(project.folder)
        self._word = self._chosen = ""
        self._spellings: list[str] = []
        self._spelled: dict[str, list[Hit]] | None = None
        self._heard: Heard | None = None
        self._request: Request | None = None
        self.listening = Listening(self, project.folder)
        self.find_button = button("&Find in the recordings", self._find, "primary")
        self._open = button("&Open at the desk", self._take_to_desk)
        self._state = label(role="quiet", wrap=True)
        self._trouble = label(role="fault", wrap=True)
        self.listening.moved.connect(lambda: self._trouble.setText(self.listening.trouble))
        self.list = HitList("Where the variants were found")
        self.list.chosen.connect(self._play)
        self._reader = Latest(self)
        self._reader.ready.connect(self._arrived)
        self._reader.failed.connect(self._failed)
        parts = heading("In the recordings"), row(self.find_button, None), self._state, self.list
        self.setLayout(column(*parts, self._trouble, row(self._open, None)))
        self._show()

    def set_word(self, word: str, spellings: list[str]) -> None:
        self._stop()
        self._word, self._spellings, self._spelled, self._heard = word, spellings, None, None
        self._trouble.clear()
        self._show()

    def choose(self, spelling: str) -> None:
        """List only this variant's hits. The word itself lists them all, and "" none."""
        self._chosen = spelling
        self._show()

    def look_alikes(self, spelling: str) -> list[Hit]:
        return (self._spelled or {}).get(spelling, [])

    def times_heard(self, spelling: str) -> str:
        """Only the word's own tokens count, each for at most one variant."""
        times = sum((hit.chance or 0) > 0.5 for hit in self._heard_as(spelling))
        return f"{times:,} of {self._heard.tokens:,}" if times and self._heard else ""

    def _heard_as(self, spelling: str) -> list[Hit]:
        return self._heard.hits.get(spelling, []) if self._heard else []

    def release(self) -> None:
        self._stop()
        self._reader.close()
        self.listening.close()

    def _find(self) -> None:
        self._stop()
        self._trouble.clear()
        self._reader.request(self._searcher.spelled, self._spellings)
        if can_hear(self._project):
            arguments = self._project.folder, self._word
            stopped = partial(self._listened, None)
            self._request = Request(
                "Listening for variants", hear_variants, arguments, self._listened, self._unheard, stopped
            )
            self._errands.submit(self._request)
        self._state.setText("Searching…")

    def _stop(self) -> None:
        self._reader.cancel()
        if self._request:
            self._errands.withdraw(self._request)
            self._request = None

    def _arrived(self, spelled: dict[str, list[Hit]]) -> None:
        self._spelled = spelled
        self._show()
        self.changed.emit()

    def _listened(self, heard: Heard | None) -> None:
        self._heard, self._request = heard, None
        self._show()
        self.changed.emit()

    def _unheard(self, error: Exception) -> None:
        self._listened(None)
        self._failed(error)

    def _failed(self, error: Exception) -> None:
        tell_error(self, error, self._trouble.setText)

    def _show(self) -> None:
        every = self._chosen == self._word
        spellings = self._spellings if every else [self._chosen]
        heard = [hit for each in spellings for hit in self._heard_as(each)]
        alike = [hit for each in spellings for hit in self.look_alikes(each)]
        hits = heard + alike
        hits.sort(key=lambda hit: -(hit.chance or 0) - bool(hit.chance and hit.transcript))
        self.list.show_hits(hits, keep_place=False)
        self.find_button.setEnabled(bool(self._spellings))
        self._open.setEnabled(bool(hits))
        self._state.setText(self._summary(len(heard), alike, every))

    def _summary(self, heard: int, alike: list[Hit], every: bool) -> str:
        if self._word and not self._spellings:
            return "Your letters can write none of this word's variants, so they cannot be looked for."
        if self._spelled is None:
            return _INVITATION
        if not self._chosen:
            return "Your letters cannot write this variant, so it cannot be looked for."
        typed = sum(hit.transcript is not None for hit in alike)
        lines = [
            f"Spelled like {'a variant' if every else self._chosen}, but perhaps another word: "
            f"in {counted(typed, 'transcript')}, and as a guess in {counted(len(alike) - typed, 'draft')}."
        ]
        if self._request:
            lines.append("The model is listening…")
        elif self._heard:
            times, chances = counted(self._heard.tokens, "time"), counted(heard, "possible variant")
            lines.append(f"The model listened to {self._word} {times}, and lists {chances}.")
        if heard or alike:
            lines.append("Click one to hear it.")
        return " ".join(lines)

    def _play(self, hit: Hit) -> None:
        self.listening.load(self._project.items.some([hit.listed.id]).get(hit.listed.id), play=False)
        self.listening.play(max(0.0, (hit.start or 0) - _LEAD_SECONDS))

    def _take_to_desk(self) -> None:
        if hit := self.list.current:
            self.opened.emit(hit.listed.id)
