"""The strategies by name."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from earmark.errors import EarmarkError
from earmark.selection import coverage, opening, uncertainty
from earmark.selection.pool import Pick, Pool, Strategy


@dataclass(frozen=True)
class Choice:
    title: str
    strategy: Strategy
    needs_model: bool = True


STRATEGIES = {
    "gain": Choice("Most gain for the effort", coverage.by_gain),
    "mean": Choice("Lowest mean confidence", uncertainty.by_mean),
    "voting": Choice("Largest share of unsure words", uncertainty.by_voting),
    "entropy": Choice("Most competing readings", uncertainty.by_entropy),
    "committee": Choice("Most disagreement among several models", uncertainty.by_committee),
    "random": Choice("At random", opening.at_random, needs_model=False),
}
DEFAULT_STRATEGY = "gain"


def choice(name: str) -> Choice:
    if name not in STRATEGIES:
        raise EarmarkError(f"There is no strategy called {name}; choose from {', '.join(STRATEGIES)}.")
    return STRATEGIES[name]


def rank(by: Choice, pool: Pool) -> Iterator[Pick]:
    """Every candidate once: the strategy's picks, then those with no draft, then the wordless."""
    picked = set()
    for pick in by.strategy(pool):
        picked.add(pick.item.id)
        yield pick
    rest = [item for item in pool.items if item.id not in picked]
    yield from opening.across_speakers(replace(pool, items=[i for i in rest if i.id not in pool.predictions]))
    yield from (Pick(item, uncertainty.NO_WORDS) for item in rest if item.id in pool.predictions)
