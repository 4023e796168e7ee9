"""One small input for each kind of fault that fuzzing has shown."""

import gzip
import json
import struct
import zipfile
import zlib

import numpy as np
import pytest
import safetensors.numpy

from earmark.corpus.project import Project
from earmark.errors import EarmarkError
from earmark.formats.annotations import Document, Tier
from earmark.formats.kaldi_data import Source, read_sources
from earmark.formats.packed_lattice import pack, unpack
from earmark.formats.subtitles import read_subtitles
from earmark.recognizer.model_file import read_model
from tests.factories import bring, noise_file
from tests.fuzzing import seeds, shapes
from tests.fuzzing.harness import inspected, labelled

ARC = "I=0 t=0\nI=1 t=1\nJ=0 S=0 E=1 W=wa a=-1\n"
CUE = "00:00:01,000 --> 00:00:02,000\n"

# The longest of these would outlast the suite if their parser's time were not linear.
REFUSED = {
    "a.ctm": ("u 1 4 99999999999999 wa", "line 1: the duration is 99999999999999, which is past the limit"),
    "a.mesh": ("numaligns 1\nalign 0 wa 1\ninfo 0 wa 1 -2", "line 3: the duration is negative"),
    "a.slf": (f"tscale=1e9\n{ARC}", "a time past the limit of 1,000,000 s"),
    "b.slf": (f"lmscale=1e-320\n{ARC}", "line 1: lmscale=.* cannot scale scores"),
    "c.slf": (ARC.replace("-1", "-1e299"), "line 3: a= is -1e299, which is too large"),
    "d.slf.gz": (gzip.compress(ARC.replace("wa", "w\0a").encode()), "is not text"),
    "lat.1": ("u\n0 1 1 -1e308,0,\n1 2 1 -1e308,0,\n2\n", "a score that is not a finite number"),
    "a.tsv": ("text\tstart\na\t" + "1" * 200_000 + "x", "line 2: .* is not a time"),
    "b.tsv": ("text" + "\tc" * 3000 + "\n" + "a\n" * 3000, "line 1: the header has 3,001 columns"),
    "a.TextGrid": (shapes.textgrid('"TextTier" "a" 0 1 0\n' * 1001, 1001), "1,001 tiers; the limit is 1,000"),
    "a.wav": (shapes.wav(b"", 4).replace(struct.pack("<I", 8000), b"\1\0\0\0") + bytes(4), "rate as 1 Hz"),
    "a.earmark": (shapes.model(" " * 21_000_000), "unpacks to over 200 times its size"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_the_message_names_the_cause(name, tmp_path):
    content, message = REFUSED[name]
    (tmp_path / name).write_bytes(seeds.as_bytes(content))
    with pytest.raises(EarmarkError, match=message):
        inspected(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("frame_shift", "9" * 400, "frames of 0.0001 to 1 s"),
        ("words.txt", "<eps> 0\nwa 1000000000", "the limit"),
    ],
    ids=["frame shift", "word"],
)
def test_a_vast_number_beside_an_archive_is_named(name, content, message, tmp_path):
    (tmp_path / "lat.1").write_text("u\n0 1 1 1,1,7\n1\n")
    (tmp_path / name).write_text(content)
    with pytest.raises(EarmarkError, match=f"{name}, line .*{message}"):
        inspected(tmp_path / "lat.1")


def test_long_lines_that_nearly_match_are_read(tmp_path):
    nearly = "0:00:00," + "1" * 20_000 + "x"
    (tmp_path / "a.srt").write_bytes((CUE + nearly + "\r" * 20_000 + "wa").encode())
    assert read_subtitles(tmp_path / "a.srt").tiers[0].annotations[0].text == f"{nearly} wa"
    (tmp_path / "wav.scp").write_text("u " + "sph2pipe " * 100_000 + "a.wav |")
    assert read_sources(tmp_path / "wav.scp") == {"u": Source("")}


def test_tiers_of_one_name_are_numbered_around_those_that_have_a_number():
    tiers = [Tier(name, []) for name in ("a", "a #3", "a", "a", "a #3", "b")]
    assert list(Document("textgrid", tiers).named) == ["a", "a #3", "a #2", "a #4", "a #5", "b"]


def test_utterances_with_no_audio_may_be_of_any_length(tmp_path):
    (tmp_path / "text").write_text(shapes.each("u{n} wa\n", 200))
    (tmp_path / "segments").write_text(shapes.each("u{n} r{n} 0 1000000\n", 200))
    assert bring(tmp_path / "project", tmp_path / "text").utterances == 200
    with Project(tmp_path / "project") as project:
        assert {item.seconds for item, _ in project.items.ever()} == {1e6}


@pytest.mark.parametrize(("at", "value"), [(0, "\ud800"), (1, [None, 1, 0]), (5, 0.5), (6, []), (6, [""])])
def test_a_damaged_stored_lattice_is_a_value_error(at, value):
    header, _, body = zlib.decompress(pack(seeds.DECODING)).partition(b"\n")
    fields = json.loads(header)
    fields[at] = value
    with pytest.raises(ValueError, match=r"surrogate|Expected|empty word|word list"):
        unpack(zlib.compress(json.dumps(fields).encode() + b"\n" + body))


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    files = [seed["a.earmark"] for seed in seeds.speech_models(folder) + seeds.label_models(folder)]
    return dict(zip(("speech", "linear", "tree", "sounds"), files, strict=True))


@pytest.mark.parametrize(
    ("kind", "part", "key", "change"),
    [
        ("speech", "model.json", "units", lambda units: [*units[:-1], 7]),
        ("speech", "model.json", "taught", lambda _: ["\ud800"]),
        ("speech", "model.json", "decoder", lambda settings: settings | {"units_per_frame": 10**9}),
        ("speech", "model.json", "facts", lambda _: {"transcribed minutes": np.nan}),
        ("speech", "words.json", "recent", lambda _: {"unheard of": 1}),
        ("speech", "words.json", "recent_weight", lambda _: 2),
        ("speech", "head-0.safetensors", "deviation", lambda array: array * np.float32(1e-40)),
        ("speech", "head-0.safetensors", "output", lambda array: array.astype(np.int64) * 10**9),
        ("linear", "model.json", "labels", lambda _: np.inf),
        ("linear", "weights.safetensors", "vocabulary.rarity", lambda array: array[1:]),
        ("linear", "weights.safetensors", "voters.0.step", lambda _: np.array(3e38, np.float32)),
        ("tree", "weights.safetensors", "voters.0.children", lambda array: array + 7 * (array > 0)),
        ("sounds", "weights.safetensors", "mixtures.owners", lambda array: array * 10**12),
        ("sounds", "weights.safetensors", "counts", lambda array: array * 0),
    ],
)
def test_a_model_that_could_not_run_is_refused(kind, part, key, change, models, tmp_path):
    (path := tmp_path / "a.earmark").write_bytes(models[kind])
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    load, save = (
        (json.loads, json.dumps) if "json" in part else (safetensors.numpy.load, safetensors.numpy.save)
    )
    content = load(parts[part])
    parts[part] = save(content | {key: change(content[key])})
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    noise_file(tmp_path / "short.wav")
    with pytest.raises(EarmarkError, match=r"a\.earmark is not .*, or is damaged"):
        (read_model if kind == "speech" else labelled)(path)
