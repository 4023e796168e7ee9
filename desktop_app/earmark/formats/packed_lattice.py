"""An imported lattice as the bytes that a project keeps: a line of JSON and its arrays, compressed."""

import json
import zlib
from dataclasses import astuple

import numpy as np

from earmark.errors import EarmarkError
from earmark.formats.decoding import Decoding
from earmark.formats.typed_json import typed
from earmark.lattice.graph import EMPTY, Lattice, Scales

_HEADER = tuple[str, tuple[float, float, float], int, bool, bool, int, tuple[str, ...]]


def trimmed(lattice: Lattice) -> Lattice:
    """With only the words that it uses."""
    used, word = np.unique(np.append(lattice.word, EMPTY), return_inverse=True)
    words = tuple(lattice.words[number] for number in used.tolist())
    columns = lattice.source, lattice.target, word[:-1].astype(np.int32), lattice.acoustic, lattice.language
    return Lattice(words, *columns, lattice.times)


def pack(decoding: Decoding) -> bytes:
    lattice = trimmed(decoding.lattice)
    facts = decoding.id, astuple(decoding.scales), decoding.arcs, decoding.final, decoding.decided
    header = json.dumps([*facts, lattice.arcs, lattice.words])
    indices = np.concatenate([lattice.source, lattice.target, lattice.word]).astype("<i4")
    reals = np.concatenate(
        [lattice.acoustic, lattice.language, [] if lattice.times is None else lattice.times]
    )
    return zlib.compress(header.encode() + b"\n" + indices.tobytes() + reals.astype("<f8").tobytes(), 1)


def unpack(blob: bytes) -> Decoding:
    """Raises ValueError if it is damaged. The kernels trust their input, and this may be a colleague's."""
    try:
        header, _, body = zlib.decompress(blob).partition(b"\n")
        name, scales, counted, final, decided, arcs, words = typed(json.loads(header), _HEADER)
    except (zlib.error, RecursionError) as error:
        raise ValueError(str(error)) from error
    if not words:
        raise ValueError("It lacks even the empty word.")
    source, target, word = np.frombuffer(body, "<i4", 3 * arcs).reshape(3, arcs)
    reals = np.frombuffer(body, "<f8", offset=12 * arcs)
    try:
        lattice = Lattice.from_arcs(
            *(words, source, target, word, reals[:arcs], reals[arcs : 2 * arcs]),
            start=0,
            final=int(target.max(initial=0)),
            times=reals[2 * arcs :] if len(reals) > 2 * arcs else None,
        )
    except EarmarkError as error:
        raise ValueError(str(error)) from error
    return Decoding(name, lattice, Scales(*scales), counted, final, decided)


def alike(one: Decoding, other: Decoding) -> bool:
    """Whether two unpacked lattices differ only by rounding, as text and binary archives do."""
    first, second = one.lattice, other.lattice
    if (one.scales, first.words, first.arcs) != (other.scales, second.words, second.arcs):
        return False
    if (first.times is None) != (second.times is None) or first.states != second.states:
        return False
    columns = ("word", "acoustic", "language", *(() if first.times is None else ("times",)))
    return all(np.allclose(getattr(first, name), getattr(second, name), 1e-5, 1e-4) for name in columns)
