"""Telling a recogniser's output from other files. Light, since it is asked about every text file."""

import gzip
import re
import zlib
from enum import StrEnum
from pathlib import Path

GZIP_MAGIC = b"\x1f\x8b"


class LatticeFormat(StrEnum):
    KALDI = "Kaldi lattices"
    SLF = "SLF lattices"
    CTM = "CTM"
    MESH = "SRILM meshes"


_PEEK = 4096
_BY_NAME = {"slf": LatticeFormat.SLF, "ctm": LatticeFormat.CTM, "mesh": LatticeFormat.MESH}
# Endings that say nothing about what is inside.
_VAGUE = re.compile(r"|txt|gz|ark|bin|htk|lat|lats|lattice|latt|cn|[0-9]+")

_NUMBER = rb"[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?"
_ARC = rb"[ \t]*[0-9]+[ \t]+[0-9]+[ \t]+"
_KALDI = re.compile(
    rb"\s*\S+ (?:\0B)?\xd6\xfd\xb2\x7e.{4}vector.{4}(?:compact)?lattice"
    # A key, after any lattices that are empty; arcs without weights; then a weight, or a bare final state.
    rb"|(?:\s*\S+[ \t\r]*\n[ \t\r]*\n)*\s*\S[^\n]*\n(?:" + _ARC + rb"(?:[0-9]+[ \t]+)?\S+[ \t\r]*\n)*"
    rb"(?:" + _ARC + rb"(?:[0-9]+[ \t]+)?\S+[ \t]+" + _NUMBER + rb"," + _NUMBER + rb"(?:,[0-9_]*)?(?:\s|\Z)"
    rb"|" + _ARC + rb"[0-9]+(?:[ \t]+[0-9]+)?[ \t\r]*\n[ \t]*[0-9]+(?:[ \t]+\S+,\S+)?[ \t\r]*(?:\n|\Z))",
    re.DOTALL,
)
_SLF = re.compile(rb"(?:^|[ \t])(?:N|NODES)=[0-9]+\s+(?:L|LINKS)=[0-9]+|^VERSION=1\.[0-9]", re.MULTILINE)
_MESH = re.compile(rb"^numaligns [0-9]+\s", re.MULTILINE)
_SYMBOLS = re.compile(rb"\s*<(?:eps|blk|blank)>\s+0\s")
_KEYED_NUMBERS = re.compile(rb"[0-9]*[^\s0-9]\S*(?:\s+(?:" + _NUMBER + rb"|[][;]))*\s*")


def lattice_format(path: Path) -> LatticeFormat | None:
    parts = path.name.lower().removesuffix(".gz").split(".")
    ending = parts[-1] if len(parts) > 1 else ""
    if ending in _BY_NAME:
        return _BY_NAME[ending]
    if not _VAGUE.fullmatch(ending):
        return None
    if "ctm" in parts:
        return LatticeFormat.CTM
    head = _head(path)
    if _KALDI.match(head):
        return LatticeFormat.KALDI
    if _SLF.search(head):
        return LatticeFormat.SLF
    if _MESH.search(head):
        return LatticeFormat.MESH
    # Named as lattices, so the reader is to say what is wrong with them.
    if ending == "lat":
        return LatticeFormat.SLF if b"=" in head else LatticeFormat.KALDI
    return LatticeFormat.KALDI if parts[0] == "lat" and (ending != "txt" or not head) else None


def is_lattice_file(path: Path) -> bool:
    return lattice_format(path) is not None


def is_symbol_table(path: Path) -> bool:
    """By content: a linguist's words.txt is a word list."""
    return bool(_SYMBOLS.match(_head(path)))


def is_kaldi_companion(path: Path) -> bool:
    """Symbol tables, sausages, times and numbered transcripts: Kaldi's output, and nobody's prose."""
    if path.suffix.lower() in (".tra", ".sau", ".risk", ".times", ".int", ".scp"):
        return True
    head = _head(path)
    if _SYMBOLS.match(head):
        return True
    if len(head) == _PEEK:
        head = head.rpartition(b" ")[0]
    lines = [line.strip() for line in head.splitlines() if line.strip()]
    keyed = all(map(_KEYED_NUMBERS.fullmatch, lines)) and any(len(line.split()) > 3 for line in lines)
    return keyed and (len(lines) > 1 or b"[" in head or b";" in head)


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as raw:
            head = raw.read(_PEEK)
            if head.startswith(GZIP_MAGIC):
                raw.seek(0)
                head = gzip.GzipFile(fileobj=raw).read(_PEEK)
    except (OSError, EOFError, zlib.error):
        return b""
    return head.removeprefix(b"\xef\xbb\xbf")
