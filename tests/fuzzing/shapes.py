"""Inputs of any size, in ordinary and in degenerate shapes, to see how the parsers' cost grows."""

import gzip
import io
import struct
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass

from tests.fuzzing.seeds import SYMBOLS, kaldi_binary

BILLION = 10**9


@dataclass(frozen=True)
class Shape:
    parser: str
    title: str
    count: int  # of its repeated part, at the smallest size
    files: Callable[[int], dict]
    imported: bool = False  # it is also imported and exported
    pairwise: bool = False  # its parts are compared in pairs, as docs/files.md says


def each(template, count):
    """The template for n from 0, with m = n + 1. `a` and `b` are times inside story.wav."""
    return "".join(
        template.format(n=n, m=n + 1, a=9 * n / count, b=9 * (n + 1) / count) for n in range(count)
    )


def textgrid(tiers, count=1):
    return f'"ooTextFile" "TextGrid" 0 10 <exists> {count}\n{tiers}'


def eaf(count, tiers):
    slots = each('<TIME_SLOT TIME_SLOT_ID="t{m}" TIME_VALUE="{m}"/>', count)
    slots = f'<TIME_ORDER><TIME_SLOT TIME_SLOT_ID="t0" TIME_VALUE="0"/>{slots}</TIME_ORDER>'
    return f"<ANNOTATION_DOCUMENT><HEADER/>{slots}{tiers}</ANNOTATION_DOCUMENT>"


def aligned(name, first, last):
    facts = f'ANNOTATION_ID="{name}" TIME_SLOT_REF1="{first}" TIME_SLOT_REF2="{last}"'
    return f"<ANNOTATION><ALIGNABLE_ANNOTATION {facts}>{_VALUE}</ALIGNABLE_ANNOTATION></ANNOTATION>"


def referring(name, parent, previous=""):
    facts = f'ANNOTATION_ID="{name}" ANNOTATION_REF="{parent}" PREVIOUS_ANNOTATION="{previous}"'
    return f"<ANNOTATION><REF_ANNOTATION {facts}>{_VALUE}</REF_ANNOTATION></ANNOTATION>"


def tier(name, members, parent=""):
    return f'<TIER TIER_ID="{name}"{parent and f" PARENT_REF={parent!r}"}>{members}</TIER>'


def arpa(counts, body):
    return f"\\data\\\n{counts}\n{body}\\end\\\n"


def wav(chunks, size):
    return (
        b"RIFF\xff\xff\xff\x7fWAVEfmt "
        + struct.pack("<IHHIIHH", 16, 1, 1, 8000, 16000, 2, 16)
        + (chunks + b"data" + struct.pack("<I", size))
    )


def model(description):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("model.json", description)
    return file.getvalue()


def _of(parser, name, count, shapes, imported=False, pairwise=False, **beside):
    return [
        Shape(parser, title, count, lambda n, make=make: {name: make(n), **beside}, imported, pairwise)
        for title, make in shapes.items()
    ]


_VALUE = "<ANNOTATION_VALUE>wa obia itso</ANNOTATION_VALUE>"
_TOP = tier("0", aligned("a0", "t0", "t1"))
_CUE = "00:00:01,000 --> 00:00:02,000\n"
_HEAD = "audio\tstart\tend\ttext\n"
_WORDS = {"words.txt": SYMBOLS}

# fmt: off
SHAPES = [
    *_of("table", "story.tsv", 500, {
        "rows": lambda n: _HEAD + each("story.wav\t{a}\t{b}\twa {n}\n", n),
        "columns": lambda n: "text" + each("\tc{n}", n) + "\n" + "\t".join("a" * n),
        "columns over short rows": lambda n: "text" + each("\tc{n}", n) + "\n" + "a\n" * n,
        "one long cell": lambda n: "text\n" + "wa " * 30 * n,
        "open quotes": lambda n: _HEAD + 'story.wav\t1\t2\t"wa\n' * n,
        "one run of quotes": lambda n: "text\n" + '"' * 10 * n + "a",
        "a run of spaces": lambda n: "text\tx\n" + "a" + " " * 10 * n + "b\t" + " " * 10 * n + "c",
        "a long time": lambda n: "text\tstart\na\t" + "1" * 4 * n + "x",
        "a long date": lambda n: "text\tdate\na\t" + "1" * 4 * n + " x" * n,
        "a long heading": lambda n: "text\t" + "s" * 10 * n + "x\na",
        "blank lines": lambda n: "\n" * n + "text\n" + "\n" * n + "a",
    }),
    *_of("table", "story.tsv", 30, {
        "rows, imported": lambda n: _HEAD + each("story.wav\t{a}\t{b}\twa {n}\n", n),
    }, imported=True),
    *_of("table", "story.tsv", 30, {
        "rows that all overlap, imported": lambda n: _HEAD + each("story.wav\t{a}\t10\twa {n}\n", n),
    }, imported=True, pairwise=True),
    *_of("TextGrid", "story.TextGrid", 1000, {
        "intervals": lambda n: textgrid(f'"IntervalTier" "tx" 0 10 {n}\n' + each('{a} {b} "wa"\n', n)),
        "10^9 intervals declared": lambda n: textgrid(
            f'"IntervalTier" "tx" 0 10 {BILLION}\n' + '0 1 "a"' * n),
        "10^9 tiers declared": lambda n: textgrid('"IntervalTier" "tx" 0 10 0\n' * n, BILLION),
        "one long text": lambda n: textgrid('"IntervalTier" "tx" 0 10 1 0 1 "' + 'wa "" ' * 10 * n + '"'),
        "open brackets": lambda n: textgrid("[" * n + "<" * n + "<a" * n + "[ " * n),
        "carriage returns": lambda n: textgrid("\r" * 10 * n),
    }),
    *_of("TextGrid", "story.TextGrid", 30, {
        "intervals, imported": lambda n: textgrid(
            f'"IntervalTier" "tx" 0 10 {n}\n' + each('{a} {b} "wa"\n', n)),
    }, imported=True),
    *_of("TextGrid", "story.TextGrid", 30, {
        "speakers, imported": lambda n: textgrid(each('"IntervalTier" "tx@{n}" 0 10 1 {a} {b} "wa"\n', n), n),
        "tiers of one name, imported": lambda n: textgrid(
            each('"IntervalTier" "a" 0 10 1 {a} {b} "wa"\n', n), n),
    }, imported=True, pairwise=True),
    *_of("EAF", "story.eaf", 500, {
        "annotations": lambda n: eaf(n, tier("tx", each(aligned("a{n}", "t{n}", "t{m}"), n))),
        "a chain of words": lambda n: eaf(1, _TOP + tier("w", each(referring("w{m}", "a0", "w{n}"), n), "0")),
        "tiers": lambda n: eaf(1, each(tier("{n}", ""), n)),
        "unaligned slots": lambda n: eaf(n, tier("tx", each(aligned("a{n}", "t{n}", "t{m}"), n))).replace(
            ' TIME_VALUE="', ' X="', n),
        "deep nesting": lambda n: eaf(1, "<a>" * n + "</a>" * n),
        "a long link": lambda n: eaf(1, "").replace(
            "<HEADER/>", f'<HEADER><MEDIA_DESCRIPTOR MEDIA_URL="{"/" * 10 * n}"/></HEADER>'),
    }),
    *_of("EAF", "story.eaf", 30, {
        "annotations, imported": lambda n: eaf(n, tier("tx", each(aligned("a{n}", "t{n}", "t{m}"), n))),
        "a chain of tiers, imported": lambda n: eaf(
            1, _TOP + each(tier("{m}", referring("a{m}", "a{n}"), "{n}"), n)),
    }, imported=True),
    *_of("subtitles", "story.vtt", 1000, {
        "cues": lambda n: each("{n}\n" + _CUE + "wa\n\n", n),
        "open tags": lambda n: _CUE + "<v " * n + "<rt " * n + "<c." * n + "&" * n,
        "one long tag": lambda n: _CUE + "<v" + " a" * 5 * n + "\n<v." + "a" * 5 * n,
        "nearly times": lambda n: _CUE + "1:" * 2 * n + "\n0:00:00," + "1" * 2 * n + "x",
        "carriage returns": lambda n: _CUE + "a" + "\r" * 4 * n + "b",
        "blank lines": lambda n: _CUE + "a" + "\n" * 10 * n + "b",
    }),
    *_of("subtitles", "story.srt", 1000, {
        "open braces": lambda n: _CUE + "{\\" * 5 * n + "<i " * n + "</a" * n,
    }),
    *_of("ARPA", "story.arpa", 2000, {
        "words": lambda n: arpa(f"ngram 1={n}", "\\1-grams:\n" + each("-1 w{n} -1\n", n)),
        "10^9 declared": lambda n: arpa(f"ngram 1={BILLION}", "\\1-grams:\n" + each("-1 w{n}\n", n)),
        "one long word": lambda n: arpa("ngram 1=1", "\\1-grams:\n-1 " + "<U+" * 10 * n + "\n"),
    }),
    *_of("ARPA", "story.arpa", 6, {
        "orders": lambda n: arpa(
            each("ngram {m}=1\n", n), "".join(f"\\{m}-grams:\n-1{' a' * m}\n" for m in range(1, n + 1))),
    }),
    *_of("SLF", "story.slf", 500, {
        "one long path": lambda n: each("I={n} t={a}\n", n + 1) + each("J={n} S={n} E={m} W=w{n}\n", n),
        "parallel arcs": lambda n: "I=0 t=0\nI=1 t=1\n" + each("J={n} S=0 E=1 W=w{n}\n", n),
        "arcs from the start to every node": lambda n: each("I={n} t={a}\n", n + 1)
            + each("J=0 S={n} E={m} W=a a=9\nJ=0 S=0 E={m} W=b\n", n),
        "10^9 declared": lambda n: f"N={BILLION} L={BILLION}\n" + each("I={n}\n", n),
        "open quotes": lambda n: "I=0 " + "a=' " * n + 'a="x ' * n,
        "backslashes": lambda n: "I=0 W=" + "\\" * 20 * n + " a='" + "\\a " * n,
        "lattices": lambda n: "N=2 L=1\nI=0\nI=1\nJ=0 S=0 E=1 W=a\n" * (n // 10),
    }),
    *_of("Kaldi text", "lat.txt", 1000, {
        "one long path": lambda n: "u\n" + each("{n} {m} 1 1,1,7\n", n) + f"{n}\n",
        "frames without words": lambda n: "u\n0 1 1 1 1,1\n" + each("{m} {m}0 1 0 1,1\n", n) + "1\n",
        "lattices": lambda n: each("u{n}\n0 1 1 1,1,7\n1\n\n", n // 10),
        "empty lattices": lambda n: each("u{n} \n\n", n // 10) + "u\n0 1 1 1,1,7\n1\n",
        "one long weight": lambda n: "u\n0 1 1 1,1," + "7_" * 50 * n + "7\n1\n",
        "state 10^9": lambda n: "u\n" + f"0 {BILLION} 1 1,1,7\n" * n + f"{BILLION}\n",
    }, **_WORDS),
    *_of("Kaldi text", "notes.txt", 120, {
        "nearly numbers": lambda n: "u " + "1" * n + " x\n",
        "nearly lattices": lambda n: "a \n\n" * n,
        "spaces": lambda n: " \n" * n + "a",
    }),
    *_of("Kaldi binary", "lat.1", 1000, {
        "one long path": lambda n: kaldi_binary(b"compactlattice44", [(at, at + 1, 1) for at in range(n)]),
        "frames without words": lambda n: kaldi_binary(b"lattice4", [(at, at + 1, 0) for at in range(n)]),
        "10^8 states declared": lambda n: kaldi_binary(b"lattice4").replace(
            struct.pack("<qq", 4, 0), struct.pack("<qq", 10**8, 0)) * n,
    }, **_WORDS),
    *_of("Kaldi folder", "wav.scp", 1000, {
        "utterances": lambda n: each("u{n} sox u{n}.wav -t wav - |\n", n),
        "one long command": lambda n: "u " + "sph2pipe " * n + "a.wav |\n",
        "one long word": lambda n: "u " + "a." * 20 * n + " |\n",
    }),
    Shape("words.txt", "words", 2000, lambda n: {
        "lat.txt": "u\n0 1 1 1,1,7\n1\n", "words.txt": "<eps> 0\n" + each("w{n} {m}\n", n)}),
    Shape("words.txt", "a high number", BILLION // 1000, lambda n: {
        "lat.txt": "u\n0 1 1 1,1,7\n1\n", "words.txt": f"{SYMBOLS}z {n}\n"}),
    *_of("CTM", "story.ctm", 500, {
        "words": lambda n: each("u 1 {n} 1 wa 0.9\n", n),
        "doubtful words": lambda n: each("u 1 {n} 1 wa 0\n", n),
        "words at one moment": lambda n: "u 1 1 0 wa 0.9\n" * n,
        "alternatives": lambda n: "u 1 * * <ALT_BEGIN>\n" + each("u 1 1 1 w{n}\nu 1 * * <ALT>\n", n),
        "one long word": lambda n: "u 1 1 1 " + "+" * 20 * n + "a\n",
    }),
    *_of("CTM", "x.ctm", 30, {"recordings, imported": lambda n: each("u{n} 1 1 1 wa\n", n)}, imported=True),
    *_of("mesh", "story.mesh", 500, {
        "slots": lambda n: f"numaligns {n}\n" + each("align {n} wa 0.6 ka 0.4\n", n),
        "one wide slot": lambda n: "numaligns 1\nalign 0" + each(" w{n} 0.1", n),
        "slots at one moment": lambda n: f"numaligns {n}\n"
            + each("align {n} a 0.6 b 0.4\ninfo {n} a 1 1\n", n),
        "10^9 declared": lambda n: f"numaligns {BILLION}\n" + each("align {n} wa 1\n", n),
    }),
    *_of("gzip", "story.slf.gz", 1, {
        "blank lines": lambda n: gzip.compress(b"\n" * 10**6) * n,
        "past the ratio": lambda n: gzip.compress(b"a" * 10**7) * 10 * n,
    }),
    *_of("gzip", "lat.1.gz", 1, {
        "past the ratio, as Kaldi": lambda n: gzip.compress(b" " * 10**7) * 10 * n,
    }),
    *_of("packed lattice", "blob", 1000, {
        "deep nesting": lambda n: zlib.compress(b"[" * 10 * n),
        "10^9 arcs declared": lambda n: zlib.compress(b'["",[],1,0,0,1000000000,[""]]\n' + bytes(n)),
    }),
    *_of("audio", "a.wav", 1000, {
        "samples": lambda n: wav(b"", 100 * n) + bytes(100 * n),
        "10^9 bytes declared": lambda n: wav(b"", BILLION) + bytes(100 * n),
        "chunks": lambda n: wav(b"JUNK\2\0\0\0ab" * n, 100) + bytes(100),
    }),
    *_of("speech model", "a.earmark", 1000, {"deep nesting": lambda n: model("[" * 10 * n)}),
    *_of("label model", "a.earmark", 1000, {"deep nesting": lambda n: model("[" * 10 * n)}),
    *_of("sound pattern", "pattern", 200, {
        "sounds": lambda n: "a V " * n,
        "open brackets": lambda n: "[" * n + "{a" * n + "“" * n,
        "a run of spaces": lambda n: "[nasal" + " " * 5 * n + "]",
    }),
    *_of("IPA", "value", 200, {
        "sounds": lambda n: "ta" * n,
        "one tied sound": lambda n: "k\u0361" * n,
        "marks": lambda n: "a" + "\u0303\u0324" * n,
    }),
]
# fmt: on
