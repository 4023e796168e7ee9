"""The tiers that describe a file's speech: labels, sounds, and aligned words and letters."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from earmark.corpus.project import Project
from earmark.corpus.records import Item, digest
from earmark.formats.annotations import Annotation, Document, Lane, legible
from earmark.formats.own_tiers import ALIGNED_PREFIX, LabelTier, Role, aligned_tiers, in_tier_names
from earmark.loop.aligning import Alignment
from earmark.loop.exporting.annotation_files import Subject
from earmark.loop.exporting.labels import Labels
from earmark.loop.importing.label_names import remember
from earmark.loop.importing.origins import guess_key, noted_guess

AddLayer = Callable[[str, str, Sequence[Annotation], str | None], None]


class Layers:
    """What it writes, it notes in `state`."""

    def __init__(
        self,
        project: Project,
        subject: Subject,
        add: AddLayer,
        origin: float,
        state: dict[str, dict[str, str]],
    ) -> None:
        self._subject, self._add, self._origin, self._state = subject, add, origin, state
        self.aligned: list[str] = []  # a digest of each tier
        for labels in subject.labels:
            remember(project, in_tier_names(labels.label_set.name), labels.label_set)

    def describe(self, tier: str, speaker: str, anchors: Mapping[str, Annotation]) -> None:
        """For one transcription tier, whose annotations are given by item."""
        anchors = dict(sorted(anchors.items(), key=lambda pair: pair[1].start))
        for labels in self._subject.labels if anchors else ():
            if not labels.label_set.of_sounds:
                self._add_labels(labels, tier, speaker, anchors)
        alignments = [self._subject.alignments[item] for item in anchors if item in self._subject.alignments]
        for name, parts in zip(aligned_tiers(tier), (Alignment.words, Alignment.letters), strict=True):
            lane = Lane()
            for part in (part for alignment in alignments for part in parts(alignment)):
                if span := lane.room(*self._in_file(part)):
                    lane.put(Annotation(legible(part.text), *span))
            if lane.held:
                self._add(name, speaker, lane.held, None)
                self.aligned.append(_digest(lane.held))

    def add_sounds(self) -> None:
        """Segments that overlap go on further tiers."""
        for labels in self._subject.labels:
            lanes: list[dict[str, Annotation]] = []
            for item in self._subject.sounds.get(labels.label_set.task, ()):
                span = Annotation("", *self._in_file(item))
                if span.start >= 0:
                    free = (lane for lane in lanes if next(reversed(lane.values())).end <= span.start)
                    if (lane := next(free, None)) is None:
                        lanes.append(lane := {})
                    lane[item.id] = span
            for number, lane in enumerate(lanes, 1):
                self._add_labels(labels, str(number) if number > 1 else "", "", lane)

    def _add_labels(self, labels: Labels, home: str, speaker: str, anchors: Mapping[str, Annotation]) -> None:
        label_set = labels.label_set
        tiers: dict[Role, list[Annotation]] = {role: [] for role in Role}
        for item, anchor in anchors.items():
            state = self._state.setdefault(item, {})
            state[label_set.task] = legible(labels.given.get(item, ""))
            tiers[Role.PEOPLE].append(replace(anchor, text=state[label_set.task]))
            if item in labels.guesses:
                guess, confidence = legible(labels.guesses[item][0]), labels.guesses[item][1]
                state[guess_key(label_set.task)] = noted_guess(guess, confidence)
                tiers[Role.MACHINE].append(replace(anchor, text=guess))
                tiers[Role.CONFIDENCE].append(replace(anchor, text=f"{confidence:.3f}"))
        family = LabelTier(label_set.name, label_set.of_sounds, home)
        for role, members in tiers.items():
            if members:
                self._add(family.name(role), speaker, members, None if label_set.of_sounds else home)

    def _in_file(self, span: Item | Annotation) -> tuple[float, float]:
        return round(span.start - self._origin, 3), round(span.end - self._origin, 3)


def untouched_alignments(project: Project, subject: Subject, document: Document) -> list[str]:
    """The aligned tiers that are still as Earmark made them. Those that a person has corrected must stay."""
    tiers = {name: tier for name, tier in document.named.items() if name.startswith(ALIGNED_PREFIX)}
    exchanges = project.exchanges.of(subject.recording.id) if tiers else []
    made = {name for one in exchanges if one.stamp for name in one.stamp.aligned}
    return [name for name, tier in tiers.items() if _digest(tier.filled) in made]


def _digest(members: Iterable[Annotation]) -> str:
    return digest(*((one.text, round(one.start * 1000), round(one.end * 1000)) for one in members))
