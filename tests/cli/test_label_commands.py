import numpy as np
import pytest
import soundfile

from earmark.formats.table import write_table
from tests.factories import demo_rows


@pytest.fixture
def calls(tmp_path):
    rows = demo_rows()
    for name, part in [("pool", rows[:200]), ("test", rows[200:280])]:
        cells = [(row.text, row.extra["label"]) for row in part]
        write_table(tmp_path / f"{name}.csv", ["text", "Category"], cells)
    return tmp_path


@pytest.fixture
def tones(tmp_path):
    """Two pitches in noise, labelled by letters that differ only in case."""
    random, time = np.random.default_rng(0), np.arange(1600) / 16000
    for name in ("pool", "test"):
        high = random.random(40) < 0.5
        waves = [0.3 * np.sin(2 * np.pi * (1800 if one else 400) * time) for one in high]
        soundfile.write(
            tmp_path / f"{name}.wav", np.concatenate(waves) + random.normal(0, 0.02, 64000), 16000
        )
        cells = [(f"{name}.wav", at / 10, (at + 1) / 10, "aA"[int(one)]) for at, one in enumerate(high)]
        write_table(tmp_path / f"{name}.tsv", ["audio", "start", "end", "label"], cells)
    return tmp_path


def test_simulated_labels_keep_to_the_counts_and_improve(calls, run):
    tables = calls / "pool.csv", "--test", calls / "test.csv", "--label-column", "category"
    points = run("simulate", *tables, "--task", "labels", "--counts", "70,8,5000")["points"]
    assert [point["labels"] for point in points[:2]] == [8, 70]
    assert 150 < points[2]["labels"] <= 200
    assert points[0]["accuracy"] + 20 < points[2]["accuracy"] <= 100


@pytest.mark.parametrize("method", ["default", "ml", "mmi", "MMI+NCE"])
def test_simulated_sounds_are_told_apart(tones, run, method):
    tables = tones / "pool.tsv", "--test", tones / "test.tsv", "--encoder", "log-mel"
    (point,) = run("simulate", *tables, "--task", "sounds", "--counts", "20", "--method", method)["points"]
    assert point["labels"] == 20
    assert point["accuracy"] > 90


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--task", "labels", "--counts", "9"], "name one of its columns (Category) with --label-column"),
        (["--task", "labels", "--counts", "9", "--method", "magic"], "no method called magic"),
        (["--task", "labels", "--counts", "9", "--strategy", "gain"], "no strategy called gain"),
        (["--task", "labels", "--minutes", "9"], "take --counts"),
        (["--task", "sounds", "--counts", "9", "--method", "ml"], "no row with readable audio"),
    ],
)
def test_a_mistaken_simulation_is_explained(calls, refusal, words, cause):
    assert cause in refusal("simulate", calls / "pool.csv", "--test", calls / "test.csv", *words)


def test_a_label_model_is_trained_exported_and_used(calls, run, refusal):
    project, model = calls / "project", calls / "calls.earmark"
    run("import", project, calls / "pool.csv", "--label-column", "Category")
    assert run("train", project, "--label-set", "category")["accuracy"] > 50
    (status,) = run("status", project)["label_sets"]
    assert (len(status["classes"]), status["labelled"], status["models"]) == (8, 200, 1)
    run("export", project, model, "--format", "model", "--label-set", "Category")
    rows, truth = run("label", model, calls / "test.csv"), demo_rows()[200:280]
    assert [row["text"] for row in rows] == [row.text for row in truth]
    right = 100 * np.mean([row["label"] == one.extra["label"] for row, one in zip(rows, truth, strict=True)])
    assert right > 60
    assert run("evaluate", model, calls / "test.csv", "--label-column", "category") == {
        "accuracy": pytest.approx(right)
    }
    write_table(calls / "gap.csv", ["id", "text"], [(1, ""), (2, truth[0].text), (3, " ")])
    gaps = run("label", model, calls / "gap.csv")
    assert [(row["text"], row["label"]) for row in gaps] == [
        ("", ""),
        (truth[0].text, rows[0]["label"]),
        ("", ""),
    ]
    assert "gives labels, not one that transcribes" in refusal("transcribe", model, calls / "test.csv")
    assert "it has Category" in refusal("train", project, "--label-set", "Topic")


def test_a_sound_model_brings_its_own_encoder_choice(tones, run):
    project, model = tones / "project", tones / "tones.earmark"
    run("import", project, tones / "pool.tsv")
    run("train", project, "--label-set", "label", "--encoder", "log-mel")
    run("export", project, model, "--format", "model", "--label-set", "label")
    assert run("evaluate", model, tones / "test.tsv")["accuracy"] > 90


def test_an_exported_label_model_has_learned_nothing_restricted(tmp_path, run):
    rows = [row for row in demo_rows() if row.audio.name in ("calls01.ogg", "calls02.ogg")]
    secret = rows[0].audio
    said = [("zzqx", "rite") if row.audio == secret else (row.text, row.extra["label"]) for row in rows]
    cells = [(row.audio, row.start, row.end, *own) for row, own in zip(rows, said, strict=True)]
    write_table(tmp_path / "calls.tsv", ["audio", "start", "end", "text", "label"], cells)
    write_table(tmp_path / "probe.tsv", ["text"], [["zzqx"]])
    project = tmp_path / "project"
    run("import", project, tmp_path / "calls.tsv")
    run("train", project, "--label-set", "label")

    def guess(name):
        run("export", project, tmp_path / name, "--format", "model", "--label-set", "label")
        return run("label", tmp_path / name, tmp_path / "probe.tsv")[0]["label"]

    assert guess("all.earmark") == "rite"
    run("restrict", project, secret)
    assert guess("some.earmark") != "rite"
