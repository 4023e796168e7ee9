"""The space in which segments are compared: standardised, weighted, and cut down to principal components."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from earmark.phonetics.segment_vectors import PLP_WIDTH

# Shares of the variance, beside 1 for the encoder's numbers
_PLP_SHARE = 0.1
_DURATION_SHARE = 0.025
_LEAST_SPREAD = 0.02  # so that a number which happens not to vary is not blown up


@dataclass(frozen=True, eq=False)
class Projection:
    centre: np.ndarray  # (width,)
    matrix: np.ndarray  # (width, dimensions)

    @classmethod
    def of(cls, vectors: np.ndarray, dimensions: int) -> Self:
        """Each row is a PLP vector, then any encoder's numbers. Their total variance becomes at most 1."""
        shares = np.full(vectors.shape[1], _PLP_SHARE / PLP_WIDTH)
        if encoded := len(shares) - PLP_WIDTH:
            shares[PLP_WIDTH - 1] = _DURATION_SHARE
            shares[PLP_WIDTH:] = 1 / encoded
        scales = np.float32(np.sqrt(shares / shares.sum()) / vectors.std(axis=0).clip(min=_LEAST_SPREAD))
        centre = vectors.mean(axis=0)
        scaled = (vectors - centre) * scales
        axes = np.linalg.eigh(scaled.T @ scaled).eigenvectors[:, ::-1][:, :dimensions]
        return cls(centre, (axes.T * scales).T)

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.centre) @ self.matrix
