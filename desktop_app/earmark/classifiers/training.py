"""From labelled and unlabelled utterances to a calibrated classifier, as a recipe says."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from earmark.classifiers.boosting import continue_boosting
from earmark.classifiers.calibration import matching_sharpness, pool_priors, sharpness_of
from earmark.classifiers.learners import LEARNERS
from earmark.classifiers.model import Classifier, Member, Rows, joint_scores
from earmark.classifiers.recipe import Recipe
from earmark.classifiers.scorers import Linear
from earmark.classifiers.terms import LETTERS, PAIRS, SOUND, WORDS, Units, Utterance, Vocabulary, gather
from earmark.classifiers.unlabelled import Study, co_em, co_train, self_train, weighted_em
from earmark.probabilities import doubt_of, with_doubt
from earmark.progress import Job, Progress

_MOST_TERMS = 100_000
_MOST_WEIGHTS = 10_000_000  # terms times classes
_FOLDS = 5
_ENOUGH_HELD_OUT = 60  # labels, to fit one number on; each further fold costs another training
_COMMITTEE = ("svm", "boosting")
_NONE = np.zeros(0, int)


def train_classifier(
    utterances: Sequence[Utterance], labels: np.ndarray, classes: int, units: Units, recipe: Recipe, seed: int
) -> Job[Classifier]:
    """The first utterances have the `labels`, which number some of the `classes` from 0 without a gap."""
    yield Progress("Reading the utterances")
    counts = np.bincount(labels)
    vocabulary, presence = gather(utterances, units, min(_MOST_TERMS, _MOST_WEIGHTS // len(counts)))
    rows, rng = Rows(presence, vocabulary.weighted(presence)), np.random.default_rng(seed)
    course, everything = _Course(vocabulary, rows, labels, recipe, rng), np.arange(len(labels))
    yield Progress("Learning the labels")
    voters = course.members(everything)
    committee = (yield from course.committee(voters)) if recipe.strategy == "committee" else []
    sharpness = yield from course.sharpness()
    taught = np.full(len(counts), 1 / len(counts)) if recipe.priors == "costs" else counts / len(labels)
    classifier = Classifier(vocabulary, voters, committee, sharpness, 0.0, np.zeros(len(counts)), taught)
    priors = taught
    if recipe.priors == "pool" and len(rows) > len(labels):
        believed = classifier.probabilities(rows[len(labels) :], familiar=True)
        if course.uses_unlabelled:  # its machine labels have moved its priors already
            mass = counts + recipe.unlabelled_weight * believed.sum(axis=0)
            taught = mass / mass.sum()
        priors = pool_priors(believed, taught)
    doubt = doubt_of(counts, classes)
    overall = with_doubt(priors, doubt, classes)
    return replace(classifier, doubt=doubt, shift=np.log(priors / taught), priors=overall)


@dataclass(frozen=True)
class _Course:
    vocabulary: Vocabulary
    rows: Rows  # the labelled first
    labels: np.ndarray
    recipe: Recipe
    rng: np.random.Generator

    @property
    def uses_unlabelled(self) -> bool:
        return self.recipe.unlabelled != "none" and self.recipe.unlabelled_weight > 0

    def members(self, taught: np.ndarray, left_out: np.ndarray = _NONE) -> list[Member]:
        """Trained on these labelled rows, which hold every class. The other rows count as unlabelled."""
        recipe, terms = self.recipe, self.rows.presence.shape[1]
        labels = self.labels[taught]
        counts = np.bincount(labels)
        if len(counts) == 1 or not terms:
            return [Member(Linear.of(np.zeros((terms, len(counts))), np.log(counts)), weighted=False)]
        costs = counts.mean() / counts if recipe.priors == "costs" else np.ones(len(counts))
        method = LEARNERS["boosting" if recipe.unlabelled == "boosting" else recipe.learner]
        table = self.rows.read(method.weighted)
        others = np.setdiff1d(np.arange(len(self.rows)), np.concatenate([taught, left_out]))
        shares = np.diag(costs).astype(np.float32)[labels]
        study = Study(method.fit, table[taught], shares, table[others], recipe.unlabelled_weight, self.rng)
        how = recipe.unlabelled if self.uses_unlabelled and len(others) else "none"
        views = self._views()
        if how in ("co-training", "co-em") and views:
            scorers = (co_em if how == "co-em" else co_train)([study.seen_through(view) for view in views])
            return [Member(one, method.weighted, view) for one, view in zip(scorers, views, strict=True)]
        if how == "boosting":
            return [Member(continue_boosting(study.labelled, shares, study.unlabelled, study.weight), False)]
        learn = {"self-training": self_train, "em": weighted_em}.get(how, Study.supervised)
        return [Member(learn(study), method.weighted)]

    def committee(self, voters: list[Member]) -> Job[list[Member]]:
        """The two views if it has them, which makes Co-EM into Co-EMT (Muslea et al., 2002)."""
        if len(voters) == 2:
            return voters
        members = []
        for learner in _COMMITTEE:
            yield Progress("Training the committee")
            plain = replace(self, recipe=replace(self.recipe, learner=learner, unlabelled="none"))
            members += voters if plain.recipe == self.recipe else plain.members(np.arange(len(self.labels)))
        return members

    def sharpness(self) -> Job[tuple[float, float]]:
        """From further trainings that take some labels for unlabelled, and leave some unlabelled rows out.

        The rows left out show how much less sure it is of new utterances, such as the check set's, though it
        is right as often. Unless that is evened out, a threshold chosen on the checks is wrong for the pool.
        """
        counts, count = np.bincount(self.labels), len(self.labels)
        shuffled = self.rng.permutation(np.flatnonzero(counts[self.labels] > 1))  # every class must remain
        by_class = shuffled[np.argsort(self.labels[shuffled], kind="stable")]
        pool = self.rng.permutation(np.arange(count, len(self.rows)))
        held, labels, new, familiar = [], [], [], []
        for fold in range(min(_FOLDS, len(by_class))):
            yield Progress("Measuring how sure it can be")
            hidden, strangers = by_class[fold::_FOLDS], pool[fold :: 2 * _FOLDS]
            members = self.members(np.setdiff1d(np.arange(count), hidden), strangers)
            held.append(joint_scores(members, self.rows[hidden]))
            labels.append(self.labels[hidden])
            new.append(joint_scores(members, self.rows[strangers]))
            familiar.append(joint_scores(members, self.rows[np.setdiff1d(pool, strangers)[::2]]))
            if sum(map(len, labels)) >= _ENOUGH_HELD_OUT:
                break
        sharpness = sharpness_of(np.vstack(held), np.concatenate(labels)) if held else 1.0
        if held and self.uses_unlabelled and len(pool) >= _ENOUGH_HELD_OUT:
            return matching_sharpness(np.vstack(new), sharpness * np.vstack(familiar)), sharpness
        return sharpness, sharpness

    def _views(self) -> list[slice]:
        """Words against letters stand in where there is no sound. None if one of the two has no terms."""
        for first, second in ((WORDS, LETTERS), (SOUND, SOUND)), ((WORDS, PAIRS), (LETTERS, LETTERS)):
            views = [self.vocabulary.columns(*first), self.vocabulary.columns(*second)]
            if all(view.stop > view.start for view in views):
                return views
        return []
