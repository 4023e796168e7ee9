"""The choices behind a classifier of sounds. The window imports this, so it imports nothing heavy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    features: str = "encoder"
    classifier: str = "blend"
    alpha: float = 0.1  # the weight of the unlabelled segments in MMI+NCE
    adaptation: str = "none"  # of Gaussian mixtures
    strategy: str = "margin"


TITLES = {
    "features": "What the model hears",
    "classifier": "Kind of model",
    "alpha": "Weight of uncoded sounds (MMI+NCE)",
    "adaptation": "Adapt mixtures to each speaker",
    "strategy": "How the next sounds are chosen",
}

CHOICES = {
    "features": {"encoder": "The speech encoder, with PLP", "plp": "PLP coefficients alone"},
    "classifier": {
        "blend": "Kernel regression and Gaussian mixtures together",
        "kernel": "Kernel regression",
        "ml": "Gaussian mixtures, maximum likelihood",
        "mmi": "Gaussian mixtures, MMI",
        "mmi+nce": "Gaussian mixtures, MMI+NCE",
    },
    "adaptation": {"none": "No", "map": "MAP: move each mean", "mllr": "MLLR: one map of all the means"},
}

METHODS: dict[str, dict[str, str | float | bool]] = {
    "default": {},
    **{name: {"features": "plp", "classifier": name} for name in ("ml", "mmi", "mmi+nce")},
}
