"""Where the network's slots go: words are often wider than the time that they take."""

from collections.abc import Sequence
from itertools import accumulate


def spread(centres: Sequence[float], widths: Sequence[float], room: float) -> list[float]:
    """Left edges that keep boxes in order, apart and inside the room, nearest their centres by least squares.

    Less the widths before it, each edge must not fall below the last: isotonic regression, solved by
    pooling adjacent violators.
    """
    before = list(accumulate(widths, initial=0.0))
    pools: list[tuple[float, int]] = []  # the sum of the wanted shifts, and their number
    for centre, width, offset in zip(centres, widths, before, strict=False):
        total, count = centre - width / 2 - offset, 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            earlier, more = pools.pop()
            total, count = total + earlier, count + more
        pools.append((total, count))
    shifts = [max(0.0, min(total / count, room - before[-1])) for total, count in pools for _ in range(count)]
    return [shift + offset for shift, offset in zip(shifts, before, strict=False)]
