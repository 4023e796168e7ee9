"""A label set's own views, each as a text and a figure."""

from earmark.loop.insights.reading import LabelInsights
from earmark.ui.plots.figure import MOST_ROWS, Lines, Matrix, Series, Style
from earmark.ui.progress.views import NO_CHECKS, View, basis

_NAMED = 3  # confusions that the caption spells out
_THRESHOLD = "accepting guesses at least this sure (%)"


def confusions(insights: LabelInsights) -> View:
    report = insights.classes
    if not report.classes:
        return NO_CHECKS.format("which classes it takes for which"), None
    term = "Confusion matrix of the check items. Right guesses lie on the diagonal."
    axes = ("the model's guess", "your label")
    figure = Matrix("Confusions", term, *axes, report.classes, report.matrix.tolist())
    worst = [
        f"{report.classes[y]} taken for {report.classes[x]} ({n:,})"
        for y, x, n in figure.confusions()[:_NAMED]
    ]
    text = f"Most often: {'; '.join(worst)}." if worst else "Every guess was right."
    if len(report.classes) > MOST_ROWS:
        text += f" Only the most confused are drawn; the saved table has all {len(report.classes)}."
    return f"{text} {basis(insights.standing.curve)}", figure


def precision_and_recall(insights: LabelInsights) -> View:
    curves = {"Precision": "precision", "Recall": "recall", "F": "f"}
    text = (
        "Precision: the accepted guesses that are right. Recall: the items that get a right, accepted guess."
    )
    return _against_threshold(insights, "Precision and recall", text, curves)


def false_decisions(insights: LabelInsights) -> View:
    curves = {"False acceptance": "false_acceptance", "False rejection": "false_rejection"}
    text = "False acceptance: accepted guesses that are wrong. False rejection: rejected ones that are right."
    return _against_threshold(insights, "Wrongly accepted and rejected", text, curves, rising=True)


def _against_threshold(
    insights: LabelInsights, title: str, text: str, curves: dict[str, str], rising: bool = False
) -> View:
    points = insights.classes.thresholds
    if not insights.classes.classes:
        return NO_CHECKS.format("what you gain by trusting only its surer guesses"), None
    if len(points) < 2:
        return "This needs guesses of which some are surer than others. Label more checks.", None
    x = [100 * point.threshold for point in points]
    series = [
        Series(name, x, [100 * getattr(point, field) for point in points], Style.LINE)
        for name, field in curves.items()
    ]
    term = f"{', '.join(curves)}, against a threshold on the top class's probability"
    return text, Lines(title, term, _THRESHOLD, "%", series, top=104, rising=rising)
