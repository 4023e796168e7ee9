"""Decoding to lattices beside flashlight-text and pyctcdecode, which give only the best texts.

    python -m tests.benchmarks.decoding WORK_FOLDER

All get the same posteriors of Mboshi dev and the same letter 6-gram, the longest that KenLM is built for.
Times are processor time on one core. Each peer's setting is compared with Earmark's quickest that is no less
accurate.
"""

import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from earmark.audio.reading import Clip, probe, read
from earmark.corpus.scoring import error_rates
from earmark.formats.arpa import write_arpa
from earmark.formats.table import read_table
from earmark.language.training import train_ngram
from earmark.lattice.posteriors import best_path
from earmark.recognizer.decoder import Decoder, DecoderSettings
from earmark.recognizer.encoder_catalog import encoder_spec
from earmark.recognizer.encoders import load_encoder
from earmark.recognizer.feature_cache import Features
from earmark.recognizer.model_file import read_model
from earmark.recognizer.recognition import Recognizer
from tests.benchmarks.environments import environment, run_peer
from tests.benchmarks.speech_projects import ROWS, mboshi, trained_project

SETTINGS = {
    "Earmark, beam 2": DecoderSettings(beam=2, beam_margin=4, units_per_frame=3, unit_margin=4),
    "Earmark, beam 4": DecoderSettings(beam=4, beam_margin=5, units_per_frame=4, unit_margin=4),
    "Earmark, beam 8": DecoderSettings(beam=8, beam_margin=6, units_per_frame=5, unit_margin=5),
    "Earmark, beam 32 (default)": DecoderSettings(),
}


def ours(decoder, posteriors):
    decoder.decode(posteriors[0], 0.02)  # loads the kernels
    began = time.process_time()
    lattices = [decoder.decode(frames, 0.02) for frames in posteriors]
    return time.process_time() - began, [one.text(best_path(one, decoder.scales)) for one in lattices]


def main():
    work = Path(sys.argv[1]).resolve()
    model, rows = read_model(trained_project(work, 20)[1]), read_table(mboshi("dev.tsv"))
    waves = [read(Clip(row.audio, 0, probe(row.audio).duration)) for row in rows]
    features = [Features.of(one) for one in load_encoder(encoder_spec(model.encoder)).encode(waves)]
    posteriors = [np.ascontiguousarray(one, np.float32) for one in Recognizer(model).log_probs(features)]
    texts = [model.orthography.clean(row.text) for row in read_table(mboshi("pool.tsv"))[: ROWS[20]]]
    letters = train_ngram([model.alphabet.spell(text) for text in texts], 6, model.alphabet.units[1:])
    programs = environment(work, "decoders", "flashlight-text==0.0.7", "pyctcdecode==0.5.0", "kenlm==0.3.0")
    with TemporaryDirectory() as scratch:
        usual = DecoderSettings()
        Path(scratch, "units.json").write_text(
            json.dumps([model.alphabet.units, usual.language_weight, usual.letter_bonus])
        )
        Path(scratch, "letters.arpa").write_text(write_arpa(letters), "utf-8")
        np.savez(Path(scratch, "posteriors.npz"), *posteriors)
        results = run_peer(programs, "ctc_decoders.py", scratch)
    results += [
        (name, *ours(Decoder(model.alphabet, letters, one), posteriors)) for name, one in SETTINGS.items()
    ]
    seconds, said = sum(map(len, waves)) / 16000, [row.text for row in rows]
    scored = {
        name: (error_rates(list(zip(said, drafts, strict=True)), model.orthography)[0], seconds / spent)
        for name, spent, drafts in results
    }
    print("| Decoder | CER | Times real time | Earmark's speed-up at that CER or better |\n|---|---|---|---|")
    for name, (cer, speed) in scored.items():
        quickest = max((scored[own][1] for own in SETTINGS if scored[own][0] <= cer), default=None)
        ratio = "" if name in SETTINGS else f"{quickest / speed:.1f}x" if quickest else "not as accurate"
        print(f"| {name} | {cer:.2f} | {speed:,.0f} | {ratio} |")


if __name__ == "__main__":
    main()
