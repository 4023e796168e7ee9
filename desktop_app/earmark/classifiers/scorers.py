"""What every learner ends as: plain arrays that give each class a score, roughly its log odds."""

from dataclasses import dataclass

import numpy as np

from earmark.classifiers.terms import Matrix


@dataclass(frozen=True)
class Linear:
    weights: np.ndarray  # int8 (terms, classes): a project keeps a model for every round
    step: np.ndarray  # float32 (), what one unit of them is worth
    bias: np.ndarray  # float32 (classes,)

    @staticmethod
    def of(weights: np.ndarray, bias: np.ndarray) -> "Linear":
        step = np.array(np.abs(weights).max(initial=1e-6) / 127, np.float32)
        return Linear(np.rint(weights / step).astype(np.int8, order="C"), step, bias.astype(np.float32))

    def scores(self, rows: Matrix) -> np.ndarray:
        return rows @ self.weights * self.step + self.bias


@dataclass(frozen=True)
class Tree:
    terms: np.ndarray  # (nodes,), the one that each asks about
    limits: np.ndarray  # (nodes,)
    children: np.ndarray  # (nodes, 2), for up to the limit and above it; negative at a leaf
    log_shares: np.ndarray  # (nodes, classes)

    def scores(self, rows: Matrix) -> np.ndarray:
        rows = rows.sorted_indices()
        nodes = np.zeros(rows.shape[0], int)
        for _ in self.terms:  # no path is longer, even in a damaged file
            moving = np.flatnonzero(self.children[nodes, 0] >= 0)
            if not len(moving):
                break
            at = nodes[moving]
            nodes[moving] = self.children[at, (rows[moving, self.terms[at]] > self.limits[at]).astype(int)]
        return self.log_shares[nodes]


Scorer = Linear | Tree
