import json
from dataclasses import replace

import numpy as np
import pytest
from lxml import etree

from earmark.cli.main import main
from earmark.corpus.records import TRANSCRIPT, Kind
from earmark.errors import EarmarkError
from earmark.formats.annotation_files import read_document
from earmark.loop.labels.segments import segments_from_alignment
from earmark.progress import finish
from earmark.recognizer.encoder_catalog import encoder_spec
from earmark.recognizer.head import weight_shapes
from earmark.recognizer.model_file import write_model
from tests.annotation_files import edit, give, grid, item_at, take, tier
from tests.factories import answer, noise_file
from tests.toy_drafts import ALPHABET, MODEL

ROWS = [
    (0.5, 2, "wa ama, [laughs] ama"),
    (2.5, 4, "[unclear] ʘána"),
    (4.5, 4.55, "far too long"),
    (5, 6, "[?]"),
]
WORDS, LETTERS = (f"Earmark machine-aligned {part} (tx)" for part in ("words", "letters"))


def start_from(project, seed):
    """A model that has learned nothing, so that each one puts the letters somewhere else."""
    random = np.random.default_rng(seed)
    shapes = weight_shapes(encoder_spec(MODEL.encoder).width, len(ALPHABET.units), 1, 8, 8, 3)
    head = {name: random.uniform(-1, 1, shape).astype(np.float32) for name, shape in shapes.items()}
    head["deviation"][:] = 1
    write_model(replace(MODEL, heads=(head, head)), path := project.folder.parent / "seed.earmark")
    project.originals.keep(path, path.read_bytes(), "earmark", None, {})


@pytest.fixture
def story(project, tmp_path):
    noise_file(tmp_path / "story.wav", 6)
    take(project, grid(tmp_path / "story.TextGrid", {"tx": ROWS}, 6))
    return project


def test_segments_are_found_once_whatever_the_model(story):
    task = story.label_sets.add("Nasality", True).task
    with pytest.raises(EarmarkError, match="no model to align with"):
        finish(segments_from_alignment(story.folder, task, "a / _ N"))
    for seed, added in enumerate((3, 0, 0)):
        start_from(story, seed)
        report = finish(segments_from_alignment(story.folder, task, "a / _ N"))
        assert (report.found, report.added, report.problems) == (3, added, [])
    assert [tuple(item.extra.values()) for item in story.items.asked(task)] == [("ama", "a")] * 2 + [
        ("ʘána", "á")
    ]
    answer(story, item_at(story, 0.5).id, "tan wa ama ama")
    assert finish(segments_from_alignment(story.folder, task, "a / _ N")).added == 1


@pytest.mark.parametrize("kind", ["eaf", "textgrid"])
def test_aligned_tiers_are_never_transcripts_and_only_corrected_ones_are_kept(story, tmp_path, kind):
    words, letters = (
        name.replace("tx", "transcript") if kind == "eaf" else name for name in (WORDS, LETTERS)
    )
    start_from(story, 0)
    path = tmp_path / f"out.{kind}"
    assert "too short" in give(story, path, kind, aligned=True).summary()
    assert [text for *_, text in tier(path, words)] == ["wa", "ama", "ama", "ʘána"]
    assert "".join(text for *_, text in tier(path, letters)) == "waamaamaʘána"
    assert 2.5 <= tier(path, words)[-1][0] < tier(path, words)[-1][1] <= 4
    edit(path, *((">w<", ">v<") if kind == "eaf" else ('"w"', '"v"')))
    assert take(story, path).summary() == "Nothing new was added."
    assert len(story.items.all(*Kind)) == len(story.answers.current(TRANSCRIPT)) == 4
    give(story, path, kind)
    assert [name for name in read_document(path).named if "aligned" in name] == [letters]
    assert tier(path, letters)[0][2] == "v"


def test_aligned_eaf_is_valid(story, tmp_path, shared):
    start_from(story, 0)
    path = tmp_path / "a.eaf"
    assert main(["export", str(story.folder), str(path), "--format=eaf", "--aligned"]) == 0
    assert len(read_document(path).tiers) == 3
    etree.XMLSchema(file=str(shared / "formats" / "EAFv3.0.xsd")).assertValid(etree.parse(path))


def test_the_segments_command(story, tmp_path, capsys):
    command = ["segments", str(story.folder), "--label-set", "Nasality", "--json"]
    assert main([*command, "--align", "--pattern", "a _ N"]) == 1
    assert main([*command, "--align", "--as-labels"]) == 1
    assert "--as-labels does not go with --align." in capsys.readouterr().err
    assert not story.label_sets.all()
    phones = grid(tmp_path / "phones.TextGrid", {"ph": [(1, 1.1, "a"), (1.1, 1.2, "m")]}, 6)
    assert main([*command, str(phones), "--media", str(tmp_path / "story.wav"), "--as-labels"]) == 0
    assert json.loads(capsys.readouterr().out)["labels"] == 2
