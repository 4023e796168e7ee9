"""Training the head with the CTC loss."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from earmark.progress import Job, Progress
from earmark.recognizer.ctc import occupancy
from earmark.recognizer.feature_cache import Features
from earmark.recognizer.head import STRIDE, HeadWeights, forward, weight_shapes
from earmark.recognizer.precision import fast_dtype


@dataclass(frozen=True, eq=False)
class Example:
    features: Features
    labels: np.ndarray  # int32 indices into the units, never the blank
    weight: float = 1.0


def fits(frames: int, labels: np.ndarray) -> bool:
    """Whether CTC can hold the labels: a frame for each, and a blank between two that are the same."""
    return frames >= max(1, len(labels) + int(np.count_nonzero(np.diff(labels) == 0)))


def train_head(
    examples: Sequence[Example],
    units: Sequence[str],
    seed: int,
    start: tuple[HeadWeights, Sequence[str]] | None = None,
    effort: float = 1.0,
) -> Job[HeadWeights]:
    random = np.random.default_rng(seed)
    sample = np.concatenate(
        [examples[i].features.dense()[::4] for i in random.permutation(len(examples))[:400]]
    )
    shapes = weight_shapes(sample.shape[1], len(units), 192, 384, 5, 3)
    arrays = {name: random.normal(0, (3 * shape[-1]) ** -0.5, shape) for name, shape in shapes.items()}
    arrays |= {name: 7 * array for name, array in arrays.items() if name.startswith("filter")}
    arrays |= {"mean": sample.mean(0), "deviation": sample.std(0) + 1e-4}
    if start:
        old, old_units = start
        known = [unit for unit in units if unit in old_units]
        for name in ("output", "output_bias"):
            arrays[name][:, [units.index(u) for u in known]] = old[name][
                :, [old_units.index(u) for u in known]
            ]
        arrays |= {name: array for name, array in old.items() if not name.startswith("output")}
    weights = {name: torch.tensor(array, dtype=torch.float32) for name, array in arrays.items()}
    mean, deviation = weights["mean"].numpy(), weights["deviation"].numpy()
    learned = [
        tensor.requires_grad_() for name, tensor in weights.items() if name not in ("mean", "deviation")
    ]
    optimiser = torch.optim.AdamW(learned, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    total = max(10, int(effort * 45 * len(examples) ** 0.5))
    dtype = fast_dtype(torch.device("cpu"))
    for step in range(total):
        yield Progress("Learning the sounds", step, total)
        chosen = [examples[i] for i in random.integers(len(examples), size=7)]
        starts = np.cumsum([0, *(-(-example.features.frames // STRIDE) + 2 for example in chosen)])
        steps = np.zeros((starts[-1] + -starts[-1] % 128, len(mean)), np.float32)
        filled = torch.zeros(len(steps), 1)
        for example, at in zip(chosen, starts, strict=False):
            dense = example.features.dense()
            pairs = dense[::2] + np.vstack([dense[1::2], dense[-1:]])[: len(dense[::2])]
            steps[at : at + len(pairs)] = (
                (pairs / 2 - mean) / deviation * (random.random(len(mean)) > 0.2) / 0.8
            )
            filled[at : at + len(pairs)] = 1
        steps[random.random(len(steps)) < 0.1] = 0
        log_probs = forward(weights, torch.from_numpy(steps).to(dtype), filled)
        probabilities = log_probs.detach().exp().numpy()
        target = np.zeros_like(probabilities)
        for example, at in zip(chosen, STRIDE * starts, strict=False):
            span = slice(at, at + example.features.frames)
            target[span] = example.weight * occupancy(probabilities[span], example.labels)
        log_probs.backward(torch.from_numpy(-target / len(steps)))
        torch.nn.utils.clip_grad_norm_(learned, 1.0)
        optimiser.param_groups[0]["lr"] = 3e-3 * min(10 * (step + 1) / total, (1 - step / total) / 0.9)
        optimiser.step()
        optimiser.zero_grad()
    return {name: tensor.detach().numpy() for name, tensor in weights.items()}
