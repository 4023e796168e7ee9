"""People's transcripts as a Kaldi data folder."""

import re
from dataclasses import replace
from pathlib import Path

import soundfile

from earmark.corpus.project import Project
from earmark.corpus.records import Kind
from earmark.errors import EarmarkError
from earmark.formats.kaldi_data import Utterance, conversion, data_folder_files
from earmark.loop.exporting.contents import ExportReport, Line, lines_of
from earmark.loop.exporting.options import ExportOptions
from earmark.loop.exporting.toolkit_folders import distinct, recording_names, replaced_folder, utterance_names
from earmark.loop.importing.utterance_ids import token
from earmark.progress import Job, Progress
from earmark.wording import counted


def export_kaldi(project: Project, target: Path, options: ExportOptions) -> Job[ExportReport]:
    yield Progress("Writing the data folder")
    every = [line for line in lines_of(project) if line.item.kind == Kind.UTTERANCE]
    transcribed = [line for line in every if line.text.split()]
    if not transcribed:
        raise EarmarkError(f"{project.folder} has no transcripts to export yet.")
    # Kaldi wants audio for every utterance, or no wav.scp at all; and a path must fit on a line.
    heard = [line for line in transcribed if line.audio and str(line.audio).isprintable()]
    lines = heard or transcribed
    names, recordings = utterance_names(every), recording_names(every)
    utterances, commands = {}, {}
    for line in lines:
        item = line.item
        recording = recordings[item.id] + ("" if item.channel is None else f"_{item.channel + 1}")
        span = (item.start, item.end) if heard else None
        if heard:
            commands[recording] = _command(line)
        text = " ".join(line.text.split())
        utterances[item.id] = Utterance(
            names[item.id], token(item.speaker) or recording, text, recording, span
        )
    with replaced_folder(target) as folder:
        for name, text in data_folder_files(_sortable(utterances), commands):
            (folder / name).write_bytes(text.encode())
    report = ExportReport(counted(len(lines), "utterance"), target)
    if left := len(transcribed) - len(lines):
        report.notes.append(f"Left out {counted(left, 'utterance')} with no audio that Kaldi could open.")
    if any(command.endswith("|") for command in commands.values()):
        report.notes.append("wav.scp converts the audio with ffmpeg.")
    return report


def _command(line: Line) -> str:
    audio = line.audio or Path()
    try:
        info = soundfile.info(audio)
        ready = (info.format, info.subtype, info.samplerate, info.channels) == ("WAV", "PCM_16", 16000, 1)
    except (soundfile.SoundFileError, OSError):
        ready = False
    plain = ready and re.fullmatch(r"[\w/.+-]+", str(audio))
    return str(audio) if plain else conversion(audio, line.item.channel)


def _sortable(utterances: dict[str, Utterance]) -> list[Utterance]:
    """Kaldi needs sorting by utterance and by speaker to agree. If they don't, ids start with the speaker."""
    speakers = [utterance.speaker for utterance in sorted(utterances.values(), key=lambda u: u.id)]
    if speakers == sorted(speakers):
        return list(utterances.values())
    names = distinct({item: f"{token(u.speaker)}-{u.id}" for item, u in utterances.items()})
    return [replace(u, id=names[item], speaker=token(u.speaker)) for item, u in utterances.items()]
