import numpy as np
import pytest

from earmark.errors import EarmarkError
from earmark.lattice.graph import Lattice, Scales
from earmark.lattice.posteriors import arc_posteriors, best_path
from tests.lattice.graphs import WORDS, paths, random_lattice


def build(arcs, start=0, final=2, scores=None, times=None):
    source, target, word = np.array(arcs, int).reshape(-1, 3).T
    scores = np.zeros(len(arcs)) if scores is None else scores
    return Lattice.from_arcs(
        WORDS,
        source,
        target,
        word,
        scores,
        np.zeros(len(arcs)),
        start=start,
        final=final,
        times=times,
        name="x.lat",
    )


def test_arcs_are_sorted_and_all_on_paths():
    for seed in range(100):
        lattice = random_lattice(seed)
        assert (np.diff(lattice.source) >= 0).all()
        assert (lattice.source < lattice.target).all()
        assert set().union(*paths(lattice)) == set(range(lattice.arcs))
        assert len(lattice.times) == lattice.states


def test_dead_ends_go_and_times_follow_their_states():
    arcs = [(1, 0, 2), (3, 1, 1), (1, 2, 3), (2, 2, 3), (4, 1, 4), (3, 0, 4)]
    lattice = build(arcs, 3, 0, scores=[0, 0, 0, 0, 0, -np.inf], times=[0.9, 0.4, 0.5, 0.1, 0.2])
    assert [lattice.text(path) for path in paths(lattice)] == ["a b"]
    assert lattice.times.tolist() == [0.1, 0.4, 0.9]


def test_huge_state_numbers_cost_nothing():
    assert build([(0, 10**15, 1), (10**15, 2, 2)]).states == 3


@pytest.mark.parametrize(
    ("arcs", "options", "cause"),
    [
        ([(0, 1, 1), (1, 0, 1), (1, 2, 1)], {}, "cycle"),
        ([(0, 1, 1), (1, 1, 0), (1, 2, 1)], {}, "cycle"),
        ([(0, 2, 1), (2, 1, 1), (1, 2, 1)], {}, "cycle"),
        ([(0, 1, 1)], {}, "no path"),
        ([], {}, "no path"),
        ([(0, 2, 9)], {}, "word list"),
        ([(0, -1, 1)], {}, "does not exist"),
        ([(0, 2, 1)], {"times": [0, 1]}, "does not exist"),
        ([(0, 2, 1)], {"times": [0, 1, np.nan]}, "time"),
        ([(0, 2, 1)], {"scores": [np.nan]}, "score"),
    ],
)
def test_faults_are_named(arcs, options, cause):
    with pytest.raises(EarmarkError, match=rf"^x\.lat .*{cause}"):
        build(arcs, **options)


def test_posteriors_and_best_path_equal_enumeration():
    for seed in range(200):
        lattice, every = random_lattice(seed), paths(random_lattice(seed))
        scores = 0.4 * lattice.acoustic + 1.3 * lattice.language - 0.7 * (lattice.word > 0)
        weights = np.exp([scores[path].sum() for path in every])
        expected = np.zeros(lattice.arcs)
        for path, weight in zip(every, weights, strict=True):
            expected[path] += weight / weights.sum()
        assert arc_posteriors(lattice, Scales(0.4, 1.3, -0.7)) == pytest.approx(expected)
        assert best_path(lattice, Scales(0.4, 1.3, -0.7)).tolist() == every[weights.argmax()]


def test_large_scores_do_not_underflow():
    lattice = build([(0, 2, 1), (0, 2, 2)], scores=[-1e5, -1e5 + np.log(3)])
    assert arc_posteriors(lattice, Scales()) == pytest.approx([0.25, 0.75])
