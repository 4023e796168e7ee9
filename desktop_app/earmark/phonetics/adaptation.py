"""How one speaker's means differ from everyone's: by MAP (Gauvain and Lee 1994) or MLLR (Leggetter and
Woodland 1995).

Both take `shares`, (points, components): how much of each of the speaker's segments a component explains.
Both return a shift for each mean, (components, dimensions).
"""

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import softmax

from earmark.phonetics.mixtures import Mixtures
from earmark.phonetics.mmi import SCALE

UNLABELLED = -1
_MAP_PRIOR = 80.0  # the old mean counts as this many segments
_MLLR_PRIOR = 500.0  # holds the map near the identity; in segments too
_ITERATIONS = 200


def component_shares(mixtures: Mixtures, points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A labelled segment belongs to its class, and any other to each class by its posterior."""
    log_joint = mixtures.log_joint(points)
    scores = mixtures.by_class(log_joint)
    known = labels[:, None] == np.arange(scores.shape[1])
    classes = np.where(labels[:, None] == UNLABELLED, softmax(SCALE * scores, axis=1), known)
    return classes[:, mixtures.owners] * np.exp(log_joint - scores[:, mixtures.owners], dtype=float)


def map_shifts(mixtures: Mixtures, points: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Each mean goes toward the speaker's own, as far as their segments of it warrant."""
    counts = shares.sum(axis=0)[:, None]
    return (shares.T @ points - counts * mixtures.means) / (counts + _MAP_PRIOR)


def mllr_shifts(mixtures: Mixtures, points: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """One affine map of all the means, so that a class which the speaker has not said yet moves too.

    With full covariances the map's rows are not independent, so conjugate gradients solve for all at once.
    """
    counts = shares.sum(axis=0)[:, None]
    precisions = np.float64(mixtures.whiteners @ mixtures.whiteners.mT)
    typical = precisions.mean(axis=0)
    extended = np.column_stack([mixtures.means, np.ones(len(counts))])
    shape = extended.shape[1], points.shape[1]

    def gathered(shifts: np.ndarray) -> np.ndarray:
        return (extended.T @ np.einsum("kde,ke->kd", precisions, shifts)).ravel()

    def curvature(flat: np.ndarray) -> np.ndarray:
        change = flat.reshape(shape)
        return gathered(counts * (extended @ change)) + _MLLR_PRIOR * (change @ typical).ravel()

    wanted = gathered(shares.T @ points - counts * mixtures.means)
    system = LinearOperator((len(wanted), len(wanted)), curvature, dtype=float)
    return extended @ cg(system, wanted, maxiter=_ITERATIONS)[0].reshape(shape)


SHIFTS = {"map": map_shifts, "mllr": mllr_shifts}
