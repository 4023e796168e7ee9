from dataclasses import replace
from math import isnan
from unicodedata import normalize

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from earmark.corpus.answers import new_answer
from earmark.corpus.orthography import Orthography
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, How, Item, ModelRecord
from earmark.loop.checking import IN_PLACE_REASON
from earmark.loop.curve import Curve, Point
from earmark.loop.insights.breakdown import Tally, by_speaker, mark_errors
from earmark.loop.insights.confidence import TradeOff, calibration_error, reliability, roc_auc, trade_offs
from earmark.loop.insights.forecast import forecast
from earmark.loop.insights.measures import FOR_TRANSCRIPTS, Measure
from earmark.loop.insights.novelty import discoveries
from earmark.loop.insights.reading import read_insights, read_pool_error, read_standing
from earmark.loop.predictions import Predictions
from earmark.selection.pool import EDITS, Prediction
from tests.factories import add_items, answer

PLAIN = Orthography()


def test_the_confidence_measures_of_five_words():
    words = [0.15, 0.5, 0.5, 0.95, 1.0], [False, True, False, True, True]
    assert roc_auc(*words) == pytest.approx(5.5 / 6)
    assert calibration_error(*words) == pytest.approx((0.15 + 0 + 2 * 0.025) / 5)
    assert [(b.low, b.words, b.right) for b in reliability(*words)] == [
        (0.1, 1, 0),
        (0.5, 2, 0.5),
        (0.9, 2, 1),
    ]
    assert trade_offs(*words) == [TradeOff(0.5, 1 / 4, 0), TradeOff(0.95, 0, 1 / 3), TradeOff(1, 0, 2 / 4)]


@pytest.mark.parametrize("seed", range(5))
def test_auc_agrees_with_scikit_learn_despite_ties(seed):
    rng = np.random.default_rng(seed)
    confidences = rng.random(300).round(1)
    right = rng.random(300) < confidences
    assert roc_auc(confidences, right) == pytest.approx(roc_auc_score(right, confidences))


def test_what_cannot_be_measured_is_not_a_number():
    assert isnan(roc_auc([0.2, 0.9], [True, True]))
    assert isnan(roc_auc([], []))
    assert isnan(calibration_error([], []))
    assert trade_offs([], []) == []


def model(minutes, number=1):
    """600 characters and 40 minutes of work to a minute of audio."""
    work = (round(20 * minutes), minutes, round(600 * minutes), 2400.0 * minutes)
    return ModelRecord(f"m{number}", TRANSCRIPT, number, "", *work, "", {})


def curve(errors, checks=30):
    return Curve(tuple(Point(model(minutes), e, e, e) for minutes, e in errors.items()), checks)


@pytest.mark.parametrize(("floor", "exponent"), [(0, 0.3), (8, 0.5), (15, 0.8), (30, 0.5)])
def test_the_forecast_follows_a_power_law_whatever_the_first_model_did(floor, exponent):
    def law(minutes):
        return floor + 50 * minutes**-exponent

    ahead = forecast(curve({1: 340} | {m: law(m) for m in (4, 8, 16, 24, 32)}), Measure.AUDIO, room=9)
    assert (ahead.more, ahead.amounts[0], ahead.amounts[-1]) == (30, 32, 62)
    assert ahead.errors[0] == pytest.approx(law(32))
    assert ahead.errors[-1] == pytest.approx(law(62), rel=0.06)


def test_a_flat_curve_promises_next_to_nothing():
    ahead = forecast(curve({5: 20, 10: 20.5, 20: 19.8, 40: 20}), Measure.AUDIO, room=9)
    assert 19.3 < ahead.errors[-1] <= 20


def test_the_measures_tell_one_story_and_stay_within_the_audio():
    falling = curve({5: 40, 10: 30, 15: 26})
    by = {measure: forecast(falling, measure, room=9) for measure in FOR_TRANSCRIPTS}
    assert [each.more for each in by.values()] == [15, 5000, 600]
    assert by[Measure.TIME].errors == pytest.approx(by[Measure.AUDIO].errors)
    assert forecast(falling, Measure.AUDIO, room=0.2).more == 2
    assert forecast(falling, Measure.AUDIO, room=0) is None


@pytest.mark.parametrize(
    "little",
    [
        Curve(),
        curve({5: 40, 10: 30}),
        curve({5: 40, 10: 30, 20: 22}, checks=9),
        curve({20: 24, 21: 23, 22: 21}),
        curve({1: 300, 2: 98, 4: 60, 8: 50}),
    ],
)
def test_there_is_no_forecast_from_too_little(little):
    assert forecast(little, Measure.AUDIO, room=9) is None


def test_imported_transcripts_give_no_forecast_of_time():
    points = curve({5: 40, 10: 30, 20: 22}).points
    imported = Curve(tuple(replace(p, model=replace(p.model, seconds_spent=0)) for p in points), 30)
    assert forecast(imported, Measure.TIME, room=9) is None


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_marks_are_scored_apart_from_letters(form):
    pairs = [("bána tɛ́", "bana tɛ́"), ("kàla", "gàlá")]
    errors = mark_errors([(normalize(form, a), normalize(form, b)) for a, b in pairs], PLAIN)
    assert errors.letters == Tally(1, 11)
    assert errors.by_mark == {"": Tally(1, 2), "\u0301": Tally(1, 2), "\u0300": Tally(0, 1)}
    assert errors.marks == Tally(2, 5)


def test_speakers_are_scored_as_the_curve_is():
    drafts = [
        ("b", "wa.", "wo"),
        ("a", "obia [unclear]", "obia anything"),
        ("b", "itso", "its"),
        ("c", "", "x"),
    ]
    assert list(by_speaker(drafts, PLAIN).items()) == [("b", Tally(2, 6)), ("a", Tally(0, 4))]


def test_new_words_and_runs_of_letters_are_counted_once():
    texts = ["ngá ngá.", "[laughs] bangá ngá"]
    transcribed = [
        (Item("i", end=30), new_answer("i", TRANSCRIPT, text, How.TYPED, "", 90)) for text in texts
    ]
    found = discoveries(transcribed, Orthography(multigraphs=("ng",)))
    assert [(each.words, each.pairs, each.triples) for each in found] == [(1, 1, 0), (2, 3, 2)]
    assert [measure.of(found[-1].work) for measure in FOR_TRANSCRIPTS] == [1, 26, 3]
    many = discoveries(transcribed * 501, PLAIN)
    assert (len(many) <= 200, many[-1].work.answers) == (True, 1002)


def test_only_the_right_drafts_reach_the_pool_error_and_the_confidence(tmp_path):
    with Project(tmp_path, create=True) as project, Predictions(project, TRANSCRIPT) as predictions:
        add_items(project, 8)
        assert (read_pool_error(tmp_path), read_insights(tmp_path).confidence.words) == (None, 0)
        project.checks.add(TRANSCRIPT, ["item0", "item1", "item2", "item3"])
        for item, text in {
            "item0": "wa obia.",
            "item1": "wa",
            "item2": "wa [unclear]",
            "item4": "wa",
        }.items():
            answer(project, item, text)
        project.models.add(model(0.1), dict.fromkeys(["item0", "item1", "item2"], "wa obya"))
        guess = Prediction("wa obya", [0.9, 0.3], {EDITS: 7})
        predictions.put("m1:x", dict.fromkeys(["item0", "item2", "item3", "item4"], guess))
        predictions.put("older:x", {"item1": guess})
        pool = {
            "item5": Prediction("a" * 10, [1], {EDITS: 1}),
            "item6": Prediction("a" * 30, [1], {EDITS: 9}),
        }
        predictions.put("m1:x", pool | {"item7": Prediction("unjudged", [1])})
    assert read_pool_error(tmp_path) == 25
    insights = read_insights(tmp_path)
    assert (insights.confidence.words, insights.confidence.auc) == (2, 1)
    assert insights.confidence.calibration_error == pytest.approx(0.2)
    assert insights.speakers == {"a": Tally(1, 9), "b": Tally(5, 2)}
    assert sum(insights.speakers.values(), Tally()).percent == read_standing(tmp_path).curve.points[-1].error


def test_a_check_met_inside_a_stretch_is_scored_only_when_its_turn_comes(tmp_path):
    with Project(tmp_path, create=True) as project:
        project.checks.add(TRANSCRIPT, [item.id for item in add_items(project, 2)])
        first, early = project.checks.all(TRANSCRIPT)
        project.models.add(model(0.1), {first: "wa", early: "wo"})
        project.database.write(
            "INSERT INTO queue VALUES (?, 1, 0, ?, ?, 1)", TRANSCRIPT, early, IN_PLACE_REASON
        )
        answer(project, early, "wa")
        assert read_standing(tmp_path).curve.checks == 0
        answer(project, first, "wa")
        assert read_standing(tmp_path).curve.points[-1].error == 25
