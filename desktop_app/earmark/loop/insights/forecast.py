"""Where the learning curve is heading: error = floor + scale * work ** -exponent (Cortes et al., 1994).

A few noisy points cannot fix three numbers, so the forecast is the mean over a grid of floors and exponents,
weighted by a prior and by their fit. It is fitted against characters, which every transcript has, and
carried over to the other measures at the project's usual rate. A label set's is fitted against its labels.
"""

from dataclasses import dataclass

import numpy as np

from earmark.loop.curve import FEW_CHECKS, Curve
from earmark.loop.insights.measures import Measure

_CAUGHT_ON = 75.0  # percent: a worse model has not begun to follow the law
_FEWEST_POINTS = 3
_LEAST_GROWTH = 1.8  # of the work, from the first point to the last
_MOST_GROWTH = 16  # older points say little about today's slope
_NOISE = 0.05  # of the logarithm of a point's error
_INDEPENDENT = np.log(1.25)  # closer models share most of their data, and so count as one
_EXPONENTS = np.linspace(0.05, 1.5, 30)[:, None, None]
# The error of a learner falls roughly with the square root of its data.
_LOG_PRIOR = -0.5 * ((_EXPONENTS[..., 0] - 0.5) / 0.2) ** 2
_FLOORS = np.linspace(0, 1, 41)[None, :, None]  # as a share of today's error
_ROUND_MINUTES = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1200, 3000, 6000)
_ROUND_CHARACTERS = tuple(digit * 10**power for power in range(2, 7) for digit in (1, 2, 5))
_ROUND_LABELS = (10, 20, 50, *_ROUND_CHARACTERS)
_ROUND = {Measure.CHARACTERS: _ROUND_CHARACTERS, Measure.LABELS: _ROUND_LABELS}
_DRAWN = 20


@dataclass(frozen=True)
class Forecast:
    more: float  # a round amount of further work
    amounts: tuple[float, ...]  # from the curve's last point to `more` beyond it
    errors: tuple[float, ...]


def forecast(curve: Curve, measure: Measure, room: float) -> Forecast | None:
    """`room` is the work that is left, over the work done. It looks no further than that, nor than double."""
    if curve.checks < FEW_CHECKS or not 0 < curve.points[-1].error < _CAUGHT_ON:
        return None
    last = curve.points[-1]
    size = (measure if measure is Measure.LABELS else Measure.CHARACTERS).of
    done = size(last.model)
    # Of several models from the same transcripts, the newest counts.
    by_work = {size(point.model): point for point in curve.points}
    points = [
        point
        for work, point in sorted(by_work.items())
        if done / _MOST_GROWTH < work <= done and 0 < point.error < _CAUGHT_ON
    ]
    if len(points) < _FEWEST_POINTS or done < _LEAST_GROWTH * size(points[0].model):
        return None
    work = np.array([size(point.model) for point in points]) / done
    rates = np.diff([measure.of(point.model) for point in points]) / np.diff(work)
    if not (rates > 0).any():  # imported transcripts take no time
        return None
    doubling = float(np.median(rates[rates > 0]))
    steps = _ROUND.get(measure, _ROUND_MINUTES)
    more = max((step for step in steps if round(step / doubling, 6) <= min(room, 1)), default=0)
    if not more:
        return None
    ahead = np.linspace(0, more, _DRAWN)
    chances = _chances(work, np.array([point.error for point in points]))
    errors = last.error * np.tensordot(chances, _shapes(1 + ahead / doubling))
    return Forecast(more, tuple((measure.of(last.model) + ahead).tolist()), tuple(errors.tolist()))


def _shapes(work: np.ndarray) -> np.ndarray:
    """(exponents, floors, work), with both work and error as shares of today's."""
    return _FLOORS + (1 - _FLOORS) * work**-_EXPONENTS


def _chances(work: np.ndarray, errors: np.ndarray) -> np.ndarray:
    worth = np.minimum(np.gradient(np.log(work)) / _INDEPENDENT, 1)
    misses = np.log(errors / _shapes(work))
    misses -= np.average(misses, axis=-1, weights=worth, keepdims=True)
    fits = _LOG_PRIOR - 0.5 * (misses / _NOISE) ** 2 @ worth
    chances = np.exp(fits - fits.max())
    return chances / chances.sum()
