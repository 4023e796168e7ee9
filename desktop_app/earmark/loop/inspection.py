"""What a file holds, with no project."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from earmark.audio.reading import AUDIO_SUFFIXES, probe
from earmark.errors import EarmarkError
from earmark.formats.annotation_files import read_document
from earmark.formats.kaldi_data import read_data_folder
from earmark.formats.prose import sentences_in
from earmark.formats.table import read_table
from earmark.formats.text_file import read_text
from earmark.loop.importing.lattices import inspect_lattices
from earmark.loop.importing.options import ImportOptions
from earmark.loop.importing.survey import ARPA_SUFFIXES, survey


def inspect(path: Path, options: ImportOptions, pivot: str, use_times: bool) -> dict[str, Any]:
    found = survey([path])
    if found.kaldi_folders and found.kaldi_folders[0] in (path.resolve(), path.resolve().parent):
        texts = (utterance.text for utterance in read_data_folder(found.kaldi_folders[0]))
        return _tiers([{"name": "text", "annotations": _filled(texts)}])
    if path.is_dir() or found.projects:
        raise EarmarkError(f"{path} is a folder or a project, and `inspect` takes one file.")
    if found.problems:
        raise EarmarkError(found.problems[0])
    if found.lattices:
        return {"lattices": inspect_lattices(path, options, pivot, use_times)}
    if found.annotations:
        tiers = read_document(path).tiers
        return _tiers({"name": t.name, "annotations": _filled(a.text for a in t.annotations)} for t in tiers)
    if found.tables:
        return _tiers([{"name": "text", "annotations": _filled(row.text or "" for row in read_table(path))}])
    if path.suffix.lower() in AUDIO_SUFFIXES:
        return {"audio": asdict(probe(path))}
    if found.models:
        from earmark.recognizer.model_file import read_model  # imports numba

        model = read_model(path)
        return {"model": {"encoder": model.encoder, "letters": model.alphabet.units[2:], **model.facts}}
    if path.suffix.lower() in ARPA_SUFFIXES:
        from earmark.formats.arpa import read_arpa  # imports numba

        return {"ngram": {"words": len(read_arpa(read_text(path), str(path)).vocabulary)}}
    return _tiers([{"name": "text", "annotations": len(sentences_in(read_text(path)))}])


def _tiers(tiers: Iterable[dict[str, Any]]) -> dict[str, Any]:
    return {"tiers": list(tiers)}


def _filled(texts: Iterable[str]) -> int:
    return sum(bool(text.strip()) for text in texts)
