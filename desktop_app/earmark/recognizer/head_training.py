"""Training the head with the CTC loss, on the processor."""

from collections.abc import Callable, Sequence
from unicodedata import normalize

import numpy as np
import torch
from torch import Tensor

from earmark.errors import EarmarkError
from earmark.progress import Job, Progress
from earmark.recognizer.alphabet import BLANK
from earmark.recognizer.augmentation import BATCH_FRAMES, Augmenter, Batch
from earmark.recognizer.ctc import occupancy
from earmark.recognizer.examples import Example, cut, fits
from earmark.recognizer.head import Head, HeadWeights, forward, load_head, weight_shapes
from earmark.recognizer.optimiser import Optimiser
from earmark.recognizer.precision import fast_dtype

_STAGE = "Learning the sounds"
_FRAMES_PER_MINUTE = 3000
_BLOCKS, _WIDTH, _TAPS = 3, 192, 9
_WARM_UP = 0.1  # the share of the steps in which the pace rises
_FEWEST_STEPS = 10
_LIGHT_STEPS, _LIGHT_PACE = 120, 0.1
_LONGEST_WHOLE = 2000  # frames: CTC's time and memory grow with the square of the length
_CUTS = 5  # how often longer examples are cut anew, as the head gets better at finding the places
_STATISTICS_EXAMPLES = 300
_FIXED = ("mean", "deviation")


def _steps_for(minutes: float) -> float:
    return max(300, 75 * minutes**0.75)


def train_head(
    examples: Sequence[Example],
    units: Sequence[str],
    seed: int,
    start: tuple[HeadWeights, Sequence[str]] | None = None,
    effort: float = 1.0,
    decisiveness: float = 0.0,
    lightly: bool = False,
) -> Job[HeadWeights]:
    """`start` is an earlier head with its own units, to learn on from. `effort` scales the number of steps.

    `decisiveness` weighs the negative conditional entropy of drafted examples' frames (Hasegawa-Johnson,
    Huang and Zhuang, 2011). `lightly` only touches up a head that knows nearly all the examples already.
    Examples that do not fit their audio are left out.
    """
    yield Progress(_STAGE)
    usable = [one for one in examples if one.weight > 0 and fits(one.features.frames, one.labels)]
    if not usable:
        raise EarmarkError("There is nothing to learn from: no transcript fits the length of its audio.")
    random = np.random.default_rng(seed)
    frames = sum(one.weight * one.features.frames for one in usable) / max(one.weight for one in usable)
    usual, top_pace = (_LIGHT_STEPS, _LIGHT_PACE) if lightly else (_steps_for(frames / _FRAMES_PER_MINUTE), 1)
    steps = max(_FEWEST_STEPS, round(effort * usual))
    weights = _first_weights(usable, units, start, random)
    # These share their memory with `weights`.
    learned = {
        name: torch.from_numpy(weights[name]).requires_grad_() for name in weights if name not in _FIXED
    }
    dtype = fast_dtype(torch.device("cpu"))
    optimiser, augmenter = Optimiser(learned, dtype), Augmenter(weights, dtype, random)
    for stretch in np.array_split(np.arange(steps), _CUTS):
        pieces = yield from _pieces(usable, Head(weights), Progress(_STAGE, int(stretch[0]), steps))
        for step, batch in zip(stretch.tolist(), augmenter.batches(pieces), strict=False):
            pace = min((step + 1) / (_WARM_UP * steps), (1 - step / steps) / (1 - _WARM_UP), 1)
            optimiser.step(_gradients(learned, batch, augmenter.drop, decisiveness), top_pace * pace)
            yield Progress(_STAGE, step + 1, steps)
    return weights


def _pieces(examples: Sequence[Example], head: Head, progress: Progress) -> Job[list[Example]]:
    pieces = []
    for example in examples:
        if example.features.frames <= _LONGEST_WHOLE:
            pieces.append(example)
        else:
            pieces += cut(example, head.log_probs([example.features])[0])
            yield progress
    return pieces


@torch.enable_grad()
def _gradients(
    weights: dict[str, Tensor], batch: Batch, drop: Callable[[Tensor], Tensor], decisiveness: float
) -> dict[str, Tensor]:
    log_probs = forward(weights, batch.frames, batch.filled, drop)
    probabilities = log_probs.detach().exp().numpy()
    shares = np.zeros_like(probabilities)
    drafted = torch.zeros(len(shares), 1)
    for span, example in zip(batch.spans, batch.examples, strict=True):
        shares[span] = occupancy(probabilities[span], example.labels)
        drafted[span] = example.drafted
    targets = torch.from_numpy(shares)
    if decisiveness:
        targets = targets + decisiveness * drafted * log_probs.exp()
    loss = -(log_probs * targets).sum() / BATCH_FRAMES
    return dict(zip(weights, torch.autograd.grad(loss, list(weights.values())), strict=True))


def _first_weights(
    examples: Sequence[Example],
    units: Sequence[str],
    start: tuple[HeadWeights, Sequence[str]] | None,
    random: np.random.Generator,
) -> HeadWeights:
    sampled = [examples[index].features for index in random.permutation(len(examples))[:_STATISTICS_EXAMPLES]]
    sample = np.concatenate([one.values[:: 1 + one.frames // 50] * np.float32(one.scales) for one in sampled])
    shapes = weight_shapes(sample.shape[1], len(units), _BLOCKS, _WIDTH, 2 * _WIDTH, _TAPS)
    weights = {
        name: random.normal(0, 0 if name.endswith("bias") else (3 * shape[-1]) ** -0.5, shape)
        for name, shape in shapes.items()
    }
    weights["output"] /= 2
    weights["output_bias"][BLANK] = 2  # most frames are blank
    # A channel that is still in training, as above a telephone's band, must not be blown up when it moves.
    spread = sample.std(axis=0)
    weights |= {"mean": sample.mean(axis=0), "deviation": spread.clip(min=max(1e-3, 0.1 * np.median(spread)))}
    if start and _reads(*start, sample.shape[1]) and start[0]["filter"].shape == shapes["filter"]:
        earlier, earlier_units = start
        rows = {unit: row for row, unit in enumerate(earlier_units)}
        # A new letter starts as its plain form, if that is known.
        sources = [rows.get(unit, rows.get(normalize("NFD", unit)[:1].lower())) for unit in units]
        for name in earlier.keys() - _FIXED:
            if name.startswith("output"):
                for row, source in enumerate(sources):
                    weights[name][row] = weights[name][row] if source is None else earlier[name][source]
            else:
                weights[name] = earlier[name]
    return {name: array.astype(np.float32) for name, array in weights.items()}


def _reads(weights: HeadWeights, units: Sequence[str], width: int) -> bool:
    """Whether an earlier head is sound, and made for these features. If not, training starts afresh."""
    try:
        head = load_head(weights)
    except EarmarkError:
        return False
    return (head.width, head.units) == (width, len(units))
