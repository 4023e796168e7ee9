"""One file of a recogniser's output, with the assumptions that it is read under."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from math import isfinite
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.formats.ctm import ctm_decoding, read_ctm
from earmark.formats.decoding import NON_WORDS, Decoding, Reading
from earmark.formats.kaldi_data import FRAME_SHIFT, find_frame_shift, find_segments, find_words
from earmark.formats.kaldi_lattices import read_kaldi_lattices
from earmark.formats.lattices import LatticeFormat, lattice_format
from earmark.formats.mesh import read_meshes
from earmark.formats.slf import read_slf
from earmark.loop.importing.options import ImportOptions


class LatticeFile:
    def __init__(self, path: Path, options: ImportOptions) -> None:
        found = lattice_format(path)
        if not found:
            raise EarmarkError(f"{path} holds no lattices of a kind that Earmark reads.")
        for what, value in (("acoustic scale", options.acoustic_scale), ("frame shift", options.frame_shift)):
            if value is not None and not (isfinite(value) and value > 0):
                raise EarmarkError(f"{path} cannot be read with {what} {value:g}: it must be above 0.")
        self.path, self.format, self._options = path, found, options
        kaldi = found == LatticeFormat.KALDI
        numbered = kaldi or found == LatticeFormat.CTM
        self.stated_frame_shift = options.frame_shift or (find_frame_shift(path) if kaldi else None)
        self.segments = options.segments or find_segments(path)
        self.reading = Reading(
            options.words or find_words(path) if numbered else None,
            options.acoustic_scale,
            self.stated_frame_shift or FRAME_SHIFT,
            NON_WORDS if options.non_words is None else options.non_words,
        )

    def decodings(self, numbers_will_do: bool = False) -> Generator[Decoding, None, None]:
        path, reading = self.path, self.reading
        if self.format == LatticeFormat.KALDI:
            yield from read_kaldi_lattices(path, reading, numbers_will_do)
        elif self.format == LatticeFormat.CTM:
            tracks = read_ctm(path, reading)
            for name, stretches in zip(track_names(list(tracks)), tracks.values(), strict=True):
                yield ctm_decoding(name, stretches, reading)
        else:
            yield from (read_slf if self.format == LatticeFormat.SLF else read_meshes)(path, reading)

    def first(self) -> Decoding:
        with closing(self.decodings(numbers_will_do=True)) as decodings:
            return next(decodings)

    def assumptions(self) -> ImportOptions:
        first, reading = self.first(), self.reading
        return replace(
            self._options,
            words=reading.words,
            segments=self.segments,
            acoustic_scale=None if first.final else first.scales.acoustic,
            frame_shift=reading.frame_shift if self.format == LatticeFormat.KALDI else None,
            non_words=tuple(reading.non_words),
        )


def track_names(tracks: list[tuple[str, str]]) -> list[str]:
    """A CTM's file ids, with the channel where a file has several."""
    channels = dict(tracks)
    several = {name for name, channel in tracks if channels[name] != channel}
    return [f"{name}-{channel}" if name in several else name for name, channel in tracks]
