"""Under Advanced: how high the true error can be."""

from collections.abc import Callable

from earmark.loop.curve import Curve
from earmark.loop.insights.bounds import Bound, hoeffding
from earmark.ui.progress.views import NO_CHECKS
from earmark.ui.widgets import Panel, button, column, heading, label, row
from earmark.wording import counted

_NO_CHECKS = NO_CHECKS.format("how high its true error can be")
_HOEFFDING = (
    "It assumes only that the checks are a random sample, so it is wider than the interval beside the curve. "
    "Four times as many checks halve the slack."
)
_PER_ITEM = " Here each check counts alike, whatever its length, and as at most all wrong."
_SEMI_SUPERVISED = (
    "A diagnostic, not a guarantee: do not report it as a confidence interval. Its slack shrinks as the "
    "model grows decisive on the unlabelled items, and as those lie far from the checks: a few outliers can "
    "take it to nearly nothing, though the model is no better (Hasegawa-Johnson, Huang and Zhuang, 2011)."
)


def _parts(bound: Bound) -> str:
    checks = counted(bound.n, "check item")
    return f"{bound.sample_error:.1f}% on {checks}, plus a slack of {bound.slack:.1f} points"


class BoundsPage(Panel):
    def __init__(self, what: str, work_out: Callable[[], object] | None = None) -> None:
        """`what` is counted as wrong. With `work_out`, the semi-supervised bound is offered too."""
        super().__init__()
        self._what = what
        self.hoeffding = label("Measuring…", wrap=True)
        self.semi_supervised = label(wrap=True)
        self.work_out = button("Work it out", work_out) if work_out else None
        about = _HOEFFDING if work_out else _HOEFFDING + _PER_ITEM
        layout = column(
            heading("Hoeffding bound"), self.hoeffding, label(about, "quiet", wrap=True), margin=20
        )
        if self.work_out:
            title, about_it = heading("Semi-supervised bound"), label(_SEMI_SUPERVISED, "quiet", wrap=True)
            layout.addSpacing(20)
            layout.addLayout(column(title, self.semi_supervised, about_it, row(self.work_out, None)))
            self.say("")
        layout.addStretch(1)
        self.setLayout(layout)

    def show_curve(self, curve: Curve) -> None:
        if bound := hoeffding(curve):
            claim = f"With 95% confidence, at most {bound.limit:.1f}% of {self._what} are wrong"
            self.hoeffding.setText(f"{claim}: {_parts(bound)}.")
        else:
            self.hoeffding.setText(_NO_CHECKS)

    def show_semi_supervised(self, bound: Bound | None) -> None:
        self.say(
            f"{bound.limit:.1f}%: {_parts(bound)}."
            if bound
            else f"{_NO_CHECKS} It also needs unlabelled items."
        )

    def say(self, text: str, working: bool = False) -> None:
        """In the place of the semi-supervised bound."""
        self.semi_supervised.setText(text)
        self.semi_supervised.setVisible(bool(text))
        if self.work_out:
            self.work_out.setEnabled(not working)
