import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from sklearn.naive_bayes import MultinomialNB
from sklearn.tree import DecisionTreeClassifier

from earmark.classifiers.boosting import SHRINKAGE, SMOOTHING, boost, continue_boosting, fit_boosting
from earmark.classifiers.calibration import matching_sharpness, pool_priors, sharpness_of
from earmark.classifiers.learners import (
    BAYES_SMOOTHING,
    LEARNERS,
    bayes_log_probabilities,
    fit_bayes,
    fit_tree,
)
from earmark.classifiers.logistic import fit_logistic
from earmark.classifiers.terms import Matrix
from earmark.classifiers.unlabelled import Study, co_em, co_train, self_train, weighted_em


def topics(count, seed=0, classes=3, terms=240, soft=False):
    """Rows of about twelve terms, three in four of them their class's own; and one-hot shares."""
    rng = np.random.default_rng(seed)
    labels = np.arange(count) % classes
    own = np.arange(terms) % classes == labels[:, None]
    held = rng.random(own.shape) < np.where(own, 9 * classes, 3 * classes / (classes - 1)) / terms
    values = held * rng.uniform(0.1, 1, own.shape) if soft else held
    return Matrix(values.astype(np.float32)), np.eye(classes, dtype=np.float32)[labels]


def accuracy(scores, shares):
    return np.mean(scores.argmax(axis=1) == shares.argmax(axis=1))


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("classes", [2, 4])
def test_every_learner_learns(name, classes):
    scorer = LEARNERS[name].fit(*topics(400, 0, classes), np.random.default_rng(0))
    rows, shares = topics(300, 1, classes)
    assert accuracy(scorer.scores(rows), shares) > (0.6 if name == "tree" else 0.8)


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("heavy", [0, 1])
def test_weight_settles_a_contradiction(name, heavy):
    shares = np.diag(np.where(np.arange(2) == heavy, 3, 1)).astype(np.float32)
    rows = Matrix(np.ones((2, 1), np.float32))
    assert LEARNERS[name].fit(rows, shares, np.random.default_rng(0)).scores(rows)[0].argmax() == heavy


def test_the_stored_tree_and_bayes_answer_as_scikit_learns():
    (rows, shares), (others, _) = topics(90, soft=True), topics(200, 1, soft=True)
    labels, state = shares.argmax(axis=1), int(np.random.default_rng(0).integers(2**31))
    tree = DecisionTreeClassifier(random_state=state).fit(rows, labels)
    ours = fit_tree(rows, shares, np.random.default_rng(0))
    assert (ours.scores(others) == ours.log_shares[tree.apply(others)]).all()
    assert accuracy(ours.scores(rows), shares) > 0.95
    bayes = MultinomialNB(alpha=BAYES_SMOOTHING).fit(rows, labels)
    found = softmax(fit_bayes(rows, shares).scores(others), axis=1)
    assert found == pytest.approx(bayes.predict_proba(others), abs=0.03)


@pytest.mark.parametrize("seed", range(3))
def test_boosting_takes_the_rules_that_a_full_search_takes(seed):
    rows, shares = topics(40, seed, terms=30)
    weights = np.random.default_rng(seed).uniform(0.5, 2, shares.shape)
    positive, negative, held = shares * weights, (1 - shares) * weights, rows.toarray()

    def sides(votes):
        return positive * np.exp(-held @ votes), negative * np.exp(held @ votes)

    votes = np.zeros((30, 3))
    for _ in range(12):
        rules = np.zeros((30, *votes.shape))
        for term in range(30):
            pro, con = (side[held[:, term] > 0].sum(axis=0) + SMOOTHING for side in sides(votes))
            rules[term, term] = np.log(pro / con) / 2
        votes += SHRINKAGE * min(rules, key=lambda rule: np.sum(sides(votes + rule)))
    assert boost(rows, positive, negative, 12) == pytest.approx(votes, abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_boostings_loss_falls_in_every_round_on_posteriors(seed):
    rows, shares = topics(60, seed, soft=True)
    losses = [np.exp((1 - 2 * shares) * (rows @ boost(rows, shares, 1 - shares, n))).sum() for n in range(30)]
    assert (np.diff(losses) < 0).all()


def test_continued_boosting_learns_new_terms_and_stays_near_the_first_model():
    (rows, shares), (pool, _) = topics(30), topics(900, 1)
    first, second = fit_boosting(rows, shares), continue_boosting(rows, shares, pool, 0.3)
    unseen = rows.sum(axis=0) == 0
    assert not first.weights[unseen].any()
    assert second.weights[unseen].any()
    agreement = [
        accuracy(one.scores(pool), first.scores(pool)) for one in (second, fit_boosting(*topics(30, 3)))
    ]
    assert agreement[0] > 0.9 > agreement[1]


@pytest.mark.parametrize("weight", [0.1, 1.0])
def test_ems_objective_never_falls(weight):
    (rows, shares), (pool, _), objectives = topics(6), topics(200, 1), []

    def watched(taught, their_shares, _):
        terms, priors = bayes_log_probabilities(taught, their_shares)
        known, guessed = (
            ((rows @ terms + priors) * shares).sum(),
            logsumexp(pool @ terms + priors, axis=1).sum(),
        )
        objectives.append(known + weight * guessed + BAYES_SMOOTHING * terms.sum())
        return fit_bayes(taught, their_shares)

    weighted_em(Study(watched, rows, shares, pool, weight, None), steps=5)
    assert len(objectives) == 6
    assert objectives[-1] > objectives[0]
    assert np.diff(objectives).min() > -1e-5 * abs(objectives[0])  # the stored weights are rounded


@pytest.mark.parametrize("how", [self_train, weighted_em, co_train, co_em])
def test_unlabelled_rows_help(how):
    (rows, shares), (pool, _), (tests, truth) = topics(18), topics(900, 1), topics(600, 2)
    fit, scale = (fit_logistic, 0.3) if how is self_train else (fit_bayes, 0.3)
    study = Study(fit, rows * scale, shares, pool * scale, 0.5, np.random.default_rng(0))
    if how in (co_train, co_em):
        views = slice(0, 120), slice(120, 240)
        scorers = how([study.seen_through(view) for view in views])
        scores = sum(one.scores(tests[:, view]) for one, view in zip(scorers, views, strict=True))
    else:
        scores = how(study).scores(tests)
    assert accuracy(scores, truth) > accuracy(study.supervised().scores(tests), truth) + 0.05


@pytest.mark.parametrize("factor", [0.3, 3.0])
def test_calibration_finds_the_true_sharpness(factor):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(4000, 5))
    labels = (factor * scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    assert sharpness_of(scores, labels) == pytest.approx(factor, rel=0.12)
    assert matching_sharpness(scores[:2000], factor * scores[2000:]) == pytest.approx(factor, rel=0.12)


def test_three_lucky_guesses_give_no_certainty():
    assert sharpness_of(np.eye(3), np.arange(3)) < 2


def test_the_pools_priors_are_recovered():
    rng = np.random.default_rng(0)
    seen = rng.normal(np.where(rng.random(4000) < 0.15, 1, -1))
    believed = softmax(np.column_stack([seen, -seen]), axis=1)  # the exact posteriors under even priors
    assert believed[:, 0].mean() > 0.28
    assert pool_priors(believed, np.array([0.5, 0.5])) == pytest.approx([0.15, 0.85], abs=0.03)
