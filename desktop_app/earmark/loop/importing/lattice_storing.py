"""Putting one file's lattices into the project: all of them, or none."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from tempfile import SpooledTemporaryFile
from weakref import WeakKeyDictionary

import numpy as np

from earmark.corpus.lattices import Lattices
from earmark.corpus.records import Recording
from earmark.formats.decoding import Decoding
from earmark.formats.kaldi_data import Utterance, read_segments, read_sources
from earmark.formats.lattices import LatticeFormat
from earmark.formats.packed_lattice import alike, pack, unpack
from earmark.lattice.posteriors import best_path
from earmark.loop.importing.ctm_utterances import ctm_utterances
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.lattice_reading import LatticeFile
from earmark.loop.importing.merging import Arrival
from earmark.loop.importing.utterance_ids import (
    SECONDS_PER_WORD,
    SEGMENT,
    admit,
    arrival_of,
    find_recording,
    known_ids,
    remember,
)
from earmark.progress import Job, Progress
from earmark.wording import counted

_IN_MEMORY_BYTES = 32_000_000
_SUBSAMPLING = (2, 3, 4)  # how many frames neural models may take as one


@dataclass
class _Note:
    """One sentence in the report for all the files that were read under the same assumptions."""

    at: int
    read: set[str] = field(default_factory=set)  # items
    new: set[str] = field(default_factory=set)
    dropped: set[str] = field(default_factory=set)


@dataclass
class _Seen:
    notes: dict[tuple[str, str], _Note] = field(default_factory=dict)
    segments: dict[Path, dict[str, Utterance]] = field(default_factory=dict)


_seen: WeakKeyDictionary[Intake, _Seen] = WeakKeyDictionary()


def store_lattices(intake: Intake, path: Path) -> Job[list[Recording]]:
    file = LatticeFile(path, intake.options)
    listed = _listed(intake, file.segments) if file.segments else {}
    if file.format == LatticeFormat.KALDI and not file.stated_frame_shift:
        file.reading.frame_shift *= _subsampling(intake, file, listed)
    found = ctm_utterances if file.format == LatticeFormat.CTM else _utterances
    arrivals: list[Arrival] = []
    words: set[str] = set()
    sizes, scales, new = [], set(), set()
    # The project is not held while a long archive is read, so the lattices wait in a file.
    with SpooledTemporaryFile(_IN_MEMORY_BYTES) as waiting, Lattices(intake.project) as lattices:
        for arrival, decoding in found(intake, file, listed):
            yield Progress(f"Reading {path.name}", len(arrivals))
            arrivals.append(arrival)
            sizes.append((_richness(decoding), waiting.write(pack(decoding))))
            scales |= set() if decoding.final else {decoding.scales.acoustic}
            words.update(map(decoding.lattice.words.__getitem__, np.unique(decoding.lattice.word).tolist()))
        waiting.seek(0)
        # The lattices are committed first: without their items they are only unused.
        with intake.project.transaction(), lattices.transaction():
            items = admit(intake, path, arrivals)
            for item, (richness, size) in zip(items, sizes, strict=True):
                if _improves(lattices.get(item), richness, data := waiting.read(size)):
                    lattices.put(item, richness, data)
                    new.add(item)
            lattices.add_words(words - {""})
    _note(intake, file, scales, set(items), new)
    return remember(intake, items)


def _listed(intake: Intake, segments: Path) -> dict[str, Utterance]:
    cache = _seen.setdefault(intake, _Seen()).segments
    if segments not in cache:
        wav = segments.with_name("wav.scp")
        sources = read_sources(wav) if wav.is_file() else {}
        cache[segments] = {
            key: Utterance(key, recording=s.recording, span=(s.start, s.end), source=sources.get(s.recording))
            for key, s in read_segments(segments).items()
        }
    return cache[segments]


def _subsampling(intake: Intake, file: LatticeFile, listed: Mapping[str, Utterance]) -> int:
    """A lattice that lasts just a third of its audio comes from a model that takes three frames as one."""
    first = file.first()
    item = arrival_of(intake, listed.get(first.id, Utterance(first.id)), file.path).item
    if first.lattice.times is None or not (item.recording or item.source[SEGMENT]):
        return 1
    ratio = item.seconds / first.lattice.times[-1]
    return next((factor for factor in _SUBSAMPLING if abs(ratio / factor - 1) < 0.05), 1)


def _utterances(
    intake: Intake, file: LatticeFile, listed: Mapping[str, Utterance]
) -> Iterator[tuple[Arrival, Decoding]]:
    path, known = file.path, known_ids(intake)
    decodings = file.decodings()
    opening = list(islice(decodings, 2))
    alone = file.format == LatticeFormat.SLF and len(opening) == 1
    for decoding in chain(opening, decodings):
        lattice, name = decoding.lattice, decoding.id
        utterance = listed.get(name) or Utterance(name)
        if alone and name not in known and name not in listed:
            # The file's own name may be what the utterance goes by here.
            stem = path.name.removesuffix(".gz").rpartition(".")[0]
            if not find_recording(intake, utterance, path.parent):
                other = listed.get(stem) or Utterance(stem)
                if stem in known or stem in listed or find_recording(intake, other, path.parent):
                    utterance = other
        if lattice.times is not None and lattice.times[-1] > 0:
            utterance = replace(utterance, seconds=float(lattice.times[-1]))
        elif utterance.id not in known:
            spoken = np.count_nonzero(lattice.word[best_path(lattice, decoding.scales)])
            utterance = replace(utterance, seconds=SECONDS_PER_WORD * max(int(spoken), 1))
        yield arrival_of(intake, utterance, path), decoding


def _richness(decoding: Decoding) -> int:
    """A lattice beats a mesh, and that a CTM; among equals, one with times beats one without."""
    return 2 * (2 - decoding.final - decoding.decided) + (decoding.lattice.times is not None)


def _improves(stored: tuple[int, bytes] | None, richness: int, data: bytes) -> bool:
    if not stored or stored[0] != richness:
        return not stored or richness > stored[0]
    try:
        return stored[1] != data and not alike(unpack(stored[1]), unpack(data))
    except ValueError:
        return True


def _note(intake: Intake, file: LatticeFile, scales: set[float], read: set[str], new: set[str]) -> None:
    reading, notes = file.reading, intake.report.notes
    facts = [f"acoustic scale {scale:.4g}" for scale in sorted(scales)[:3]]
    if file.format == LatticeFormat.KALDI:
        facts.append(f"frame shift {reading.frame_shift:g} s")
    facts += [f"words from {reading.words}"] if reading.words else []
    facts.append(f"segments from {file.segments}" if file.segments else "no segments file")
    key = file.format.value, ", ".join(facts)
    note = _seen.setdefault(intake, _Seen()).notes.setdefault(key, _Note(len(notes)))
    note.read |= read
    note.new |= new
    note.dropped |= reading.dropped
    dropped = f"non-words {' '.join(sorted(note.dropped))}" if note.dropped else "no non-words"
    sentence = f"Read {key[0]} for {counted(len(note.read), 'utterance')} ({len(note.new):,} new or changed)"
    notes[note.at : note.at + 1] = [f"{sentence} with {key[1]} and {dropped}."]
