"""The learners by name.

Each takes rows and their `shares`, float32 (rows, classes): a row's weight, spread over its classes.
Every class has some weight. The support vector machine and the tree learn only a row's largest class.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from earmark.classifiers.boosting import fit_boosting
from earmark.classifiers.logistic import fit_logistic
from earmark.classifiers.scorers import Linear, Scorer, Tree
from earmark.classifiers.terms import Matrix

Fit = Callable[[Matrix, np.ndarray, np.random.Generator], Scorer]

BAYES_SMOOTHING = 0.003
_SVM_SHARPNESS = 5.0  # turns its margins into about log odds
_LEAF_SMOOTHING = 1.0  # rows' worth of its parent's shares that a node of the tree inherits


@dataclass(frozen=True)
class Method:
    fit: Fit
    weighted: bool  # whether it reads the weighted terms, or only their presence


def fit_svm(rows: Matrix, shares: np.ndarray, rng: np.random.Generator) -> Linear:
    from sklearn.svm import LinearSVC  # slow to import

    machine = LinearSVC(tol=0.05, dual=True, random_state=int(rng.integers(2**31)))
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of many classes, or slow descent
        machine.fit(rows, shares.argmax(axis=1), sample_weight=shares.max(axis=1))
    weights, bias = machine.coef_.T * _SVM_SHARPNESS, machine.intercept_ * _SVM_SHARPNESS
    if shares.shape[1] == 2:
        weights, bias = np.hstack([-weights, weights]) / 2, np.hstack([-bias, bias]) / 2
    return Linear.of(weights, bias)


def fit_bayes(rows: Matrix, shares: np.ndarray, _: object = None) -> Linear:
    terms, priors = bayes_log_probabilities(rows, shares)
    return Linear.of(terms - terms.mean(axis=1, keepdims=True), priors)


def bayes_log_probabilities(rows: Matrix, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each term in each class, and of the classes. One summed row for each class lets labels be soft."""
    from sklearn.naive_bayes import MultinomialNB  # slow to import

    totals = shares.sum(axis=0, dtype=float)
    bayes = MultinomialNB(alpha=BAYES_SMOOTHING, class_prior=totals / totals.sum())
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of many classes
        bayes.fit((rows.T @ shares).T, np.arange(len(totals)))
    return bayes.feature_log_prob_.T, bayes.class_log_prior_


def fit_tree(rows: Matrix, shares: np.ndarray, rng: np.random.Generator) -> Tree:
    from sklearn.tree import DecisionTreeClassifier  # slow to import

    grower = DecisionTreeClassifier(random_state=int(rng.integers(2**31)))
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of many classes
        tree = grower.fit(rows, shares.argmax(axis=1), sample_weight=shares.max(axis=1)).tree_
    children = np.column_stack([tree.children_left, tree.children_right])
    # Pure leaves would make every guess certain, and leave selection nothing to go by.
    smoothed, sizes = tree.value[:, 0].copy(), tree.weighted_n_node_samples
    for parent, pair in enumerate(children):  # a parent comes before its children
        for child in pair[pair >= 0]:
            inherited = _LEAF_SMOOTHING / (_LEAF_SMOOTHING + sizes[child])
            smoothed[child] += inherited * (smoothed[parent] - smoothed[child])
    log_shares = np.log(smoothed + 1e-4).astype(np.float32)
    return Tree(tree.feature.copy(), tree.threshold.copy(), children, log_shares)


LEARNERS = {
    "logistic": Method(fit_logistic, weighted=True),
    "svm": Method(fit_svm, weighted=True),
    "boosting": Method(fit_boosting, weighted=False),
    "bayes": Method(fit_bayes, weighted=True),
    "tree": Method(fit_tree, weighted=False),
}
