"""ELAN, Praat and subtitle files as utterances, with a preview of what an import would take."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import numpy as np

from earmark.audio.reading import Clip, read
from earmark.audio.spans import checked_span
from earmark.corpus.exchanges import Exchange, Stamp
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, TRANSLATION, Item, Kind, Recording, span_id
from earmark.errors import EarmarkError
from earmark.formats.annotation_files import read_document
from earmark.formats.annotations import (
    DRAFT_PREFIX,
    Annotation,
    Document,
    Timing,
    draft_tiers,
    file_bytes,
    joined,
)
from earmark.formats.own_tiers import is_machine_made, is_own
from earmark.loop.importing import tiers
from earmark.loop.importing.annotations_drafts import ExportedDrafts, with_drafts
from earmark.loop.importing.annotations_labels import Labelling, peoples_label_tiers
from earmark.loop.importing.annotations_media import EXPORT_PROPERTY, find_media, link_for, other_media
from earmark.loop.importing.audio_index import AudioIndex
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.merging import Arrival
from earmark.loop.importing.options import ImportOptions, TierChoice
from earmark.loop.importing.origins import with_origins
from earmark.loop.importing.sounds import merge_with_sounds
from earmark.progress import Job, Progress
from earmark.wording import counted

_SAMPLES = 3
_SPANS_HEARD = 20  # of a tier, to tell on which channel it is louder
_SECONDS_HEARD = 3.0


@dataclass(frozen=True)
class TierPreview:
    name: str  # as a TierChoice names it
    speaker: str
    count: int  # of non-blank annotations
    samples: tuple[str, ...]


@dataclass(frozen=True)
class Preview:
    tiers: tuple[TierPreview, ...]  # those that can be chosen
    proposed: tuple[TierChoice, ...]
    media: Path | None


def preview(path: Path, audio: AudioIndex, project: Project | None = None) -> Preview:
    """Given the project, it also knows the tiers and media that were chosen for this file before."""
    document = read_document(path)
    media = find_media(path, document, audio, project)
    known = project.recordings.at(media) if project and media else []
    earlier = project.exchanges.of(known[-1].id) if project and known else []
    shown = [tier_preview(document, name) for name in document.named if _choosable(document, name)]
    return Preview(tuple(shown), tuple(_proposed(document, earlier)), media)


def tier_preview(document: Document, name: str, samples: int = _SAMPLES) -> TierPreview:
    filled = document.named[name].filled
    texts = tuple(" ".join(one.text.split()) for one in filled[:samples])
    return TierPreview(name, tiers.stated_speaker(document, name), len(filled), texts)


def import_annotations(intake: Intake, path: Path) -> Job[list[Recording]]:
    """All or nothing. Returns the recordings whose other speech is still to be cut."""
    yield Progress(f"Reading {path.name}")
    project = intake.project
    content = file_bytes(path)
    document = read_document(path)
    reading = Reading(intake, path, document)
    recording, media = reading.recording, reading.media
    earlier = project.exchanges.of(recording.id)
    label_tiers = peoples_label_tiers(intake, str(path), document)
    choices = _choices(intake.options, path, document, earlier, label_tiers)
    stamp = stamp_of(content, document, choices)
    arrivals = reading.arrivals(project, choices, earlier, stamp)
    arrivals = yield from _on_channels(intake, recording, arrivals)
    exported = bool(stamp.mark) or any(map(is_own, document.named))
    with project.transaction():
        project.recordings.add([recording])
        labelling = Labelling(intake, document, recording, arrivals, reading.item)
        arrivals = [replace(one, exported=exported) for one in labelling.run(label_tiers)]
        arrivals = with_origins(project, path, arrivals, any(map(is_machine_made, document.named)))
        reading.problems += labelling.problems
        reading.conclude(intake, len(arrivals))
        merge_with_sounds(intake, path, arrivals, stamp)
        if document.format != "subtitles" and _is_news(project, recording, document.format, stamp, earlier):
            details = {"tiers": stamp.chosen, "content": stamp.content, "media": media.name}
            project.originals.keep(path, content, document.format, recording.id, details)
    intake.companions.update(other_media(path, document, intake.audio, media))
    unread = (tier for name, tier in document.named.items() if not is_own(name) and name not in label_tiers)
    if not choices and any(tier.filled for tier in unread):
        intake.report.notes.append(
            f"No tier of {path.name} looks like a transcription; "
            "import it again and choose one (on the command line, with --tier)."
        )
    ours = any(one.stamp.written and (exported or one.path == path) for one in earlier if one.stamp)
    return [] if ours else [recording]


def stamp_of(content: bytes, document: Document, choices: Sequence[TierChoice]) -> Stamp:
    mark = document.properties.get(EXPORT_PROPERTY, "")
    chosen = {choice.transcript for choice in choices}
    names = [
        n for n, tier in document.named.items() if n in chosen or (tier.filled and _choosable(document, n))
    ]
    return Stamp(content_digest(content), mark, chosen=[astuple(one) for one in choices], tiers=names)


def content_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


class Reading:
    """An annotation file against its audio."""

    def __init__(self, intake: Intake, path: Path, document: Document) -> None:
        media = intake.options.media_by_file.get(path)
        media = media or find_media(path, document, intake.audio, intake.project)
        if not media:
            raise EarmarkError(
                f"The audio for {path} was not found; put it beside the file, "
                "or import again and choose it (on the command line, with --media)."
            )
        link = link_for(document, media)
        self._path, self._document, self._origin = path, document, link.origin if link else 0.0
        self.media, self.recording = media, _recording(intake, path, media.resolve())
        self._outside: list[str] = []  # annotations past the audio's ends
        self.problems: list[str] = []

    def conclude(self, intake: Intake, inside: int) -> None:
        """Report what was left out, or refuse the file if that is too much."""
        if 2 * len(self._outside) > inside:
            raise EarmarkError(
                f"{self._path} does not fit its audio, {self.media.name}; put the right recording beside it "
                f"under the same name (on the command line, give it with --media). {self._outside[0]}"
            )
        intake.report.problems += [f"{self._path}: {problem}" for problem in self._outside + self.problems]

    def arrivals(
        self, project: Project, choices: Sequence[TierChoice], earlier: Sequence[Exchange], stamp: Stamp
    ) -> list[Arrival]:
        people = []
        for one in tiers.utterances(self._document, choices):
            texts = {TRANSCRIPT: one.text} | (
                {} if one.translation is None else {TRANSLATION: one.translation}
            )
            if item := self.item(one.choice.transcript, one.span, one.speaker):
                people.append(Arrival(item, self.recording, texts))
        named, recording = self._document.named, self.recording.id
        drafted = [name for name in named if name.startswith(f"{DRAFT_PREFIX} (")]
        if not drafted:
            return people
        items = project.items.of_recording(recording) + project.items.retired_of(recording)
        exported = ExportedDrafts(earlier, {item.id: item for item in items})
        ours = any(
            one.stamp.mark == stamp.mark and (stamp.mark or one.path == self._path)
            for one in earlier
            if one.stamp and one.stamp.written
        )
        speakers = tiers.speakers_of(self._document, choices)
        drafts, unsure = [], 0
        for name in drafted:
            home = name[name.index("(") + 1 : name.rfind(")")]
            words = named.get(draft_tiers(home)[1])
            for span in named[name].filled:
                if item := self.item(
                    home if home in speakers else "", span, speakers.get(home, named[name].speaker)
                ):
                    spelled = joined(word.text for word in words.within(span)) if words else ""
                    # With no mark it may be a colleague's file, so the words decide where there are any.
                    text = exported.edit(item, span.text, spelled, ours and bool(stamp.mark or not words))
                    unsure += text is None
                    drafts.append(Arrival(item, self.recording, {TRANSCRIPT: text or ""}))
        if unsure:
            self.problems.append(
                f"{counted(unsure, 'draft')} from another project may have been edited, and were left out; "
                "copy the edited ones to the transcription tier."
            )
        return with_drafts(people, drafts, exported)

    def item(self, tier: str, span: Annotation, speaker: str, kind: Kind = Kind.UTTERANCE) -> Item | None:
        recording = self.recording
        start, end = span.start + self._origin, span.end + self._origin
        where = f"The annotation “{span.text.strip()[:30]}” on tier {tier} was left out"
        if round(end, 3) <= round(start, 3):
            self.problems.append(f"{where}: it starts at {start:g} s and does not end after that.")
            return None
        try:
            start, end = checked_span(recording.path, recording.duration, max(start, 0.0), end)
        except EarmarkError as error:
            self._outside.append(f"{where}: {error}")
            return None
        name, source = span_id(kind, recording.id, None, start, end), {"file": self._path.name, "tier": tier}
        return Item(name, recording.id, start, end, speaker=speaker, kind=kind, source=source)


def _recording(intake: Intake, path: Path, media: Path) -> Recording:
    """Text can be merged while the drive with a known recording is unplugged."""
    known = [] if media.exists() else intake.project.recordings.at(media)
    recording = known[-1] if known else intake.recording(media)
    if not recording:
        raise EarmarkError(f"{path} was left out, because its audio, {media.name}, could not be read.")
    return recording


def _choosable(document: Document, name: str) -> bool:
    return document.named[name].timing != Timing.POINTS and not is_own(name)


def _proposed(
    document: Document, earlier: Sequence[Exchange], labels: Sequence[str] = ()
) -> list[TierChoice]:
    stamps = [one.stamp for one in earlier if one.stamp and document.format != "subtitles"]
    return tiers.propose(document, stamps, labels)


def _choices(
    options: ImportOptions, path: Path, document: Document, earlier: Sequence[Exchange], labels: Sequence[str]
) -> list[TierChoice]:
    names = [name for name in document.named if _choosable(document, name)]
    if path in options.tiers_by_file:
        choices = list(options.tiers_by_file[path])
    elif options.tiers and document.format != "subtitles":
        folded = {name.strip().casefold() for name in options.tiers}
        wanted = [name for name in names if name in options.tiers]
        wanted = wanted or [name for name in names if name.strip().casefold() in folded]
        choices = [TierChoice(name, tiers.translation_of(document, name, set(wanted))) for name in wanted]
        choices = choices or [TierChoice(options.tiers[0])]
    else:
        return _proposed(document, earlier, labels)
    for name in filter(None, (name for choice in choices for name in astuple(choice))):
        if name not in names:
            raise EarmarkError(f"{path} has no tier called {name}; it has {', '.join(names) or 'none'}.")
    return choices


def _on_channels(intake: Intake, recording: Recording, arrivals: list[Arrival]) -> Job[list[Arrival]]:
    channels = intake.channels(recording)
    by_tier = defaultdict(list)
    for arrival in arrivals:
        by_tier[arrival.item.source["tier"]].append(arrival.item)
    chosen: dict[str, int | None] = dict.fromkeys(by_tier, channels[0])
    for at, (tier, items) in enumerate(by_tier.items() if channels[1:] else ()):
        yield Progress("Finding each speaker's channel", at, len(by_tier))
        heard = items[:: -(-len(items) // _SPANS_HEARD)]
        chosen[tier] = channels[
            int(np.argmax([_loudness(recording, heard, channel) for channel in channels]))
        ]
    return [replace(one, item=replace(one.item, channel=chosen[one.item.source["tier"]])) for one in arrivals]


def _loudness(recording: Recording, items: Sequence[Item], channel: int | None) -> float:
    clips = (Clip(recording.path, i.start, min(i.end, i.start + _SECONDS_HEARD), channel) for i in items)
    return sum(float(np.linalg.norm(read(clip))) for clip in clips)


def _is_news(
    project: Project, recording: Recording, kind: str, stamp: Stamp, earlier: Sequence[Exchange]
) -> bool:
    """An old state of the file must not displace a newer one as the pattern for exports."""
    kept = [original.details.get("content") for original in project.originals.of(recording.id, kind)]
    seen = {*kept, *(one.stamp.content for one in earlier if one.stamp)}
    return stamp.content not in seen or kept[-1:] == [stamp.content]
