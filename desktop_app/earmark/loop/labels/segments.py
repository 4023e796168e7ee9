"""Where a set of sounds gets its segments: a tier, a table, or the recogniser's alignment."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from earmark.corpus.label_sets import LabelSet
from earmark.corpus.project import Project
from earmark.corpus.records import Item, Kind, digest
from earmark.errors import EarmarkError
from earmark.formats.annotation_files import read_document
from earmark.formats.annotations import Timing
from earmark.loop.aligning import Alignment, align, aligning_model, symbols_of, words_in
from earmark.loop.importing.annotations import TierPreview, tier_preview
from earmark.loop.importing.intake import Intake, troubles
from earmark.loop.importing.merging import Arrival
from earmark.loop.importing.merging_spans import Nearby, lineage
from earmark.loop.importing.options import ImportOptions
from earmark.loop.importing.sounds import LETTER, WORD, merge_with_sounds
from earmark.loop.importing.tables import sound_arrivals
from earmark.loop.labels.patterns import parse_pattern, transcribed
from earmark.loop.labels.segments_tiers import tier_arrivals
from earmark.loop.settings import settings_of
from earmark.progress import Job, Progress
from earmark.wording import counted


@dataclass
class SegmentReport:
    label_set: str  # its name
    found: int = 0  # segments in the source
    added: int = 0  # of those, the ones new to the set
    labels: int = 0  # new ones
    replaced_labels: int = 0
    conflicts: int = 0
    problems: list[str] = field(default_factory=list)  # a sentence for each thing left out

    def summary(self) -> str:
        labels = f" and {counted(self.labels, 'label')}" if self.labels else ""
        sentences = [f"Added {counted(self.added, 'segment')}{labels} to {self.label_set}."]
        if not self.found:
            sentences = [f"No segment was found for {self.label_set}."]
        elif self.found > self.added:
            sentences.append(f"It had {self.found - self.added:,} of them already.")
        if self.replaced_labels:
            sentences.append(f"Replaced {counted(self.replaced_labels, 'label')}.")
        return " ".join([*sentences, *troubles(self.conflicts, "label", self.problems)])


def tiers_in(path: Path) -> list[TierPreview]:
    """The tiers of a TextGrid or EAF that segments can come from."""
    document = read_document(path)
    usable = (name for name, tier in document.named.items() if tier.filled and tier.timing != Timing.POINTS)
    return [tier_preview(document, name, samples=8) for name in usable]


def segments_from_tier(
    folder: Path,
    task: str,
    path: Path,
    tier: str,
    pattern: str = "",
    as_labels: bool = False,
    media: Path | None = None,
) -> Job[SegmentReport]:
    """With `as_labels` the annotations' values are answers. Otherwise they are only shown."""
    yield Progress(f"Reading {path.name}")
    path = path.resolve()
    with Project(folder) as project:
        intake = Intake(project, ImportOptions(media_by_file={path: media} if media else {}))
        label_set = _of_sounds(project, task)
        return _take(intake, label_set, path, tier_arrivals(intake, task, path, tier, pattern, as_labels))


def segments_from_table(
    folder: Path, task: str, path: Path, label_column: str | None = ""
) -> Job[SegmentReport]:
    """Each row is a segment. Labels come from `label_column`; None takes none.

    With "" they come from the column named like the set, or from `label` if that can hold its classes.
    """
    path = path.resolve()
    with Project(folder) as project:
        intake, label_set = Intake(project, ImportOptions()), _of_sounds(project, task)
        arrivals = yield from sound_arrivals(intake, path, label_set, label_column)
        return _take(intake, label_set, path, arrivals)


def segments_from_alignment(folder: Path, task: str, pattern: str) -> Job[SegmentReport]:
    """Every match in the transcripts. One that the set has already keeps its boundaries."""
    yield Progress("Looking through the transcripts")
    with Project(folder) as project:
        report = SegmentReport(_of_sounds(project, task).name)
        orthography = settings_of(project).orthography
        parsed = parse_pattern(pattern, orthography)
        wanted = [pair for pair in transcribed(project) if parsed.find(symbols_of(orthography, pair[1]))]
        report.problems += parsed.warnings()
        if not wanted:
            return report
        aligned = yield from align(project, aligning_model(project), wanted, report.problems)
        with project.transaction():
            known = _Known(project, task)
            segments = [
                segment
                for item, _ in wanted
                if (alignment := aligned.get(item.id))
                for segment in known.segments(item, alignment, parsed.find(alignment.symbols))
            ]
            project.items.add(segment for segment in segments if segment.id not in known.ever)
            report.found = len(segments)
            report.added = project.label_sets.include(task, (segment.id for segment in segments))
            project.checks.reserve(task)
        report.problems = list(dict.fromkeys(report.problems))
        return report


class _Known:
    """Another model moves a letter, so a segment is known by its place in the transcript before its time."""

    def __init__(self, project: Project, task: str) -> None:
        ever = project.items.ever()
        self.ever = {item.id: item for item, _ in ever}
        sounds = (item for item, retired in ever if item.kind == Kind.SOUND and not retired)
        self._heirs = {name: item for item in sounds for name in lineage(item, self.ever)}
        self._members: dict[str | None, Nearby] = {}
        for member in project.items.asked(task):
            self._members.setdefault(member.recording, Nearby()).add(member)

    def segments(self, utterance: Item, alignment: Alignment, matches: Sequence[range]) -> Iterator[Item]:
        family = sorted(lineage(utterance, self.ever))
        fresh = list(_segments(utterance, alignment, matches))
        placed = {}
        for place, segment in fresh:
            earlier = filter(None, (self._heirs.get(digest(Kind.SOUND, name, place)) for name in family))
            if twin := next((one for one in earlier if one.overlap(utterance)), None):
                placed[segment.id] = twin
        taken = {twin.id for twin in placed.values()}
        members = self._members.get(utterance.recording, Nearby())
        for _, segment in fresh:
            # A word that was respelled or cut off has lost its place, and only its time is left to go by.
            alike = (
                one
                for one in members.sharing(segment)
                if one.id not in taken
                and (one.extra.get(LETTER) == segment.extra[LETTER] or _same_time(one, segment))
            )
            twin = placed.get(segment.id) or next(alike, segment)
            taken.add(twin.id)
            yield twin


def _same_time(one: Item, other: Item) -> bool:
    return 2 * one.overlap(other) > max(one.seconds, other.seconds)


def _segments(utterance: Item, alignment: Alignment, matches: Sequence[range]) -> Iterator[tuple[str, Item]]:
    """Each with its place: the word, which of its repeats, and which of its letters."""
    repeats: Counter[str] = Counter()
    homes: dict[int, tuple[str, int, int]] = {}
    for places in words_in(alignment.symbols):
        word = alignment.stretch(places).text
        repeats[word] += 1
        homes |= {at: (word, repeats[word], at - places[0]) for at in places}
    for match in matches:
        heard, place = alignment.stretch(match), digest(*homes[match[0]], len(match))
        yield (
            place,
            Item(
                digest(Kind.SOUND, utterance.id, place),
                *(utterance.recording, heard.start, heard.end, utterance.channel),
                *(utterance.speaker, utterance.recorded, Kind.SOUND),
                source={"aligned in": utterance.id},
                extra={WORD: homes[match[0]][0], LETTER: heard.text},
            ),
        )


def _of_sounds(project: Project, task: str) -> LabelSet:
    label_set = project.label_sets.get(task)
    if not label_set.of_sounds:
        raise EarmarkError(f"{label_set.name} is a label set for utterances, so it takes no segments.")
    return label_set


def _take(intake: Intake, label_set: LabelSet, path: Path, arrivals: Sequence[Arrival]) -> SegmentReport:
    project, tally = intake.project, intake.report
    with project.transaction():
        before = len(project.items.asked(label_set.task))
        found = len(set(merge_with_sounds(intake, path, arrivals)))
        added = len(project.items.asked(label_set.task)) - before
        project.checks.reserve(label_set.task)
    return SegmentReport(
        label_set.name, found, added, tally.labels, tally.replaced_labels, tally.conflicts, tally.problems
    )
