"""Kaldi's data folders and symbol tables, and where its recipes keep them."""

import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from earmark.errors import EarmarkError
from earmark.formats.lattices import is_symbol_table
from earmark.formats.unpacking import numbered_lines, seconds_in

T = TypeVar("T")

FRAME_SHIFT = 0.01
_MOST_SYMBOLS = 20_000_000
_LONGEST_COMMAND = 2000  # characters; a longer one mixes many files, and shlex would take quadratic time
_LEVELS = 5  # a decoding folder lies at most this far below its recipe
_AUDIO_NAME = re.compile(r".+\.(wav|flac|sph|wv[12]|mp3|ogg|opus|m4a|mp4|aiff?|mkv|mov|webm|wma|aac)", re.I)
_RETIMING = {"speed", "tempo", "trim", "pad", "-ss", "-to"}


@dataclass(frozen=True)
class Segment:
    recording: str
    start: float
    end: float | None  # None: to the recording's end


@dataclass(frozen=True)
class Source:
    """What a line of wav.scp says, without running it."""

    file: str  # "" if it names none whose times are the utterances' own
    channel: int | None = None  # from 0


@dataclass(frozen=True)
class Utterance:
    id: str
    speaker: str = ""
    text: str = ""
    recording: str = ""
    span: tuple[float, float | None] | None = None  # None: the whole recording
    source: Source | None = None
    seconds: float | None = None


def read_symbols(path: Path) -> dict[int, str]:
    symbols = {}
    for number, line in numbered_lines(path):
        symbol, _, digits = line.replace("\t", " ").rpartition(" ")
        if not symbol or not re.fullmatch(r"[0-9]{1,18}", digits):
            raise EarmarkError(f"{path}, line {number}: it is not a word followed by its number.")
        if int(digits) > _MOST_SYMBOLS:
            raise EarmarkError(f"{path}, line {number}: its number is over {_MOST_SYMBOLS:,}, the limit.")
        symbols[int(digits)] = symbol.strip()
    return symbols


def find_words(path: Path) -> Path | None:
    """The nearest words.txt for an archive. None also where the nearest ones differ."""
    own = [
        file
        for file in path.parent.glob("*words.txt")
        if path.name.startswith(file.name[: -len("words.txt")])
    ]
    if own := [file for file in own if is_symbol_table(file)]:
        return max(own, key=lambda file: len(file.name))
    patterns = ("words.txt", "graph*/words.txt", "lang*/words.txt", "data/lang*/words.txt")
    for folder in path.parents[:_LEVELS]:
        namesake = folder / path.name.split(".")[0] / "words.txt"
        for group in ([namesake], *(sorted(folder.glob(pattern)) for pattern in patterns)):
            tables = [file for file in group if is_symbol_table(file)]
            # decode_tg_test was made with graph_tg.
            named = [t for t in tables if f"_{t.parent.name.partition('_')[2]}_" in f"{path.parent.name}_"]
            if tables := named or tables:
                return tables[0] if len({table.read_bytes() for table in tables}) == 1 else None
    return None


def find_frame_shift(path: Path) -> float | None:
    """What the model's folder says, if anything."""
    for folder in path.parents[:2]:
        for name, unit in (("frame_shift", 1.0), ("frame_subsampling_factor", FRAME_SHIFT)):
            if (folder / name).is_file():
                for number, line in numbered_lines(folder / name):
                    shift = float(line) * unit if re.fullmatch(r"[0-9]*+(\.[0-9]+)?", line) else 0
                    if not 1e-4 <= shift <= 1:
                        raise EarmarkError(
                            f"{folder / name}, line {number}: it is not a positive number that gives "
                            "frames of 0.0001 to 1 s."
                        )
                    return shift
    return None


def find_segments(path: Path) -> Path | None:
    """Beside the file, or in the data folder that its decoding folder is named after."""
    if (path.parent / "segments").is_file():
        return path.parent / "segments"
    if not path.parent.name.startswith("decode"):
        return None
    files = [file for folder in path.parents[:_LEVELS] for file in folder.glob("data/*/segments")]
    named = [file for file in files if f"_{file.parent.name}_" in f"{path.parent.name}_"]
    return max(named, key=lambda file: len(file.parent.name), default=None)


def read_segments(path: Path) -> dict[str, Segment]:
    return _table(path, _segment)


def read_sources(path: Path) -> dict[str, Source]:
    return _table(path, _source)


def read_data_folder(folder: Path) -> list[Utterance]:
    def optional(name: str, value: Callable[[str], T]) -> dict[str, T]:
        return _table(folder / name, value) if (folder / name).is_file() else {}

    sources, segments = optional("wav.scp", _source), optional("segments", _segment)
    texts, speakers = optional("text", str), optional("utt2spk", str)
    speakers = speakers or {u: who for who, own in optional("spk2utt", str.split).items() for u in own}
    seconds = optional("reco2dur", _duration) | optional("utt2dur", _duration)
    utterances = []
    for key in dict.fromkeys([*(segments or sources), *texts, *speakers]):
        segment = segments.get(key)
        recording = segment.recording if segment else key
        # Recipes give the utterance or the recording as the speaker when they do not know who spoke.
        speaker = "" if speakers.get(key, key) in (key, recording) else speakers[key]
        span = (segment.start, segment.end) if segment else None
        utterances.append(
            Utterance(
                key, speaker, texts.get(key, ""), recording, span, sources.get(recording), seconds.get(key)
            )
        )
    return utterances


def data_folder_files(utterances: Sequence[Utterance], commands: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each file's name and text. `commands` gives each recording's line of wav.scp."""
    spoken = defaultdict(list)
    for utterance in sorted(utterances, key=lambda utterance: utterance.id):
        spoken[utterance.speaker].append(utterance.id)
    tables = {
        "text": {u.id: u.text for u in utterances},
        "utt2spk": {u.id: u.speaker for u in utterances},
        "spk2utt": {speaker: " ".join(own) for speaker, own in spoken.items()},
        "segments": {u.id: f"{u.recording} {u.span[0]:.3f} {u.span[1]:.3f}" for u in utterances if u.span},
        "wav.scp": commands,
    }
    for name, table in tables.items():
        if table:  # Code points sort as their UTF-8 bytes do, which is the order that Kaldi wants.
            yield name, "".join(f"{key} {table[key]}\n" for key in sorted(table))


def conversion(audio: Path, channel: int | None) -> str:
    """A line of wav.scp that makes 16 kHz mono out of any file."""
    mixing = ["-ac", "1"] if channel is None else ["-af", f"pan=mono|c0=c{channel}"]
    command = [
        "ffmpeg",
        "-nostdin",
        "-v",
        "error",
        "-i",
        str(audio),
        *mixing,
        "-ar",
        "16000",
        "-f",
        "wav",
        "-",
    ]
    return shlex.join(command) + " |"


def _table(path: Path, value: Callable[[str], T]) -> dict[str, T]:
    table: dict[str, T] = {}
    for number, line in numbered_lines(path):
        key, *rest = line.split(maxsplit=1)
        try:
            found = value("".join(rest))
            if table.setdefault(key, found) != found:
                raise ValueError(f"{key} is listed twice")
        except ValueError as error:
            raise EarmarkError(f"{path}, line {number}: {error}.") from error
    return table


def _duration(text: str) -> float:
    return max(0.0, seconds_in(text, "the duration"))


def _segment(text: str) -> Segment:
    fields = text.split()
    if len(fields) not in (3, 4):
        raise ValueError("it needs an utterance, a recording, a start and an end")
    start, end = seconds_in(fields[1], "the start"), seconds_in(fields[2], "the end")
    if start < 0 or (end <= start and end != -1):
        raise ValueError(f"{start:g} s to {end:g} s is not a stretch of a recording")
    return Segment(fields[0], start, None if end == -1 else end)


def _source(text: str) -> Source:
    if not text.endswith("|"):
        return Source(text.strip('"'))
    if len(text) > _LONGEST_COMMAND:
        return Source("")
    try:
        words = shlex.split(text[:-1])
    except ValueError:
        words = text[:-1].split()
    files = [word for word in words if _AUDIO_NAME.fullmatch(word)]
    if len(files) != 1 or _RETIMING.intersection(words):
        return Source("")
    if found := re.search(r"sph2pipe[^|]* -c ([1-9])\b| remix ([1-9])(?![-,0-9])|c0=c([0-9])'? ", text):
        return Source(files[0], int(found[3]) if found[3] else int(found[1] or found[2]) - 1)
    return Source(files[0])
