import shutil
from dataclasses import replace

import pytest

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Item, Kind
from earmark.errors import EarmarkError
from earmark.loop.curve import curve_of
from earmark.loop.item_features import ItemFeatures
from earmark.loop.learner import lesson_of
from earmark.loop.predictions import Predictions
from earmark.loop.rounds import idle_passes, retrain
from earmark.loop.settings import change_settings
from earmark.loop.tasks import task_of
from earmark.loop.typing_help import TypingHelp
from earmark.progress import finish
from earmark.recognizer.encoder_catalog import encoder_spec
from earmark.recognizer.model_file import read_model
from tests.benchmarks.typist import loaded_suggester
from tests.factories import QUICK, add_items, answer, bring, demo_project, demo_rows, demo_table, noise_file


@pytest.fixture(scope="module")
def trained_once(tmp_path_factory):
    folder = demo_project(tmp_path_factory.mktemp("rounds") / "project")
    finish(retrain(folder))
    return folder


@pytest.fixture
def trained(trained_once, tmp_path):
    with Project(shutil.copytree(trained_once, tmp_path / "copy")) as project:
        yield project


def newest(project):
    return read_model(project.models.path(project.models.newest(TRANSCRIPT).id))


def test_a_round_drafts_the_pool_and_is_not_repeated(trained):
    pool = {item.id for item in trained.items.unanswered(TRANSCRIPT)}
    with Predictions(trained, TRANSCRIPT) as predictions:
        assert predictions.all().keys() >= pool
        assert predictions.ranking().keys() == pool
    assert not finish(retrain(trained.folder)).trained


def test_a_round_leaves_what_the_window_needs_to_decode_again(trained):
    item = trained.items.unanswered(TRANSCRIPT)
    item = next(each for each in item if not trained.checks.holds(TRANSCRIPT, each.id))
    with Predictions(trained, TRANSCRIPT) as predictions:
        prediction = predictions.get(item.id)
    assert (
        loaded_suggester(TypingHelp(trained), item, prediction).continuer.rest([""])
        == prediction.value.split()
    )


def test_the_alphabet_grows_and_check_items_teach_nothing(trained):
    checks = trained.checks.all(TRANSCRIPT)
    answer(trained, checks[0], "ʘ")
    assert not finish(retrain(trained.folder)).trained
    answer(trained, trained.items.unanswered(TRANSCRIPT)[0].id, "ŋɔ́")
    assert finish(retrain(trained.folder)).model.number == 2
    units = set(newest(trained).alphabet.units)
    assert {"ŋ", "ɔ́"} <= units
    assert "ʘ" not in units


def test_the_lesson_holds_no_check_speech_even_under_another_id(project):
    items = add_items(project, 50)
    project.checks.settle(TRANSCRIPT)
    checks = project.checks.all(TRANSCRIPT)
    project.items.add([replace(project.items.get(checks[0]), id="twin", speaker="z")])
    project.items.add([Item("its text", kind=Kind.TEXT)])
    for item in items[:20]:
        answer(project, item.id, "a")
    answer(project, checks[0], "a check's words")
    answer(project, "its text", "a check's words.")
    project.checks.fix(TRANSCRIPT)
    lesson = lesson_of(project, TRANSCRIPT)
    taught = {item.id for item, _ in lesson.labelled} | {item.id for item in lesson.unlabelled}
    assert taught == {item.id for item in items} - set(checks)


def test_the_whole_curve_is_rescored_as_the_check_set_grows(trained, tmp_path):
    assert curve_of(trained, task_of(trained)).checks == 5
    bring(trained.folder, demo_table(tmp_path / "more.tsv", demo_rows()[50:75]))
    finish(retrain(trained.folder))
    finish(idle_passes(trained.folder))
    curve = curve_of(trained, task_of(trained))
    assert (curve.checks, len(curve.points)) == (10, 2)
    assert all(point.low <= point.error <= point.high for point in curve.points)


def test_a_deleted_cache_and_a_lost_model_come_back(trained):
    shutil.rmtree(trained.cache_folder)
    trained.models.path(trained.models.newest(TRANSCRIPT).id).write_bytes(b"")
    assert finish(retrain(trained.folder)).trained
    with Predictions(trained, TRANSCRIPT) as predictions:
        assert predictions.ranking()


def test_awkward_utterances_are_named_and_the_rest_is_learned(trained, tmp_path):
    noise_file(tmp_path / "short.wav", 0.1)
    noise_file(tmp_path / "gone.wav", seed=1)
    noise_file(tmp_path / "long.wav", 601, rate=8000)
    (tmp_path / "t.csv").write_text(f"audio,text\nshort.wav,{'long ' * 40}\ngone.wav,a\nlong.wav,b")
    bring(trained.folder, tmp_path / "t.csv")
    trained.database.write("DELETE FROM checks")
    trained.checks.fix(TRANSCRIPT)
    (tmp_path / "gone.wav").unlink()
    outcome = finish(retrain(trained.folder))
    assert outcome.trained
    assert all(any(name in p for p in outcome.problems) for name in ("short.wav", "gone.wav", "long.wav"))


def test_a_missing_encoder_is_a_sentence_and_keeps_the_work(trained):
    change_settings(trained, encoder="whisper-small")
    with pytest.raises(EarmarkError, match=r"(?i)whisper"):
        finish(retrain(trained.folder))
    change_settings(trained, **QUICK)
    assert not finish(retrain(trained.folder)).trained


def test_nothing_trains_or_tunes_on_the_check_set(trained_once, tmp_path):
    """Two copies that differ only in their check transcripts, which a background text holds too."""
    models = []
    for name in ("zebra quagga okapi", "ʘa ʘe ʘi ʘo ʘu"):
        with Project(shutil.copytree(trained_once, tmp_path / name)) as project:
            checks = project.checks.all(TRANSCRIPT)
            for item in project.answers.current(TRANSCRIPT).keys() & checks:
                answer(project, item, name)
            (tmp_path / "stories.txt").write_text(f"Once upon a time, {name}.\nThe end.", "utf-8")
            bring(project.folder, tmp_path / "stories.txt")
            assert finish(retrain(project.folder)).trained
            assert finish(idle_passes(project.folder)).trained
            model = newest(project)
            assert model.drafted
            assert (model.taught | model.drafted).isdisjoint(checks)
            assert "upon" in model.wording.lexicon.counts
            models.append(project.models.path(project.models.newest(TRANSCRIPT).id).read_bytes())
    assert models[0] == models[1]


def test_a_much_larger_pool_is_learned_from_once(trained, tmp_path):
    assert [finish(idle_passes(trained.folder)).trained for _ in range(2)] == [True, False]
    before = newest(trained).drafted
    bring(trained.folder, demo_table(tmp_path / "more.tsv", demo_rows()[50:80], text=False))
    assert [finish(idle_passes(trained.folder)).trained for _ in range(2)] == [True, False]
    assert newest(trained).drafted > before


def test_features_beyond_the_memory_budget_are_read_from_the_disk(trained, monkeypatch):
    source = ItemFeatures(trained, encoder_spec("log-mel"), [])
    items = trained.items.asked(TRANSCRIPT)[:5]
    held = finish(source.load(items))
    monkeypatch.setattr("earmark.loop.item_features._HELD_BYTES", held[items[0].id].values.nbytes)
    loaded = finish(source.load(items))
    assert ["values" in vars(one) for one in loaded.values()] == [True, False, False, False, False]
    assert all((loaded[name].dense() == one.dense()).all() for name, one in held.items())
    shutil.rmtree(trained.cache_folder)
    with pytest.raises(EarmarkError, match="deleted while in use"):
        loaded[items[1].id].dense()
