"""Putting a recording's utterances into the tiers of an ELAN or Praat file, new or somebody's own."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from earmark.corpus.exchanges import DRAFT
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, TRANSLATION, Item, same_text
from earmark.formats.annotations import Annotation, Document, Draft, for_speaker, joined, legible, within
from earmark.lattice.network import ConfusionNetwork, Word
from earmark.loop.exporting.annotation_files import Subject
from earmark.loop.exporting.contents import Line, networks_of
from earmark.loop.exporting.layers import Layers
from earmark.loop.importing import tiers
from earmark.loop.importing.merging_spans import Nearby, lineage, matched, one_speaker
from earmark.loop.importing.options import TierChoice
from earmark.wording import counted


class Editor(Protocol):
    """`add` and `retime` return None where the tier has no room."""

    document: Document  # as it was before any change, without old drafts

    def add_tier(self, name: str, speaker: str, translating: str | None = None) -> str: ...
    def copy_tiers(self, names: Sequence[str], old: str, new: str) -> dict[str, str]: ...
    def add(self, tier: str, start: float, end: float) -> Annotation | None: ...
    def write(self, tier: str, anchor: Annotation, text: str) -> None: ...
    def retime(
        self, tier: str, olds: Sequence[Annotation], start: float, end: float
    ) -> Annotation | None: ...
    def add_drafts(self, tier: str, speaker: str, drafts: Sequence[Draft]) -> None: ...
    def add_layer(
        self, name: str, speaker: str, members: Sequence[Annotation], on: str | None = None
    ) -> None: ...


@dataclass(eq=False)
class _Column:
    """A transcription tier, with all that hangs on it."""

    transcript: str
    translation: str | None
    speaker: str
    apart: bool  # the translation tier has times of its own
    voices: set[tuple[str, int | None]] = field(default_factory=set)  # the speakers and channels on it
    drafts: list[Draft] = field(default_factory=list)
    anchors: dict[str, Annotation] = field(default_factory=dict)  # by item
    translated: Sequence[Annotation] = ()  # if apart, the original's


class Filling:
    """Afterwards `state` is what the file holds, and `choices` its transcription tiers."""

    def __init__(
        self, project: Project, subject: Subject, editor: Editor, choices: Sequence[TierChoice], origin: float
    ) -> None:
        self._project, self._subject, self._editor, self._origin = project, subject, editor, origin
        document = editor.document
        self._found = list(tiers.utterances(document, choices))
        speakers = tiers.speakers_of(document, choices)
        self._columns = {}
        for choice in choices:
            column = _Column(choice.transcript, choice.translation, speakers[choice.transcript], False)
            timed = document.timed_by(choice.translation or choice.transcript)
            if timed != document.timed_by(choice.transcript):
                column.apart, column.translated = True, tiers.anchors(document.named[timed])
            self._columns[choice.transcript] = column
        self._pattern = next(iter(self._columns.values()), None)
        self._networks: Mapping[str, ConfusionNetwork] = {}
        self.state: dict[str, dict[str, str]] = {}
        self.notes: list[str] = []
        self.aligned: list[str] = []  # for the stamp

    @property
    def choices(self) -> list[TierChoice]:
        return [TierChoice(column.transcript, column.translation) for column in self._columns.values()]

    def run(self, drafts: bool) -> "Filling":
        lines = {line.item.id: line for line in self._subject.lines}
        self._networks = networks_of(self._project, lines.values()) if drafts else {}
        recording = self._subject.recording
        retired = self._project.items.retired_of(recording.id)
        spans = [
            Item(str(at), recording.id, *self._in_audio(one.span), speaker=one.speaker)
            for at, one in enumerate(self._found)
        ]
        outdated = []
        for one, item in zip(
            self._found, matched(spans, [line.item for line in lines.values()], retired, True), strict=True
        ):
            if item.id in lines:
                self._fill(self._columns[one.choice.transcript], one.span, lines.pop(item.id), [one])
            else:
                outdated.append((one, item))
        early = [lines.pop(name) for name, line in list(lines.items()) if line.item.start < self._origin]
        self._recut(outdated, lines, {item.id: item for item in retired})
        adopted = [column for column in self._columns.values() if column.speaker]
        for line in lines.values():
            for column in self._homes(line.item, sole=len({c.speaker for c in adopted}) == 1):
                if anchor := self._editor.add(column.transcript, *self._in_file(line.item)):
                    self._fill(column, anchor, line, [])
                    break
        for column in self._columns.values():
            if column.drafts:
                ordered = sorted(column.drafts, key=lambda draft: draft.whole.start)
                self._editor.add_drafts(column.transcript, column.speaker, ordered)
        layers = Layers(self._project, self._subject, self._editor.add_layer, self._origin, self.state)
        for column in self._columns.values():
            layers.describe(column.transcript, column.speaker, column.anchors)
        layers.add_sounds()
        self.aligned = layers.aligned
        if early:
            self.notes.append(
                f"{self._subject.path.name} starts {self._origin:g} s into its audio, "
                f"so it lacks the {counted(len(early), 'utterance')} before that."
            )
        return self

    def _recut(
        self, outdated: list[tuple[tiers.Utterance, Item]], lines: dict[str, Line], retired: dict[str, Item]
    ) -> None:
        """An annotation whose item was re-cut is moved to the new span, so that its glosses stay with it."""
        index = Nearby(line.item for line in lines.values())
        families = defaultdict(list)
        for line in lines.values():
            for name in lineage(line.item, retired):
                families[name].append(line.item)
        estates: dict[tuple[str, str], list[tuple[tiers.Utterance, Item]]] = defaultdict(list)
        for one, item in outdated:
            heirs = families[item.id] or ([] if one.text else index.sharing(item))
            heir = max(heirs, key=item.overlap, default=None)
            if heir:
                estates[heir.id, one.choice.transcript].append((one, item))
            elif item.id in retired:
                self.state[item.id] = {TRANSCRIPT: one.text, TRANSLATION: one.translation or ""}
        # Twice, in opposite directions: an annotation may have to wait until its neighbour has made way.
        for heir_id, tier in [*estates, *reversed(estates)]:
            olds = estates.get((heir_id, tier))
            if olds and heir_id in lines and one_speaker(olds[0][1], lines[heir_id].item):
                span = self._in_file(lines[heir_id].item)
                if anchor := self._editor.retime(tier, [one.span for one, _ in olds], *span):
                    self._fill(
                        self._columns[tier], anchor, lines.pop(heir_id), [one for one, _ in olds], True
                    )
                    del estates[heir_id, tier]
        # No room here: the text goes to another tier, and must not be in the file twice.
        for one, item in (pair for olds in estates.values() for pair in olds):
            self._editor.write(one.choice.transcript, one.span, "")
            self.state[item.id] = {TRANSCRIPT: "", TRANSLATION: one.translation or ""}

    def _homes(self, item: Item, sole: bool) -> Iterator[_Column]:
        """The tiers that suit the item, and lastly new ones. A `sole` speaker is given the unattributed."""
        voice, columns = (item.speaker, item.channel), list(self._columns.values())
        speaker = item.speaker
        if not speaker:
            on_channel = [
                c for c in columns if item.channel is not None and item.channel in {v[1] for v in c.voices}
            ]
            first = self._pattern if sole and item.channel is None else None
            speaker = (on_channel[0] if on_channel else first or _Column("", None, "", False)).speaker
        own = [
            c
            for c in columns
            if voice in c.voices
            or (c.speaker == speaker and (speaker or all(v[1] == item.channel for v in c.voices)))
        ]
        yield from own
        pattern = own[0] if own else self._pattern
        if pattern:
            names = list(filter(None, (pattern.transcript, pattern.translation)))
            copies = self._editor.copy_tiers(names, pattern.speaker, speaker)
            column = _Column(copies[names[0]], copies.get(pattern.translation or ""), speaker, pattern.apart)
        else:
            column = _Column(
                self._editor.add_tier(for_speaker("transcript", "", speaker), speaker), None, speaker, False
            )
        self._columns[column.transcript] = column
        yield column

    def _fill(
        self,
        column: _Column,
        anchor: Annotation,
        line: Line,
        olds: Sequence[tiers.Utterance],
        recut: bool = False,
    ) -> None:
        item = line.item
        column.voices.add((item.speaker, item.channel))
        column.anchors[item.id] = anchor
        texts = {TRANSCRIPT: legible(line.text), TRANSLATION: legible(line.translation)}
        before = {
            TRANSCRIPT: joined(o.text for o in olds),
            TRANSLATION: joined(o.translation or "" for o in olds),
        }
        for task, text in texts.items():
            # The file's own text goes only if someone withdrew it, not because it was never imported.
            if (
                before[task]
                and not text
                and not (recut and task == TRANSCRIPT)
                and not self._withdrawn(item, task)
            ):
                texts[task] = before[task]
        if recut or not olds or not same_text(before[TRANSCRIPT], texts[TRANSCRIPT]):
            self._editor.write(column.transcript, anchor, texts[TRANSCRIPT])
        if (recut and texts[TRANSLATION]) or not same_text(before[TRANSLATION], texts[TRANSLATION]):
            self._translate(column, anchor, texts[TRANSLATION], olds)
        self.state[item.id] = texts
        if item.id in self._networks and (words := self._networks[item.id].words()):
            column.drafts.append(_draft(anchor, words))
            texts[DRAFT] = column.drafts[-1].whole.text

    def _withdrawn(self, item: Item, task: str) -> bool:
        return any(answer.given for answer in self._project.answers.history(item.id, task))

    def _translate(
        self, column: _Column, anchor: Annotation, text: str, olds: Sequence[tiers.Utterance]
    ) -> None:
        if not column.translation:
            name = for_speaker("translation", "", column.speaker)
            column.translation = self._editor.add_tier(name, column.speaker, column.transcript)
            column.apart = self._editor.document.format == "textgrid"
        place: Annotation | None = anchor
        if column.apart:
            there = [one for old in olds for one in within(column.translated, old.span)]
            span = anchor.start, anchor.end
            place = (
                self._editor.retime(column.translation, there, *span)
                if there
                else self._editor.add(column.translation, *span)
            )
        if place:
            self._editor.write(column.translation, place, text)
        else:
            self.notes.append(
                f"{self._subject.path.name} had no room for the translation at {anchor.start:g} s."
            )

    def _in_audio(self, span: Annotation) -> tuple[float, float]:
        end = min(span.end + self._origin, self._subject.recording.duration)
        return max(0.0, span.start + self._origin), end

    def _in_file(self, item: Item) -> tuple[float, float]:
        return round(item.start - self._origin, 3), round(item.end - self._origin, 3)


def _draft(span: Annotation, words: Sequence[Word]) -> Draft:
    """Each word gets at least a millisecond inside the span; those without times share it evenly."""
    first, last = round(span.start * 1000 + 0.49), round(span.end * 1000 - 0.49)
    step, reached, timed = (last - first) / len(words), first, []
    for at, word in enumerate(words if step >= 1 else ()):
        start, end = at * step, (at + 1) * step
        if word.start is not None and word.end is not None:
            start, end = word.start * 1000, word.end * 1000
        latest = last - (len(words) - 1 - at)
        start = min(max(reached, first + round(start)), latest - 1)
        reached = min(max(round(start) + 1, first + round(end)), latest)
        timed.append((Annotation(legible(word.word), start / 1000, reached / 1000), word.confidence))
    return Draft(replace(span, text=legible(joined(word.word for word in words))), timed)
