"""Small valid files to damage, from Earmark's own writers where it has one. All are about story.wav."""

import gzip
import io
import re
import struct
from dataclasses import asdict

import av
import numpy as np
import soundfile

from earmark.classifiers import recipe as utterance_recipe
from earmark.classifiers import training
from earmark.classifiers.model import packed
from earmark.classifiers.terms import Utterance
from earmark.corpus.orthography import Orthography
from earmark.formats import kaldi_data
from earmark.formats.annotation_files import read_document
from earmark.formats.arpa import write_arpa
from earmark.formats.ctm import ctm_line
from earmark.formats.decoding import Decoding
from earmark.formats.mesh import write_mesh
from earmark.formats.packed_lattice import pack
from earmark.formats.slf import write_slf
from earmark.formats.subtitles import Cue, srt_text, vtt_text
from earmark.formats.table_cells import join_cells
from earmark.formats.textgrid import textgrid_text
from earmark.language.lexicon import Lexicon
from earmark.language.training import train_ngram
from earmark.lattice.graph import Lattice, Scales
from earmark.loop.labels.model_file import OF_SOUNDS, OF_UTTERANCES, StoredLabels, write_label_model
from earmark.phonetics import recipe as sound_recipe
from earmark.phonetics import sound_model
from earmark.phonetics.segment_vectors import PLP_WIDTH
from earmark.progress import finish
from earmark.recognizer.alphabet import Alphabet
from earmark.recognizer.encoder_catalog import encoder_spec
from earmark.recognizer.model import MINUTES, Model, Wording
from earmark.recognizer.model_file import write_model
from tests.annotation_files import STORY, grid, interlinear

SAID = [(1.0, 3.0, "wa ámi"), (4.0, 6.0, "obia itso"), (6.5, 8.0, "wa obia")]
WORDS = ("", "wa", "ka", "ámi", "obia")
SYMBOLS = "".join(f"{word or '<eps>'} {number}\n" for number, word in enumerate(WORDS))
ARCS = [(0, 1, 1), (0, 1, 2), (0, 2, 4), (1, 2, 0), (1, 3, 3), (2, 3, 4), (2, 3, 1)]  # source, target, word
DECODING = Decoding(
    "story",
    Lattice.from_arcs(
        *(WORDS, *zip(*ARCS, strict=True), -np.arange(7.0), -np.ones(7)), start=0, final=3, times=range(4)
    ),
    Scales(0.1),
    len(ARCS),
)


def tables():
    header = ["audio", "start", "end", "speaker", "recorded", "text", "label", "audio_channel"]
    dates = ("2016-02-18T10:30:00", "18 Feb 2016 10:30 pm", "42418.5")
    rows = [
        ("story.wav", a, b, "A", day, text, text[0], 1) for (a, b, text), day in zip(SAID, dates, strict=True)
    ]
    typed = 'Trip\n\nfile;begin (ms);duration;text;date\nstory.wav;1000;0:01,5;"wa; ""ámi""";18.2.16\n'
    texts = join_cells(["text", "text_origin"], [("=wa", ""), ("ámi\nobia", "typed")], ",")
    sounds = join_cells(
        ["audio", "start", "end", "sound_set", "label"], [("story.wav", 1, 1.1, "V", "a")], ","
    )
    return [
        {"story.tsv": join_cells(header, rows, "\t")},
        *({"story.csv": t} for t in (typed, texts, sounds)),
    ]


def textgrids(folder):
    short = grid(folder / "short.TextGrid", {"tx@A": SAID, "ft@A": SAID[:1]}, 10)
    entries = "".join(f'1 {start} {end} "{text}"\n' for start, end, text in SAID)
    in_time = (
        '"Praat chronological TextGrid text file"\n0 10\n2\n"IntervalTier" "tx" 0 10\n"TextTier" "p" 0 10\n'
    )
    binary = b"ooBinaryFile\x08TextGrid" + struct.pack(">dd?i", 0, 10, True, 1) + b"\x0cIntervalTier\0\x02tx"
    binary += struct.pack(">ddi", 0, 10, len(SAID))
    for start, end, text in SAID:
        binary += struct.pack(">ddhH", start, end, -1, len(text)) + text.encode("utf-16-be")
    forms = short.read_bytes(), textgrid_text(read_document(short)), f'{in_time}{entries}2 9 "H"\n', binary
    return [{"story.TextGrid": form} for form in (*forms, short.read_text("utf-8").encode("utf-16"))]


def eafs(folder):
    files = (
        interlinear(folder / "a.eaf"),
        interlinear(folder / "b.eaf", STORY | {"B": STORY["A"][:1]}, origin=5),
    )
    return [{"story.eaf": re.sub(rb'DATE="[^"]*"', b'DATE=""', file.read_bytes())} for file in files]


def subtitles():
    cues = [Cue(f"<i>{text}</i>", start, end, text[0]) for start, end, text in SAID]
    return [{"story.srt": srt_text(cues)}, {"story.vtt": vtt_text(cues)}]


def arpas():
    return [{"story.arpa": write_arpa(train_ngram([text.split() for *_, text in SAID], 3))}]


def slfs():
    text = write_slf("story", DECODING.lattice, DECODING.scales)
    nodes = "".join(f"I={n} t={n}.5 W={word or '!NULL'}\n" for n, word in enumerate(WORDS[:4]))
    links = "".join(f"J={n} S={a} E={b} a=-{n}.5 r=-1 p=0.5\n" for n, (a, b, _) in enumerate(ARCS))
    header = "base=10 lmscale=9 acscale=1 prscale=1 wdpenalty=-1 tscale=1\nstart=0 end=3\nN=4 L=7\n"
    return [{"story.slf": text}, {"story.slf": text * 2}, {"story.slf": header + nodes + links}]


def kaldi_texts():
    compact = "".join(f"{a} {b} {word} 1.5,{a}.25,{'_'.join('7' * (b - a))}\n" for a, b, word in ARCS)
    spelled = "".join(f"{a} {b} {WORDS[word] or '<eps>'} 1.5,2e1,\n" for a, b, word in ARCS)
    plain = "".join(f"{a} {b} {b} {word} 1.5,{a}.25\n" for a, b, word in ARCS)
    more = {"words.txt": SYMBOLS, "frame_shift": "0.03\n", "segments": "u story 1 3\n"}
    return [{"lat.txt": f"u\n{arcs}3\n\nv\n{arcs}3 0,0,\n\n", **more} for arcs in (compact, spelled, plain)]


def kaldi_binary(kind, arcs=ARCS):
    """`kind` is OpenFst's name for the arcs."""
    compact, states = kind.startswith(b"compact"), 1 + max(target for _, target, _ in arcs)
    leaving = [[] for _ in range(states)]
    for source, target, word in arcs:
        leaving[source].append((target, word))

    def weight(cost, frames):
        costs = struct.pack("<dd" if b"8" in kind else "<ff", cost, cost)
        return costs + struct.pack(f"<{frames + 1}i", frames, *[7] * frames) * compact

    parts = [b"story \xd6\xfd\xb2\x7e\x06\0\0\0vector", struct.pack("<i", len(kind)), kind]
    parts.append(struct.pack("<iiQqqq", 2, 0, 0, 0, states, 0))
    for state, own in enumerate(leaving):
        parts += weight(np.inf if own else 0, 0), struct.pack("<q", len(own))
        for target, word in own:
            parts += struct.pack("<ii", word, word), weight(1.5, target - state), struct.pack("<i", target)
    return b"".join(parts)


def kaldi_binaries():
    kinds = b"compactlattice44", b"compactlattice84", b"lattice4"
    return [{"lat.1": kaldi_binary(kind) * 2, "words.txt": SYMBOLS} for kind in kinds]


def kaldi_folders():
    said = [kaldi_data.Utterance(f"A-{a}", "A", text, "story", (a, b)) for a, b, text in SAID]
    cut = dict(kaldi_data.data_folder_files(said, {"story": "sph2pipe -c 1 'story.wav' |"}))
    whole = {"text": "story wa\nlost obia\n", "wav.scp": "story story.wav\nlost x/lost.wav\n"}
    return [cut, whole | {"spk2utt": "A story lost\n", "utt2dur": "story 10\nlost 2.5\n"}]


def ctms():
    text = "".join(ctm_line("story", "1", word) for word in DECODING.network().words())
    marks = ("* * <ALT_BEGIN>", "4 1 1 0.5", "* * <ALT>", "4 1 @", "* * <ALT_END>", "70 1 2")
    return [{"story.ctm": text}, {"x.ctm": "".join(f"x A {m}\n" for m in marks), "words.txt": SYMBOLS}]


def meshes():
    return [{"story.mesh": write_mesh("story", DECODING.network())}]


def compressed():
    firsts = [next(iter(kind()[0].items())) for kind in (slfs, kaldi_texts, kaldi_binaries, ctms, meshes)]
    return [
        {f"{name}.gz": gzip.compress(as_bytes(data), mtime=0), "words.txt": SYMBOLS} for name, data in firsts
    ]


def packed_lattices():
    return [{"blob": pack(DECODING)}]


def recordings():
    wave, found = np.random.default_rng(0).uniform(-0.3, 0.3, (2000, 2)).astype(np.float32), []
    kinds = "wav:PCM_16 wav:PCM_24 wav:FLOAT wav:IMA_ADPCM rf64:PCM_16 aiff:PCM_16 au:ULAW flac:PCM_16"
    for suffix, subtype in (kind.split(":") for kind in kinds.split()):
        soundfile.write(file := io.BytesIO(), wave, 8000, subtype, format=suffix)
        found.append({f"a.{suffix}": file.getvalue()})
    for suffix, container, codec in [
        *(("mp3", "mp3", "mp3"), ("m4a", "mp4", "aac"), ("mka", "matroska", "flac")),
        *(("mts", "mpegts", "aac"), ("opus", "ogg", "libopus")),
    ]:
        with av.open(
            file := io.BytesIO(), "w", container, container_options={"fflags": "bitexact"}
        ) as output:
            track = output.add_stream(codec, 8000, layout="stereo")
            frame = av.AudioFrame.from_ndarray(np.tile(wave.T, 3).copy(), "fltp", "stereo")
            frame.rate, frame.pts = 8000, 0
            output.mux([*track.encode(frame), *track.encode()])
        found.append({f"a.{suffix}": file.getvalue()})
    return found


def speech_models(folder):
    from earmark.recognizer.head import weight_shapes  # imports torch

    texts, random = [text for *_, text in SAID], np.random.default_rng(0)
    alphabet = Alphabet.of(texts)
    shapes = weight_shapes(encoder_spec("log-mel").width, len(alphabet.units), 1, 4, 4, 3)
    head = {name: random.uniform(0.5, 1, shape).astype(np.float32) for name, shape in shapes.items()}
    head["output"] = random.normal(0, 3, shapes["output"]).astype(np.float32)
    counts = dict.fromkeys([*" ".join(texts).split(), *alphabet.units[2:]], 2)
    wording = Wording(train_ngram(texts, 3), Lexicon(counts, counts, {"": counts}, 0.1, 0.1))
    orthography = Orthography(("ts",), merged=(("ε", "ɛ"),), ipa=(("w", "w"),))
    model = Model("log-mel", orthography, alphabet, (head, head), wording, facts={MINUTES: 1.0})
    write_model(model, folder / "a.earmark")
    return [{"a.earmark": (folder / "a.earmark").read_bytes()}]


def label_models(folder):
    labels, orthography, stored = np.arange(12) % 2, Orthography(), []
    utterances = [Utterance(SAID[label][2]) for label in labels]
    for learner in ("bayes", "tree"):
        recipe = utterance_recipe.Recipe(learner, "none")
        job = training.train_classifier(utterances, labels, 2, orthography.units, recipe, 0)
        description, arrays = packed(finish(job))
        description |= {"orthography": asdict(orthography), "encoder": ""}
        description["committee"] = description["voters"] * 2
        voter = {name: array for name, array in arrays.items() if name.startswith("voters.0")}
        arrays |= {f"committee.{n}{name[8:]}": array for n in (0, 1) for name, array in voter.items()}
        arrays["familiar"] = np.arange(3, dtype=np.uint32)
        stored.append(StoredLabels(OF_UTTERANCES, "Act", ("a", "b"), 12, description, arrays))
    vectors = np.random.default_rng(0).normal(size=(12, PLP_WIDTH)).astype(np.float32)
    job = sound_model.train_classifier(
        sound_model.Segments(vectors, labels, labels + 1), sound_recipe.Recipe(adaptation="map")
    )
    stored.append(StoredLabels(OF_SOUNDS, "Vowel", ("a", "b"), 12, {}, finish(job).arrays()))
    found = []
    for one in stored:
        write_label_model(one, folder / "a.earmark")
        found.append({"a.earmark": (folder / "a.earmark").read_bytes()})
    return found


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content
