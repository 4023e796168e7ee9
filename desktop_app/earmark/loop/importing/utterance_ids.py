"""Utterances that toolkits know by an id: lattices, transcripts and audio meet in one item, in any order."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from weakref import WeakKeyDictionary

from earmark.audio.spans import checked_span
from earmark.corpus.late_audio import any_without_audio, settle_item
from earmark.corpus.records import TRANSCRIPT, TRANSLATION, Item, Kind, Recording, digest, same_text, span_id
from earmark.errors import EarmarkError
from earmark.formats.kaldi_data import Source, Utterance
from earmark.loop.importing.audio_index import AudioIndex
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.merging import Arrival, merge
from earmark.progress import Job, Progress
from earmark.wording import counted

# In an item's source
UTTERANCE_ID = "utterance_id"
RECORDING_ID = "recording_id"
SEGMENT = "segment"  # "start end", where it is not the whole recording; -1 is the recording's end
_AUDIO_FILE = "audio_file"
_AUDIO_CHANNEL = "audio_channel"

SECONDS_PER_WORD = 0.4  # for budgets, where there is neither audio nor a time
_UNKNOWN_SECONDS = 4.0
_SAME_SECONDS = 0.011
_RECIPE_LEVELS = 4  # relative paths in wav.scp start from the recipe, a few folders up

_known: WeakKeyDictionary[Intake, dict[str, Item]] = WeakKeyDictionary()


def token(name: str) -> str:
    """A name as part of an id. Every character sorts after the hyphen that joins the parts."""
    return re.sub(r"[\s\x00-\x2f:<>?\\|\x7f]", "_", name)


def known_ids(intake: Intake) -> dict[str, Item]:
    if intake not in _known:
        items = intake.project.items.all(Kind.UTTERANCE)
        _known[intake] = {item.source[UTTERANCE_ID]: item for item in items if UTTERANCE_ID in item.source}
    return _known[intake]


def find_recording(
    intake: Intake, utterance: Utterance, near: Path, audio: AudioIndex | None = None
) -> Recording | None:
    """By the path in wav.scp, by that file's name, by its stem, then by the recording's id."""
    audio, file = audio or intake.audio, utterance.source.file if utterance.source else None
    if file == "":
        return None
    path = None
    if file:
        name = PureWindowsPath(file)
        path = next(filter(_is_file, (top / file for top in (near, *near.parents[:_RECIPE_LEVELS]))), None)
        path = path or audio.named(name.name, near) or audio.with_stem(name.stem, near)
    stem = utterance.recording or utterance.id
    path = path or audio.with_stem(stem, near) or audio.with_stem(stem.replace("_", " "), near)
    return intake.recording(path.resolve()) if path else None


def arrival_of(intake: Intake, utterance: Utterance, path: Path, audio: AudioIndex | None = None) -> Arrival:
    """The item that an utterance in the file `path` is, or will be."""
    known = known_ids(intake).get(utterance.id)
    if known and not (utterance.span or utterance.source):
        utterance = _as_known(utterance, known)
    recording = find_recording(intake, utterance, path.parent, audio)
    texts = {TRANSCRIPT: utterance.text} if utterance.text else {}
    if (
        known
        and known.recording
        and (not recording or (recording.id == known.recording and not utterance.span))
    ):
        item = replace(known, speaker=known.speaker or utterance.speaker)
        return Arrival(item, intake.project.recordings.get(known.recording), texts)
    item = _unheard(utterance, known)
    if recording:
        try:
            item = _heard(intake, item, utterance, recording)
        except EarmarkError as error:
            intake.report.problems.append(f"{path}: {utterance.id} is left without audio, because {error}")
            recording = None
    if known and not known.recording:
        item = replace(item, id=known.id)
    return Arrival(item, recording, texts)


def admit(intake: Intake, path: Path, arrivals: Sequence[Arrival]) -> list[str]:
    """As `merge`, in the caller's transaction. Call `remember` once that has held."""
    known, moved = known_ids(intake), []
    for arrival in arrivals:
        before = known.get(arrival.item.source.get(UTTERANCE_ID, ""))
        if before and before.id == arrival.item.id and not before.recording:
            moved.append(arrival)
    _settle(intake, moved)
    return merge(intake, path, arrivals)


def remember(intake: Intake, items: Sequence[str]) -> list[Recording]:
    """Returns their recordings."""
    stored = intake.project.items.some(items).values()
    known_ids(intake).update(
        {item.source[UTTERANCE_ID]: item for item in stored if UTTERANCE_ID in item.source}
    )
    names = dict.fromkeys(item.recording for item in stored if item.recording)
    return [intake.project.recordings.get(name) for name in names]


def join_audio(intake: Intake) -> Job[None]:
    """Give utterances that came without audio the audio that has come since. Call it before cutting."""
    project = intake.project
    if not any_without_audio(project):
        return
    waiting = [item for item in known_ids(intake).values() if not item.recording]
    # Tables of this import may have brought recordings that its own index has not seen.
    indexes = intake.audio, AudioIndex(project, [])
    arrivals = []
    for at, item in enumerate(waiting):
        if not at % 100:
            yield Progress("Matching audio to utterances", at, len(waiting))
        utterance = _as_known(Utterance(item.source[UTTERANCE_ID]), item)
        for audio in indexes:
            if find_recording(intake, utterance, project.folder, audio):
                arrival = arrival_of(intake, utterance, project.database.path, audio)
                arrivals += [arrival] if arrival.recording else []
                break
    if arrivals:
        with project.transaction():
            _settle(intake, arrivals)
        remember(intake, [arrival.item.id for arrival in arrivals])
        intake.report.notes.append(f"Found the audio of {counted(len(arrivals), 'earlier utterance')}.")


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # another computer's path may be too long or forbidden here
        return False


def _as_known(utterance: Utterance, known: Item) -> Utterance:
    source, span, audio = known.source, None, None
    if source.get(SEGMENT):
        start, end = map(float, source[SEGMENT].split())
        span = start, None if end < 0 else end
    if _AUDIO_FILE in source:
        audio = Source(source[_AUDIO_FILE], int(source[_AUDIO_CHANNEL]) if source[_AUDIO_CHANNEL] else None)
    return replace(utterance, recording=source[RECORDING_ID], span=span, source=audio)


def _unheard(utterance: Utterance, known: Item | None) -> Item:
    start, end = utterance.span or (0.0, None)
    seconds = utterance.seconds or (known and known.seconds) or SECONDS_PER_WORD * len(utterance.text.split())
    source = {
        UTTERANCE_ID: utterance.id,
        RECORDING_ID: utterance.recording or utterance.id,
        SEGMENT: f"{start} {end or -1}" if utterance.span else "",
    }
    if audio := utterance.source:
        source |= {
            _AUDIO_FILE: audio.file,
            _AUDIO_CHANNEL: "" if audio.channel is None else str(audio.channel),
        }
    end = end or start + (seconds or _UNKNOWN_SECONDS)
    speaker = known.speaker if known and known.speaker else utterance.speaker
    return Item(
        digest(UTTERANCE_ID, utterance.id),
        None,
        round(start, 3),
        round(end, 3),
        speaker=speaker,
        source=source,
    )


def _heard(intake: Intake, item: Item, utterance: Utterance, recording: Recording) -> Item:
    start, end = checked_span(recording.path, recording.duration, *(utterance.span or (None, None)))
    channel = utterance.source.channel if utterance.source else None
    if channel is None and len(chosen := intake.channels(recording)) == 1:
        channel = chosen[0]
    if recording.channels == 1 or (channel or 0) >= recording.channels:
        channel = None
    name = span_id(Kind.UTTERANCE, recording.id, channel, start, end)
    return replace(item, id=name, recording=recording.id, start=start, end=end, channel=channel)


def _settle(intake: Intake, arrivals: Sequence[Arrival]) -> None:
    """Move items onto their audio. One that lies there already gives up its answers and retires."""
    project = intake.project
    recordings = {arrival.recording.id: arrival.recording for arrival in arrivals if arrival.recording}
    project.recordings.add(recordings.values())
    there = {name: project.items.of_recording(name) for name in recordings}
    for item in (arrival.item for arrival in arrivals):
        settle_item(project, item)
        others = there.get(item.recording or "", [])
        for other in [other for other in others if other.start < item.end and item.start < other.end]:
            if other.kind != item.kind or not other.overlap(item):
                continue
            same = max(abs(other.start - item.start), abs(other.end - item.end)) < _SAME_SECONDS
            if same and UTTERANCE_ID not in other.source:
                _absorb(intake, item, other)
                others.remove(other)
            elif not (other.source or other.parents or project.answers.any_work(other.id)):
                project.items.retire([other.id])


def _absorb(intake: Intake, item: Item, twin: Item) -> None:
    project, report = intake.project, intake.report
    for task in (TRANSCRIPT, TRANSLATION):
        ours, theirs = project.answers.get(item.id, task), project.answers.get(twin.id, task)
        if not theirs or not theirs.given or (ours and ours.given and same_text(ours.value, theirs.value)):
            continue
        theirs = replace(theirs, id=digest(theirs.id, item.id), item=item.id)
        if ours and ours.given:
            project.conflicts.add(ours, theirs, theirs.author)
            report.conflicts += 1
        else:
            project.answers.add([theirs])
    project.items.add([replace(twin, id=item.id)])
    project.items.retire([twin.id])
    report.utterances = max(0, report.utterances - 1)
