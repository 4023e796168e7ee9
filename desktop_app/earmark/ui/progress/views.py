"""Each view as a text and a figure. With no figure, the text says how to get one."""

import math
import unicodedata
from itertools import groupby
from operator import itemgetter

from earmark.loop.curve import FEW_CHECKS, Curve
from earmark.loop.insights.measures import Measure
from earmark.loop.insights.reading import Insights, Standing
from earmark.loop.simulation import SimulatedPoint
from earmark.selection.strategies import STRATEGIES
from earmark.ui.plots.figure import MOST_BARS, Bar, Bars, Figure, Lines, Series, Style, error_top
from earmark.ui.progress.measure_box import WORDING, outlook, said
from earmark.wording import counted

View = tuple[str, Figure | None]

NO_CURVE = (
    "The model learns each time you finish a batch. Once it has, and you have transcribed a check, "
    "a curve here shows how its drafts improve."
)
NO_LABEL_CURVE = (
    "The model learns each time you finish a batch. Once it has, and you have labelled a check, "
    "a curve here shows how its guesses improve."
)
NO_CHECKS = "Finish a batch, with its check items. Once the model has learned from it, this shows {}."
_NO_AMOUNT = {
    Measure.AUDIO: "These transcripts have no audio to measure. Choose another measure.",
    Measure.CHARACTERS: "These transcripts are empty. Transcribe some speech.",
    Measure.TIME: "Only time spent typing in Earmark counts. Finish a batch here, or choose another measure.",
}
_WRONG = "letters wrong (%)"


def basis(curve: Curve) -> str:
    rough = " So few give only a rough figure." if curve.checks < FEW_CHECKS else ""
    return f"Measured on {counted(curve.checks, 'check item')}, which no model learns from.{rough}"


def learning_curve(standing: Standing, measure: Measure) -> View:
    points, forecast = standing.curve.points, standing.forecasts[measure]
    if not points:
        return NO_LABEL_CURVE if standing.label_set else NO_CURVE, None
    work = [measure.of(point.model) for point in points]
    if not any(work):
        return _NO_AMOUNT[measure], None
    tips = [
        f"Model {point.model.number}: {point.error:.1f}% after {said(measure, done)}"
        for point, done in zip(points, work, strict=True)
    ]
    errors, low, high = zip(*((point.error, point.low, point.high) for point in points), strict=True)
    series = [Series("Measured", work, errors, tips=tips, low=low, high=high)]
    text = f"{basis(standing.curve)} The true figure is likely within the shading."
    changes = []
    for at, same in groupby(standing.curve.marks, itemgetter(0)):
        changes.append(((work[at] + work[at : at + 2][-1]) / 2, "spelling"))
        tips[at] += "".join(f"\nThen: {title}" for _, title in same)
    if changes:
        text += (
            f" A dotted line marks a change of spelling (the last: {standing.curve.marks[-1][1]}). Earlier"
            " drafts are respelled to match, and not blamed for what they were told to ignore."
        )
    if forecast:
        series.append(Series("Forecast", forecast.amounts, forecast.errors, Style.FORECAST))
        text = f"{outlook(measure, forecast)}. {text}"
    rate, wrong = (
        ("Error rate", "labels wrong (%)") if standing.label_set else ("Character error rate (CER)", _WRONG)
    )
    term = f"{rate}, with a 95% bootstrap interval. The forecast is a power law with a floor."
    axis = WORDING[measure].axis
    return text, Lines("Learning curve", term, axis, wrong, series, error_top([high]), marks=changes)


def speakers(insights: Insights) -> View:
    if not insights.speakers:
        return NO_CHECKS.format("whose speech it finds hard"), None
    if not any(insights.speakers):
        return "The check items name no speakers. Import a table or ELAN file that does.", None
    bars = [Bar(name or "No speaker given", t.percent, t.size) for name, t in insights.speakers.items()]
    text = f"{basis(insights.standing.curve)} A speaker with few letters has only a rough figure."
    if len(bars) > MOST_BARS:
        text += f" These {MOST_BARS} speak the most; the table that you can save has all {len(bars)}."
    figure = Bars("Errors by speaker", "Character error rate (CER) per speaker", _WRONG, "speaker", bars)
    return text, figure


def marks(insights: Insights) -> View:
    errors = insights.marks
    if not errors.letters.size:
        return NO_CHECKS.format("errors in tone marks apart from those in letters"), None
    if not errors.by_mark:
        return "There are no tone marks or accents to measure yet. Transcribe checks that have them.", None
    tallies = {"Letters, marks aside": errors.letters, "All marks": errors.marks}
    tallies |= {_mark_name(mark): tally for mark, tally in errors.by_mark.items()}
    bars = [Bar(name, tally.percent, tally.size) for name, tally in tallies.items()]
    text = f"A mark is judged where the letter under it was drafted right. {basis(insights.standing.curve)}"
    term = "CER with combining marks removed, and the error rate of the marks on letters that can bear them"
    return text, Bars("Letters and tone marks", term, "wrong (%)", "what", bars)


def _mark_name(marks: str) -> str:
    names = [unicodedata.name(mark, mark).removeprefix("COMBINING ").lower() for mark in marks]
    return f"With {' and '.join(names)}" if marks else "With no mark"


def novelty(insights: Insights, measure: Measure) -> View:
    found = insights.found
    if not found:
        return "Transcribe a few utterances, and this shows how fast you are finding new words.", None
    work = [0, *(measure.of(each.work) for each in found)]
    if not any(work):
        return _NO_AMOUNT[measure], None
    counts = {
        "Words": [each.words for each in found],
        "Pairs of letters": [each.pairs for each in found],
        "Runs of three letters": [each.triples for each in found],
    }
    series = [Series(name, work, [0, *totals], Style.LINE) for name, totals in counts.items()]
    text = f"{counted(found[-1].words, 'different word')} so far. A line levels off when little is new."
    term = "Word types, and letter bigram and trigram types"
    return text, Lines("New words", term, WORDING[measure].axis, "different ones found", series, rising=True)


def trade_off(insights: Insights) -> View:
    confidence = insights.confidence
    if not confidence.words:
        return _no_confidence(insights, "whether the model knows which of its words are wrong"), None
    if math.isnan(confidence.auc) or not confidence.trade_offs:
        return "This needs right and wrong words, some surer than others. Transcribe more checks.", None
    points = confidence.trade_offs
    series = Series(
        "Thresholds",
        [100 * point.false_rejection for point in points],
        [100 * point.false_acceptance for point in points],
        Style.SCATTER,
        [f"Trusting words at least {point.threshold:.1%} sure" for point in points],
    )
    text = (
        f"The model is surer of a right word than of a wrong one {confidence.auc:.0%} of the time "
        f"(AUC {confidence.auc:.2f}). Nearer the bottom left is better."
    )
    term = (
        "False acceptance against false rejection, over all thresholds. AUC is the area under the ROC curve."
    )
    axes = ("doubted words that are right (%)", "trusted words that are wrong (%)")
    return text, Lines("Trusting and doubting", term, *axes, [series])


def calibration(insights: Insights) -> View:
    confidence = insights.confidence
    if not confidence.words:
        return _no_confidence(insights, "whether words that are 80% sure are right 80% of the time"), None
    bins = confidence.bins
    measured = Series(
        "Measured",
        [100 * each.confidence for each in bins],
        [100 * each.right for each in bins],
        tips=[f"{counted(b.words, 'word')} from {b.low:.0%} to {b.high:.0%} sure" for b in bins],
    )
    text = (
        f"Its confidence is off by {100 * confidence.calibration_error:.1f} points on average (calibration "
        f"error {confidence.calibration_error:.3f}), over {counted(confidence.words, 'word')} of check items."
    )
    series = [Series("Ideal", (0, 100), (0, 100), Style.GUIDE), measured]
    term = "Reliability diagram, and expected calibration error over 10 equal-width bins"
    axes = ("how sure the model is (%)", "words right (%)")
    return text, Lines("Sure and right", term, *axes, series, top=104, rising=True)


def _no_confidence(insights: Insights, what: str) -> str:
    if insights.standing.curve.points:
        return f"The newest model has no drafted words to judge. Choose Model ▸ Train now to see {what}."
    return NO_CHECKS.format(what)


def comparison(curves: dict[str, list[SimulatedPoint]], by_characters: bool) -> View:
    measure = Measure.CHARACTERS if by_characters else Measure.AUDIO
    series = []
    for name, points in curves.items():
        title, errors = STRATEGIES[name].title, [point.cer for point in points]
        work = [point.characters if by_characters else point.minutes for point in points]
        tips = [f"{title}: {e:.1f}% after {said(measure, w)}" for w, e in zip(work, errors, strict=True)]
        series.append(Series(title, work, errors, tips=tips))
    if not series:
        return "Tick the ways of choosing that you want to compare, and press Compare.", None
    term = "Simulated active learning: character error rate (CER) by selection strategy"
    top = error_top([each.y for each in series])
    figure = Lines("Strategies compared", term, WORDING[measure].axis, _WRONG, series, top)
    return "Lower is better. Each line is a single run, so a small gap may be chance.", figure
