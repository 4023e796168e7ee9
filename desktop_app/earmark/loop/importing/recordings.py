"""Audio files as utterances: a short one whole, a long one cut at its pauses around what is there already."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from earmark.audio.crosstalk import leading_spans
from earmark.audio.reading import Clip
from earmark.audio.spans import WHOLE_SECONDS
from earmark.audio.speech import Span, find_utterances
from earmark.corpus.records import Item, Kind, Recording, span_id
from earmark.loop.importing.audio_index import is_lossy
from earmark.loop.importing.intake import FILES_PER_COMMIT, Intake
from earmark.progress import Job, Progress
from earmark.wording import counted


def import_audio(intake: Intake, paths: Sequence[Path]) -> Job[None]:
    found: dict[Recording, list[Item]] = {}
    met: dict[Path, Recording] = {}
    doubles = []
    # Of one recording in two formats the first is taken, so the lossless one goes first.
    lossless = {path.stem for path in paths if not is_lossy(path)}
    for at, path in enumerate(sorted(paths, key=lambda path: is_lossy(path) and path.stem in lossless)):
        yield Progress("Reading the recordings", at, len(paths))
        recording = intake.recording(path)
        if not recording:
            continue
        with intake.one_file():
            if _is_double(intake, recording, met):
                doubles.append(path.name)
                continue
            met[recording.path] = recording
            found[recording] = yield from _cut(intake, recording)
        if len(found) >= FILES_PER_COMMIT or recording.duration > WHOLE_SECONDS:
            _store(intake, found)
            found = {}
    _store(intake, found)
    if doubles:
        intake.report.notes.append(
            f"Passed over {counted(len(doubles), 'file')}, such as {doubles[0]}, "
            "whose speech the project has from another file."
        )


def _is_double(intake: Intake, recording: Recording, met: Mapping[Path, Recording]) -> bool:
    if recording.path in intake.companions and not intake.project.recordings.find(recording.id):
        return True
    return bool(intake.twin(recording, met))


def _cut(intake: Intake, recording: Recording) -> Job[list[Item]]:
    """The utterances that the project lacks for this recording."""
    project = intake.project
    known = [item for item in project.items.of_recording(recording.id) if item.kind == Kind.UTTERANCE]
    listed = intake.uncut.get(recording, Item(""))
    channels = intake.channels(recording) if listed.channel is None else [listed.channel]
    blank = Item("", recording.id, recorded=listed.recorded, extra=listed.extra)
    items = []
    for channel in channels:
        taken = [(i.start, i.end) for i in known if None in (channel, i.channel) or i.channel == channel]
        if recording.duration <= WHOLE_SECONDS:
            spans = [] if taken else [(0.0, recording.duration)]
        elif taken and project.recordings.is_cut(recording.id):
            spans = []
        else:
            clip = Clip(recording.path, 0.0, recording.duration, channel)
            spans = yield from find_utterances(clip, taken)
        if len(channels) > 1:
            spans = yield from _own_speech(recording, channel, spans)
        speaker = f"Channel {(channel or 0) + 1}" if len(channels) > 1 else listed.speaker
        for start, end in spans:
            name = span_id(Kind.UTTERANCE, recording.id, channel, start, end)
            start, end = round(start, 3), round(end, 3)
            items.append(replace(blank, id=name, start=start, end=end, channel=channel, speaker=speaker))
    if not items and not known:
        intake.report.problems.append(f"No speech was found in {recording.path}.")
    return items


def _own_speech(recording: Recording, channel: int | None, spans: list[Span]) -> Job[list[Span]]:
    """Without the stretches in which this microphone only overhears another's speaker."""
    own = []
    for start, end in spans:
        yield Progress("Telling the speakers apart", start, recording.duration)
        own += leading_spans(Clip(recording.path, start, end, channel), recording.channels)
    return own


def _store(intake: Intake, found: dict[Recording, list[Item]]) -> None:
    project, items = intake.project, [item for own in found.values() for item in own]
    if found:
        intake.admit(next(iter(found)).path, items)
    with project.transaction():
        project.recordings.add(found)
        project.recordings.mark_cut(recording.id for recording in found)
        intake.report.utterances += project.items.add(items)
