"""Confusion networks as SRILM's word meshes (its wlat-format)."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.formats.decoding import Decoding, Reading, Sausage
from earmark.formats.unpacking import number_in, numbered_lines, span_in
from earmark.lattice.graph import Scales
from earmark.lattice.network import ConfusionNetwork

_DELETE = "*DELETE*"


@dataclass
class _Mesh:
    name: str
    promised: int | None = None
    slots: dict[str, list[tuple[str, float]]] = field(default_factory=dict)
    spans: dict[str, tuple[float, float]] = field(default_factory=dict)


def write_mesh(name: str, network: ConfusionNetwork) -> str:
    """Whatever was pruned from a slot goes to its empty word, so that every slot sums to 1."""
    lines = [f"name {name}", f"numaligns {len(network.slots)}", "posterior 1"]
    for at, slot in enumerate(network.slots):
        words = [(word, posterior) for word, posterior in slot.alternatives if word]
        rest = 1 - sum(posterior for _, posterior in words)
        pairs = sorted([*words, (_DELETE, rest)] if rest > 1e-9 else words, key=lambda pair: -pair[1])
        lines.append(f"align {at} " + " ".join(f"{word} {posterior:.7g}" for word, posterior in pairs))
        if slot.start is not None and slot.end is not None:
            lines += [
                f"info {at} {word} {slot.start:.3f} {slot.end - slot.start:.3f} 0 0 : :" for word, _ in words
            ]
    return "\n".join([*lines, ""])


def read_meshes(path: Path, reading: Reading) -> Iterator[Decoding]:
    mesh = _Mesh(path.name.removesuffix(".gz").rpartition(".")[0] or path.name)
    for number, line in numbered_lines(path):
        kind, *fields = line.split()
        try:
            if kind == "name" and fields:
                if mesh.promised is not None:
                    yield _decoding(mesh, reading, path)
                mesh = _Mesh(fields[0])
            elif kind == "numaligns" and fields:
                mesh.promised = int(number_in(fields[0], "numaligns"))
            elif kind == "align" and len(fields) > 2 and len(fields) % 2:
                pairs = zip(fields[1::2], fields[2::2], strict=True)
                mesh.slots[fields[0]] = [(word, number_in(value, "a posterior")) for word, value in pairs]
            elif kind == "info" and len(fields) > 3:
                mesh.spans.setdefault(fields[0], span_in(fields[2], fields[3]))
            elif kind not in ("posterior", "reference", "hyps", "time"):
                raise ValueError("it is not a whole line of a word mesh")
        except ValueError as error:
            raise EarmarkError(f"{path}, line {number}: {error}.") from error
    yield _decoding(mesh, reading, path)


def _decoding(mesh: _Mesh, reading: Reading, path: Path) -> Decoding:
    if mesh.promised != len(mesh.slots):
        raise EarmarkError(f"{path} is incomplete: numaligns does not count its {len(mesh.slots)} slots.")
    sausage = Sausage(reading)
    state = 0
    for slot, pairs in mesh.slots.items():
        start, end = mesh.spans.get(slot, (sausage.times[state],) * 2)
        opening = sausage.state(start)
        sausage.arc(state, opening)
        state = sausage.state(end)
        for word, posterior in pairs:
            sausage.arc(opening, state, "" if word == _DELETE else word, posterior)
    lattice = sausage.lattice(state, bool(mesh.spans), str(path))
    return Decoding(mesh.name, lattice, Scales(), sum(map(len, mesh.slots.values())), final=True)
