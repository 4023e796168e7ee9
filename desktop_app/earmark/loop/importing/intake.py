"""One import in progress: its options, the audio met so far, and the tally."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from earmark.audio.likeness import same_sound
from earmark.audio.spans import LONGEST_SECONDS, WHOLE_SECONDS
from earmark.corpus.project import Project
from earmark.corpus.records import Item, Kind, Recording
from earmark.errors import EarmarkError, explain
from earmark.loop.clips import examine, place
from earmark.loop.importing.audio_index import AudioIndex
from earmark.loop.importing.options import EACH, MIX, ImportOptions
from earmark.wording import counted

FILES_PER_COMMIT = 500  # a commit for each short file would take longer than reading it
MOST_UTTERANCES = 250_000  # in one project, counting those with no audio
_SAME_LENGTH_SECONDS = 1.0


@dataclass
class ImportReport:
    files: int = 0  # read without fault
    utterances: int = 0  # new ones
    transcripts: int = 0  # new or changed ones
    sounds: int = 0  # new segments
    labels: int = 0  # new ones
    replaced_labels: int = 0
    conflicts: int = 0
    problems: list[str] = field(default_factory=list)  # a sentence for each thing left out
    notes: list[str] = field(default_factory=list)  # what else was done, and under which assumptions

    def summary(self) -> str:
        added = (
            f"Added {counted(self.utterances, 'utterance')} and {counted(self.transcripts, 'transcript')}."
        )
        sentences = [added] if self.utterances or self.transcripts else []
        more = [counted(n, noun) for n, noun in ((self.sounds, "sound"), (self.labels, "label")) if n]
        sentences += [f"Added {' and '.join(more)}."] if more else []
        sentences += [f"Replaced {counted(self.replaced_labels, 'label')}."] if self.replaced_labels else []
        sentences = sentences + self.notes or ["Nothing new was added."]
        return " ".join([*sentences, *troubles(self.conflicts, "text", self.problems)])


def troubles(conflicts: int, noun: str, problems: Collection[str]) -> Iterator[str]:
    """The sentences that end a report."""
    if conflicts:
        yield f"{counted(conflicts, noun)} changed on both sides; yours hold until you choose."
    if problems:
        yield f"{counted(len(problems), 'problem')} came up."


def check_count(source: Path, utterances: int) -> None:
    if utterances > MOST_UTTERANCES:
        raise EarmarkError(
            f"{source} would bring the project to {utterances:,} utterances, and one holds at most"
            f" {MOST_UTTERANCES:,}: divide the recordings among several projects."
        )


class Intake:
    def __init__(self, project: Project, options: ImportOptions, files: Iterable[Path] = ()) -> None:
        self.audio = AudioIndex(project, files)
        self.project = project
        self.options = options
        self.report = ImportReport()
        self.uncut: dict[Recording, Item] = {}  # listed whole, with the details for their utterances
        self.companions: set[Path] = set()  # an annotation file's other media, such as its video
        self._met: dict[Path, Recording | None] = {}
        self._by_id: dict[str, Recording] = {}

    def recording(self, path: Path) -> Recording | None:
        """The recording in a file, not yet stored. None if it is unreadable, which is reported once.

        Another format of one of the project's recordings gives that recording.
        """
        if path not in self._met:
            self._met[path] = None
            try:
                found = examine(self.project, path)
            except (EarmarkError, OSError) as error:
                self.report.problems.append(explain(error))
            else:
                found = self.twin(found, {}) or found
                self._met[path] = self._by_id.setdefault(found.id, self._first_copy(found))
        return self._met[path]

    def twin(self, recording: Recording, waiting: Mapping[Path, Recording]) -> Recording | None:
        """A new recording's other format, if that is in the project or `waiting` to be stored."""
        recordings = self.project.recordings
        # Short files are compared only within a folder, since every speaker's may have its 001.
        paths = self.audio.other_formats(recording.path, anywhere=recording.duration > WHOLE_SECONDS)
        if not paths or recordings.find(recording.id):
            return None
        for path in paths:
            for other in [waiting[path]] if path in waiting else recordings.at(path)[-1:]:
                with suppress(EarmarkError):  # its drive may be unplugged
                    as_long = abs(other.duration - recording.duration) < _SAME_LENGTH_SECONDS
                    if as_long and same_sound(path, recording.path, recording.duration):
                        return other
        return None

    def cut_later(self, item: Item, recording: Recording | None, texts: Mapping[str, str]) -> bool:
        """Whether this only lists a long recording, which is then kept to be cut at its pauses."""
        if not recording or item.seconds <= LONGEST_SECONDS or any(map(str.strip, texts.values())):
            return False
        if item.seconds < recording.duration - _SAME_LENGTH_SECONDS:
            return False
        self.uncut[recording] = item
        return True

    def admit(self, source: Path, items: Sequence[Item]) -> None:
        """Refuse what would take the project past its limit."""
        held = self.project.items
        if held.newest() + len(items) > MOST_UTTERANCES:
            names = {item.id for item in items if item.kind != Kind.SOUND}
            if new := len(names) - len(held.some(names)):
                check_count(source, held.totals(Kind.UTTERANCE, Kind.TEXT)[0] + new)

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
