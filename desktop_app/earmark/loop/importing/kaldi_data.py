"""A Kaldi data folder's utterances, with whatever audio can be found. Commands in wav.scp are never run."""

from dataclasses import replace
from pathlib import Path

from earmark.corpus.records import Kind, Recording
from earmark.errors import EarmarkError
from earmark.formats.kaldi_data import read_data_folder
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.utterance_ids import admit, arrival_of, remember, token
from earmark.progress import Job, Progress
from earmark.wording import counted


def is_kaldi_folder(folder: Path) -> bool:
    def has(*names: str) -> bool:
        return any((folder / name).is_file() for name in names)

    return has("wav.scp") or (has("text") and has("utt2spk", "spk2utt", "segments"))


def import_kaldi_folder(intake: Intake, folder: Path) -> Job[list[Recording]]:
    utterances = read_data_folder(folder)
    if not utterances:
        raise EarmarkError(f"{folder} lists no utterances.")
    # An exported folder had to respell names with spaces or punctuation.
    speakers = {token(item.speaker): item.speaker for item in intake.project.items.all(Kind.UTTERANCE)}
    path, arrivals = folder / "text", []
    for at, utterance in enumerate(utterances):
        yield Progress(f"Reading {folder.name}", at, len(utterances))
        speaker = speakers.get(utterance.speaker, utterance.speaker)
        arrivals.append(arrival_of(intake, replace(utterance, speaker=speaker), path))
    arrivals = [one for one in arrivals if not intake.cut_later(one.item, one.recording, one.texts)]
    with intake.project.transaction():
        items = admit(intake, path, arrivals)
    if unheard := sum(not arrival.recording for arrival in arrivals):
        intake.report.notes.append(
            f"No audio was found for {counted(unheard, 'utterance')} of {folder.name}; import it at any time."
        )
    return remember(intake, items)
