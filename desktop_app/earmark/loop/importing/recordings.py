"""Audio files as utterances: a short one whole, a long one cut at its pauses around what is there already."""

from earmark.audio.reading import Clip
from earmark.audio.spans import WHOLE_SECONDS
from earmark.corpus.records import Item, Kind, Recording, span_id
from earmark.loop.importing.intake import Intake
from earmark.progress import Job


def cut(intake: Intake, recording: Recording) -> Job[list[Item]]:
    """The utterances that the project lacks for this recording."""
    known = [item for item in intake.project.items.of_recording(recording.id) if item.kind == Kind.UTTERANCE]
    if recording.duration <= WHOLE_SECONDS:
        spans = [] if known else [(0.0, recording.duration)]
    elif intake.project.recordings.is_cut(recording.id):
        spans = []
    else:
        from earmark.audio.speech import find_utterances  # slow to import

        clip = Clip(recording.path, 0.0, recording.duration)
        spans = yield from find_utterances(clip, [(item.start, item.end) for item in known])
        if not spans and not known:
            intake.report.problems.append(f"No speech was found in {recording.path}.")
    return [
        Item(
            span_id(Kind.UTTERANCE, recording.id, None, start, end),
            recording.id,
            round(start, 3),
            round(end, 3),
        )
        for start, end in spans
    ]


def store(intake: Intake, found: dict[Recording, list[Item]]) -> None:
    project = intake.project
    with project.transaction():
        project.recordings.add(found)
        project.recordings.mark_cut(recording.id for recording in found)
        intake.report.utterances += project.items.add(item for items in found.values() for item in items)
