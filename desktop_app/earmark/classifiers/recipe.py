"""How a label set's classifier is told to learn. The defaults are the best that were measured."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    learner: str = "logistic"
    unlabelled: str = "self-training"
    views: str = "letters"
    priors: str = "none"
    unlabelled_weight: float = 0.5  # of a machine's label, where a person's weighs 1
    strategy: str = "varied"


TITLES = {
    "learner": "Classifier",
    "unlabelled": "Learning from unlabelled utterances",
    "views": "What it goes by",
    "priors": "Correction for classes that were asked about too often",
    "unlabelled_weight": "Weight of a machine's label",
    "strategy": "What to label next",
}

CHOICES = {
    "learner": {
        "logistic": "Logistic regression with dropout",
        "svm": "Support vector machine",
        "boosting": "Boosting of one-term rules",
        "bayes": "Naive Bayes",
        "tree": "Decision tree",
    },
    "unlabelled": {
        "self-training": "Self-training",
        "none": "Not at all",
        "em": "Weighted EM",
        "co-training": "Co-training",
        "co-em": "Co-EM",
        "boosting": "Boosting continued on machine labels",
    },
    "views": {"letters": "The words and their letters", "sound": "The text and the sound"},
    "priors": {"none": "None", "pool": "Estimated from the unlabelled", "costs": "Every class counts alike"},
}

_PLAIN = {"unlabelled": "none", "strategy": "margin"}
_BAYES = {**_PLAIN, "learner": "bayes"}
METHODS: dict[str, dict[str, str | float]] = {
    "default": {},
    **{learner: {**_PLAIN, "learner": learner} for learner in CHOICES["learner"]},
    "committee": {**_PLAIN, "learner": "svm", "strategy": "committee"},
    "em": {**_BAYES, "unlabelled": "em"},
    "co-training": {**_BAYES, "unlabelled": "co-training"},
    "co-em": {**_BAYES, "unlabelled": "co-em"},
    "co-emt": {**_BAYES, "unlabelled": "co-em", "strategy": "committee"},
    "semi-boosting": {**_PLAIN, "learner": "boosting", "unlabelled": "boosting", "unlabelled_weight": 0.1},
}
