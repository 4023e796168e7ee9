"""Seeded damage that keeps enough of a file's structure to get past its first lines."""

import gzip
import io
import json
import re
import struct
import zipfile
import zlib

import numpy as np
import safetensors.numpy

NUMBERS = [
    *b"0 -0 1 -1 2 0.0001 -0.5 99 -99 255 65536 1e9 -1e9 1000000000 2147483648 9999999999 1e19 1e39".split(),
    *b"1e299 -1e299 1e308 -1e308 1e999 1e-320 1e-999 nan inf -inf . - 1,5 0x10 1_0 99999999999999".split(),
    *(b"9" * 30, b"9" * 400, b"9" * 5000, b"0." + b"0" * 400 + b"1", "²".encode(), "٣".encode()),
]
TOKENS = [
    *(bytes([byte]) for byte in b"\"'\\<>&=,;:|#@()[]{}/_.% \t\r\n\0\x0b\x1c\x7f\xff"),
    *(text.encode() for text in "\ufeff\ufffe\u0301\u200b𝕒İß"),
    *rb"../ C:\ %00 \000 \377 &#0; <U+D800>".split(),
    *("\u2028".encode(), "\x85".encode(), "\xa0".encode(), b"\xed\xa0\x80", b"", b"x" * 300, b"\n\n"),
]
_PACKED = [
    *(struct.pack(order + "i", n) for order in "<>" for n in (0, 1, -1, 10**9, 2**31 - 1, -(2**31))),
    *(struct.pack(form, x) for form in ("<f", "<d", ">d") for x in (np.nan, np.inf, -np.inf, 3e38, -3e38)),
    *(struct.pack(form, x) for form in ("<d", ">d") for x in (1e308, -1e308)),
    *(b"\0\0", b"\xff\xff", b"\x01\0", b"\xd8\0"),
]
_VALUES = [
    *(None, True, 0, 1, -1, 2, 0.5, 1e-300, 10**9, 10**30, 10**400, 1e308, -1e308, np.nan, np.inf, -np.inf),
    *(
        "",
        " ",
        "a",
        "a b",
        "\0",
        "\ud800",
        "(",
        "x" * 300,
        [],
        [[]],
        [None],
        [1, 2],
        ["a", "b"],
        {},
        {"a": "b"},
    ),
]
_NUMBER = re.compile(rb"-?\d+(?:\.\d+)?")
_TOKEN = re.compile(rb'[^\s"<>=,]+')
_QUOTED = re.compile(rb'(?<==")[^"]*')


def mutated(data, random):
    for _ in range(random.choice((1, 1, 1, 2, 3))):
        data = random.choice(_OF_BYTES if b"\0" in data[:200] else _OF_TEXT)(data or b" ", random)
    return data


def mutated_gzip(data, random):
    """What it holds, or sometimes the compressed data itself."""
    if random.random() < 0.2:
        return _bytes(data, random)
    return gzip.compress(mutated(gzip.decompress(data), random), 1, mtime=0)


def mutated_lattice(data, random):
    header, _, body = zlib.decompress(data).partition(b"\n")
    if random.random() < 0.1:
        return _bytes(data, random)
    if random.random() < 0.6:
        return zlib.compress(_json(header, random) + b"\n" + body)
    return zlib.compress(header + b"\n" + random.choice(_OF_BYTES)(body, random))


def mutated_model(data, random):
    if random.random() < 0.1:
        return _bytes(data[::-1], random)[::-1]  # a zip's index is at its end
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist() if name != "README.md"}
    name = random.choice([*parts, "model.json", "model.json"])
    inside = {"json": _json, "safetensors": _tensors}.get(name.rpartition(".")[2], mutated)
    parts[name] = (inside if random.random() < 0.9 else mutated)(parts[name], random)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return file.getvalue()


def _replacing(pattern, choices=None):
    """Without `choices`, by another match in the same file: that makes cycles and repeated ids."""

    def change(data, random):
        found = list(pattern.finditer(data))
        if not found:
            return _bytes(data, random)
        one, new = random.choice(found), random.choice(choices) if choices else random.choice(found)[0]
        if random.random() < 0.15:
            return pattern.sub(lambda match: new if match[0] == one[0] else match[0], data)
        return data[: one.start()] + new + data[one.end() :]

    return change


def _lines(data, random):
    lines = data.splitlines(keepends=True)
    at, size = random.randrange(len(lines)), random.choice((1, 1, 2, 5, len(lines)))
    taken = lines[at : at + size]
    if random.random() < 0.6:
        del lines[at : at + size]
    if random.random() < 0.6:
        lines.insert(random.choice((at, random.randrange(len(lines) + 1))), b"".join(taken))
    return b"".join(lines)


def _inserting(data, random):
    at = random.randrange(len(data) + 1)
    return data[:at] + random.choice(TOKENS) + data[at:]


def _truncating(data, random):
    return data[: random.randrange(len(data))]


def _bytes(data, random):
    """Half of the changes fall in the header."""
    at = random.randrange(random.choice((min(len(data), 100), len(data))))
    new = random.choice((random.randbytes(1), bytes([data[at] ^ 1 << random.randrange(8)])))
    return data[:at] + new + data[at + random.choice((1, 1, 1, 1, 0, 4)) :]


def _packing(data, random):
    at = random.randrange(random.choice((min(len(data), 100), len(data))))
    new = random.choice(_PACKED)
    at -= random.choice((0, at % len(new)))
    return data[:at] + new + data[at + len(new) :]


def _json(data, random):
    parent, key = (root := [json.loads(data)]), 0
    while (
        isinstance(inner := parent[key], dict | list) and inner and random.random() < 0.98 - 0.2 * bool(key)
    ):
        parent, key = inner, random.choice(list(inner) if isinstance(inner, dict) else range(len(inner)))
    if parent is not root and random.random() < 0.15:
        del parent[key]
    else:
        parent[key] = random.choice(_VALUES)
    return json.dumps(root[0]).encode()


def _tensors(data, random):
    arrays = dict(sorted(safetensors.numpy.load(data).items()))
    name = random.choice(list(arrays))
    array, how = np.atleast_1d(arrays.pop(name)).copy(), random.randrange(8)
    with np.errstate(all="ignore"):
        if how < 4 and array.size:
            value = np.array(random.choice((0, -1, 7, 1e-40, 6e4, 1e9, 3e38, -3e38, np.nan, np.inf)))
            array.flat[random.randrange(array.size) if how else slice(None)] = value.astype(array.dtype)
        elif how < 6:
            array = random.choice((array[:0], array[:1], array[1:], array.T, array[None], array[::-1]))
        else:
            array = array.astype(random.choice((bool, np.int8, np.int64, np.uint64, np.float16, float)))
    if random.random() < 0.95:
        arrays[name] = np.ascontiguousarray(array)
    return safetensors.numpy.save(arrays)


_OF_BYTES = (_bytes, _bytes, _packing, _packing, _packing, _truncating)
_OF_TEXT = (
    *[_replacing(_NUMBER, NUMBERS)] * 4,
    *(_replacing(pattern) for pattern in (_NUMBER, _TOKEN, _QUOTED)),
    *(_replacing(pattern, TOKENS) for pattern in (_TOKEN, _QUOTED)),
    *(_lines, _lines, _inserting, _inserting, _bytes, _truncating),
)
