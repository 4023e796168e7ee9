"""HTK's Standard Lattice Format, as HTK, SRILM, Sphinx-4 and PocketSphinx write it.

Posteriors are taken with the language model at weight 1, so the acoustic scale is acscale / lmscale. The
pronunciation scores and the word penalty join the acoustic score: rescoring must leave them alone.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import log
from pathlib import Path, PureWindowsPath

import numpy as np

from earmark.audio.spans import LATEST_SECONDS
from earmark.errors import EarmarkError
from earmark.formats.decoding import Decoding, Reading
from earmark.formats.unpacking import number_in, numbered_lines
from earmark.lattice.graph import Lattice, Reals, Scales

# A quote that never closes is a letter: PocketSphinx writes W='em.
_FIELD = re.compile(
    r"""\s*([^\s=]+)=(?:"((?:\\.|[^"\\])*)"(?!\S)|'((?:\\.|[^'\\\s]|\s(?![A-Za-z]+=))+)'(?!\S)|((?:\\.|\S)*))"""
)
_SHORT = {
    **{"VERSION": "V", "UTTERANCE": "U", "NODES": "N", "LINKS": "L", "time": "t", "WORD": "W"},
    **{"START": "S", "END": "E", "acoustic": "a", "language": "l", "ngram": "n"},
}
_HEADER_NUMBERS = ("base", "lmscale", "acscale", "prscale", "wdpenalty", "tscale")
_AUDIO_ENDING = re.compile(r"\.(?:wav|flac|sph|plp|mfc|mfcc|fbk|fea|htk|lat|rec|lab)$", re.IGNORECASE)
_SPHINX_BASE = 1.0001
_POCKETSPHINX_SCALE = 1 / 20  # under which it computes p=
_LEAST = 1e-30
_MOST_SCALE = 1e7  # and its inverse the least


@dataclass
class _Block:
    """One lattice's lines, by their short field names."""

    pocketsphinx: bool
    header: dict[str, str] = field(default_factory=dict)
    numbers: dict[str, float] = field(default_factory=dict)
    nodes: dict[int, tuple[float | None, str | None]] = field(default_factory=dict)  # time, word
    links: list[tuple[int, int, int, str | None]] = field(default_factory=list)  # line, start, end, word
    scores: list[list[float]] = field(default_factory=list)  # a, l, r, p; NaN where left out

    def add(self, line: int, fields: dict[str, str]) -> None:
        if "SUBLAT" in fields or ("I" in fields and "L" in fields):
            raise ValueError("sub-lattices are not supported, so expand them first")
        if "J" in fields:
            self.links.append((line, _whole(fields, "S"), _whole(fields, "E"), fields.get("W")))
            if "n" in fields:
                fields.setdefault("l", fields["n"])
            self.scores.append([_score(fields[n], n) if n in fields else np.nan for n in "alrp"])
        elif "I" in fields:
            if (node := _whole(fields, "I")) in self.nodes:
                raise ValueError(f"node {node} is defined twice")
            self.nodes[node] = number_in(fields["t"], "t=") if "t" in fields else None, fields.get("W")
        else:
            self.header |= fields
            self.numbers |= {n: number_in(fields[n], f"{n}=") for n in _HEADER_NUMBERS if n in fields}
            self.numbers |= {n: _whole(fields, n) for n in ("N", "L", "start", "end") if n in fields}
            if self.numbers.get("base", 0) < 0 or self.numbers.get("base") == 1:
                raise ValueError(f"base={fields['base']} is not the base of a logarithm")
            for name in ("lmscale", "acscale"):
                if self.numbers.get(name) and not 1 / _MOST_SCALE <= self.numbers[name] <= _MOST_SCALE:
                    raise ValueError(f"{name}={self.numbers[name]:g} cannot scale scores")


def read_slf(path: Path, reading: Reading) -> Iterator[Decoding]:
    stem = re.sub(r"(\.(slf|lat|htk|txt|lattice))*(\.gz)?$", "", path.name, flags=re.IGNORECASE)
    block, count = _Block(False), 0
    for number, line in numbered_lines(path):
        if line.startswith("#") or line == ".":
            block.pocketsphinx |= "PocketSphinx" in line
            continue
        try:
            fields = _fields(line)
            if block.links and ("V" in fields or "U" in fields or "N" in fields):
                count += 1
                yield _decoding(block, reading, path, f"{stem}-{count}")
                block = _Block(block.pocketsphinx)
            block.add(number, fields)
        except ValueError as error:
            raise EarmarkError(f"{path}, line {number}: {error}.") from error
    yield _decoding(block, reading, path, f"{stem}-{count + 1}" if count else stem)


def write_slf(name: str, lattice: Lattice, scales: Scales) -> str:
    """Words on arcs. The language scale goes into l=, so that lmscale alone gives back the posteriors."""
    lines = [
        "VERSION=1.0",
        f"UTTERANCE={_escaped(name)}",
        f"lmscale={1 / scales.acoustic:.10g} wdpenalty={scales.word_bonus / scales.acoustic:.10g}",
        f"N={lattice.states} L={lattice.arcs}",
    ]
    times = [""] * lattice.states if lattice.times is None else [f" t={t:.3f}" for t in lattice.times]
    lines += [f"I={state}{time}" for state, time in enumerate(times)]
    words = {word: _escaped(lattice.words[word]) or "!NULL" for word in set(lattice.word.tolist())}
    columns = (
        lattice.source,
        lattice.target,
        lattice.word,
        lattice.acoustic,
        scales.language * lattice.language,
    )
    for arc, (source, target, word, a, lm) in enumerate(zip(*(c.tolist() for c in columns), strict=True)):
        lines.append(f"J={arc} S={source} E={target} W={words[word]} a={a:.6f} l={lm:.6f}")
    return "\n".join([*lines, ""])


def _fields(line: str) -> dict[str, str]:
    fields, at = {}, 0
    while found := _FIELD.match(line, at):
        name, value = found[1], found[found.lastindex or 0]
        fields[_SHORT.get(name, name)] = _unescaped(value) if "\\" in value else value
        at = found.end()
    # What follows a header's field may be the rest of a path with spaces in it.
    rest = line[at:].lstrip()
    if rest and not rest.startswith("#") and (not fields or "I" in fields or "J" in fields):
        raise ValueError(f"{rest.split()[0][:40]} is not a field of the form name=value")
    return fields


def _unescaped(value: str) -> str:
    """HTK writes bytes above 127 in octal."""
    data = re.sub(
        rb"\\(?:([0-3][0-7]{2})|(.))",
        lambda m: m[2] or bytes([int(m[1], 8)]),
        value.encode(),
        flags=re.DOTALL,
    )
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


def _escaped(word: str) -> str:
    word = re.sub(r"""^['"]|\\""", r"\\\g<0>", word)
    return re.sub(r"\s", lambda space: "".join(f"\\{byte:03o}" for byte in space[0].encode()), word)


def _whole(fields: dict[str, str], name: str) -> int:
    if not re.fullmatch(r"[0-9]{1,15}", fields.get(name, "")):
        raise ValueError(f"{name}= is {'not a whole number' if name in fields else 'missing'}")
    return int(fields[name])


def _score(text: str, name: str) -> float:
    return -np.inf if text.lower() in ("-inf", "-infinity") else number_in(text, f"{name}=")


def _decoding(block: _Block, reading: Reading, path: Path, stem: str) -> Decoding:
    _check(block, path)
    numbers, nodes = block.numbers, list(block.nodes.values())
    state = {node: at for at, node in enumerate(block.nodes)}
    source, target = [state[link[1]] for link in block.links], [state[link[2]] for link in block.links]
    starts = [state[int(numbers["start"])]] if "start" in numbers else sorted({*source} - {*target}) or [0]
    ends = [state[int(numbers["end"])]] if "end" in numbers else sorted({*target} - {*source}) or starts

    # HTK's node is the end of its word, Sphinx's the start. A word on the first node cannot end there.
    sphinx = block.pocketsphinx or numbers.get("base") == _SPHINX_BASE
    opening = sphinx or any(reading.spoken(nodes[start][1] or "") and not nodes[start][0] for start in starts)
    owners = source if opening else target
    symbols = [link[3] or nodes[node][1] or "" for link, node in zip(block.links, owners, strict=True)]
    acoustic, language, scale = _scores(block, reading, source, symbols)

    first, last = len(nodes), len(nodes) + 1
    source += [first] * len(starts) + ends
    target += starts + [last] * len(ends)
    symbols += ["" if opening else nodes[node][1] or "" for node in starts]
    symbols += [nodes[node][1] or "" if opening else "" for node in ends]
    times = [time * numbers.get("tscale", 1.0) for time, _ in nodes if time is not None]
    if max(map(abs, times), default=0) > LATEST_SECONDS:
        raise EarmarkError(f"{path} has a time past the limit of {LATEST_SECONDS:,} s.")
    timed = len(times) == len(nodes) and max(times) > 0
    words, word = reading.numbered(symbols)
    padding = (0, len(starts) + len(ends))
    lattice = Lattice.from_arcs(
        *(words, source, target, word, np.pad(acoustic, padding), np.pad(language, padding)),
        start=first,
        final=last,
        times=[*times, 0.0, max(times)] if timed else None,
        name=str(path),
    )
    name = _AUDIO_ENDING.sub("", PureWindowsPath(block.header.get("U", "")).name)
    # Sphinx-4 calls every utterance "test".
    return Decoding(stem if sphinx or not name else name, lattice, Scales(scale), len(block.links))


def _check(block: _Block, path: Path) -> None:
    if not block.nodes:
        raise EarmarkError(f"{path} is not an SLF lattice: it has no nodes.")
    for name, what, found in (("N", "nodes", len(block.nodes)), ("L", "links", len(block.links))):
        if block.numbers.get(name, found) != found:
            promised = block.numbers[name]
            raise EarmarkError(f"{path} is incomplete: its header promises {promised} {what}, not {found}.")
    for line, *ends, _ in block.links:
        for node in ends:
            if node not in block.nodes:
                raise EarmarkError(f"{path}, line {line}: there is no node {node}.")
    for name in ("start", "end"):
        if name in block.numbers and block.numbers[name] not in block.nodes:
            raise EarmarkError(f"{path} has no node {block.numbers[name]}, which is to be its {name}.")


def _scores(
    block: _Block, reading: Reading, source: list[int], symbols: list[str]
) -> tuple[Reals, Reals, float]:
    """Acoustic and language scores as natural logarithms, and the acoustic scale."""
    numbers = block.numbers
    table = np.array(block.scores).reshape(-1, 4)
    base, scores, posteriors = numbers.get("base", np.e), table[:, :3], table[:, 3]
    logs = scores * log(base) if base else np.log(np.maximum(scores, _LEAST))  # base=0: not logarithms
    acoustic, language, pronunciation = np.where(np.isnan(logs), 0.0, logs).T
    lmscale, acscale = numbers.get("lmscale", 1.0), numbers.get("acscale") or 1.0
    penalty = numbers.get("wdpenalty", 0.0) * (log(base) if base else 1.0)
    penalties = penalty * np.array([symbol not in ("", "!NULL") for symbol in symbols])
    if numbers.get("prscale", 1.0):
        penalties = penalties + numbers.get("prscale", 1.0) * pronunciation
    acoustic = acoustic + penalties / acscale
    scale = _POCKETSPHINX_SCALE if block.pocketsphinx else acscale / (lmscale or 1.0)
    if not lmscale:
        language = np.zeros(len(language))
    if len(table) and np.isnan(table[:, 1]).all() and not np.isnan(posteriors).any():
        # The language model's share is whatever the acoustic scores leave of the posteriors.
        kept = np.maximum(posteriors, _LEAST)
        onward = np.log(kept / np.bincount(source, kept)[source])
        language = np.where((posteriors > 0) & (acoustic > -np.inf), onward - scale * acoustic, log(_LEAST))
    return acoustic, language, reading.acoustic_scale or scale
