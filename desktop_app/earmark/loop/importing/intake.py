"""One import in progress: its options, the audio met so far, and the tally."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from earmark.corpus.project import Project
from earmark.corpus.records import Recording
from earmark.errors import EarmarkError, explain
from earmark.loop.clips import examine, place
from earmark.loop.importing.audio_index import AudioIndex
from earmark.loop.importing.options import EACH, MIX, ImportOptions
from earmark.wording import counted

FILES_PER_COMMIT = 500  # a commit for each short file would take longer than reading it


@dataclass
class ImportReport:
    files: int = 0  # read without fault
    utterances: int = 0  # new ones
    transcripts: int = 0  # new or changed ones
    conflicts: int = 0
    problems: list[str] = field(default_factory=list)  # a sentence for each thing left out
    notes: list[str] = field(default_factory=list)  # what else was done, and under which assumptions

    def summary(self) -> str:
        added = (
            f"Added {counted(self.utterances, 'utterance')} and {counted(self.transcripts, 'transcript')}."
        )
        sentences = [added] if self.utterances or self.transcripts else []
        sentences = sentences + self.notes or ["Nothing new was added."]
        if self.conflicts:
            sentences.append(
                f"{counted(self.conflicts, 'text')} changed on both sides; yours hold until you choose."
            )
        if self.problems:
            sentences.append(f"{counted(len(self.problems), 'problem')} came up.")
        return " ".join(sentences)


class Intake:
    def __init__(self, project: Project, options: ImportOptions, files: Iterable[Path] = ()) -> None:
        self.audio = AudioIndex(project, files)
        self.project = project
        self.options = options
        self.report = ImportReport()
        self._met: dict[Path, Recording | None] = {}
        self._by_id: dict[str, Recording] = {}

    def recording(self, path: Path) -> Recording | None:
        """The recording in a file, not yet stored. None if it is unreadable, which is reported once."""
        if path not in self._met:
            self._met[path] = None
            try:
                found = examine(self.project, path)
            except (EarmarkError, OSError) as error:
                self.report.problems.append(explain(error))
            else:
                self._met[path] = self._by_id.setdefault(found.id, self._first_copy(found))
        return self._met[path]

    def channels(self, recording: Recording) -> list[int | None]:
        """The channels to make utterances on, counted from 0; None is their mix."""
        wanted = self.options.channel
        if wanted == MIX or recording.channels == 1:
            return [None]
        if wanted > recording.channels:
            raise EarmarkError(f"{recording.path} has {recording.channels} channels, so no channel {wanted}.")
        return list(range(recording.channels)) if wanted == EACH else [wanted - 1]

    @contextmanager
    def one_file(self) -> Iterator[None]:
        """A fault inside is reported, and the import goes on with the next file."""
        try:
            yield
            self.report.files += 1
        except (EarmarkError, OSError) as error:
            self.report.problems.append(explain(error))

    def _first_copy(self, found: Recording) -> Recording:
        """A copy of a known recording takes its place only if the known one has gone."""
        known = self.project.recordings.find(found.id)
        if known and known.path != found.path and (path := place(self.project, known)).is_file():
            there = examine(self.project, path)
            return there if there.id == found.id else found
        return found
