"""How a model is told to learn. The defaults are the best that were measured."""

from dataclasses import dataclass, field

from earmark.corpus.orthography import Orthography

ON_LATTICE = "lattice"  # a weighting of drafts' n-grams, beside those of `language.counts`


@dataclass(frozen=True)
class Recipe:
    encoder: str
    orthography: Orthography = field(default_factory=Orthography)
    seed: int = 0
    effort: float = 1.0  # scales the training steps
    smoothing: str = "interpolated"
    weighting: str = "mean"
    least_confidence: float = 0.2  # the head learns only stretches of a draft whose words all reach it
    decisiveness: float = 0.0  # the weight of the NCE term on untranscribed audio
    confidence: str = "hybrid"
