"""Every parser with its seeds. A trial ends in a result or an EarmarkError; anything else is a fault."""

import json
import shutil
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random

from earmark.audio.reading import Clip, probe, read
from earmark.corpus.orthography import Orthography
from earmark.errors import EarmarkError
from earmark.formats.packed_lattice import alike, unpack
from earmark.loop.aligning import symbols_of
from earmark.loop.exporting.run import export
from earmark.loop.importing.options import ImportOptions
from earmark.loop.inspection import inspect
from earmark.loop.labels.applying import label_table
from earmark.loop.labels.patterns import parse_pattern
from earmark.phonetics.phones import classes_of
from earmark.progress import finish
from earmark.recognizer.transcriber import Transcriber
from tests.factories import bring, noise_file
from tests.fuzzing import seeds
from tests.fuzzing.mutation import mutated, mutated_gzip, mutated_lattice, mutated_model

_TIERED = ("eaf", "textgrid", "tsv", "vtt", "flextext", "kaldi")
_DRAFTED = ("ctm", "slf", "mesh", "tsv", "eaf", "textgrid", "srt")
_LARGEST_SAMPLE = 25_000  # bytes
_PATTERNS = ("a / _ N", '/á/ / # [stop -voiced] _ {m n ŋ "N"} V', "{[high back], ts} C / _ #")
_IPA = ("t͡sʰ", "ᵐb", "ãː", "k͡p ai", "ŋǃ", "/n̥ʷ/")


def inspected(path):
    return inspect(path, ImportOptions(), "best", True)


def listened(path):
    end = probe(path).duration
    return [float(read(Clip(path, start, start + 0.5)).sum()) for start in (0, max(0, end - 0.5))]


def unpacked(path):
    try:
        decoding = unpack(path.read_bytes())
    except ValueError as error:  # its way to refuse
        raise EarmarkError(str(error)) from error
    return decoding.id, alike(decoding, decoding), decoding.network().to_json()


def transcribed(path):
    transcript = Transcriber(path).transcribe(path.with_name("short.wav"))
    return inspected(path), transcript.expected_edits, [asdict(word) for word in transcript.words]


def labelled(path):
    table = path.with_name("rows.tsv")
    table.write_text("audio\tstart\tend\ttext\nshort.wav\t0.1\t0.2\twa ámi obia itso\n", encoding="utf-8")
    return [vars(row) for row in finish(label_table(path, table))]


def matched(path):
    orthography = Orthography(("ts",))
    pattern = parse_pattern(path.read_bytes().decode(errors="replace"), orthography)
    return len(pattern.find(symbols_of(orthography, "wa ámi itso"))), pattern.warnings()


def classed(path):
    return sorted(classes_of(path.read_bytes().decode(errors="replace")))


@dataclass(frozen=True)
class Parser:
    seeds: Callable[[Path], list[dict]]  # each is files by name, and the first of them is opened
    samples: str = ""  # a pattern for more among the public data
    exports: tuple[str, ...] | None = None  # after an import; None if it is not imported
    read: Callable[[Path], object] = inspected
    mutate: Callable[[bytes, Random], bytes] = mutated
    damaged: int = 0  # which of the files takes most of the damage


PARSERS = {
    "table": Parser(lambda _: seeds.tables(), exports=(*_TIERED, "sounds")),
    "TextGrid": Parser(seeds.textgrids, "textgrid/*", _TIERED),
    "EAF": Parser(seeds.eafs, "eaf/*", _TIERED),
    "subtitles": Parser(lambda _: seeds.subtitles(), "subtitles/*", _TIERED),
    "ARPA": Parser(lambda _: seeds.arpas(), "arpa/*", ("arpa",)),
    "SLF": Parser(lambda _: seeds.slfs(), "slf/*.slf", _DRAFTED),
    "Kaldi text": Parser(lambda _: seeds.kaldi_texts(), "kaldi/text/*lattice.*", _DRAFTED),
    "Kaldi binary": Parser(lambda _: seeds.kaldi_binaries(), "", _DRAFTED),
    "Kaldi folder": Parser(lambda _: seeds.kaldi_folders(), "", _TIERED),
    "words.txt": Parser(lambda _: seeds.kaldi_texts()[:1], "", _DRAFTED, damaged=1),
    "CTM": Parser(lambda _: seeds.ctms(), "ctm/*", _DRAFTED),
    "mesh": Parser(lambda _: seeds.meshes(), "", _DRAFTED),
    "gzip": Parser(lambda _: seeds.compressed(), "slf/lattice*.gz", _DRAFTED),
    "packed lattice": Parser(lambda _: seeds.packed_lattices(), read=unpacked, mutate=mutated_lattice),
    "audio": Parser(lambda _: seeds.recordings(), "", ("eaf", "kaldi"), listened),
    "speech model": Parser(seeds.speech_models, "", (), transcribed, mutated_model),
    "label model": Parser(seeds.label_models, read=labelled, mutate=mutated_model),
    "sound pattern": Parser(lambda _: [{"pattern": text} for text in _PATTERNS], read=matched),
    "IPA": Parser(lambda _: [{"value": text} for text in _IPA], read=classed),
}


class Fuzzer:
    """One parser's trials. A trial's number fixes its input."""

    def __init__(self, name, folder, shared=None):
        self.name, self.parser, self.folder = name, PARSERS[name], folder / "files"
        self._project, self._exports = folder / "project", folder / "exports"
        noise_file(self.folder / "story.wav", 10, rate=2000)
        noise_file(self.folder / "short.wav", 0.3)
        self.seeds = [{n: seeds.as_bytes(c) for n, c in seed.items()} for seed in self.parser.seeds(folder)]
        samples = (
            sorted((shared / "formats").glob(self.parser.samples)) if shared and self.parser.samples else []
        )
        self._samples = [
            {f"story{''.join(file.suffixes[-2:])}": file.read_bytes()}
            for file in samples
            if file.stat().st_size < _LARGEST_SAMPLE
        ]

    def files(self, number):
        random = Random(f"{self.name} {number}")
        files = dict(random.choice(self._samples if self._samples and number % 5 == 4 else self.seeds))
        name = random.choice([*files, *[list(files)[self.parser.damaged]] * len(files)])
        files[name] = (mutated_gzip if name.endswith(".gz") else self.parser.mutate)(files[name], random)
        return files

    def place(self, files):
        for old in self.folder.iterdir():
            if old.name not in ("story.wav", "short.wav"):
                old.unlink()
        for name, content in files.items():
            (self.folder / name).write_bytes(seeds.as_bytes(content))
        return self.folder / next(iter(files))

    def read(self, path):
        """Whether it was accepted. What is accepted can be shown: no NaN, and no lone surrogate."""
        with warnings.catch_warnings(action="error"):
            try:
                json.dumps(self.parser.read(path), allow_nan=False, ensure_ascii=False).encode()
            except EarmarkError:
                return False
        return True

    def round_trip(self, path):
        """Import it, and export it in every format that suits it. Returns the import's report."""
        for folder in (self._project, self._exports):
            shutil.rmtree(folder, ignore_errors=True)
        self._exports.mkdir()
        with warnings.catch_warnings(action="error"):
            report = bring(self._project, path)
            for kind in self.parser.exports if report.files else ():
                with suppress(EarmarkError):
                    finish(export(self._project, self._exports / kind, kind))
        return report
