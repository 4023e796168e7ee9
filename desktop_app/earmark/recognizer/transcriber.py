"""A model file applied to audio, with no project."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from earmark.audio.reading import Clip, probe, read
from earmark.audio.spans import LONGEST_SECONDS, WHOLE_SECONDS
from earmark.audio.speech import find_utterances
from earmark.lattice.network import Word
from earmark.progress import Job, Progress, finish, restated
from earmark.recognizer.batching import BATCH_SECONDS, runs_of
from earmark.recognizer.encoder_catalog import encoder_spec, is_installed
from earmark.recognizer.encoders import load_encoder
from earmark.recognizer.feature_cache import Features
from earmark.recognizer.model_file import read_model, unpack_encoder
from earmark.recognizer.recognition import Recognizer
from earmark.recognizer.side_by_side import in_parallel


@dataclass(frozen=True)
class Transcript:
    """A machine's draft. Times are seconds from the start of the file."""

    audio: Path
    start: float
    end: float
    words: tuple[Word, ...]
    expected_edits: float  # how many letters the model expects to be wrong

    @property
    def text(self) -> str:
        return " ".join(word.word for word in self.words)

    def __str__(self) -> str:
        return self.text


class Transcriber:
    def __init__(self, path: Path) -> None:
        """`path` is a model file. The encoder inside it serves where this computer has none."""
        self.model = read_model(path)
        self._recognizer = Recognizer(self.model)
        spec = encoder_spec(self.model.encoder)
        with TemporaryDirectory(prefix="earmark-", ignore_cleanup_errors=True) as scratch:
            weights = None if is_installed(spec) else unpack_encoder(path, Path(scratch))
            self._encoder = load_encoder(spec, weights)

    def transcribe(self, audio: str | PathLike[str]) -> Transcript:
        """The draft of a whole audio file, of any length."""
        path = Path(audio).resolve()
        clip = Clip(path, 0.0, probe(path).duration)
        parts = finish(self.transcribe_clips(finish(utterances_of(clip))))
        words = tuple(word for part in parts for word in part.words)
        return Transcript(path, clip.start, clip.end, words, sum(part.expected_edits for part in parts))

    def transcribe_clips(self, clips: Sequence[Clip]) -> Job[list[Transcript]]:
        """One transcript for each clip, in order."""
        total, done = sum(map(_seconds, clips)), 0.0
        owners, pieces = [], []
        for at, clip in enumerate(clips):
            cutting = utterances_of(clip, LONGEST_SECONDS / 5)
            for piece in (yield from restated(cutting, Progress("Finding speech", at, len(clips)))):
                owners.append(at)
                pieces.append(piece)
        heard: list[tuple[list[Word], float]] = []
        yield Progress("Transcribing", done, total)
        batches = list(runs_of(pieces, _seconds, BATCH_SECONDS))
        with closing(in_parallel(self._hear, batches)) as results:
            for batch, drafts in zip(batches, results, strict=True):
                heard += drafts
                done += sum(map(_seconds, batch))
                yield Progress("Transcribing", done, total)
        words: list[list[Word]] = [[] for _ in clips]
        edits = [0.0] * len(clips)
        for at, (found, expected) in zip(owners, heard, strict=True):
            words[at] += found
            edits[at] += expected
        return [
            Transcript(c.path, c.start, c.end, tuple(w), e)
            for c, w, e in zip(clips, words, edits, strict=True)
        ]

    def _hear(self, clips: Sequence[Clip]) -> list[tuple[list[Word], float]]:
        """Each clip's words, and how many of their letters are likely wrong."""
        features = [Features.of(array) for array in self._encoder.encode([read(clip) for clip in clips])]
        drafts = map(self._recognizer.draft, self._recognizer.log_probs(features))
        return [
            ([_in_file_time(word, clip) for word in draft.network.words()], draft.expected_edits)
            for clip, draft in zip(clips, drafts, strict=True)
        ]


def utterances_of(clip: Clip, whole_seconds: float = WHOLE_SECONDS) -> Job[list[Clip]]:
    """A short clip as it is, and a long one cut at its pauses."""
    if clip.end - clip.start <= whole_seconds:
        return [clip]
    return [replace(clip, start=start, end=end) for start, end in (yield from find_utterances(clip))]


def _seconds(clip: Clip) -> float:
    return clip.end - clip.start


def _in_file_time(word: Word, clip: Clip) -> Word:
    start, end = (round(min(clip.start + (time or 0.0), clip.end), 3) for time in (word.start, word.end))
    return replace(word, start=start, end=end)
