"""One vector for a segment of any length (Halberstadt 1998): frames averaged in and around it."""

import numpy as np

from earmark.phonetics.plp import FRAME_SECONDS, ORDER

PARTS = 5  # before, three inside, and after
PLP_WIDTH = PARTS * (ORDER + 1) + 1
_INSIDE = np.array([0, 0, 0.3, 0.7, 1, 1])
_OUTSIDE = np.array([-0.03, 0, 0, 0, 0, 0.03])  # seconds
_SHORTEST = 0.001  # seconds
_SLIVER = 1e-3  # of a frame


def part_means(frames: np.ndarray, frame_seconds: float, start: float, end: float) -> np.ndarray:
    """(frames, width) -> (PARTS, width). Times are seconds from the first frame's start.

    A frame counts as much as it overlaps a part. A part beyond the frames takes the nearest one.
    """
    edges = (start + (end - start) * _INSIDE + _OUTSIDE) / frame_seconds
    lows = edges[:-1].clip(0, len(frames) - _SLIVER)
    highs = edges[1:].clip(lows + _SLIVER, len(frames))
    places = np.arange(int(lows[0]), int(np.ceil(highs.max())))
    shares = (np.minimum(highs[:, None], places + 1) - np.maximum(lows[:, None], places)).clip(min=0)
    return (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32) @ frames[places]


def plp_vector(frames: np.ndarray, start: float, end: float) -> np.ndarray:
    """(PLP_WIDTH,): the parts' mean PLP frames, and the log duration."""
    return np.append(part_means(frames, FRAME_SECONDS, start, end), np.log(max(end - start, _SHORTEST)))


def mean_frame(frames: np.ndarray, frame_seconds: float, start: float, end: float) -> np.ndarray:
    """(width,). An encoder's frames know their surroundings, so keeping the parts apart gains nothing."""
    return part_means(frames, frame_seconds, start, end)[1:-1].mean(axis=0)
